"""A small Chinese opinion corpus for the demo: model-written text, model-labelled spans, simulated annotators.

No person wrote or labelled any of it, so its scores show that the tools run and say nothing about a real crowd.
"""

import random
import re
from dataclasses import dataclass, replace
from importlib.resources import files

from crowdspan.corpus import Annotation, Corpus, Item, Span
from crowdspan.sample.annotators import simulated_answers

DESCRIPTION = "model-written text, model-labelled spans, simulated annotators"

_MARKED = re.compile(r"\[([+-])([^\[\]]+)\]")
_LABELS = {"+": "POS", "-": "NEG"}
_DEV_SIZE, _TEST_SIZE = 40, 80


@dataclass(frozen=True)
class Sample:
    """`train` holds only simulated answers. The others hold the model's labels, in the role of the expert."""

    train: Corpus
    train_reference: Corpus
    dev: Corpus
    test: Corpus


def load(*, seed: int = 0) -> Sample:
    """The sample. The seed changes the simulated answers and never the split."""
    lines = files(__name__).joinpath("sentences.txt").read_text(encoding="utf-8").splitlines()
    marked = [line for line in lines if line and not line.startswith("#")]
    items = [_item(f"sample-{number}", line) for number, line in enumerate(marked, 1)]
    random.Random(0).shuffle(items)
    dev, test, train = items[:_DEV_SIZE], items[_DEV_SIZE:][:_TEST_SIZE], items[_DEV_SIZE + _TEST_SIZE :]
    chance = random.Random(seed)
    crowd = (replace(i, annotations=simulated_answers(i.text, i.annotations[0].spans, chance)) for i in train)
    return Sample(Corpus(crowd), Corpus(train), Corpus(dev), Corpus(test))


def _item(item_id: str, marked: str) -> Item:
    text, spans, reached = "", [], 0
    for match in _MARKED.finditer(marked):
        text += marked[reached : match.start()]
        spans.append(Span(len(text), len(text) + len(match[2]), _LABELS[match[1]]))
        text += match[2]
        reached = match.end()
    reference = Annotation("model-labelled", tuple(spans), "expert")
    return Item(item_id, text + marked[reached:], (reference,), meta={"origin": DESCRIPTION})
