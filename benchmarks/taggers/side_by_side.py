"""The paper's Table 6: what each method marks in the same sentences.

It quotes the corpus, so it goes beside the predictions and stays out of the manual.
"""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from benchmarks.taggers.protocols import Protocol
from benchmarks.taggers.records import Record
from benchmarks.taggers.runs import DECODERS
from crowdspan import read
from crowdspan.files import whole_file
from crowdspan.metrics.examples import marked

_SENTENCES = 20


def write_side_by_side(protocol: Protocol, records: Sequence[Record], work: Path) -> None:
    """The first test sentences on which the methods differ, from the predictions that `work` still holds."""
    paths = {r.system.method: work / r.system.name(min(r.runs)) / f"{DECODERS[0]}.jsonl" for r in records}
    sides = {"reference": [item for fold in protocol.folds for item in fold.test]}
    sides |= {method: list(read(path)) for method, path in paths.items() if path.exists()}
    rows = zip(*sides.values(), strict=True)
    differing = (row for row in rows if len({item.annotations[-1].keys for item in row[1:]}) > 1)
    lines = []
    for row in islice(differing, _SENTENCES):
        answers = (marked(item.text, item.annotations[-1]) for item in row)
        lines += [row[0].id, *(f"  {name:15}{answer}" for name, answer in zip(sides, answers, strict=True)), ""]
    with whole_file(work / "side-by-side.txt") as draft:
        draft.write_text("\n".join(lines), encoding="utf-8")
