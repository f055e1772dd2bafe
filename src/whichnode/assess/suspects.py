"""Answers that look wrong, given all the others."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.assess.evidence import Evidence

SLIPS = 0.05  # the share of answers taken to be wrong before looking at them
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
    """The answers that the others speak against, the least believable first, but those numbered `spared`."""
    labels = evidence.labels
    if len(labels) < FEWEST or labels.values.min() == labels.values.max():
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
    fit, c = evidence.fit, evidence.labels.n_classes
    given = np.eye(c)[evidence.labels.values]
    likelihood = np.where(given == 1, 1 - SLIPS, SLIPS / (c - 1))
    believed = given
    for _ in range(PASSES):
        # 1 − leverage is the noise's share of the predictive variance: a lone node's scores count for less.
        certainty = (1 - evidence.leverage) / (1 - evidence.leverage).mean()
        odds = fit.calibrated(evidence.left_out(fit.targets + believed - given) * certainty[:, None])
        truth = odds * likelihood
        truth /= truth.sum(axis=1, keepdims=True)
        believed = (believed + truth) / 2
    return (truth * (1 - given)).sum(axis=1), odds.argmax(axis=1)


def _outliers(evidence: Evidence) -> tuple[Array, Array]:
    """A slip strays from the prediction ten times as far as a sound answer does."""
    given = believed = evidence.fit.targets
    for _ in range(PASSES):
        expected = evidence.left_out(believed)
        surprise = np.abs(given - expected)[:, 0] * np.sqrt(1 - evidence.leverage)
        surprise /= 1.48 * np.sort(surprise)[len(surprise) // 2] + 1e-9  # a spread that slips cannot inflate
        chance = 1 / (1 + 10 * (1 - SLIPS) / SLIPS * np.exp(-0.99 * surprise**2 / 2))
        believed = (believed + given + chance[:, None] * (expected - given)) / 2
    return chance, evidence.in_units(expected)
