"""From text to what the encoder reads: windows of word pieces, and the units that get tags.

The encoder always sees the text in its own natural pieces. A unit, which is a token or a character of the user's
text, takes its vector from the piece that it starts in. So offsets never pass through the tokenizer's normalisation.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, normalizers

from crowdspan.corpus import Extent, Item
from crowdspan.sequence.tokens import split_at, tokens_of

MAX_RANK = 15
_SURROGATE = re.compile("[\ud800-\udfff]")
_PLAINER = {"“": '"', "”": '"', "‘": "'", "’": "'", "…": "...", "—": "-", "–": "-"}
_SHORTEST_WINDOW = 64
# Above this share of spans with a boundary inside a token, tokens are too coarse to tag.
_MOST_SPLIT_SPANS = 0.05


@dataclass(frozen=True, eq=False)
class Window:
    """A stretch of one text that fits the encoder."""

    ids: NDArray[np.int64]
    pieces: NDArray[np.int64]  # for each unit in the window, its piece's place in `ids`
    ranks: NDArray[np.int64]  # and how many units before it share that piece
    units: slice  # which of the text's units the window holds
    own: slice  # those of them for which no other window has more context


@dataclass(frozen=True)
class Pieces:
    units: tuple[Extent, ...]
    windows: tuple[Window, ...]


class Splitter:
    def __init__(self, tokenizer: Any, *, window: int, by_character: bool = False) -> None:
        self.window, self.by_character = window, by_character
        self._first, self._last = tokenizer.cls_token_id, tokenizer.sep_token_id
        self._tokenizer = _plain_text_tokenizer(tokenizer)

    @classmethod
    def suited_to(cls, items: Sequence[Item], tokenizer: Any, max_pieces: int) -> "Splitter":
        """Windows no longer than the training texts, as the network never learns the positions past those."""
        longest = max(len(encoding.ids) for encoding in cls(tokenizer, window=max_pieces)._encode(items))
        spans = split = 0
        for item in items:
            inside = {position for start, end in tokens_of(item) for position in range(start + 1, end)}
            for answer in item.answers():
                spans += len(answer.spans)
                split += sum(span.start in inside or span.end in inside for span in answer.spans)
        window = min(max_pieces, max(longest, _SHORTEST_WINDOW))
        return cls(tokenizer, window=window, by_character=split > _MOST_SPLIT_SPANS * spans)

    def split(self, items: Sequence[Item]) -> list[Pieces]:
        return [self._pieces(item, encoding) for item, encoding in zip(items, self._encode(items), strict=True)]

    def _encode(self, items: Sequence[Item]) -> list[Any]:
        texts = [_SURROGATE.sub("\ufffd", item.text) for item in items]
        return list(self._tokenizer.encode_batch(texts, add_special_tokens=False))

    def _units(self, item: Item) -> tuple[Extent, ...]:
        text, units = item.text, tokens_of(item)
        if self.by_character:
            units = split_at(units, (i for i in range(1, len(text)) if _letters_meet(text[i - 1], text[i])))
        if text.isprintable() and item.tokens is None:
            return units
        return tuple((start, end) for start, end in units if any(map(_is_visible, text[start:end])))

    def _pieces(self, item: Item, encoding: Any) -> Pieces:
        units = self._units(item)
        if not units:
            return Pieces((), ())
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
                framed = np.array([self._first, *ids[start:stop], self._last], dtype=np.int64)
                held = slice(first, last)
                windows.append(Window(framed, piece[held] - start + 1, rank[held], held, slice(own_first, own_last)))
        return Pieces(units, tuple(windows))


def _window_bounds(length: int, size: int) -> list[tuple[int, int, int, int]]:
    """Windows that overlap by a third or more; each owns up to the middle of its overlaps."""
    starts = [*range(0, length - size, size - size // 3), max(length - size, 0)]
    middles = [(start + size + following) // 2 for start, following in pairwise(starts)]
    edges = [0, *middles, length]
    return [(start, min(start + size, length), edges[i], edges[i + 1]) for i, start in enumerate(starts)]


def _plain_text_tokenizer(tokenizer: Any) -> Any:
    """A copy that reads a literal [SEP] as text, and respells what the vocabulary lacks, such as capitals."""
    backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    backend.no_truncation()
    backend.no_padding()
    backend.encode_special_tokens = True

    def is_unknown(text: str) -> bool:
        return tokenizer.unk_token_id in backend.encode(text, add_special_tokens=False).ids

    steps: list[Any] = [normalizers.Replace(mark, plain) for mark, plain in _PLAINER.items() if is_unknown(mark)]
    if is_unknown("Q"):
        steps.append(normalizers.Lowercase())
    backend.normalizer = normalizers.Sequence([normalizers.NFC(), *steps, *filter(None, [backend.normalizer])])
    return backend


def _letters_meet(before: str, after: str) -> bool:
    return after.isalnum() and before != "\u200d"


def _is_visible(character: str) -> bool:
    return unicodedata.category(character) not in ("Cc", "Cf", "Zs", "Zl", "Zp")
