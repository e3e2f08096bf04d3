"""Where bytes go: a file that appears whole or not at all, perhaps gzipped, or standard output."""

import gzip
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from crowdspan.errors import CrowdspanError
from crowdspan.files import whole_file
from crowdspan.formats.sources import STANDARD_STREAM


def suffix_of(path: str | Path) -> str:
    """The suffix that tells the format, which is the one before any .gz."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


@contextmanager
def binary_output(path: str | Path) -> Iterator[IO[bytes]]:
    if str(path) == STANDARD_STREAM:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with whole_file(Path(path)) as draft, draft.open("wb") as out:
        if Path(path).suffix.lower() == ".gz":
            # Without a name and a time, the same items give the same bytes.
            with gzip.GzipFile("", "wb", 6, out, mtime=0) as zipped:
                yield zipped  # type: ignore[misc]
        else:
            yield out


@contextmanager
def text_output(path: str | Path) -> Iterator[IO[str]]:
    """UTF-8 whatever the locale, with line ends as they are written."""
    with binary_output(path) as stream:
        out = io.TextIOWrapper(stream, "utf-8", newline="")  # type: ignore[type-var]
        try:
            yield out
        except UnicodeEncodeError as error:
            raise CrowdspanError(f"cannot write {path}: a text holds half a surrogate pair; remove it") from error
        finally:
            out.detach()
