"""The file from which an interrupted training run continues."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from crowdspan.errors import CrowdspanError
from crowdspan.files import whole_file
from crowdspan.tagger.settings import ModelConfig, Settings
from crowdspan.tagger.storage import CHECKPOINT, Weights

_VERSION = 1
# Part of the format: a fingerprint covers these fields of a configuration, in this order.
_HASHED = "labels method condition annotators has_expert arguments window by_character settings cutoff reference_texts"


def fingerprint(config: ModelConfig, data: Iterable[object]) -> str:
    """A hash of all that decides a run, so that a checkpoint continues only its own."""
    values = ", ".join(f"{name}={getattr(config, name)!a}" for name in _HASHED.split() if hasattr(config, name))
    digest = hashlib.sha256(f"Description({values})".encode())
    digest.update("".join(_later_changes(config.settings)).encode())
    for part in data:
        digest.update(ascii(part).encode())
    return digest.hexdigest()


def _later_changes(settings: Settings) -> Iterator[str]:
    """The settings that the repr leaves out, unless they are as a checkpoint from before them would have them."""
    for each in fields(settings):
        # The presets set `max_steps`, so it cannot tell an old checkpoint from another run's.
        if not each.repr and each.name != "max_steps" and getattr(settings, each.name) != each.default:
            yield f"{each.name}={getattr(settings, each.name)}"


def save(folder: Path, groups: Mapping[str, Mapping[str, Tensor]], state: Mapping[str, Any]) -> None:
    """One file, so that a kill at any moment leaves either the last epoch or this one."""
    tensors = {f"{group}/{name}": t.detach().cpu() for group, named in groups.items() for name, t in named.items()}
    described = json.dumps({"version": _VERSION, **state})
    with whole_file(folder / CHECKPOINT) as draft:
        try:
            safetensors.torch.save_file(tensors, draft, {"state": described, "crc32": _checksum(tensors, described)})
        except SafetensorError as error:
            raise OSError(str(error)) from error


def load(folder: Path) -> tuple[dict[str, Weights], dict[str, Any]]:
    groups: dict[str, Weights] = {}
    try:
        with safe_open(folder / CHECKPOINT, "pt") as stored:
            metadata = stored.metadata()
            tensors = {key: stored.get_tensor(key).clone() for key in stored.keys()}  # noqa: SIM118 (not a dict)
        # The checksum is optional in this version of the format.
        if "crc32" in metadata and metadata["crc32"] != _checksum(tensors, metadata["state"]):
            raise ValueError("it does not match its checksum")
        for key, tensor in tensors.items():
            group, name = key.split("/", 1)
            if not tensor.isfinite().all() or (group == "exp_avg_sq" and (tensor < 0).any()):
                raise ValueError(f"{key} holds impossible numbers")
            groups.setdefault(group, {})[name] = tensor
        state = json.loads(metadata["state"])
        version = state.pop("version")
    except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise CrowdspanError(f"{folder / CHECKPOINT} is damaged ({error}); train again without --resume") from error
    if version > _VERSION:
        raise CrowdspanError(f"{folder / CHECKPOINT} is version {version}, newer than {_VERSION}; upgrade crowdspan")
    return groups, state


def _checksum(tensors: Mapping[str, Tensor], state: str) -> str:
    checksum = zlib.crc32(state.encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].numpy().tobytes(), zlib.crc32(name.encode(), checksum))
    return str(checksum)
