"""The few columns that are worth growing trees on, and the pairs that matter only together."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from whichnode.arrays import Array, sample_of

KEPT, PAIRS = 64, 8
CUTS = [0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97]  # the quantiles at which a column is tried as a threshold
BEYOND_CHANCE = 5.5  # standard errors; the best of a million useless pairs seldom has more
ROWS = 5_000
PAIRED_COLUMNS, PAIRED_TARGETS = 512, 4  # the first so many are searched, since pairs cost their square


@dataclass(frozen=True)
class Screen:
    """Greedy trees see nothing in either half of such a pair, so its product becomes a column of its own."""

    kept: Array
    pairs: Array
    medians: Array

    @classmethod
    def fit(cls, rows: Array, targets: Array) -> Self:
        some = sample_of(len(rows), ROWS)
        rows, targets = rows[some], _standardised(targets[some].astype(np.float32))
        cuts = np.quantile(rows, CUTS, axis=0).astype(np.float32)
        gains = np.max([np.square(targets.T @ _standardised(rows > cut)).sum(axis=0) for cut in cuts], axis=0)
        medians = cuts[CUTS.index(0.5)]
        pairs = _pairs(_standardised(rows > medians)[:, :PAIRED_COLUMNS], targets[:, :PAIRED_TARGETS])
        return cls(np.union1d(np.argsort(-gains, kind="stable")[:KEPT], pairs), pairs, medians)

    def __call__(self, rows: Array) -> Array:
        offsets = np.arcsinh(rows[:, self.pairs] - self.medians[self.pairs])
        return np.hstack([rows[:, self.kept], offsets.prod(axis=2)])


def _pairs(sides: Array, targets: Array) -> Array:
    """The pairs of columns whose product follows a target most closely, if it does so beyond chance."""
    strength = np.zeros((sides.shape[1],) * 2, np.float32)
    for target in targets.T:
        weighted = sides * target[:, None]
        error = np.sqrt(np.square(weighted).T @ np.square(sides)) + 1e-9
        np.maximum(strength, np.abs(weighted.T @ sides) / error, out=strength)
    first, second = np.nonzero(np.triu(strength, 1) > BEYOND_CHANCE)
    best = np.argsort(-strength[first, second], kind="stable")[:PAIRS]
    return np.column_stack([first[best], second[best]])


def _standardised(columns: Array) -> Array:
    centred = columns - columns.mean(axis=0, dtype=np.float32)
    return np.asarray(centred / (centred.std(axis=0) + 1e-9))
