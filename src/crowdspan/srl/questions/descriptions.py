"""Reading a role: its description is a lexicographer's shorthand, and its examples show how it is expressed."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

from crowdspan.srl.frames import Filler, FrameRole
from crowdspan.srl.questions.animacy import Kind, kind_of
from crowdspan.srl.questions.examples import INFINITIVE, fitting, markers
from crowdspan.srl.questions.lexicon import PREPOSITIONS
from crowdspan.srl.questions.phrases import Phrase

_ASIDE = re.compile(
    r"\(.*?(\)|$)|\b(if|when|where) (sep[ae]rate|different|mentioned|not|in |expl|dist).*|['\"`](?!s\b)"
)
_REMARK = re.compile(
    r"\b(usually|often|e\.?g|i\.?e|etc|rare|itself|specifically|mention of|explicit(ly)?( mention(ed)?( of)?)?)\b\.?"
)
_BREAK = re.compile(r"[,;:?!]|--| - ")
_JOINED = re.compile(rf"(?<=\w)-({'|'.join(sorted(PREPOSITIONS))})\b")
_NUMBERED = re.compile(r"^([a-z]+(?<!ed)(?<!ing)) (1|2|two)\b")
_WH = ("what", "whom", "who", "which")


@dataclass(frozen=True)
class Reading:
    """What can be made of one role. `marker` is its preposition, INFINITIVE, COPULA or BARE, if anything shows it."""

    role: FrameRole
    phrases: tuple[Phrase, ...]
    kind: Kind
    described_marker: str | None
    seen_markers: Counter[str]
    marker: str | None
    examples: list[Filler]

    @property
    def text(self) -> str:
        return ", ".join(" ".join(phrase) for phrase in self.phrases)

    @property
    def seen_marker(self) -> str | None:
        """The commonest way in which the examples express the role."""
        return max(self.seen_markers, key=self.seen_markers.__getitem__, default=None)

    def is_in(self, classes: str) -> bool:
        """Whether the role is linked to one of these VerbNet classes, given as a pattern."""
        return any(re.match(rf"(?:{classes})(?![0-9])", number) for number in self.role.classes)

    def says(self, pattern: str) -> bool:
        return re.search(rf"\b(?:{pattern})\b", self.text) is not None

    def opens(self, pattern: str) -> bool:
        """Whether one of the description's phrases starts so."""
        return re.search(rf"(?:^|, )(?:{pattern})\b", self.text) is not None


def read_role(role: FrameRole, predicate_forms: Collection[str], pos: str) -> Reading:
    phrases = _phrases(role.description)
    described = list(_described_markers(phrases))
    examples = fitting(role, predicate_forms, pos)
    seen = markers(role, examples, described, is_verb=pos == "v")
    asked = [a for phrase in phrases for a, b in pairwise(phrase) if a in described and b in _WH]
    named = max(asked or described, key=seen.__getitem__, default=None)
    # "Thing gotten from" may be copied from another verb's frame, but "bought from" and "from what" are meant.
    is_meant = asked or any(a in predicate_forms and b == named for phrase in phrases for a, b in pairwise(phrase))
    marker = named if is_meant or named in seen else max(seen, key=seen.__getitem__, default=named)
    return Reading(role, phrases, kind_of(role, phrases), named, seen, marker, examples)


def _phrases(description: str) -> tuple[Phrase, ...]:
    text = _JOINED.sub(r" \1", _REMARK.sub("", _ASIDE.sub("", description.lower())))
    text = re.sub(r"\barg[ -](\d)", r"arg\1", text)
    text = text.replace("subject-matter", "subject matter").replace("proposition", "statement")
    text = _NUMBERED.sub(lambda match: f"{'first' if match[2] == '1' else 'second'} {match[1]}", text)
    # Of alternatives such as "for/to" or "served/delivered", the first is enough.
    parts = (re.sub(r"\s*/\s*[\w-]+", "", part).strip(" .-").split() for part in _BREAK.split(text))
    return tuple(tuple(part[1:] if part[0] in ("a", "an", "the") and part[1:] else part) for part in parts if part)


def _described_markers(phrases: tuple[Phrase, ...]) -> Iterator[str]:
    for phrase in phrases:
        if re.search(r"\bto do( what)?$", " ".join(phrase)):
            yield INFINITIVE
        for word, following in zip(phrase, (*phrase[1:], None), strict=True):
            if word in PREPOSITIONS and (following in (None, "whom") or (following in _WH and phrase[-1] == following)):
                yield word
