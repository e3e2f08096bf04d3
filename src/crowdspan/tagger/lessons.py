"""What each training method takes from the annotations, in terms of spans."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from crowdspan.aggregate import aggregate
from crowdspan.corpus import Annotation, Item, Span
from crowdspan.errors import CrowdspanError, counted, notices

# How each method lets the annotator into the network; the others do not.
CONDITION = {"adapter": "adapter", "mixup": "adapter", "lstm-crowd": "bias", "lstm-crowd-cat": "concat"}
_DRAWS = 40

Weighted = tuple[tuple[float, tuple[Span, ...]], ...]


@dataclass(frozen=True)
class View:
    """Weighted answers to be learned as one source's: a crowd annotator's, the expert's, or nobody's."""

    answers: Weighted
    annotator: str | None = None
    expert: bool = False


@dataclass(frozen=True)
class Lesson:
    item: Item
    views: tuple[View, ...]


def lessons_for(method: str, items: Sequence[Item]) -> list[Lesson]:
    """A lesson for each item that the method can learn from."""
    if method == "auto":
        views = _consensus_views(items)
    elif method in ("mv", "silver", "bsc-seq"):
        found = aggregate(items, method=method).consensus
        views = [(View(((1.0, consensus.answer),)),) if consensus.answered else () for consensus in found]
    elif method == "gold":
        views = [(View(((1.0, item.expert_answer.spans),)),) if item.expert_answer else () for item in items]
    elif method == "all":
        views = [(View(tuple((1.0, answer.spans) for answer in _teachers(item))),) for item in items]
    else:
        views = [tuple(_own_view(answer) for answer in _teachers(item)) for item in items]
    lessons = [Lesson(item, item_views) for item, item_views in zip(items, views, strict=True) if item_views]
    if not lessons:
        raise CrowdspanError(f"method {method} finds no answer to learn from; add expert answers with --gold")
    if len(lessons) < len(items):
        notices.warning("method %s has no answer for %s, left out", method, counted(len(items) - len(lessons), "item"))
    return lessons


def _teachers(item: Item) -> tuple[Annotation, ...]:
    """People's answers; a model's only where there is no other, as in an aggregated file."""
    return tuple(answer for answer in item.answers() if answer.role != "model") or item.answers()


def _own_view(answer: Annotation) -> View:
    answers = ((1.0, answer.spans),)
    return View(answers, expert=True) if answer.role == "expert" else View(answers, answer.annotator)


def best_guesses(items: Sequence[Item]) -> list[tuple[Span, ...]]:
    """A stand-in for the reference: the expert's answer where there is one, else the crowd's consensus."""
    guesses = [(item.expert_answer or _teachers(item)[-1]).spans for item in items]
    if not any(item.answers("crowd") for item in items):
        return guesses
    found = aggregate(items).consensus
    return [c.answer if item.answers("crowd") else guess for item, c, guess in zip(items, found, guesses, strict=True)]


def _consensus_views(items: Sequence[Item]) -> list[tuple[View, ...]]:
    found = aggregate(items).consensus if any(item.answers("crowd") for item in items) else ()
    views: list[tuple[View, ...]] = []
    for position, item in enumerate(items):
        if item.expert_answer:
            views.append((_own_view(item.expert_answer),))
        elif item.answers("crowd"):
            views.append((View(answers_like(found[position].candidates)),))
        else:
            views.append((View(((1.0, item.answers()[-1].spans),)),))
    return views


def answers_like(candidates: Sequence[Span]) -> Weighted:
    """A mixture of legal answers in which each candidate span occurs as often as its probability says.

    A CRF can learn from whole answers only. Overlapping candidates whose probabilities exceed 1 yield to the likelier.
    """
    taken: Counter[int] = Counter()
    counts = {}
    for span in sorted(candidates, key=lambda span: (-(span.score or 0.0), span.key)):
        characters = range(span.start, span.end)
        count = min(round((span.score or 0.0) * _DRAWS), _DRAWS - max(taken[at] for at in characters))
        taken.update(dict.fromkeys(characters, count))
        counts[span.key] = count
    # From left to right there is always room, since no character is claimed more often than there are draws.
    chance = random.Random(0)
    draws: list[list[Span]] = [[] for _ in range(_DRAWS)]
    for key, count in sorted(counts.items()):
        span = Span(*key)
        for draw in chance.sample([draw for draw in draws if not draw or draw[-1].end <= span.start], count):
            draw.append(span)
    return tuple((count / _DRAWS, spans) for spans, count in Counter(map(tuple, draws)).items())
