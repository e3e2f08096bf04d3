from itertools import pairwise, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdspan import Item, Span
from crowdspan.sequence.tags import TaggingLosses, TagSet
from crowdspan.sequence.tokens import covered_tokens, split_at, tokenize, tokens_of

TAGS = TagSet(["A", "B"])
WORDS = ((0, 3), (4, 7), (8, 11))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("It's 5km.", ["It", "'", "s", "5km", "."]),
        ("买iPhone12真好！", ["买", "iPhone12", "真", "好", "！"]),
        ("cafe\u0301s ok", ["cafe\u0301s", "ok"]),
        ("👩\u200d💻👍🏽好", ["👩\u200d💻", "👍🏽", "好"]),
        ("𠮷野\u3000家", ["𠮷", "野", "家"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
    ],
)
def test_tokens(text, expected):
    assert [text[start:end] for start, end in tokenize(text)] == expected


@given(st.text())
def test_tokens_cover_all_but_white_space_once_and_in_order(text):
    assert "".join(text[start:end] for start, end in tokenize(text)) == "".join(text.split())


def test_an_items_own_tokens_stand():
    assert tokens_of(Item("1", "好吃", tokens=((0, 2),))) == ((0, 2),)


def test_tokens_split_only_where_a_boundary_falls_inside():
    assert split_at(WORDS, [0, 1, 2, 3, 4, 9, 9]) == ((0, 1), (1, 2), (2, 3), (4, 7), (8, 9), (9, 11))


def test_covered_tokens_are_those_that_overlap():
    for start in range(12):
        for end in range(start + 1, 13):
            expected = [n for n, (first, last) in enumerate(WORDS) if first < end and start < last]
            assert list(covered_tokens(WORDS, start, end)) == expected


def test_exactly_the_legal_paths_survive_a_round_trip():
    starts, moves = TAGS.legal_starts(), TAGS.legal_transitions()
    for path in product(range(len(TAGS)), repeat=3):
        losses = TaggingLosses()
        is_legal = starts[path[0]] and all(moves[step] for step in pairwise(path))
        assert (tuple(TAGS.encode(TAGS.decode(path, WORDS), WORDS, losses)) == path) == is_legal
        assert not losses.counts


def test_a_stray_inside_tag_opens_a_span():
    assert TAGS.decode([2, 4, 4], WORDS) == (Span(0, 3, "A"), Span(4, 11, "B"))


@pytest.mark.parametrize(
    ("spans", "names", "reason"),
    [
        ([Span(4, 7, "A"), Span(0, 7, "B")], "B-B I-B O", "overlapping"),
        ([Span(1, 5, "A")], "B-A I-A O", "inside a token"),
        ([Span(3, 4, "A")], "O O O", "white space"),
        ([Span(0, 11, "A", fragments=((0, 3), (8, 11)))], "B-A O B-A", "broken"),
    ],
)
def test_what_tags_cannot_hold_is_reported(caplog, spans, names, reason):
    losses = TaggingLosses()
    assert [TAGS.names[tag] for tag in TAGS.encode(spans, WORDS, losses)] == names.split()
    losses.report()
    [message] = caplog.messages
    assert "1 span" in message
    assert reason in message
