"""A router on disk: `router.json` says what it is, and `router.npz` holds plain arrays."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdspan.errors import CrowdspanError
from crowdspan.files import read_manifest, write_manifest

Arrays = dict[str, NDArray[Any]]

MANIFEST = "router.json"
_ARRAYS = "router.npz"
_KIND = "crowdspan router"
_VERSION = 1


def nested(**parts: Mapping[str, NDArray[Any]]) -> Arrays:
    """Several sets of arrays as one, each under its own name."""
    return {f"{name}.{key}": array for name, arrays in parts.items() for key, array in arrays.items()}


def part(arrays: Mapping[str, NDArray[Any]], name: str) -> Arrays:
    """One of the sets that `nested` joined."""
    return {key.removeprefix(f"{name}."): array for key, array in arrays.items() if key.startswith(f"{name}.")}


def write(folder: Path, settings: Mapping[str, Any], arrays: Arrays) -> None:
    np.savez_compressed(folder / _ARRAYS, **arrays)  # type: ignore[arg-type]
    checksum = zlib.crc32((folder / _ARRAYS).read_bytes())
    write_manifest(folder / MANIFEST, {**settings, "checksum": checksum}, kind=_KIND, version=_VERSION)


def read(folder: Path) -> tuple[dict[str, Any], Arrays]:
    settings = read_manifest(folder / MANIFEST, kind=_KIND, newest=_VERSION)
    try:
        if zlib.crc32((folder / _ARRAYS).read_bytes()) != settings.get("checksum"):
            raise damaged(folder, f"{_ARRAYS} is not the file that was saved with {MANIFEST}")
        with np.load(folder / _ARRAYS, allow_pickle=False) as stored:
            return settings, dict(stored)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise damaged(folder, f"{_ARRAYS} cannot be read: {error}") from error


def damaged(folder: Path, cause: str) -> CrowdspanError:
    return CrowdspanError(f"the router in {folder} is damaged ({cause}); restore it from a copy or fit it again")
