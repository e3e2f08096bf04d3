"""The manual's examples, run page by page in a folder that holds the files they name."""

import json
import re
import shlex
import shutil
import tarfile
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest

from crowdspan import Annotation, Project, Span, read, write
from crowdspan.project.answer import Answer, Mark
from crowdspan.project.store import Store
from crowdspan.tagger import settings
from crowdspan.tagger.distillation.sizes import SIZES
from crowdspan.tagger.network import pretrained
from crowdspan.workflows import srl_model
from tests.annotate.standin import StandIn, spans
from tests.prepare.standin_parser import write_pipeline
from tests.project.campaign import Expert, Worker
from tests.tagger.conftest import OPINIONS

ROOT = Path(__file__).parents[2]
BLOCKS = {
    str(path.relative_to(ROOT)): re.findall(r"```(sh|python)\n(.*?)```", path.read_text("utf-8"), re.DOTALL)
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
}
# The whole loop needs a crowd that is larger than the expert's sample. tests/steps/test_expert_files.py runs it.
BLOCKS["docs/routing.md"] = [found for found in BLOCKS["docs/routing.md"] if "round-1.xlsx" not in found[1]]
# These name other hosts. Their commands have tests of their own, on loopback.
ELSEWHERE = ("docs/datasets.md", "docs/deployment.md")
ROLE_PAGES = ("docs/role-labeller.md", "docs/semantic-roles.md")
NO_LABELS, RAW_TEXT = "docs/start-with-no-labels.md", "docs/role-walk-through.md"


def check_every_row(path):
    """Stand in for an expert who accepts all that a sheet proposes."""
    book = openpyxl.load_workbook(path)
    header, *rows = book.active.iter_rows()
    for row in rows:
        row[[cell.value for cell in header].index("checked")].value = "x"
    book.save(path)


@pytest.fixture
def follow(cli, encoder, small, tmp_path, monkeypatch):
    """Run a page's examples with a tiny encoder, and check that each command leaves its output."""
    for script in ("Chinese", "Latin"):
        monkeypatch.setitem(pretrained._BY_SCRIPT, script, encoder)
    monkeypatch.setitem(settings.PRESETS, "auto", settings.Settings().changed(small))
    for name in srl_model.PRESETS:
        monkeypatch.setitem(srl_model.PRESETS, name, settings.Settings().changed({**small, "epochs": 1}))
    for name, size in SIZES.items():
        monkeypatch.setitem(SIZES, name, replace(size, copies=0, settings=size.settings.changed({"epochs": 1})))
    monkeypatch.chdir(tmp_path)

    def run(page, while_serving=lambda _folder: None):
        names = {}
        for language, block in BLOCKS[page]:
            block = block.replace("http://127.0.0.1:8080/v1", server.url)
            if language == "python":
                exec(block, names)
            lines = block.replace("\\\n", "").splitlines() if language == "sh" else ()
            for words in (shlex.split(line, comments=True) for line in lines):
                if words[:2] == ["crowdspan", "serve"]:
                    while_serving(words[2])
                if words[:1] == ["crowdspan"] and words[1] not in ("serve", "serve-model"):
                    cli(*words[1:])
                    assert "-o" not in words or "--dry-run" in words or Path(words[words.index("-o") + 1]).exists()
                    if words[1] == "select" and words[-1].endswith(".xlsx"):
                        check_every_row(words[-1])

    with StandIn() as server:
        server.reply = lambda text: spans(*((word, OPINIONS[word]) for word in re.findall("|".join(OPINIONS), text)))
        yield run


@pytest.mark.parametrize(
    "page", [page for page in BLOCKS if BLOCKS[page] and page not in (*ELSEWHERE, *ROLE_PAGES, NO_LABELS, RAW_TEXT)]
)
def test_the_examples_on_spans_run(page, follow, cli, crowd, gold, model):
    for name in ("items.jsonl", "batch-2.csv"):
        write(crowd, name)
    excluded = (Annotation("w17"), Annotation("w23"))
    write([*crowd[:-1], replace(crowd[-1], annotations=(*crowd[-1].annotations, *excluded))], "crowd.jsonl")
    write([replace(item, route="expert") for item in crowd], "routed.jsonl")
    if not any("project init" in block or "Project.create" in block for _, block in BLOCKS[page]):
        Project.create("campaign", labels=["POS", "NEG"])
    for name in ("gold.jsonl", "new.jsonl", "labelled.jsonl", "export.zip"):
        write(gold, name)
    for name in ("sample.jsonl", "expert-sample.jsonl"):
        write(gold[:40], name)
    for name in ("found.jsonl", "old.jsonl"):
        write([replace(item, annotations=item.annotations[2:]) for item in crowd], name)
    for name in ("sentences.txt", "posts.txt", "more.txt"):
        Path(name).write_text("".join(item.text + "\n" for item in gold), encoding="utf-8")
    for name in ("posts.csv", "labelled.csv"):
        rows = "".join(f"{item.text},{int(len(item.spans) > 1)}\n" for item in gold)
        Path(name).write_text("text,label\n" + rows, encoding="utf-8")
    Path("terms.csv").write_text("phrase,label\n好吃,good\n太贵,NEG\n", encoding="utf-8")
    Path("guideline.txt").write_text("Mark the words that praise or blame.\n")
    tags_afresh = all(any(word in block for _, block in BLOCKS[page]) for word in ("train", "predict"))
    for name in () if tags_afresh else ("model", "tagger"):
        shutil.copytree(model, name)

    follow(page)

    if tags_afresh:
        assert json.loads(cli("evaluate", "found.jsonl", "gold.jsonl", "--json").out)["exact"]["f1"] > 0.9


def test_a_start_with_no_labels_ends_in_a_tagger(follow, cli, gold):
    right = {item.text: Answer.of(item.expert_answer) for item in gold}
    Path("sentences.txt").write_text("".join(text + "\n" for text in right), encoding="utf-8")
    Path("guideline.txt").write_text("Mark the words that praise or blame.\n")

    def answer_everything(folder):
        role = "expert" if folder == "hour" else "worker"
        [link] = Project(folder).invite(role).values()
        with Store.open(Path(folder)) as store:
            expert, worker = (kind(store, link.rpartition("/")[2]) for kind in (Expert, Worker))
            while role == "expert" and (review := expert.next("unfinished")):
                expert.save(review, right[review.task.prompt.text], purpose="example")
            if role == "worker":
                worker.advance("guideline")
                worker.work(lambda prompt: right[prompt.text])

    follow(NO_LABELS, answer_everything)

    answers, held_out = read("answers.jsonl"), {item.text for item in read("expert/test.jsonl")}
    assert {item.text for item in answers} == right.keys() - held_out
    assert {tuple(sorted(answer.role for answer in item.answers())) for item in answers} == {("crowd", "model")}
    scored = cli("evaluate", "tagged.jsonl", "expert/test.jsonl", "--json")
    assert json.loads(scored.out)["exact"]["f1"] > 0.6 and "accepted" not in scored.err


@pytest.mark.parametrize("page", ROLE_PAGES)
def test_the_examples_on_roles_run(page, follow, cli, propositions, frames):
    for name in ("train.conll", "dev.conll", "gold.conll"):
        write(propositions, name, format="conll2005")
    guesses = [replace(item, annotations=(replace(item.annotations[0], role="model"),)) for item in propositions]
    write(guesses, "predicted.jsonl")
    Path("sentences.txt").write_text("the cat saw a bird.\n")
    write_pipeline("en_core_web_sm")
    cli("srl", "tasks", "predicted.jsonl", "--frames", frames, "-o", "asked.jsonl")
    cli("srl", "answers", "asked.jsonl", "--gold", "gold.conll", "-o", "answers.jsonl")
    for name in ("ann.csv", "bob.csv"):
        Path(name).write_text(f"task,answer\n{read('asked.jsonl')[0].id},yes\n")

    follow(page)


def test_raw_text_ends_in_curated_roles(follow, propositions, frames, small, monkeypatch):
    monkeypatch.setitem(srl_model.PRESETS, "draft", settings.Settings().changed(small))

    def at_last_word(item):
        last_words = (Span(item.text.rfind(" ", 0, span.end) + 1, span.end, span.label) for span in item.spans)
        return replace(item, arguments="head", annotations=(replace(item.annotations[0], spans=tuple(last_words)),))

    Path("data").mkdir()
    for part in ("train", "dev"):
        write(map(at_last_word, propositions), f"data/en_ewt-up-{part}.conllu.gz")
    with tarfile.open("data/frames-3.1.tar.gz", "w:gz") as archive:
        archive.add(frames, "frames")
    Path("raw.txt").write_text("the cat saw a bird.\n")
    write_pipeline("en_core_web_sm")

    def answer(prompt):
        """The crowd selects a phrase for the one who sees, and confirms the rest."""
        if prompt.labels == ("ARG0",):
            return Answer((Mark(0, 7, "ARG0"),))
        return prompt.suggestion or Answer(())

    def answer_everything(folder):
        with Store.open(Path(folder)) as store:
            for link in Project(folder).invite(count=3).values():
                worker = Worker(store, link.rpartition("/")[2])
                worker.advance("guideline")
                worker.work(answer)

    follow(RAW_TEXT, answer_everything)

    [curated] = read("curated.jsonl")
    # The stand-in parser makes the first word the head of all the others.
    found = {(curated.text[span.start : span.end], span.label, span.decided_by) for span in curated.spans}
    assert found >= {("the", "ARG0", "crowd"), ("bird", "ARG1", "crowd")}
