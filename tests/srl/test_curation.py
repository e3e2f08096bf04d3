from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdspan.corpus import Annotation, Span
from crowdspan.errors import CrowdspanError
from crowdspan.srl.answers import answer
from crowdspan.srl.scoring import score_propositions
from crowdspan.workflows.srl import answer_tasks, curate_roles, role_tasks

PREDICTED = (("ARG0", "Mia"), ("ARG1", "old lamp"), ("ARGM-TMP", "on Monday"))


@pytest.fixture
def ask(frames, stretch):
    """An item's tasks with replies by role: yes, none, a roleset or a phrase. An expert's starts with "!"."""

    def reply(task, number, text):
        who = Annotation(f"w{number}", role="expert" if text.startswith("!") else "crowd")
        text = text.lstrip("!")
        if text in ("yes", "none"):
            return answer(task, who, text)
        if text.startswith("buy"):
            return answer(task, who, "roleset", roleset=text)
        return answer(task, who, "elsewhere", extent=stretch(text))

    def answered(item, **replies):
        tasks = []
        for task in role_tasks([item], frames):
            texts = replies.get(task.id.split("/")[1].replace("ARGM-", ""), ())
            tasks.append(replace(task, annotations=tuple(reply(task, n, text) for n, text in enumerate(texts))))
        return tasks

    return answered


def labels(curation):
    [item] = curation.corpus
    spans = item.annotations[0].spans
    return [(s.label, " … ".join(item.text[slice(*piece)] for piece in s.pieces), s.decided_by) for s in spans]


def test_tasks_confirm_each_prediction_and_ask_for_each_unseen_core_role(bought, frames):
    tasks = role_tasks([bought(*PREDICTED, ("R-ARG2", "Omar"))], frames)
    assert [(task.task["type"], task.task.get("role")) for task in tasks] == [
        *(("ConfirmPrediction", role) for role in (None, "ARG0", "ARG1", "R-ARG2", "ARGM-TMP")),
        *(("AddMissing", role) for role in ("ARG2", "ARG3", "ARG4")),
    ]
    assert [[option.get("roleset", option["answer"]) for option in tasks[n].task["options"]] for n in (0, 1, -1)] == [
        ["yes", "buy.05", "none"],
        ["yes", "none", "elsewhere"],
        ["none", "elsewhere"],
    ]
    assert (tasks[1].suggestion.spans[0].score, tasks[-1].suggestion) == (0.8, None)


def test_tasks_follow_the_corpus_spelling_and_have_distinct_ids(bought, frames):
    tasks = role_tasks([bought(("AM-TMP", "on"), ("AM-TMP", "Monday"), roleset="buy.05")], frames)
    assert [task.id for task in tasks] == ["s:2/frame", "s:2/AM-TMP", "s:2/AM-TMP#2", "s:2/A0", "s:2/A1"]


def test_unknown_rolesets_are_an_error_when_most_and_a_notice_when_few(bought, frames, caplog):
    odd = replace(bought(("ARG0", "Mia"), roleset="buy.99"), id="odd")
    with pytest.raises(CrowdspanError, match=r"no roleset buy\.99"):
        role_tasks([odd], frames)
    others = [replace(bought(("ARG0", "Mia"), roleset=name), id=str(name)) for name in ("buy.01", "have.LV", None)]
    tasks = role_tasks([odd, *others], frames)
    assert [task.id for task in tasks if task.task["item"] in ("odd", "None")] == ["odd/frame", "odd/ARG0", "None/ARG0"]
    assert "1 predicate (buy.99)" in caplog.text
    assert "no roleset is given for 1 predicate" in caplog.text


def test_confirm_remove_move_and_add(bought, ask):
    item = bought(*PREDICTED)
    replies = {"ARG0": ["yes"], "ARG1": ["the old lamp"] * 2 + ["yes"], "TMP": ["none"], "ARG2": ["none", "!from Omar"]}
    curation = curate_roles([item], ask(item, **replies))
    assert labels(curation) == [
        ("ARG0", "Mia", "crowd"),
        ("ARG1", "the old lamp", "crowd"),
        ("ARG2", "from Omar", "expert"),
    ]
    assert curation.actions == {"confirmed": 1, "moved": 1, "removed": 1, "added": 1}
    assert curation.corpus[0].annotations[0].meta["changes"][0]["annotators"] == ["w0", "w1"]


@pytest.mark.parametrize(
    ("replies", "min_agree", "expected"),
    [
        (["none", "none", "yes"], None, []),
        (["none", "none", "yes"], 3, [("ARG0", "Mia", "model")]),
        (["none", "yes"], 1, [("ARG0", "Mia", "model")]),
        (["none", "none", "Omar", "lamp", "yes"], None, [("ARG0", "Mia", "model")]),
        (["none", "none", "!yes"], None, [("ARG0", "Mia", "expert")]),
    ],
)
def test_the_prediction_stays_unless_enough_workers_agree(bought, ask, replies, min_agree, expected):
    item = bought(("ARG0", "Mia"))
    assert labels(curate_roles([item], ask(item, ARG0=replies), min_agree=min_agree)) == expected


def test_a_routers_or_an_aggregators_answer_is_taken(bought, ask, stretch, caplog):
    item = bought(("ARG0", "Mia"))
    task = ask(item, ARG0=["none", "none", "Omar"])[1]
    omar = Annotation("router", (Span(*stretch("Omar"), "ARG0"),), role="model")
    for settled in (replace(task, accepted=omar, route="expert"), replace(task, annotations=(omar,))):
        assert labels(curate_roles([item], [settled])) == [("ARG0", "Omar", "crowd")]
    assert "not yet answered by one" in caplog.text
    assert labels(curate_roles([item], [replace(task, accepted=omar, route="crowd")])) == []


@pytest.mark.parametrize(
    ("replies", "stays", "in_doubt"),
    [
        ({"ARG2": ["lamp"]}, ("ARG2", "lamp", "crowd"), 0),
        ({"ARG2": ["lamp"], "ARG1": ["yes"]}, ("ARG1", "old lamp", "crowd"), 1),
        ({"ARG2": ["lamp"], "ARG1": ["yes", "yes", "none"]}, ("ARG2", "lamp", "crowd"), 1),
        ({"ARG2": ["lamp"] * 5, "ARG1": ["!yes"]}, ("ARG1", "old lamp", "expert"), 1),
        ({"ARG2": ["!lamp"], "ARG1": ["yes"] * 5}, ("ARG2", "lamp", "expert"), 1),
    ],
)
def test_of_colliding_arguments_the_better_supported_stays(bought, ask, replies, stays, in_doubt):
    item = bought(("ARG1", "old lamp"))
    curation = curate_roles([item], ask(item, **replies))
    assert (labels(curation), curation.to_recheck) == ([stays], in_doubt)


def test_two_roles_may_trade_places(bought, ask):
    item = bought(("ARG0", "Omar"), ("ARG2", "Mia"))
    curation = curate_roles([item], ask(item, ARG0=["Mia"], ARG2=["Omar"]))
    assert labels(curation) == [("ARG0", "Mia", "crowd"), ("ARG2", "Omar", "crowd")]


def test_a_changed_frame_drops_the_roles_it_lacks_and_is_asked_about_again(bought, ask, frames):
    item = bought(*PREDICTED, ("ARG2", "Omar"))
    first = ask(item, frame=["buy.05"], ARG2=["yes"])
    curation = curate_roles([item], first)
    assert [label for label, *_ in labels(curation)] == ["ARG0", "ARG1", "ARGM-TMP"]
    again = role_tasks(curation.corpus, frames, recheck=True)
    assert {task.task["roleset"] for task in again} == {"buy.05"}
    confirmed = [replace(task, annotations=(answer(task, Annotation("w"), "yes"),)) for task in again]
    final = curate_roles(curation.corpus, [*first, *confirmed])
    assert (final.corpus[0].annotations[0].roleset, final.to_recheck) == ("buy.05", 0)
    assert not role_tasks(final.corpus, frames, recheck=True)


@pytest.mark.parametrize("replies", [{"frame": ["none"]}, {"frame": ["!none"], "ARG0": ["yes"]}])
def test_a_rejected_predicate_goes_and_its_sentence_stays(bought, ask, replies):
    [sentence] = curate_roles([bought(*PREDICTED)], ask(bought(*PREDICTED), **replies)).corpus
    assert (sentence.id, sentence.predicate, [a.spans for a in sentence.annotations]) == ("s", None, [()])


def test_a_crowd_that_confirms_arguments_rejects_only_the_roleset(bought, ask, frames):
    item = bought(("ARG0", "Mia"))
    curation = curate_roles([item], ask(item, frame=["none"], ARG0=["yes"]))
    assert (labels(curation), curation.corpus[0].annotations[0].roleset) == ([("ARG0", "Mia", "crowd")], None)
    assert role_tasks(curation.corpus, frames, recheck=True)[0].suggestion.roleset == "buy.01"


def test_selections_of_one_head_word_are_one_vote(bought, ask):
    item = bought(("ARG1", "old"), kind="head")
    replies = {"ARG1": ["the old lamp", "lamp", "bought the old lamp", "yes", "yes"], "ARG2": ["from Omar"]}
    assert labels(curate_roles([item], ask(item, **replies))) == [("ARG1", "lamp", "crowd"), ("ARG2", "Omar", "crowd")]


def test_a_head_needs_a_tree_which_another_file_can_lend(bought, ask):
    item = bought(kind="head", heads=None)
    tasks = ask(item, ARG1=["the old lamp"])
    with pytest.raises(CrowdspanError, match="--syntax"):
        curate_roles([item], tasks)
    assert labels(curate_roles([item], tasks, syntax=[bought()])) == [("ARG1", "lamp", "crowd")]


def test_a_selection_is_fitted_to_words_and_cut_around_the_predicate(bought, ask, caplog):
    curation = curate_roles([bought()], ask(bought(), ARG1=["ia bought the "]))
    assert labels(curation) == [("ARG1", "Mia … the", "crowd")]
    assert "nearest word boundaries" in caplog.text


def test_yes_keeps_a_broken_argument_whole_even_without_its_pieces(bought, ask):
    item = bought(("ARG1", "the"), ("C-ARG1", "lamp"))
    for reply in ("yes", "the old lamp"):
        assert labels(curate_roles([item], ask(item, ARG1=[reply]))) == [("ARG1", "the … lamp", "crowd")]


def test_answers_about_other_predictions_are_not_applied(bought, ask, caplog):
    tasks = ask(bought(("ARG0", "Omar")), ARG0=["none"])
    assert labels(curate_roles([bought(("ARG0", "Mia"))], tasks)) == [("ARG0", "Mia", "model")]
    assert "about another prediction" in caplog.text
    with pytest.raises(CrowdspanError, match="no task is about these predictions"):
        curate_roles([replace(bought(), predicate=(0, 3))], tasks)
    with pytest.raises(CrowdspanError, match="did not come from `srl tasks`"):
        curate_roles([bought()], [bought()])


CORE = st.lists(st.sampled_from([f"ARG{n}" for n in range(5)]), unique=True)


@given(ours=CORE, theirs=CORE, phrases=st.permutations(["Mia", "the old", "old lamp", "lamp from", "Omar"]))
def test_a_perfect_expert_restores_the_gold_core_roles(bought, frames, ours, theirs, phrases):
    predicted = [bought(*zip(ours, phrases, strict=False))]
    gold = [bought(*zip(theirs, ["Mia", "the old lamp", "from Omar", "on", "Monday"], strict=False), role="expert")]
    curated = curate_roles(predicted, answer_tasks(role_tasks(predicted, frames), gold=gold)).corpus
    assert score_propositions(curated, gold).perfect == 1
