"""The formats by name."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from crowdspan.corpus import Annotation, Item
from crowdspan.errors import CrowdspanError, located
from crowdspan.formats import conll, native, oei, plain, propositions
from crowdspan.formats.answers import REFERENCE
from crowdspan.formats.notes import Notes
from crowdspan.formats.options import ReadOptions
from crowdspan.formats.outputs import text_output
from crowdspan.formats.sources import Source

Reader = Callable[[Sequence[Source], ReadOptions, Notes], Iterator[Item]]
Writer = Callable[[Iterable[Item], str | Path, Notes], None]


def _file_by_file(read: Callable[[Source, ReadOptions, Notes], Iterator[Item]]) -> Reader:
    return lambda sources, options, notes: (item for source in sources for item in read(source, options, notes))


def _as_text(write: Callable[[Iterable[Item], IO[str], Notes], None]) -> Writer:
    def write_text(items: Iterable[Item], path: str | Path, notes: Notes) -> None:
        with text_output(path) as out:
            write(items, out, notes)

    return write_text


def _proposition_reader(name: str) -> Reader:
    def read(source: Source, options: ReadOptions, notes: Notes) -> Iterator[Item]:
        with located(source.name):
            expert = Annotation(REFERENCE, role="expert")
            yield from propositions.READERS[name](source.lines(), name=source.stem, source=expert)

    return _file_by_file(read)


def _proposition_writer(name: str) -> Writer:
    return _as_text(lambda items, out, _: propositions.WRITERS[name](items, out))


READERS: dict[str, Reader] = {
    "crowdspan": _file_by_file(native.read),
    "oei": _file_by_file(oei.read),
    "conll": _file_by_file(conll.read),
    "text": _file_by_file(plain.read),
    **{name: _proposition_reader(name) for name in propositions.READERS},
}
WRITERS: dict[str, Writer] = {
    "crowdspan": _as_text(native.write),
    **{name: _proposition_writer(name) for name in propositions.WRITERS},
}
WRITER_BY_SUFFIX: dict[str, str] = {".conllu": "conllu"}

_OTHER_NAMES = {"jsonl": "crowdspan", "native": "crowdspan", "bio": "conll", "txt": "text", "crowdoei": "oei"}


def known_name(name: str, among: Iterable[str], option: str) -> str:
    """The format that a user means, whatever the case and hyphens."""
    names = {known.replace("-", ""): known for known in among}
    plain_name = name.lower().replace("-", "").replace("_", "")
    if found := names.get(plain_name) or names.get(_OTHER_NAMES.get(plain_name, "")):
        return found
    raise CrowdspanError(f"{option} {name!r} is not a format; choose one of {', '.join(names.values())}")
