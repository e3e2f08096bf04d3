from crowdspan import sample
from crowdspan.metrics.scores import exact_f1


def test_the_parts_share_no_text_and_no_markup_is_left():
    parts = sample.load()
    texts = [item.text for part in (parts.train, parts.dev, parts.test) for item in part]
    assert (len(parts.train), len(parts.dev), len(parts.test)) == (280, 40, 80)
    assert len(set(texts)) == len(texts)
    assert not set("".join(texts)) & set("[]+")


def test_markup_becomes_offsets():
    parts = sample.load()
    first = next(item for item in (*parts.train_reference, *parts.dev, *parts.test) if item.id == "sample-1")
    assert first.text == "这家店的牛肉面真好吃，汤头也很浓郁。"
    assert first.expert_answer.keys == {(7, 10, "POS"), (14, 17, "POS")}


def test_each_part_has_both_labels_and_sentences_without_an_opinion():
    parts = sample.load()
    for part in (parts.train_reference, parts.dev, parts.test):
        assert part.labels == ("NEG", "POS")
        assert any(not item.expert_answer.spans for item in part)


def test_training_items_hold_only_simulated_answers_and_say_so():
    for item in sample.load().train:
        assert 3 <= len(item.answers("crowd")) == len(item.annotations) <= 5
        assert all(answer.annotator.startswith("simulated-") for answer in item.annotations)
        assert item.meta["origin"] == "model-written text, model-labelled spans, simulated annotators"


def test_the_seed_changes_the_answers_and_not_the_split():
    assert sample.load() == sample.load()
    assert sample.load(seed=1).train != sample.load().train
    assert sample.load(seed=1).test == sample.load().test


def test_annotators_differ_in_quality():
    parts = sample.load()

    def f1(name):
        pairs = zip(parts.train, parts.train_reference, strict=True)
        return exact_f1((a.spans, r.expert_answer.spans) for i, r in pairs for a in i.answers() if a.annotator == name)

    assert f1("simulated-careful-1") > 0.75 > f1("simulated-hasty-1") > 0.4 > f1("simulated-careless")
