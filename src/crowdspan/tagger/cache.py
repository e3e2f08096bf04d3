"""Feeding windows to a network, with the frozen layers' output kept for those that come round each epoch."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from crowdspan.errors import notices
from crowdspan.tagger.batches import Inputs, by_length
from crowdspan.tagger.encoder import Encoder
from crowdspan.tagger.hardware import Hardware
from crowdspan.tagger.pieces import Window
from crowdspan.tagger.progress import Progress

# Positions in one pass through the network. More is no faster on a CPU, and this bounds memory on long texts.
PASS_SIZE = 3072


class FrozenLayers:
    def __init__(self, encoder: Encoder, hardware: Hardware) -> None:
        self._encoder, self._hardware = encoder, hardware
        self._kept: dict[Window, Tensor] = {}

    def keep(self, windows: Iterable[Window], megabytes: int) -> None:
        """Compute as many as fit, all now: rounding depends on the batch, and a resumed run must see the same."""
        if not self._encoder.first_adapted:
            return
        room = megabytes * 2**20 // (self._encoder.size * self._encoder.dtype.itemsize)
        wanted = list(dict.fromkeys(windows))
        fitting = [window for window in wanted if (room := room - len(window.ids)) >= 0]
        if len(fitting) < len(wanted):
            notices.info("%d of %d texts fit the cache of %d MB", len(fitting), len(wanted), megabytes)
        progress = Progress("Frozen layers", sum(len(window.ids) for window in fitting))
        with torch.no_grad(), self._hardware.products():
            for group in by_length(fitting, lambda window: len(window.ids), PASS_SIZE):
                for window, output in zip(group, self.run(group)[0], strict=True):
                    self._kept[window] = output[: len(window.ids)].to("cpu", self._encoder.dtype, copy=True)
                    progress.advance(len(window.ids))

    def run(self, windows: Sequence[Window]) -> tuple[Tensor, Inputs]:
        """The frozen layers' output for some windows, and the windows as tensors."""
        inputs = Inputs.of(windows, self._encoder.padding_id, self._hardware.device)
        missing = [row for row, window in enumerate(windows) if window not in self._kept]
        if len(missing) == len(windows):
            return self._encoder.frozen_output(inputs.ids, inputs.layout), inputs
        nothing = torch.zeros(inputs.ids.shape[1], self._encoder.size, dtype=self._encoder.dtype)
        hidden = pad_sequence([self._kept.get(window, nothing) for window in windows], batch_first=True)
        hidden = hidden.to(self._hardware.device)
        if missing:
            hidden[missing] = self._encoder.frozen_output(inputs.ids[missing], inputs.layout[missing]).to(hidden)
        return hidden, inputs

    def run_packed(self, windows: Sequence[Window]) -> tuple[Tensor, Inputs]:
        """The same with the windows in one row."""
        inputs = Inputs.packed(windows, self._hardware.device)
        if all(window in self._kept for window in windows):
            return torch.cat([self._kept[window] for window in windows])[None].to(self._hardware.device), inputs
        return self._encoder.frozen_output(inputs.ids, inputs.layout), inputs
