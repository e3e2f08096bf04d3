"""From spans with probabilities to one answer with the best expected F1.

A span raises expected F1 when its probability is above half the F1 that can be reached. So the best answer is the
set of spans, none overlapping, with the largest total margin over one cut-off.
"""

from bisect import bisect_right
from collections.abc import Iterable

from crowdspan.corpus import Span


def decode(candidates: Iterable[Span], cutoff: float) -> tuple[Span, ...]:
    """The non-overlapping candidates whose scores exceed `cutoff` by the most in total, in text order."""
    spans = sorted((s for s in candidates if (s.score or 0.0) > cutoff), key=lambda s: (s.end, s.start, s.label))
    ends = [span.end for span in spans]
    before = [bisect_right(ends, span.start) for span in spans]
    gain = [0.0]
    for span, compatible in zip(spans, before, strict=True):
        gain.append(max(gain[-1], gain[compatible] + (span.score or 0.0) - cutoff))
    chosen = []
    count = len(spans)
    while count:
        if gain[count] > gain[count - 1]:
            chosen.append(spans[count - 1])
            count = before[count - 1]
        else:
            count -= 1
    return tuple(reversed(chosen))
