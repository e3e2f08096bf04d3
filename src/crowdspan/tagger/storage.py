"""Model folders and checkpoints: versioned JSON and safetensors, holding only the trained weights."""

import hashlib
import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from crowdspan.errors import CrowdspanError
from crowdspan.files import read_manifest, whole_file, write_manifest
from crowdspan.tagger.network import trained_weights
from crowdspan.tagger.pretrained import Pretrained, load_pretrained

VERSION = 1
MANIFEST = "model.json"
CHECKPOINT = "checkpoint.safetensors"
Weights = dict[str, Tensor]


def claim_folder(folder: Path, kind: str) -> None:
    """Fail now, rather than after hours of training, if the model could not be written there."""
    if (folder / MANIFEST).exists():
        read_manifest(folder / MANIFEST, kind=kind, newest=VERSION)
    probe = folder / ".writable"
    with whole_file(probe) as draft:
        draft.touch()
    probe.unlink(missing_ok=True)


def save_model(folder: Path, kind: str, tensors: Weights, pretrained: Pretrained, content: Mapping[str, Any]) -> None:
    """The weights are named by their hash and the manifest comes last, so an older model stays whole until then."""
    data = safetensors.torch.save(tensors)
    digest = hashlib.sha256(data).hexdigest()
    weights = folder / f"weights-{digest[:12]}.safetensors"
    with whole_file(weights) as draft:
        draft.write_bytes(data)
    encoder = {"name": pretrained.name, "revision": pretrained.revision, "signature": pretrained.signature}
    manifest = {"encoder": encoder, "weights": {"file": weights.name, "sha256": digest}, **content}
    write_manifest(folder / MANIFEST, manifest, kind=kind, version=VERSION)
    for stale in (*folder.glob(f"weights-{'?' * 12}.safetensors"), *folder.glob(".*.draft.*"), folder / CHECKPOINT):
        if stale != weights:
            stale.unlink(missing_ok=True)


def open_model(folder: Path, kind: str, encoder: str | None) -> tuple[dict[str, Any], Weights, Pretrained]:
    if (folder / CHECKPOINT).exists() and not (folder / MANIFEST).exists():
        raise CrowdspanError(f"{folder} holds an unfinished training run; repeat its command with --resume")
    manifest = read_manifest(folder / MANIFEST, kind=kind, newest=VERSION)
    with reading_model(folder):
        data = (folder / Path(manifest["weights"]["file"]).name).read_bytes()
        if hashlib.sha256(data).hexdigest() != manifest["weights"]["sha256"]:
            raise ValueError(f"{manifest['weights']['file']} does not match its checksum")
        recorded = manifest["encoder"]
        pretrained = load_pretrained(encoder) if encoder else load_pretrained(recorded["name"], recorded["revision"])
        if not math.isclose(pretrained.signature, recorded["signature"], rel_tol=1e-6):
            raise CrowdspanError(
                f"{folder} was trained on other weights than {pretrained.name} now holds; "
                f"give --encoder a copy of the original {recorded['name']}"
            )
        return manifest, safetensors.torch.load(data), pretrained


@contextmanager
def reading_model(folder: Path) -> Iterator[None]:
    """Report whatever is missing or ill-formed in a model's files as damage to the folder."""
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError, OSError, SafetensorError) as error:
        cause = f"{MANIFEST} lacks {error}" if isinstance(error, KeyError) else error
        raise CrowdspanError(f"the model in {folder} is damaged ({cause}); restore it or train it again") from error


def snapshot(weights: Mapping[str, Tensor]) -> Weights:
    return {name: weight.detach().to("cpu", copy=True).contiguous() for name, weight in weights.items()}


def restore(module: nn.Module, weights: Mapping[str, Tensor]) -> None:
    wanted = trained_weights(module)
    if {name: w.shape for name, w in wanted.items()} != {name: w.shape for name, w in weights.items()}:
        raise ValueError("its weights do not fit its settings")
    with torch.no_grad():
        for name, parameter in wanted.items():
            parameter.copy_(weights[name])


def save_checkpoint(folder: Path, groups: Mapping[str, Mapping[str, Tensor]], state: Mapping[str, Any]) -> None:
    """One file, so that a kill at any moment leaves either the last epoch or this one."""
    tensors = {f"{group}/{name}": t.detach().cpu() for group, named in groups.items() for name, t in named.items()}
    with whole_file(folder / CHECKPOINT) as draft:
        try:
            safetensors.torch.save_file(tensors, draft, {"state": json.dumps({"version": VERSION, **state})})
        except SafetensorError as error:
            raise OSError(str(error)) from error


def load_checkpoint(folder: Path) -> tuple[dict[str, Weights], dict[str, Any]]:
    groups: dict[str, Weights] = {}
    try:
        with safe_open(folder / CHECKPOINT, "pt") as stored:
            state = json.loads(stored.metadata()["state"])
            for key in stored.keys():  # noqa: SIM118 (not a dict)
                group, name = key.split("/", 1)
                groups.setdefault(group, {})[name] = stored.get_tensor(key).clone()
        version = state.pop("version")
    except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise CrowdspanError(f"{folder / CHECKPOINT} is damaged ({error}); train again without --resume") from error
    if version > VERSION:
        raise CrowdspanError(f"{folder / CHECKPOINT} is version {version}, newer than {VERSION}; upgrade crowdspan")
    return groups, state
