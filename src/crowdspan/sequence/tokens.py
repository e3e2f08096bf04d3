"""Cutting a text into tokens, which are offsets into it and never copies of it."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from crowdspan.corpus import Extent, Item

HAN = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
# Kana are written without spaces too, so a run of them is no word.
_UNSPACED = HAN + "\u3040-\u30ff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|([^\W_{_UNSPACED}]+)|\S")
_JOINER = "\u200d"
_SURROGATE = re.compile("[\ud800-\udfff]")


def tokenize(text: str) -> tuple[Extent, ...]:
    """A token per Han character, else words and marks. Accents and emoji modifiers stay with what they modify."""
    if text.isascii():
        return tuple(match.span() for match in _TOKEN.finditer(text))
    tokens: list[Extent] = []
    in_word = False
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        is_word = match.lastindex is not None
        touches = bool(tokens) and tokens[-1][1] == start
        if touches and (_modifies(text[start]) or (in_word if is_word else text[start - 1] == _JOINER)):
            tokens[-1] = (tokens[-1][0], end)
        else:
            tokens.append((start, end))
            in_word = is_word
    return tuple(tokens)


def encodable(text: str) -> str:
    """With U+FFFD for each half of a surrogate pair, which UTF-8 cannot hold. Offsets stay as they are."""
    return _SURROGATE.sub("\ufffd", text)


def tokens_of(item: Item) -> tuple[Extent, ...]:
    """The item's own tokens if it has them, else the default ones."""
    return tokenize(item.text) if item.tokens is None else item.tokens


def split_at(tokens: Sequence[Extent], boundaries: Iterable[int]) -> tuple[Extent, ...]:
    """Cut the tokens that a boundary falls inside, so that spans with those boundaries can be tagged."""
    cuts = sorted(set(boundaries))
    pieces: list[Extent] = []
    for start, end in tokens:
        pieces.extend(pairwise([start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end]))
    return tuple(pieces)


def covered_tokens(tokens: Sequence[Extent], start: int, end: int) -> range:
    """The positions of the tokens that a stretch of text touches."""
    return range(bisect_right(tokens, start, key=lambda t: t[1]), bisect_left(tokens, end, key=lambda t: t[0]))


@lru_cache(maxsize=1 << 14)
def _modifies(character: str) -> bool:
    return (
        character == _JOINER or "\U0001f3fb" <= character <= "\U0001f3ff" or unicodedata.category(character)[0] == "M"
    )
