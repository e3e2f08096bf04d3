"""A run that version 0.1.0 began is resumed with that version's defaults, since its checkpoint fits no others."""

from collections.abc import Sequence
from pathlib import Path

from crowdspan.corpus import Item
from crowdspan.tagger.network.pretrained import encoder_for
from crowdspan.tagger.settings import Settings, TrainingRun
from crowdspan.tagger.storage import CHECKPOINT
from crowdspan.tagger.training import checkpoint

_ENCODERS = {"Latin": "google-bert/bert-base-cased"}
LABELLER_SETTINGS = Settings(adapted_layers=6, conditioned_layers=3, word_dropout=0.1, epochs=3, averaging=0.1)


def has_first_defaults(folder: Path) -> bool:
    return (folder / CHECKPOINT).exists() and checkpoint.load(folder)[1].get("first_defaults", True)


def encoder_of(run: TrainingRun, items: Sequence[Item]) -> str:
    """The encoder that the run names, or else the default for these texts."""
    if run.encoder:
        return run.encoder
    earlier = _ENCODERS if run.resume and has_first_defaults(run.folder) else {}
    return encoder_for((item.text for item in items), **earlier)
