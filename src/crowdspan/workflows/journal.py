"""The items that a long run has finished, kept beside its output until that can be written whole."""

import json
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from crowdspan.corpus import Item
from crowdspan.errors import CrowdspanError, counted, notices
from crowdspan.formats import native

_VERSION = 1
_REPORT_SECONDS = 30


class Journal:
    """A line that names the run, then a line an item. Only a run that succeeds, or did nothing, removes it."""

    def __init__(self, output: Path, *, run: str) -> None:
        self.path = output.with_name(output.name + ".partial")
        self.count = 0
        self._header = (json.dumps({"kind": "crowdspan journal", "version": _VERSION, "run": run}) + "\n").encode()
        self._whole_bytes = 0

    def __enter__(self) -> "Journal":
        return self

    def __exit__(self, failure: type[BaseException] | None, error: BaseException | None, _: object) -> None:
        if failure is None or (self._whole_bytes and not self.count):
            self.path.unlink(missing_ok=True)
        elif self._whole_bytes:
            notices.warning("%s so far kept in %s; --resume goes on from there", counted(self.count, "item"), self.path)
        if isinstance(error, OSError):
            raise CrowdspanError(f"cannot write {self.path}: {error.strerror}; check the path and the disk") from error

    def remaining(self, items: Iterator[Item], *, resume: bool) -> Iterator[Item]:
        """Skip the items that are done, checking that they are the same ones."""
        if not self.path.exists():
            return items
        if not resume:
            notices.warning("starting again, in place of the unfinished %s; --resume would continue it", self.path)
            return items
        with self.path.open("rb") as lines:
            if lines.readline() not in (self._header, b""):
                raise CrowdspanError(f"{self.path} is from another model or other options; drop --resume")
            whole_bytes = lines.tell()
            # A kill can cut the last line short.
            for line in lines:
                if not line.endswith(b"\n"):
                    break
                item = next(items, None)
                if item is None or self._item(line).identity != item.identity:
                    raise CrowdspanError(f"{self.path} differs from the input at item {self.count + 1}; drop --resume")
                self.count, whole_bytes = self.count + 1, whole_bytes + len(line)
        self._whole_bytes = whole_bytes
        notices.info("Resuming after %s", counted(self.count, "item"))
        return items

    def record(self, items: Iterable[Item]) -> None:
        started = reported = time.monotonic()
        done_before = self.count
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as out:
            out.truncate(self._whole_bytes)
            self._whole_bytes = self._whole_bytes or out.write(self._header)
            for item in items:
                out.write(json.dumps(native.item_to_record(item)).encode() + b"\n")
                out.flush()
                self.count += 1
                if (now := time.monotonic()) > reported + _REPORT_SECONDS:
                    reported, pace = now, (self.count - done_before) / (now - started)
                    notices.info("%s done, %.0f a second", counted(self.count, "item"), pace)

    def items(self) -> Iterator[Item]:
        with self.path.open("rb") as lines:
            next(lines)
            yield from map(self._item, lines)

    def _item(self, line: bytes) -> Item:
        try:
            return native.item_from_record(json.loads(line), "")
        except ValueError as error:
            raise CrowdspanError(f"{self.path} is damaged ({error}); drop --resume") from error
