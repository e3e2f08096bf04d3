"""What a frame's examples show of how a role is expressed."""

import re
from collections import Counter
from collections.abc import Collection

from crowdspan.srl.frames import Filler, FrameRole
from crowdspan.srl.inflection import lemmas
from crowdspan.srl.questions.lexicon import DETERMINERS, PERSONAL_PRONOUNS, PREPOSITIONS
from crowdspan.srl.questions.phrases import is_participle, spoken_words

# How a role is marked, when not by a preposition.
BARE, INFINITIVE, COPULA = "", "to do", "to be"

_AUXILIARY = re.compile(r"(?i)\b(is|are|was|were|be|been|being|am|get|gets|got)\s+(\w+\s+){0,2}$")


def fitting(role: FrameRole, predicate_forms: Collection[str], pos: str) -> list[Filler]:
    """The examples of one word and part of speech, as a noun marks its roles differently from its verb."""
    own = (filler for filler in role.fillers if filler.pos in (None, pos))
    return [f for f in own if any(word in predicate_forms for word in re.split(r"[\W_]+", f.predicate.lower()))]


def markers(role: FrameRole, fillers: list[Filler], described: Collection[str], *, is_verb: bool) -> Counter[str]:
    seen: Counter[str] = Counter()
    for filler in fillers:
        marker = _marker_in(filler.text, favours_verbs=role.function in ("PPT", "PRD", "PRP"))
        # Neither a passive's "by" nor the "of" after "the buying" tells how a verb marks the role.
        is_surely_verbal = filler.predicate.endswith("ed") or (filler.pos == "v" and role.label > "ARG1")
        is_nominal = marker == "of" and marker not in described and not is_surely_verbal
        if marker is not None and not (is_verb and (is_nominal or (marker, role.label) == ("by", "ARG0"))):
            seen[marker] += 1
    return seen


def is_active_subject(filler: Filler) -> bool:
    """Whether a bare phrase stands before a verb that is not passive, as "the bell" does in "the bell rang"."""
    verb = (filler.predicate.split() or [""])[0]
    before, found, _ = filler.sentence.partition(verb or "\n")
    words = spoken_words(filler.text)
    if not (found and words and words[-1] in before and _marker_in(filler.text, favours_verbs=False) == BARE):
        return False
    return not (is_participle(verb.lower()) and _AUXILIARY.search(" ".join(spoken_words(before)) + " "))


def _marker_in(filler: str, *, favours_verbs: bool) -> str | None:
    words = spoken_words(filler.lower())
    if not words:
        # The empty object of a passive is a bare phrase. Other traces could stand for anything.
        return BARE if re.fullmatch(r"\[?\*(trace\*)?-\d\]?", filler) else None
    if words[:2] == ["to", "be"]:
        return COPULA
    if words[0] == "to" and len(words) > 1 and words[1] in lemmas(words[1]).get("VERB", ()):
        is_noun_too = "NOUN" in lemmas(words[1])
        has_object = bool(words[2:]) and words[2] in DETERMINERS | PERSONAL_PRONOUNS | {"it"}
        if not is_noun_too or "*" in filler or has_object or (favours_verbs and words[2:]):
            return INFINITIVE
    if words[:2] in (["out", "of"], ["away", "from"]):
        return " ".join(words[:2])
    if words[0] in ("about", "over", "around", "under") and re.match(r"[\d$]", "".join(words[1:2])):
        return BARE
    return words[0] if words[0] in PREPOSITIONS and len(words) > 1 else BARE
