"""The BERT layer written out, with two adapters, for the families that share it.

Unlike transformers' own, it takes packed windows, shares attention between annotators, and can run in int8.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from crowdspan.tagger.network.encoder import Encoder
from crowdspan.tagger.network.inputs import Layout
from crowdspan.tagger.network.layers import Adapter, dropout
from crowdspan.tagger.settings import Settings

_FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert")


def has_bert_layers(config: Any) -> bool:
    return config.model_type in _FAMILIES and getattr(config, "position_embedding_type", "absolute") == "absolute"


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
        self, hidden: Tensor, layout: Layout, mixture: Tensor | None = None, row_windows: Tensor | None = None
    ) -> Tensor:
        """`row_windows` repeats rows after attention, which is the last step that all annotators share."""
        context = layout.by_window(partial(self._attend, bias=layout.bias), self.query_key_value(hidden))
        attended = self.attention_out(context)
        if row_windows is not None:
            hidden, attended = hidden.index_select(0, row_windows), attended.index_select(0, row_windows)
        hidden = self.attention_norm(hidden + self._adapted(attended, self.attention_adapter, mixture))
        transformed = self.narrow(self.activation(self.widen(hidden)))
        output: Tensor = self.output_norm(hidden + self._adapted(transformed, self.output_adapter, mixture))
        return output

    def _adapted(self, values: Tensor, adapter: Adapter | None, mixture: Tensor | None) -> Tensor:
        values = dropout(values, self.hidden_dropout, self.training)
        return values if adapter is None else adapter(values, mixture)

    def _attend(self, projected: Tensor, bias: Tensor | None) -> Tensor:
        bias = None if bias is None else bias.to(projected.dtype)
        by_head = torch.unflatten(projected, 2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        rate = self.attention_dropout if self.training else 0.0
        # On a CPU, plain products are several times faster than the fused kernel in bfloat16, and with dropout.
        if projected.device.type == "cpu" and (self.training or projected.dtype == torch.bfloat16):
            query, key, value = by_head.contiguous().unbind()
            products, scale = query @ key.transpose(-1, -2), query.shape[-1] ** -0.5
            scores = products.mul_(scale) if bias is None else torch.add(bias, products, alpha=scale)
            context: Tensor = dropout(scores.softmax(-1), rate, self.training) @ value
        else:
            query, key, value = by_head.unbind()
            context = functional.scaled_dot_product_attention(query, key, value, bias, rate)
        return context.transpose(1, 2).flatten(2)


class BertEncoder(Encoder):
    accepts_packed = True

    def __init__(self, model: Any, settings: Settings, *, generated: bool = False) -> None:
        config = model.config
        super().__init__(config, settings)
        self.layers = nn.ModuleList(Layer(source, config) for source in model.encoder.layer[: self.depth])
        self.embeddings = model.embeddings.requires_grad_(settings.finetune and not self.first_adapted)
        self.embeddings.dropout.p = 0.0
        self.embedding_dropout = 0.0 if self.first_adapted else config.hidden_dropout_prob
        for index, layer in enumerate(self.layers):
            if isinstance(layer, Layer) and index >= self.first_adapted:
                layer.adapt(settings, config, generated=generated and index >= self.first_conditioned)

    def transformer_layers(self) -> nn.ModuleList:
        return self.layers

    def frozen_output(self, ids: Tensor, layout: Layout) -> Tensor:
        hidden = dropout(layout.by_window(self.embeddings, ids).to(self.dtype), self.embedding_dropout, self.training)
        return self.run(hidden, layout, 0, self.first_adapted)

    def run(
        self,
        hidden: Tensor,
        layout: Layout,
        start: int,
        stop: int,
        mixture: Tensor | None = None,
        row_windows: Tensor | None = None,
    ) -> Tensor:
        for index in range(start, stop):
            hidden = self.layers[index](hidden, layout, mixture, row_windows)
            if row_windows is not None:
                layout, row_windows = layout[row_windows], None
        return hidden
