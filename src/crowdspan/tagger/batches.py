"""Training examples, and grouping them into padded tensors with little waste."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from crowdspan.tagger.layout import Layout
from crowdspan.tagger.pieces import Window

T = TypeVar("T")
_MASKED = -1e4


@dataclass(frozen=True)
class Row:
    """What a window should be tagged as under one condition: tag paths, each with its weight in the loss."""

    paths: NDArray[np.int16]
    weights: NDArray[np.float32]
    annotators: Mapping[int, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Example:
    window: Window
    rows: tuple[Row, ...]

    @property
    def weight(self) -> float:
        return sum(float(row.weights.sum()) for row in self.rows)


@dataclass(frozen=True)
class Inputs:
    """Some windows, either a padded row each or packed into one row. `pieces` and `ranks` always have a row each."""

    ids: Tensor
    layout: Layout
    pieces: Tensor
    ranks: Tensor
    lengths: Tensor

    @classmethod
    def of(cls, windows: Sequence[Window], padding_id: int, device: torch.device) -> "Inputs":
        ids = _padded([window.ids for window in windows], padding_id)
        is_padding = np.arange(ids.shape[1]) >= np.array([len(window.ids) for window in windows])[:, None]
        layout = Layout(torch.from_numpy(is_padding[:, None, None, :] * np.float32(_MASKED)).to(device))
        return cls(torch.from_numpy(ids).to(device), layout, *_units(windows, [0] * len(windows), device))

    @classmethod
    def packed(cls, windows: Sequence[Window], device: torch.device) -> "Inputs":
        ids = torch.from_numpy(np.concatenate([window.ids for window in windows])[None]).to(device)
        lengths = [len(window.ids) for window in windows]
        return cls(ids, Layout.packed(lengths), *_units(windows, accumulate(lengths[:-1], initial=0), device))


def _units(windows: Sequence[Window], starts: Iterable[int], device: torch.device) -> Iterator[Tensor]:
    arrays = (
        _padded([window.pieces + start for window, start in zip(windows, starts, strict=True)]),
        _padded([window.ranks for window in windows]),
        np.array([len(window.pieces) for window in windows], dtype=np.int64),
    )
    return (torch.from_numpy(array).to(device) for array in arrays)


@dataclass(frozen=True)
class Targets:
    """The rows of some examples: each row's window, and each path's row."""

    owners: Tensor
    paths: Tensor
    rows: Tensor
    weights: Tensor

    @classmethod
    def of(cls, examples: Sequence[Example], device: torch.device) -> "Targets":
        rows = [row for example in examples for row in example.rows]
        arrays = (
            np.repeat(np.arange(len(examples)), [len(example.rows) for example in examples]),
            _padded([path for row in rows for path in row.paths]),
            np.repeat(np.arange(len(rows)), [len(row.weights) for row in rows]),
            np.concatenate([row.weights for row in rows]),
        )
        return cls(*(torch.from_numpy(array).to(device) for array in arrays))


def shuffled_batches(
    examples: Sequence[Example], size: int, unit: str, random: np.random.Generator
) -> list[list[Example]]:
    """Batches of about `size` sentences or annotations, of similar length, in random order."""
    lengths = np.array([len(example.window.ids) for example in examples])
    # The jitter lets a sentence meet other neighbours each epoch.
    order = np.argsort(lengths * random.uniform(0.95, 1.05, len(examples)), kind="stable")
    sizes = np.array([examples[index].weight if unit == "annotations" else 1.0 for index in order])
    # The count depends on the total alone, so every epoch has the same number of steps.
    count = batch_count(examples, size, unit)
    numbers = ((np.cumsum(sizes) - sizes) * count / sizes.sum() + 1e-9).astype(int)
    batches = [[examples[index] for index in part] for part in np.split(order, np.flatnonzero(np.diff(numbers)) + 1)]
    return [batches[index] for index in random.permutation(len(batches))]


def batch_count(examples: Sequence[Example], size: int, unit: str) -> int:
    total = sum(example.weight for example in examples) if unit == "annotations" else len(examples)
    return max(1, min(round(total / size), len(examples)))


def by_length(
    things: Sequence[T], length: Callable[[T], int], budget: int, rows: Callable[[T], int] = lambda _: 1
) -> Iterator[list[T]]:
    """Groups of similar length, each of at most `budget` padded positions unless one thing alone is larger."""
    group: list[T] = []
    count = used = 0
    for thing in sorted(things, key=length):
        padded = (count + rows(thing)) * length(thing)
        used += rows(thing) * length(thing)
        if group and (padded > budget or padded - used > budget // 8):
            yield group
            group, count, used = [], 0, rows(thing) * length(thing)
        group.append(thing)
        count += rows(thing)
    if group:
        yield group


def _padded(arrays: Sequence[NDArray[np.integer[Any]]], filler: int = 0) -> NDArray[np.int64]:
    padded = np.full((len(arrays), max(map(len, arrays))), filler, dtype=np.int64)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return padded
