"""The manual's tables, from the recorded runs. Each stands between two markers, as in `<!-- ner variants -->`."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from statistics import StatisticsError, correlation, median

from benchmarks.taggers import published
from benchmarks.taggers.figures import draw_breakdowns
from benchmarks.taggers.records import (
    METHODS,
    Record,
    Run,
    baseline_of,
    comparison_in,
    comparisons_by_size,
    read_records,
)
from benchmarks.taggers.runs import DECODERS
from crowdspan.files import whole_file
from crowdspan.metrics.scores import MEASURES

_DECODER_TITLES = {"expected-f1": "Decoded for expected F1:", "viterbi": "Decoded by Viterbi, as in the paper:"}
# One fold serves only to vary a method's settings; methods are compared on both.
_ONLY_SWEEPS = ("oei-one-fold",)
_WITH_FIGURE = ("oei-two-fold", "oei-paper")


def rewrite_page(results: Path, page: Path) -> None:
    """A part whose markers `page` lacks is added at its end."""
    text = page.read_text(encoding="utf-8") if page.exists() else ""
    for folder in sorted(results.iterdir()):
        if not (records := read_records(folder)):
            continue
        comparisons = {} if folder.name in _ONLY_SWEEPS else comparisons_by_size(records)
        parts = {}
        for size, compared in comparisons.items():
            parts |= {f"{size} {name}": body for name, body in _comparison(compared, folder.name).items()}
        parts["variants"] = _variants(records, list(chain(*comparisons.values())))
        parts["workers"] = _learned_of_workers(records)
        if folder.name in _WITH_FIGURE:
            figure = f"{folder.name}.svg"
            draw_breakdowns(comparison_in(records), page.parent / figure)
            parts["breakdowns"] = f"![Exact F1 by span length, and by opinions in the sentence]({figure})"
        for name, body in parts.items():
            text = with_part(text, f"{folder.name} {name}", body)
    with whole_file(page) as draft:
        draft.write_text(text, encoding="utf-8")


def with_part(text: str, name: str, body: str) -> str:
    opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
    if opening not in text:
        return f"{text}\n{opening}\n{body}\n{closing}\n" if body else text
    return f"{text.partition(opening)[0]}{opening}\n{body}\n{closing}{text.partition(closing)[2]}"


def _comparison(records: Sequence[Record], protocol: str) -> dict[str, str]:
    parts = {"methods": _methods(records, published.AGAINST_EXPERTS[protocol])}
    if protocol.startswith("oei"):
        parts |= {"crowd": _against_the_crowd(records), "annotators": _as_annotators(records)}
    return parts


def _methods(records: Sequence[Record], theirs: dict[str, float]) -> str:
    """The paper's Table 3, once for each decoder."""
    default = next((record for record in records if record.system.method == "auto"), None)
    header = ["method", "seeds", "P", "R", "exact F1", "range", "against `auto`", "proportional", "binary", "all items"]
    parts = []
    for decoder in DECODERS:
        rows = [
            [
                f"`{record.system.method}`",
                len(record.runs),
                *(percent(record.median("decoders", decoder, "exact", part)) for part in ("precision", "recall")),
                f"**{percent(record.median('decoders', decoder, 'exact', 'f1'))}**",
                _range(record.values("decoders", decoder, "exact", "f1")),
                _lead(record, default, decoder),
                *(percent(record.median("decoders", decoder, measure, "f1")) for measure in MEASURES[1:]),
                percent(record.median("decoders", decoder, "all_items_f1")),
                theirs.get(record.system.method, "") if decoder == "viterbi" else f"{record.cpu_minutes:.0f}",
            ]
            for record in records
        ]
        last = "published" if decoder == "viterbi" else "CPU minutes"
        parts += [_DECODER_TITLES[decoder], table([*header, last], rows)]
    done = {record.system.method for record in records}
    if missing := [f"`{method}`" for method in METHODS if method not in done]:
        parts.append(f"Not run: {', '.join(missing)}.")
    return "\n\n".join(parts)


def _variants(records: list[Record], compared: Sequence[Record]) -> str:
    """The paper's Table 5, and every other system that is not among those compared."""
    rows = (
        [
            f"`{record.system.method}`",
            f"`{record.system.variant}`",
            len(record.runs),
            percent(record.selection_f1) if record.system.uses_dev else "",
            *(percent(record.median("decoders", decoder, "exact", "f1")) for decoder in DECODERS),
            _lead(record, baseline_of(record, records), DECODERS[0]),
        ]
        for record in records
        if record not in compared
    )
    return table(["method", "variant", "seeds", "selection F1", "exact F1", "by Viterbi", "change"], rows)


def _against_the_crowd(records: Sequence[Record]) -> str:
    """The paper's Table 4."""
    rows = (
        [
            f"`{record.system.method}`",
            *(percent(record.median("against_the_crowd", part)) for part in ("precision", "recall", "f1")),
            published.AGAINST_THE_CROWD.get(record.system.method, ""),
        ]
        for record in records
    )
    return table(["method", "P", "R", "exact F1", "published"], rows)


def _as_annotators(records: Sequence[Record]) -> str:
    """The paper's Table 7, in summary; the records have each annotator's figure."""
    rows = []
    for record in records:
        if run := record.run_as_annotators:
            scores, expert = sorted(run["as_annotator"].values()), run["as_expert"]
            rows.append(
                [
                    f"`{record.system.method}`",
                    expert["items"],
                    *map(percent, (scores[0], median(scores), scores[-1], expert["f1"])),
                    f"{sum(score > expert['f1'] for score in scores)} of {len(scores)}",
                    ", ".join(map(str, published.AS_ANNOTATORS.get(record.system.method, ()))),
                ]
            )
    header = ["method", "sentences", "worst", "median", "best", "expert", "above the expert"]
    return table([*header, "published: worst, best, expert"], rows)


def _learned_of_workers(records: Sequence[Record]) -> str:
    """What answering as each worker adds to answering as the expert, and how far the workers differ."""
    rows = (
        [
            f"`{record.system.method}`",
            f"`{record.system.variant}`",
            *(percent(run[name]["f1"]) for name in ("against_the_crowd_as_expert", "against_the_crowd")),
            _range(list(run["as_annotator"].values())),
            _likeness(run),
        ]
        for record in records
        if (run := record.run_as_annotators) and run.get("annotators_own_f1")
    )
    return table(["method", "variant", "as the expert", "as each worker", "workers against the experts", "r"], rows)


def _likeness(run: Run) -> str:
    """The correlation, over the annotators, of the model's F1 as each with the F1 of that annotator's own answers."""
    own = run["annotators_own_f1"]
    pairs = [(f1, own[name]) for name, f1 in run["as_annotator"].items() if name in own]
    try:
        return f"{correlation([f1 for f1, _ in pairs], [f1 for _, f1 in pairs]):.2f}"
    except StatisticsError:
        return ""


def _lead(record: Record, other: Record | None, decoder: str) -> str:
    lead = None if other is None or other is record else record.lead_over(other, decoder)
    if lead is None:
        return ""
    return f"{100 * lead.value:+.1f} (p {'< 0.001' if lead.p_value < 0.001 else f'= {lead.p_value:.3f}'})"


def _range(values: Sequence[float]) -> str:
    return f"{percent(min(values))} to {percent(max(values))}" if len(values) > 1 else ""


def percent(value: float | None) -> str:
    return "" if value is None else f"{100 * value:.1f}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Without the columns in which no row has a value."""
    columns = [(name, "---", *cells) for name, *cells in zip(header, *rows, strict=True) if set(cells) - {""}]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in zip(*columns, strict=True))
