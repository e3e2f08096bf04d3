"""Just enough English grammar for the short phrases of frame files."""

import re

from crowdspan.srl.inflection import lemmas
from crowdspan.srl.questions.lexicon import GENERIC, JARGON, NOT_DOERS, PEOPLE, PREPOSITIONS

Phrase = tuple[str, ...]

_CLAUSE_OPENERS = frozenset({"that", "which", "who", "whose", "being", "or", "and"})
_TRACE = re.compile(r"\S*\*\S*|\b(?i:pro)(-\d+)?\b(?![-\w])|[\[\]]|^0 ")


def spoken_words(example: str) -> list[str]:
    """A piece of an example without the treebank's traces."""
    return _TRACE.sub(" ", example).split()


def is_participle(word: str) -> bool:
    verbs = lemmas(word).get("VERB", ())
    irregular = bool(verbs) and not word.endswith(("ing", "s")) and word not in verbs
    return irregular or (word.endswith("ed") and not word.endswith("eed") and word not in ("bed", "red", "sled"))


def is_gerund(word: str) -> bool:
    return word.endswith("ing") and not word.endswith("thing") and word not in lemmas(word).get("VERB", ())


def head_of(phrase: Phrase) -> str:
    """The noun that a phrase is about: the last word before a preposition or a clause."""
    head = phrase[0]
    for word in phrase[1:]:
        after_noun = head in GENERIC or "NOUN" in lemmas(head)
        if word in PREPOSITIONS or word in _CLAUSE_OPENERS or (after_noun and (is_participle(word) or is_gerund(word))):
            break
        if head in GENERIC and head != "one" and word not in GENERIC:
            break
        head = word
    return head


def is_doer(word: str) -> bool:
    word = word.removesuffix("s")
    return word in PEOPLE or (re.search(r"\w{2}(er|or|ist|ee|ian)$", word) is not None and word not in NOT_DOERS)


def is_plain(phrase: Phrase) -> bool:
    """Whether a phrase is short and free of jargon."""
    return len(phrase) <= 6 and all(
        JARGON.isdisjoint(word.split("-")) and re.fullmatch(r"[a-z]+(?:[-'][a-z]+)*", word) for word in phrase
    )
