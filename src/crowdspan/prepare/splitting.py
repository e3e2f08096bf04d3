"""Cutting Chinese and English text into sentences."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from crowdspan.sequence.tokens import HAN

_EMOJI = "\u2600-\u27bf\u2b50\ufe0f\u200d\U0001f000-\U0001faff"
# A break between two lower-case words only wraps the line.
_WRAP = re.compile(r"(?<=[a-z,]) ?\r?\n ?(?=[a-z])")
_END = re.compile(rf"(?P<marks>[。！？!?.…]+)(?P<closers>[”’」』）)】\"']*)(?: ?[{_EMOJI}])*")
_PAIRS = ("“”", "「」", "『』", "《》", "（）", "()", "【】", '""')
# A longer quotation is a passage of several sentences, or a mark that was never closed.
_ENCLOSED = re.compile("|".join(f"[{a}][^{a}{b}]{{0,{200 if a == b else 80}}}[{b}]" for a, b in map(tuple, _PAIRS)))
_HAN = re.compile(f"[{HAN}]")
_SPEAKER = re.compile(r"\w{0,10}(?:说|问|道|喊|答|表示)[。，]")
_LAST_WORD = re.compile(r"[A-Za-z0-9.']*$")
_INITIALS = re.compile(r"[A-HJ-Z]|(?:[A-Za-z]{1,2}\.)+[A-Za-z]")
_BEFORE_A_NAME = re.compile(r"(?i)mr|mrs|ms|dr|prof|st|mt|gen|gov|sen|rep|rev|lt|col|sgt|capt|vs|cf|e\.g|i\.e")
_BEFORE_A_NUMBER = re.compile(r"(?i)no|nos|vol|fig|pp?|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|approx|ext|tel")
_MAY_END = re.compile(r"(?i)etc|inc|ltd|co|corp|jr|sr|ave|blvd|rd|dept|approx|lbs?|oz|ft|mins?|hrs?|[ap]\.m")
_OPENER = re.compile(r"(?:The|It|We|I|They|He|She|This|That|But|You|There)\b")


def split_sentences(text: str) -> list[str]:
    """The sentences in order, with nothing lost but the white space between them."""
    pieces = (piece.strip() for line in _WRAP.sub(" ", text).splitlines() for piece in _pieces(line))
    return [piece for piece in pieces if piece]


def _pieces(line: str) -> Iterator[str]:
    enclosed = [match.span() for match in _ENCLOSED.finditer(line)]
    start = 0
    for end in _END.finditer(line):
        position = bisect_right(enclosed, (end.start(), 0))
        opening, closing = enclosed[position - 1] if position else (0, 0)
        if end.end() < closing:
            continue
        is_inline = end.start() < closing and opening > start and line[opening - 1] not in "：:，, "
        if not (is_inline and end["marks"] != "。") and _ends_sentence(line, start, end):
            yield line[start : end.end()]
            start = end.end()
    yield line[start:]


def _ends_sentence(line: str, start: int, end: re.Match[str]) -> bool:
    marks, after = end["marks"], line[end.end() : end.end() + 16]
    following = after.lstrip()
    if not following or following[0] in "，,、；;：:》":
        return False
    if end["closers"] and (following[0].islower() or _SPEAKER.match(following)):
        return False
    if any(mark in marks for mark in "。！？"):
        return True
    is_spaced = after[0].isspace() or end[0][-1] > "\u25ff"
    before = line[max(start, end.start() - 16) : end.start()]
    if "!" in marks or "?" in marks:
        return is_spaced or bool(_HAN.match(following) or _HAN.match(before[-1:]))
    if marks != ".":
        return is_spaced and following[0].isupper()
    if _HAN.match(before[-1:]):
        return is_spaced or bool(_HAN.match(following))
    return is_spaced and _full_stop_ends(before, following, is_whole=end.start() - start <= 16)


def _full_stop_ends(before: str, following: str, *, is_whole: bool) -> bool:
    word = next(_LAST_WORD.finditer(before))[0]
    is_list_number = is_whole and before.strip().isdigit()
    if (
        is_list_number
        or _BEFORE_A_NAME.fullmatch(word)
        or (_BEFORE_A_NUMBER.fullmatch(word) and following[0].isdigit())
    ):
        return False
    if _MAY_END.fullmatch(word):
        return following[0].isupper()
    return not _INITIALS.fullmatch(word) or bool(_OPENER.match(following))
