"""Label propagation (Zhu and Ghahramani 2002), which resolves finer neighbourhoods than any basis."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from whichnode.arrays import Array, Sparse, scaled
from whichnode.graph.newcomers import Newcomers
from whichnode.sources.base import Guess, Nodes

FEWEST = 256  # answers
WORK = 150_000  # the entries of the adjacency, times the columns of targets, that one answer is worth
STEPS = 15
DAMPING = 0.6  # a node passes on its value over its degree to this power, so hubs do not drown the rest
DOUBT = 0.1  # a node that the answers reach with this part of the median strength is half left to their mean


class Propagation:
    name, odds = "propagation", 0.0

    def __init__(self, links: Sparse, gains: Sequence[float] = (1,)) -> None:
        self._links, self._gains = links, gains

    def suits(self, answers: int, columns: int) -> bool:
        return bool(answers >= FEWEST and 0 < self._links.nnz * columns <= WORK * answers)

    def fit(self, nodes: Array, targets: Array) -> Guess:
        mean = targets.mean(axis=0)
        held = np.column_stack([targets - mean, np.ones(len(nodes))])
        spread = np.zeros((self._links.shape[0], held.shape[1]), np.float32)
        for _ in range(STEPS):
            spread[nodes] = held
            spread = self._step @ spread
        strength = spread[:, -1:]
        doubt = DOUBT * np.median(strength[strength > 0]) if strength.any() else 1
        sent = spread.copy()
        sent[nodes] = held

        def guess(nodes: Nodes) -> Array:
            reached = self._one_more_step(sent, nodes) if isinstance(nodes, Newcomers) else spread[nodes]
            return np.asarray(mean + reached[:, :-1] / (reached[:, -1:] + doubt))

        return guess

    def _one_more_step(self, sent: Array, newcomers: Newcomers) -> Array:
        trail = newcomers.links(self._gains)
        trail = trail.times(np.bincount(trail.owners, trail.weights)[trail.owners] ** (DAMPING - 1))
        trail = trail.where(trail.nodes < len(sent))
        old = np.unique(trail.nodes)
        return np.asarray(
            trail.matrix(len(newcomers), old) @ (sent[old] * (self._degrees[old, None] + 1) ** -DAMPING)
        )

    @cached_property
    def _degrees(self) -> Array:
        return np.asarray(np.maximum(self._links.sum(axis=1), 1e-30))

    @cached_property
    def _step(self) -> Sparse:
        return scaled(self._links, self._degrees ** (DAMPING - 1), self._degrees**-DAMPING)
