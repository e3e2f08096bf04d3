"""A checkpoint of version 0.1.0 resumes under the same command, although the defaults have changed."""

import json
from dataclasses import replace

import pytest

from crowdspan import train
from crowdspan.srl.frames import read_frames
from crowdspan.tagger.network import pretrained
from crowdspan.tagger.training import checkpoint, first_defaults
from crowdspan.workflows import srl_model


@pytest.mark.parametrize("kind", ["tagger", "labeller"])
def test_an_old_run_keeps_its_defaults(kind, propositions, frames, make_encoder, tmp_path, monkeypatch):
    def run(folder, **options):
        options["settings"] = {"lstm_size": 8, "mlp_size": 8, "epochs": 3}
        if kind == "tagger":
            train([replace(item, predicate=None) for item in propositions], folder, method="gold", **options)
        else:
            srl_model.train_roles(propositions, read_frames(frames), folder, **options)
        return json.loads((folder / "model.json").read_text())

    def interrupting(folder, groups, state):
        as_it_was = {name: value for name, value in state.items() if name != "first_defaults"}
        save(folder, groups, as_it_was if state["epoch"] == 1 else state)
        raise KeyboardInterrupt

    save, old_encoder = checkpoint.save, make_encoder("bert")
    monkeypatch.setitem(pretrained._BY_SCRIPT, "Latin", make_encoder("roberta"))
    monkeypatch.setitem(first_defaults._ENCODERS, "Latin", old_encoder)
    with monkeypatch.context() as old:
        old.setitem(srl_model.PRESETS, "auto", first_defaults.LABELLER_SETTINGS)
        whole = run(tmp_path / "whole", encoder=old_encoder)
        old.setattr(checkpoint, "save", interrupting)
        with pytest.raises(KeyboardInterrupt):
            run(tmp_path / "cut", encoder=old_encoder)
    with monkeypatch.context() as again, pytest.raises(KeyboardInterrupt):
        again.setattr(checkpoint, "save", interrupting)
        run(tmp_path / "cut", resume=True)
    assert run(tmp_path / "cut", resume=True) == whole
    assert run(tmp_path / "new", resume=True)["encoder"] != whole["encoder"]
