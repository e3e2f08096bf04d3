"""The methods that only count: by whole span, by token, and the experts' pick."""

from collections import Counter
from itertools import groupby

from crowdspan.aggregate.consensus import Consensus, decide
from crowdspan.corpus import Item, Span
from crowdspan.sequence.tokens import covered_tokens, split_at, tokens_of

VOTE_CUTOFF = 0.3


def vote(item: Item) -> Consensus:
    answers = item.answers("crowd")
    if not answers:
        return Consensus()
    counts = Counter(key for answer in answers for key in answer.keys)
    spans = [Span(*key, score=count / len(answers)) for key, count in counts.items()]
    return decide(item, spans, VOTE_CUTOFF, sum(not answer.spans for answer in answers) / len(answers))


def _with_answer(item: Item, answer: list[tuple[int, int, str]]) -> Consensus:
    voted = vote(item)
    spans = {key: Span(*key, score=0.0) for key in answer} | {span.key: span for span in voted.candidates}
    chosen = [spans[key] for key in sorted(answer)]
    return Consensus(tuple(spans[key] for key in sorted(spans)), tuple(chosen), voted.empty)


def majority(item: Item) -> Consensus:
    answers = item.answers("crowd")
    tokens = split_at(tokens_of(item), (edge for a in answers for s in a.spans for edge in (s.start, s.end)))
    votes: list[Counter[str]] = [Counter() for _ in tokens]
    for answer in answers:
        marked = {t: s.label for s in answer.spans for t in covered_tokens(tokens, s.start, s.end)}
        for position, counts in enumerate(votes):
            counts[marked.get(position, "")] += 1
    winners = [min(counts, key=lambda label: (-counts[label], label), default="") for counts in votes]
    runs = ((label, list(run)) for label, run in groupby(range(len(tokens)), winners.__getitem__))
    return _with_answer(item, [(tokens[run[0]][0], tokens[run[-1]][1], label) for label, run in runs if label])


def silver(item: Item) -> Consensus:
    picks = sorted((a for a in item.answers() if a.best), key=lambda a: a.annotator)
    return _with_answer(item, sorted(picks[0].keys)) if picks else vote(item)
