"""How windows lie in a batch: a padded row each, or end to end in one row, which wastes nothing on padding."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby

import torch
from torch import Tensor


@dataclass(frozen=True)
class Layout:
    """Padded rows have a `bias` for attention's scores. A packed row has `blocks`: (windows, length) of equal ones."""

    bias: Tensor | None = None
    blocks: tuple[tuple[int, int], ...] = ()

    @classmethod
    def packed(cls, lengths: Iterable[int]) -> "Layout":
        return cls(blocks=tuple((len(list(same)), length) for length, same in groupby(lengths)))

    def __getitem__(self, rows: Tensor | list[int]) -> "Layout":
        if self.bias is None:
            raise TypeError("packed windows have no rows to choose from")
        return Layout(self.bias[rows])

    def by_window(self, step: Callable[[Tensor], Tensor], values: Tensor) -> Tensor:
        """Apply a step that needs a row for each window, as attention does."""
        if not self.blocks:
            return step(values)
        parts = torch.split(values[0], [windows * length for windows, length in self.blocks])
        results = (step(torch.unflatten(part, 0, block)) for part, block in zip(parts, self.blocks, strict=True))
        return torch.cat([result.flatten(0, 1) for result in results])[None]
