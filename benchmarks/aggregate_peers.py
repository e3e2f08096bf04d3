"""Score crowd-kit beside the default method, and print a Markdown table. Needs `pip install crowd-kit`.

python -m benchmarks.aggregate_peers --data DIR [--methods MajorityVote DawidSkene MACE]

crowd-kit classifies, so each token is a task and its BIO tag the label. It is scored with stray I tags dropped and
with each opening a span, and is credited with the better.
"""

import argparse
import logging
import time
from pathlib import Path

import numpy as np
import pandas as pd
from crowdkit import aggregation

from benchmarks.aggregate_quality import RealCrowd, load_corpus, print_table, scored
from crowdspan.aggregate import Consensus, aggregate
from crowdspan.sequence.tags import OUTSIDE, TaggingLosses, TagSet
from crowdspan.sequence.tokens import tokens_of

PEERS = ("MajorityVote", "DawidSkene", "MACE")


def _peer(name: str, corpus: RealCrowd) -> list[str]:
    tags = TagSet(sorted({span.label for item in corpus.items for a in item.answers() for span in a.spans}))
    tokens = [tokens_of(item) for item in corpus.items]
    bounds = np.cumsum([0, *map(len, tokens)])
    rows = [
        (first + position, answer.annotator, tag)
        for item, own, first in zip(corpus.items, tokens, bounds, strict=False)
        for answer in item.answers("crowd")
        for position, tag in enumerate(tags.encode(answer.spans, own, TaggingLosses()))
    ]
    frame = pd.DataFrame(rows, columns=["task", "worker", "label"])
    began = time.process_time()
    found = getattr(aggregation, name)().fit_predict(frame)
    seconds = time.process_time() - began
    paths = np.split(found.reindex(range(bounds[-1]), fill_value=OUTSIDE).to_numpy(dtype=int), bounds[1:-1])
    scores = (
        scored(
            corpus, [Consensus(answer=tags.decode(read(path), own)) for path, own in zip(paths, tokens, strict=True)]
        )
        for read in (list, _without_strays)
    )
    return [f"{max(scores):.1f}", f"{seconds:.1f}"]


def _without_strays(path: np.ndarray) -> list[int]:
    kept = [OUTSIDE]
    for tag in path:
        kept.append(tag if tag % 2 or kept[-1] in (tag - 1, tag) else OUTSIDE)
    return kept[1:]


def _ours(corpus: RealCrowd) -> list[str]:
    began = time.process_time()
    consensus = aggregate(corpus.items).consensus
    seconds = time.process_time() - began
    return [f"{scored(corpus, consensus):.1f}", f"{seconds:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds ner/ and oei/")
    parser.add_argument("--methods", nargs="+", choices=PEERS, default=PEERS)
    options = parser.parse_args()
    logging.disable()
    ner, oei = (load_corpus(name, options.data) for name in ("NER", "OEI"))
    rows = [["crowdspan `auto`", *_ours(ner), *_ours(oei)]]
    rows += ([f"crowd-kit {name}", *_peer(name, ner), *_peer(name, oei)] for name in options.methods)
    print_table(["method", "NER F1", "CPU seconds", "OEI F1", "CPU seconds"], rows)


if __name__ == "__main__":
    main()
