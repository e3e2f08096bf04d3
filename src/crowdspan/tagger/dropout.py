"""Dropout. On a CPU, torch's own spends longer drawing random numbers than a layer spends on attention."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    if not training or not rate:
        return values
    if values.device.type != "cpu":
        return functional.dropout(values, rate)
    # Seeded from torch, so that one seed governs everything. Each 64-bit draw decides four values.
    bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(values.numel() // 4 + 1)
    kept = bits.view(np.uint16)[: values.numel()] >= round(rate * 2**16)
    mask = torch.from_numpy(kept.view(np.uint8)).to(values.dtype).mul_(1 / (1 - rate))
    return values * mask.view(values.shape)


def word_dropout(vectors: Tensor, rate: float, training: bool) -> Tensor:
    """The paper's sequential dropout: whole vectors become zero, and the rest are not rescaled."""
    if not training or not rate:
        return vectors
    return vectors * (torch.rand(*vectors.shape[:-1], 1, device=vectors.device) >= rate).to(vectors.dtype)
