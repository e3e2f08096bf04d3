"""Before the crowd: how hard a task looks, from its wording and from what models make of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log1p
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import lsqr

from crowdspan.corpus import Item
from crowdspan.routing.answers import crowd_answers, crowd_appropriate, is_right, prediction
from crowdspan.routing.calibration import predicted, regression
from crowdspan.routing.estimates import Sample
from crowdspan.routing.sheet import token_facts
from crowdspan.routing.task_features import Features, matrix_of, question_word, question_words, role_of
from crowdspan.sequence.chain import Floats

_PENALTIES = (3.0, 10.0, 30.0, 100.0)


@dataclass(frozen=True)
class Difficulty:
    """A linear score, and the regressions from it to the crowd's risk, its errors and the reference's size."""

    weights: NDArray[np.float32]
    risk: Floats
    errors: Floats
    size: Floats

    def estimate(self, items: Sequence[Item]) -> tuple[Floats, Floats, Floats]:
        score = matrix_of([_features(item) for item in items]) @ self.weights
        return self._calibrated(_columns(items, score), items[0].question is not None)

    def _calibrated(self, columns: Floats, questions: bool) -> tuple[Floats, Floats, Floats]:
        risk = predicted(self.risk, columns, "chance")
        if questions:
            return risk, risk, np.ones(len(risk))
        return risk, predicted(self.errors, columns, "count"), predicted(self.size, columns, "count")

    @classmethod
    def fit(cls, sample: Sample, errors: Floats) -> tuple[Self, Floats]:
        """Learn from the errors of each item's final crowd answer. Also gives the out-of-fold expected errors.

        Right or wrong at the end is a faint signal, so the score also learns how many single workers went wrong.
        """
        pairs = list(zip(sample.items, sample.references, strict=True))
        slips = [np.mean([not is_right(item, a, truth) for a in crowd_answers(item)]) for item, truth in pairs]
        disputed = [not crowd_appropriate(item, truth) for item, truth in pairs]
        target = (2 * np.array(slips) + disputed + np.log2(1 + errors)) / 4
        matrix = matrix_of([_features(item) for item in sample.items])
        used = np.unique(matrix.indices)
        design = matrix[:, used]

        def ridge(rows: NDArray[np.bool_], penalty: float) -> Floats:
            return np.asarray(lsqr(design[rows], target[rows], damp=penalty**0.5, atol=1e-5, btol=1e-5)[0])

        scores = np.zeros((len(_PENALTIES), len(target)))
        for fold in np.unique(sample.folds):
            held = sample.folds == fold
            scores[:, held] = [design[held] @ ridge(~held, penalty) for penalty in _PENALTIES]
        best = int(((scores - target) ** 2).sum(axis=1).argmin())
        weights = np.zeros(matrix.shape[1], dtype=np.float32)
        weights[used] = ridge(np.ones(len(target), dtype=bool), _PENALTIES[best])
        columns = _columns(sample.items, scores[best])
        size = np.array([len(truth.spans) for truth in sample.references], dtype=np.float64)
        fitted = cls(
            weights,
            regression(columns, (errors > 0).astype(np.float64), "chance"),
            regression(columns, errors, "count"),
            regression(columns, size, "count", trust=0),
        )
        return fitted, fitted._calibrated(columns, sample.items[0].question is not None)[1]

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        return cls(*(arrays[name] for name in cls.__dataclass_fields__))


def _columns(items: Sequence[Item], score: Floats) -> Floats:
    return np.column_stack([4 * (score - 0.5), [log1p(len(item.text)) / 2 for item in items], list(map(_doubt, items))])


def _doubt(item: Item) -> float:
    """The errors that models expect of themselves, on a log scale."""
    guesses = [*item.answers("model"), *([item.suggestion] if item.suggestion else [])]
    scores = [score for guess in guesses for score in [span.score for span in guess.spans] or [guess.score]]
    return log1p(10 * sum(min(score, 1 - score) for score in scores if score is not None))


def _features(item: Item) -> Features:
    starts, words, shapes = token_facts(item)
    # Large values are all but free of the penalty.
    features = {"bias": 10.0, "length": 2 * log1p(len(words)), "doubt": 2 * _doubt(item)}
    guess = prediction(item)
    if guess is not None:
        features |= {"guessed spans": log1p(len(guess.spans)), "guessed": 1.0}
        for span in guess.spans:
            inside = item.text[span.start : span.end].casefold().split() or [""]
            features |= {f"guess {span.label}": 1, f"guess opens {inside[0]}": 1, f"guess of {len(inside)}": 1}
            if item.predicate:
                gap = max(span.start - item.predicate[1], item.predicate[0] - span.end, 0)
                features |= {"guess away": log1p(gap), "guess length": log1p(len(inside))}
    if item.question is None:
        for name in (*(f"word {word}" for word in words), *(f"shapes {pair}" for pair in pairwise(shapes))):
            features[name] = min(features.get(name, 0) + 0.5, 1.5)
        return features
    asked = question_words(item.question) or ("",)
    task = f"{question_word(item.question)} {item.task.get('type')} {role_of(item)}"
    features |= {task: 2, f"{task} second {asked[:2]}": 1, f"{task} last {asked[-1]}": 1, f"asked {len(asked)}": 1}
    features |= {f"frame {item.task.get('roleset')}": 1} | {f"asked {word}": 0.7 for word in asked}
    if item.predicate:
        at = int(np.searchsorted(starts, item.predicate[0]))
        for side, count in (("before", at), ("after", max(len(words) - at - 1, 0))):
            features |= {side: log1p(count), f"{task} {side}": log1p(count) / 2}
        for step in (-3, -2, -1, 0, 1, 2):
            word, shape = (words[at + step], shapes[at + step]) if 0 <= at + step < len(words) else ("", "")
            features |= {f"{step} {word}": 0.7, f"{task} {step} {word}": 0.7, f"{task} {step} shape {shape}": 0.7}
        ending = item.text[slice(*item.predicate)][-2:]
        features |= {f"ending {ending}": 1, f"{task} ending {ending}": 1}
    return features
