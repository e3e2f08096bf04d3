"""Mixup's first stage is the annotator adapter's whole training, so a finished adapter run can stand for it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from safetensors.torch import load_file

from crowdspan.tagger import storage
from crowdspan.tagger.network import trained_weights
from crowdspan.tagger.selection import Selection
from crowdspan.tagger.trainer import History, Trainer


@contextmanager
def first_stage_from(adapter: Path) -> Iterator[None]:
    """Within this, training starts at its second stage. `adapter` must have had the same data, settings and seed."""

    class Continuing(Trainer):
        def _starting_point(
            self, folder: Path, fingerprint: str, resume: bool
        ) -> tuple[History, dict[str, storage.Weights]]:
            if resume:
                return super()._starting_point(folder, fingerprint, resume)
            manifest = json.loads((adapter / storage.MANIFEST).read_text())
            stored, epochs = load_file(adapter / manifest["weights"]["file"]), manifest["training"]["epochs"]
            self._best = {name: stored[name] for name in trained_weights(self._course.network)}
            storage.restore(self._course.network, self._best)
            best = Selection(max(epoch["f1"] for epoch in epochs), manifest["cutoff"])
            collapses = manifest["training"]["collapses"]
            return History(fingerprint, stage=1, collapses=collapses, best=best, epochs=epochs), {}

    with patch("crowdspan.tagger.training.Trainer", Continuing):
        yield
