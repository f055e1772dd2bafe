"""Any feature matrix, reduced to a few dense columns in which angles mean similarity."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from whichnode.arrays import Array, Matrix, dense, unit_rows
from whichnode.fitted import storable
from whichnode.graph.axes import principal_axes
from whichnode.graph.scaling import FEW_COLUMNS, Scaler, scaler_for

WIDTH = 128
WAVES = 48
STEPS = np.linspace(-2, 2, 8, dtype=np.float32)  # in standard deviations


@storable
@dataclass(frozen=True)
class Waves:
    """Adds random Fourier features, since few columns give few angles and only straight boundaries."""

    scaler: Scaler
    size: float
    frequencies: Array

    @classmethod
    def fit(cls, scaler: Scaler, sample: Matrix) -> Self:
        size = float(np.sqrt(dense(scaler(sample)).var(axis=0).sum())) or 1.0
        directions = np.random.default_rng(0).standard_normal((sample.shape[1], WAVES), np.float32)
        return cls(scaler, size, directions * np.geomspace(0.5, 3, WAVES, dtype=np.float32))

    def __call__(self, rows: Matrix) -> Array:
        rows = dense(self.scaler(rows)) / self.size
        phases = rows @ self.frequencies
        return np.hstack([0.5 * rows, np.cos(phases) / WAVES**0.5, np.sin(phases) / WAVES**0.5])


@storable
@dataclass(frozen=True)
class Steps:
    """Soft thresholds on each column, so that one alone can set nodes apart. A gap is on neither side."""

    scaler: Scaler

    def __call__(self, rows: Array) -> Array:
        sides = np.tanh((self.scaler(rows)[:, :, None] - STEPS) / (STEPS[1] - STEPS[0]))
        sides[np.isnan(rows)] = 0
        return np.asarray(sides.reshape(len(rows), -1))


@storable
@dataclass(frozen=True)
class Embedding:
    """Unit rows of at most WIDTH centred columns."""

    scaler: Scaler
    centre: Array
    axes: Array | None

    @classmethod
    def fit(cls, sample: Matrix, ready: bool) -> Self:
        scaler = scaler_for(sample, ready)
        if sample.shape[1] <= FEW_COLUMNS:
            scaler = Waves.fit(scaler, sample)
        return cls.after(scaler, sample)

    @classmethod
    def after(cls, scaler: Scaler, sample: Matrix) -> Self:
        rows = scaler(sample)
        centre = np.asarray(rows.mean(axis=0, dtype=np.float64), np.float32)
        return cls(scaler, centre, principal_axes(rows, WIDTH, centre) if rows.shape[1] > WIDTH else None)

    @property
    def width(self) -> int:
        return min(len(self.centre), WIDTH)

    def __call__(self, rows: Matrix) -> Array:
        rows = self.scaler(rows)
        offsets = (
            dense(rows) - self.centre if self.axes is None else rows @ self.axes - self.centre @ self.axes
        )
        return np.asarray(unit_rows(offsets))
