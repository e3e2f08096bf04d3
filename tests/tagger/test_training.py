import json
import logging
import subprocess
import sys
from dataclasses import replace

import pytest
import safetensors.torch
import torch

from crowdspan import Annotation, CrowdspanError, Item, Span, load, train, write
from crowdspan.metrics.scores import exact_f1
from crowdspan.tagger.network.pretrained import encoder_for
from crowdspan.tagger.settings import METHODS, PRESETS
from crowdspan.tagger.training import checkpoint
from crowdspan.tagger.training.selection import choose_cutoff, held_out_documents
from crowdspan.tagger.training.soft_targets import soft_targets


def f1_on(tagger, gold):
    return exact_f1((found.spans, item.spans) for found, item in zip(tagger.annotate(gold), gold, strict=True))


def manifest(folder):
    return json.loads((folder / "model.json").read_text())


# The other aggregators take the same path as mv and bsc-seq.
@pytest.mark.parametrize("method", [method for method in METHODS if method not in ("vote", "ds", "hmm-crowd")])
def test_every_method_learns_and_reloads_exactly(method, crowd, gold, encoder, small, tmp_path):
    items = gold if method == "gold" else crowd
    options = {"encoder": encoder, "settings": small, "precision": "float32"}
    tagger = train(items[:48], tmp_path, method=method, dev=gold[48:56], **options)
    assert f1_on(tagger, gold[56:]) > 0.85
    assert list(load(tmp_path, precision="float32").candidates(gold)) == list(tagger.candidates(gold))
    assert tagger.saw_reference(gold[50])
    assert tagger.saw_reference(gold[0]) == (method in ("gold", "silver"))


@pytest.mark.parametrize("family", ["roberta", "xlm-roberta"])
def test_other_families_learn(family, crowd, gold, make_encoder, small, tmp_path):
    assert f1_on(train(crowd, tmp_path, encoder=make_encoder(family), settings=small), gold) > 0.85


@pytest.mark.parametrize("changes", [{"precision": "bfloat16"}, {"preset": "paper"}, {"finetune": True}])
def test_other_ways_of_training_learn(changes, crowd, gold, encoder, small, tmp_path):
    options = {name: value for name, value in changes.items() if name != "finetune"}
    settings = {**small, "finetune": "finetune" in changes}
    assert f1_on(train(crowd, tmp_path, encoder=encoder, settings=settings, **options), gold) > 0.85


def test_paper_preset_has_the_papers_figures():
    paper = PRESETS["paper"]
    assert (paper.bottleneck, paper.lstm_size, paper.annotator_size, paper.conditioned_layers) == (128, 400, 8, 6)
    assert (paper.mixup_alpha, paper.word_dropout, paper.learning_rate, paper.clip) == (0.5, 0.2, 1e-3, 5.0)
    assert (paper.batch_size, paper.batch_unit, paper.schedule) == (64, "annotations", "constant")
    assert (paper.decoder, paper.mixup_stages, paper.averaging) == ("viterbi", 2, 0)


@pytest.mark.parametrize("method", ["auto", "adapter"])
def test_expert_answers_train_the_experts_own_embedding(method, crowd, gold, encoder, small, tmp_path):
    rosy = [replace(item, annotations=item.annotations[2:]) for item in crowd]
    train(rosy, tmp_path, method=method, gold=gold[:24], encoder=encoder, settings={**small, "epochs": 14})
    tagger = load(tmp_path, precision="float32")
    text = tagger.tokenizer.split([Item("1", "天太贵很好吃了")])

    def chance_of_negative(weights):
        return sum(span.score for span in tagger.emissions(text, weights).candidates()[0] if span.key == (1, 3, "NEG"))

    crowd_alone = {0: 1.0} if tagger.annotators else {}
    assert chance_of_negative(tagger.annotator_weights()) > chance_of_negative(crowd_alone) + 0.05


@pytest.mark.parametrize(("method", "stop_after"), [("auto", 2), ("mixup", 3), ("mixup", 4)])
def test_resume_ends_with_the_same_model(method, stop_after, crowd, gold, encoder, small, tmp_path, monkeypatch):
    settings = {**small, "epochs": 3, "adapted_layers": 2}
    options = {"method": method, "encoder": encoder, "dev": gold[:8], "settings": settings}
    train(crowd, tmp_path / "whole", **options)
    save = checkpoint.save

    def interrupting(folder, groups, state):
        save(folder, groups, state)
        if len(state["epochs"]) == stop_after:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(checkpoint, "save", interrupting)
        train(crowd, tmp_path / "cut", **options)
    with pytest.raises(CrowdspanError, match=r"unfinished.*--resume"):
        load(tmp_path / "cut")
    with pytest.raises(CrowdspanError, match="other data or options"):
        train(crowd[1:], tmp_path / "cut", resume=True, **options)
    for change in ({"read_text": False}, {"expert_epochs": 1}, {"convolutions": 1}):
        with pytest.raises(CrowdspanError, match="other data or options"):
            train(crowd, tmp_path / "cut", resume=True, **{**options, "settings": settings | change})
    train(crowd, tmp_path / "cut", resume=True, **options)
    assert manifest(tmp_path / "cut") == manifest(tmp_path / "whole")
    assert len(list((tmp_path / "cut").iterdir())) == 2


def test_two_ranks_take_the_same_steps_as_one_process(crowd, make_encoder, small, tmp_path):
    folder = make_encoder("bert", seed=2)
    config = json.loads((tmp_path / folder / "config.json").read_text())
    config.update(hidden_dropout_prob=0, attention_probs_dropout_prob=0)
    (tmp_path / folder / "config.json").write_text(json.dumps(config))
    settings = {**small, "word_dropout": 0, "epochs": 1, "learning_rate": 1e-3}
    options = {"method": "adapter", "encoder": folder, "precision": "float32"}
    train(crowd[:17], tmp_path / "one", settings=settings, **options)
    write(crowd[:17], tmp_path / "crowd.jsonl")
    flags = [f"--{name}={value}" for name, value in options.items()] + [f"--set={k}={v}" for k, v in settings.items()]
    launch = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]
    command = ["-m", "crowdspan", "train", tmp_path / "crowd.jsonl", "-o", tmp_path / "two", *flags]
    subprocess.run([sys.executable, *launch, *command], check=True, timeout=300)
    one, two = (safetensors.torch.load_file(next((tmp_path / name).glob("weights-*"))) for name in ("one", "two"))
    assert one["crf.transitions"].abs().max() > 5e-4
    torch.testing.assert_close(two, one, atol=2e-5, rtol=1e-3)


def test_without_dev_the_default_trains_on_every_crowd_item(crowd, encoder, small, tmp_path):
    items = [replace(item, id=f"{n}-{item.id}") for n in range(4) for item in crowd]
    tagger = train(items, tmp_path, encoder=encoder, settings={**small, "epochs": 1})
    training = manifest(tmp_path)["training"]
    assert (training["items"], training["selected_on"], tagger.config.cutoff) == (256, "nothing", 0.25)


@pytest.mark.parametrize(("method", "schedule"), [("mv", "linear"), ("auto", "constant")])
def test_without_dev_others_hold_whole_documents_out(crowd, encoder, small, tmp_path, caplog, method, schedule):
    items = [replace(item, id=f"{n}-{item.id}", meta={"document": item.id}) for n in range(4) for item in crowd]
    assert held_out_documents(items) == held_out_documents(items[::-1])
    with caplog.at_level(logging.INFO, "crowdspan"):
        train(items, tmp_path, method=method, encoder=encoder, settings={**small, "epochs": 2, "schedule": schedule})
    assert "28 items are held out" in caplog.text
    assert "remaining" in caplog.text
    training = manifest(tmp_path)["training"]
    assert (training["items"], training["selected_on"]) == (228, "held-out items")
    assert training["epochs"][-1]["f1"] > 0.85


def test_training_stops_when_selection_stops_improving(crowd, gold, encoder, small, tmp_path):
    train(crowd, tmp_path, encoder=encoder, dev=gold, settings={**small, "epochs": 40, "patience": 2})
    assert len(manifest(tmp_path)["training"]["epochs"]) < 15


def test_boundaries_inside_a_word_piece_are_learned(encoder, small, tmp_path):
    examples = {
        "天Zephyr15Pro了": [(1, 7, "BRAND"), (7, 12, "MODEL")],
        "天20240315了": [(1, 5, "YEAR"), (5, 9, "DAY")],
        "很\u200b好\u200b吃\u3000太贵": [(2, 5, "POS"), (6, 8, "NEG")],
        "很😀😡了": [(1, 2, "POS"), (2, 3, "NEG")],
    }
    items = [Item(text, text, [Annotation("a", [Span(*key) for key in keys])]) for text, keys in examples.items()]
    tagger = train(items, tmp_path, encoder=encoder, settings={**small, "epochs": 60, "patience": 60})
    assert {item.text: [span.key for span in item.spans] for item in tagger.predict(examples)} == examples


def test_long_texts_train_through_windows(crowd, encoder, small, tmp_path):
    # The only spans lie far past the encoder's 80 positions.
    padding = "天气很今" * 30
    items = [
        Item(i.id, padding + i.text, [Annotation("a", [Span(s.start + 120, s.end + 120, s.label) for s in spans])])
        for i in crowd[:24]
        for spans in [i.annotations[0].spans]
    ]
    assert f1_on(train(items, tmp_path, encoder=encoder, settings={**small, "epochs": 12}), items) > 0.85


def test_spans_that_tags_cannot_hold_are_counted(crowd, encoder, small, tmp_path, caplog):
    odd = Item("odd", "很好吃 了", [Annotation("a", [Span(0, 3, "POS"), Span(1, 3, "POS"), Span(3, 4, "NEG")])])
    train([*crowd, odd, Item("unseen", "了")], tmp_path, method="all", encoder=encoder, settings={**small, "epochs": 1})
    assert "1 span: overlapping" in caplog.text
    assert "1 span: only white space" in caplog.text
    assert "1 item that nobody answered" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "best"}, "no training method 'best'"),
        ({"preset": "slow"}, "no preset 'slow'"),
        ({"settings": {"depth": 1}}, "no setting 'depth'"),
        ({"settings": {"batch_size": 0}}, "above 0"),
        ({"settings": {"batch_size": "big"}}, "a value like 16"),
        ({"method": "gold"}, "--gold"),
        ({"device": "abacus"}, "cannot use device"),
        ({"dev": [Item("1", "了", [Annotation("g", [Span(0, 1, "PER")])])]}, "none of the training labels"),
        ({"items": [Item("1", "了")]}, "no item has an annotation"),
        ({"items": [Item("1", "了", [Annotation("a")])]}, "hold no span"),
        ({"items": [Item("1", "了", predicate=(0, 1))]}, "srl train"),
    ],
)
def test_bad_requests_get_a_clear_error(options, message, crowd, encoder, tmp_path):
    with pytest.raises(CrowdspanError, match=message):
        train(**{"items": crowd, "folder": tmp_path / "model", "encoder": encoder, **options})
    assert not (tmp_path / "model").exists()


def test_encoder_follows_the_script():
    assert encoder_for(["新款iPhone很好用"]) == "google-bert/bert-base-chinese"
    assert encoder_for(["A café in 北京"]) == "FacebookAI/roberta-base"
    assert encoder_for(["Очень вкусно"]) == encoder_for(["東京大学は綺麗です"]) == "FacebookAI/xlm-roberta-base"


def test_soft_targets_are_legal_and_keep_each_probability():
    candidates = [Span(0, 2, "A", 0.5), Span(1, 3, "A", 0.3), Span(2, 4, "B", 0.6), Span(6, 7, "A", 0.1)]
    answers = soft_targets(candidates)
    assert sum(weight for weight, _ in answers) == pytest.approx(1)
    for span in candidates:
        share = sum(weight for weight, spans in answers if span.key in {other.key for other in spans})
        assert share == pytest.approx(span.score)
    assert all(a is b or a.end <= b.start or b.end <= a.start for _, spans in answers for a in spans for b in spans)


def test_cutoff_falls_between_wrong_and_right_spans():
    selection = choose_cutoff([[Span(0, 1, "A", 0.24), Span(2, 3, "A", 0.04)]], [[Span(0, 1, "A")]])
    assert selection.f1 == 1
    assert 0.04 < selection.cutoff < 0.24
