"""Every choice that shapes a network or its training, and the named presets."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from crowdspan.aggregate import METHODS as AGGREGATORS
from crowdspan.errors import CrowdspanError

# The methods that model each annotator, and where the annotator's vector enters the network.
CONDITION_OF_METHOD = {"lstm-crowd": "bias", "lstm-crowd-cat": "concat", "adapter": "adapter", "mixup": "adapter"}
METHODS = (*AGGREGATORS, "gold", "all", *CONDITION_OF_METHOD)
# Half of a typical F1, which is the best cut-off for calibrated probabilities.
DEFAULT_CUTOFF = 0.3
# Whatever the corpus's size, `max_steps` and `min_steps` move the number of epochs no further than this.
_FEWEST_EPOCHS, _MOST_EPOCHS = 2, 60


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Layer counts are from the top of what `dropped_share` leaves, and stop at the encoder's depth."""

    adapted_layers: int = 48
    conditioned_layers: int = 6
    bottleneck: int = 128
    finetune: bool = False
    lstm_size: int = 256
    mlp_size: int = 256
    annotator_size: int = 8
    word_dropout: float = 0.2
    constrained: bool = True

    epochs: int = 5
    min_steps: int = 300
    patience: int = 3
    batch_size: int = 16
    batch_unit: str = "sentences"
    learning_rate: float = 1e-3
    adapter_slowdown: float = 1.0
    encoder_learning_rate: float = 3e-5
    schedule: str = "linear"
    averaging: float = 0.5
    clip: float = 5.0
    mixup_alpha: float = 0.5
    mixup_stages: int = 2
    decoder: str = "expected-f1"
    cache_megabytes: int = 2048
    # A checkpoint's fingerprint holds the repr, so settings that came after version 1 of that format stay out of it.
    max_steps: int = field(default=0, repr=False)
    read_text: bool = field(default=True, repr=False)
    expert_epochs: int = field(default=4, repr=False)
    convolutions: int = field(default=0, repr=False)
    dropped_share: float = field(default=0.0, repr=False)
    annotator_speedup: float = field(default=1.0, repr=False)

    def __post_init__(self) -> None:
        for name, allowed in _CHOICES.items():
            if getattr(self, name) not in allowed:
                raise CrowdspanError(f"{name} is {getattr(self, name)!r}; it must be one of {list(allowed)}")
        for each in fields(self):
            value = getattr(self, each.name)
            _require_like(each.name, value, each.default)
            if not isinstance(value, str | bool) and not (value > 0 or (value == 0 and each.name in _MAY_BE_ZERO)):
                raise CrowdspanError(f"{each.name} is {value}; it must be above 0")
        for name in ("word_dropout", "dropped_share"):
            if getattr(self, name) >= 1:
                raise CrowdspanError(f"{name} is {getattr(self, name)}; it must be below 1")

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """A copy with some settings replaced. Naming `epochs` fixes it, whatever the corpus's size."""
        known = [each.name for each in fields(self)]
        for name in changes:
            if name not in known:
                raise CrowdspanError(f"there is no setting {name!r}; choose from {', '.join(known)}")
        return replace(self, **({"min_steps": 0, "max_steps": 0, **changes} if "epochs" in changes else changes))

    def epochs_for(self, steps: int) -> int:
        """The most epochs of so many steps each: more on a small corpus, and fewer on a large one."""
        epochs = max(self.epochs, min(math.ceil(self.min_steps / steps), _MOST_EPOCHS))
        return min(epochs, max(math.ceil(self.max_steps / steps), _FEWEST_EPOCHS)) if self.max_steps else epochs

    def of_expert_stage(self) -> "Settings":
        """A few epochs at half the rate, so that the crowd's lessons are not forgotten."""
        rates = {name: getattr(self, name) / 2 for name in ("learning_rate", "encoder_learning_rate")}
        return self.changed({"epochs": self.expert_epochs, **rates})


def _require_like(name: str, value: object, default: object) -> None:
    if type(value) is not type(default) and not (type(default) is float and type(value) is int):
        raise CrowdspanError(f"{name} is {value!r}; it must be a value like {json.dumps(default)}")


_CHOICES: dict[str, tuple[object, ...]] = {
    "batch_unit": ("sentences", "annotations"),
    "schedule": ("linear", "constant"),
    "decoder": ("expected-f1", "viterbi"),
    "mixup_stages": (1, 2),
}
_MAY_BE_ZERO = {
    "adapted_layers",
    "word_dropout",
    "min_steps",
    "max_steps",
    "expert_epochs",
    "convolutions",
    "dropped_share",
    "averaging",
    "cache_megabytes",
}

PRESETS = {
    "auto": Settings(max_steps=1100),
    "fast": Settings(adapted_layers=6, max_steps=1100),
    # The new layers need a high rate to learn in three epochs. Adapters at that rate may collapse the encoder.
    "draft": Settings(
        adapted_layers=2, lstm_size=128, mlp_size=128, epochs=3, min_steps=240, learning_rate=3e-3, adapter_slowdown=3.0
    ),
    # Zhang et al. 2022, section 4.1. It gives no number of epochs: those are from the authors' NER code.
    "paper": Settings(
        lstm_size=400,
        mlp_size=400,
        constrained=False,
        epochs=25,
        min_steps=0,
        patience=5,
        batch_size=64,
        batch_unit="annotations",
        schedule="constant",
        averaging=0.0,
        decoder="viterbi",
    ),
}


def preset_named(name: str, presets: Mapping[str, Settings]) -> Settings:
    if name not in presets:
        raise CrowdspanError(f"there is no preset {name!r}; choose from {', '.join(presets)}")
    return presets[name]


@dataclass(frozen=True, kw_only=True)
class ModelConfig:
    """All but the weights that it takes to build a model again. `window` counts word pieces."""

    labels: Sequence[str]
    window: int
    settings: Settings
    cutoff: float = DEFAULT_CUTOFF

    def __post_init__(self) -> None:
        if not (0 < self.cutoff < 1 and self.window > 0):
            raise ValueError("its cut-off or window is out of range")

    @classmethod
    def from_json(cls, manifest: Mapping[str, Any]) -> Self:
        stored = {each.name: manifest[each.name] for each in fields(cls)}
        return cls(**{**stored, "settings": Settings(**stored["settings"])})


@dataclass(frozen=True)
class TrainingRun:
    """The options that every command which trains a network has."""

    folder: Path
    settings: Settings
    encoder: str | None = None
    seed: int = 0
    resume: bool = False
    device: str = "auto"
    precision: str = "auto"
