"""Cutting prediction into passes through the network, and spreading those over the cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import TypeVar

import torch

from crowdspan.tagger.batches import by_length
from crowdspan.tagger.pieces import Window

T = TypeVar("T")

# Small enough on a CPU for a layer's activations to stay in the core's cache.
_CPU_PASS, _GPU_PASS = 768, 16384
# torch's thread count belongs to the whole process.
_THREAD_COUNT = Lock()


def run_passes(
    run: Callable[[list[Window]], T], windows: Sequence[Window], device: torch.device
) -> list[tuple[list[Window], T]]:
    """Groups of windows, each with what `run` gives for it."""
    if device.type != "cpu":
        return [(group, run(group)) for group in by_length(windows, _length, _GPU_PASS)]
    groups = list(by_length(windows, _length, _CPU_PASS))
    with _THREAD_COUNT:
        cores = torch.get_num_threads()
        if cores == 1 or len(groups) < 2 * cores:
            return [(group, run(group)) for group in groups]
        # A pass to each core beats splitting every small product between them, as no core waits for another.
        pool = ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,))
        try:
            return list(zip(groups, pool.map(run, groups), strict=True))
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(cores)


def _length(window: Window) -> int:
    return len(window.ids)
