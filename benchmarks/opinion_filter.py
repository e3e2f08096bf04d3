"""What the filter of `crowdspan prepare` loses and removes on real data, at its default threshold.

python benchmarks/opinion_filter.py --data DIR [--oei-taggers FOLD0 [FOLD1]] [--ner-tagger DIR] [--hub NAME]
"""

import argparse
import logging
from collections.abc import Sequence
from pathlib import Path

from crowdspan import formats
from crowdspan.corpus import Item
from crowdspan.errors import notices
from crowdspan.prepare import classifier
from crowdspan.prepare.opinion import OpinionFilter
from crowdspan.workflows.prepare import opinion_filter

# A tagger is slow beside the rest, so of the sentences of train.json that have spans it reads one in this many.
# Those at offset 0 helped to choose the default threshold.
SAMPLED = 8


def spans_in(item: Item) -> int:
    return len(item.answers()[-1].keys)


def row(model: str, data: str, *runs: tuple[OpinionFilter, Sequence[Item]]) -> None:
    counts, dropped = [], []
    for chosen, items in runs:
        scores = chosen.model.scores([item.text for item in items])
        counts += map(spans_in, items)
        dropped += (spans_in(item) for item, score in zip(items, scores, strict=True) if score < chosen.threshold)
    lost = f"{sum(dropped)} of {sum(counts):,} ({sum(dropped) / sum(counts):.1%})"
    empty = counts.count(0)
    removed = f"{dropped.count(0)} of {empty:,} ({dropped.count(0) / empty:.0%})" if empty else "there are none"
    print(f"| {model} | {data} | {runs[0][0].threshold:.3f} | {lost} | {removed} |", flush=True)


def from_table(items: Sequence[Item]) -> OpinionFilter:
    labels = ["some" if spans_in(item) else "none" for item in items]
    trained = classifier.train([item.text for item in items], labels, ["none"])
    return OpinionFilter(trained, trained.default_threshold)


def unseen(items: Sequence[Item], *seen: Sequence[Item]) -> list[Item]:
    texts = {item.text for part in seen for item in part}
    return [item for item in items if item.text not in texts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--oei-taggers", type=Path, nargs="+", help="the two-fold protocol's taggers, in order")
    parser.add_argument("--ner-tagger", type=Path, help="the NER protocol's tagger")
    parser.add_argument("--hub", help="a Hugging Face classifier, whose threshold is set on the OEI selection sets")
    arguments = parser.parse_args()
    notices.setLevel(logging.ERROR)
    oei, ner = arguments.data / "oei", arguments.data / "ner"
    train, dev, test, crowd = (formats.read(oei / f"{name}.json") for name in ("train", "dev", "test", "test-crowd"))
    selecting = {item.id for k in (0, 1) for item in [item for item in crowd if int(item.id) % 2 == k][::4]}
    held_out = [item for item in test if item.id not in selecting]
    conll_dev, conll_test = (formats.read(ner / f"conll03-{name}.bio") for name in ("dev", "test"))

    print("| model | scored on | threshold | spans lost | empty sentences removed |\n|---|---|---|---|---|")
    halves = train[0::2], train[1::2]
    runs = [(from_table(halves[k]), unseen(halves[1 - k], halves[k])) for k in (0, 1)]
    row("table: half of OEI `train.json`", "the other half, both ways", *runs)
    row("table: OEI `train.json`", "OEI test", (from_table(unseen(train, test)), held_out))
    row("table: CoNLL-2003 dev", "CoNLL-2003 test", (from_table(conll_dev), unseen(conll_test, conll_dev)))
    if arguments.oei_taggers:
        folds = [opinion_filter(folder) for folder in arguments.oei_taggers]
        runs = [(fold, [item for item in held_out if int(item.id) % 2 != k]) for k, fold in enumerate(folds)]
        name = "tagger: OEI, " + ("fold 0" if len(folds) == 1 else "both folds")
        row(name, "OEI test", *runs)
        rest = [item for n, item in enumerate(unseen(train, dev, test)) if n % SAMPLED == 4 or not spans_in(item)]
        row(name, "OEI `train.json`, sampled", *((fold, rest[k :: len(folds)]) for k, fold in enumerate(folds)))
    if arguments.ner_tagger:
        row("tagger: NER", "CoNLL-2003 test", (opinion_filter(arguments.ner_tagger), conll_test))
    if arguments.hub:
        chosen = opinion_filter(arguments.hub, dev=[item for item in test if item.id in selecting])
        row(f"`{arguments.hub}` with `--dev`", "OEI test", (chosen, held_out))


if __name__ == "__main__":
    main()
