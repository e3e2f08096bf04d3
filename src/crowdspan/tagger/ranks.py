"""Training in several processes under torchrun. Each takes a share of every batch, so a step is the same step."""

import os
from collections.abc import Iterable, Sequence
from typing import TypeVar

import torch
from torch import distributed, nn

T = TypeVar("T")


class Ranks:
    def __init__(self, device: torch.device) -> None:
        self.count = int(os.environ.get("WORLD_SIZE", "1"))
        self.own = int(os.environ.get("RANK", "0")) if self.count > 1 else 0
        if self.count > 1 and not distributed.is_initialized():
            if device.type == "cuda":
                torch.cuda.set_device(device)
            distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")

    @property
    def leads(self) -> bool:
        """Only the first process writes files."""
        return self.own == 0

    def share(self, batch: Sequence[T]) -> Sequence[T]:
        return batch[self.own :: self.count]

    def sum_gradients(self, parameters: Iterable[nn.Parameter]) -> None:
        if self.count == 1:
            return
        parameters = list(parameters)
        flat = torch.cat([(torch.zeros_like(p) if p.grad is None else p.grad).flatten() for p in parameters])
        distributed.all_reduce(flat)
        for parameter, gradient in zip(parameters, torch.split(flat, [p.numel() for p in parameters]), strict=True):
            parameter.grad = gradient.view_as(parameter)

    def agreed(self, value: T) -> T:
        """The first process's value, so that all make the same decision."""
        box = [value]
        if self.count > 1:
            distributed.broadcast_object_list(box)
        return box[0]
