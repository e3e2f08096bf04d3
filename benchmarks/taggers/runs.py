"""One system trained and scored on one protocol, and the small file that records it."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from benchmarks.taggers.first_stage import first_stage_from
from benchmarks.taggers.protocols import Fold, Protocol
from crowdspan import Item, load, train, write
from crowdspan.files import whole_file
from crowdspan.metrics.scores import Score, exact_f1, score_spans
from crowdspan.tagger.model import Tagger
from crowdspan.tagger.settings import PRESETS
from crowdspan.tagger.storage import CHECKPOINT
from crowdspan.tagger.windows import WindowedText
from crowdspan.workflows.evaluate import evaluate

DECODERS = ("expected-f1", "viterbi")
_NOTE = "run.json"
# The methods are to differ only in how they learn from the answers, so `auto` has no second look at the text here.
_WITHOUT_READING = {"read_text": False}


@dataclass(frozen=True)
class System:
    method: str
    preset: str
    changes: Mapping[str, Any] = field(default_factory=dict)
    uses_dev: bool = True

    @property
    def variant(self) -> str:
        """All that sets the system apart, but for its method."""
        parts = [self.preset, *(f"{name}={value}" for name, value in sorted(self.changes.items()))]
        return ",".join(parts + ["no-dev"] * (not self.uses_dev))

    def name(self, seed: int) -> str:
        return f"{self.method},{self.variant},seed={seed}"


def run(protocol: Protocol, system: System, seed: int, work: Path, record: Path, *, each_annotator: int) -> None:
    """Train what is not yet trained under `work`, and write the scores to `record`.

    `each_annotator` is how many of each fold's test items to predict as every annotator.
    """
    folders = [work / f"fold-{number}" for number in range(len(protocol.folds))]
    notes = [_trained(protocol, fold, system, seed, f) for fold, f in zip(protocol.folds, folders, strict=True)]
    found: dict[str, list[Item]] = {decoder: [] for decoder in DECODERS}
    crowd_score, crowd_score_as_expert, annotators, own_answers = Score(), Score(), {}, {}
    for fold, folder, note in zip(protocol.folds, folders, notes, strict=True):
        # Training's own precision, so that methods are compared without int8's rounding.
        tagger = load(folder, precision=note["precision"])
        texts = tagger.tokenizer.split(fold.test)
        tagger.frozen.precompute((w for text in texts for w in text.windows), tagger.config.settings.cache_megabytes)
        emissions = tagger.emissions(texts, tagger.annotator_weights())
        answers = dict(zip(DECODERS, (emissions.answers(tagger.config.cutoff), emissions.best_paths()), strict=True))
        for decoder, spans in answers.items():
            found[decoder] += [_answered(item, own) for item, own in zip(fold.test, spans, strict=True)]
        crowd_score += sum(_against_the_crowd(tagger, fold, texts, answers["viterbi"]), Score())
        for item, expert, spans in zip(fold.crowd_test, fold.test, answers["viterbi"], strict=bool(fold.crowd_test)):
            for answer in item.answers("crowd"):
                crowd_score_as_expert += score_spans(spans, answer.spans)
                own_answers.setdefault(answer.annotator, []).append((answer.spans, expert.spans))
        sample = range(min(each_annotator, len(texts)))
        for name in (None, *tagger.annotators) if sample and tagger.annotators else ():
            paths = tagger.emissions(
                [texts[position] for position in sample], tagger.annotator_weights(name)
            ).best_paths()
            annotators.setdefault(name, []).extend(zip(paths, (fold.test[at].spans for at in sample), strict=True))

    gold = [item for fold in protocol.folds for item in fold.test]
    headline = [item for item in gold if item.id not in protocol.selecting]
    manifests = [json.loads((folder / "model.json").read_text()) for folder in folders]
    result = {
        "system": asdict(system),
        "seed": seed,
        "encoder": manifests[0]["encoder"],
        "settings": manifests[0]["settings"],
        "folds": [{**m["training"], "cutoff": m["cutoff"], **note} for m, note in zip(manifests, notes, strict=True)],
        "decoders": {decoder: _scores(items, headline, gold) for decoder, items in found.items()},
        "against_the_crowd": crowd_score.as_json() if crowd_score.reference else None,
        "against_the_crowd_as_expert": crowd_score_as_expert.as_json() if crowd_score.reference else None,
        "annotators_own_f1": {name: exact_f1(pairs) for name, pairs in own_answers.items()} if annotators else {},
        "as_annotator": {name: exact_f1(pairs) for name, pairs in annotators.items() if name is not None},
        "as_expert": {"items": len(annotators[None]), "f1": exact_f1(annotators[None])} if annotators else None,
    }
    for decoder, items in found.items():
        write(items, work / f"{decoder}.jsonl")
    with whole_file(record) as draft:
        shortened = json.loads(json.dumps(result), parse_float=lambda text: float(f"{float(text):.6g}"))
        draft.write_text(json.dumps(shortened) + "\n")


def _trained(protocol: Protocol, fold: Fold, system: System, seed: int, folder: Path) -> dict[str, Any]:
    """Training's precision, and the processor seconds it took; after an interruption, only those since."""
    note = folder / _NOTE
    if note.exists():
        return json.loads(note.read_text())
    adapter = _first_stage(system, seed, folder)
    started = time.process_time() - (json.loads((adapter / _NOTE).read_text())["cpu_seconds"] if adapter else 0)
    with first_stage_from(adapter) if adapter else nullcontext():
        tagger = train(
            fold.gold if system.method == "gold" else fold.crowd,
            folder,
            method=system.method,
            preset=system.preset,
            settings={**_WITHOUT_READING, **system.changes},
            encoder=protocol.encoder,
            dev=fold.dev if system.uses_dev else None,
            seed=seed,
            resume=(folder / CHECKPOINT).exists(),
        )
    precision = str(tagger.hardware.dtype).removeprefix("torch.")
    facts = {"cpu_seconds": round(time.process_time() - started), "precision": precision}
    note.write_text(json.dumps(facts))
    return facts


def _first_stage(system: System, seed: int, folder: Path) -> Path | None:
    """The same fold's finished adapter, if `system` is mixup in two stages."""
    if system.method != "mixup" or PRESETS[system.preset].changed(system.changes).mixup_stages != 2:
        return None
    shared = {name: value for name, value in system.changes.items() if not name.startswith("mixup_")}
    adapter = folder.parents[1] / replace(system, method="adapter", changes=shared).name(seed) / folder.name
    return adapter if (adapter / _NOTE).exists() else None


def _answered(item: Item, spans: Any) -> Item:
    return replace(item, annotations=(replace(item.annotations[0], annotator="crowdspan", role="model", spans=spans),))


def _scores(found: Sequence[Item], headline: Sequence[Item], gold: Sequence[Item]) -> dict[str, Any]:
    evaluation = evaluate(found, headline, by=("length", "count"))
    by_id = {item.id: item for item in found}
    counts = (score_spans(by_id[item.id].spans, item.spans) for item in headline)
    return {
        **{measure: score.as_json() for measure, score in evaluation.scores.items()},
        **{name: {g: s["exact"].f1 for g, s in groups.items()} for name, groups in evaluation.breakdowns.items()},
        "all_items_f1": evaluate(found, gold).scores["exact"].f1,
        # Right, predicted and reference spans of each item, for the paired bootstrap.
        "items": " ".join(f"{score.predicted_credit},{score.predicted},{score.reference}" for score in counts),
    }


def _against_the_crowd(
    tagger: Tagger, fold: Fold, texts: Sequence[WindowedText], own: Sequence[Any]
) -> Iterator[Score]:
    """The paper's Table 4: each crowd answer is a reference, predicted as its annotator where the model can."""
    by_annotator: dict[str, list[tuple[WindowedText, Any, Any]]] = {}
    for item, text, spans in zip(fold.crowd_test, texts, own, strict=bool(fold.crowd_test)):
        for answer in item.answers("crowd"):
            by_annotator.setdefault(answer.annotator, []).append((text, answer.spans, spans))
    for name, rows in by_annotator.items():
        seen, references, predicted = zip(*rows, strict=True)
        if name in tagger.annotators:
            predicted = tagger.emissions(seen, tagger.annotator_weights(name)).best_paths()
        yield from map(score_spans, predicted, references)
