"""The training loop: epochs, early stopping and checkpoints, for any model and objective."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from crowdspan.errors import CrowdspanError, notices
from crowdspan.tagger import storage
from crowdspan.tagger.hardware import memory_errors
from crowdspan.tagger.network.encoder import PASS_POSITIONS
from crowdspan.tagger.progress import Progress
from crowdspan.tagger.settings import Settings, TrainingRun
from crowdspan.tagger.training import checkpoint
from crowdspan.tagger.training.collapse import CollapseDetector
from crowdspan.tagger.training.distributed import ProcessGroup
from crowdspan.tagger.training.examples import Example, batch_count, shuffled_batches
from crowdspan.tagger.training.optimiser import Optimiser
from crowdspan.tagger.training.selection import UNDERTRAINED, Selection
from crowdspan.tagger.windows import by_length

# After each collapse the rates are divided by this, at most so many times.
_SLOWDOWN, _MOST_COLLAPSES = 3, 3


class Objective(Protocol):
    """The examples and their summed loss. Each stage after the first starts from the best weights so far."""

    stages: int

    def examples(self, stage: int, random: np.random.Generator) -> Sequence[Example]: ...
    def encoder_rows(self, example: Example) -> int: ...
    def loss(self, examples: Sequence[Example]) -> Tensor: ...
    def select(self) -> Selection: ...


@dataclass
class TrainingState:
    """Where a run stands. `epoch` counts those finished in the current stage."""

    fingerprint: str = ""
    first_defaults: bool = False
    stage: int = 0
    epoch: int = 0
    since_best: int = 0
    collapses: int = 0
    best: Selection = field(default_factory=Selection)
    epochs: list[dict[str, float | None]] = field(default_factory=list)


class Trainer:
    def __init__(
        self,
        model: storage.TorchModel,
        objective: Objective,
        run: TrainingRun,
        later: Settings | None = None,
        *,
        keeps_last_epoch: bool = False,
    ) -> None:
        """`later` are the settings of the stages after the first, where those differ."""
        self._keeps_last_epoch = keeps_last_epoch
        self._model, self._network, self._objective = model, model.network, objective
        self._run, self._settings, self._later = run, run.settings, later or run.settings
        self._processes = ProcessGroup(model.hardware.device)
        self._state = TrainingState()
        self._best = storage.snapshot(storage.trained_weights(model.network))

    def fit(self, data: Iterable[object], save: Callable[[dict[str, Any]], None], cutoff: float | None = None) -> None:
        """Train, give the model its best epoch's weights and cut-off, and call `save` with a record of the run.

        `data` is what the objective was made from: a checkpoint of other data is refused.
        """
        model, run = self._model, self._run
        if self._processes.is_main:
            storage.check_writable(run.folder, model.kind)
        longest = max(self._objective.examples(0, np.random.default_rng(0)), key=lambda example: len(example.window))
        detector = CollapseDetector(self._network, lambda: self._loss([longest]))
        self._state.fingerprint = checkpoint.fingerprint(model.config, (model.pretrained.signature, run.seed, *data))
        stored = self._resume()
        state = self._state
        while state.stage < self._objective.stages:
            try:
                with memory_errors():
                    has_collapsed = self._run_stage(stored, detector)
            except KeyboardInterrupt:
                notices.warning("stopped; the same command with --resume goes on from the last finished epoch")
                raise
            storage.restore(self._network, self._best)
            if has_collapsed:
                self._slow_down()
            else:
                state.stage += 1
            state.epoch, state.since_best, stored = 0, 0, {}
        self._network.eval()
        model.config = replace(model.config, cutoff=cutoff or state.best.cutoff)
        if self._processes.is_main:
            save({"seed": run.seed, "collapses": state.collapses, "epochs": state.epochs})
            notices.info("Saved to %s: %s, cut-off %.3g", run.folder, state.best, model.config.cutoff)
            if state.best.f1 == 0:
                notices.warning(
                    "the model gets no span of the selection set right: %s", state.best.diagnosis or UNDERTRAINED
                )

    def backward(self, batch: Sequence[Example]) -> float:
        """Add the gradient of a batch's mean loss, a bounded number of positions at a time."""
        weight, total = sum(example.weight for example in batch), 0.0
        shard = self._processes.shard(batch)
        for part in by_length(shard, lambda example: len(example.window), PASS_POSITIONS, self._objective.encoder_rows):
            loss = self._loss(part) / weight
            loss.backward()  # type: ignore[no-untyped-call]
            total += loss.item()
        return total * self._processes.count

    def _loss(self, examples: Sequence[Example]) -> Tensor:
        with self._model.hardware.autocast():
            return self._objective.loss(examples)

    def _resume(self) -> dict[str, storage.Weights]:
        """Take up the checkpoint's state if that is wanted, and give what it holds for the optimiser."""
        folder = self._run.folder
        exists = (folder / storage.CHECKPOINT).exists()
        if self._run.resume and exists:
            stored, state = checkpoint.load(folder)
            if state.get("fingerprint") != self._state.fingerprint:
                raise CrowdspanError(
                    f"the run in {folder} had other data or options; repeat its command exactly, or drop --resume"
                )
            self._state = TrainingState(**{"first_defaults": True, **state, "best": Selection(**state["best"])})
            self._best = stored["best"]
            notices.info("Resuming after epoch %d", len(state["epochs"]))
            return stored
        if self._run.resume:
            notices.warning("%s has no checkpoint, so training starts from the beginning", folder)
        elif exists:
            notices.warning("the unfinished run in %s is replaced after the first epoch; --resume continues it", folder)
        return {}

    def _run_stage(self, stored: dict[str, storage.Weights], detector: CollapseDetector) -> bool:
        """True if it ends early because the encoder has collapsed."""
        state = self._state
        settings = self._later if state.stage else self._settings
        sample = self._objective.examples(state.stage, np.random.default_rng(0))
        steps = batch_count(sample, settings.batch_size, settings.batch_unit)
        epochs = settings.epochs_for(steps)
        optimiser = Optimiser(self._network, settings, steps, slowdown=_SLOWDOWN**state.collapses)
        if stored:
            optimiser.load(stored)
        title = f"Stage {state.stage + 1}, epoch" if self._objective.stages > 1 else "Epoch"
        progress = Progress("", epochs, state.epoch)
        # A small corpus's first epochs are only a few steps each, too few to say when to stop.
        while state.epoch < epochs and (
            state.since_best < settings.patience or state.epoch * steps < settings.min_steps
        ):
            progress.title = f"{title} {state.epoch + 1} of at most {epochs}"
            loss = self._run_epoch(optimiser, steps, epochs, progress)
            if self._processes.broadcast(detector.has_collapsed()):
                return True
            selection = self._select(optimiser)
            state.epoch += 1
            state.epochs.append({"stage": state.stage + 1, "loss": loss, "f1": selection.f1})
            if self._processes.is_main:
                checkpoint.save(self._run.folder, {**optimiser.state(), "best": self._best}, asdict(state))
            notices.info("%s: loss %.3f, %s; %s", progress.title, loss, selection, progress.remaining())
        return False

    def _run_epoch(self, optimiser: Optimiser, steps: int, epochs: int, progress: Progress) -> float:
        # Each epoch is seeded by its number, so a checkpoint need not hold any generator's state.
        random = np.random.default_rng([self._run.seed, self._state.stage, self._state.epoch])
        torch.manual_seed(int(random.integers(2**62)) + self._processes.rank)
        examples = self._objective.examples(self._state.stage, random)
        batches = shuffled_batches(examples, self._settings.batch_size, self._settings.batch_unit, random)
        self._network.train()
        total = 0.0
        for number, batch in enumerate(batches, self._state.epoch * steps):
            total += self.backward(batch)
            self._processes.sum_gradients(optimiser.weights.values())
            optimiser.step(number, epochs * steps)
            progress.advance(1 / len(batches))
        return total / len(batches)

    def _select(self, optimiser: Optimiser) -> Selection:
        """Score the averaged weights on the selection set, and keep them if they are the best so far."""
        state, current = self._state, storage.snapshot(optimiser.weights)
        averaged = storage.snapshot(optimiser.average) or current
        storage.restore(self._network.eval(), averaged)
        selection = self._processes.broadcast(self._objective.select())
        storage.restore(self._network, current)
        f1, best = selection.f1 or 0.0, state.best.f1 or 0.0
        # Patience does not run out while the network finds nothing, or there is no selection set.
        state.since_best = 0 if f1 > best or not best else state.since_best + 1
        if f1 >= best or self._keeps_last_epoch:
            state.best, self._best = selection, averaged
        return selection

    def _slow_down(self) -> None:
        self._state.collapses += 1
        fault = "the encoder collapsed, and gives every word the same vector"
        if self._state.collapses > _MOST_COLLAPSES:
            raise CrowdspanError(f"{fault}, at each rate tried; lower learning_rate a hundredfold with --set")
        slowdown = _SLOWDOWN**self._state.collapses
        notices.warning("%s; starting again from the last sound weights at 1/%d of the rate", fault, slowdown)
