"""From paths to items."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from crowdspan.corpus import Corpus, Item
from crowdspan.errors import located
from crowdspan.formats import native, oei
from crowdspan.formats.options import ReadOptions


def stream(path: str | Path, options: ReadOptions | None = None) -> Iterator[Item]:
    """One input's items in order and unmerged, in constant memory where the format allows."""
    with Path(path).open(encoding="utf-8") as lines:
        for number, line in enumerate(lines, 1):
            with located(f"{path}, line {number}"):
                record = json.loads(line)
                is_oei = isinstance(record.get("id"), int) and all("start_offset" in a for a in record["annotations"])
                yield (
                    oei.item_from_record(record)
                    if is_oei
                    else native.item_from_record(record, f"{Path(path).stem}-{number}")
                )


def read(paths: str | Path | Iterable[str | Path], options: ReadOptions | None = None) -> Corpus:
    """Read one or more inputs, merging the items that they share."""
    merged: dict[object, Item] = {}
    for path in [paths] if isinstance(paths, str | Path) else paths:
        for item in stream(path, options):
            known = merged.get(item.identity)
            merged[item.identity] = replace(known, annotations=known.annotations + item.annotations) if known else item
    return Corpus(merged.values())
