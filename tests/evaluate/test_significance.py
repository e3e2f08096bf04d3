import numpy as np
import pytest
from scipy import stats

from crowdspan import CrowdspanError
from crowdspan.metrics.scores import Score
from crowdspan.metrics.significance import bootstrap_interval, paired_bootstrap, paired_t_test


def random_scores(random, count, skill):
    reference = random.integers(0, 4, count)
    right, wrong = random.binomial(reference, skill), random.integers(0, 2, count)
    return [Score(r, r + w, r, n) for r, w, n in zip(right.tolist(), wrong.tolist(), reference.tolist(), strict=True)]


def test_the_interval_is_that_of_drawing_items_one_by_one():
    random = np.random.default_rng(0)
    scores = random_scores(random, 60, 0.6)
    drawn = [sum((scores[i] for i in random.integers(0, 60, 60)), Score()).f1 for _ in range(2000)]
    interval = bootstrap_interval(scores)
    assert interval.value == pytest.approx(sum(scores, Score()).f1)
    assert [interval.low, interval.high] == pytest.approx(np.quantile(drawn, [0.025, 0.975]), abs=0.012)


def test_the_interval_of_a_mean_agrees_with_scipy():
    values = np.random.default_rng(1).normal(size=200)
    expected = stats.bootstrap([values], np.mean, method="percentile", confidence_level=0.9, rng=0).confidence_interval
    interval = bootstrap_interval(values.tolist(), level=0.9)
    assert (interval.low, interval.high) == pytest.approx(tuple(expected), abs=0.008)


def test_copies_within_a_group_add_no_certainty():
    right = [True] * 30 + [False] * 20
    alone = bootstrap_interval(right)
    assert bootstrap_interval(right * 9, groups=list(range(50)) * 9) == alone
    ungrouped = bootstrap_interval(right * 9)
    assert ungrouped.high - ungrouped.low < (alone.high - alone.low) / 2


@pytest.mark.parametrize("outcomes", [[], [Score(1, 1, 1, 1)], [Score(), Score()]])
def test_too_little_data_gives_no_figure(outcomes):
    assert bootstrap_interval(outcomes) is None
    assert paired_bootstrap(outcomes, outcomes) is None


def test_a_system_does_not_differ_from_itself():
    scores = random_scores(np.random.default_rng(2), 40, 0.5)
    same = paired_bootstrap(scores, scores)
    assert (same.value, same.low, same.high, same.p_value) == (0, 0, 0, 1)


def test_pairing_finds_a_small_steady_gain_that_separate_intervals_hide():
    worse = [True] * 100 + [False] * 100
    better = [True] * 110 + [False] * 90
    gain = paired_bootstrap(better, worse)
    assert bootstrap_interval(better).low < bootstrap_interval(worse).high
    assert gain.value == pytest.approx(0.05)
    assert gain.low > 0
    assert 0 < gain.p_value < 0.01


def test_equal_systems_are_called_different_about_one_time_in_twenty():
    random = np.random.default_rng(3)
    pairs = [(random_scores(random, 150, 0.6), random_scores(random, 150, 0.6)) for _ in range(200)]
    alarms = sum(paired_bootstrap(first, second, resamples=200).p_value < 0.05 for first, second in pairs)
    assert 3 <= alarms <= 19


def test_the_t_test_agrees_with_scipy():
    first, second = [54.1, 55.0, 53.2, 54.8, 54.4], [53.0, 54.6, 53.3, 53.1, 53.9]
    expected, found = stats.ttest_rel(first, second), paired_t_test(first, second)
    assert found.p_value == pytest.approx(expected.pvalue)
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))


def test_the_t_test_without_variance_or_seeds():
    assert paired_t_test([1, 2], [1, 2]).p_value == 1
    assert paired_t_test([2, 3], [1, 2]).p_value == 0
    assert paired_t_test([2], [1]) is None


def test_unpaired_outcomes_and_bad_levels_are_refused():
    with pytest.raises(CrowdspanError, match="one pair for each seed"):
        paired_t_test([1, 2], [1])
    with pytest.raises(CrowdspanError, match="between 0 and 1"):
        bootstrap_interval([1, 0], level=95)
    with pytest.raises(CrowdspanError, match="one group for each item"):
        bootstrap_interval([1, 0], groups=["a"])
