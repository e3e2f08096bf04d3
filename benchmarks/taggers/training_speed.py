"""Time `--method adapter --preset paper` beside the plain reference: by the epoch, and to the same F1.

python -m benchmarks.taggers.training_speed --data DIR epoch [--sentences N]
python -m benchmarks.taggers.training_speed --data DIR f1 [--f1 0.3]
"""

import argparse
import random
import resource
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import torch

from benchmarks.taggers.protocols import oei_two_fold
from benchmarks.taggers.reference import PlainTagger
from crowdspan import Item
from crowdspan.metrics.scores import exact_f1
from crowdspan.tagger.hardware import choose_hardware
from crowdspan.tagger.inference.emissions import Emissions
from crowdspan.tagger.inference.torch_tagger import TorchTagger
from crowdspan.tagger.network.pretrained import load_pretrained
from crowdspan.tagger.settings import PRESETS, TrainingRun
from crowdspan.tagger.storage import trained_weights
from crowdspan.tagger.training.examples import shuffled_batches
from crowdspan.tagger.training.objective import TaggingObjective
from crowdspan.tagger.training.optimiser import Optimiser
from crowdspan.tagger.training.tagging import config_for
from crowdspan.tagger.training.targets import training_targets
from crowdspan.tagger.training.trainer import Trainer
from crowdspan.tagger.windows import by_length

SETTINGS = PRESETS["paper"]
_STEPS_BETWEEN_SCORES = 10


class Tuned:
    name = "crowdspan"

    def __init__(self, items: Sequence[Item], dev: Sequence[Item], encoder: str, precision: str) -> None:
        targets, pretrained = training_targets("adapter", items), load_pretrained(encoder)
        config = config_for(targets, "adapter", SETTINGS, pretrained)
        self.tagger = TorchTagger(config, pretrained, choose_hardware("cpu", precision))
        self.objective = TaggingObjective(self.tagger, targets, [(item, item.spans) for item in dev])
        self.examples = self.objective.examples(0, np.random.default_rng(0))
        self._trainer = Trainer(self.tagger, self.objective, TrainingRun(Path(), SETTINGS))
        self._optimiser = Optimiser(self.tagger.network, SETTINGS, 1, slowdown=1)

    def steps(self, epoch: int) -> Iterator[None]:
        shuffling = np.random.default_rng(epoch)
        for batch in shuffled_batches(self.examples, SETTINGS.batch_size, SETTINGS.batch_unit, shuffling):
            self.tagger.network.train()
            self._trainer.backward(batch)
            self._optimiser.step(0, 1)  # The preset's rate is constant.
            yield

    def f1(self) -> float:
        self.tagger.network.eval()
        return self.objective.select().f1 or 0.0


class Plain:
    """Takes its examples and its decoder from the product, so that only the training differs."""

    name = "plain reference"

    def __init__(self, items: Sequence[Item], dev: Sequence[Item], encoder: str, precision: str) -> None:
        tuned = Tuned(items, (), encoder, precision)
        tagger, self.examples, self._dev = tuned.tagger, tuned.examples, dev
        self._hardware, self._tags, self._crf = tagger.hardware, tagger.tags, tagger.network.crf
        self._texts, self._centroid = tagger.tokenizer.split(dev), tagger.annotator_weights()
        self._model = PlainTagger(load_pretrained(encoder).model, len(tagger.tags), len(tagger.annotators), SETTINGS)
        self._crf.transitions, self._crf.start = self._model.transitions, self._model.start
        self._crf.end = self._model.end
        self._weights = list(trained_weights(self._model).values())
        self._adam = torch.optim.Adam(self._weights, SETTINGS.learning_rate)

    def steps(self, epoch: int) -> Iterator[None]:
        rows = [(example.window, row) for example in self.examples for row in example.rows]
        random.Random(epoch).shuffle(rows)
        for start in range(0, len(rows), SETTINGS.batch_size):
            with self._hardware.autocast():
                loss = self._model.train()(rows[start : start + SETTINGS.batch_size])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self._weights, SETTINGS.clip)
            self._adam.step()
            self._adam.zero_grad()
            yield

    def f1(self) -> float:
        scores = {}
        with torch.no_grad(), self._hardware.autocast():
            for group in by_length([window for text in self._texts for window in text.windows], len, 1024):
                emissions = self._model.eval().emissions(group, [self._centroid] * len(group))
                scores |= dict(zip(group, emissions.numpy(), strict=True))
        found = Emissions.of(self._texts, scores, self._tags, self._crf.chain()).best_paths()
        return exact_f1(zip(found, (item.spans for item in self._dev), strict=True))


def one_epoch(kind: type[Tuned | Plain], precision: str, options: argparse.Namespace) -> str:
    protocol = oei_two_fold(options.data)
    items = protocol.folds[0].crowd
    training = kind(random.Random(0).sample(items, options.sentences or len(items)), (), protocol.encoder, precision)
    started = time.perf_counter()
    list(training.steps(0))
    seconds, rows = time.perf_counter() - started, sum(len(example.rows) for example in training.examples)
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return f"| {kind.name} | {precision} | {rows:,} | {seconds:.0f} | {rows / seconds:.1f} | {gigabytes:.1f} GB |"


def to_the_same_f1(kind: type[Tuned | Plain], precision: str, options: argparse.Namespace) -> str:
    """The time of scoring is not counted."""
    protocol = oei_two_fold(options.data)
    training = kind(protocol.folds[0].crowd, protocol.folds[0].dev, protocol.encoder, precision)
    steps = (step for epoch in range(SETTINGS.epochs) for step in training.steps(epoch))
    seconds, started = 0.0, time.perf_counter()
    for number, _ in enumerate(steps, 1):
        if number % _STEPS_BETWEEN_SCORES == 0:
            seconds += time.perf_counter() - started
            f1 = training.f1()
            print(f"{kind.name}, step {number}, {seconds:.0f} s: {100 * f1:.1f}", flush=True)
            if f1 >= options.f1:
                return f"| {kind.name} | {precision} | {number} | {seconds:.0f} | {100 * f1:.1f} |"
            started = time.perf_counter()
    return f"| {kind.name} | {precision} | not reached | | |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("epoch", "f1"))
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sentences", type=int, help="a seeded sample of the fold, for a shorter epoch")
    parser.add_argument("--f1", type=float, default=0.3, help="the F1 to reach on the selection set, by Viterbi")
    parser.add_argument("--precisions", nargs="+", default=["float32", "bfloat16"])
    options = parser.parse_args()
    measure, columns = {
        "epoch": (one_epoch, ["annotations", "seconds", "annotations a second", "peak memory"]),
        "f1": (to_the_same_f1, ["steps", "seconds", "selection F1"]),
    }[options.measure]
    # A process for each row, so that its peak memory is its own.
    with ProcessPoolExecutor(1, initializer=torch.manual_seed, initargs=(0,), max_tasks_per_child=1) as pool:
        rows = [pool.submit(measure, kind, own, options) for own in options.precisions for kind in (Plain, Tuned)]
    print(f"\n{torch.get_num_threads()} threads\n")
    print(f"| | precision | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 2)}")
    print("\n".join(row.result() for row in rows))


if __name__ == "__main__":
    main()
