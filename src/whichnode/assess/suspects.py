"""Answers that look wrong, given all the others."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.assess.evidence import Evidence

SLIPS = 0.05  # the share of answers taken to be wrong before looking at them
COMMON, POWER = 0.3, 3  # slips into a class under this part of the true one's size fall off as this power
PASSES = 4
FEWEST = 10


@dataclass(frozen=True)
class Suspect:
    """An answer, what the other answers suggest in its place, and the chance that it is a slip."""

    node: Any
    label: Any
    suggested: Any
    chance: float


def suspects(evidence: Evidence, spared: Array) -> list[Suspect]:
    """The answers that the others speak against, the least believable first, but for those `spared`."""
    labels = evidence.labels
    if len(labels) < FEWEST or evidence.all_alike:
        return []
    chance, suggested = _outliers(evidence) if labels.regression else _slips(evidence)
    chance[spared] = 0
    return [
        Suspect(*evidence.answer(each), evidence.label(suggested[each]), float(chance[each]))
        for each in np.argsort(-chance, kind="stable").tolist()
        if chance[each] > SLIPS and suggested[each] != labels.values[each]
    ]


def _slips(evidence: Evidence) -> tuple[Array, Array]:
    """A slip names another class at random. Each pass judges by what the last made of the other answers."""
    fit, c = evidence.default.fit, evidence.labels.n_classes
    given = np.eye(c)[evidence.labels.values]
    likelihood = np.where(given == 1, 1 - SLIPS, _slip_rates(evidence)[evidence.labels.values])
    believed = given
    for _ in range(PASSES):
        # 1 − leverage is the noise's share of the predictive variance: a lone node's scores count for less.
        certainty = (1 - evidence.default.leverage) / (1 - evidence.default.leverage).mean()
        odds = fit.calibrated(evidence.default.scores(fit.targets + believed - given) * certainty[:, None])
        truth = odds * likelihood
        truth /= truth.sum(axis=1, keepdims=True)
        believed = (believed + truth) / 2
    return (truth * (1 - given)).sum(axis=1), odds.argmax(axis=1)


def _slip_rates(evidence: Evidence) -> Array:
    """The chance of each answer (row) for a node of each other class (column).

    Slips from a common class into a rare one are taken to be few, or they would outnumber its members.
    """
    labels, sample = evidence.labels, evidence.sample()
    predicted = evidence.default.fit.probabilities(sample).argmax(axis=1)
    each = len(evidence.pool) / max(len(sample), 1)
    sizes = np.bincount(labels.values) + each * np.bincount(predicted, minlength=labels.n_classes)
    rarity = (sizes[:, None] / (COMMON * sizes)) ** POWER
    return np.asarray(SLIPS * np.minimum(1 / (labels.n_classes - 1), rarity))


def _outliers(evidence: Evidence) -> tuple[Array, Array]:
    """A slip strays from the prediction ten times as far as a sound answer does."""
    given = believed = evidence.default.fit.targets
    for _ in range(PASSES):
        expected = evidence.default.scores(believed)
        surprise = np.abs(given - expected)[:, 0] * np.sqrt(1 - evidence.default.leverage)
        surprise /= 1.48 * np.sort(surprise)[len(surprise) // 2] + 1e-9  # a spread that slips cannot inflate
        chance = 1 / (1 + 10 * (1 - SLIPS) / SLIPS * np.exp(-0.99 * surprise**2 / 2))
        believed = (believed + given + chance[:, None] * (expected - given)) / 2
    return chance, evidence.default.fit.scale.values(expected[:, 0])
