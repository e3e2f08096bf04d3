"""Tables with a row for each span: item, text, worker, start, end, label. A row without a span is "nothing found"."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TypeVar

from crowdspan.corpus import NOTHING, ROLES, STATUSES, Extent, Item, Role, Status
from crowdspan.errors import CrowdspanError, located, some_of
from crowdspan.formats import columns
from crowdspan.formats.answers import Answer, Draft, Drafts, Mark, as_score, refuse
from crowdspan.formats.counting import CODE_POINTS
from crowdspan.formats.notes import Notes
from crowdspan.formats.options import ReadOptions
from crowdspan.formats.records import shown
from crowdspan.formats.rows import Rows, Table, first_row, read_table
from crowdspan.formats.settling import settle
from crowdspan.formats.sources import Source
from crowdspan.formats.spreadsheets import unguarded
from crowdspan.formats.table_writing import HEADER
from crowdspan.formats.tagging import UNLABELLED

T = TypeVar("T", bound=str)

_BLANK = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "-", "–", "—", "-1", "-1.0", "无"})
_ROLES: dict[str, Role] = {role: role for role in ROLES} | {
    "": "crowd",
    "worker": "crowd",
    "annotator": "crowd",
    "gold": "expert",
}
_STATUSES: dict[str, Status] = {status: status for status in STATUSES} | {"skip": "skipped", "reject": "rejected"}
_STATUSES |= dict.fromkeys(("", "approved", "submitted", "accepted", "accept", "done", "completed", "ok"), "answered")
_WHOLE = re.compile(r"'?([-+]?\d{1,12})(?:[.,]0{1,2})?")
_GROUPED = re.compile(r"\d{1,3}(?:[,.'’\s]\d{3})+")
_EXTENTS = re.compile(r"\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*")


def is_span_header(cells: Sequence[str], mapping: Mapping[str, str] = NOTHING) -> bool:
    fields = columns.fields_among(cells, mapping)
    return {"text", "start", "end"} <= fields or len(fields & set(columns.FIELDS[:6])) > 3


def is_text_header(cells: Sequence[str], mapping: Mapping[str, str] = NOTHING) -> bool:
    return "text" in columns.fields_among(cells, mapping)


def read(source: Source, options: ReadOptions, notes: Notes) -> Iterator[Item]:
    table = _table(source, options, notes)
    with located(source.name):
        at = columns.assign(table.header, options.columns)
        unread = [name for n, name in enumerate(table.header) if n not in at.values() and name]
        has_spans = _check_fields(table.header, at, unread)
    if not has_spans:
        yield from _texts(table, at, source.stem, notes)
        return
    if unread:
        notes.add("column", "left out", some_of(unread, 10), count=len(unread))
    reader = _SpanRows(table.header, at, source, options, notes)
    drafts = reader.drafts(table.rows)
    with located(source.name):
        if "worker" not in at and "worker" not in options.columns:
            _check_one_worker(drafts, unread, source.stem, notes)
        if "item" in at and "item" not in options.columns and not columns.is_sure("item", table.header[at["item"]]):
            _check_ids(drafts, table.header[at["item"]])
    yield from settle(drafts, CODE_POINTS, options, notes)


def _table(source: Source, options: ReadOptions, notes: Notes) -> Table:
    for test in (is_span_header, is_text_header):

        def is_header(cells: Sequence[str]) -> bool:
            return test(cells, options.columns)  # noqa: B023

        if read_table(source, is_header, Notes(), sheet=options.sheet):
            return read_table(source, is_header, notes, sheet=options.sheet)  # type: ignore[return-value]
    found = some_of(map(shown, first_row(source, sheet=options.sheet)), 12) or "nothing"
    raise CrowdspanError(
        f"{source.name} has no header with a column for the text (its first row has {found}); add the header "
        "item,text,worker,start,end,label, or name its own columns with --column text=NAME and the like"
    )


def _check_fields(header: Sequence[str], at: dict[str, int], unread: list[str]) -> bool:
    """Whether the table holds spans. One that holds only some of their columns must not pass for bare texts."""
    signs = [
        field
        for field in ("worker", "start", "end", "quote")
        if field in at and columns.is_sure(field, header[at[field]])
    ]
    has_spans = bool(signs) or {"start", "end"} <= at.keys()
    needed = ["text", *(["start", "end", *(["label"] if unread else [])] if has_spans else [])]
    if missing := [field for field in needed if field not in at]:
        raise CrowdspanError(
            f"no column for {', '.join(missing)} among {', '.join(header)}; name it with --column {missing[0]}=NAME"
        )
    return has_spans


def _texts(table: Table, at: dict[str, int], stem: str, notes: Notes) -> Iterator[Item]:
    others = [n for n, name in enumerate(table.header) if name and n not in (at["text"], at.get("item"))]
    if others:
        names = some_of(table.header[n] for n in others)
        notes.remark(f"no start and end columns, so the texts have no annotations; {names} kept as metadata")
    for position, (_, row) in enumerate(table.rows, 1):
        item_id = row[at["item"]].strip() if "item" in at else ""
        meta = {table.header[n]: row[n] for n in others if row[n]}
        yield Item(item_id or f"{stem}-{position}", row[at["text"]], meta=meta or NOTHING)


class _SpanRows:
    def __init__(
        self, header: Sequence[str], at: dict[str, int], source: Source, options: ReadOptions, notes: Notes
    ) -> None:
        self.at, self.stem, self.options, self.notes = at, source.stem, options, notes
        # Our own export is exact: nothing in it is trimmed or filled in, and only its CSV guards formulas.
        self.is_ours = tuple(header[: len(HEADER)]) == HEADER
        self.is_guarded = "covered_text" in header and not source.is_workbook
        self._texts: dict[str, str] = {}
        self._above: dict[str, str] = {}

    def drafts(self, rows: Rows) -> list[Draft]:
        drafts = Drafts(self.stem)
        answers: dict[tuple[int, str, str, str], Answer] = {}
        empty: set[int] = set()
        faults: list[tuple[Answer, str, str]] = []
        fields = list(self.at.items())
        for place, row in rows:
            if self.is_guarded:
                row = [unguarded(cell) if cell[:1] == "'" else cell for cell in row]
            cells = {field: row[column] for field, column in fields}
            try:
                mark, fault = _mark(cells, place, exact=self.is_ours), None
            except CrowdspanError as error:
                mark, fault = None, str(error)
            if not self.is_ours and not self._tidy(cells, place, has_span=bool(mark or fault)):
                continue
            try:
                draft = self._draft(drafts, cells)
                worker = cells.get("worker", self.stem)
                if not worker:
                    if mark or fault:
                        raise CrowdspanError("this span has no worker; fill the cell in")
                    continue
                key = (id(draft), worker, cells.get("role", ""), cells.get("status", ""))
                if (answer := answers.get(key)) is None:
                    role, status = _choice("role", key[2], _ROLES), _choice("status", key[3], _STATUSES)
                    answer = answers[key] = Answer(worker, place, [], role, status)
                    draft.answers.append(answer)
            except CrowdspanError as error:
                raise CrowdspanError(f"{place}: {error}") from error
            if fault:
                faults.append((answer, fault, place))
            elif mark:
                answer.marks.append(mark)
            else:
                empty.add(id(answer))
        for answer, fault, place in faults:
            refuse(answer, fault, self.options, self.notes, place=place)
        for answer in answers.values():
            if answer.marks and id(answer) in empty:
                self.notes.add('"nothing found" row', "ignored beside the same worker's spans", answer.place)
        return drafts.take()

    def _draft(self, drafts: Drafts, cells: dict[str, str]) -> Draft:
        predicate = _extents(cells, "predicate")[0] if self.is_ours and cells.get("predicate") else None
        item_id = None if self.options.merge_by_text else cells.get("item") or None
        draft = drafts.of(item_id, cells["text"], predicate, cells.get("question") or None)
        if self.options.merge_by_text and not draft.answers:
            draft.id = cells.get("item") or draft.id
        if cells.get("document") and not draft.meta:
            draft.meta = {"document": cells["document"]}
        return draft

    def _tidy(self, cells: dict[str, str], place: str, *, has_span: bool) -> bool:
        """Trim names, and fill in what merged cells leave blank. False for a row that is no part of the table."""
        for field in ("item", "worker"):
            if field in cells and cells[field] != cells[field].strip():
                cells[field] = cells[field].strip()
                self.notes.add("name", "read without the spaces around it", place)
        item_id = cells.get("item", "")
        if not cells["text"]:
            if not has_span and not cells.get("worker"):
                self.notes.add("row", "without a text, a worker or a span left out", place)
                return False
            if item_id in self._texts or (self._above and not item_id):
                cells["item"] = item_id or self._above.get("item", "")
                cells["text"] = self._texts[item_id] if item_id else self._above["text"]
                if cells.get("worker") == "" and cells["text"] == self._above["text"]:
                    cells["worker"] = self._above["worker"]
                self.notes.add("row", "with blank cells filled in from an earlier row of its item", place)
            else:
                self.notes.add("row", "with an empty text", place)
        elif "item" in cells and not item_id:
            if cells["text"] == self._above.get("text"):
                cells["item"] = self._above["item"]
            self.notes.add("row", "without an id, and so known by its text", place)
        if cells.get("item"):
            self._texts[cells["item"]] = cells["text"]
        self._above = cells
        return True


def _mark(cells: dict[str, str], place: str, *, exact: bool) -> Mark | None:
    start, end, label = cells["start"], cells["end"], cells.get("label", UNLABELLED)
    if not exact:
        label = label.strip()
    if start.strip().lower() in _BLANK and end.strip().lower() in _BLANK:
        if "label" not in cells or start.startswith("-1") or label.lower() in (*_BLANK, "o"):
            return None
        raise CrowdspanError(f"the label {shown(label)} has no start and end; fill them in, clear the label")
    offsets = _whole(start, "start"), _whole(end, "end")
    if offsets == (0, 0) and label.lower() in (*_BLANK, "o"):
        return None
    if not label:
        raise CrowdspanError(f"span {start}-{end} has no label; fill it in")
    score = _probability(cells["score"]) if cells.get("score") else None
    fragments = _extents(cells, "fragments") if cells.get("fragments") else ()
    return Mark(*offsets, label, cells.get("quote"), score, fragments, place)


def _whole(cell: str, field: str) -> int:
    if cell.isdecimal() and len(cell) < 13:
        return int(cell)
    if match := _WHOLE.fullmatch(cell.strip()):
        return int(match[1])
    # 1.234 can only be a thousand and more, since offsets are whole, but 1.000 may be one.
    if _GROUPED.fullmatch(cell.strip()) and len(cell) < 16 and not re.fullmatch(r"\d+[.,]000", cell.strip()):
        return int(re.sub(r"\D", "", cell))
    raise CrowdspanError(f"{field} is {shown(cell)}; write a plain whole number")


def _probability(cell: str) -> float | None:
    try:
        return as_score(float(cell.replace(",", ".")))
    except ValueError:
        return None


def _extents(cells: dict[str, str], field: str) -> tuple[Extent, ...]:
    if not _EXTENTS.fullmatch(cells[field]):
        raise CrowdspanError(f"{field} is {shown(cells[field])}; write offsets as 4 8;19 23")
    return tuple((int(start), int(end)) for start, end in (piece.split() for piece in cells[field].split(";")))


def _choice(field: str, cell: str, choices: Mapping[str, T]) -> T:
    if (key := cell.strip().lower()) not in choices:
        known = ", ".join(dict.fromkeys(choices.values()))
        raise CrowdspanError(f"{field} is {shown(cell)}; write one of {known}, or ignore it with --column {field}=none")
    return choices[key]


def _check_one_worker(drafts: list[Draft], unread: list[str], stem: str, notes: Notes) -> None:
    """Overlapping spans beside an unknown column are probably several people's."""
    marks = (sorted(answer.marks, key=lambda mark: mark[:2]) for draft in drafts for answer in draft.answers)
    if unread and any(second.start < first.end for each in marks for first, second in pairwise(each)):
        raise CrowdspanError(
            f"spans overlap and no column is known to name the worker; if one of {some_of(unread)} does, give "
            "--column worker=NAME, or else --column worker=none"
        )
    notes.remark(f"no column names the worker, so every answer is by {stem}; --column worker=NAME names one")


def _check_ids(drafts: list[Draft], column: str) -> None:
    """A column that numbers the rows would cut each answer into single spans."""
    one_row_each = all(len(d.answers) <= 1 and all(len(answer.marks) <= 1 for answer in d.answers) for d in drafts)
    if one_row_each and len({draft.text for draft in drafts}) < 0.8 * len(drafts):
        raise CrowdspanError(
            f"every row has its own {column} though texts recur, so it may number rows and not items; give "
            f"--column item=none to group rows by text, or --column item={column} to keep them apart"
        )
