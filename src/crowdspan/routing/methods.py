"""Fitting and loading a router of any method."""

from collections.abc import Sequence
from pathlib import Path

from crowdspan.corpus import Annotation, Item
from crowdspan.errors import CrowdspanError, counted, notices
from crowdspan.routing import storage
from crowdspan.routing.answers import at_heads, crowd_answers, is_right, kind_of, with_crowd
from crowdspan.routing.estimates import Record, Sample
from crowdspan.routing.judge import Judge
from crowdspan.routing.router import Router
from crowdspan.routing.splits import FOLDS
from crowdspan.routing.svm import CLASSIFIERS
from crowdspan.routing.taskrouter import MOST_TRAINING_TASKS, TaskRouter, expert_required

METHODS = ("auto", *CLASSIFIERS)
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
    tasks, sample = split_off_references(items, references, seed=seed)
    if method == "auto":
        return Router(method, kind, *Judge.fit(tasks, sample, seed=seed))
    sample = sample.at_most(MOST_TRAINING_TASKS, seed=seed)
    if len(classes := set(expert_required(sample).tolist())) < 2:
        raise CrowdspanError(
            f"the reference has one class only: all its {len(sample.items)} items are "
            f"{'expert-required' if True in classes else 'crowd-appropriate'}, and {method} has to learn both; "
            "have experts answer more items, or use --method auto"
        )
    return Router(method, kind, *TaskRouter.fit(method, tasks, sample, seed=seed))


def load(folder: str | Path) -> Router:
    """Read a router that `Router.save` wrote."""
    folder = Path(folder)
    described, arrays = storage.read(folder)
    try:
        if (method := described["method"]) not in METHODS:
            raise CrowdspanError(f"the router in {folder} has the unknown method {method!r}; upgrade crowdspan")
        estimator = (Judge if method == "auto" else TaskRouter).load(
            folder, described["settings"], storage.part(arrays, "estimator")
        )
        return Router(method, described["items"], estimator, Record(**storage.part(arrays, "record")))
    except (KeyError, TypeError) as error:
        raise storage.damaged(folder, f"{storage.MANIFEST} lacks or misstates {error}") from error


def split_off_references(
    items: Sequence[Item], references: Sequence[Annotation | None] | None, *, seed: int
) -> tuple[list[Item], Sample]:
    """All the items with no expert's answer left in them, and the sample of those that can be learned from."""
    tasks = [with_crowd(item, crowd_answers(item)) for item in items]
    given = [None] * len(items) if references is None else references
    known = [(task, answer or item.expert_answer) for task, item, answer in zip(tasks, items, given, strict=True)]
    pairs = [(task, at_heads(task, answer)) for task, answer in known if answer is not None and crowd_answers(task)]
    if unanswered := sum(answer is not None for _, answer in known) - len(pairs):
        notices.warning("not learned from: %s with a reference but no crowd answer", counted(unanswered, "item"))
    texts = len({task.text for task, _ in pairs})
    if len(pairs) < FEWEST_REFERENCES or texts < FOLDS:
        raise CrowdspanError(
            f"too few reference items: {len(pairs)} of the {counted(len(items), 'item')} have both a crowd answer and "
            f"an expert's, in {counted(texts, 'text')}. A router needs at least {FEWEST_REFERENCES} in {FOLDS} texts, "
            "and does better with a few hundred; have experts answer a random sample of the crowd's items"
        )
    sample = Sample.of([task for task, _ in pairs], [answer for _, answer in pairs], seed=seed)
    _require_both_classes(sample)
    return tasks, sample.at_most(_MOST_REFERENCES, seed=seed)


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
