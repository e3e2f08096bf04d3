import copy
from dataclasses import FrozenInstanceError

import pytest

from crowdspan import Annotation, Corpus, CrowdspanError, Item, Span
from crowdspan.errors import counted, located, some_of

PAST_THE_END = Annotation("ann", (Span(0, 3, "A"),))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Span(2, 2, "A"), "empty or negative"),
        (lambda: Span(-1, 2, "A"), "empty or negative"),
        (lambda: Span(0, 1, ""), "no label"),
        (lambda: Span(0, 1, "A", 1.5), "probability"),
        (lambda: Span(0, 1, "A", float("nan")), "probability"),
        (lambda: Span(0, 5, "A", fragments=((0, 3), (2, 5))), "fragments"),
        (lambda: Span(0, 5, "A", fragments=((0, 1), (2, 4))), "fragments"),
        (lambda: Annotation("ann", role="boss"), "crowd, expert, model"),
        (lambda: Annotation("ann", status="done"), "answered, skipped"),
        (lambda: Item("7", "a😀", (PAST_THE_END,)), "item 7: span 0-3 by ann"),
        (lambda: Item("7", "ab", suggestion=PAST_THE_END), "past the text"),
        (lambda: Item("7", "ab", accepted=PAST_THE_END), "past the text"),
        (lambda: Item("7", "ab", tokens=((1, 2), (0, 1))), "tokens"),
        (lambda: Item("7", "ab", tokens=((0, 3),)), "tokens"),
        (lambda: Item("7", "ab", predicate=(1, 3)), "predicate"),
        (lambda: Item("7", "ab", tokens=((0, 2),), words={"pos": ["N", "V"]}), "words.pos"),
        (lambda: Item("7", "ab", route="boss"), "crowd, expert, done"),
        (lambda: Item("7", "ab", risk=-0.1), "probability"),
        (lambda: Corpus([Item("7", "ab"), Item("7", "ab")]), "7 occur twice"),
    ],
)
def test_broken_invariants_are_named(build, message):
    with pytest.raises(CrowdspanError, match=message):
        build()


def test_records_cannot_be_changed_but_can_be_copied_and_hashed():
    item = Item("1", "ab", [Annotation("ann", [Span(0, 1, "A")])])
    with pytest.raises(FrozenInstanceError):
        item.text = "cd"
    with pytest.raises(TypeError):
        item.meta["key"] = 1
    assert {copy.deepcopy(item)} == {item}


def test_only_answered_annotations_vote_and_the_last_expert_stands():
    answers = (
        Annotation("eve", (Span(0, 1, "A"),), "expert"),
        Annotation("max", (), "expert"),
        Annotation("zoe", (Span(0, 1, "B"),), "expert", "rejected"),
        Annotation("ann"),
        Annotation("bo", status="skipped"),
    )
    corpus = Corpus([Item("1", "ab", answers)])
    assert corpus[0].expert_answer.annotator == "max"
    assert (corpus.labels, corpus.annotators(), corpus.annotators("crowd")) == (("A",), ("ann", "eve", "max"), ("ann",))


def test_an_id_may_recur_with_another_text_predicate_or_question():
    items = [Item("1", "ab"), Item("1", "cd"), Item("1", "ab", predicate=(0, 1)), Item("1", "ab", question="Who?")]
    assert Corpus(items)[1:] == Corpus(items[1:])


def test_the_document_is_the_text_unless_one_is_named():
    assert (Item("1", "ab").document, Item("1", "ab", meta={"document": 0}).document) == ("ab", "0")


def test_messages_gain_places_and_short_lists():
    with pytest.raises(CrowdspanError, match=r"^a.csv: row 2: bad$"), located("a.csv"), located("row 2"):
        raise CrowdspanError("bad")
    assert some_of(range(7)) == "0, 1, 2, 3, 4 and 2 more"
    assert (counted(1, "span"), counted(2000, "span")) == ("1 span", "2,000 spans")
