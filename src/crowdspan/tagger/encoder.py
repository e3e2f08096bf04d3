"""A pretrained transformer with adapters, which can be run a few layers at a time.

transformers runs all layers on one batch. Here the lower layers run once a sentence, and the batch widens to a row
for each annotator or predicate only where that condition enters.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from crowdspan.tagger.adapters import Adapter
from crowdspan.tagger.dropout import dropout
from crowdspan.tagger.settings import Settings


class Layer(nn.Module):
    """One transformer layer, frozen until `adapt` is called."""

    def __init__(self, source: Any, config: Any) -> None:
        super().__init__()
        attention = source.attention.self
        projections = (attention.query, attention.key, attention.value)
        self.query_key_value: Any = nn.Linear(config.hidden_size, 3 * config.hidden_size, device="meta")
        self.query_key_value.weight = nn.Parameter(torch.cat([projection.weight for projection in projections]))
        self.query_key_value.bias = nn.Parameter(torch.cat([projection.bias for projection in projections]))
        self.attention_out, self.attention_norm = source.attention.output.dense, source.attention.output.LayerNorm
        self.widen, self.activation = source.intermediate.dense, source.intermediate.intermediate_act_fn
        self.narrow, self.output_norm = source.output.dense, source.output.LayerNorm
        self.uses_gelu: bool = config.hidden_act == "gelu"
        self.heads: int = config.num_attention_heads
        self.attention_adapter: Adapter | None = None
        self.output_adapter: Adapter | None = None
        self.hidden_dropout = self.attention_dropout = 0.0
        self.requires_grad_(False)

    def adapt(self, settings: Settings, config: Any, *, generated: bool) -> None:
        self.hidden_dropout, self.attention_dropout = config.hidden_dropout_prob, config.attention_probs_dropout_prob
        for module in (self,) if settings.finetune else (self.attention_norm, self.output_norm):
            module.requires_grad_(True)
        if generated or not settings.finetune:
            bases = settings.annotator_size if generated else None
            self.attention_adapter = Adapter(config.hidden_size, settings.bottleneck, bases)
            self.output_adapter = Adapter(config.hidden_size, settings.bottleneck, bases)

    def forward(
        self, hidden: Tensor, padding: Tensor, mixture: Tensor | None = None, owners: Tensor | None = None
    ) -> Tensor:
        """`owners` widens the batch to those rows after attention, the last step that all annotators share."""
        attended = self.attention_out(self._attend(hidden, padding))
        if owners is not None:
            hidden, attended = hidden.index_select(0, owners), attended.index_select(0, owners)
        hidden = self.attention_norm(hidden + self._adapted(attended, self.attention_adapter, mixture))
        transformed = self.narrow(self.activation(self.widen(hidden)))
        output: Tensor = self.output_norm(hidden + self._adapted(transformed, self.output_adapter, mixture))
        return output

    def _adapted(self, values: Tensor, adapter: Adapter | None, mixture: Tensor | None) -> Tensor:
        values = dropout(values, self.hidden_dropout, self.training)
        return values if adapter is None else adapter(values, mixture)

    def _attend(self, hidden: Tensor, padding: Tensor) -> Tensor:
        rows, length, size = hidden.shape
        projected = self.query_key_value(hidden).view(rows, length, 3, self.heads, -1)
        query, key, value = projected.permute(2, 0, 3, 1, 4).contiguous().unbind()
        bias = padding.to(query.dtype)
        if hidden.device.type == "cpu":
            # The fused kernel is several times slower than plain products on a CPU in bfloat16.
            scores = torch.add(bias, query @ key.transpose(-1, -2), alpha=query.shape[-1] ** -0.5)
            context: Tensor = dropout(scores.softmax(-1), self.attention_dropout, self.training) @ value
        else:
            rate = self.attention_dropout if self.training else 0.0
            context = functional.scaled_dot_product_attention(query, key, value, bias, rate)
        return context.transpose(1, 2).reshape(rows, length, size)


class Encoder(nn.Module):
    """Layers below `first_adapted` are frozen; those from `first_conditioned` see the annotator or predicate."""

    def __init__(self, model: Any, settings: Settings, *, generated: bool = False) -> None:
        super().__init__()
        config = model.config
        self.size: int = config.hidden_size
        self.padding_id: int = config.pad_token_id or 0
        self.layers = nn.ModuleList(Layer(source, config) for source in model.encoder.layer)
        self.depth = len(self.layers)
        self.first_adapted = max(self.depth - settings.adapted_layers, 0)
        self.first_conditioned = max(self.depth - settings.conditioned_layers, self.first_adapted)
        self.embeddings = model.embeddings.requires_grad_(settings.finetune and not self.first_adapted)
        self.embeddings.dropout.p = 0.0
        self.embedding_dropout = 0.0 if self.first_adapted else config.hidden_dropout_prob
        for index, layer in enumerate(self.layers):
            if isinstance(layer, Layer) and index >= self.first_adapted:
                layer.adapt(settings, config, generated=generated and index >= self.first_conditioned)
        self.dtype = torch.float32

    def store_frozen_as(self, dtype: torch.dtype) -> None:
        """Convert the frozen matrices once, rather than at every product."""
        self.dtype = dtype
        for module in self.layers.modules():
            if isinstance(module, nn.Linear) and not module.weight.requires_grad:
                module.to(dtype)

    def frozen_output(self, ids: Tensor, padding: Tensor) -> Tensor:
        """The output of the embeddings and frozen layers. With any such layers, it depends on the text alone."""
        hidden = dropout(self.embeddings(input_ids=ids).to(self.dtype), self.embedding_dropout, self.training)
        return self.run(hidden, padding, 0, self.first_adapted)

    def run(
        self,
        hidden: Tensor,
        padding: Tensor,
        start: int,
        stop: int,
        mixture: Tensor | None = None,
        owners: Tensor | None = None,
    ) -> Tensor:
        """Run layers `start` to `stop`. `padding` is added to attention scores; `owners` widens the batch."""
        for index in range(start, stop):
            hidden = self.layers[index](hidden, padding, mixture, owners)
            if owners is not None:
                padding, owners = padding[owners], None
        return hidden
