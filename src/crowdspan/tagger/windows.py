"""From text to what the encoder reads: windows of word pieces, and the units that get tags.

The encoder always sees the text in its own natural pieces. A unit, which is a token or a character of the user's
text, takes its vector from the piece that it starts in. So offsets never pass through the tokenizer's normalisation.
"""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from crowdspan.corpus import Extent, Item
from crowdspan.sequence.tokens import encodable, split_at, tokens_of

T = TypeVar("T")
MAX_RANK = 15
_MOST_SPLIT_SPANS = 0.05


@dataclass(frozen=True, eq=False)
class Window:
    """A stretch of one text that fits the encoder."""

    ids: NDArray[np.int64]
    pieces: NDArray[np.int64]  # for each unit in the window, its piece's place in `ids`
    ranks: NDArray[np.int64]  # and how many units before it share that piece
    units: slice  # which of the text's units the window holds
    owned: slice  # those of them for which no other window has more context

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def owned_rows(self) -> slice:
        """Where the owned units lie among the window's own."""
        return slice(self.owned.start - self.units.start, self.owned.stop - self.units.start)


@dataclass(frozen=True)
class WindowedText:
    units: tuple[Extent, ...]
    windows: tuple[Window, ...]


class WindowTokenizer:
    """`special` holds the ids that open and close each window."""

    def __init__(self, backend: Tokenizer, special: Sequence[int], window: int, by_character: bool = False) -> None:
        self.backend, self.special, self.window, self.by_character = backend, special, window, by_character
        # A literal [SEP] in a user's text is text.
        backend.encode_special_tokens = True

    def split(self, items: Sequence[Item]) -> list[WindowedText]:
        return [self._windows(item, encoding) for item, encoding in zip(items, self._encode(items), strict=True)]

    def piece_ids(self, items: Sequence[Item]) -> list[list[int]]:
        return [encoding.ids for encoding in self._encode(items)]

    def _encode(self, items: Sequence[Item]) -> list[Any]:
        texts = [encodable(item.text) for item in items]
        return list(self.backend.encode_batch(texts, add_special_tokens=False))

    def _units(self, item: Item) -> tuple[Extent, ...]:
        text, units = item.text, tokens_of(item)
        if self.by_character:
            units = split_at(units, (i for i in range(1, len(text)) if _starts_character(text[i - 1], text[i])))
        if text.isprintable() and item.tokens is None:
            return units
        return tuple((start, end) for start, end in units if any(map(_is_visible, text[start:end])))

    def _windows(self, item: Item, encoding: Any) -> WindowedText:
        units = self._units(item)
        if not units:
            return WindowedText((), ())
        ids = encoding.ids
        ends = np.array([end for _, end in encoding.offsets], dtype=np.int64)
        starts = [start for start, _ in units]
        # A unit that the tokenizer dropped borrows the next piece, or the last.
        piece = np.minimum(np.searchsorted(ends, starts, side="right"), max(len(ids) - 1, 0))
        rank = np.minimum(np.arange(len(units)) - np.searchsorted(piece, piece), MAX_RANK)
        windows = []
        for start, stop, own_start, own_stop in _window_bounds(max(len(ids), 1), self.window):
            first, last, own_first, own_last = np.searchsorted(piece, (start, stop, own_start, own_stop)).tolist()
            if own_first < own_last:
                framed = np.array([self.special[0], *ids[start:stop], self.special[1]], dtype=np.int64)
                held = slice(first, last)
                windows.append(Window(framed, piece[held] - start + 1, rank[held], held, slice(own_first, own_last)))
        return WindowedText(units, tuple(windows))


def splits_words(items: Sequence[Item]) -> bool:
    """Whether so many spans begin or end inside a token that characters must be tagged."""
    spans = split = 0
    for item in items:
        inside = {position for start, end in tokens_of(item) for position in range(start + 1, end)}
        for answer in item.answers():
            spans += len(answer.spans)
            split += sum(span.start in inside or span.end in inside for span in answer.spans)
    return split > _MOST_SPLIT_SPANS * spans


def by_length(
    things: Sequence[T], length: Callable[[T], int], budget: int, rows: Callable[[T], int] = lambda _: 1
) -> Iterator[list[T]]:
    """Groups of similar length, each of at most `budget` padded positions unless one thing alone is larger."""
    group: list[T] = []
    count = used = 0
    for thing in sorted(things, key=length):
        size = (count + rows(thing)) * length(thing)
        used += rows(thing) * length(thing)
        if group and (size > budget or size - used > budget // 8):
            yield group
            group, count, used = [], 0, rows(thing) * length(thing)
        group.append(thing)
        count += rows(thing)
    if group:
        yield group


def padded_arrays(windows: Sequence[Window], padding_id: int) -> dict[str, NDArray[np.int64]]:
    """A network's inputs, with a row for each window."""
    ids = padded([window.ids for window in windows], padding_id)
    return {
        "ids": ids,
        "mask": (np.arange(ids.shape[1]) < np.array([len(window) for window in windows])[:, None]).astype(np.int64),
        "pieces": padded([window.pieces for window in windows]),
        "ranks": padded([window.ranks for window in windows]),
        "lengths": np.array([len(window.pieces) for window in windows], dtype=np.int64),
    }


def padded(arrays: Sequence[NDArray[np.integer[Any]]], filler: int = 0) -> NDArray[np.int64]:
    result = np.full((len(arrays), max(map(len, arrays))), filler, dtype=np.int64)
    for row, array in zip(result, arrays, strict=True):
        row[: len(array)] = array
    return result


def _window_bounds(length: int, size: int) -> list[tuple[int, int, int, int]]:
    """Windows that overlap by a third or more; each owns up to the middle of its overlaps."""
    starts = [*range(0, length - size, size - size // 3), max(length - size, 0)]
    middles = [(start + size + following) // 2 for start, following in pairwise(starts)]
    edges = [0, *middles, length]
    return [(start, min(start + size, length), edges[i], edges[i + 1]) for i, start in enumerate(starts)]


def _starts_character(before: str, after: str) -> bool:
    return after.isalnum() and before != "\u200d"


def _is_visible(character: str) -> bool:
    return unicodedata.category(character) not in ("Cc", "Cf", "Zs", "Zl", "Zp")
