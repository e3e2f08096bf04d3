"""Time and peak memory of `crowdspan convert` on a million annotations.

The input is the NER crowd file, repeated under new ids. Each conversion is a process of its own.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from crowdspan import formats
from crowdspan.errors import notices
from crowdspan.formats.native import item_to_record

COPY = "@copy@"
STAMP = "2026-01-01T09:00:00.000000Z"


def repeated(text, copies):
    return (text.replace(COPY, str(copy)) for copy in range(copies))


def make_native(items, copies, path):
    with path.open("w") as out:
        out.writelines(repeated("".join(json.dumps(item_to_record(item)) + "\n" for item in items), copies))


def make_table(items, copies, path):
    formats.write(items, path, format="csv")
    header, _, rows = path.read_text().partition("\n")
    with path.open("w") as out:
        out.write(header + "\n")
        out.writelines(repeated(rows, copies))


def make_conll(items, copies, path):
    """A column for each of an item's answers, as a column for each of 47 workers would be mostly question marks."""
    numbered = [
        replace(item, annotations=[replace(a, annotator=str(n)) for n, a in enumerate(item.annotations)])
        for item in items
    ]
    formats.write(numbered, path, format="conll")
    path.write_text(path.read_text() * copies)


def make_doccano(items, copies, path):
    members = defaultdict(str)
    for item in items:
        for answer in item.annotations:
            row = {"id": item.id, "text": item.text, "label": [span.key for span in answer.spans], "Comments": []}
            members[answer.annotator] += json.dumps(row) + "\n"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, rows in members.items():
            archive.writestr(f"{name}.jsonl", "".join(repeated(rows, copies)))


def make_labelstudio(items, copies, path):
    def annotation(answer, text):
        values = [
            {"start": s.start, "end": s.end, "text": text[s.start : s.end], "labels": [s.label]} for s in answer.spans
        ]
        result = [{"from_name": "label", "to_name": "text", "type": "labels", "value": value} for value in values]
        times = {"created_at": STAMP, "updated_at": STAMP, "lead_time": 4.5}
        return {"id": 1, "completed_by": answer.annotator, "result": result, "was_cancelled": False, **times}

    tasks = [
        {
            "id": item.id,
            "annotations": [annotation(a, item.text) for a in item.annotations],
            "data": {"text": item.text},
        }
        for item in items
    ]
    with path.open("w") as out:
        for number, block in enumerate(repeated(json.dumps(tasks)[1:-1], copies)):
            out.write(("," if number else "[") + block)
        out.write("]")


INPUTS = {
    "crowdspan": make_native,
    "csv": make_table,
    "doccano": make_doccano,
    "labelstudio": make_labelstudio,
    "conll": make_conll,
}


def measure(source, target, to):
    """Wall seconds, CPU seconds and peak megabytes."""
    command = [sys.executable, "-m", "crowdspan", "convert", source, "-o", target, "--to", to]
    began = time.perf_counter()
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds ner/crowd.jsonl")
    parser.add_argument("--annotations", type=int, default=1_000_000)
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=["crowdspan", "csv", "doccano", "labelstudio"])
    parser.add_argument("--to", nargs="+", default=["crowdspan"], help="the formats to write")
    arguments = parser.parse_args()
    notices.setLevel("ERROR")

    items = [replace(item, id=f"{COPY}-{item.id}") for item in formats.read(arguments.data / "ner" / "crowd.jsonl")]
    per_copy = sum(len(item.annotations) for item in items)
    copies = -(-arguments.annotations // per_copy)
    print(f"{copies * per_copy:,} annotations of {copies * len(items):,} items\n")
    print("| from | input, MB | to | seconds | CPU seconds | peak memory, MB |\n|---|---|---|---|---|---|")
    for name in arguments.inputs:
        for to in arguments.to:
            with tempfile.TemporaryDirectory() as folder:
                source = Path(folder, "input")
                INPUTS[name](items, copies, source)
                wall, cpu, peak = measure(source, Path(folder, "output"), to)
                size = source.stat().st_size / 2**20
                print(f"| {name} | {size:,.0f} | {to} | {wall:.1f} | {cpu:.1f} | {peak:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
