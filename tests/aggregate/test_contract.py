"""What every method promises."""

import random
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.simulated_crowds import Crowd, simulate
from crowdspan.aggregate import METHODS, aggregate
from crowdspan.corpus import Annotation, Item, Span
from crowdspan.errors import CrowdspanError

pytestmark = pytest.mark.filterwarnings("error")
every_method = pytest.mark.parametrize("method", [method for method in METHODS if method != "silver"])
NOISY = Crowd(items=80, workers=8, answers=(1, 5), miss=0.2, drift=0.2, confuse=0.1)


def keys(spans):
    return [span.key for span in spans]


@st.composite
def odd_items(draw):
    items = []
    for number in range(draw(st.integers(0, 5))):
        text = draw(st.text("ab 好,😀\n", max_size=9))
        edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
        spans = st.lists(st.builds(lambda e, label: Span(*e, label), edges, st.sampled_from("XY")), max_size=3)
        spans = spans if text else st.just([])
        answers = [Annotation(name, draw(spans)) for name in draw(st.lists(st.sampled_from("pqrs"), max_size=4))]
        if draw(st.booleans()):
            answers.append(Annotation("m", [replace(s, score=draw(st.floats(0, 1))) for s in draw(spans)], "model"))
        if draw(st.integers(0, 3)) == 0:
            answers.append(Annotation("e", draw(spans), "expert"))
        kind = draw(st.sampled_from([{}, {}, {"question": "Who?"}, {"arguments": "head"}, {"tokens": ()}]))
        items.append(Item(str(number), text, answers, **kind))
    return items


@every_method
@settings(max_examples=40)
@given(items=odd_items())
def test_any_corpus_gets_a_legal_result(method, items):
    result = aggregate(items, method=method)
    for item, agreed, written in zip(items, result.consensus, result.annotated(), strict=True):
        assert agreed.answered == bool(item.answers())
        assert set(agreed.answer) <= set(agreed.candidates)
        assert all(0 <= span.score <= 1 and span.end <= len(item.text) for span in agreed.candidates)
        assert item.expert_answer or all(one.end <= two.start for one, two in pairwise(agreed.answer))
        assert item.question is None or len(agreed.answer) <= 1
        assert [annotation.role for annotation in written.annotations] == ["model"]
    for quality in result.quality.values():
        assert quality.reason if quality.f1 is None else 0 <= quality.f1 <= 1


@every_method
def test_the_order_of_items_annotators_and_spans_does_not_matter(method):
    items, truths = simulate(NOISY)
    references = {item.id: truth for item, truth in zip(items[:20], truths, strict=False)}
    chance = random.Random(1)

    def shuffled(values):
        return chance.sample(list(values), len(values))

    mixed = [
        replace(item, annotations=[replace(a, spans=shuffled(a.spans)) for a in shuffled(item.annotations)])
        for item in shuffled(items)
    ]
    one, other = (aggregate(c, method=method, references=[references.get(i.id) for i in c]) for c in (items, mixed))
    assert {i.id: c for i, c in zip(items, one.consensus, strict=True)} == {
        i.id: c for i, c in zip(mixed, other.consensus, strict=True)
    }
    assert one.quality == other.quality


@every_method
def test_only_silver_reads_the_experts_pick_or_the_round(method):
    items, _ = simulate(NOISY)
    picked = [
        replace(i, annotations=(replace(i.annotations[0], best=True, meta={"round": 2}), *i.annotations[1:]))
        for i in items
    ]
    assert aggregate(picked, method=method).consensus == aggregate(items, method=method).consensus


@every_method
@pytest.mark.parametrize("size", [1, 2, 5])
@pytest.mark.parametrize("labels", [1, 3])
def test_a_unanimous_crowd_or_a_single_annotator_is_taken_at_its_word(method, size, labels):
    items, truths = simulate(Crowd(items=40, labels=labels))
    agreeing = [
        replace(item, annotations=[Annotation(f"w{n}", truth.spans) for n in range(size)])
        for item, truth in zip(items, truths, strict=True)
    ]
    found = [keys(agreed.answer) for agreed in aggregate(agreeing, method=method).consensus]
    # The paper's vote merges neighbours of one label.
    apart = [all(two.start > one.end + 1 for one, two in pairwise(truth.spans)) for truth in truths]
    for answer, truth, is_apart in zip(found, truths, apart, strict=True):
        assert answer == keys(truth.spans) or (method == "mv" and not is_apart)


@every_method
def test_a_tiny_corpus_follows_its_majority(method, marked):
    items = [
        marked("[Ana Li]PER flew to [Oslo]LOC", "[Ana Li]PER flew to [Oslo]LOC", "[Ana]PER Li [flew]ORG to [Oslo]LOC"),
        marked("[Bo]PER left", "[Bo]PER left", "[Bo]PER left", id="2"),
    ]
    found = [keys(agreed.answer) for agreed in aggregate(items, method=method).consensus]
    if method == "vote":
        assert found[0].pop(1) == (7, 11, "ORG")
    assert found == [[(0, 6, "PER"), (15, 19, "LOC")], [(0, 2, "PER")]]


@every_method
def test_unseen_is_not_the_same_as_empty(method, marked, caplog):
    refused = Annotation("w0", (Span(0, 2, "PER"),), status="rejected")
    items = [marked("[Bo]PER left", "[Bo]PER left"), marked("so so", "so so", id="2"), Item("3", "Bo left", [refused])]
    written = [item.annotations[0] for item in aggregate(items, method=method).annotated()]
    assert [(a.status, len(a.spans)) for a in written] == [("answered", 1), ("answered", 0), ("skipped", 0)]
    assert "nobody answered 1 item" in caplog.text


@every_method
def test_nested_spans_give_a_flat_answer_and_a_notice(method, caplog):
    spans = (Span(0, 17, "ORG"), Span(8, 17, "LOC"), Span(12, 17, "PER"))
    item = Item("1", "Bank of New Yorks", [Annotation(name, spans) for name in "abc"])
    (agreed,) = aggregate([item], method=method).consensus
    assert len(agreed.answer) == 1
    assert agreed.answer[0].key in keys(spans)
    assert "nested or overlapping" in caplog.text


@every_method
def test_neighbouring_head_words_stay_apart(method, marked):
    item = marked(*["gave [her]A1 [it]A1 today"] * 3, predicate=(0, 4), arguments="head")
    assert keys(aggregate([item], method=method).consensus[0].answer) == [(5, 8, "A1"), (9, 11, "A1")]


@every_method
def test_a_span_may_end_inside_a_word(method, marked):
    item = marked(*["un[happi]POSness here"] * 3)
    assert keys(aggregate([item], method=method).consensus[0].answer) == [(2, 7, "POS")]


@pytest.mark.parametrize("method", ["auto", "vote"])
def test_a_question_gets_the_commonest_answer_which_may_be_none(method, marked):
    def ask(*versions):
        return keys(aggregate([marked(*versions, question="Who?")], method=method).consensus[0].answer)

    ana, bo, nobody = "[Ana]A saw Bo", "Ana saw [Bo]A", "Ana saw Bo"
    assert ask(ana, ana, bo, bo, bo) == [(8, 10, "A")]
    assert ask(ana, ana, nobody, nobody, nobody) == []
    assert ask(ana, ana, ana, nobody, nobody) == [(0, 3, "A")]


@pytest.mark.parametrize("method", ["auto", "vote"])
def test_a_broken_span_keeps_its_pieces(method):
    broken, whole = Span(0, 12, "X", fragments=((0, 4), (10, 12))), Span(0, 12, "X")
    item = Item("1", "gave them up", [Annotation("a", [broken]), Annotation("b", [whole]), Annotation("c", [broken])])
    assert aggregate([item], method=method).consensus[0].answer[0].fragments == broken.fragments


@every_method
def test_an_experts_answer_is_kept(method, marked):
    item = marked(*["[Ana]PER saw Bo"] * 3)
    expert = Annotation("kim", (Span(8, 10, "NEW"),), "expert")
    own = replace(item, id="2", annotations=(*item.annotations, expert))
    result = aggregate([item, own], method=method, references=[expert, None])
    assert [agreed.answer for agreed in result.consensus] == [(Span(8, 10, "NEW", 1.0),)] * 2
    assert result.annotated()[0].annotations[0].meta == {"expert": "kim"}


def test_of_a_questions_acceptable_spans_the_crowds_favourite_is_kept(marked):
    item = marked(*["went to [Oslo]A"] * 2, question="Where?")
    acceptable = Annotation("kim", (Span(5, 12, "A"), Span(8, 12, "A")), "expert")
    assert keys(aggregate([item], references=[acceptable]).consensus[0].answer) == [(8, 12, "A")]


def test_nobody_votes_twice(caplog):
    answers = [Annotation("a", [Span(0, 2, "X")]), Annotation("a", [Span(3, 5, "X")]), Annotation("b")]
    (agreed,) = aggregate([Item("1", "so so", answers)], method="vote").consensus
    assert agreed.candidates == (Span(3, 5, "X", 0.5),)
    assert "answered twice" in caplog.text


def test_an_unknown_method_is_refused_with_the_choices():
    with pytest.raises(CrowdspanError, match="'best'; choose one of auto, mv"):
        aggregate([], method="best")
