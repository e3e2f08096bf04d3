"""Plain text: an item a line, exactly as written."""

from collections.abc import Iterator

from crowdspan.corpus import Item
from crowdspan.formats.notes import Notes
from crowdspan.formats.options import ReadOptions
from crowdspan.formats.sources import Source


def read(source: Source, options: ReadOptions, notes: Notes) -> Iterator[Item]:
    stem = source.stem
    for number, line in enumerate(source.lines(), 1):
        yield Item(f"{stem}-{number}", line)
