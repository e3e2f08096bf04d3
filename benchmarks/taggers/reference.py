"""The annotator adapter written the plain way, as the yardstick for the tuned one's speed and arithmetic.

It is transformers' own BertModel, with a row for each annotation, a packed BiLSTM and a CRF in log space.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from crowdspan.tagger.settings import Settings
from crowdspan.tagger.training.examples import TagPaths
from crowdspan.tagger.windows import MAX_RANK, Window


class PlainAdapter(nn.Module):
    def __init__(self, size: int, bottleneck: int, bases: tuple[int, ...]) -> None:
        super().__init__()
        self.down_weight = nn.Parameter(torch.randn(*bases, bottleneck, size) * 1e-3)
        self.down_bias = nn.Parameter(torch.zeros(*bases, bottleneck))
        self.up_weight = nn.Parameter(torch.randn(*bases, size, bottleneck) * 1e-3)
        self.up_bias = nn.Parameter(torch.zeros(*bases, size))

    def forward(self, hidden: Tensor, mixture: Tensor) -> Tensor:
        if self.down_weight.dim() == 2:
            middle = functional.gelu(functional.linear(hidden, self.down_weight, self.down_bias))
            return hidden + functional.linear(middle, self.up_weight, self.up_bias)
        down, down_bias, up, up_bias = (torch.tensordot(mixture, weight, 1) for weight in self.parameters())
        middle = functional.gelu(hidden @ down.mT + down_bias[:, None])
        return hidden + middle @ up.mT + up_bias[:, None]


class PlainTagger(nn.Module):
    def __init__(self, bert: Any, tags: int, annotators: int, settings: Settings) -> None:
        super().__init__()
        size, layers = bert.config.hidden_size, bert.encoder.layer
        self.bert, self.word_dropout = bert.requires_grad_(False), settings.word_dropout
        self.adapters = nn.ModuleList()
        for depth, layer in enumerate(layers):
            bases = (settings.annotator_size,) if depth >= len(layers) - settings.conditioned_layers else ()
            for block in (layer.attention.output, layer.output):
                adapter = PlainAdapter(size, settings.bottleneck, bases)
                self.adapters.append(adapter)
                block.LayerNorm.requires_grad_(True)
                block.dropout.register_forward_hook(lambda _, __, output, own=adapter: own(output, self.mixture))
        self.annotators = nn.Parameter(torch.randn(annotators + 1, settings.annotator_size))
        self.rank = nn.Embedding(MAX_RANK + 1, size, padding_idx=0)
        self.lstm = nn.LSTM(size, settings.lstm_size, batch_first=True, bidirectional=True)
        self.mlp, self.emit = nn.Linear(2 * settings.lstm_size, settings.mlp_size), nn.Linear(settings.mlp_size, tags)
        self.transitions = nn.Parameter(torch.zeros(tags, tags))
        self.start, self.end = nn.Parameter(torch.zeros(tags)), nn.Parameter(torch.zeros(tags))

    def emissions(self, windows: Sequence[Window], annotators: Sequence[Mapping[int, float]]) -> Tensor:
        vectors = [sum(share * self.annotators[index] for index, share in own.items()) for own in annotators]
        self.mixture = torch.stack(vectors).softmax(1)
        ids = _padded([window.ids for window in windows])
        mask = _padded([torch.ones(len(window.ids)) for window in windows])
        hidden = self.bert(input_ids=ids, attention_mask=mask).last_hidden_state
        units = hidden[torch.arange(len(windows))[:, None], _padded([window.pieces for window in windows])]
        units = units + self.rank(_padded([window.ranks for window in windows]))
        if self.training:
            units = units * (torch.rand(*units.shape[:2], 1) >= self.word_dropout)
        lengths = torch.tensor([len(window.pieces) for window in windows])
        states = pad_packed_sequence(self.lstm(pack_padded_sequence(units, lengths, True, False))[0], True)[0]
        return self.emit(self.mlp(states).tanh()).float()

    def forward(self, batch: Sequence[tuple[Window, TagPaths]]) -> Tensor:
        """The mean loss of some rows."""
        emissions = self.emissions([window for window, _ in batch], [row.annotators for _, row in batch])
        lengths = torch.tensor([len(window.pieces) for window, _ in batch])
        forward = self.start + emissions[:, 0]
        for position in range(1, emissions.shape[1]):
            advanced = (forward[:, :, None] + self.transitions).logsumexp(1) + emissions[:, position]
            forward = torch.where(position < lengths[:, None], advanced, forward)
        partitions = (forward + self.end).logsumexp(1)
        losses = []
        for (_, row), scores, partition in zip(batch, emissions.unbind(), partitions, strict=True):
            for path, weight in zip(torch.tensor(row.paths).long(), row.weights.tolist(), strict=True):
                score = scores[torch.arange(len(path)), path].sum() + self.transitions[path[:-1], path[1:]].sum()
                losses.append(weight * (partition - score - self.start[path[0]] - self.end[path[-1]]))
        return torch.stack(losses).sum() / len(batch)


def _padded(rows: Sequence[Any]) -> Tensor:
    return pad_sequence([torch.as_tensor(row) for row in rows], batch_first=True)
