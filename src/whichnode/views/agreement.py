"""How far nodes' features agree with their neighbours', overall and direction by direction."""

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Rows
from whichnode.graph.diffusion import Diffusion
from whichnode.views.base import Context

RIDGE = 0.1  # of the mean variance
HALF_WAY = 0.3  # of the strongest correlation: a direction with this much keeps half its length


class Agreement:
    """Measured on the sampled nodes that have neighbours. It reads no label."""

    def __init__(self, context: Context, groups: list[Rows], scales: Array) -> None:
        linked = context.sample[context.degrees[context.sample] > 0]
        links, workers = context.links, context.workers.over(len(linked))
        edges = sp.vstack([*context.workers.among(linked, links.__getitem__)], format="csr")
        mean = Diffusion(workers, edges, 1 / context.degrees[linked], np.ones(edges.shape[1]))
        own = np.hstack([rows[linked] for rows in groups], dtype=float) * scales
        near = np.hstack([mean.step(rows)[:] for rows in groups], dtype=float) * scales
        own, near = (side - side.sum(axis=0) / max(len(linked), 1) for side in (own, near))
        variances, self._axes = np.linalg.eigh(own.T @ own)
        self._own, self._near = own @ self._axes, near @ self._axes
        self._spread = np.sqrt(variances + RIDGE * variances.mean() + 1e-12)
        # About the correlation that chance alone gives the best of so many directions.
        self._chance = 0.6 * np.sqrt(len(scales) * np.sum(1 / np.diff(edges.indptr)) + 1) / (len(linked) + 1)

    @property
    def overall(self) -> float:
        """The correlation along the features' 16 principal axes."""
        own, near = self._own[:, -16:], self._near[:, -16:]
        return float(np.vdot(own, near) / (np.linalg.norm(own) * np.linalg.norm(near) + 1e-12))

    def filter(self) -> Array:
        """The matrix that shortens the directions in which neighbours are unrelated.

        If edges follow the classes, so does every useful column, and the others are noise. If no direction
        stands out from chance, all keep about their length.
        """
        shared = self._own.T @ self._near / np.outer(self._spread, self._spread)
        correlations, directions = np.linalg.eigh((shared + shared.T) / 2)
        strength = correlations**2 + self._chance**2
        gains = strength / (strength + (HALF_WAY * np.abs(correlations).max()) ** 2)
        into, back = self._axes / self._spread @ directions, self._axes * self._spread @ directions
        return np.asarray(into * gains @ back.T, np.float32)
