"""The benchmark's short cuts change no result, and its tables say what the runs found."""

import json
import re
from dataclasses import asdict, replace

import pytest

from benchmarks.taggers.protocols import Fold, Protocol, oei_paper
from benchmarks.taggers.records import Record, baseline_of, comparison_in, read_records
from benchmarks.taggers.runs import System, run
from benchmarks.taggers.shared_layers import sharing_frozen_layers
from benchmarks.taggers.side_by_side import write_side_by_side
from benchmarks.taggers.tables import rewrite_page
from crowdspan import CrowdspanError, evaluate, read


@pytest.fixture
def protocol(crowd, gold, encoder):
    return Protocol(encoder, [Fold(crowd[:40], gold[:40], gold[40:48], gold[48:], crowd[48:])])


@pytest.fixture
def record(protocol, small, tmp_path):
    def make(method, place, **changes):
        system = System(method, "draft", {**small, **changes})
        path = tmp_path / place / "results/oei-two-fold" / f"{method}-{len(changes)}.json"
        run(protocol, system, 0, tmp_path / place / system.name(0), path, each_annotator=8)
        return json.loads(path.read_text())

    return make


def test_shared_layers_and_a_reused_first_stage_change_nothing(record, tmp_path, caplog):
    plain = record("mixup", "plain", mixup_alpha=0.8)
    with sharing_frozen_layers(tmp_path / "quick"):
        record("adapter", "quick")
        caplog.clear()
        with caplog.at_level("INFO", "crowdspan"):
            quick = record("mixup", "quick", mixup_alpha=0.8)
    assert "Stage 2" in caplog.text
    assert "Stage 1" not in caplog.text
    assert list(tmp_path.glob("quick/frozen-*"))
    assert len(plain["folds"][0]["epochs"]) == 16
    assert (quick["folds"][0]["epochs"], quick["decoders"]) == (plain["folds"][0]["epochs"], plain["decoders"])


def test_the_page_is_written_from_the_records(record, protocol, tmp_path):
    for method in ("auto", "lstm-crowd"):
        record(method, "runs")
    record("auto", "runs", finetune=True)
    page, results = tmp_path / "page.md", tmp_path / "runs/results"
    marker = "oei-two-fold small methods"
    page.write_text(f"Before.\n<!-- {marker} -->stale<!-- /{marker} -->\nAfter.\n")
    rewrite_page(results, page)
    text = page.read_text()
    rewrite_page(results, page)
    assert page.read_text() == text
    assert re.match(r"Before\..*Not run: `gold`.*After\..*\| `lstm-crowd` \| 8 \|.*finetune=True", text, re.DOTALL)
    assert "stale" not in text
    assert "lstm-crowd" in (tmp_path / "oei-two-fold.svg").read_text()

    records = read_records(results / "oei-two-fold")
    found = read(tmp_path / "runs" / records[-1].system.name(0) / "viterbi.jsonl")
    f1 = evaluate(found, protocol.folds[0].test).scores["exact"].f1
    assert f1 > 0.5
    assert f"**{100 * f1:.1f}**" in text

    untrained = record("all", "runs", learning_rate=1e-9)
    write_side_by_side(
        protocol, [records[-1], Record(System(**untrained["system"]), {0: untrained})], tmp_path / "runs"
    )
    assert re.search(r"reference .*\]POS.*\n  lstm-crowd .*\n  all ", (tmp_path / "runs/side-by-side.txt").read_text())


def test_each_size_has_its_own_comparison_and_one_fold_has_only_sweeps(record, tmp_path):
    found = record("lstm-crowd", "runs")
    assert found["annotators_own_f1"].keys() == found["as_annotator"].keys()
    found |= {"as_annotator": {"a": 0.1, "b": 0.2, "c": 0.3}, "annotators_own_f1": {"a": 0.5, "b": 0.9, "c": 0.7}}
    full_size = [System("auto", "auto"), System("all", "paper"), System("mixup", "paper")]
    drafts = [System("mv", "draft"), System("mixup", "draft"), System("mixup", "draft", {"mixup_stages": 1})]
    for protocol in ("oei-one-fold", "oei-two-fold"):
        (folder := tmp_path / "results" / protocol).mkdir(parents=True)
        for system in (*full_size, *drafts):
            (folder / f"{system.name(0)}.json").write_text(json.dumps(found | {"system": asdict(system)}))
    rewrite_page(tmp_path / "results", tmp_path / "page.md")
    parts = dict(re.findall(r"<!-- oei-([^>]+) -->(.*?)<!-- /", (tmp_path / "page.md").read_text(), re.DOTALL))
    methods = {name: re.findall(r"^\| `([\w-]+)`", body, re.MULTILINE) for name, body in parts.items()}
    assert methods["two-fold full-size crowd"] == ["auto", "all", "mixup"]
    assert methods["two-fold small crowd"] == ["mv", "mixup"]
    assert methods["two-fold variants"] == ["mixup"]
    assert re.search(r"`draft,mixup_stages=1` .*\+0\.0 \(p", parts["two-fold variants"])
    assert "| 10.0 to 30.0 | 0.50 |" in parts["two-fold workers"]
    assert [name for name in parts if name.startswith("one-fold")] == ["one-fold variants", "one-fold workers"]
    assert methods["one-fold variants"] == ["auto", "all", "mv", "mixup", "mixup", "mixup"]
    assert re.search(r"`draft` .*\|  \|\n.*`draft,mixup_stages=1` .*\+0\.0 \(p", parts["one-fold variants"])


def test_the_longest_runs_are_compared_and_a_variant_is_set_against_its_nearest_plainer_one():
    def recorded(method, epochs, uses_dev=True, **changes):
        system = System(method, "paper", {"epochs": epochs, **changes}, uses_dev)
        return Record(system, {0: {"settings": {"epochs": epochs}}})

    short, long = ([recorded(method, epochs) for method in ("all", "mixup")] for epochs in (3, 8))
    changed, also_without_dev = recorded("mixup", 3, clip=1.0), recorded("mixup", 3, False, clip=1.0)
    records = [*short, *long, changed, also_without_dev]
    assert comparison_in(records) == long
    assert [baseline_of(record, records) for record in records] == [None] * 4 + [short[1], changed]


@pytest.mark.parametrize(("seeds", "lead"), [(5, 0.03), (3, 0.5)])
def test_five_seeds_get_the_t_test_and_fewer_the_bootstrap(seeds, lead):
    def runs(step, items):
        return {n: {"decoders": {"viterbi": {"exact": {"f1": step * (n + 1)}, "items": items}}} for n in range(seeds)}

    ours = Record(System("auto", "draft"), runs(0.02, "1,1,1 1,1,1"))
    theirs = replace(ours, runs=runs(0.01, "1,1,1 0,1,1"))
    assert ours.lead_over(theirs, "viterbi").value == pytest.approx(lead)


def test_the_papers_protocol_runs_on_a_stand_in_for_its_files(crowd, gold, encoder, small, tmp_path):
    def line(item):
        marks = [
            {"label": span.label, "start_offset": span.start, "end_offset": span.end}
            | ({"user": user} if answer.role == "crowd" else {})
            for user, answer in enumerate(item.annotations)
            for span in answer.spans
        ]
        return json.dumps({"id": int(item.id), "text": item.text, "annotations": marks}) + "\n"

    (tmp_path / "oei").mkdir()
    with pytest.raises(CrowdspanError, match=r"has no train-crowd\.json"):
        oei_paper(tmp_path)
    files = {"train-crowd": crowd[:40], "train": gold[:40], "dev": gold[40:48], "test": gold[48:]}
    for name, items in (files | {"test-crowd": crowd[48:]}).items():
        (tmp_path / "oei" / f"{name}.json").write_text("".join(map(line, items)))
    protocol, record = replace(oei_paper(tmp_path), encoder=encoder), tmp_path / "results/oei-paper/all.json"
    run(protocol, System("all", "draft", small), 0, tmp_path / "work", record, each_annotator=0)
    assert json.loads(record.read_text())["decoders"]["viterbi"]["exact"]["f1"] > 0.8
    rewrite_page(tmp_path / "results", tmp_path / "page.md")
    assert "52.14" in (tmp_path / "page.md").read_text()
