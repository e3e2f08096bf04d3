"""Spans as BIO tags and back. Tag 0 is O; label i has B at 2i + 1 and I at 2i + 2."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from crowdspan.corpus import Extent, Span
from crowdspan.errors import counted, notices
from crowdspan.sequence.tokens import covered_tokens

OUTSIDE = 0


class TaggingLosses:
    """A count of the spans that tags could not hold as they were."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def report(self) -> None:
        for what, count in sorted(self.counts.items()):
            notices.warning("BIO tags cannot hold %s: %s", counted(count, "span"), what)


class TagSet:
    """The BIO tags of some labels."""

    def __init__(self, labels: Iterable[str]) -> None:
        self.labels = tuple(labels)
        self.names = ("O", *(f"{prefix}-{label}" for label in self.labels for prefix in "BI"))
        self._begin = {label: 2 * index + 1 for index, label in enumerate(self.labels)}

    def __len__(self) -> int:
        return len(self.names)

    def legal_starts(self) -> NDArray[np.bool_]:
        """Which tags may open a sequence: all but the I tags."""
        tags = np.arange(len(self))
        return np.asarray((tags == OUTSIDE) | (tags % 2 == 1))

    def legal_transitions(self) -> NDArray[np.bool_]:
        """Whether the column's tag may follow the row's: an I tag only continues its own label."""
        legal = np.tile(self.legal_starts(), (len(self), 1))
        inside = np.arange(2, len(self), 2)
        legal[inside - 1, inside] = legal[inside, inside] = True
        return legal

    def encode(self, spans: Iterable[Span], tokens: Sequence[Extent], losses: TaggingLosses) -> list[int]:
        """One tag a token. Of overlapping spans the longest stays; every change is counted in `losses`."""
        tags = [OUTSIDE] * len(tokens)
        distinct = {(span.key, span.pieces) for span in spans}
        for (_, _, label), pieces in sorted(distinct, key=lambda span: (span[0][0] - span[0][1], span)):
            if len(pieces) > 1:
                losses.counts["broken, so tagged piece by piece"] += 1
            for start, end in pieces:
                covered = covered_tokens(tokens, start, end)
                if not covered:
                    losses.counts["only white space, so left out"] += 1
                elif any(tags[covered.start : covered.stop]):
                    losses.counts["overlapping another span of the same answer, so left out"] += 1
                else:
                    if (tokens[covered[0]][0], tokens[covered[-1]][1]) != (start, end):
                        losses.counts["a boundary inside a token or white space, so moved to the token's edge"] += 1
                    begin = self._begin[label]
                    tags[covered.start : covered.stop] = [begin] + [begin + 1] * (len(covered) - 1)
        return tags

    def decode(self, tags: Iterable[int], tokens: Sequence[Extent]) -> tuple[Span, ...]:
        """The spans that tags mark. A stray I opens a span, as in the CoNLL scorer."""
        found: list[tuple[int, int, int]] = []
        open_label = -1
        for tag, (start, end) in zip(tags, tokens, strict=True):
            label = (int(tag) - 1) // 2
            if tag != OUTSIDE and tag % 2 == 0 and label == open_label:
                found[-1] = (found[-1][0], end, label)
            elif tag != OUTSIDE:
                found.append((start, end, label))
            open_label = label
        return tuple(Span(start, end, self.labels[label]) for start, end, label in found)
