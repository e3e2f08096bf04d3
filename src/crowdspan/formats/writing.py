"""From items to a file."""

import json
from collections.abc import Iterable
from pathlib import Path

from crowdspan.corpus import Item
from crowdspan.files import whole_file
from crowdspan.formats import native


def write(items: Iterable[Item], path: str | Path, *, format: str | None = None) -> None:
    """Write items whole or not at all."""
    with whole_file(Path(path)) as draft, draft.open("w", encoding="utf-8", newline="\n") as out:
        for item in items:
            out.write(json.dumps(native.item_to_record(item), ensure_ascii=False) + "\n")
