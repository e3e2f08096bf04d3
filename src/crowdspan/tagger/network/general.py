"""Any other encoder, run through transformers' own modules, with one adapter after each adapted layer.

transformers has no way to run only some layers. So the whole model is called, which prepares the masks and position
embeddings that its family needs, while each layer's `forward` is wrapped to skip the layers outside a range.
"""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import torch
from torch import Tensor, nn

from crowdspan.errors import CrowdspanError
from crowdspan.tagger.network.encoder import Encoder
from crowdspan.tagger.network.inputs import Layout
from crowdspan.tagger.network.layers import Adapter
from crowdspan.tagger.settings import Settings


@dataclass(frozen=True)
class _LayerRange:
    """The layers to run. `hidden`, if given, replaces the input of the first."""

    start: int
    stop: int
    hidden: Tensor | None = None
    mixture: Tensor | None = None


class _EndOfRange(Exception):
    """Carries the hidden states out of the model's loop over its layers."""


# Not an attribute, because several threads may run one encoder at once.
_RANGE: ContextVar[_LayerRange] = ContextVar("layer range")


def layers_of(model: Any) -> nn.ModuleList:
    """The model's list of transformer layers, whatever its family calls it."""
    depth = getattr(model.config, "num_hidden_layers", None)
    for module in model.modules():
        if isinstance(module, nn.ModuleList) and len(module) == depth:
            return module
    raise _unsupported(model, "it has no list of separate layers")


class GeneralEncoder(Encoder):
    def __init__(self, model: Any, settings: Settings, *, generated: bool = False) -> None:
        layers = layers_of(model)
        super().__init__(model.config, settings)
        self.model = model.requires_grad_(settings.finetune and not self.first_adapted)
        layers[self.depth :].requires_grad_(False)
        self.output_adapter = nn.ModuleDict()
        # How many values a layer returns, or 0 if it returns a bare tensor. The first real pass shows that.
        self._returned = 0
        for index, layer in enumerate(layers):
            layer.forward = partial(self._run_layer, index, layer.forward)
        self._check()
        for index in range(self.first_adapted, self.depth):
            for module in layers[index].modules():
                if settings.finetune or "Norm" in type(module).__name__:
                    module.requires_grad_(True)
            is_generated = generated and index >= self.first_conditioned
            if is_generated or not settings.finetune:
                bases = settings.annotator_size if is_generated else None
                self.output_adapter[str(index)] = Adapter(self.size, settings.bottleneck, bases)

    def transformer_layers(self) -> nn.ModuleList:
        return layers_of(self.model)

    def train(self, mode: bool = True) -> Self:
        """Only the adapted layers have dropout, so that the output of the others can be cached."""
        super().train(mode)
        self.model.eval()
        self.transformer_layers()[self.first_adapted :].train(mode)
        return self

    def frozen_output(self, ids: Tensor, layout: Layout) -> Tensor:
        return self._call_model(ids, layout, _LayerRange(0, self.first_adapted))

    def run(
        self,
        hidden: Tensor,
        layout: Layout,
        start: int,
        stop: int,
        mixture: Tensor | None = None,
        row_windows: Tensor | None = None,
    ) -> Tensor:
        if row_windows is not None:
            hidden, layout = hidden.index_select(0, row_windows), layout[row_windows]
        if start == stop:
            return hidden
        any_ids = torch.zeros_like(hidden[..., 0], dtype=torch.long)
        return self._call_model(any_ids, layout, _LayerRange(start, stop, hidden.float(), mixture))

    def _call_model(self, ids: Tensor, layout: Layout, layers: _LayerRange) -> Tensor:
        token = _RANGE.set(layers)
        try:
            hidden: Tensor = self.model(input_ids=ids, attention_mask=layout.mask())[0].to(self.dtype)
        except _EndOfRange as end:
            hidden = end.args[0]
        finally:
            _RANGE.reset(token)
        return hidden

    def _run_layer(self, index: int, forward: Callable[..., Any], hidden: Tensor, *args: Any, **kwargs: Any) -> Any:
        layers = _RANGE.get()
        # Dropped layers pass their input on, so that a model's last normalisation still runs.
        if index == layers.stop < self.depth:
            raise _EndOfRange(hidden)
        if not layers.start <= index < self.depth:
            return (hidden, *[None] * (self._returned - 1)) if self._returned else hidden
        if index == layers.start and layers.hidden is not None:
            hidden = layers.hidden
        output = forward(hidden, *args, **kwargs)
        self._returned = 0 if isinstance(output, Tensor) else len(output)
        hidden = output[0] if self._returned else output
        if str(index) in self.output_adapter:
            # Where layers normalise their input, hidden states grow huge, so the adapter sees them at unit scale.
            scale = (hidden.float().square().mean(-1, keepdim=True) + 1e-6).sqrt()
            hidden = self.output_adapter[str(index)](hidden / scale, layers.mixture) * scale
        return (hidden, *output[1:]) if self._returned else hidden

    def _check(self) -> None:
        """Refuse a model whose layers pass each other more than hidden states, since ranges would be wrong for it."""
        ids, layout = torch.arange(4, 9)[None], Layout(torch.zeros(1, 1, 1, 5))
        try:
            with torch.no_grad():
                whole = self._call_model(ids, layout, _LayerRange(0, self.depth))
                hidden = self._call_model(ids, layout, _LayerRange(0, 0))
                hidden = self.run(self.run(hidden, layout, 0, 1), layout, 1, self.depth)
        except (TypeError, ValueError, RuntimeError, IndexError) as error:
            raise _unsupported(self.model, str(error).splitlines()[0]) from error
        if hidden.shape != (1, 5, self.size) or not torch.allclose(hidden, whole, atol=1e-4):
            raise _unsupported(self.model, "its layers cannot be run one at a time")


def _unsupported(model: Any, cause: str) -> CrowdspanError:
    return CrowdspanError(
        f"cannot train on this {model.config.model_type} encoder: {cause}; "
        "choose another, such as one of the BERT, RoBERTa, ModernBERT, DistilBERT, DeBERTa or ELECTRA families"
    )
