"""Inference over chains, against the enumeration of every path."""

from collections import defaultdict
from itertools import pairwise, product

import numpy as np
import pytest

from crowdspan.sequence.chain import Chain, Posterior, viterbi
from crowdspan.sequence.tags import TagSet

LENGTHS = [[], [0], [1], [4], [0, 3, 1, 0, 4, 2, 0], [1, 1, 1]]


def random_problem(lengths, labels, scale, seed=0):
    tags, random = TagSet(labels), np.random.default_rng(seed)
    chain = Chain(
        np.where(tags.legal_transitions(), random.normal(size=(len(tags), len(tags))), -np.inf),
        np.where(tags.legal_starts(), random.normal(size=len(tags)), -np.inf),
        random.normal(size=len(tags)),
    )
    return tags, random.normal(size=(sum(lengths), len(tags))) * scale, np.array(lengths, dtype=np.int64), chain


def every_path(emissions, chain):
    """Each legal path's probability, and the log partition."""
    if not len(emissions):
        return {(): 1.0}, 0.0
    scores = {
        path: chain.start[path[0]]
        + emissions[np.arange(len(path)), path].sum()
        + sum(chain.transitions[step] for step in pairwise(path))
        + chain.end[path[-1]]
        for path in product(range(len(chain.start)), repeat=len(emissions))
    }
    partition = np.logaddexp.reduce(list(scores.values()))
    return {path: np.exp(score - partition) for path, score in scores.items() if score > -np.inf}, partition


def enumerated(emissions, lengths, chain):
    ends = np.cumsum(lengths)
    return [every_path(emissions[end - length : end], chain) for end, length in zip(ends, lengths, strict=True)]


problems = pytest.mark.parametrize(
    ("lengths", "labels", "scale"),
    [(lengths, *kind) for lengths in LENGTHS for kind in [("A", 1), ("AB", 2), ("AB", 20)]],
)


@problems
def test_partition_marginals_and_transition_counts(lengths, labels, scale):
    tags, emissions, lengths, chain = random_problem(lengths, labels, scale)
    marginals, moves, partitions = np.zeros_like(emissions), np.zeros((len(tags), len(tags))), []
    for offset, (paths, partition) in zip(
        np.cumsum(lengths) - lengths, enumerated(emissions, lengths, chain), strict=True
    ):
        partitions.append(partition)
        for path, probability in paths.items():
            marginals[offset + np.arange(len(path)), list(path)] += probability
            for step in pairwise(path):
                moves[step] += probability
    posterior = Posterior(emissions, lengths, chain)
    np.testing.assert_allclose(posterior.log_partition, partitions, atol=1e-9)
    np.testing.assert_allclose(posterior.marginals(), marginals, atol=1e-9)
    np.testing.assert_allclose(posterior.transition_counts(), moves, atol=1e-9)


@problems
@pytest.mark.parametrize("floor", [1e-7, 0.1])
def test_span_probabilities(lengths, labels, scale, floor):
    tags, emissions, lengths, chain = random_problem(lengths, labels, scale)
    expected = defaultdict(float)
    for sequence, (paths, _) in enumerate(enumerated(emissions, lengths, chain)):
        for path, probability in paths.items():
            for span in tags.decode(path, [(i, i + 1) for i in range(len(path))]):
                expected[sequence, span.start, span.end - 1, tags.labels.index(span.label)] += probability
    found = Posterior(emissions, lengths, chain).spans(floor)
    keys = list(zip(found.sequence, found.first, found.last, found.label, strict=True))
    assert keys == sorted(key for key, probability in expected.items() if probability > floor)
    np.testing.assert_allclose(found.probability, [expected[key] for key in keys], atol=1e-9)


@problems
def test_the_best_path(lengths, labels, scale):
    _, emissions, lengths, chain = random_problem(lengths, labels, scale)
    expected = [tag for paths, _ in enumerated(emissions, lengths, chain) for tag in max(paths, key=paths.get)]
    assert viterbi(emissions, lengths, chain).tolist() == expected


def test_a_tag_can_be_forbidden_at_one_token():
    _, emissions, lengths, chain = random_problem([3], "AB", 1)
    emissions[1, [0, 1, 3, 4]] = -np.inf
    posterior = Posterior(emissions, lengths, chain)
    assert posterior.log_partition[0] == pytest.approx(every_path(emissions, chain)[1])
    assert posterior.marginals()[0, 1] == pytest.approx(1)
    assert viterbi(emissions, lengths, chain).tolist()[:2] == [1, 2]


def test_long_confident_and_illegal_emissions_stay_finite():
    _, emissions, lengths, chain = random_problem([3000], "AB", 500)
    posterior = Posterior(emissions.astype(np.float32), lengths, chain)
    np.testing.assert_allclose(posterior.marginals().sum(axis=1), 1, atol=1e-6)
    assert np.isfinite(posterior.log_partition).all()


def test_the_callers_emissions_are_left_alone():
    _, emissions, lengths, chain = random_problem([2, 3], "A", 1)
    before = emissions.copy()
    Posterior(emissions, lengths, chain)
    viterbi(emissions, lengths, chain)
    np.testing.assert_array_equal(emissions, before)
