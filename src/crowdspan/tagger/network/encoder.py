"""A pretrained transformer with adapters, which can be run a few layers at a time.

transformers runs all layers on one batch. Here the lower layers run once a sentence, and the batch widens to a row
for each annotator or predicate only where that condition enters.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from crowdspan.errors import notices
from crowdspan.tagger.hardware import Hardware
from crowdspan.tagger.network.inputs import InputBatch, Layout
from crowdspan.tagger.progress import Progress
from crowdspan.tagger.settings import Settings
from crowdspan.tagger.windows import Window, by_length

# Positions in one pass through the network. More is no faster on a CPU, and this bounds memory on long texts.
PASS_POSITIONS = 3072


class Encoder(nn.Module, ABC):
    """Layers below `first_adapted` are frozen; those from `first_conditioned` see the annotator or predicate."""

    accepts_packed = False

    def __init__(self, config: Any, settings: Settings) -> None:
        super().__init__()
        self.size: int = config.hidden_size
        self.padding_id: int = config.pad_token_id or 0
        self.depth: int = config.num_hidden_layers - int(settings.dropped_share * config.num_hidden_layers)
        self.first_adapted = max(self.depth - settings.adapted_layers, 0)
        self.first_conditioned = max(self.depth - settings.conditioned_layers, self.first_adapted)
        self.dtype = torch.float32

    def store_frozen_as(self, dtype: torch.dtype) -> None:
        """Convert the frozen matrices once, rather than at every product."""
        self.dtype = dtype
        for module in self.transformer_layers().modules():
            if isinstance(module, nn.Linear) and not module.weight.requires_grad:
                module.to(dtype)

    @abstractmethod
    def transformer_layers(self) -> nn.ModuleList: ...

    @abstractmethod
    def frozen_output(self, ids: Tensor, layout: Layout) -> Tensor:
        """The output of the embeddings and frozen layers. With any such layers, it depends on the text alone."""

    @abstractmethod
    def run(
        self,
        hidden: Tensor,
        layout: Layout,
        start: int,
        stop: int,
        mixture: Tensor | None = None,
        row_windows: Tensor | None = None,
    ) -> Tensor:
        """Run layers `start` to `stop`. `row_windows` makes a row for each annotator from a row for each window."""


class FrozenLayers:
    """Runs the frozen layers, and caches their output for the windows that every epoch reads."""

    def __init__(self, encoder: Encoder, hardware: Hardware) -> None:
        self._encoder, self._hardware = encoder, hardware
        encoder.store_frozen_as(hardware.dtype)
        self._cache: dict[Window, Tensor] = {}

    def precompute(self, windows: Iterable[Window], megabytes: int) -> None:
        """Cache as many as fit. Rounding depends on the batch, so doing it up front lets a resumed run see the same."""
        if not self._encoder.first_adapted:
            return
        room = megabytes * 2**20 // (self._encoder.size * self._encoder.dtype.itemsize)
        wanted = list(dict.fromkeys(windows))
        fitting = [window for window in wanted if (room := room - len(window)) >= 0]
        if len(fitting) < len(wanted):
            notices.info("%d of %d texts fit the cache of %d MB", len(fitting), len(wanted), megabytes)
        progress = Progress("Frozen layers", sum(len(window) for window in fitting))
        with torch.no_grad(), self._hardware.autocast():
            for group in by_length(fitting, len, PASS_POSITIONS):
                for window, output in zip(group, self.run(group)[0], strict=True):
                    self._cache[window] = output[: len(window)].to("cpu", self._encoder.dtype, copy=True)
                    progress.advance(len(window))

    def run(self, windows: Sequence[Window]) -> tuple[Tensor, InputBatch]:
        """The frozen layers' output for some windows, and the windows as tensors."""
        inputs = InputBatch.padded(windows, self._encoder.padding_id, self._hardware.device)
        missing = [row for row, window in enumerate(windows) if window not in self._cache]
        if len(missing) == len(windows):
            return self._encoder.frozen_output(inputs.ids, inputs.layout), inputs
        nothing = torch.zeros(inputs.ids.shape[1], self._encoder.size, dtype=self._encoder.dtype)
        hidden = pad_sequence([self._cache.get(window, nothing) for window in windows], batch_first=True)
        hidden = hidden.to(self._hardware.device)
        if missing:
            hidden[missing] = self._encoder.frozen_output(inputs.ids[missing], inputs.layout[missing]).to(hidden)
        return hidden, inputs

    def run_packed(self, windows: Sequence[Window]) -> tuple[Tensor, InputBatch]:
        """The same with the windows in one row, if the encoder accepts that."""
        if not self._encoder.accepts_packed:
            return self.run(windows)
        inputs = InputBatch.packed(windows, self._hardware.device)
        if all(window in self._cache for window in windows):
            return torch.cat([self._cache[window] for window in windows])[None].to(self._hardware.device), inputs
        return self._encoder.frozen_output(inputs.ids, inputs.layout), inputs
