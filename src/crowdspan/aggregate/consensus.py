"""What every method says about an item, and the rules for turning probabilities into an answer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, pairwise
from math import prod

import numpy as np

from crowdspan.aggregate.candidates import Candidates
from crowdspan.corpus import Annotation, Item, Span, SpanKey
from crowdspan.sequence.decoder import decode

DIGITS = 4


@dataclass(frozen=True, slots=True)
class Consensus:
    """Every span worth considering, each with the probability that it is right, and the answer chosen among them.

    `empty` is the probability that the right answer has no span. It is None for an item that nobody answered.
    """

    candidates: tuple[Span, ...] = ()
    answer: tuple[Span, ...] = ()
    empty: float | None = None

    @property
    def answered(self) -> bool:
        return self.empty is not None


def decide(item: Item, candidates: Iterable[Span], cutoff: float, empty: float | None = None) -> Consensus:
    """Choose the answer: for a question the likeliest span or none, else the spans with the best expected F1."""
    spans = tuple(candidates)
    if empty is None:
        empty = prod((1 - _score(span) for span in decode(spans, 0.0)), start=1.0)
    if item.question is None:
        return Consensus(spans, decode(spans, cutoff), empty)
    best = max(spans, key=_score, default=None)
    return Consensus(spans, (best,) if best and _score(best) >= empty else (), empty)


def hand_out(found: Candidates, cutoff: float, results: list[Consensus]) -> None:
    """Put each item's consensus at its place among the results."""
    table, marks = found.table, found.spans
    offset = table.offsets[marks.owner]
    columns = (marks.start - offset, marks.end - offset, marks.label, found.probability.round(DIGITS))
    rows = zip(*(column.tolist() for column in columns), strict=True)
    spans = [Span(start, end, table.labels[label], score) for start, end, label, score in rows]
    bounds = np.searchsorted(marks.owner, np.arange(len(table) + 1)).tolist()
    broken = {table.answer_item[n] for n, a in enumerate(table.answers) for span in a.spans if span.fragments}
    empty = found.empty.round(DIGITS).tolist()
    for number, (first, stop) in enumerate(pairwise(bounds)):
        item, own = table.items[number], tuple(spans[first:stop])
        if number in broken:
            own = _with_fragments(own, table.answers[table.answer_bounds[number] : table.answer_bounds[number + 1]])
        if found.chosen is None:
            consensus = decide(item, own, cutoff, empty[number])
        else:
            answer = tuple(compress(own, found.chosen[first:stop]))
            if item.question is not None and answer:
                answer = (max(answer, key=_score),)
            elif any(one.end > following.start for one, following in pairwise(answer)):
                answer = decode(answer, -1e-9)
            consensus = Consensus(own, answer, empty[number])
        results[table.positions[number]] = consensus


def guessed(item: Item, guesses: Sequence[Annotation], cutoff: float) -> Consensus:
    """What models say of an item that no worker answered: the mean of their probabilities."""
    scores: dict[SpanKey, float] = {}
    for span in (span for guess in guesses for span in guess.spans):
        scores[span.key] = scores.get(span.key, 0.0) + _score(span) / len(guesses)
    return decide(item, (Span(*key, round(min(scores[key], 1.0), DIGITS)) for key in sorted(scores)), cutoff)


def settled(item: Item, reference: Annotation, crowd: Consensus) -> Consensus:
    """The expert's answer, as certain. Of a question's acceptable spans, the one that the crowd liked best."""
    distinct = {(span.key, span.fragments): span for span in reference.spans}
    spans = tuple(replace(distinct[key], score=1.0) for key in sorted(distinct))
    if item.question is None or not spans:
        return Consensus(spans, spans, float(not spans))
    liked = {span.key: _score(span) for span in crowd.candidates}
    return Consensus(spans, (max(spans, key=lambda span: liked.get(span.key, 0.0)),), 0.0)


def _with_fragments(spans: Sequence[Span], answers: Sequence[Annotation]) -> tuple[Span, ...]:
    """Spans are voted on by their outer edges. Each then gets the pieces that most of its voters gave it."""
    votes = Counter((span.key, span.fragments) for answer in answers for span in answer.spans)
    pieces = dict(sorted(votes, key=lambda vote: (votes[vote], vote)))
    return tuple(replace(span, fragments=pieces.get(span.key, ())) for span in spans)


def _score(span: Span) -> float:
    return span.score or 0.0
