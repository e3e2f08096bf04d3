"""Keeping a fitted model as JSON with its arrays in one .npz file beside it. Nothing is pickled."""

import hashlib
import io
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args, get_type_hints

import numpy as np

from crowdspan.errors import CrowdspanError
from crowdspan.files import read_manifest, whole_file, write_manifest

_MANIFEST, _ARRAYS = "crowd-model.json", "crowd-model.npz"
_KIND, _VERSION = "crowd model", 1
_Model = TypeVar("_Model")


def save_parts(model: object, folder: Path) -> None:
    """Write a dataclass of numbers, tuples, mappings, arrays and other such dataclasses."""
    arrays: dict[str, Any] = {}

    def described(value: object) -> object:
        if isinstance(value, np.ndarray):
            arrays[name := str(len(arrays))] = value
            return {"array": name}
        if is_dataclass(value):
            return {part.name: described(getattr(value, part.name)) for part in fields(value)}
        return {key: described(part) for key, part in value.items()} if isinstance(value, Mapping) else value

    description = described(model)
    with whole_file(folder / _ARRAYS) as draft:
        np.savez_compressed(draft, **arrays)
        digest = hashlib.sha256(draft.read_bytes()).hexdigest()
    write_manifest(folder / _MANIFEST, {"arrays_sha256": digest, "model": description}, kind=_KIND, version=_VERSION)


def load_parts(kind: type[_Model], folder: Path) -> _Model:
    manifest = read_manifest(folder / _MANIFEST, kind=_KIND, newest=_VERSION)

    def restored(value: Any, hint: Any = None) -> Any:
        if not isinstance(value, dict):
            return tuple(value) if isinstance(value, list) else value
        if value.keys() == {"array"}:
            return arrays[value["array"]]
        record: Any = next((option for option in (hint, *get_args(hint)) if is_dataclass(option)), None)
        if record:
            return record(**{name: restored(value[name], part) for name, part in get_type_hints(record).items()})
        return {key: restored(part) for key, part in value.items()}

    try:
        content = (folder / _ARRAYS).read_bytes()
        if hashlib.sha256(content).hexdigest() != manifest["arrays_sha256"]:
            raise ValueError(f"{_ARRAYS} is not the file that was saved with it")
        with np.load(io.BytesIO(content)) as arrays:
            model: _Model = restored(manifest["model"], kind)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise CrowdspanError(f"the {_KIND} in {folder} is damaged ({error}); restore it or fit it again") from error
    return model
