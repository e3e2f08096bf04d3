"""Agreement against scikit-learn and the krippendorff package."""

from itertools import combinations

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from benchmarks.simulated_crowds import Crowd, simulate
from crowdspan.corpus import Annotation, Item, Span
from crowdspan.metrics.agreement import agreement, mean_difference
from crowdspan.metrics.scores import exact_f1
from crowdspan.sequence.tokens import tokens_of

ITEMS, _ = simulate(Crowd(items=30, length=8, workers=6, answers=(1, 5), miss=0.2, drift=0.3, confuse=0.2))


def measured(items):
    return agreement((item, item.annotations) for item in items)


def token_labels(item, answer):
    return [next((int(s.label[1]) + 1 for s in answer.spans if s.start <= a < s.end), 0) for a, _ in tokens_of(item)]


@pytest.mark.parametrize("marked_only", [False, True])
def test_kappa_is_the_mean_over_items_of_the_mean_over_pairs(marked_only):
    means = []
    for item in ITEMS:
        labels = np.array([token_labels(item, answer) for answer in item.annotations])
        labels = labels[:, labels.any(axis=0)] if marked_only else labels
        if kappas := [cohen_kappa_score(a, b) for a, b in combinations(labels, 2) if len({*a, *b}) > 1]:
            means.append(np.mean(kappas))
    found = measured(ITEMS)
    assert (found.kappa_marked if marked_only else found.kappa).value == pytest.approx(np.mean(means))


def test_alpha_is_nominal_over_tokens_with_unseen_items_missing():
    blocks = []
    for item in ITEMS:
        blocks.append(np.full((6, len(tokens_of(item))), np.nan))
        for answer in item.annotations:
            blocks[-1][int(answer.annotator[1:])] = token_labels(item, answer)
    expected = krippendorff.alpha(np.hstack(blocks), level_of_measurement="nominal")
    assert measured(ITEMS).alpha.value == pytest.approx(expected)


def test_span_figures_equal_a_loop_over_pairs():
    pairs = [pair for item in ITEMS for pair in combinations(item.annotations, 2)]
    assert measured(ITEMS).span_f1.value == pytest.approx(exact_f1((a.spans, b.spans) for a, b in pairs))
    answers = max(ITEMS, key=lambda item: len(item.annotations)).annotations
    assert mean_difference(answers) == pytest.approx(
        np.mean([len(a.keys ^ b.keys) for a, b in combinations(answers, 2)])
    )


@pytest.mark.parametrize(
    ("answers", "undefined", "reason"),
    [
        ([[Span(0, 1, "X")]], {"kappa", "kappa_marked", "alpha", "span_f1"}, "two annotators"),
        ([[], []], {"kappa", "kappa_marked", "alpha", "span_f1"}, "nobody marked"),
        ([[Span(0, 2, "X")]] * 2, {"kappa", "kappa_marked", "alpha"}, "the same label"),
        ([[Span(0, 1, "X")]] * 2, {"kappa_marked"}, "every marked token"),
    ],
)
def test_an_undefined_figure_says_why(answers, undefined, reason):
    found = measured([Item("1", "好吃", [Annotation(str(n), spans) for n, spans in enumerate(answers)])])
    for name in ("kappa", "kappa_marked", "alpha", "span_f1"):
        figure = getattr(found, name)
        assert (figure.value is None and reason in figure.reason) if name in undefined else figure.value == 1
