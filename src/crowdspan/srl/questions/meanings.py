"""Questions for the kinds of role that recur across frames: instruments, amounts, places, reasons and the like."""

import re
from collections.abc import Iterator

from crowdspan.srl.questions.clause import Clause, pronoun, with_object
from crowdspan.srl.questions.descriptions import Reading
from crowdspan.srl.questions.examples import BARE, COPULA

_PLACING = (None, BARE, "in", "on", "at", "onto", "to", "over", "under", "behind", "through", "across", "along")
# How a description opens, the question words that it calls for, and the only markers that it may have, if any.
_OPENINGS: tuple[tuple[str, str, tuple[str | None, ...]], ...] = (
    ("locations?|place|where", "Where", _PLACING),
    ("path|route|course|trajectory", "Along what path", ()),
    ("intensifier|intensity", "To what degree", ()),
    ("direction", "In what direction", ()),
    ("purpose", "For what purpose", ()),
    ("reason|grounds|because|why|on what grounds", "Why", ()),
    ("cause", "Why", (None, BARE)),
    ("manner|means|method", "How", ()),
    ("medium", "In what setting", (None, "in", "on")),
    ("(specific )?(domain|aspect)|\\w+ in what domain", "In what respect", (None, BARE, "in")),
    ("hearer|listener", "To whom", ("in", "into", "after", "on", "by", "through")),
)


def by_meaning(clause: Clause, reading: Reading) -> Iterator[str]:
    if reading.opens("fixed") and not reading.marker:
        yield "Which words form a fixed expression with “{word}”?"
    if clause.pos == "j":
        yield from _of_adjective(clause, reading)
    yield from _means_and_price(clause, reading)
    yield from _amount(clause, reading)
    yield from _start_and_end(clause, reading)
    for opening, words, markers in _OPENINGS:
        if reading.opens(opening) and (not markers or reading.marker in markers):
            yield f"{words} {clause.inverted}?"
    if clause.pos == "v":
        yield from _attribute_or_topic(clause, reading)


def _of_adjective(clause: Clause, reading: Reading) -> Iterator[str]:
    if reading.opens(rf"{re.escape(clause.word)} (behaviou?r|action|act)s?"):
        yield f"What behavior is {clause.word}?"
    if clause.word.endswith(("able", "ible")) and reading.role.function == "PAG" and not reading.says("causer?"):
        yield f"For whom {clause.inverted}?"
    if reading.opens("cause|causer|stimulus|agent") and reading.marker not in ("about", "of", "at", "for"):
        yield f"{'Who' if reading.kind == 'person' else 'What'} makes {pronoun(clause.subject)} {clause.word}?"


def _means_and_price(clause: Clause, reading: Reading) -> Iterator[str]:
    if reading.opens("instrument(al)?|tool") and clause.pos == "v" and reading.seen_marker != "to":
        affected = clause.subject if clause.causer else clause.object
        yield (
            f"What is used to {with_object(clause.word, pronoun(affected))}?"
            if affected
            else f"What {clause.active} with?"
        )
    if reading.opens("benefactive|beneficiary") and reading.described_marker in (None, "for"):
        yield f"{'To' if reading.marker == 'to' else 'For'} whom {clause.inverted}?"
    if reading.opens("price|cost|money") and reading.marker in (None, BARE, "for", "at"):
        yield "What is the price paid?" if reading.says("price paid") else f"For how much {clause.inverted}?"


def _amount(clause: Clause, reading: Reading) -> Iterator[str]:
    if reading.role.function == "EXT" or reading.opens("ext|extent|amount|distance"):
        if reading.says("distance") or (clause.is_motion and reading.opens("extent")):
            yield f"How far {clause.inverted}?"
        elif reading.opens("extent|degree"):
            yield f"To what extent {clause.inverted}?"
        elif reading.opens("ext|amount|margin|difference") or reading.marker == "by":
            yield f"By how much {clause.inverted}?"


def _start_and_end(clause: Clause, reading: Reading) -> Iterator[str]:
    inverted, marker = clause.inverted, reading.marker
    is_scale = any(other.role.function == "EXT" for other in clause.readings.values()) and not clause.is_motion
    if (
        reading.opens("(or )?start(ing)? ?point")
        and marker in (None, BARE, "from", "between", "out of")
        and clause.pos == "v"
    ):
        yield f"From what level {inverted}?" if is_scale else f"Where {inverted} from?"
    if reading.opens("end(ing)? ?point") and clause.pos == "v":
        towards = "" if marker in ("in", "at") else " to"
        yield f"To what level {inverted}?" if is_scale else f"Where {inverted}{towards}?"
    if reading.opens("(start(ing)?|initial|original) ?state") and not reading.opens("material"):
        yield f"From what state {inverted}?"
    if reading.opens("destination") and reading.kind != "person" and marker in (None, BARE, "to", "for", "at"):
        yield f"Where {inverted}?" if marker == "at" else f"Where {inverted} {marker or 'to'}?"
    is_result = reading.opens("(end|final|resulting) ?(state|result|product)|result|product of")
    if is_result and marker not in ("into", "to", "as") and not reading.opens("destination"):
        yield f"What is the result {_event(clause)}?"


def _event(clause: Clause) -> str:
    if clause.pos != "v":
        return f"of {'the' if clause.pos == 'n' else 'being'} {clause.word}"
    if clause.needs_object:
        return f"of {with_object(clause.form('VBG'), pronoun(clause.object))}"
    return f"when {pronoun(clause.subject)} {clause.form('VBZ')}"


def _attribute_or_topic(clause: Clause, reading: Reading) -> Iterator[str]:
    if reading.opens("topic|subject matter") and clause.object and clause.object.opens("utterance|sound"):
        yield f"What {clause.active} about?" if reading.marker == "about" else "What is the topic?"
    if not reading.opens("(secondary )?(attribut(e|ive)|predicat(e|ion))") or reading.opens("name|label"):
        return
    if re.search(r"\babout\b", reading.role.description.lower()):
        yield f"About whom or what {clause.inverted}?"
    elif not reading.described_marker and reading.marker not in ("as", "for", "with", "into", "like", "about", COPULA):
        noun = "person" if pronoun(clause.object or clause.subject) == "someone" else "thing"
        being = f"is {clause.form('VBN')}" if clause.object else clause.predicate
        yield f"What is said about the {noun} that {being}?"
