"""Questions for a numbered role, best first: by its place in the clause, its meaning, its preposition, its noun."""

import re
from collections.abc import Iterator

from crowdspan.srl.inflection import lemmas
from crowdspan.srl.questions.clause import Clause, pronoun, with_object
from crowdspan.srl.questions.descriptions import (
    BARE,
    COPULA,
    INFINITIVE,
    Reading,
    head_of,
    is_doer,
    is_gerund,
    is_participle,
    is_plain,
)
from crowdspan.srl.questions.lexicon import DITRANSITIVE, GENERIC, PREPOSITIONS

_WH = {"person": "Who", "thing": "What", "either": "Who or what"}
_PLACING = frozenset({"in", "on", "at", "into", "onto", "to", "over", "under", "behind", "through", "across", "along"})


def candidates(clause: Clause, reading: Reading) -> Iterator[str]:
    yield from _by_position(clause, reading)
    if clause.pos == "n":
        yield from _by_description(clause, reading)
    yield from _by_meaning(clause, reading)
    yield from _by_marker(clause, reading, reading.marker)
    for marker, _ in reading.seen_markers.most_common():
        yield from _by_marker(clause, reading, marker)
    yield from _by_habit(clause, reading)
    yield from _by_description(clause, reading)
    if clause.pos == "n" and reading.role.label == "ARG0":
        yield f"{_WH[reading.kind]} is responsible for the {clause.word}?"


def _by_position(clause: Clause, reading: Reading) -> Iterator[str]:
    wh = _WH[reading.kind]
    if reading is clause.causer:
        yield f"{wh} is causing {pronoun(clause.subject)} to {clause.word}?"
    elif reading is clause.subject:
        yield f"{wh} {with_object(clause.predicate, _complement(clause))}?"
    elif reading is clause.object and reading.seen_marker == INFINITIVE:
        yield f"What {clause.active} to do?"
    elif reading is clause.object:
        yield f"{wh} is {'' if clause.is_stative else 'being '}{clause.form('VBN')}?"


def _complement(clause: Clause) -> str:
    """What a verb needs after it to sound whole: "buying something", "relying on something"."""
    if clause.object:
        return "to do something" if clause.object.seen_marker == INFINITIVE else pronoun(clause.object)
    following = next((r for r in clause.readings.values() if r is not clause.subject), None)
    if clause.pos != "v" or clause.causer or following is None or following.role.function not in ("PPT", "GOL", "COM"):
        return ""
    marker = following.seen_marker
    is_optional = following.opens("benefactive|beneficiary|instrument|grounds") or len(following.seen_markers) != 1
    if is_optional or marker in (BARE, clause.word.split()[-1]):
        return ""
    return f"{marker} {'something' if marker in (INFINITIVE, COPULA) else pronoun(following)}"


def _by_meaning(clause: Clause, reading: Reading) -> Iterator[str]:
    """The roles that recur across frames, and have question words of their own."""
    inverted, marker, function = clause.inverted, reading.marker, reading.role.function
    if reading.opens("instrument(al)?|tool") and clause.pos == "v" and reading.seen_marker != "to":
        if clause.object or clause.causer:
            yield f"What is used to {with_object(clause.word, pronoun(clause.object or clause.subject))}?"
        else:
            yield f"What {inverted} with?"
    if reading.opens("benefactive|beneficiary") and reading.described_marker in (None, "for"):
        yield f"{'To' if marker == 'to' else 'For'} whom {inverted}?"
    if reading.opens("price|cost|money") and reading is not clause.object and marker in (None, "for", "at"):
        yield "What is the price paid?" if reading.says("price paid") else f"For how much {inverted}?"
    if function == "EXT" or reading.opens("ext|extent|amount|distance"):
        if reading.says("distance"):
            yield f"How far {inverted}?"
        elif reading.opens("ext|extent|amount|margin|difference|degree") or marker == "by":
            yield f"{'To what extent' if reading.opens('extent|degree') else 'By how much'} {inverted}?"
    is_scalar = any(r.role.function == "EXT" for r in clause.readings.values()) and not clause.is_motion
    if reading.opens("start(ing)? ?point") and clause.pos == "v":
        yield f"From what level {inverted}?" if is_scalar else f"Where {inverted} from?"
    if reading.opens("end(ing)? ?point") and clause.pos == "v":
        yield f"To what level {inverted}?" if is_scalar else f"Where {inverted} to?"
    if reading.opens("(start(ing)?|initial|original) ?state"):
        yield f"From what state {inverted}?"
    if reading.opens("(end|final|resulting) ?(state|result|product)|result") and marker not in ("into", "to", "as"):
        yield f"What is the result of {_event(clause)}?"
    if reading.opens("destination") and reading.kind != "person" and marker in (None, BARE, "to", "for"):
        yield f"Where {inverted} {marker or 'to'}?"
    if reading.opens("locations?|place|where") and marker in (None, BARE, *_PLACING) and marker != "into":
        yield f"Where {inverted}?"
    if reading.opens("path|route|course|trajectory") and function != "PPT":
        yield f"Along what path {inverted}?"
    if clause.pos == "j" and reading.says(rf"{re.escape(clause.word)} (behaviou?r|action|act)s?"):
        yield f"What behavior is {clause.word}?"
    if reading.opens("source") and function == "DIR" and marker in ("in", "at", "on", "with", "to"):
        yield from _by_marker(clause, reading, "from")
    if reading.opens("direction"):
        yield f"In what direction {inverted}?"
    if reading.opens("purpose"):
        yield f"For what purpose {inverted}?"
    if reading.opens("reason|grounds|because|why|on what grounds") or (reading.opens("cause") and not marker):
        yield f"Why {inverted}?"
    if reading.opens("manner|means|method"):
        yield f"How {inverted}?"
    if reading.opens("medium") and marker in (None, "in", "on"):
        yield f"In what setting {inverted}?"
    if reading.opens("(specific )?(domain|aspect)") and marker in (None, "in", BARE):
        yield f"In what respect {inverted}?"
    if (
        _is_attribute(reading)
        and marker not in ("as", "for", "with", "of", "into", "like", "about", COPULA)
        and clause.pos == "v"
    ):
        yield from _attribute(clause)


def _is_attribute(reading: Reading) -> bool:
    is_named = reading.opens("(secondary )?(attribut(e|ive)|predicat(e|ion))") and not reading.opens("name|label")
    return is_named and not reading.described_marker


def _attribute(clause: Clause) -> Iterator[str]:
    bearer = clause.object or clause.subject
    noun = "person" if pronoun(bearer) == "someone" else "thing"
    if clause.object:
        yield f"What is said about the {noun} that is {clause.form('VBN')}?"
    else:
        yield f"What is said about the {noun} that {clause.predicate}?"


def _event(clause: Clause) -> str:
    if clause.pos != "v":
        return f"{'the' if clause.pos == 'n' else 'being'} {clause.word}"
    return with_object(clause.form("VBG"), pronoun(clause.object)) if clause.object else f"the {clause.form('VBG')}"


def _by_marker(clause: Clause, reading: Reading, marker: str | None) -> Iterator[str]:
    if marker in (INFINITIVE, COPULA):
        yield f"What {clause.inverted} {marker}?"
    elif marker and marker == clause.word.split()[-1]:
        yield f"What {clause.inverted}?"
    elif marker == "by" and clause.pos == "v" and reading.kind == "thing":
        yield f"By what means {clause.inverted}?"
    elif marker and reading.kind == "person" and marker not in ("as", "like"):
        if marker not in ("in", "into", "through"):
            yield f"{marker.capitalize()} whom {clause.inverted}?"
    elif marker:
        wh = "Who or what" if reading.kind == "either" and marker not in ("as", "into", "in") else "What"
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
    elif clause.pos == "j" and reading.opens("cause|causer|stimulus|agent"):
        yield f"{_WH[reading.kind]} makes {pronoun(clause.subject)} {clause.word}?"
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
        elif rest[:1] in (("with",), ("having",)) and rest[1:]:
            yield f"{wh} has {' '.join(rest[1:])}?"
        elif rest and (is_gerund(rest[0]) or is_participle(rest[0]) or (rest[0] == "in" and rest[1:])):
            yield f"{wh} is {' '.join(rest)}?"
        elif phrase[0] in ("first", "second", "other") and phrase[1:2] and phrase[1] in GENERIC:
            yield f"{wh} {_be(phrase[1])} the {' '.join(phrase)}?"
        elif is_participle(phrase[0]) and all(word in GENERIC for word in phrase[1:]):
            yield f"{wh} is {phrase[0]}?"
        elif phrase[0] not in PREPOSITIONS and head not in GENERIC and _is_noun(head) and not _has_wh(phrase):
            yield f"{'Who' if is_doer(head) else 'What'} {_be(head)} the {_with_articles(phrase)}?"


def _be(noun: str) -> str:
    return "are" if noun.endswith("s") and noun not in lemmas(noun).get("NOUN", (noun,)) else "is"


def _with_articles(phrase: tuple[str, ...]) -> str:
    """Descriptions are telegraphic: "value of transaction"."""
    last = phrase[-1]
    lacks = phrase[-2:-1] == ("of",) and last in lemmas(last).get("NOUN", ()) and not is_gerund(last)
    return " ".join((*phrase[:-1], "the", last) if lacks else phrase)


def _is_noun(word: str) -> bool:
    """A word outside the dictionary passes, unless it is a coined doer such as "namer"."""
    return "NOUN" in lemmas(word) or not (lemmas(word) or word.endswith(("er", "or", "ee")))


def _has_wh(phrase: tuple[str, ...]) -> bool:
    return any(re.fullmatch(r"wh(at|om?|ich|ere|en|y)|how", word) for word in phrase)
