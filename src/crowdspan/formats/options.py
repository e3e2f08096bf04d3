"""What a user can say about an input when its content does not settle it."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    format: str | None = None
    separate_annotators: bool = False
