import json
from dataclasses import replace

import pytest

from crowdspan import CrowdspanError, Item, load, train, write
from crowdspan.metrics.scores import exact_f1
from crowdspan.tagger import storage, training


@pytest.fixture
def texts(crowd):
    known = {item.text for item in crowd[:40]}
    return list({item.text: Item(item.id, item.text) for item in crowd[40:] if item.text not in known}.values())


def manifest(folder):
    return json.loads((folder / "model.json").read_text())


@pytest.mark.parametrize("experts", [0, 8])
def test_the_second_tagger_learns_from_the_first(experts, crowd, gold, texts, encoder, small, tmp_path, monkeypatch):
    courses, course = [], training.TaggerCourse
    monkeypatch.setattr(training, "TaggerCourse", lambda *given: courses.append(given[1]) or course(*given))
    settings = {**small, "epochs": 12}
    tagger = train(crowd[:40], tmp_path, unlabelled=texts, gold=gold[:experts], encoder=encoder, settings=settings)
    assert [len(lessons) for lessons in courses] == [40, 40 + len(texts)]
    guessed, truth = courses[1][40:], {item.text: item.spans for item in gold}
    assert {lesson.views[0].expert for lesson in guessed} == {bool(experts)}
    likeliest = [max(lesson.views[0].answers, key=lambda answer: answer[0])[1] for lesson in guessed]
    assert exact_f1(zip(likeliest, (truth[item.text] for item in texts), strict=True)) > 0.7
    assert exact_f1((found.spans, truth[found.text]) for found in tagger.annotate(texts)) > 0.85
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("stop_after", [1, 2, 3])
def test_resume_in_either_run_ends_with_the_same_model(stop_after, crowd, texts, encoder, small, tmp_path, monkeypatch):
    options = {"unlabelled": texts, "encoder": encoder, "settings": {**small, "epochs": 2}}
    train(crowd[:40], tmp_path / "whole", **options)
    save, saved = storage.save_checkpoint, []

    def interrupting(*arguments):
        saved.append(save(*arguments))
        if len(saved) == stop_after:
            raise KeyboardInterrupt

    monkeypatch.setattr(storage, "save_checkpoint", interrupting)
    with pytest.raises(KeyboardInterrupt):
        train(crowd[:40], tmp_path / "cut", **options)
    with pytest.raises(CrowdspanError, match=r"unfinished.*--resume"):
        load(tmp_path / "cut")
    with pytest.raises(CrowdspanError, match="other data or options"):
        train(crowd[:40], tmp_path / "cut", resume=True, **{**options, "unlabelled": texts[1:]})
    train(crowd[:40], tmp_path / "cut", resume=True, **options)
    assert len(saved) == 4
    assert manifest(tmp_path / "cut") == manifest(tmp_path / "whole")


def test_the_command_takes_plain_lines(cli, crowd, texts, encoder, small, tmp_path):
    write(crowd[:40], tmp_path / "crowd.jsonl")
    lines = [item.text for item in (*texts, texts[0], crowd[0])] + ["\u200b", "天" * 200]
    (tmp_path / "more.txt").write_text("\n".join(lines), encoding="utf-8")
    flags = [f"--set={name}={value}" for name, value in {**small, "epochs": 1}.items()]
    more = ["--unlabelled", tmp_path / "more.txt", "--encoder", encoder]
    assert "left out 2 texts" in cli("train", tmp_path / "crowd.jsonl", "-o", tmp_path / "model", *more, *flags).err
    assert manifest(tmp_path / "model")["training"]["unlabelled"] == len(texts) + 2


def test_answers_among_the_texts_are_announced_and_not_learned(crowd, gold, texts, encoder, small, tmp_path, caplog):
    options = {"encoder": encoder, "settings": {**small, "epochs": 1}}
    train(crowd[:40], tmp_path / "bare", unlabelled=texts, **options)
    answered = [replace(item, annotations=gold[int(item.id)].annotations) for item in texts]
    train(crowd[:40], tmp_path / "answered", unlabelled=answered, **options)
    assert f"answers for {len(texts)} items, which are not used" in caplog.text
    assert manifest(tmp_path / "answered") == manifest(tmp_path / "bare")


def test_useless_requests_are_refused(crowd, texts, tmp_path):
    with pytest.raises(CrowdspanError, match="method mv cannot"):
        train(crowd[:40], tmp_path, method="mv", unlabelled=texts)
    with pytest.raises(CrowdspanError, match="no text that training"):
        train(crowd, tmp_path, unlabelled=texts)
