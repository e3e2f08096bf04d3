"""Encoders without BERT's layers, which run through transformers' own modules."""

import numpy as np
import pytest
import torch
from transformers import AutoModel

from crowdspan import CrowdspanError, load, train
from crowdspan.metrics.scores import exact_f1
from crowdspan.srl.frames import read_frames
from crowdspan.tagger.hardware import choose_hardware
from crowdspan.tagger.inference.torch_tagger import TorchTagger
from crowdspan.tagger.network.general import layers_of
from crowdspan.tagger.network.pretrained import load_pretrained
from crowdspan.tagger.settings import CONDITION_OF_METHOD, Settings
from crowdspan.tagger.storage import trained_weights
from crowdspan.tagger.training.objective import TaggingObjective
from crowdspan.tagger.training.tagging import config_for
from crowdspan.tagger.training.targets import training_targets
from crowdspan.workflows.srl_model import label_roles, train_roles

FAMILIES = ["modernbert", "distilbert", "deberta-v2", "electra"]


def build(items, folder, method, **changes):
    settings = Settings(lstm_size=8, mlp_size=8, bottleneck=4, **changes)
    targets, pretrained = training_targets(method, items), load_pretrained(folder)
    torch.manual_seed(0)
    tagger = TorchTagger(
        config_for(targets, method, settings, pretrained), pretrained, choose_hardware("cpu", "float32")
    )
    return tagger, TaggingObjective(tagger, targets, [])


@pytest.mark.parametrize("family", [*FAMILIES, "deberta", "mpnet"])
def test_cached_padded_and_widened_layers_equal_transformers(family, crowd, make_encoder):
    tagger, objective = build(crowd[:6], make_encoder(family), "adapter", adapted_layers=2, conditioned_layers=1)
    encoder, windows = tagger.network.encoder, [example.window for example in objective.examples(0, None)]
    for adapter in encoder.output_adapter.values():
        adapter.up_weight.data.zero_()
    frozen, inputs = tagger.frozen.run(windows)
    rows = torch.tensor([3, 0, 0, 5, 1])
    hidden = encoder.run(frozen, inputs.layout, 1, 2)
    hidden = encoder.run(hidden, inputs.layout, 2, 3, torch.rand(len(rows), 8), rows)
    model = AutoModel.from_pretrained(make_encoder(family))
    for ours, row in zip(hidden, rows, strict=True):
        theirs = model(input_ids=torch.tensor(windows[row].ids)[None])[0][0]
        torch.testing.assert_close(ours[: len(theirs)], theirs, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("family", FAMILIES)
def test_every_way_of_conditioning_reaches_all_trained_weights(family, crowd, make_encoder):
    for method, finetune in [("auto", False), ("mv", True), *((method, False) for method in CONDITION_OF_METHOD)]:
        tagger, objective = build(crowd[:6], make_encoder(family), method, adapted_layers=2, finetune=finetune)
        tagger.network.train()
        objective.loss(objective.examples(objective.stages - 1, np.random.default_rng(0))).backward()
        weights = trained_weights(tagger.network)
        assert not [name for name, weight in weights.items() if weight.grad is None]
        assert any("_adapter." in name for name in weights) != finetune
        assert not any(weight.requires_grad for weight in tagger.network.encoder.transformer_layers()[0].parameters())
        assert [layer.training for layer in tagger.network.encoder.transformer_layers()] == [False, True, True]


@pytest.mark.parametrize(
    ("family", "method", "precision"), [("modernbert", "auto", "bfloat16"), ("deberta-v2", "adapter", "float32")]
)
def test_they_learn_and_reload_exactly(family, method, precision, crowd, gold, make_encoder, small, tmp_path):
    settings = {**small, "adapted_layers": 2, "epochs": 6}
    tagger = train(crowd, tmp_path, method=method, encoder=make_encoder(family), settings=settings, precision=precision)
    assert exact_f1((found.spans, item.spans) for found, item in zip(tagger.annotate(gold), gold, strict=True)) > 0.85
    assert list(load(tmp_path, precision=precision).candidates(gold)) == list(tagger.candidates(gold))
    assert "int8" not in str(load(tmp_path).hardware)
    with pytest.raises(CrowdspanError, match="crowdspan export"):
        load(tmp_path, precision="int8")


def test_the_role_labeller_takes_them_too(propositions, frames, make_encoder, small, tmp_path):
    settings = {**small, "epochs": 1, "adapted_layers": 2}
    train_roles(
        propositions, read_frames(frames), tmp_path / "m", encoder=make_encoder("distilbert"), settings=settings
    )
    assert [item.predicate for item in label_roles(tmp_path / "m", propositions[:5])] == [
        i.predicate for i in propositions[:5]
    ]


def test_a_model_with_shared_layers_is_refused_by_name(crowd, make_encoder, tmp_path):
    with pytest.raises(CrowdspanError, match="albert encoder: it has no list of separate layers"):
        train(crowd, tmp_path, encoder=make_encoder("albert"))


def test_loading_never_asks_for_a_conversion_of_the_weights():
    from transformers.utils.import_utils import is_env_variable_true

    assert is_env_variable_true("DISABLE_SAFETENSORS_CONVERSION")


@pytest.mark.parametrize("family", ["bert", *FAMILIES])
def test_dropped_layers_give_a_shallower_model(family, crowd, make_encoder):
    tagger, objective = build(crowd[:6], make_encoder(family), "all", dropped_share=0.4, finetune=True)
    encoder, example = tagger.network.encoder, objective.examples(0, None)[0]
    frozen, inputs = tagger.frozen.run([example.window])
    model = AutoModel.from_pretrained(make_encoder(family))
    del layers_of(model)[-1]
    theirs = model(input_ids=inputs.ids)[0]
    torch.testing.assert_close(encoder.run(frozen, inputs.layout, 0, encoder.depth), theirs, atol=1e-5, rtol=1e-4)
    objective.loss([example]).backward()
    assert all(weight.grad is not None for weight in trained_weights(encoder.transformer_layers()).values())
