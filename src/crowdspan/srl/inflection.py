"""English word forms, from LemmInflect's dictionary, with rules for the words that it lacks."""

import re
from functools import lru_cache

from lemminflect import getAllInflections, getAllInflectionsOOV, getAllLemmas

_UNIVERSAL = {"v": "VERB", "n": "NOUN", "j": "ADJ"}
_PREFIXED = re.compile(r"(.+-|un|de|re|mis|over|under|out|up|fore|forth|pre|co|inter|counter|off|with)(.{3,}|do|go)")
_COMPOUND = re.compile(
    r"(.{3,})(make|feed|write|cast|sell|read|keep|hold|draw|build|shoot|fight|find|break|sit|wrap|drop|tag|map|trot)"
)
_DOUBLING = re.compile(r"[^aeiou]([aiou][bgp]|am)$")
# The dictionary's first choice is another verb's form, or is missing.
_PREFERRED = {
    ("bear", "VBN"): "borne",
    ("can", "VBN"): "canned",
    ("will", "VBN"): "willed",
    ("relay", "VBN"): "relayed",
    ("wake", "VBN"): "woken",
    ("bust", "VBN"): "busted",
    ("bias", "VBN"): "biased",
    ("bias", "VBG"): "biasing",
}


def forms(word: str, pos: str) -> set[str]:
    """Every form of a verb (v), noun (n) or adjective (j), itself included."""
    tables = _inflections(word, _UNIVERSAL[pos]).values() if pos in _UNIVERSAL else ()
    return {word, *(form for table in tables for form in table)}


def inflect(verb: str, tag: str) -> str:
    """The form of a verb for a Penn Treebank tag. Of "give up", only the first word changes."""
    first, space, rest = verb.partition(" ")
    choices = _inflections(first, "VERB").get(tag) or (first,)
    return (_PREFERRED.get((first, tag)) or min(choices, key=lambda form: "-" in form)) + space + rest


@lru_cache(maxsize=1 << 16)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """What a word can be a form of, by universal tag. It is empty for a word that the dictionary lacks."""
    return dict(getAllLemmas(word.lower()))


@lru_cache(maxsize=1 << 16)
def _inflections(word: str, upos: str) -> dict[str, tuple[str, ...]]:
    known = dict(getAllInflections(word, upos))
    match = _PREFIXED.fullmatch(word) or _COMPOUND.fullmatch(word)
    if upos == "VERB" and "VBD" not in known and match:
        stem = getAllInflections(match[2], upos)
        known = {tag: tuple(match[1] + form for form in table) for tag, table in stem.items()} | known
    if upos == "VERB" and "VBD" not in known and _DOUBLING.search(word):
        known |= {"VBD": (f"{word}{word[-1]}ed",), "VBG": (f"{word}{word[-1]}ing",)}
    if "VBD" in known:
        known.setdefault("VBN", known["VBD"])
    return dict(getAllInflectionsOOV(word, upos)) | known if word else {}
