"""Progress as plain lines, which read as well in a log file as in a terminal."""

import time

from crowdspan.errors import notices

_FIRST_REPORT_SECONDS = 5
_REPORT_SECONDS = 30


class Progress:
    def __init__(self, title: str, total: float, done: float = 0) -> None:
        self.title, self._total = title, total
        self._done = self._done_before = done
        self._started = time.monotonic()
        self._due = self._started + _FIRST_REPORT_SECONDS

    def advance(self, amount: float) -> None:
        self._done += amount
        if time.monotonic() >= self._due and self._done < self._total:
            self._due = time.monotonic() + _REPORT_SECONDS
            notices.info("%s: %.0f%%, %s", self.title, 100 * self._done / self._total, self.remaining())

    def remaining(self) -> str:
        pace = (time.monotonic() - self._started) / max(self._done - self._done_before, 1e-9)
        minutes, seconds = divmod(round(pace * max(self._total - self._done, 0)), 60)
        hours, minutes = divmod(minutes, 60)
        return (f"{hours} h {minutes} min" if hours else f"{minutes} min {seconds} s") + " remaining"
