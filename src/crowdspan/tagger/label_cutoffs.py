"""A cut-off for each label, since a crowd may miss one kind of span and see another everywhere."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from crowdspan.corpus import Span
from crowdspan.metrics.scores import Score, score_spans
from crowdspan.metrics.significance import paired_bootstrap
from crowdspan.sequence.decoder import decode
from crowdspan.tagger.selection import CUTOFFS, smoothed_peak

Answers = Sequence[Sequence[Span]]

# With fewer reference spans, a label's best cut-off may be one at which it is never found.
_FEWEST_SPANS = 50
_PARTS = 5
_SIGNIFICANCE = 0.05


def frequent_labels(references: Answers) -> list[str]:
    """The labels that may get a cut-off of their own. A lone label has the shared one."""
    counts = Counter(span.label for spans in references for span in spans)
    return sorted(label for label, count in counts.items() if count >= _FEWEST_SPANS) if len(counts) > 1 else []


def choose_label_cutoffs(candidates: Answers, references: Answers, shared: float) -> dict[str, float]:
    """Empty, unless cut-offs chosen on four fifths of the items clearly beat `shared` on the other fifth, in turn."""
    items = list(zip(candidates, references, strict=True))

    def score(position: int, by_label: Mapping[str, float]) -> Score:
        found, reference = items[position]
        return score_spans(decode(found, shared, by_label), reference)

    plain = [score(position, {}) for position in range(len(items))]
    # Neighbouring items stay together, because a document repeats its names.
    parts = np.array_split(np.arange(len(items)), _PARTS)
    tallies = {label: np.zeros((_PARTS, len(CUTOFFS), 2)) for label in frequent_labels(references)}
    for number, part in enumerate(parts):
        for position in part:
            offered = {span.label for span in candidates[position] if (span.score or 0.0) > CUTOFFS[0]}
            for label, tally in tallies.items():
                if label in offered:
                    tally[number] += [_tally(score(position, {label: cutoff})) for cutoff in CUTOFFS.tolist()]
                else:
                    tally[number] += _tally(plain[position])

    held_out: list[Score] = []
    for number, part in enumerate(parts):
        chosen = {label: _best(np.delete(tally, number, axis=0), shared) for label, tally in tallies.items()}
        held_out += [score(position, chosen) for position in part]
    gain = paired_bootstrap(held_out, plain)
    if gain is None or gain.value <= 0 or gain.p_value >= _SIGNIFICANCE:
        return {}
    return {label: _best(tally, shared) for label, tally in tallies.items()}


def _tally(score: Score) -> tuple[float, float]:
    """F1's numerator and denominator."""
    return 2 * score.predicted_credit, score.predicted + score.reference


def _best(tally: NDArray[np.float64], shared: float) -> float:
    right, spans = tally.sum(axis=0).T
    return float(CUTOFFS[smoothed_peak(right / np.maximum(spans, 1), shared)])
