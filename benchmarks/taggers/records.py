"""The recorded runs of a protocol, gathered by system, with their medians and significance."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.taggers.runs import System
from crowdspan.metrics.scores import Score
from crowdspan.metrics.significance import Difference, paired_bootstrap, paired_t_test

# The default, and then the order of the paper's Table 3.
METHODS = ("auto", "gold", "silver", "all", "mv", "lstm-crowd", "lstm-crowd-cat", "bsc-seq", "adapter", "mixup")

Run = dict[str, Any]
SEEDS_FOR_T_TEST = 5
_FULL_SIZE_PRESETS = ("auto", "paper")


@dataclass(frozen=True)
class Record:
    """One system's runs, by seed."""

    system: System
    runs: dict[int, Run]

    def values(self, *path: str) -> list[Any]:
        values: list[Any] = list(self.runs.values())
        for key in path:
            values = [value[key] for value in values if value.get(key) is not None]
        return values

    def median(self, *path: str) -> float | None:
        values = self.values(*path)
        return median(values) if values else None

    @property
    def run_as_annotators(self) -> Run | None:
        """The first run that also predicted as each annotator."""
        return next((run for run in self.runs.values() if run["as_annotator"]), None)

    @property
    def selection_f1(self) -> float:
        """The kept epoch's, averaged over the folds."""
        return median(
            sum(max(epoch["f1"] or 0.0 for epoch in fold["epochs"]) for fold in folds) / len(folds)
            for folds in self.values("folds")
        )

    @property
    def cpu_minutes(self) -> float:
        """The first seed's, since later ones may have run on another machine."""
        return sum(fold["cpu_seconds"] for fold in self.runs[min(self.runs)]["folds"]) / 60

    def lead_over(self, other: "Record", decoder: str) -> Difference | None:
        """In exact F1, on the seeds that both have: a paired t-test over five, else a bootstrap of the median runs."""
        seeds = sorted(self.runs.keys() & other.runs.keys())
        sides = [[side.runs[seed]["decoders"][decoder] for seed in seeds] for side in (self, other)]
        if len(seeds) >= SEEDS_FOR_T_TEST:
            return paired_t_test(*([run["exact"]["f1"] for run in side] for side in sides))
        return paired_bootstrap(*map(_median_run_items, sides)) if seeds else None


def read_records(folder: Path) -> list[Record]:
    """In the order of the methods, each without changes before its variants."""
    runs = defaultdict(dict)
    for path in sorted(folder.glob("*.json")):
        run = json.loads(path.read_text())
        runs[METHODS.index(run["system"]["method"]), System(**run["system"]).variant][run["seed"]] = run
    return [Record(System(**next(iter(own.values()))["system"]), own) for _, own in sorted(runs.items())]


def comparison_in(records: list[Record]) -> list[Record]:
    """The systems of the variant that most methods have run with; of several such, the one with the most epochs.

    If that is of the paper's preset, the default preset's systems come first.
    """
    by_variant = defaultdict(list)
    for record in records:
        by_variant[record.system.variant].append(record)
    alike = max(by_variant.values(), key=lambda own: (len(own), own[0].median("settings", "epochs")))
    is_full_size = alike[0].system.preset == "paper"
    return [record for record in records if is_full_size and record.system.preset == "auto"] + alike


def comparisons_by_size(records: list[Record]) -> dict[str, list[Record]]:
    """One comparison of the presets that adapt some layers, and one of those that adapt all, where each has runs."""
    full_size = [record for record in records if record.system.preset in _FULL_SIZE_PRESETS]
    sizes = {"small": [record for record in records if record not in full_size], "full-size": full_size}
    return {size: comparison_in(own) for size, own in sizes.items() if own}


def baseline_of(record: Record, records: list[Record]) -> Record | None:
    """The same method and preset with most of `record`'s changes, but not all and no others."""

    def parts(own: Record) -> set[str]:
        return {own.system.method, *own.system.variant.split(",")}

    plainer = [other for other in records if parts(other) < parts(record)]
    return max(plainer, key=lambda other: len(parts(other)), default=None)


def _median_run_items(runs: list[Run]) -> list[Score]:
    middle = sorted(runs, key=lambda run: run["exact"]["f1"])[(len(runs) - 1) // 2]
    counts = (map(int, item.split(",")) for item in middle["items"].split())
    return [Score(right, predicted, right, reference) for right, predicted, reference in counts]
