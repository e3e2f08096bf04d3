"""The BERT-BiLSTM-CRF tagger of Zhang et al. 2022, with each way that an annotator can enter it."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from crowdspan.sequence.tags import TagSet
from crowdspan.tagger.batches import Inputs
from crowdspan.tagger.crf import CRF
from crowdspan.tagger.encoder import Encoder
from crowdspan.tagger.head import Head, emission_layer, vectors_at
from crowdspan.tagger.settings import Settings

# Where the annotator's vector acts: nowhere, on the adapters, on the tag scores, or beside the last hidden layer.
CONDITIONS = ("none", "adapter", "bias", "concat")


class Network(nn.Module):
    """The table of annotators has one more row than there are annotators: the expert's, which starts at zero."""

    def __init__(self, model: Any, tags: TagSet, settings: Settings, condition: str, annotators: int) -> None:
        super().__init__()
        self.condition = condition
        self.encoder = Encoder(model, settings, generated=condition == "adapter")
        self.head = Head(self.encoder.size, settings)
        self.emit = emission_layer(settings.mlp_size, len(tags))
        self.crf = CRF(tags, constrained=settings.constrained)
        width = {"none": 0, "bias": len(tags)}.get(condition, settings.annotator_size)
        table = torch.randn(annotators + 1, width) * (1.0 if condition == "adapter" else 0.01)
        table[-1] = 0
        self.annotators = nn.Parameter(table, requires_grad=condition != "none")
        # A linear layer over [hidden; annotator] is the sum of two, and this way the hidden part runs once.
        self.annotator_emit = nn.Linear(width, len(tags), bias=False) if condition == "concat" else nn.Identity()

    def annotator_vectors(self, blends: Sequence[Mapping[int, float]]) -> Tensor:
        """For each row, the weighted sum of some annotators' embeddings."""
        shares = torch.zeros(len(blends), len(self.annotators))
        for row, blend in zip(shares, blends, strict=True):
            row[list(blend)] = torch.tensor(list(blend.values()), dtype=torch.float32)
        with torch.autocast(self.annotators.device.type, enabled=False):
            return shares.to(self.annotators.device) @ self.annotators

    def forward(self, frozen: Tensor, inputs: Inputs, annotators: Tensor, owners: Tensor | None = None) -> Tensor:
        """Tag scores for each row, from the frozen layers' output.

        `owners` gives each row's window, and `annotators` its vector. Without `owners` there is a row a window, and
        one vector may serve them all.
        """
        encoder, layout = self.encoder, inputs.layout
        pieces, ranks, lengths = inputs.pieces, inputs.ranks, inputs.lengths
        if self.condition == "adapter":
            hidden = encoder.run(frozen, layout, encoder.first_adapted, encoder.first_conditioned)
            mixture = annotators.softmax(1)
            hidden = encoder.run(hidden, layout, encoder.first_conditioned, encoder.depth, mixture, owners)
            if owners is not None:
                pieces, ranks, lengths, owners = pieces[owners], ranks[owners], lengths[owners], None
        else:
            hidden = encoder.run(frozen, layout, encoder.first_adapted, encoder.depth)
        features = self.head(vectors_at(hidden, pieces), ranks, lengths)
        with torch.autocast(features.device.type, enabled=False):
            emissions: Tensor = self.emit(features.float())
            if owners is not None:
                emissions = emissions.index_select(0, owners)
            if self.condition in ("bias", "concat"):
                emissions = emissions + self.annotator_emit(annotators)[:, None]
        return emissions


def trained_weights(module: nn.Module) -> dict[str, nn.Parameter]:
    return {name: parameter for name, parameter in module.named_parameters() if parameter.requires_grad}
