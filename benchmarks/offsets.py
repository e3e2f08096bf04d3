"""How often a table that quotes no words is misread, for real spans written with each of several offset countings."""

import argparse
import csv
import logging
import random
import tempfile
from collections import Counter
from pathlib import Path

from crowdspan import formats
from crowdspan.errors import CrowdspanError, notices

# What stands before each text, how the tool measures a stretch of it, and what it adds to a start and to an end.
COUNTINGS = {
    "code points": ("", len, 0, 0),
    "code points, after an emoji": ("😀", len, 0, 0),
    "code points, after a CRLF": ("\r\n", len, 0, 0),
    "UTF-16, after an emoji": ("😀", lambda text: len(text.encode("utf-16-le")) // 2, 0, 0),
    "CRLF as one": ("\r\n", lambda text: len(text) - text.count("\r\n"), 0, 0),
    "inclusive ends": ("", len, 0, -1),
    "from one": ("", len, 1, 1),
}
CORPORA = {"NER": "ner/crowd.jsonl", "OEI": "oei/test-crowd.json"}
OUTCOMES = ("right", "stopped", "wrong, with a notice", "wrong in silence")


class Heard(logging.Handler):
    named_option = False

    def emit(self, record):
        self.named_option |= "--offsets" in record.getMessage()


def outcome(items, counting, path, heard):
    prefix, measure, to_start, to_end = counting
    right = set()
    with path.open("w", newline="", encoding="utf-8") as out:
        table = csv.writer(out)
        table.writerow(["item", "text", "worker", "start", "end", "label"])
        for item in items:
            text = prefix + item.text
            for answer in item.answers():
                for span in answer.spans:
                    start, end = span.start + len(prefix), span.end + len(prefix)
                    right.add((item.id, answer.annotator, start, end))
                    offsets = measure(text[:start]) + to_start, measure(text[:end]) + to_end
                    table.writerow([item.id, text, answer.annotator, *offsets, span.label])
    heard.named_option = False
    try:
        corpus = formats.read(path)
    except CrowdspanError:
        return OUTCOMES[1]
    found = {(item.id, a.annotator, s.start, s.end) for item in corpus for a in item.answers() for s in a.spans}
    return OUTCOMES[0 if found == right else 2 if heard.named_option else 3]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds ner/ and oei/")
    parser.add_argument("--files", type=int, default=20, help="how many tables to draw for each cell")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    heard, rng, sizes = Heard(), random.Random(arguments.seed), (5, 100)
    notices.addHandler(heard)

    corpora = {name: formats.read(arguments.data / path) for name, path in CORPORA.items()}
    marked = {name: [i for i in corpus if any(a.spans for a in i.answers())] for name, corpus in corpora.items()}
    cells = [(name, size) for name in CORPORA for size in sizes]
    print(f"Each cell: {' / '.join(OUTCOMES)}\n")
    print(
        "| offsets | "
        + " | ".join(f"{name}, {size} items" for name, size in cells)
        + " |\n|---"
        + "|---" * len(cells)
        + "|"
    )
    with tempfile.TemporaryDirectory() as folder:
        for title, counting in COUNTINGS.items():
            row = [title]
            for name, size in cells:
                draws = (rng.sample(marked[name], size) for _ in range(arguments.files))
                counts = Counter(outcome(items, counting, Path(folder, "t.csv"), heard) for items in draws)
                row.append(" / ".join(str(counts[each]) for each in OUTCOMES))
            print("| " + " | ".join(row) + " |", flush=True)


if __name__ == "__main__":
    main()
