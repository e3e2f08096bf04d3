"""The router's algorithms, against brute force or a peer."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVC

from crowdspan.corpus import Annotation, Item, Span
from crowdspan.routing.answers import crowd_appropriate, plurality
from crowdspan.routing.calibration import regression
from crowdspan.routing.estimates import Record, Sample
from crowdspan.routing.forecast import Planner, Standing
from crowdspan.routing.memory import Tally
from crowdspan.routing.policy import Policy, Rule
from crowdspan.routing.sheet import Marks, Sheet, overlapping
from crowdspan.routing.splits import folds_of, groups_of
from crowdspan.routing.strategy import Dynamics, Strategy
from crowdspan.routing.svm import Classifiers, Tasks
from crowdspan.routing.task_features import sentence_features, task_features
from crowdspan.routing.taskrouter import expert_required

stretches = st.lists(st.tuples(st.integers(0, 20), st.integers(1, 8)), max_size=8).map(
    lambda pairs: np.array([(start, start + size) for start, size in sorted(pairs)], dtype=int).reshape(-1, 2)
)
ANALYSED = Item(
    "1",
    "Ada bought the lamp",
    tokens=((0, 3), (4, 10), (11, 14), (15, 19)),
    words={
        "lemma": ["Ada", "buy", "the", "lamp"],
        "pos": ["NNP", "VBD", "DT", "NN"],
        "head": [2, 0, 4, 2],
        "deprel": ["nsubj", "root", "det", "obj"],
    },
    predicate=(4, 10),
    question="What is being bought?",
    suggestion=Annotation("m", [Span(11, 19, "ARG1")], role="model"),
    task={"type": "ConfirmPrediction", "roleset": "buy.01", "role": "ARG1"},
)


@given(stretches, stretches)
def test_the_overlap_join_finds_every_pair(some, others):
    found = overlapping(*some.T, Marks(*others.T, None, None, None))
    wanted = [(a, b) for a, (s, e) in enumerate(some) for b, (t, f) in enumerate(others) if s < f and t < e]
    assert list(zip(*found, strict=True)) == wanted


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(0, 9)), max_size=12))
def test_a_tally_leaves_out_the_owners_counts(rows):
    keys, owners, counts = np.array(rows, dtype=np.uint64).reshape(-1, 3).T
    asked = np.array(list(product(range(5), repeat=2)), dtype=np.uint64)
    found = Tally(keys, owners, counts[:, None].astype(float)).others(*asked.T)[0]
    assert found.tolist() == [sum(c for k, o, c in rows if k == key and o != owner) for key, owner in asked]


def test_a_phrase_has_one_hash_wherever_it_stands():
    sheet = Sheet([Item("1", "New York is not York New"), Item("2", "in new york")])
    first, reverse, again = sheet.phrase(np.array([1, 5, 10]), np.array([2, 6, 11]))
    assert first == again != reverse


@given(st.lists(st.tuples(st.integers(0, 80), st.integers(0, 40)), min_size=5, max_size=60), st.booleans())
def test_no_fold_parts_a_sentence(pairs, with_documents):
    items = [Item("", f"t{text}", meta={"document": name} if with_documents else {}) for text, name in pairs]
    folds = folds_of(groups_of(items), seed=0)
    assert len({(item.text, fold) for item, fold in zip(items, folds, strict=True)}) == len({i.text for i in items})


def test_folds_keep_documents_whole_unless_there_are_too_few():
    for documents, sizes in ((20, {1}), (2, {5})):
        items = [Item("", f"t{n}", meta={"document": n // (100 // documents)}) for n in range(100)]
        folds = folds_of(groups_of(items), seed=0).reshape(documents, -1)
        assert {len(set(row)) for row in folds} == sizes
        assert np.bincount(folds.ravel()).tolist() == [20] * 5


def test_crowd_appropriate_means_unanimous_and_right():
    lamp, name = Span(11, 19, "ARG1"), Span(0, 3, "ARG1")
    for answers, truth, wanted in (
        ([[lamp], [lamp]], [lamp, name], True),
        ([[], []], [], True),
        ([[lamp], [lamp], []], [lamp], False),
        ([[lamp], [name]], [lamp, name], False),
        ([[name], [name]], [lamp], False),
    ):
        item = replace(ANALYSED, annotations=[Annotation(str(n), spans) for n, spans in enumerate(answers)])
        assert crowd_appropriate(item, Annotation("e", truth)) is wanted


def test_in_a_head_word_task_a_phrase_votes_for_its_head():
    answers = [Annotation("a", [Span(11, 19, "A1")]), Annotation("b", [Span(15, 19, "A1")])]
    vote = plurality(replace(ANALYSED, arguments="head", annotations=answers))
    assert (vote.answer.keys, vote.agreeing) == ({(15, 19, "A1")}, 2)


def test_table_4_features():
    assert {"frame=buy.01", "role=ARG1", "type=ConfirmPrediction", "wh=what", "question length"} | {
        "question word=bought",
        "question lemma=buy",
        "question lemma=be",
        "question tag=VBD",
    } <= task_features(ANALYSED).keys()
    frame = replace(ANALYSED, task={"type": "ConfirmPrediction", "roleset": "buy.01"})
    found = sentence_features(ANALYSED, [ANALYSED, frame, replace(ANALYSED, task={"type": "AddMissing", "role": "A2"})])
    assert {"word=lamp", "lemma=buy", "tag=DT", "focus=lamp", "head word=bought", "relation=obj"} <= found.keys()
    counts = {name[10:]: round(np.expm1(value)) for name, value in found.items() if name.startswith("number of")}
    assert counts == {"questions": 3, "question types": 2, "verbs": 1, "nouns": 2, "frames": 1, "roles": 2, "tokens": 4}


def test_the_svm_agrees_with_scikit_learns_rbf(make):
    crowd = make["questions"](40, 1)
    sample = Sample.of(crowd.items, crowd.references, seed=0)
    tasks, required = Tasks.of(crowd.items), expert_required(sample)
    ours = Classifiers.fit(tasks, np.arange(120), required, sample.folds)[0].scores(tasks, "svm-sentence")
    dense = tasks.sentence[:, np.unique(tasks.sentence.indices)].toarray()
    peer = SVC(gamma=1 / (2 * dense.var(axis=0).sum())).fit(dense, required)
    assert ours == pytest.approx(peer.decision_function(dense), abs=0.01)


def test_the_indicators_are_out_of_fold(make):
    tasks, folds = Tasks.of(make["questions"](40, 1).items), np.arange(120) // 24
    required = np.random.default_rng(0).random(120) < 0.5
    one, other = (
        Classifiers.fit(tasks, np.arange(120), y, folds)[0].indicators for y in (required, required ^ (folds == 0))
    )
    assert one.shape == (120, 7)
    assert np.array_equal(one[folds == 0], other[folds == 0])
    assert not np.allclose(one[folds == 1], other[folds == 1])


@pytest.mark.parametrize("link", ["chance", "count"])
def test_a_regression_recovers_its_weights(link):
    random = np.random.default_rng(0)
    columns = random.normal(size=(20_000, 2))
    linear = columns @ [0.5, -0.7] - 1
    target = random.poisson(np.exp(linear)) if link == "count" else random.logistic(size=20_000) < linear
    assert regression(columns, target.astype(float), link) == pytest.approx([-1, 0.5, -0.7], abs=0.05)


@pytest.mark.parametrize("error_price", [3, 15, 40, 300])
def test_backward_induction_finds_the_cheapest_of_all_strategies(error_price):
    grids = [np.array([0.2, 0.4]), np.array([0.1, 0.6]), np.array([0.02, 0.5])]
    moves = [np.array([[0.8, 0.2], [0.3, 0.7]]), np.array([[0.9, 0.1], [0.5, 0.5]])]

    def cost(plan, depth, point):
        action = plan[2 * depth + point]
        if action == "crowd":
            return 1 + sum(moves[depth][point, to] * cost(plan, depth + 1, to) for to in (0, 1))
        return 10 if action == "expert" else error_price * grids[depth][point]

    allowed = [("crowd", "expert")] * 2 + [("crowd", "expert", "done")] * 2 + [("expert", "done")] * 2
    cheapest = [min(cost(plan, 0, point) for plan in product(*allowed)) for point in (0, 1)]
    outcomes = Strategy(Dynamics(grids, moves), Rule(error_price, 1, 10, 1, 2)).choose(np.zeros(2, int), grids[0])[1]
    assert outcomes @ [error_price, 1, 10] == pytest.approx(cheapest)


def test_the_interval_covers_nine_in_ten_though_risks_are_biased_and_errors_cluster():
    random, covered = np.random.default_rng(0), []

    def draw(documents):
        believed = random.uniform(0.02, 0.4, 5 * documents)
        return believed, random.random(5 * documents) < 1.4 * believed * np.repeat(
            random.uniform(0.2, 1.8, documents), 5
        )

    for _ in range(300):
        (believed, wrong), (coming, failing) = draw(60), draw(100)
        tables = [np.column_stack([column, column]).astype(float) for column in (believed, wrong, 0 * believed)]
        record = Record(*tables, np.ones(300, int), np.arange(300) // 5, np.arange(300))
        planner = Planner(
            record, Dynamics.of(record), Standing(np.ones(500, int), coming, 0, 500, 0), Policy(expert_share=0.2), 1
        )
        quality = planner.forecast(planner.immediate(), "accuracy").quality
        covered.append(quality.low <= 1 - failing[np.argsort(coming)[:400]].sum() / 500 <= quality.high)
    assert 0.85 <= np.mean(covered) <= 0.97
