"""Time the route commands, from start to exit, and a single decision. Prints a Markdown table.

python -m benchmarks.routing_speed --data DIR [--tasks 100000]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from statistics import median

from crowdspan import formats, routing
from crowdspan.corpus import Item


def seconds(*arguments: object) -> str:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "crowdspan", "route", *map(str, arguments)], check=True, capture_output=True)
    return f"{time.perf_counter() - started:.1f} s"


def repeated(items: Sequence[Item], size: int) -> list[Item]:
    """Copies of the items, each round with texts of its own, so that no cache sees a text twice."""
    copies = (replace(item, id=f"{turn}/{item.id}", text=f"{item.text} {turn}") for turn in count() for item in items)
    return list(islice(copies, size))


def one_decision(folder: Path, items: Sequence[Item]) -> str:
    router = routing.load(folder)
    rule, times = router.rule(items[:500], routing.Policy(quality=0.9))[0], []
    for item in items[500:1000]:
        started = time.perf_counter()
        router.decide([item], rule)
        times.append(time.perf_counter() - started)
    return f"{1000 * median(times):.1f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--tasks", type=int, default=100_000)
    options = parser.parse_args()
    crowd, gold = options.data / "qasrl/crowd.jsonl", options.data / "qasrl/gold.jsonl"
    items = formats.read(crowd)
    print("| Step | Time |\n|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder, tasks, routed = (Path(scratch) / name for name in ("router", "tasks.jsonl", "routed.jsonl"))
        print(f"| `fit`, {len(items):,} reference questions | {seconds('fit', crowd, '--gold', gold, '-o', folder)} |")
        many = repeated(items, options.tasks)
        for state, batch in (("six answers each", many), ("no answers", [replace(i, annotations=()) for i in many])):
            formats.write(batch, tasks)
            took = seconds("apply", folder, tasks, "-o", routed, "--quality", 0.9)
            print(f"| `apply`, {len(batch):,} questions with {state} | {took} |", flush=True)
        print(f"| `decide`, one question, median | {one_decision(folder, items)} |")


if __name__ == "__main__":
    main()
