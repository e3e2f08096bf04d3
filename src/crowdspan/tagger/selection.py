"""Choosing the decoder's cut-off, and scoring an epoch, on items that were not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crowdspan.corpus import Span
from crowdspan.metrics.scores import exact_f1
from crowdspan.sequence.decoder import decode

# Half of a typical F1, which is the best cut-off for calibrated probabilities.
DEFAULT_CUTOFF = 0.3
_CUTOFFS = np.arange(2, 29) / 40
_SMOOTHING = 0.06


@dataclass(frozen=True)
class Selection:
    """`f1` is None when there was nothing to select on."""

    f1: float | None = None
    cutoff: float = DEFAULT_CUTOFF

    def __str__(self) -> str:
        return "no selection set" if self.f1 is None else f"selection F1 {100 * self.f1:.1f}"


def choose_cutoff(candidates: Sequence[Sequence[Span]], references: Sequence[Sequence[Span]]) -> Selection:
    """The peak of the smoothed curve of F1 by cut-off: on a small set the raw peak is mostly luck."""
    scores = np.array(
        [exact_f1(zip((decode(spans, cutoff) for spans in candidates), references, strict=True)) for cutoff in _CUTOFFS]
    )
    kernel = np.exp(-0.5 * ((_CUTOFFS[:, None] - _CUTOFFS) / _SMOOTHING) ** 2)
    smoothed = kernel @ scores / kernel.sum(axis=1)
    best = int(np.argmax(smoothed - 1e-6 * np.abs(_CUTOFFS - DEFAULT_CUTOFF)))
    return Selection(float(scores[best]), float(_CUTOFFS[best]))
