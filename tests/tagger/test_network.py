import numpy as np
import pytest
import torch

from benchmarks.taggers.reference import PlainTagger
from crowdspan import Item
from crowdspan.tagger.hardware import choose_hardware
from crowdspan.tagger.inference.torch_tagger import TorchTagger
from crowdspan.tagger.network.layers import dropout, word_dropout
from crowdspan.tagger.network.pretrained import load_pretrained
from crowdspan.tagger.settings import PRESETS, TrainingRun
from crowdspan.tagger.storage import trained_weights
from crowdspan.tagger.training import trainer
from crowdspan.tagger.training.examples import shuffled_batches
from crowdspan.tagger.training.objective import TaggingObjective, with_mixup
from crowdspan.tagger.training.optimiser import Optimiser
from crowdspan.tagger.training.tagging import config_for
from crowdspan.tagger.training.targets import training_targets
from crowdspan.tagger.windows import by_length

FLOAT32 = choose_hardware("cpu", "float32")


def build(items, encoder, method, preset="paper", **changes):
    settings = PRESETS[preset].changed({"lstm_size": 8, "mlp_size": 8, "bottleneck": 4, **changes})
    targets, pretrained = training_targets(method, items), load_pretrained(encoder)
    torch.manual_seed(0)
    tagger = TorchTagger(config_for(targets, method, settings, pretrained), pretrained, FLOAT32)
    return tagger, TaggingObjective(tagger, targets, [])


def twin_in(plain, name):
    """The reference's parameter that plays the part of the tuned network's `name`."""
    parts = name.split(".")
    if parts[0] == "encoder":
        depth, block = int(parts[2]), parts[3].startswith("output")
        layer = plain.bert.encoder.layer[depth]
        norm = (layer.output if block else layer.attention.output).LayerNorm
        return getattr(plain.adapters[2 * depth + block] if parts[3].endswith("adapter") else norm, parts[4])
    if "ward" in name:
        return getattr(plain.lstm, parts[2] + "_reverse" * (parts[1] == "leftward"))
    return plain.get_parameter(name.removeprefix("head.").removeprefix("crf."))


@pytest.mark.parametrize("method", ["adapter", "mixup"])
def test_tuned_path_gives_the_reference_loss_and_gradients(crowd, encoder, method, monkeypatch):
    monkeypatch.setattr(trainer, "PASS_POSITIONS", 200)  # several passes, so that their accumulation is checked too
    tagger, objective = build(crowd[:12], encoder, method, conditioned_layers=2, mixup_stages=1)
    settings = tagger.config.settings
    plain = PlainTagger(load_pretrained(encoder).model, len(tagger.tags), len(tagger.annotators), settings).eval()
    weights = trained_weights(tagger.network)
    assert len(weights) == len(trained_weights(plain))
    with torch.no_grad():
        for name, weight in weights.items():
            twin_in(plain, name).copy_(weight.add_(0.1 * torch.randn_like(weight)))

    examples = objective.examples(0, np.random.default_rng(0))
    loss = trainer.Trainer(tagger, objective, TrainingRun(None, settings)).backward(examples)
    expected = plain([(example.window, row) for example in examples for row in example.rows])
    expected.backward()

    assert loss == pytest.approx(expected.item(), rel=1e-5)
    for name, weight in weights.items():
        assert weight.grad.any() or "rank" in name, name
        torch.testing.assert_close(weight.grad, twin_in(plain, name).grad, atol=2e-5, rtol=1e-3, msg=name)


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
def test_frozen_encoder_equals_transformers(crowd, make_encoder, family):
    folder = make_encoder(family)
    tagger, _ = build(crowd, folder, "all", adapted_layers=0, cache_megabytes=0)
    items = [Item(text, text) for text in ("the cat 好吃 sees", "a", "好", "the dog")]
    windows = [text.windows[0] for text in tagger.tokenizer.split(items)]
    model = load_pretrained(folder).model
    theirs = torch.cat([model(input_ids=torch.tensor(window.ids)[None]).last_hidden_state[0] for window in windows])
    for in_training in (False, True):
        tagger.network.train(in_training)
        padded = [row[: len(w.ids)] for row, w in zip(tagger.frozen.run(windows)[0], windows, strict=True)]
        for ours in (torch.cat(padded), tagger.frozen.run_packed(windows)[0][0]):
            torch.testing.assert_close(ours, theirs, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("method", ["all", "adapter"])
def test_packed_windows_score_as_padded_ones_do(crowd, encoder, method):
    tagger, _ = build(crowd, encoder, method, conditioned_layers=2)
    windows = [text.windows[0] for text in tagger.tokenizer.split(crowd[:20])]
    vectors = tagger.network.annotator_vectors([tagger.annotator_weights()])
    padded, packed = (tagger.network(*run(windows), vectors) for run in (tagger.frozen.run, tagger.frozen.run_packed))
    for window, ours, theirs in zip(windows, packed, padded, strict=True):
        torch.testing.assert_close(ours[: len(window.pieces)], theirs[: len(window.pieces)], atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize(("method", "rows"), [("adapter", [10, 10, 30]), ("all", [10] * 3), ("lstm-crowd", [10] * 3)])
def test_layers_below_the_condition_run_once_a_sentence(crowd, encoder, method, rows):
    tagger, objective = build(crowd[:10], encoder, method, conditioned_layers=1)
    seen = []
    for layer in tagger.network.encoder.layers:
        layer.register_forward_hook(lambda _, __, output: seen.append(len(output)))
    objective.loss(objective.examples(0, None))
    assert seen == rows


def test_cached_lower_layers_change_nothing_and_keep_to_their_limit(crowd, encoder):
    many = [Item(f"{n}-{item.id}", item.text, item.annotations) for n in range(20) for item in crowd]
    losses, kept = [], []
    for megabytes in (0, 1, 100):
        tagger, objective = build(many, encoder, "all", adapted_layers=1, cache_megabytes=megabytes)
        losses.append(objective.loss(objective.examples(0, None)[::40]).item())
        kept.append(sum(output.nbytes for output in tagger.frozen._cache.values()))
    assert losses == pytest.approx([losses[0]] * 3, rel=1e-5)
    assert 0 == kept[0] < kept[1] <= 2**20 < kept[2]


def test_only_adapters_norms_and_the_head_train_unless_fine_tuning(crowd, encoder):
    def encoder_parts(**changes):
        names = trained_weights(build(crowd, encoder, "all", **changes)[0].network)
        return {tuple(name.split(".")[2:4]) for name in names if name.startswith("encoder.layers")}

    parts = ("attention_adapter", "output_adapter", "attention_norm", "output_norm")
    assert encoder_parts(adapted_layers=2) == {(layer, part) for layer in "12" for part in parts}
    tuned = encoder_parts(finetune=True)
    assert ("0", "widen") in tuned
    assert not any("adapter" in part for _, part in tuned)


def test_mixup_blends_two_annotators_of_one_sentence_in_the_second_stage(crowd, encoder):
    _, objective = build(crowd, encoder, "mixup")
    random = np.random.default_rng(0)
    assert [len(objective.examples(stage, random)[0].rows) for stage in range(objective.stages)] == [3, 6]
    for example in objective.examples(0, random):
        for row in with_mixup(example, 0.5, random).rows[3:]:
            assert list(row.annotators.values()) == pytest.approx(row.weights.tolist(), abs=1e-6)
            assert row.weights.sum() == pytest.approx(1)
            assert row.paths.tolist() == [example.rows[index].paths[0].tolist() for index in row.annotators]


def test_batches_hold_every_example_once_with_little_padding(crowd, encoder):
    examples = build(crowd, encoder, "adapter")[1].examples(0, None) * 10
    batches = shuffled_batches(examples, 64, "annotations", np.random.default_rng(0))
    assert sorted(id(example) for batch in batches for example in batch) == sorted(map(id, examples))
    assert {sum(example.weight for example in batch) for batch in batches} <= {63, 66}
    lengths = [[len(example.window.ids) for example in batch] for batch in batches]
    assert sum(max(batch) * len(batch) for batch in lengths) < 1.1 * sum(map(sum, lengths))
    assert list(by_length([5, 50, 500, 5], int, 100)) == [[5, 5], [50], [500]]


def test_dropout_keeps_the_mean_and_word_dropout_takes_whole_vectors():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(301, 333), 0.1, training=True)
    assert (dropped == 0).float().mean() == pytest.approx(0.1, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.005)
    sums = word_dropout(torch.ones(50, 100, 4), 0.2, training=True).sum(2)
    assert set(sums.unique().tolist()) == {0, 4}
    assert (sums == 0).float().mean() == pytest.approx(0.2, abs=0.02)


def test_annotator_speedup_lengthens_the_steps_of_the_annotators_vectors_alone(crowd, encoder):
    tagger, _ = build(crowd[:6], encoder, "adapter", annotator_speedup=30)
    optimiser = Optimiser(tagger.network, tagger.config.settings, 1, slowdown=1)
    before = {name: weight.detach().clone() for name, weight in optimiser.weights.items()}
    sum(weight.sum() for weight in optimiser.weights.values()).backward()
    optimiser.step(0, 1)
    steps = {name: (before[name] - weight).mean().item() for name, weight in optimiser.weights.items()}
    assert steps == pytest.approx(dict.fromkeys(steps, 0.001) | {"annotators": 0.03}, rel=0.01)
