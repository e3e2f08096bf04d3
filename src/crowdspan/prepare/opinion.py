"""Dropping sentences that hold no opinion: what a model must offer, and how its threshold is set."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from crowdspan.corpus import Item
from crowdspan.errors import CrowdspanError, counted, notices, some_of

if TYPE_CHECKING:
    from crowdspan.tagger.model import Tagger

MAX_LOSS = 0.02
# Above this score a sentence more likely holds an opinion than not, so it stays whatever the loss allows.
HIGHEST_THRESHOLD = 0.5

_CONFIDENCE = 0.95
_NO_OPINION = frozenset(
    {
        "neutral",
        "neu",
        "none",
        "no opinion",
        "no_opinion",
        "objective",
        "obj",
        "factual",
        "中性",
        "中立",
        "客观",
        "无观点",
    }
)
_POLARITIES = frozenset({"pos", "neg", "positive", "negative", "正面", "负面", "积极", "消极", "好评", "差评"})


class OpinionModel(Protocol):
    @property
    def default_threshold(self) -> float: ...

    def scores(self, texts: Sequence[str]) -> list[float]:
        """For each text, from 0 (surely no opinion) to 1."""


@dataclass(frozen=True)
class OpinionFilter:
    """Drops the sentences that score below the threshold."""

    model: OpinionModel
    threshold: float


@dataclass(frozen=True)
class TaggerModel:
    """A sentence's score is the number of spans that the tagger expects in it, which is what dropping it costs."""

    tagger: "Tagger"
    # Crowd-trained taggers hedge, so this is low: 0.1 lost more than MAX_LOSS on real opinions.
    default_threshold: float = 0.05

    def scores(self, texts: Sequence[str]) -> list[float]:
        candidates = self.tagger.candidates(Item(str(number), text) for number, text in enumerate(texts))
        return [min(1.0, sum(span.score or 0.0 for span in spans)) for spans in candidates]


@dataclass(frozen=True)
class Meaning:
    """Which of a classifier's labels mean "no opinion". With none, the labels are polarities."""

    no_opinion: Collection[str] = ()
    polarity_only: bool = False

    def neutral_among(self, labels: Sequence[str]) -> list[str]:
        """The labels that the user named, or else those whose names leave no doubt."""
        known = {label.casefold(): label for label in labels}
        if unknown := [name for name in self.no_opinion if name.casefold() not in known]:
            raise CrowdspanError(f"--no-opinion {some_of(unknown)} is not a label; choose from {some_of(labels, 30)}")
        wanted = {name.casefold() for name in self.no_opinion} or (set() if self.polarity_only else _NO_OPINION)
        neutral = [label for label in labels if label.casefold() in wanted]
        if len(labels) < 2 or len(neutral) == len(labels):
            raise CrowdspanError(f"the labels ({some_of(labels)}) do not tell two kinds of text apart; give both kinds")
        if not neutral and not (self.polarity_only or known.keys() <= _POLARITIES):
            raise CrowdspanError(
                f"it is unclear which label of {some_of(labels, 30)} means no opinion; name it with --no-opinion "
                "LABEL, or give --polarity-only if every label is an opinion"
            )
        return neutral


def decisiveness(probabilities: NDArray[np.float64]) -> NDArray[np.float64]:
    """The score of a classifier that knows only polarities: 0 when it cannot choose between them, 1 when it is sure."""
    chance = 1 / probabilities.shape[1]
    return np.asarray((probabilities.max(axis=1) - chance) / (1 - chance))


def safe_threshold(scores: Sequence[float], span_counts: Sequence[int], max_loss: float) -> float:
    """The highest threshold that, with 95% confidence, loses no more than `max_loss` of the spans of similar text."""
    from scipy.stats import binom

    of_spans = np.sort(np.repeat(scores, span_counts))
    # At a true loss of max_loss, so few lost spans would be seen at most one time in twenty.
    allowed = int(np.sum(binom.cdf(np.arange(len(of_spans)), len(of_spans), max_loss) <= 1 - _CONFIDENCE)) - 1
    if allowed < 0:
        needed = int(np.ceil(np.log(1 - _CONFIDENCE) / np.log(1 - max_loss)))
        notices.warning(
            "the filter will drop nothing: %s cannot show that it loses under %g%%; give %d or more, or a --threshold",
            counted(len(of_spans), "labelled opinion"),
            100 * max_loss,
            needed,
        )
        return 0.0
    return min(float(of_spans[allowed]), HIGHEST_THRESHOLD)
