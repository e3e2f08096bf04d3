"""Answers side by side, with their spans marked in the text (Zhang et al. 2022, Table 6)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from crowdspan.corpus import Annotation, Item
from crowdspan.metrics.lineup import Pair


@dataclass(frozen=True)
class Example:
    """An item's text as each side marked it. A missing answer is None."""

    id: str
    about: str | None
    reference: str | None
    predicted: str | None
    compared: str | None


def differing_examples(
    first: Sequence[Pair], second: Sequence[Pair] | None, is_right: Callable[[Pair], bool], limit: int
) -> list[Example]:
    """The first items that one system gets wrong, or on which two systems differ."""
    if second is None:
        return list(islice((_example(pair, None) for pair in first if not is_right(pair)), limit))
    differing = (
        _example(ours, theirs.predicted)
        for ours, theirs in zip(first, second, strict=True)
        if _keys(ours) != _keys(theirs) and not (is_right(ours) and is_right(theirs))
    )
    return list(islice(differing, limit))


def marked(text: str, answer: Annotation | None) -> str | None:
    """The text with each span as `[words]LABEL`."""
    if answer is None:
        return None
    pieces = {(start, end, span.label) for span in answer.spans for start, end in span.pieces}
    # At one position, inner spans close first and anything closes before another opens.
    closing = [(end, 0, -start, f"]{label}") for start, end, label in pieces]
    opening = [(start, 1, -end, "[") for start, end, _ in pieces]
    parts, reached = [], 0
    for position, _, _, mark in sorted(closing + opening):
        parts += [text[reached:position], mark]
        reached = position
    return "".join(parts) + text[reached:]


def _keys(pair: Pair) -> object:
    return pair.predicted and pair.predicted.keys


def _example(pair: Pair, compared: Annotation | None) -> Example:
    answers = (marked(pair.item.text, answer) for answer in (pair.reference, pair.predicted, compared))
    return Example(pair.item.id, _about(pair.item), *answers)


def _about(item: Item) -> str | None:
    return item.question or (item.text[slice(*item.predicate)] if item.predicate else None)
