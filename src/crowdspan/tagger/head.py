"""The layers above the encoder: from word pieces to units, then a BiLSTM and an MLP."""

import math

import torch
from torch import Tensor, nn

from crowdspan.sequence.tags import OUTSIDE
from crowdspan.tagger.dropout import word_dropout
from crowdspan.tagger.pieces import MAX_RANK
from crowdspan.tagger.settings import Settings


def vectors_at(hidden: Tensor, positions: Tensor) -> Tensor:
    """`hidden[row, positions[row, i]]`, by a route whose gradient is quick and always added in the same order."""
    rows, length, size = hidden.shape
    flat = positions + length * torch.arange(rows, device=hidden.device)[:, None]
    return hidden.reshape(-1, size).index_select(0, flat.flatten()).view(*positions.shape, size)


def emission_layer(size: int, tags: int) -> nn.Linear:
    """The layer that scores tags. It starts out knowing that most tags are O, so that no steps go on learning that."""
    layer = nn.Linear(size, tags)
    with torch.no_grad():
        layer.bias[OUTSIDE] += math.log(tags) + 1
    return layer


class Head(nn.Module):
    def __init__(self, size: int, settings: Settings) -> None:
        super().__init__()
        self.word_dropout = settings.word_dropout
        # Tells apart the units that share one word piece. Most have rank 0, which adds nothing.
        self.rank = nn.Embedding(MAX_RANK + 1, size, padding_idx=0)
        # Two LSTMs on padded rows, since packed sequences miss the fast CPU kernel.
        self.rightward = nn.LSTM(size, settings.lstm_size, batch_first=True)
        self.leftward = nn.LSTM(size, settings.lstm_size, batch_first=True)
        self.mlp = nn.Linear(2 * settings.lstm_size, settings.mlp_size)

    def forward(self, vectors: Tensor, ranks: Tensor, lengths: Tensor) -> Tensor:
        """A feature vector for each unit, from the encoder's vector for it."""
        vectors = word_dropout(vectors + self.rank(ranks).to(vectors.dtype), self.word_dropout, self.training)
        positions = torch.arange(vectors.shape[1], device=vectors.device)
        mirrored = torch.where(positions < lengths[:, None], lengths[:, None] - 1 - positions, positions)
        rightward = self.rightward(vectors)[0]
        leftward = vectors_at(self.leftward(vectors_at(vectors, mirrored))[0], mirrored)
        return torch.tanh(self.mlp(torch.cat([rightward, leftward], 2)))
