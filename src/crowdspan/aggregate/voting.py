"""The methods that only count: by whole span, by token, and the experts' pick. Their scores are shares of votes."""

from dataclasses import replace

import numpy as np

from crowdspan.aggregate.arrays import totals
from crowdspan.aggregate.candidates import Candidates
from crowdspan.aggregate.consensus import Consensus, hand_out
from crowdspan.aggregate.table import Marks, Table
from crowdspan.aggregate.tagging import Tagging
from crowdspan.errors import CrowdspanError, counted, notices
from crowdspan.sequence.tags import OUTSIDE

VOTE_CUTOFF = 0.3


def vote(table: Table, answer: Marks | None = None) -> Candidates:
    """Each span's share of its item's answers."""
    votes = table.votes
    is_blank = np.bincount(table.marks.owner, minlength=len(table.answers)) == 0
    found = Candidates.of(table, votes, np.zeros(len(votes)), answer)
    empty = totals(table.answer_item, is_blank, len(table)) / table.crowd_size
    return replace(found, probability=found.vote_share, empty=empty)


def majority(table: Table) -> Candidates:
    """Zhang et al. (2022): each token takes its commonest label or none, and neighbours of one label merge.

    A tie goes to none, and then to the label that sorts first.
    """
    tagging = Tagging.of(table)
    choices = len(table.labels) + 1
    cells, votes = np.unique(tagging.token * choices + (tagging.tag + 1) // 2, return_counts=True)
    order = np.lexsort((-votes, cells // choices))
    winner = cells[order[np.searchsorted(cells // choices, np.arange(len(tagging.tokens)))]] % choices
    # All I tags merge; all B tags keep head words apart.
    return vote(table, tagging.spans(np.where(winner > 0, 2 * winner - tagging.is_head, OUTSIDE)))


def silver(table: Table) -> Candidates:
    """The answer that an expert picked: of several, the first that the item lists. Without one, the span vote."""
    picks = [next((answer for answer in item.answers() if answer.best), None) for item in table.items]
    if not any(picks):
        raise CrowdspanError(
            'the method silver needs answers that an expert picked ("best": true, or bestUsers), and the input has '
            "none; leave out --method, or choose another"
        )
    if missing := picks.count(None):
        notices.warning("%s had no answer picked by an expert, and got the span vote", counted(missing, "item"))
    voted = with_answer(vote(table))
    unpicked = np.array([pick is None for pick in picks])[voted.spans.owner]
    picked = voted.values_of(table.locate([pick.spans if pick else () for pick in picks]))
    return replace(voted, chosen=(unpicked & voted.chosen) | (picked > 0))


def with_answer(voted: Candidates) -> Candidates:
    """The span vote with its answer fixed, so that it stands when the scores change."""
    table = voted.table
    results = [Consensus()] * (max(table.positions) + 1)
    hand_out(voted, VOTE_CUTOFF, results)
    answer = table.locate([results[position].answer for position in table.positions])
    return replace(voted, chosen=voted.values_of(answer) > 0)
