import csv
import json

import pytest

from crowdspan import formats
from crowdspan.corpus import Annotation, Item
from crowdspan.formats.notes import Notes
from crowdspan.srl.sheets import typed_answer

COLUMNS = "Mia - - (A0*)\nbought 01 buy (V*)\nthe - - *\nlamp - - (A1*)\nfrom - - *\nOmar - - *\n"


@pytest.fixture
def work(tmp_path, monkeypatch, cli, frames_folder):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.txt").write_text(COLUMNS)
    cli("srl", "tasks", "other.txt", "--frames", frames_folder, "-o", "tasks.jsonl", "--spreadsheet", "sheet.csv")
    return tmp_path


def fill(work, name, **replies):
    with (work / "sheet.csv").open(encoding="utf-8-sig", newline="") as sheet:
        rows = [row | {"answer": replies.get(row["task"].split("/")[1], "")} for row in csv.DictReader(sheet)]
    with (work / name).open("w", encoding="utf-8", newline="") as sheet:
        writer = csv.DictWriter(sheet, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return rows


def test_another_systems_columns_are_curated_through_a_spreadsheet(work, cli):
    rows = fill(work, "ann.csv", frame="Yes", A1="The  lamp", A2="from Omar", A3="not mentioned")
    assert (rows[2]["sentence"], rows[2]["suggestion"]) == ("Mia [bought] the lamp from Omar", "lamp")
    cli("srl", "answers", "tasks.jsonl", "ann.csv", "-o", "answers.jsonl")
    done = cli("srl", "curate", "other.txt", "answers.jsonl", "-o", "out.txt", "--to", "conll2005", "--json")
    columns = [line.split()[-1] for line in (work / "out.txt").read_text().strip().splitlines()]
    assert columns == ["(A0*)", "(V*)", "(A1*", "*)", "(A2*", "*)"]
    assert json.loads(done.out)["decided_by"] == {"crowd": 4, "nobody": 2}


def test_a_label_nobody_checked_is_not_credited_to_an_expert(work, cli):
    cli("srl", "curate", "other.txt", "tasks.jsonl", "-o", "out.jsonl")
    assert {span.decided_by for span in formats.read(work / "out.jsonl")[0].annotations[0].spans} == {"model"}


@pytest.mark.parametrize(
    ("replies", "message"),
    [({"A2": "from Oma"}, "'from Oma' is not in the sentence"), ({"frame": "buy.77"}, "does not offer 'buy.77'")],
)
def test_a_bad_answer_names_its_line_and_can_be_passed_over(work, cli, replies, message):
    fill(work, "ann.csv", A0="yes", **replies)
    failed = cli("srl", "answers", "tasks.jsonl", "ann.csv", "-o", "answers.jsonl", code=1)
    assert message in failed.err
    assert "ann.csv, line " in failed.err
    assert not (work / "answers.jsonl").exists()
    cli("srl", "answers", "tasks.jsonl", "ann.csv", "-o", "answers.jsonl", "--skip-invalid", "--expert")
    assert [a.role for task in formats.read(work / "answers.jsonl") for a in task.annotations] == ["expert"]


@pytest.mark.parametrize(("typed", "expected"), [("no", []), ('"no"', [(11, 13)]), ("it’s", [(18, 22)])])
def test_pasted_words_are_found_nearest_the_predicate(typed, expected):
    options = [{"answer": "none", "text": "Absent"}, {"answer": "elsewhere", "text": "Here:"}]
    task = Item("t", "no , I say no and it's so", predicate=(7, 10), task={"role": "ARG1", "options": options})
    assert [(s.start, s.end) for s in typed_answer(task, Annotation("w"), typed, Notes()).spans] == expected


def test_the_question_table_can_be_edited_and_given_back(work, cli, frames_folder):
    cli("srl", "questions", "other.txt", "--frames", frames_folder, "-o", "table.csv")
    table = (work / "table.csv").read_text(encoding="utf-8")
    assert "nap.01" not in table
    (work / "table.csv").write_text(table.replace("Who is buying something?", "Who pays?"), encoding="utf-8")
    cli("srl", "tasks", "other.txt", "--frames", frames_folder, "-o", "new.jsonl", "--questions", "table.csv")
    pairs = zip(formats.read(work / "tasks.jsonl"), formats.read(work / "new.jsonl"), strict=True)
    assert [new.question for old, new in pairs if old.question != new.question] == ["Who pays?"]


def test_gold_roles_answer_the_tasks_for_a_router(work, cli):
    (work / "gold.txt").write_text(COLUMNS.replace("(A0*)", "*").replace("Omar - - *", "Omar - - (ARG2*)"))
    cli("srl", "answers", "tasks.jsonl", "--gold", "gold.txt", "-o", "reference.jsonl")
    spans = [[task.text[s.start : s.end] for s in task.expert_answer.spans] for task in formats.read("reference.jsonl")]
    assert spans == [["bought"], [], ["lamp"], ["Omar"], [], []]
