"""The training loop: epochs, early stopping and checkpoints, for any network that a course describes."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from crowdspan.errors import CrowdspanError, notices
from crowdspan.tagger import storage
from crowdspan.tagger.batches import Example, batch_count, by_length, shuffled_batches
from crowdspan.tagger.cache import PASS_SIZE
from crowdspan.tagger.collapse import CollapseWatch
from crowdspan.tagger.hardware import Hardware
from crowdspan.tagger.network import trained_weights
from crowdspan.tagger.optimiser import Optimiser
from crowdspan.tagger.progress import Progress
from crowdspan.tagger.ranks import Ranks
from crowdspan.tagger.selection import Selection
from crowdspan.tagger.settings import Settings

# However small the corpus, `min_steps` stretches training to no more epochs than this.
_MOST_EPOCHS = 60
# After each collapse the rates are divided by this, at most so many times.
_SLOWDOWN, _MOST_COLLAPSES = 3, 3


class Course(Protocol):
    """What to learn. Each stage after the first starts from the best weights so far."""

    @property
    def network(self) -> nn.Module: ...
    @property
    def stages(self) -> int: ...
    def examples(self, stage: int, random: np.random.Generator) -> Sequence[Example]: ...
    def encoder_rows(self, example: Example) -> int: ...
    def loss(self, examples: Sequence[Example]) -> Tensor: ...
    def select(self) -> Selection: ...


@dataclass
class History:
    """Where a run stands. `epoch` counts those finished in the current stage."""

    fingerprint: str
    stage: int = 0
    epoch: int = 0
    since_best: int = 0
    collapses: int = 0
    best: Selection | None = None
    epochs: list[dict[str, float | None]] = field(default_factory=list)

    @property
    def cutoff(self) -> float:
        return (self.best or Selection()).cutoff


class Trainer:
    def __init__(self, course: Course, settings: Settings, hardware: Hardware, *, seed: int) -> None:
        self._course, self._settings, self._hardware, self._seed = course, settings, hardware, seed
        self.ranks = Ranks(hardware.device)
        self._best: storage.Weights = {}

    def run(self, folder: Path, kind: str, facts: Iterable[object], *, resume: bool) -> History:
        """Train, and leave the best epoch's weights in the network. `facts` are all that decides the run."""
        if self.ranks.leads:
            storage.claim_folder(folder, kind)
        network = self._course.network
        watch, self._best = self._collapse_watch(), storage.snapshot(trained_weights(network))
        history, stored = self._starting_point(folder, _fingerprint(facts), resume)
        while history.stage < self._course.stages:
            try:
                is_sound = self._run_stage(folder, history, stored, watch)
            except KeyboardInterrupt:
                notices.warning("stopped; the same command with --resume goes on from the last finished epoch")
                raise
            storage.restore(network, self._best)
            if is_sound:
                history.stage += 1
            else:
                _count_collapse(history)
            history.epoch, history.since_best, stored = 0, 0, {}
        network.eval()
        return history

    def backward(self, batch: Sequence[Example]) -> float:
        """Add the gradient of a batch's mean loss, a bounded number of positions at a time."""
        weight, total = sum(example.weight for example in batch), 0.0
        own = self.ranks.share(batch)
        for part in by_length(own, lambda example: len(example.window.ids), PASS_SIZE, self._course.encoder_rows):
            with self._hardware.products():
                loss = self._course.loss(part) / weight
            loss.backward()  # type: ignore[no-untyped-call]
            total += loss.item()
        return total * self.ranks.count

    def _collapse_watch(self) -> CollapseWatch:
        longest = max(self._course.examples(0, np.random.default_rng(0)), key=lambda example: len(example.window.ids))

        def probe() -> None:
            with self._hardware.products():
                self._course.loss([longest])

        return CollapseWatch(self._course.network, probe)

    def _starting_point(
        self, folder: Path, fingerprint: str, resume: bool
    ) -> tuple[History, dict[str, storage.Weights]]:
        exists = (folder / storage.CHECKPOINT).exists()
        if resume and exists:
            stored, state = storage.load_checkpoint(folder)
            if state.get("fingerprint") != fingerprint:
                raise CrowdspanError(
                    f"the run in {folder} had other data or options; repeat its command exactly, or drop --resume"
                )
            self._best = stored["best"]
            notices.info("Resuming after epoch %d", len(state["epochs"]))
            return History(**{**state, "best": Selection(**state["best"])}), stored
        if resume:
            notices.warning("%s has no checkpoint, so training starts from the beginning", folder)
        elif exists:
            notices.warning("the unfinished run in %s is replaced after the first epoch; --resume continues it", folder)
        return History(fingerprint), {}

    def _run_stage(
        self, folder: Path, history: History, stored: dict[str, storage.Weights], watch: CollapseWatch
    ) -> bool:
        """False if it ends because the encoder has collapsed."""
        settings = self._settings
        sample = self._course.examples(history.stage, np.random.default_rng(0))
        steps = batch_count(sample, settings.batch_size, settings.batch_unit)
        epochs = max(settings.epochs, min(math.ceil(settings.min_steps / steps), _MOST_EPOCHS))
        optimiser = Optimiser(self._course.network, settings, steps, slowdown=_SLOWDOWN**history.collapses)
        if stored:
            optimiser.load(stored)
        stage = f"Stage {history.stage + 1}, epoch" if self._course.stages > 1 else "Epoch"
        progress = Progress("", epochs, history.epoch)
        # A small corpus's first epochs are only a few steps each, and say nothing yet about when to stop.
        while history.epoch < epochs and (
            history.since_best < settings.patience or history.epoch * steps < settings.min_steps
        ):
            progress.title = f"{stage} {history.epoch + 1} of at most {epochs}"
            loss = self._run_epoch(history, optimiser, steps, epochs, progress)
            if self.ranks.agreed(watch.has_collapsed()):
                return False
            selection = self._judge(history, optimiser)
            history.epoch += 1
            history.epochs.append({"stage": history.stage + 1, "loss": loss, "f1": selection.f1})
            if self.ranks.leads:
                storage.save_checkpoint(folder, {**optimiser.state(), "best": self._best}, asdict(history))
            notices.info("%s: loss %.3f, %s; %s", progress.title, loss, selection, progress.remaining())
        return True

    def _run_epoch(self, history: History, optimiser: Optimiser, steps: int, epochs: int, progress: Progress) -> float:
        # All chance in an epoch comes from its number, so a checkpoint need not hold any generator's state.
        random = np.random.default_rng([self._seed, history.stage, history.epoch])
        torch.manual_seed(int(random.integers(2**62)) + self.ranks.own)
        examples = self._course.examples(history.stage, random)
        batches = shuffled_batches(examples, self._settings.batch_size, self._settings.batch_unit, random)
        self._course.network.train()
        total = 0.0
        for number, batch in enumerate(batches, history.epoch * steps):
            total += self.backward(batch)
            self.ranks.sum_gradients(optimiser.weights.values())
            optimiser.step(number, epochs * steps)
            progress.advance(1 / len(batches))
        return total / len(batches)

    def _judge(self, history: History, optimiser: Optimiser) -> Selection:
        network = self._course.network
        current = storage.snapshot(optimiser.weights)
        judged = storage.snapshot(optimiser.average) or current
        storage.restore(network.eval(), judged)
        selection = self.ranks.agreed(self._course.select())
        storage.restore(network, current)
        history.since_best += 1
        f1, best = selection.f1 or 0.0, (history.best.f1 if history.best else None) or 0.0
        # A network that finds nothing yet, or has nothing to be judged on, has not stopped improving.
        if f1 > best or not best:
            history.since_best = 0
        if f1 >= best:
            history.best, self._best = selection, judged
        return selection


def _count_collapse(history: History) -> None:
    history.collapses += 1
    fault = "the encoder collapsed, and gives every word the same vector"
    if history.collapses > _MOST_COLLAPSES:
        raise CrowdspanError(f"{fault}, at each rate tried; lower learning_rate a hundredfold with --set")
    notices.warning(
        "%s; starting again from the last sound weights at 1/%d of the rate", fault, _SLOWDOWN**history.collapses
    )


def _fingerprint(facts: Iterable[object]) -> str:
    """So that a checkpoint continues only its own run."""
    digest = hashlib.sha256()
    for fact in facts:
        digest.update(ascii(fact).encode())
    return digest.hexdigest()
