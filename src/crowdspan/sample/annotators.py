"""Simulated annotators, each with a habit that crowds show on opinion expressions."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crowdspan.corpus import Annotation, Span

_CLAUSE = re.compile(r"\w+")
_DEGREE = re.compile("非常|特别|十分|相当|格外|实在|真的|有点|有些|比较|很|太|真|挺|超|最")
_OPPOSITE = {"POS": "NEG", "NEG": "POS"}


@dataclass(frozen=True)
class Habits:
    """The chance of each departure from the reference: for a span, or in `invents` for a clause without one."""

    misses: float = 0.08
    drops_degree: float = 0.05
    takes_clause: float = 0.05
    slips: float = 0.05
    flips: float = 0.01
    invents: float = 0.02


ANNOTATORS = {
    "simulated-careful-1": Habits(),
    "simulated-careful-2": Habits(),
    "simulated-terse-1": Habits(drops_degree=0.9, misses=0.15),
    "simulated-terse-2": Habits(drops_degree=0.6, slips=0.15),
    "simulated-wordy-1": Habits(takes_clause=0.75),
    "simulated-wordy-2": Habits(takes_clause=0.4, invents=0.1),
    "simulated-hasty-1": Habits(misses=0.55),
    "simulated-hasty-2": Habits(misses=0.35, slips=0.2),
    "simulated-eager": Habits(misses=0.02, invents=0.35),
    "simulated-careless": Habits(misses=0.3, slips=0.6, flips=0.25, invents=0.25),
}


def simulated_answers(text: str, reference: Sequence[Span], chance: random.Random) -> tuple[Annotation, ...]:
    """The answers of three to five annotators, as many as Zhang et al. (2022) asked."""
    names = sorted(chance.sample(list(ANNOTATORS), chance.randint(3, 5)))
    return tuple(Annotation(name, _apart(_marks(text, reference, ANNOTATORS[name], chance))) for name in names)


def _marks(text: str, reference: Sequence[Span], habits: Habits, chance: random.Random) -> Iterator[Span]:
    for clause in _CLAUSE.finditer(text):
        inside = [span for span in reference if clause.start() <= span.start < clause.end()]
        if not inside and chance.random() < habits.invents:
            start = max(clause.start(), clause.end() - chance.randint(2, 4))
            yield Span(start, clause.end(), chance.choice(list(_OPPOSITE)))
        for span in inside:
            if chance.random() >= habits.misses:
                yield _distorted(span, clause, habits, chance)


def _distorted(span: Span, clause: re.Match[str], habits: Habits, chance: random.Random) -> Span:
    start, end = span.start, span.end
    degree = _DEGREE.match(clause.string, start, end - 1)
    if chance.random() < habits.takes_clause:
        start, end = clause.span()
    elif degree and chance.random() < habits.drops_degree:
        start = degree.end()
    elif chance.random() < habits.slips:
        start = min(max(start + chance.randint(-2, 1), clause.start()), end - 1)
        end = min(max(end + chance.randint(-1, 1), start + 1), clause.end())
    return Span(start, end, _OPPOSITE[span.label] if chance.random() < habits.flips else span.label)


def _apart(spans: Iterator[Span]) -> tuple[Span, ...]:
    kept: list[Span] = []
    for span in spans:
        if not kept or kept[-1].end <= span.start:
            kept.append(span)
    return tuple(kept)
