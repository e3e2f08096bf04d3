"""The default router: it chooses the answer to accept, and estimates the chance that this answer is wrong."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.special import expit

from crowdspan.aggregate import CrowdModel
from crowdspan.corpus import Annotation, Item, Span
from crowdspan.routing.answers import answer_of, crowd_answers, errors_in, model_answer, outcome
from crowdspan.routing.calibration import predicted, regression
from crowdspan.routing.candidates import Candidates, propose
from crowdspan.routing.difficulty import Difficulty
from crowdspan.routing.estimates import Estimates, Record, Sample, Stages
from crowdspan.routing.evidence import Background, describe
from crowdspan.routing.memory import Memory
from crowdspan.routing.network import Network, Rows, logit
from crowdspan.routing.sheet import Sheet, matches
from crowdspan.routing.storage import Arrays, nested, part
from crowdspan.sequence.chain import Floats
from crowdspan.sequence.decoder import decode

# Items a step: enough to hide NumPy's overhead, and few enough to stay in the processor's cache.
_BATCH = 1000
# A span raises expected F1 when its probability is above half the F1 within reach.
_CUTOFF = 0.4


@dataclass(frozen=True)
class _Reader:
    """Turns items into candidates with their evidence."""

    background: Background
    aggregator: CrowdModel | None
    labels: tuple[str, ...]

    def read(self, items: Sequence[Item]) -> Iterator[tuple[Sheet, Candidates, Rows]]:
        for start in range(0, len(items), _BATCH):
            batch = items[start : start + _BATCH]
            consensus = [found.candidates for found in self.aggregator.apply(batch)] if self.aggregator else []
            sheet = Sheet(batch, consensus, self.labels)
            candidates = propose(sheet, (self.background.crowd, self.background.reference))
            yield sheet, candidates, describe(sheet, candidates, self.background)


@dataclass(frozen=True)
class _Verdicts:
    """For each item: the spans to accept, columns for the calibration, and the expected size of the reference."""

    spans: list[tuple[Span, ...]]
    columns: Floats
    size: Floats

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        spans = [spans for verdicts in parts for spans in verdicts.spans]
        return cls(spans, np.vstack([v.columns for v in parts]), np.concatenate([v.size for v in parts]))


@dataclass(frozen=True)
class Judge:
    reader: _Reader
    network: Network
    risk: Floats
    errors: Floats
    difficulty: Difficulty

    def estimate(self, items: Sequence[Item]) -> Estimates:
        answered = np.array([bool(crowd_answers(item)) for item in items], dtype=bool)
        accepted: list[Annotation | None] = [None] * len(items)
        figures = np.zeros((3, len(items)))
        if answered.any():
            positions = np.flatnonzero(answered).tolist()
            read = self.reader.read([items[position] for position in positions])
            verdicts = _Verdicts.joined([_choose(*batch, self.network.log_odds(rows)) for *batch, rows in read])
            risk, errors = _calibrated(verdicts, self.risk, self.errors)
            figures[:, answered] = risk, errors, verdicts.size
            for position, spans, chance in zip(positions, verdicts.spans, risk.tolist(), strict=True):
                item, score = items[position], round(1 - chance, 4)
                if item.question is not None:
                    spans = tuple(Span(*span.key, score, span.fragments) for span in spans)
                accepted[position] = answer_of(item, spans, score)
        if not answered.all():
            positions = np.flatnonzero(~answered).tolist()
            figures[:, ~answered] = self.difficulty.estimate([items[position] for position in positions])
            for position in positions:
                accepted[position] = model_answer(items[position])
        return Estimates(accepted, figures[0], figures[1], figures[2])

    def having_read(self, items: Sequence[Item]) -> Self:
        if not (answered := [item for item in items if crowd_answers(item)]):
            return self
        background = self.reader.background
        crowd = background.crowd.updated(Memory.of_crowd(Sheet(answered)))
        return replace(self, reader=replace(self.reader, background=replace(background, crowd=crowd)))

    @classmethod
    def fit(cls, items: Sequence[Item], sample: Sample, *, seed: int) -> tuple[Self, Record]:
        """`items` include the sample, and hold no expert's answer."""
        reader = _reader_of([item for item in items if crowd_answers(item)], sample)
        stages = Stages.of(sample, seed=seed)
        batches = list(reader.read(stages.items))
        references = [sample.references[source] for source in stages.source]
        right, stage = [], []
        for number, (sheet, spans, _) in enumerate(batches):
            truth = sheet.marks_of(references[number * _BATCH : (number + 1) * _BATCH])
            right.append(matches(spans.start, spans.end, spans.label, truth) > 0)
            stage.append(spans.item + number * _BATCH)
        rows = Rows.joined([rows for _, _, rows in batches])
        row_stage = np.concatenate(stage)
        fold = sample.folds[stages.source[row_stage]]
        repeats = len(stages.items) / len(sample.items)

        odds, networks = np.zeros(len(fold)), []
        for held in np.unique(sample.folds).tolist():
            among = np.flatnonzero(fold != held)
            networks.append(Network.fit(rows, np.concatenate(right), among, repeats=repeats, seed=seed + held))
            odds[fold == held] = networks[-1].log_odds(rows[fold == held])
        by_batch = np.split(odds, np.cumsum([len(batch) for batch in right])[:-1])
        verdicts = _Verdicts.joined([_choose(*batch[:2], own) for batch, own in zip(batches, by_batch, strict=True)])

        outcomes = [
            outcome(item, answer_of(item, spans), reference)
            for item, spans, reference in zip(stages.items, verdicts.spans, references, strict=True)
        ]
        errors = np.array([errors_in(score) for score in outcomes])
        to_risk = regression(verdicts.columns, (errors > 0).astype(np.float64), "chance", repeats=repeats)
        to_errors = regression(verdicts.columns, errors, "count", repeats=repeats) if reader.aggregator else np.zeros(0)
        difficulty, before = Difficulty.fit(sample, errors[stages.complete][: len(sample.items)])
        record = Record.of(sample, stages, before, _calibrated(verdicts, to_risk, to_errors)[1], outcomes)
        return cls(reader, Network.averaged(networks), to_risk, to_errors, difficulty), record

    def save(self, folder: Path) -> tuple[dict[str, Any], Arrays]:
        reader = self.reader
        if reader.aggregator:
            reader.aggregator.save(folder)
        arrays = nested(
            crowd=reader.background.crowd.arrays(),
            reference=reader.background.reference.arrays(),
            network=vars(self.network),
            difficulty=vars(self.difficulty),
            calibration={"risk": self.risk, "errors": self.errors, "usual": reader.background.usual},
        )
        return {"labels": reader.labels, "aggregator": reader.aggregator is not None}, arrays

    @classmethod
    def load(cls, folder: Path, settings: Mapping[str, Any], arrays: Arrays) -> Self:
        crowd, reference = (Memory.from_arrays(part(arrays, name)) for name in ("crowd", "reference"))
        aggregator = CrowdModel.load(folder) if settings["aggregator"] else None
        calibration = part(arrays, "calibration")
        return cls(
            _Reader(Background(crowd, reference, calibration["usual"]), aggregator, tuple(settings["labels"])),
            Network.from_arrays(part(arrays, "network")),
            calibration["risk"],
            calibration["errors"],
            Difficulty.from_arrays(part(arrays, "difficulty")),
        )


def _reader_of(items: Sequence[Item], sample: Sample) -> _Reader:
    everything = Sheet(items)
    known = {span.label for reference in sample.references for span in reference.spans}
    labels = tuple(sorted({*everything.labels, *known}))
    sheet = Sheet(sample.items, labels=labels)
    crowd, reference = Memory.of_crowd(everything), Memory.of_reference(sheet, sheet.marks_of(sample.references))
    usual = np.array([crowd.usual_worker(), reference.usual_worker()])
    # The aggregator is given no reference: its probabilities are evidence here, and must not know the answers.
    aggregator = None if sheet.questions else CrowdModel.fit(items)
    return _Reader(Background(crowd, reference, usual), aggregator, labels)


def _calibrated(verdicts: _Verdicts, to_risk: Floats, to_errors: Floats) -> tuple[Floats, Floats]:
    """Risk and expected errors, which for a question are the same."""
    risk = predicted(to_risk, verdicts.columns, "chance")
    return risk, predicted(to_errors, verdicts.columns, "count") if len(to_errors) else risk


def _choose(sheet: Sheet, candidates: Candidates, odds: Floats) -> _Verdicts:
    count, item, chance = len(sheet.items), candidates.item, expit(odds)
    total = np.bincount(item, chance, count).astype(np.float64)
    few = 1 / sheet.answer_count
    if sheet.questions:
        best = np.lexsort((-odds, item))[np.searchsorted(item, np.arange(count))]
        rest = logit(np.minimum(total - chance[best], 1))
        columns = np.column_stack([-odds[best], rest / 2, few, candidates.label[best] == 0])
        spans = [(span,) if span else () for span in _spans(sheet, candidates, best, chance)]
        return _Verdicts(spans, columns, np.ones(count))
    likely = np.flatnonzero(chance > _CUTOFF)
    offered: list[list[Span]] = [[] for _ in range(count)]
    for position, span in zip(item[likely].tolist(), _spans(sheet, candidates, likely, chance), strict=True):
        offered[position] += [span] if span else []
    chosen = [decode(spans, _CUTOFF) if len(spans) > 1 else tuple(spans) for spans in offered]
    found = np.array([sum(span.score or 0.0 for span in spans) for spans in chosen])
    false, missed = np.array([len(spans) for spans in chosen]) - found, np.maximum(total - found, 0)
    errors = (false + missed) / 2 + 0.005
    columns = np.column_stack([np.log(errors), missed / errors / 2, few, np.log(sheet.token_count), np.log1p(total)])
    return _Verdicts(chosen, columns, total)


def _spans(sheet: Sheet, candidates: Candidates, which: Any, chance: Floats) -> Iterator[Span | None]:
    """The candidates as spans of their own items, or None for "not mentioned"."""
    columns = (candidates.start, candidates.end, candidates.label, sheet.offset[candidates.item], chance.round(4))
    for start, end, label, offset, score in zip(*(column[which].tolist() for column in columns), strict=True):
        name = sheet.labels[label]
        yield (
            Span(start - offset, end - offset, name, score, sheet.broken.get((start, end, name), ())) if name else None
        )
