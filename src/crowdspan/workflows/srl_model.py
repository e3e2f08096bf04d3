"""`crowdspan srl train` and `crowdspan srl label`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from crowdspan.corpus import Corpus, Item
from crowdspan.errors import CrowdspanError, counted, notices, some_of
from crowdspan.propositions import labelling
from crowdspan.srl.frames import Frames
from crowdspan.tagger.settings import Settings, TrainingRun, preset_named

# An encoder's middle layers hold the most syntax, so the top ones are dropped. Each predicate has the conditioned
# layers to itself, so their number sets the cost.
SETTINGS = Settings(
    dropped_share=0.25,
    adapted_layers=6,
    conditioned_layers=5,
    word_dropout=0.1,
    epochs=4,
    adapter_slowdown=2.5,
    averaging=0.1,
)
PRESETS = {
    "auto": SETTINGS,
    # A short run needs a higher rate, at which a long one stops improving.
    "draft": SETTINGS.changed({"conditioned_layers": 3, "epochs": 1, "min_steps": 300, "learning_rate": 2e-3}),
}


def train_roles(
    items: Sequence[Item],
    frames: Frames,
    folder: str | Path,
    *,
    preset: str = "auto",
    encoder: str | None = None,
    dev: Sequence[Item] | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    resume: bool = False,
    device: str = "auto",
    precision: str = "auto",
) -> None:
    """Train a role labeller on propositions, such as a treebank's or `curate`'s, and store it in `folder`."""
    chosen = preset_named(preset, PRESETS).changed(settings or {})
    items, dev = _propositions(items, "the corpus"), dev and _propositions(dev, "--dev")
    if len({item.arguments for item in (*items, *(dev or ())) if item.predicate}) > 1:
        raise CrowdspanError("some items mark phrases and others head words; train and select on one kind")

    from crowdspan.srl.labeller.training import train_labeller
    from crowdspan.tagger.training.first_defaults import LABELLER_SETTINGS, has_first_defaults

    if resume and has_first_defaults(Path(folder)):
        chosen = LABELLER_SETTINGS.changed(settings or {})
    train_labeller(items, dev, frames, TrainingRun(Path(folder), chosen, encoder, seed, resume, device, precision))


def label_roles(
    folder: str | Path,
    items: Sequence[Item],
    *,
    find_predicates: bool = False,
    encoder: str | None = None,
    device: str = "auto",
    precision: str = "auto",
) -> Corpus:
    """An item for each predicate of each sentence, with the labeller's roleset and arguments."""
    from crowdspan.srl.labeller.model import Labeller
    from crowdspan.tagger.hardware import choose_hardware

    labeller = Labeller.open(Path(folder), choose_hardware(device, precision), encoder)
    return Corpus(labeller.label(items, find_predicates=find_predicates))


def _propositions(items: Sequence[Item], name: str) -> list[Item]:
    if asked := [item.id for item in items if item.question]:
        raise CrowdspanError(
            f"{name} holds questions ({some_of(asked, 3)}); apply them with `crowdspan srl curate` first"
        )
    labelled = [item for item in items if labelling(item)]
    if not any(item.predicate for item in labelled):
        raise CrowdspanError(f"{name} has no labelled predicate; give a corpus of semantic roles")
    if len(labelled) < len(items):
        notices.warning("left out %s of %s that nobody labelled", counted(len(items) - len(labelled), "item"), name)
    return labelled
