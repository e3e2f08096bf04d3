"""What every method says about an item, and the rules for turning probabilities into an answer."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from crowdspan.corpus import Annotation, Item, Span
from crowdspan.sequence.decoder import decode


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
    spans = tuple(sorted(candidates, key=lambda span: span.key))
    if empty is None:
        empty = 1.0
        for span in decode(spans, 0.0):
            empty *= 1 - (span.score or 0.0)
    if item.question is None:
        return Consensus(spans, decode(spans, cutoff), empty)
    best = max(spans, key=lambda span: span.score or 0.0, default=None)
    return Consensus(spans, (best,) if best and (best.score or 0.0) >= empty else (), empty)


def settled(item: Item, reference: Annotation, crowd: Consensus) -> Consensus:
    """The expert's answer, as certain. Of a question's acceptable spans, the one that the crowd liked best."""
    spans = tuple(replace(span, score=1.0) for span in sorted(set(reference.spans), key=lambda span: span.key))
    if item.question is None or not spans:
        return Consensus(spans, spans, float(not spans))
    liked = {span.key: span.score or 0.0 for span in crowd.candidates}
    return Consensus(spans, (max(spans, key=lambda span: liked.get(span.key, 0.0)),), 0.0)
