"""Questions for a numbered role, best first: by its place in the clause, its meaning, its preposition, its noun."""

import re
from collections.abc import Iterator

from crowdspan.srl.inflection import lemmas
from crowdspan.srl.questions.clause import Clause, pronoun, with_object
from crowdspan.srl.questions.descriptions import Reading
from crowdspan.srl.questions.examples import BARE, COPULA, INFINITIVE
from crowdspan.srl.questions.lexicon import DITRANSITIVE, GENERIC, PREPOSITIONS
from crowdspan.srl.questions.meanings import by_meaning
from crowdspan.srl.questions.phrases import head_of, is_doer, is_gerund, is_participle, is_plain

_WH = {"person": "Who", "thing": "What", "either": "Who or what", "unknown": "Who or what"}
_NO_SOURCE = ("in", "at", "on", "with", "to")
_TAKES_ANYONE = ("to", "with", "for", "against", "at", "toward")


def candidates(clause: Clause, reading: Reading) -> Iterator[str]:
    yield from _by_position(clause, reading)
    if clause.pos == "n":
        yield from _by_description(clause, reading)
        if reading.role.label == "ARG0" and reading.marker in (None, BARE, "by", "of", "from"):
            yield f"{_WH[reading.kind]} is responsible for the {clause.word}?"
    yield from by_meaning(clause, reading)
    if reading.opens("source") and reading.role.function == "DIR" and reading.marker in _NO_SOURCE:
        yield from _by_marker(clause, reading, "from")
    yield from _by_marker(clause, reading, reading.marker)
    for marker, _ in reading.seen_markers.most_common():
        yield from _by_marker(clause, reading, marker)
    yield from _by_habit(clause, reading)
    yield from _by_marker(clause, reading, reading.described_marker)
    yield from _by_description(clause, reading)
    if reading.says("cognate") and clause.pos == "v":
        yield f"What kind of {clause.form('VBG')} is {pronoun(clause.subject)} doing?"
    if clause.pos == "j" and reading.role.label == "ARG0":
        yield f"Who or what makes {pronoun(clause.subject)} {clause.word}?"


def _by_position(clause: Clause, reading: Reading) -> Iterator[str]:
    wh = _WH[reading.kind]
    if reading is clause.causer:
        yield f"{wh} is causing {pronoun(clause.subject)} to {clause.word}?"
    elif reading is clause.subject:
        yield f"{wh} {with_object(clause.predicate, _complement(clause))}?"
    elif reading is clause.object and reading.seen_marker == INFINITIVE:
        yield f"What {clause.active} to do?"
    elif reading is clause.object:
        is_felt = reading.kind == "person" and (reading.opens("experiencer") or reading.is_in(r"31\.1"))
        being = "" if clause.is_stative or is_felt else "being "
        yield f"{wh} is {being}{clause.form('VBN')}{_needed_after_passive(clause, reading)}?"


def _needed_after_passive(clause: Clause, target: Reading) -> str:
    """Nothing is just based or regarded. It is based on something, as every one of its examples shows."""
    for other in clause.readings.values():
        is_constant = other.seen_markers[other.marker or BARE] >= max(2, target.seen_markers.total())
        if is_constant and other.marker in ("on", "as", "in") and other.marker != clause.word.split()[-1]:
            return f" {other.marker} something"
    return ""


def _complement(clause: Clause) -> str:
    """What a verb needs after it to sound whole: "buying something", "relying on something"."""
    if clause.object:
        if clause.object.seen_marker == INFINITIVE:
            return "to do something"
        either = clause.object.kind == "either" and not clause.object.opens("things?")
        return "" if not clause.needs_object else "someone or something" if either else pronoun(clause.object)
    following = next((r for r in clause.readings.values() if r is not clause.subject), None)
    completing = ("PPT", "GOL", "COM") if clause.pos == "v" else ("PPT",)
    if clause.causer or following is None or following.role.function not in completing:
        return ""
    marker = following.seen_marker
    is_optional = (
        following.says("behaviou?r|action|act|aspect|benefactive|beneficiary|instrument|grounds|location")
        or len(following.seen_markers) != 1
    )
    is_optional |= following.role.function == "GOL" and following.kind == "thing" and not following.described_marker
    is_optional |= clause.pos == "j" and (marker not in ("of", "about", "on", "to", "at") or following.kind == "person")
    if is_optional or marker in (BARE, clause.word.split()[-1]):
        return ""
    return f"{marker} {'something' if marker in (INFINITIVE, COPULA) else pronoun(following)}"


def _by_marker(clause: Clause, reading: Reading, marker: str | None) -> Iterator[str]:
    if marker in (INFINITIVE, COPULA):
        yield f"What {clause.inverted} {marker}?"
    elif marker and marker == clause.word.split()[-1]:
        yield f"What {clause.inverted}?"
    elif marker == "by" and clause.pos == "v" and reading.kind == "thing" and not reading.described_marker:
        if reading.role.function == "MNR":
            yield f"By what means {clause.inverted}?"
    elif marker and reading.kind == "person" and marker not in ("as", "like"):
        if marker not in ("in", "into", "through"):
            yield f"{marker.capitalize()} whom {clause.inverted}?"
    elif marker:
        wh = "Who or what" if reading.kind in ("either", "unknown") and marker in _TAKES_ANYONE else "What"
        yield f"{wh} {clause.inverted} {marker}?"


def _by_habit(clause: Clause, reading: Reading) -> Iterator[str]:
    """Where no example has a preposition, guess the usual one for such a role."""
    function = reading.role.function
    if clause.object and reading.seen_marker == BARE:
        if clause.word in DITRANSITIVE and reading.kind != "thing":
            yield f"Who is being {clause.form('VBN')} something?"
        elif function == "PRD" and reading.opens("name|label|title|nickname"):
            yield f"What {clause.inverted}?"
    if reading.opens("hearer|listener|audience|recipient|receiver|addressee"):
        yield f"To whom {clause.inverted}?"
    elif reading.opens("impelled action|action|task") and clause.object and clause.object.kind == "person":
        yield f"What {clause.inverted} to do?"
    elif reading.opens("experiencer") and clause.pos == "n":
        yield f"Who experiences the {clause.word}?"
    elif reading.opens("utterance"):
        yield "What is being said?"
    elif reading.opens("topic|subject matter"):
        yield f"What {clause.inverted} about?"
    elif reading.opens("source|seller|giver|origin|material") and function in ("DIR", "VSP", "LOC", ""):
        yield from _by_marker(clause, reading, "from")
    elif function == "COM" or (reading.opens("second|other") and clause.pos == "v"):
        yield from _by_marker(clause, reading, "with")
    elif clause.pos == "j" and reading.says("target|recipient|affected"):
        yield f"Toward whom {clause.inverted}?"
    elif clause.pos == "j" and reading.says("behaviou?rs?|actions?|acts?"):
        yield f"What behavior is {clause.word}?"
    elif clause.pos == "j" and reading.opens("experiencer|perceiver"):
        yield f"Who finds {pronoun(clause.subject)} {clause.word}?"
    elif clause.object and clause.object.role.function == "GOL" and function in ("PPT", "MNR"):
        # The object is a surface or container, as in "fill the glass", and this is what goes on it.
        yield f"What {clause.inverted} with?"
    elif function == "LOC":
        yield f"Where {clause.inverted}?"


def _by_description(clause: Clause, reading: Reading) -> Iterator[str]:
    """Turn the description itself into a question: "price paid", "entity giving advice", "thing that helps"."""
    wh = _WH[reading.kind]
    for phrase in filter(is_plain, reading.phrases):
        rest = phrase[1:] if phrase[0] in GENERIC else ()
        head = head_of(phrase)
        if rest[:1] in (("that",), ("which",), ("who",)) and rest[1:]:
            yield f"{wh} {' '.join(rest[1:])}?"
        elif rest[1:] and rest[0] in ("that's", "not"):
            yield f"{wh} is {' '.join(rest[rest[0] != 'not' :])}?"
        elif phrase[1:] and phrase[-1] in GENERIC and all(map(_is_verbal, (phrase[0], phrase[-2]))):
            yield f"{wh} is {' '.join(phrase[:-1])}?"
        elif rest[:1] in (("with",), ("having",)) and rest[1:]:
            yield f"{wh} has {' '.join(rest[1:])}?"
        elif rest and (_is_verbal(rest[0]) or _is_complement(rest)):
            yield f"{wh} is {' '.join(rest)}?"
        elif phrase[0] in ("first", "second", "other") and not GENERIC.isdisjoint(phrase[1:]):
            yield f"{wh} {_be(phrase[1])} the {' '.join(phrase)}?"
        elif is_participle(phrase[0]) and all(word in GENERIC for word in phrase[1:]):
            yield f"{wh} is {phrase[0]}?"
        elif (
            PREPOSITIONS.isdisjoint((phrase[0], phrase[-1]))
            and head not in GENERIC
            and (_is_noun(head) or phrase[1:2] == ("of",))
            and not _has_wh(phrase)
        ):
            yield f"{'Who' if is_doer(head) else 'What'} {_be(head)} the {_with_articles(phrase)}?"


def _is_verbal(word: str) -> bool:
    return is_gerund(word) or is_participle(word)


def _is_complement(words: tuple[str, ...]) -> bool:
    """Whether the words can follow "is": "in motion", "ahead of schedule"."""
    tags = lemmas(words[0]).keys()
    return bool(words[1:]) and (words[0] in ("in", "under", "at", "on") or (bool(tags) and tags <= {"ADJ", "ADV"}))


def _be(noun: str) -> str:
    return "are" if noun.endswith("s") and set(lemmas(noun).get("NOUN", ())) - {noun} else "is"


def _with_articles(phrase: tuple[str, ...]) -> str:
    """Descriptions are telegraphic: "value of transaction"."""
    last = phrase[-1]
    lacks = (
        phrase[-2:-1] == ("of",)
        and last in lemmas(last).get("NOUN", () if lemmas(last) else (last,))
        and not is_gerund(last)
    )
    return " ".join((*phrase[:-1], "the", last) if lacks else phrase)


def _is_noun(word: str) -> bool:
    """A word outside the dictionary passes, unless it is a coined doer such as "namer"."""
    return "NOUN" in lemmas(word) or not (lemmas(word) or word.endswith(("er", "or", "ee")))


def _has_wh(phrase: tuple[str, ...]) -> bool:
    return any(re.fullmatch(r"wh(at|om?|ich|ere|en|y)|how", word) for word in phrase)
