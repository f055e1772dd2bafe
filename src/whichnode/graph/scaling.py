"""Features on a scale at which distances mean something. A scaler is fitted once, and fits new rows too."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
import scipy
import scipy.sparse as sp

from whichnode.arrays import Array, Matrix, dense, sample_of, unit_rows
from whichnode.fitted import storable

FEW_COLUMNS = 32  # up to so many, columns are measurements in units of their own
RARITY_POWER = 1.6
KNOTS = np.linspace(0.002, 0.998, 100)  # shares of the values
FARTHEST = 5  # standard deviations


class Scaler(Protocol):
    def __call__(self, rows: Matrix) -> Matrix: ...


def comparable(rows: Matrix, ready: bool = False) -> Matrix:
    """The rows, under the scaling that suits a sample of them."""
    return scaler_for(rows[sample_of(rows.shape[0])], ready)(rows)


def scaler_for(sample: Matrix, ready: bool = False) -> Scaler:
    """The scaling that suits these values, stored dense or sparse. `ready` ones need none."""
    n_rows, width = sample.shape
    if ready:
        return AsGiven()
    if width > FEW_COLUMNS:
        if (sample != 0).sum() < 0.5 * n_rows * width:
            return Counts.fit(sample)
        ranges = np.ptp(dense(sample), axis=0)  # a pixel that is seldom inked varies little, but as far
        if not ranges.any() or ranges.max() < 10 * np.quantile(ranges[ranges > 0], 0.1):
            return AsGiven()  # one vector, in one unit
    return Standard.fit(dense(sample))


@storable
@dataclass(frozen=True)
class AsGiven:
    def __call__(self, rows: Matrix) -> Matrix:
        return rows


@storable
@dataclass(frozen=True)
class Counts:
    """Square roots in rows of length one. Whole numbers are weighted by their rarity; others were already."""

    rarity: Array

    @classmethod
    def fit(cls, sample: Matrix) -> Self:
        values = sample.data if sp.issparse(sample) else sample
        idf = 1 + np.log((1 + sample.shape[0]) / (1 + (sample != 0).sum(axis=0)), dtype=np.float32)
        return cls(idf ** (RARITY_POWER if (values == values.round()).all() else 0))

    def __call__(self, rows: Matrix) -> Matrix:
        rows = sp.csr_array(rows, copy=True)
        rows.data = np.sign(rows.data) * np.sqrt(np.abs(rows.data)) * self.rarity[rows.indices]
        return unit_rows(rows)


@storable
@dataclass(frozen=True)
class Standard:
    """Each column with mean zero and variance one, and its long tails drawn in. A gap becomes zero.

    Attributes:
        tailed: The columns with long tails, and `curves` for each the points to interpolate between.
    """

    centre: Array
    spread: Array
    tailed: list[int]
    curves: list[Array]

    @classmethod
    def fit(cls, sample: Array) -> Self:
        sample = sample.astype(float)
        z = _z(sample)
        skew = (z * z * z).sum(axis=0) / np.maximum((~np.isnan(sample)).sum(axis=0), 1)
        tailed = np.flatnonzero((np.abs(skew) > 2) | (np.abs(z).max(axis=0) > 8)).tolist()
        curves = [_drawn_in(column[~np.isnan(column)]) for column in sample.T[tailed]]
        for at, curve in zip(tailed, curves, strict=True):
            sample[:, at] = np.interp(sample[:, at], *curve)
        return cls(*_moments(sample), tailed, curves)

    def __call__(self, rows: Matrix) -> Array:
        rows = dense(rows).astype(float)
        for at, curve in zip(self.tailed, self.curves, strict=True):
            rows[:, at] = np.interp(rows[:, at], *curve)
        rows -= self.centre
        rows /= self.spread
        return np.asarray(np.nan_to_num(rows.clip(-FARTHEST, FARTHEST).astype(np.float32), copy=False))


def _drawn_in(values: Array) -> Array:
    """Some of the distinct values, and what each becomes: the sum of its rank's normal score and its asinh.

    Ranks alone hide how far out an outlier is, and asinh alone leaves the bulk of a skewed column in a heap.
    """
    distinct, counts = np.unique(values, return_counts=True)
    scores = scipy.special.ndtri((counts.cumsum() - counts / 2) / len(values))
    knots = scipy.special.ndtri([0, *KNOTS, 1])
    kept = np.unique(np.searchsorted(scores, knots).clip(max=len(scores) - 1))
    squashed = np.arcsinh(_z(values[:, None]))
    far = np.interp(distinct[kept], np.sort(values), np.sort(squashed[:, 0] / squashed.std()))
    return np.array([distinct[kept], scores[kept] + far])


def _moments(columns: Array) -> tuple[Array, Array]:
    """Each column's mean and spread, without its gaps. The spread of a constant column is infinite."""
    known = ~np.isnan(columns)
    count = np.maximum(known.sum(axis=0), 1)
    size = np.abs(columns).max(axis=0, where=known, initial=1e-300)  # squares of huge values would overflow
    centre = (columns / size).sum(axis=0, where=known) / count
    spread = np.sqrt(np.square(columns / size - centre).sum(axis=0, where=known) / count)
    return size * centre, np.where(spread > 1e-14, size * spread, np.inf)


def _z(columns: Array) -> Array:
    centre, spread = _moments(columns)
    return np.asarray(np.nan_to_num((columns - centre) / spread))
