"""Fitting and loading a router of any method."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from crowdspan.corpus import Annotation, Item
from crowdspan.errors import CrowdspanError, counted, notices
from crowdspan.routing import storage
from crowdspan.routing.answers import crowd_answers, is_right, kind_of, with_crowd
from crowdspan.routing.estimates import Record, Sample
from crowdspan.routing.judge import Judge
from crowdspan.routing.router import Router
from crowdspan.routing.splits import FOLDS, folds_of, groups_of

METHODS = ("auto",)
FEWEST_REFERENCES = 20

_MOST_REFERENCES = 10_000


def fit(
    items: Sequence[Item],
    references: Sequence[Annotation | None] | None = None,
    *,
    method: str = "auto",
    seed: int = 0,
) -> Router:
    """Learn a router from the items that have both crowd answers and a reference.

    `references` is parallel to `items`; where it gives none, the item's own expert answer serves. The items without
    a reference still show which workers agree, and how phrases are usually marked.
    """
    if method not in METHODS:
        raise CrowdspanError(f"there is no routing method {method!r}; choose one of {', '.join(METHODS)}")
    kind = kind_of(items)
    answered, known = answered_with_references(items, references)
    sample = sample_of(answered, known, seed=seed)
    _require_both_classes(sample)
    return Router(method, kind, *Judge.fit(answered, sample, seed=seed))


def load(folder: str | Path) -> Router:
    """Read a router that `Router.save` wrote."""
    folder = Path(folder)
    described, arrays = storage.read(folder)
    try:
        if (method := described["method"]) not in METHODS:
            raise CrowdspanError(f"the router in {folder} has the unknown method {method!r}; upgrade crowdspan")
        estimator = Judge.load(folder, described["settings"], storage.part(arrays, "estimator"))
        return Router(method, described["items"], estimator, Record.from_arrays(storage.part(arrays, "record")))
    except (KeyError, TypeError) as error:
        raise storage.damaged(folder, f"{storage.MANIFEST} lacks or misstates {error}") from error


def answered_with_references(
    items: Sequence[Item], references: Sequence[Annotation | None] | None
) -> tuple[list[Item], list[Annotation | None]]:
    """The items that the crowd answered, with the experts' answers taken out of them and listed beside them."""
    given = [None] * len(items) if references is None else references
    pairs = [(item, reference or item.expert_answer) for item, reference in zip(items, given, strict=True)]
    if unanswered := sum(reference is not None and not crowd_answers(item) for item, reference in pairs):
        notices.warning("not learned from: %s with a reference but no crowd answer", counted(unanswered, "item"))
    kept = [(with_crowd(item, answers), reference) for item, reference in pairs if (answers := crowd_answers(item))]
    return [item for item, _ in kept], [reference for _, reference in kept]


def sample_of(items: Sequence[Item], references: Sequence[Annotation | None], *, seed: int) -> Sample:
    """The items that have a reference, in folds."""
    pairs = [(item, reference) for item, reference in zip(items, references, strict=True) if reference is not None]
    texts = len({item.text for item, _ in pairs})
    if len(pairs) < FEWEST_REFERENCES or texts < FOLDS:
        raise CrowdspanError(
            f"too few reference items: {len(pairs)} of the {counted(len(items), 'item')} with crowd answers have an "
            f"expert's answer too, in {counted(texts, 'text')}. A router needs {FEWEST_REFERENCES} in {FOLDS} texts, "
            "and does better with a few hundred; have experts answer a random sample of the crowd's items"
        )
    if len(pairs) > _MOST_REFERENCES:
        notices.warning("learning from a random %s of the %d", counted(_MOST_REFERENCES, "reference item"), len(pairs))
        pairs = [pairs[n] for n in np.sort(np.random.default_rng(seed).permutation(len(pairs))[:_MOST_REFERENCES])]
    chosen = [item for item, _ in pairs]
    groups = groups_of(chosen)
    return Sample(chosen, [reference for _, reference in pairs], groups, folds_of(groups, seed=seed))


def _require_both_classes(sample: Sample) -> None:
    pairs = zip(sample.items, sample.references, strict=True)
    verdicts = {is_right(item, answer, reference) for item, reference in pairs for answer in crowd_answers(item)}
    if verdicts == {True}:
        raise CrowdspanError(
            f"the reference has one class only: every worker is right on all its {len(sample.items)} items, so there "
            "is no error to learn from; have experts answer more items, or harder ones"
        )
    if verdicts == {False}:
        raise CrowdspanError(
            f"the reference has one class only: no worker is right on any of its {len(sample.items)} items; "
            "check that the crowd and the reference use the same labels and offsets"
        )
