import json
import random
import shutil
from dataclasses import replace

import pytest

from benchmarks.taggers.protocols import Fold, Protocol
from benchmarks.taggers.runs import System, run
from benchmarks.taggers.tables import rewrite_page
from crowdspan import Annotation, Span, evaluate, load
from crowdspan.metrics.scores import exact_f1
from crowdspan.sequence.decoder import decode
from crowdspan.tagger.label_cutoffs import choose_label_cutoffs
from crowdspan.tagger.selection import CUTOFFS, choose_cutoff, smoothed_peak


def guesses(chance_of_right, count, seed):
    """Items with one candidate of each label, which is right as often as `chance_of_right[label](score)` says."""
    chance = random.Random(seed)
    candidates = [
        [Span(at, at + 1, label, round(chance.random(), 3)) for at, label in enumerate(chance_of_right)]
        for _ in range(count)
    ]
    return candidates, [
        [s for s in spans if chance.random() < chance_of_right[s.label](s.score)] for spans in candidates
    ]


SKEWED = {"missed": lambda score: score > 0.15, "imagined": lambda score: score > 0.6}


def test_each_label_gets_the_peak_that_decoding_everything_finds():
    candidates, references = guesses(SKEWED, 200, 0)
    # Items that offer a label nothing take a short cut, and must still count.
    candidates[::7] = [spans[:1] for spans in candidates[::7]]
    chosen = choose_label_cutoffs(candidates, references, 0.3)
    assert chosen == pytest.approx({"missed": 0.15, "imagined": 0.6}, abs=0.051)
    for label, cutoff in chosen.items():
        answers = ([decode(spans, 0.3, {label: own}) for spans in candidates] for own in CUTOFFS)
        curve = [exact_f1(zip(found, references, strict=True)) for found in answers]
        assert cutoff == CUTOFFS[smoothed_peak(curve, 0.3)]


@pytest.mark.parametrize("seed", range(5))
def test_labels_that_are_alike_keep_the_shared_cutoff(seed):
    candidates, references = guesses(dict.fromkeys("AB", lambda score: score), 150, seed)
    assert choose_label_cutoffs(candidates, references, choose_cutoff(candidates, references).cutoff) == {}


def test_a_rare_or_lone_label_keeps_the_shared_cutoff():
    with_rare = guesses({**SKEWED, "rare": lambda score: score > 0.9}, 200, 0)
    assert set(choose_label_cutoffs(*with_rare, 0.3)) == set(SKEWED)
    assert choose_label_cutoffs(*guesses({"missed": SKEWED["missed"]}, 200, 0), 0.5) == {}
    assert choose_label_cutoffs([], [], 0.3) == {}


def test_a_model_stored_without_label_cutoffs_opens(model, tmp_path):
    path = shutil.copytree(model, tmp_path / "copy") / "model.json"
    path.write_text(json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k != "label_cutoffs"}))
    assert load(path.parent).predict("很好吃了")[0].spans == load(model).predict("很好吃了")[0].spans != ()


def skewed_crowd(item):
    """Of ten simulated workers, three mark the negative opinions, and five take 今 for a positive one."""
    imagined = [Span(at, at + 1, "POS") for at, character in enumerate(item.text) if character == "今"]
    answers = (
        Annotation(f"w{n}", [s for s in item.spans if s.label == "POS" or n < 3] + (imagined if n >= 5 else []))
        for n in range(10)
    )
    return replace(item, annotations=tuple(answers))


def test_dev_undoes_a_habit_that_no_shared_cutoff_can(gold, encoder, small, tmp_path):
    dev = [replace(item, id=f"{n}-{item.id}") for n in range(3) for item in gold]
    protocol = Protocol(encoder, [Fold([skewed_crowd(item) for item in gold], gold, dev, gold, [])])
    results = tmp_path / "results"
    run(protocol, System("all", "draft", small), 0, tmp_path, results / "ner/a.json", each_annotator=0)

    tagger = load(tmp_path / "fold-0", precision="float32")
    assert tagger.description.label_cutoffs["NEG"] < 0.3 < 0.5 < tagger.description.label_cutoffs["POS"]
    own, shared = (
        evaluate(list(tagger.annotate(gold, cutoff=cutoff)), gold).scores["exact"].f1
        for cutoff in (None, tagger.description.cutoff)
    )
    assert own > max(0.95, shared + 0.05)

    record = json.loads((results / "ner/a.json").read_text())
    record["system"]["preset"] = "fast"
    (results / "ner/b.json").write_text(json.dumps(record))
    rewrite_page(results, tmp_path / "page.md")
    row = next(line for line in (tmp_path / "page.md").read_text().splitlines() if "`fast," in line).split(" | ")
    assert (row[4], row[6]) == (f"{100 * shared:.1f}", f"{100 * own:.1f}")
