"""How long a sentence is, and how much of it is foreign to its language."""

import re
import unicodedata

from crowdspan.prepare.masking import MASK
from crowdspan.sequence.tokens import HAN, tokenize

_LATIN = "A-Za-z\u00c0-\u024f\u1e00-\u1eff\uff21-\uff3a\uff41-\uff5a"
_NATIVE = {
    "auto": re.compile(f"[{HAN}{_LATIN}]"),
    "zh": re.compile(f"[{HAN}]"),
    "en": re.compile(f"[{_LATIN}]"),
    "any": re.compile(r"[^\W\d_]"),
}
LANGUAGES = tuple(_NATIVE)
_PUNCTUATION = frozenset(",.!?;:'\"()-，。！？；：、“”‘’（）《》【】「」…—～~·")
_HAN_RUN = re.compile(f"[{HAN}]+")
_WORD = re.compile(rf"[{HAN}\u3040-\u30ff]|[^\W_{HAN}\u3040-\u30ff]+(?:'[a-z]+)?")


def words(text: str) -> list[str]:
    """Chinese characters, words and numbers, without regard to case or width."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))


def foreign_share(text: str, language: str) -> float:
    """The share of symbols, numbers and other scripts. A word weighs as two characters, and punctuation as none."""
    text = MASK.sub(" ", text)
    # Each Han character is a token, and counting them is far quicker than visiting them.
    han = sum(map(len, _HAN_RUN.findall(text)))
    native, foreign = (0, han) if language == "en" else (han, 0)
    text = _HAN_RUN.sub(" ", text)
    for start, end in tokenize(text):
        if text[start] not in _PUNCTUATION:
            weight = 2 if end - start > 1 and text[start].isalpha() else 1
            if _NATIVE[language].match(text, start):
                native += weight
            else:
                foreign += weight
    return foreign / (native + foreign) if foreign else 0.0
