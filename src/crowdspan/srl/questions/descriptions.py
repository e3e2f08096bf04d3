"""Reading a role: its description is a lexicographer's shorthand, and its examples show how it is expressed."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from crowdspan.srl.frames import FrameRole
from crowdspan.srl.inflection import lemmas
from crowdspan.srl.questions.lexicon import (
    DETERMINERS,
    GENERIC,
    JARGON,
    NOT_DOERS,
    PEOPLE,
    PERSONAL_PRONOUNS,
    PREPOSITIONS,
    THINGS,
)

Kind = Literal["person", "thing", "either"]
# How a role is expressed, when not by a preposition.
BARE, INFINITIVE, COPULA = "", "to do", "to be"

_ASIDE = re.compile(
    r"\(.*?(\)|$)|\b(if|when|where) (sep[ae]rate|different|mentioned|not|in |expl|dist).*|['\"`](?!s\b)"
)
_REMARK = re.compile(
    r"\b(usually|often|e\.?g|i\.?e|etc|rare|itself|specifically|explicit(ly)?( mention(ed)?( of)?)?)\b\.?"
)
_BREAK = re.compile(r"[,;:?!]|--| - ")
_TRACE = re.compile(r"\S*\*\S*|\b(?i:pro)(-\d+)?\b(?![-\w])|[\[\]]|^0 ")
_JOINED = re.compile(rf"(?<=\w)-({'|'.join(sorted(PREPOSITIONS))})\b")
_WH = ("what", "whom", "who", "which")
_CLAUSE_OPENERS = frozenset({"that", "which", "who", "whose", "being", "or", "and"})


@dataclass(frozen=True)
class Reading:
    """What can be made of one role. `marker` is its preposition, INFINITIVE, COPULA or BARE, if anything shows it."""

    role: FrameRole
    phrases: tuple[tuple[str, ...], ...]
    kind: Kind
    described_marker: str | None
    seen_markers: Counter[str]
    marker: str | None

    @property
    def text(self) -> str:
        return ", ".join(" ".join(phrase) for phrase in self.phrases)

    @property
    def seen_marker(self) -> str | None:
        """The commonest way in which the examples express the role."""
        return max(self.seen_markers, key=self.seen_markers.__getitem__, default=None)

    def says(self, pattern: str) -> bool:
        return re.search(rf"\b(?:{pattern})\b", self.text) is not None

    def opens(self, pattern: str) -> bool:
        """Whether one of the description's phrases starts so."""
        return re.search(rf"(?:^|, )(?:{pattern})\b", self.text) is not None


def read_role(role: FrameRole, predicate_forms: Collection[str], *, is_verb: bool) -> Reading:
    """Only the examples whose predicate is one of `predicate_forms` count, as nouns mark roles differently."""
    text = _JOINED.sub(r" \1", _REMARK.sub("", _ASIDE.sub("", role.description.lower())))
    text = re.sub(r"\barg[ -](\d)", r"arg\1", text).replace("subject-matter", "subject matter")
    # Of alternatives such as "for/to" or "served/delivered", the first is enough.
    parts = (re.sub(r"\s*/\s*[\w-]+", "", part).strip(" .-").split() for part in _BREAK.split(text))
    phrases = tuple(tuple(part[1:] if part[0] in ("a", "an", "the") and part[1:] else part) for part in parts if part)
    fitting = (f for f in role.fillers if any(w in predicate_forms for w in re.split(r"[\W_]+", f.predicate.lower())))
    described = list(_described_markers(phrases))
    seen: Counter[str] = Counter()
    for filler in fitting:
        marker = _marker_in(filler.text, favours_verbs=role.function in ("PPT", "PRD", "PRP"))
        # Neither a passive's "by" nor the "of" after "the buying" tells how a verb marks the role.
        is_nominal = marker == "of" and marker not in described and role.label in ("ARG0", "ARG1")
        is_nominal &= not filler.predicate.endswith("ed")
        if marker is not None and not (is_verb and (is_nominal or (marker, role.label) == ("by", "ARG0"))):
            seen[marker] += 1
    named = max(described, key=seen.__getitem__, default=None)
    is_own = any(word in predicate_forms and after == named for p in phrases for word, after in pairwise(p))
    marker = named if is_own or named in seen else max(seen, key=seen.__getitem__, default=named)
    return Reading(role, phrases, _kind(role, phrases), named, seen, marker)


def is_participle(word: str) -> bool:
    verbs = lemmas(word).get("VERB", ())
    irregular = bool(verbs) and not word.endswith(("ing", "s")) and word not in verbs
    return irregular or (word.endswith("ed") and not word.endswith("eed") and word not in ("bed", "red", "sled"))


def is_gerund(word: str) -> bool:
    return word.endswith("ing") and not word.endswith("thing") and word not in lemmas(word).get("VERB", ())


def head_of(phrase: tuple[str, ...]) -> str:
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


def is_plain(phrase: tuple[str, ...]) -> bool:
    """Whether a phrase is short and free of jargon."""
    return len(phrase) <= 6 and all(
        JARGON.isdisjoint(word.split("-")) and re.fullmatch(r"[a-z]+(?:[-'][a-z]+)*", word) for word in phrase
    )


def _kind(role: FrameRole, phrases: tuple[tuple[str, ...], ...]) -> Kind:
    heads = [head_of(phrase) for phrase in phrases]
    words = {word for phrase in phrases for word in phrase}
    is_cause = any(head in ("causer", "cause", "stimulus", "force") for head in heads) or "causal" in words
    is_person = any(is_doer(head) and head != "causer" for head in heads) or bool({"whom", "who"} & words)
    is_thing = any(head in THINGS for head in heads)
    seen = [kind for filler in role.fillers if (kind := _kind_of_filler(filler.text))]
    persons = seen.count("person")
    if is_person or (phrases == (("patient",),) and role.function == "GOL"):
        return "either" if is_cause or is_thing else "person"
    if is_cause:
        return "either" if role.label == "ARG0" else "thing"
    is_vague = not heads or heads[0] in GENERIC or is_participle(heads[0]) or heads[0] in ("target", "patient")
    if "agent" in heads or (is_vague and {"experiencer", "recipient", "beneficiary"} & set(role.thematic)):
        return "either" if is_thing else "person"
    if is_thing:
        return "either" if persons and 2 * persons >= len(seen) and heads[0] in GENERIC else "thing"
    if role.label == "ARG0":
        return "person" if persons and 2 * persons >= len(seen) and is_vague else "either"
    if not is_vague:
        return "either" if persons and persons == len(seen) else "thing"
    if persons and 3 * persons >= len(seen):
        return "person" if persons == len(seen) and heads[:1] != ["patient"] else "either"
    return "thing" if seen or (phrases and phrases[0][-1] in PREPOSITIONS) else "either"


def _kind_of_filler(filler: str) -> Kind | None:
    words = _TRACE.sub(" ", filler).split()
    words = words[1:] if words[1:] and words[0].lower() in PREPOSITIONS else words
    if not words:
        return None
    lowered = tuple(word.lower().strip(",") or word for word in words)
    if lowered[0] in PERSONAL_PRONOUNS and (len(words) == 1 or words[0].endswith(".")):
        return "person"
    if lowered[0] in ("it", "them", "they", "that", "which", "this") and len(words) == 1:
        return "thing" if lowered[0] not in ("them", "they") else None
    head = head_of(lowered)
    if is_doer(head) and (head.removesuffix("s") in PEOPLE or "NOUN" in lemmas(head)):
        return "person"
    # A name may be a person's, a firm's or a place's.
    return None if all(word[0].isupper() for word in words) and not lemmas(head) else "thing"


def _described_markers(phrases: tuple[tuple[str, ...], ...]) -> Iterator[str]:
    for phrase in phrases:
        if re.search(r"\bto do( what)?$", " ".join(phrase)):
            yield INFINITIVE
        for word, following in zip(phrase, (*phrase[1:], None), strict=True):
            if word in PREPOSITIONS and (following is None or (following in _WH and phrase[-1] == following)):
                yield word


def _marker_in(filler: str, *, favours_verbs: bool) -> str | None:
    words = _TRACE.sub(" ", filler).lower().split()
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
