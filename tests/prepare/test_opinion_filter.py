import json
import random
from types import SimpleNamespace

import numpy as np
import pytest

from crowdspan import Annotation, CrowdspanError, Item, Span, formats
from crowdspan.prepare.opinion import Meaning, TaggerModel, safe_threshold
from crowdspan.workflows.prepare import opinion_filter

ENDINGS = {"pos": ["真好", "很棒"], "neg": ["太差", "糟糕"], "neutral": ["在楼上", "九点开门"]}
POSTS = ["这家新店的面条真好", "那边老店的服务太差", "他说的图书馆在楼上"]


def rows(labels, count=120):
    chance = random.Random(0)
    for kind, label in labels.items():
        for _ in range(count):
            yield (
                "".join(chance.choices("这家新店那边老的面条服务他说图书馆", k=6)) + chance.choice(ENDINGS[kind]),
                label,
            )


@pytest.fixture
def table(tmp_path):
    def write(labels, header="text,label", count=120):
        lines = [header, *(f"{text},{label}" for text, label in rows(labels, count))]
        (tmp_path / "labelled.csv").write_text("\n".join(lines))
        return tmp_path / "labelled.csv"

    return write


@pytest.fixture
def kept(cli, tmp_path):
    def run(*options):
        (tmp_path / "raw.txt").write_text("\n".join(POSTS))
        outcome = cli("prepare", tmp_path / "raw.txt", "-o", "-", "--filter", *options)
        return [json.loads(line)["text"] for line in outcome.out.splitlines()]

    return run


@pytest.mark.parametrize(
    ("labels", "header", "options"),
    [
        ({"pos": "POS", "neg": "neg", "neutral": "Neutral"}, "text,label", []),
        ({"pos": "1", "neg": "1", "neutral": "0"}, "sentence,has opinion", []),
        ({"pos": "1", "neg": "-1", "neutral": "0"}, "review,label", ["--no-opinion", "0", "--column", "text=Said"]),
        ({"pos": "positive", "neg": "negative"}, "a,b", ["--column", "text=a", "--column", "label=b"]),
        ({"pos": "1", "neg": "0"}, "text,label", ["--polarity-only"]),
    ],
)
def test_a_table_trains_a_filter(table, kept, labels, header, options):
    assert kept(table(labels, header), *options) == POSTS[:2]


def test_a_saved_filter_is_the_one_that_was_trained(table, kept, tmp_path):
    trained = opinion_filter(table({kind: kind for kind in ENDINGS}), save_to=tmp_path / "filter")
    loaded = opinion_filter(tmp_path / "filter")
    assert (loaded.threshold, loaded.model.scores(POSTS)) == (trained.threshold, trained.model.scores(POSTS))
    assert kept(tmp_path / "filter") == POSTS[:2]
    assert kept(tmp_path / "filter", "--threshold", 0) == POSTS
    (tmp_path / "filter" / "filter.npz").write_bytes(b"PK\x03\x04")
    with pytest.raises(CrowdspanError, match="damaged"):
        opinion_filter(tmp_path / "filter")


def test_too_few_rows_to_bound_the_loss_drop_nothing(table, kept, caplog):
    assert kept(table({kind: kind for kind in ENDINGS}, count=20)) == POSTS
    assert "give 149 or more" in caplog.text


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ({"pos": "1", "neg": "0"}, {}, "unclear which label of 0, 1"),
        ({"pos": "1", "neg": "0"}, {"no_opinion": ["2"]}, "not a label"),
        ({"pos": "pos"}, {}, "two kinds"),
        ({"pos": "pos", "neg": "neg"}, {}, "training needs 5"),
        ({"pos": "pos"}, {"max_loss": 2}, "fractions"),
        ({"pos": "pos"}, {"max_loss": 0.1, "threshold": 0.1}, "leave them or --threshold out"),
    ],
)
def test_a_table_that_cannot_teach_is_explained(table, labels, options, message):
    with pytest.raises(CrowdspanError, match=message):
        opinion_filter(table(labels, count=3), **options)


def test_the_threshold_keeps_its_promise_nineteen_times_in_twenty():
    # Scores are uniform, so a threshold is its own true loss.
    chance = np.random.default_rng(0)
    losses = np.array([safe_threshold(chance.random(1000), [1] * 1000, 0.02) for _ in range(300)])
    assert 0 < (losses > 0.02).mean() < 0.07
    assert losses.mean() > 0.01


def test_a_likely_opinion_stays_whatever_loss_is_allowed():
    assert safe_threshold([0.9] * 500, [1] * 500, 0.5) == 0.5


def test_a_named_label_overrules_the_usual_names():
    assert Meaning(["Other"]).neutral_among(["neutral", "other"]) == ["other"]


def test_a_taggers_score_is_the_number_of_spans_that_it_expects():
    candidates = [(), (Span(0, 1, "A", 0.1), Span(0, 2, "A", 0.15)), (Span(0, 1, "A", 0.9), Span(1, 2, "A", 0.9))]
    tagger = SimpleNamespace(candidates=lambda items: iter(candidates))
    assert TaggerModel(tagger).scores(["ab"] * 3) == [0, 0.25, 1]


def tiny_model(folder, labels, kind="BertForSequenceClassification", **settings):
    import torch
    import transformers

    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set("".join(POSTS)))]
    transformers.BertTokenizer(vocab={token: n for n, token in enumerate(vocabulary)}).save_pretrained(folder)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    settings |= {"id2label": dict(enumerate(labels)), "initializer_range": 0.5, "max_position_embeddings": 32}
    torch.manual_seed(0)
    getattr(transformers, kind)(
        transformers.BertConfig(vocab_size=len(vocabulary), **sizes, **settings)
    ).save_pretrained(folder)
    return folder


@pytest.mark.parametrize(
    ("labels", "settings", "score"),
    [
        (["negative", "neutral", "positive"], {}, lambda p: 1 - p["neutral"]),
        (["NEGATIVE", "POSITIVE"], {}, lambda p: abs(p["POSITIVE"] - p["NEGATIVE"])),
        (["joy", "neutral"], {"problem_type": "multi_label_classification"}, lambda p: p["joy"]),
    ],
)
def test_a_hugging_face_classifier_agrees_with_its_pipeline(tmp_path, labels, settings, score):
    import transformers

    texts = [POSTS[0] * 2, *POSTS, "好"]
    folder = tiny_model(tmp_path, labels, **settings)
    answers = transformers.pipeline("text-classification", str(folder), top_k=None)(texts)
    expected = [score({entry["label"]: entry["score"] for entry in answer}) for answer in answers]
    assert opinion_filter(folder).model.scores([*texts, "好" * 40]) == pytest.approx([*expected, 1], abs=1e-5)


def test_annotated_sentences_set_the_threshold_of_any_model(table, kept, tmp_path):
    spans = (Span(0, 1, "POS"),)
    texts = [text for text, _ in rows({"pos": "", "neutral": ""}, 100)]
    dev = [Item(str(n), text, (Annotation("gold", spans, "expert"),)) for n, text in enumerate(texts)]
    formats.write([*dev, *(Item(f"again-{n}", POSTS[2], dev[0].annotations) for n in range(9))], tmp_path / "dev.jsonl")
    assert kept(table({kind: kind for kind in ENDINGS}), "--dev", tmp_path / "dev.jsonl") == POSTS


def test_a_trained_taggers_folder_is_a_filter(cli, kept, tmp_path):
    answers = [(Annotation("ann", (Span(7, 9, "POS"),)),)] * 2 + [(Annotation("ann"),)]
    formats.write(
        [Item(str(n), POSTS[n % 3] + "好" * (n // 3), answers[n % 3]) for n in range(30)], tmp_path / "crowd.jsonl"
    )
    encoder = tiny_model(tmp_path / "encoder", ["a", "b"], "BertModel")
    cli("train", tmp_path / "crowd.jsonl", "-o", tmp_path / "tagger", "--encoder", encoder, "--epochs", 1)
    model = opinion_filter(tmp_path / "tagger").model
    assert isinstance(model, TaggerModel)
    scores = model.scores(POSTS)
    assert kept(tmp_path / "tagger", "--threshold", 1) == [t for t, s in zip(POSTS, scores, strict=True) if s == 1]
    assert kept(tmp_path / "tagger", "--threshold", 0) == POSTS


def test_models_that_cannot_filter_are_refused(tmp_path):
    with pytest.raises(CrowdspanError, match="no trained classification layer"):
        opinion_filter(tiny_model(tmp_path / "bare", ["neutral", "pos"], "BertModel"))
    with pytest.raises(CrowdspanError, match="unclear which label of LABEL_0, LABEL_1"):
        opinion_filter(tiny_model(tmp_path / "unnamed", ["LABEL_0", "LABEL_1"]))
    (tmp_path / "bare" / "model.safetensors").write_bytes(b"cut")
    with pytest.raises(CrowdspanError, match="cannot be loaded"):
        opinion_filter(tmp_path / "bare")
