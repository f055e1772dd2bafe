"""What the graph makes of one source's guesses. It reads no answer.

Each node's guess is foretold from the other nodes' guesses. That reaches the nodes that have none, and
overrules a guess where the graph is sure of something else.
"""

import numpy as np

from whichnode.arrays import Array, row_blocks, sample_of, softmax
from whichnode.bayes.posterior import Posterior
from whichnode.sources.hints.given import Hints
from whichnode.views import Basis

GUESSES_A_NOISE, NOISES = 100, (0.6, 30)  # the noise variance grows with the guesses, since they err together
# The foretold log-odds lean on the projection, the neighbours' guesses and the classes' shares.
LEANS, LEAN_SD = np.array([5.0, 1.0, 1.0]), 3.0
# A source's errors are partly foretold too, so the guesses understate them. The better the graph foretells
# the guesses beyond chance, from WEAK to STRONG, the more boldly it is set above them.
WEAK, STRONG = 0.45, 0.7
POWER = 1.0, 2.6  # of the graph's odds
WRONG = 0.03, 0.25  # the least share of the guesses that is taken to be random
FAVOURITISM = 0.0, 0.8  # so much of a class's log share, off an even one, is put down to the source's habits


def readings(basis: Basis, hints: Hints, exclusive: bool) -> Array:
    """Three rows of scores for each node: its guess as given, corrected, and foretold (n × 3 × columns).

    Args:
        exclusive: Whether a node has just one of the classes.
    """
    scores = np.zeros((len(basis.codes), 3, hints.rows.shape[1]), np.float16)
    if exclusive and len(hints.classes) > 1:
        even, (corrected, foretold) = 1 / len(hints.classes), _corrected_classes(basis, hints)
        scores[hints.nodes, 0] = hints.rows - even
        scores[:, 1], scores[:, 2] = corrected - even, foretold - foretold.mean(axis=0, dtype=float)
        return scores
    nodes, given = hints.nodes, hints.rows if hints.classes else hints.scale.scores(hints.rows)
    if exclusive:  # a source that names one class sets its nodes apart from the others
        others = np.setdiff1d(sample_of(len(scores), max(len(nodes), 100)), nodes)
        nodes, given = np.append(nodes, others), np.vstack([given, np.zeros((len(others), 1))])
    given = given - (0.5 if exclusive else given.mean(axis=0))
    scores[:, 1] = scores[:, 2] = _foretold(basis, nodes, given)
    scores[hints.nodes, 0] = scores[hints.nodes, 1] = given[: len(hints.nodes)]
    return scores


def overlap(basis: Basis, scores: Array, some: Array) -> float:
    """The share of the variance of the scores, at `some` nodes, that the basis could learn by itself."""
    sampled = scores[some] - scores[some].mean(axis=0, dtype=float)
    errors = sampled - _Others(basis, some).held_out(sampled)
    return float(max(1 - np.square(errors).sum() / (np.square(sampled).sum() + 1e-9), 0))


def forecast(basis: Basis, scores: Array, some: Array) -> Array:
    """From a node's row of the basis to its readings, for one that comes later and so has no guess."""
    sampled = scores[some].astype(np.float32)
    sampled[:, 0] = 0
    coefficients = Posterior(basis.rows(some), NOISES[0]).mean(sampled.reshape(len(some), -1))
    return coefficients.reshape(-1, *scores.shape[1:]).astype(np.float32)


class _Others:
    """Two guesses for every node from the values at some nodes, neither of which reads its own value."""

    def __init__(self, basis: Basis, nodes: Array) -> None:
        self._basis, self._nodes, self.some = basis, nodes, sample_of(len(nodes))
        rows, noise = basis.rows(nodes[self.some]), np.clip(len(nodes) / GUESSES_A_NOISE, *NOISES)
        self._posterior = Posterior(rows, noise)
        self._leverage = (self._posterior.variance(rows) / noise).clip(max=0.99)[:, None]

    def projected(self, values: Array) -> Array:
        """By ridge regression on the basis."""
        sampled, everyone = values[self.some], np.arange(len(self._basis.codes))
        coefficients = self._posterior.mean(sampled).astype(np.float32)
        blocks = row_blocks(len(everyone))
        scores = np.vstack([self._basis.rows(everyone[block]) @ coefficients for block in blocks])
        scores[self._nodes[self.some]] = self.held_out(sampled)
        return scores

    def held_out(self, sampled: Array) -> Array:
        """The same for the nodes that it is fitted to."""
        return np.asarray(sampled - self._posterior.residuals(sampled) / (1 - self._leverage))

    def beside(self, values: Array) -> Array:
        """The mean over the node's neighbours."""
        links = self._basis.links.whole
        placed = np.zeros((links.shape[0], values.shape[1] + 1), np.float32)  # so that no link is copied
        placed[self._nodes] = np.column_stack([values, np.ones(len(values))])
        sums = links @ placed
        return np.asarray(sums[:, :-1] / np.maximum(sums[:, -1:], 1e-30))


def _foretold(basis: Basis, nodes: Array, values: Array) -> Array:
    others, mean = _Others(basis, nodes), values.mean(axis=0)
    guesses = np.array([others.projected(values - mean), others.beside(values - mean)])
    design, wanted = guesses[:, nodes[others.some]].reshape(2, -1), (values - mean)[others.some].ravel()
    leans = np.linalg.solve(design @ design.T + np.eye(2), design @ wanted + [1, 0])
    return np.asarray(mean + np.tensordot(leans.clip(0, 1.5), guesses, 1))


def _corrected_classes(basis: Basis, hints: Hints) -> tuple[Array, Array]:
    """Each node's chances with its own guess, by Bayes' rule, and without it."""
    others, nodes, rows = _Others(basis, hints.nodes), hints.nodes, hints.rows
    shares = ((rows.sum(axis=0) + 1) / (len(rows) + rows.shape[1])).astype(np.float32)
    projected, beside = others.projected(rows - shares), others.beside(rows - shares)
    signs = [projected, beside, np.broadcast_to(np.log(shares), beside.shape)]
    some = sample_of(len(nodes), 4_000)
    judged = np.array([sign[nodes[some]] for sign in signs])
    *leans, wrong = _likeliest_leans(judged, rows[some], shares).tolist()
    foretold = softmax(leans[0] * projected + leans[1] * beside + leans[2] * np.log(shares))

    agreement = _agreement(foretold[nodes].argmax(axis=1), rows.argmax(axis=1))
    power, least, habit = (np.interp(agreement, [WEAK, STRONG], each) for each in (POWER, WRONG, FAVOURITISM))
    uneven = np.log(shares * len(shares))
    prior = leans[2] * (uneven - uneven.clip(-habit, habit))
    corrected = softmax(power * (leans[0] * projected + prior) + leans[1] * beside)
    # Neighbours' guesses share many errors, so the projection may overrule only by what it adds to them.
    added = max(1 - leans[1] / (2 * leans[0] + 1e-9), 0)
    odds = softmax(power * added * (leans[0] * projected[nodes] + prior))
    corrected[nodes] = _normalised(odds * _likelihoods(rows, shares, max(wrong, added * least)))
    return corrected, foretold


def _likelihoods(rows: Array, shares: Array, wrong: float) -> Array:
    """Of each node's guess, for each class that the node may be of."""
    return np.asarray((1 - wrong) * rows + wrong * (rows @ shares)[:, None])


def _likeliest_leans(signs: Array, rows: Array, shares: Array) -> Array:
    """The leans that foretell the guesses best, and then the share of the guesses that is random."""
    from scipy.optimize import minimize

    def objective(point: Array) -> tuple[float, Array]:
        leans, wrong = point[:-1], point[-1]
        chances, away = softmax(np.tensordot(leans, signs, 1)), (leans - LEANS) / LEAN_SD
        joint = chances * _likelihoods(rows, shares, wrong)
        totals = joint.sum(axis=1)
        by_lean = np.tensordot(signs, chances - joint / totals[:, None]) + away / LEAN_SD
        by_wrong = ((chances - shares) * rows).sum(axis=1) @ (1 / totals)
        return away @ away / 2 - np.log(totals).sum(), np.append(by_lean, by_wrong)

    bounds = [(0, None), (0, None), (0, 1), (WRONG[0], 0.5)]
    return np.asarray(minimize(objective, [*LEANS, WRONG[0]], jac=True, bounds=bounds).x)


def _agreement(first: Array, second: Array) -> float:
    """Cohen's kappa."""
    size = max(first.max(), second.max()) + 1
    chance = np.bincount(first, minlength=size) @ np.bincount(second, minlength=size) / len(first) ** 2
    return float((np.mean(first == second) - chance) / (1 - chance + 1e-9))


def _normalised(rows: Array) -> Array:
    return np.asarray(rows / rows.sum(axis=1, keepdims=True))
