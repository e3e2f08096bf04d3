"""The default method, fitted once and applied to any items."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crowdspan.aggregate.consensus import Consensus
from crowdspan.aggregate.voting import VOTE_CUTOFF, vote
from crowdspan.corpus import Annotation, Item
from crowdspan.files import read_manifest, write_manifest


@dataclass(frozen=True)
class CrowdModel:
    cutoff: float = VOTE_CUTOFF

    @classmethod
    def fit(cls, items: Sequence[Item], *, references: Sequence[Annotation | None] | None = None) -> "CrowdModel":
        return cls()

    def apply(self, items: Sequence[Item]) -> list[Consensus]:
        return [vote(item) for item in items]

    def save(self, folder: Path) -> None:
        write_manifest(folder / "crowd-model.json", {"cutoff": self.cutoff}, kind="crowd model", version=1)

    @classmethod
    def load(cls, folder: Path) -> "CrowdModel":
        return cls(read_manifest(folder / "crowd-model.json", kind="crowd model", newest=1)["cutoff"])
