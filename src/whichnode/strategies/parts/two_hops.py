"""Two-hop neighbourhoods, a bounded number of entries at a time: beside a hub, they hold the whole graph."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse
from whichnode.graph import Graph
from whichnode.graph.operators import transition
from whichnode.strategies.parts.picking import largest

ENTRIES = 1_000_000
CONTENDERS = 2000


def pattern(matrix: Sparse) -> Sparse:
    """Ones where the matrix has entries."""
    return sp.csr_array((np.ones(matrix.nnz, np.float32), matrix.indices, matrix.indptr), matrix.shape)


def product_rows(left: Sparse, right: Sparse) -> Iterator[Sparse]:
    """left · right in blocks of rows, each of which takes about `ENTRIES` multiplications."""
    work = np.cumsum(pattern(left) @ np.diff(right.indptr).astype(float))
    ends = [*(np.flatnonzero(np.diff(work // ENTRIES)) + 1), len(work)]
    return (left[start:end] @ right for start, end in zip([0, *ends], ends, strict=False))


class Coverage:
    """Greedy weighted coverage. A node covers all within two hops, and all that `balls` links those to."""

    def __init__(self, graph: Graph, weights: Array, taken: Array, balls: Sparse | None = None) -> None:
        self._step, self._balls = graph.cache.get("steps", lambda: pattern(transition(graph))), balls
        self._sizes = np.diff(self._step.indptr).astype(np.float32)
        self._work = self._step @ (self._step @ self._through_balls(np.ones(graph.n_nodes, np.float32)))
        self._open = weights.astype(np.float32)
        self.cover(taken)

    def cover(self, nodes: Array) -> None:
        reached = sp.csr_array(
            (np.ones(len(nodes), np.float32), nodes, [0, len(nodes)]), (1, len(self._open))
        )
        self._open[self._reach(reached @ self._step).indices] = 0

    def gains(self, nodes: Array) -> Array:
        """The weight that each node would newly cover."""
        return np.asarray(pattern(self._reach(self._step[nodes])) @ self._open)

    def bounds(self) -> Array:
        """For all nodes, at least their gain: a sum over the walks that don't turn back. Exact on a tree."""
        here = self._through_balls(self._open)
        near = self._step @ here
        return np.asarray(self._step @ near - near - (self._sizes - 2) * here)

    def best(self, nodes: Array, bonus: Array | None = None) -> int:
        """The place in `nodes` of the largest gain plus bonus; the first if nothing is left to gain.

        Gains are counted in the order of their bounds, until none can win or `ENTRIES` have been read.
        """
        bonus = np.zeros(len(nodes), np.float32) if bonus is None else bonus
        bounds = self.bounds()[nodes] + bonus
        leader = bounds.argmax(axis=0, keepdims=True)
        if bounds[leader] <= 0:
            return 0
        rivals = np.flatnonzero(bounds > self.gains(nodes[leader]) + bonus[leader])
        rivals = rivals[largest(bounds[rivals], CONTENDERS)]
        rivals = np.append(leader, rivals[np.cumsum(self._work[nodes[rivals]]) <= ENTRIES])
        return int(rivals[(self.gains(nodes[rivals]) + bonus[rivals]).argmax()])

    def _reach(self, neighbours: Sparse) -> Sparse:
        rows = neighbours @ self._step
        return rows if self._balls is None else rows @ self._balls

    def _through_balls(self, values: Array) -> Array:
        return values if self._balls is None else np.asarray(self._balls @ values)
