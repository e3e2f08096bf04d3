"""A project's export goes straight into curation and training."""

from crowdspan import formats
from crowdspan.project import people
from crowdspan.project.answer import Answer, Mark
from crowdspan.project.store import Store
from tests.project.campaign import GOOD, Expert, Worker, texts
from tests.tagger.conftest import SMALL, make_encoder  # noqa: F401

FRAMES = """<frameset><predicate lemma="lend"><roleset id="lend.01" name="give for a while">
<aliases><alias pos="v">lend</alias></aliases>
<roles><role n="0" descr="lender"/><role n="1" descr="thing lent"/><role n="2" descr="borrower"/></roles>
</roleset></predicate></frameset>"""
PREDICTED = "Ida - - (A0*)\nlent 01 lend (V*)\nher - - *\nbike - - (A1*)\nto - - *\nTom - - *\n"


def token(store, role):
    with store.writing() as tx:
        return people.invite(tx, role).token


def work(store, answer):
    worker = Worker(store, token(store, "worker"))
    worker.advance("guideline")
    worker.work(answer)


def test_role_questions_become_a_curated_corpus(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lend.xml").write_text(FRAMES)
    (tmp_path / "predicted.txt").write_text(PREDICTED)
    cli("srl", "tasks", "predicted.txt", "--frames", "lend.xml", "-o", "tasks.jsonl")
    cli("project", "init", "p", "--redundancy", 2)
    cli("project", "add", "p", "tasks.jsonl")

    def crowd(prompt):
        if prompt.suggestion is None:
            return Answer((Mark(18, 24, *prompt.labels),))
        return next(option.answer for option in prompt.options if option.kind == "yes")

    with Store.open(tmp_path / "p") as store:
        for _ in range(2):
            work(store, crowd)
        expert = Expert(store, token(store, "expert"))
        while review := expert.next():
            expert.save(review, Answer((Mark(9, 17, "A1"),)) if review.task.prompt.labels == ("A1",) else None)
    cli("project", "export", "p", "-o", "answers.jsonl")
    cli("srl", "curate", "predicted.txt", "answers.jsonl", "-o", "curated.jsonl")
    [item] = formats.read(tmp_path / "curated.jsonl")
    assert [(item.text[span.start : span.end], span.label, span.decided_by) for span in item.annotations[0].spans] == [
        ("Ida", "A0", "crowd"),
        ("her bike", "A1", "expert"),
        ("to Tom", "A2", "crowd"),
    ]


def test_an_unfinished_export_with_skips_trains_a_tagger(cli, tmp_path, monkeypatch, make_encoder):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    formats.write(texts(24), "items.jsonl")
    cli("project", "init", "p", "--labels", "POS,NEG", "--batch-size", 20)
    cli("project", "add", "p", "items.jsonl")
    with Store.open(tmp_path / "p") as store:
        for answer in (GOOD, GOOD, None):
            work(store, answer)
    cli("project", "export", "p", "-o", "answers.jsonl")
    options = (f"--set={name}={value}" for name, value in {**SMALL, "learning_rate": 0.02}.items())
    cli("train", "answers.jsonl", "-o", "tagger", "--encoder", make_encoder("bert"), "--epochs", 8, *options)
    cli("predict", "tagger", "items.jsonl", "-o", "found.jsonl")
    assert formats.read("found.jsonl")[-1].annotations[0].keys == {(0, 4, "POS")}
