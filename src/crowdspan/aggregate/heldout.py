"""Learning weights with no reference: hide each answer in turn, and predict it from everything else.

The hidden worker is a noisy view of the truth, with their own rates of finding, straying and confusing labels. So the
weights come to describe the truth behind the workers, and evidence that predicts nobody gets none.
"""

import numpy as np

from crowdspan.aggregate.arrays import find, softmax, totals
from crowdspan.aggregate.evidence import EXTENT_WEIGHTS, LABEL_WEIGHTS, Evidence, Weights
from crowdspan.aggregate.extents import EXACT, Extents, compete, odds, with_selves
from crowdspan.sequence.chain import Floats

# A few dozen weights need no more than this, so the cost of learning them does not grow with the corpus.
_MOST_PAIRS = 80_000
_MOST_LINKS = 1_500_000
_MOST_LABEL_CELLS = 200_000
# How firmly a weight is held to its starting value. The many text features are held harder.
_RIDGE, _TEXT_RIDGE = 4.0, 100.0
# The chance that a typical worker marks a wrong extent, and the share of their near misses that land on a given one.
_STRAY_CHANCE, _COLLISION = 0.01, 0.2


class HeldOut:
    """The fair pairs of a fixed sample of items, and which of them are rivals once their answer is hidden."""

    def __init__(self, extents: Extents) -> None:
        self.extents, table = extents, extents.table
        one, other, holder = extents.overlapping
        order = np.argsort(table.text_keys, kind="stable")
        sampled = np.ones(len(table), dtype=bool)
        for owners, most in ((extents.item, _MOST_PAIRS), (extents.item[one], _MOST_LINKS)):
            cost = (np.bincount(owners, minlength=len(table)) * table.crowd_size)[order]
            sampled[order] &= (cost <= most / 4) & (np.cumsum(cost * (cost <= most / 4)) <= most)
        self.pairs = np.flatnonzero(extents.is_fair & sampled[extents.item][extents.pair_extent])
        self.extent, self.marked = extents.pair_extent[self.pairs], extents.relation[self.pairs] == EXACT

        kept = np.flatnonzero(sampled[extents.item[one]])
        link, answer = table.answers_to(extents.item[one[kept]])
        link = kept[link]
        row, column = (find(self.pairs, extents.pair(side[link], answer)) for side in (one, other))
        are_rivals = (row >= 0) & (column >= 0) & ((holder[link] == -1) | (holder[link] == answer))
        self.rivals = with_selves(row[are_rivals], column[are_rivals], len(self.pairs))

    def learn(
        self, evidence: Evidence, weights: Weights, label_weights: Weights, steps: int
    ) -> tuple[Weights, Weights]:
        """Improve the weights of extents and of labels by some steps of Fisher scoring."""
        if not self.marked.any():
            return weights, label_weights
        names = list(evidence.extent_features)
        features = self.features(evidence)
        # Centring the text features lets the constant keep its starting meaning.
        is_text = np.array([name.startswith("text") for name in names])
        centre, constant = features.mean(axis=0) * is_text, names.index("constant")
        features -= centre
        start, found = _vector(EXTENT_WEIGHTS, names), _vector(weights, names)
        found[constant] += found @ centre
        ridge = np.where(is_text, _TEXT_RIDGE, _RIDGE)
        for _ in range(steps):
            found += self._step(evidence, features, found, ridge, start)
        exists = compete(self.rivals, features @ found)
        found[constant] -= found @ centre
        weights = self._balanced(evidence, {**weights, **dict(zip(names, found.tolist(), strict=True))}, exists)
        return weights, self._learn_labels(evidence, label_weights, exists, steps)

    def features(self, evidence: Evidence) -> Floats:
        """A row for each pair: the features of its extent without its answer."""
        columns = {name: values[self.extent] for name, values in evidence.extent_features.items()}
        for name, share in evidence.answer_shares(self.pairs):
            columns[name] -= share
        columns["labels agree"][self.marked] = evidence.agreement_without(self.pairs[self.marked])
        return np.stack(list(columns.values()), axis=1)

    def _step(self, evidence: Evidence, features: Floats, weights: Floats, ridge: Floats, start: Floats) -> Floats:
        own = odds(features @ weights)
        total = 1 + self.rivals @ own
        exists = own / total
        worker = find(evidence.reliability.workers, evidence.workers)[self.extents.pair_worker[self.pairs]]
        rates = evidence.reliability.rates
        finds, exact, strays = rates["found"][0][worker], rates["exact"][0][worker], rates["stray"][0][worker]
        a_rival_is_true = np.clip((self.rivals @ exists - exists) / (1 - exists + 1e-9), 0, 1)
        if_true = np.minimum(finds * exact, 0.99)
        if_false = _STRAY_CHANCE * strays / rates["stray"][1] + _COLLISION * finds * (1 - exact) * a_rival_is_true
        if_false = np.minimum(if_false, 0.6 * if_true)
        chance = if_false + (if_true - if_false) * exists
        spread = np.sqrt(chance * (1 - chance) + 1e-4)

        slopes = features - (self.rivals.multiply(own).multiply(1 / total[:, None]).tocsr() @ features)
        slopes *= (exists * (if_true - if_false) / spread)[:, None]
        return _newton(slopes, slopes.T @ ((self.marked - chance) / spread), weights - start, ridge)

    def _balanced(self, evidence: Evidence, weights: Weights, exists: Floats) -> Weights:
        """Make one more answer leave the expected number of spans as it was.

        Where all items have as many answers, predicting one of them cannot tell a constant from a share of every
        answer's weight. This settles it, so that the weights hold when the hidden answer is put back.
        """
        extents = self.extents
        rows = totals(self.extent, np.ones(len(self.extent)), extents.count)
        size = extents.table.crowd_size[extents.item]
        scores = evidence.scores(weights)
        low, high = -2.0, 2.0
        for _ in range(10):
            shift = (low + high) / 2
            too_many = compete(extents.rivals, scores + shift) @ rows > exists.sum()
            low, high = (low, shift) if too_many else (shift, high)
        shift *= len(exists) / (len(exists) + 300)
        # The more the number of answers varies, the better the fit itself has told the two apart.
        usual = np.average(size, weights=rows)
        each = float(shift / (1 + np.average((size - usual) ** 2, weights=rows)))
        shifted = {name: weights[name] + each for name in ("exact", "near", "missed")}
        return {**weights, **shifted, "constant": float(weights["constant"] + shift - each * usual)}

    def _learn_labels(self, evidence: Evidence, weights: Weights, exists: Floats, steps: int) -> Weights:
        rows = np.flatnonzero(self.marked)
        rows = rows[:: 1 + len(rows) * evidence.size // _MOST_LABEL_CELLS]
        shares, likelihood = evidence.label_shares(self.pairs[rows])
        columns = {name: x[self.extent[rows]] - shares.get(name, 0.0) for name, x in evidence.label_features()}
        names, features = list(columns), np.stack(list(columns.values()), axis=2)
        start, found = _vector(LABEL_WEIGHTS, names), _vector(weights, names)
        for _ in range(steps):
            before = softmax(features @ found)
            after = before * likelihood / (before * likelihood).sum(axis=1, keepdims=True)
            slopes = np.einsum("nl,nlf->nf", after - before, features)
            ridge = np.full(len(names), 2 * _RIDGE)
            found += _newton(slopes * np.sqrt(exists[rows])[:, None], exists[rows] @ slopes, found - start, ridge)
        return {**weights, **dict(zip(names, found.tolist(), strict=True))}


def _vector(weights: Weights, names: list[str]) -> Floats:
    return np.array([weights.get(name, 0.0) for name in names])


def _newton(slopes: Floats, gradient: Floats, moved: Floats, ridge: Floats) -> Floats:
    step = np.linalg.solve(slopes.T @ slopes + np.diag(ridge), gradient - ridge * moved)
    return np.asarray(step / max(1.0, np.abs(step).max()))
