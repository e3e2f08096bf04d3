"""Bottleneck adapters (Houlsby et al. 2019), plain or generated from an annotator (Zhang et al. 2022, equation 4)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_INITIAL_SCALE = 1e-3


class Adapter(nn.Module):
    """With `bases`, each weight is a mixture of that many, chosen row by row."""

    def __init__(self, size: int, bottleneck: int, bases: int | None = None) -> None:
        super().__init__()
        self.generated = bases is not None
        front = () if bases is None else (bases,)
        self.down_weight = nn.Parameter(torch.randn(*front, bottleneck, size) * _INITIAL_SCALE)
        self.down_bias = nn.Parameter(torch.zeros(*front, bottleneck))
        self.up_weight = nn.Parameter(torch.randn(*front, size, bottleneck) * _INITIAL_SCALE)
        self.up_bias = nn.Parameter(torch.zeros(*front, size))

    def forward(self, hidden: Tensor, mixture: Tensor | None) -> Tensor:
        """`mixture` has a row of weights over the bases for each row of `hidden`, or one row for all."""
        weights: list[Tensor] = [self.down_weight, self.down_bias, self.up_weight, self.up_bias]
        if self.generated and mixture is not None:
            weights = [(mixture @ weight.flatten(1)).view(-1, *weight.shape[1:]) for weight in weights]
            if len(mixture) == 1:
                weights = [weight[0] for weight in weights]
        middle = functional.gelu(_project(hidden, weights[0], weights[1]))
        return hidden + _project(middle, weights[2], weights[3])


def _project(hidden: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    if weight.dim() == 2:
        return functional.linear(hidden, weight, bias)
    # Weight first, so that its gradient comes out in the generator's own layout and needs no transposed copy.
    return torch.bmm(weight, hidden.transpose(1, 2)).transpose(1, 2).contiguous() + bias[:, None]
