from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdspan import Span
from crowdspan.sequence.decoder import decode

spans = st.builds(
    lambda start, length, label, score: Span(start, start + length, label, score / 100),
    st.integers(0, 7),
    st.integers(1, 4),
    st.sampled_from("AB"),
    st.integers(0, 100),
)


def apart(chosen):
    return all(a.end <= b.start for a, b in pairwise(chosen))


@given(st.lists(spans, max_size=8), st.sampled_from([0, 0.3, 0.5]))
def test_no_set_of_candidates_has_a_larger_margin(candidates, cutoff):
    def margin(chosen):
        return sum(span.score - cutoff for span in chosen)

    ordered = sorted(candidates, key=lambda span: span.start)
    subsets = (subset for size in range(len(ordered) + 1) for subset in combinations(ordered, size))
    chosen = decode(candidates, cutoff)
    assert apart(chosen)
    assert set(chosen) <= set(candidates)
    assert margin(chosen) == pytest.approx(max(margin(subset) for subset in subsets if apart(subset)))


def test_two_likely_parts_beat_one_likelier_whole():
    parts = (Span(0, 2, "A", 0.5), Span(2, 4, "A", 0.5))
    whole = Span(0, 4, "A", 0.6)
    assert decode([whole, *parts], 0.3) == parts
    assert decode([whole, *parts], 0.45) == (whole,)


def test_a_span_at_the_cutoff_or_without_a_score_is_left_out():
    assert decode([Span(0, 1, "A", 0.3), Span(1, 2, "A")], 0.3) == ()


def test_ties_do_not_depend_on_the_order_of_candidates():
    tied = [Span(0, 2, "A", 0.5), Span(0, 2, "B", 0.5), Span(1, 2, "A", 0.5)]
    assert decode(tied, 0.3) == decode(tied[::-1], 0.3)
