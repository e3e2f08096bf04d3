"""One entry to every method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from crowdspan.aggregate import token_models, voting
from crowdspan.aggregate.arrays import overlaps
from crowdspan.aggregate.auto import consensus_of, expert_answers, fit_table
from crowdspan.aggregate.calibration import Calibration
from crowdspan.aggregate.candidates import Candidates
from crowdspan.aggregate.consensus import Consensus, settled
from crowdspan.aggregate.quality import Quality, estimate_quality
from crowdspan.aggregate.sources import Sources
from crowdspan.aggregate.table import Table
from crowdspan.corpus import Annotation, Item
from crowdspan.errors import CrowdspanError, counted, notices, some_of

_Methods = Mapping[str, Callable[[Table], Candidates]]
_MODELS: _Methods = {
    "ds": token_models.dawid_skene,
    "hmm-crowd": token_models.hmm_crowd,
    "bsc-seq": token_models.bsc_seq,
}
_NAMED: _Methods = {"mv": voting.majority, "silver": voting.silver, "vote": voting.vote, **_MODELS}
METHODS = ("auto", *_NAMED)


@dataclass(frozen=True, repr=False)
class Aggregation:
    """A consensus for each item, in the items' order."""

    method: str
    items: Sequence[Item]
    consensus: Sequence[Consensus]
    references: Sequence[Annotation | None]
    cutoff: float

    def __repr__(self) -> str:
        return f"Aggregation({counted(len(self.items), 'item')} by {self.method})"

    def annotated(self, *, candidates: bool = False) -> list[Item]:
        """Each item with its answer, or all its candidates, as its only annotation.

        The annotation of an item that nobody answered is `skipped`, because no spans would say that it has none.
        """
        annotated = []
        for item, agreed, reference in zip(self.items, self.consensus, self.references, strict=True):
            answer = Annotation(
                self.method,
                agreed.candidates if candidates else agreed.answer,
                "model",
                "answered" if agreed.answered else "skipped",
                roleset=_roleset(item, reference),
            )
            if reference:
                answer = replace(answer, meta={"expert": reference.annotator})
            annotated.append(replace(item, annotations=(answer,)))
        return annotated

    @cached_property
    def quality(self) -> Mapping[str, Quality]:
        """Each annotator's estimated precision, recall and F1, and their habits."""
        return estimate_quality(self.items, self.consensus, self.references)


def require_method(method: str) -> None:
    if method not in METHODS:
        raise CrowdspanError(f"there is no method {method!r}; choose one of {', '.join(METHODS)}")


def aggregate(
    items: Sequence[Item], *, method: str = "auto", references: Sequence[Annotation | None] | None = None
) -> Aggregation:
    """Find one answer for each item.

    `references` runs parallel to the items. An item with a reference, or with an expert's answer of its own, keeps it,
    and those items calibrate the probabilities of the rest.
    """
    require_method(method)
    experts = expert_answers(items, references)
    sources = Sources.of(items) if method == "auto" else Sources.of(items).all_voting()
    table = Table(items, sources)
    _give_notice(items, table)
    if method == "auto":
        model, found = fit_table(table, experts)
        cutoff = model.cutoff
    else:
        found, cutoff = _named(method, table, experts), voting.VOTE_CUTOFF
    consensus = consensus_of(items, sources, found, cutoff)
    for position, reference in enumerate(experts):
        if reference:
            consensus[position] = settled(items[position], reference, consensus[position])
    if unseen := [item.id for item, agreed in zip(items, consensus, strict=True) if not agreed.answered]:
        notices.warning(
            "nobody answered %s, left without an answer (%s)", counted(len(unseen), "item"), some_of(unseen)
        )
    return Aggregation(method, items, consensus, experts, cutoff)


def _named(method: str, table: Table, references: Sequence[Annotation | None]) -> Candidates:
    """A named method's answer is as published. References change only its scores."""
    # With nothing to compare, the models of workers would only second-guess each answer by its words.
    is_moot = not len(table.marks) or (method in _MODELS and table.crowd_size.max() == 1)
    found = voting.vote(table) if is_moot else _NAMED[method](table)
    if calibration := Calibration.fit(found, references):
        found = calibration.apply(found if found.chosen is not None else voting.with_answer(found))
    return found


def _give_notice(items: Sequence[Item], table: Table) -> None:
    if len(table) and (table.crowd_size + table.is_guessed).max() == 1:
        notices.warning("no item has more than one answer, so there is nothing to compare, and scores are assumed")
    marks = table.marks[~table.is_question[table.votes.owner]]
    apart = marks.owner * table.offsets[-1]
    if len(nested := np.unique(table.answer_item[marks.owner[overlaps(marks.start + apart, marks.end + apart)[0]]])):
        notices.warning(
            "an answer has nested or overlapping spans in %s (%s); the result is flat, so only one of them is kept",
            counted(len(nested), "item"),
            some_of(table.items[number].id for number in nested),
        )
    if repeated := [item.id for item in items if _has_repeats(item)]:
        notices.warning(
            "an annotator answered twice in %s (%s); the later answer counts",
            counted(len(repeated), "item"),
            some_of(repeated),
        )


def _has_repeats(item: Item) -> bool:
    names = [answer.annotator for answer in item.annotations if answer.status == "answered" and answer.role == "crowd"]
    return len(set(names)) < len(names)


def _roleset(item: Item, reference: Annotation | None) -> str | None:
    """The expert's frame for the predicate, or else the commonest."""
    if reference and reference.roleset:
        return reference.roleset
    named = sorted(a.roleset for a in item.annotations if a.roleset and a.status == "answered")
    return max(named, key=named.count, default=None)
