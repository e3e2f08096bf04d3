"""Words and names as 64-bit numbers, so that features are array arithmetic."""

from functools import lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

ODD = np.uint64(0x9E3779B97F4A7C15)


@lru_cache(maxsize=1 << 17)
def hash_of(text: str) -> int:
    """The same number on every machine and in every run, unlike `hash`."""
    return int.from_bytes(blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest(), "little")


def hashes_of(texts: list[str]) -> Hashes:
    return np.array([hash_of(text) for text in texts], dtype=np.uint64)


def joined(first: Hashes, second: NDArray[Any]) -> Hashes:
    """A hash for each pair. The second of it may be a small integer."""
    return (first ^ (first >> np.uint64(31))) * ODD + second.astype(np.uint64, copy=False)
