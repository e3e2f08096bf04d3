from dataclasses import replace

import pytest

from crowdspan.corpus import Annotation
from crowdspan.errors import CrowdspanError
from crowdspan.metrics.scores import Score
from crowdspan.srl.scoring import score_propositions


def test_a_broken_argument_counts_once_and_only_when_whole(bought):
    gold = [bought(("ARG1", "the"), ("C-ARG1", "lamp"), ("ARG0", "Mia"), role="expert")]
    half = score_propositions([bought(("ARG1", "the"), ("ARG0", "Mia"), ("V", "bought"))], gold)
    assert (half.arguments, half.by_role["ARG1"], half.perfect) == (Score(1, 2, 1, 2), Score(0, 1, 0, 1), 0)
    whole = score_propositions([bought(("A1", "the"), ("C-A1", "lamp"), ("A0", "Mia"))], gold)
    assert (whole.arguments, whole.perfect) == (Score(2, 2, 2, 2), 1)


def test_a_continuation_of_nothing_starts_an_argument_and_a_reference_is_its_own(bought):
    gold = [bought(("ARG1", "lamp"), ("R-ARG0", "Mia"))]
    assert score_propositions([bought(("C-ARG1", "lamp"), ("ARG0", "Mia"))], gold).arguments == Score(1, 2, 1, 2)


def test_end_to_end_counts_missed_and_spurious_predicates(bought, stretch):
    def at(word, item):
        return replace(item, id=word, predicate=stretch(word))

    gold = [bought(("ARG0", "Mia")), at("lamp", bought(("ARG1", "old")))]
    scores = score_propositions([bought(("ARG0", "Mia"), roleset="buy.05"), at("old", bought(("ARG1", "lamp")))], gold)
    assert (scores.predicates, scores.arguments) == (Score(1, 2, 1, 2), Score(1, 2, 1, 2))
    assert (scores.roleset_accuracy, scores.rolesets) == (0, Score(0, 2, 0, 2))


def test_only_annotated_sentences_are_scored(bought):
    predicted = [bought(("ARG0", "Mia"))]
    unseen = replace(bought(), predicate=None, annotations=())
    assert score_propositions(predicted, [unseen]).predicates == Score()
    empty = replace(unseen, annotations=(Annotation("gold", role="expert"),))
    assert score_propositions(predicted, [empty]).predicates == Score(0, 1, 0, 0)
    assert score_propositions([], predicted).missing_sentences == 1


def test_repeated_texts_with_unrelated_ids_are_paired_in_order(bought):
    def named(prefix):
        return [replace(bought((label, "Mia")), id=prefix + label, meta={}) for label in ("ARG0", "ARG1")]

    assert score_propositions(named("a"), named("b")).arguments == Score(2, 2, 2, 2)


def test_heads_are_not_scored_against_phrases(bought):
    with pytest.raises(CrowdspanError, match="head words and the reference marks phrases"):
        score_propositions([bought(kind="head")], [bought()])
