"""One entry to every method."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from crowdspan.aggregate import voting
from crowdspan.aggregate.auto import CrowdModel
from crowdspan.aggregate.consensus import Consensus, settled
from crowdspan.corpus import Annotation, Item
from crowdspan.errors import CrowdspanError
from crowdspan.metrics.scores import Score, score_spans

METHODS = ("auto", "mv", "silver", "vote")


@dataclass(frozen=True)
class Aggregation:
    """A consensus for each item, in the items' order."""

    method: str
    items: Sequence[Item]
    consensus: Sequence[Consensus]
    cutoff: float

    def annotated(self) -> list[Item]:
        """Each item with its answer as the only annotation."""
        pairs = zip(self.items, self.consensus, strict=True)
        return [replace(item, annotations=(Annotation(self.method, c.answer, "model"),)) for item, c in pairs]

    @cached_property
    def quality(self) -> Mapping[str, Score]:
        """Each annotator's estimated precision, recall and F1."""
        scores: dict[str, Score] = defaultdict(Score)
        for item, consensus in zip(self.items, self.consensus, strict=True):
            for answer in item.answers("crowd"):
                scores[answer.annotator] += score_spans(answer.spans, consensus.answer)
        return dict(scores)


def aggregate(
    items: Sequence[Item], *, method: str = "auto", references: Sequence[Annotation | None] | None = None
) -> Aggregation:
    if method not in METHODS:
        raise CrowdspanError(f"there is no method {method!r}; choose one of {', '.join(METHODS)}")
    rule = {"mv": voting.majority, "silver": voting.silver}.get(method)
    found = [rule(item) for item in items] if rule else CrowdModel.fit(items).apply(items)
    for position, item in enumerate(items):
        if reference := (references and references[position]) or item.expert_answer:
            found[position] = settled(item, reference, found[position])
    return Aggregation(method, items, found, voting.VOTE_CUTOFF)
