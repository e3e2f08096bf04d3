"""Simulated crowds of many kinds over made-up texts, for trying aggregators where the truth is known."""

import random
from dataclasses import dataclass, replace
from itertools import accumulate

from crowdspan.corpus import Annotation, Item, Span

Tagged = tuple[int, int, int]


@dataclass(frozen=True, kw_only=True)
class Crowd:
    """A kind of corpus. Each worker's rate of a fault is drawn evenly between zero and twice the crowd's."""

    items: int = 600
    length: int = 20
    spans: float = 1.8
    span_length: tuple[int, int] = (1, 3)
    labels: int = 3
    workers: int = 30
    answers: tuple[int, int] = (5, 5)
    # The share of spans that come from a stock of recurring phrases. At 0 the text says nothing about the spans.
    recurring: float = 0.6
    miss: float = 0.1
    drift: float = 0.05
    reach: int = 2
    only_wider: bool = False
    confuse: float = 0.04
    invent: float = 0.05
    # The share of workers who mark at random or mark nothing, and the share who give one label for another.
    spammers: float = 0.0
    swappers: float = 0.0


CROWDS = {
    "careful": Crowd(),
    "missers": Crowd(miss=0.48),
    "boundary drifters": Crowd(drift=0.4, span_length=(2, 6), length=30),
    "too wide": Crowd(drift=0.42, only_wider=True, span_length=(1, 4), length=30),
    "label confusers": Crowd(confuse=0.25, swappers=0.4, labels=4),
    "spammers": Crowd(spammers=0.5, miss=0.15),
    "inventors": Crowd(invent=0.9, miss=0.2, recurring=0),
    "three answers a worker": Crowd(workers=1000, miss=0.25, drift=0.15, confuse=0.1, spammers=0.1),
    "two workers an item": Crowd(answers=(2, 2), miss=0.25, drift=0.15, confuse=0.1),
    "one to nine workers": Crowd(answers=(1, 9), miss=0.3, drift=0.2, confuse=0.1, spammers=0.1),
    "uninformative text": Crowd(recurring=0, miss=0.3, drift=0.2, confuse=0.1, answers=(3, 3)),
    "long documents": Crowd(
        items=150, length=300, spans=4, span_length=(3, 25), labels=1, workers=300, answers=(5, 7), recurring=0,
        miss=0.35, drift=0.45, reach=8, invent=0.8,
    ),
    "small": Crowd(items=50, workers=6, answers=(3, 3), miss=0.25, drift=0.15, confuse=0.1),
    "many labels": Crowd(labels=20, miss=0.25, drift=0.1, confuse=0.2),
}  # fmt: skip


def simulate(crowd: Crowd, seed: int = 0) -> tuple[list[Item], list[Annotation]]:
    """Items with the crowd's answers, and the true answer to each."""
    chance = random.Random(seed)
    workers = [_Worker(crowd, chance) for _ in range(crowd.workers)]
    writer = _Writer(crowd, chance)
    items, truths = [], []
    for number in range(crowd.items):
        words, truth = writer.write()
        edges = [0, *accumulate(len(word) + 1 for word in words)]
        chosen = chance.sample(range(crowd.workers), chance.randint(*crowd.answers))
        answers = tuple(_annotation(f"w{w}", workers[w].answer(truth, len(words)), edges) for w in chosen)
        items.append(Item(str(number), " ".join(words), answers))
        truths.append(replace(_annotation("truth", truth, edges), role="expert"))
    return items, truths


def _annotation(name: str, spans: list[Tagged], edges: list[int]) -> Annotation:
    return Annotation(name, tuple(Span(edges[a], edges[b] - 1, f"L{label}") for a, b, label in sorted(spans)))


def _apart(spans: list[Tagged]) -> list[Tagged]:
    kept: list[Tagged] = []
    for span in spans:
        if all(span[1] <= start or end <= span[0] for start, end, _ in kept):
            kept.append(span)
    return kept


def _random_span(crowd: Crowd, chance: random.Random, length: int) -> Tagged:
    size = min(chance.randint(*crowd.span_length), length)
    start = chance.randint(0, length - size)
    return start, start + size, chance.randrange(crowd.labels)


def _count(chance: random.Random, mean: float) -> int:
    return sum(chance.random() < mean / 12 for _ in range(12))


class _Writer:
    def __init__(self, crowd: Crowd, chance: random.Random) -> None:
        self.crowd, self.chance = crowd, chance
        self.zipf = list(accumulate(1 / rank for rank in range(2, 3002)))

    def write(self) -> tuple[list[str], list[Tagged]]:
        crowd, chance = self.crowd, self.chance
        length = chance.randint(crowd.length // 2, crowd.length * 3 // 2)
        words = [f"w{rank}" for rank in chance.choices(range(3000), cum_weights=self.zipf, k=length)]
        truth = _apart([_random_span(crowd, chance, length) for _ in range(_count(chance, crowd.spans))])
        for start, end, label in truth:
            if chance.random() < crowd.recurring:
                (rank,) = chance.choices(range(60), cum_weights=self.zipf[:60])
                words[start:end] = [f"w{label}{end - start}{rank:04}{place}" for place in range(end - start)]
        return words, truth


class _Worker:
    def __init__(self, crowd: Crowd, chance: random.Random) -> None:
        self.crowd, self.chance = crowd, chance
        rates = (crowd.miss, crowd.drift, crowd.confuse, crowd.invent)
        self.miss, self.drift, self.confuse, self.invent = (chance.uniform(0, 2 * rate) for rate in rates)
        if chance.random() < crowd.spammers:
            self.miss, self.invent = 1.0, chance.choice([0.0, crowd.spans, crowd.spans])
        self.swaps = dict([chance.sample(range(crowd.labels), 2)]) if chance.random() < crowd.swappers else {}

    def answer(self, truth: list[Tagged], length: int) -> list[Tagged]:
        seen = [self._distorted(span, length) for span in truth if self.chance.random() >= self.miss]
        invented = [_random_span(self.crowd, self.chance, length) for _ in range(_count(self.chance, self.invent))]
        return _apart(seen + invented)

    def _distorted(self, span: Tagged, length: int) -> Tagged:
        crowd, chance = self.crowd, self.chance
        start, end, label = span
        if chance.random() < self.drift:
            left, right = (
                chance.randint(1, crowd.reach) * (1 if crowd.only_wider else chance.choice([-1, 1])) * moves
                for moves in chance.choice([(0, 1), (1, 0), (1, 1)])
            )
            start = min(max(start - left, 0), end - 1)
            end = max(min(end + right, length), start + 1)
        if chance.random() < self.confuse:
            label = chance.randrange(crowd.labels)
        return start, end, self.swaps.get(label, label) if chance.random() < 0.85 else label
