"""What the published models and strategies know of a node: its inputs X, and their smoothed form Z = Â²X."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Matrix, dense, row_blocks, unit_rows
from whichnode.graph import Graph
from whichnode.graph.axes import principal_axes
from whichnode.graph.eigenbasis import regularised_eigenbasis
from whichnode.graph.operators import normalised_adjacency
from whichnode.graph.scaling import FEW_COLUMNS, comparable

EIGENVECTORS = 128
EMBEDDING_WIDTH = 128


def inputs(graph: Graph) -> Matrix:
    """X: rows of length one, sparse if mostly zero. Eigenvectors stand in for missing features."""

    def build() -> Matrix:
        x = graph.features
        if x is None:
            basis = regularised_eigenbasis(graph, EIGENVECTORS)
            return unit_rows(basis.vectors * ((1 - basis.values).clip(min=0) ** 2).astype(np.float32))
        if graph.n_features <= FEW_COLUMNS:  # measurements, where length matters
            x = dense(comparable(x, graph.scaled))
            x = x - x.mean(axis=0, dtype=float)
            return (x / max(x.std(), 1e-12) / graph.n_features**0.5).astype(np.float32)
        mostly_zero = (x != 0).sum() <= 0.2 * graph.n_nodes * graph.n_features
        return unit_rows(sp.csr_array(x) if mostly_zero else dense(x))

    return graph.cache.get("inputs", build)


class Smoothed:
    """Z = Â^hops X. It is stored if X is dense; a sparse X would fill up, so it is propagated on demand."""

    def __init__(self, graph: Graph, hops: int = 2) -> None:
        self._graph, self._hops, self.n_nodes = graph, hops, graph.n_nodes
        stored = graph.cache.arrays(f"smoothed-3-{hops}", self._build)
        self.mean: Array = stored["mean"]
        self._rows = stored.get("rows")

    def rows(self, nodes: Array) -> Array:
        if self._rows is not None:
            return np.asarray(self._rows[nodes])
        x, hat = inputs(self._graph), normalised_adjacency(self._graph)
        if self._hops == 0:
            return dense(x[nodes])
        rows = np.empty((len(nodes), x.shape[1]), np.float32)
        # Beside a hub every node is within two hops, so only a few rows of Â² are ever held.
        for block in row_blocks(len(nodes), max(1, 2**23 // hat.shape[0])):
            reach = hat[nodes[block]]
            for _ in range(self._hops - 1):
                reach = reach @ hat
            rows[block] = dense(reach @ x)
        return rows

    def times(self, matrix: Array) -> Array:
        """Z · matrix."""
        if self._rows is not None:
            return np.asarray(self._rows @ matrix.astype(np.float32))
        return self._propagated(inputs(self._graph) @ matrix.astype(np.float32))

    @property
    def is_stored(self) -> bool:
        return self._rows is not None

    def transposed_times(self, matrix: Array) -> Array:
        """Zᵀ · matrix."""
        return np.asarray(inputs(self._graph).T @ self._propagated(matrix.astype(np.float32)))

    def projection(self, matrix: Array) -> Callable[[Array], Array]:
        """Gives the rows of Z · matrix for any nodes, reading only those rows if Z is stored."""
        if self._rows is None:
            return self.times(matrix).__getitem__
        return lambda nodes: np.asarray(self.rows(nodes) @ matrix)

    def _build(self) -> dict[str, Array]:
        x, shares = inputs(self._graph), np.full(self._graph.n_nodes, 1 / self._graph.n_nodes, np.float32)
        if not isinstance(x, np.ndarray):
            return {"mean": self._propagated(shares) @ x}
        rows = self._propagated(x)
        return {"mean": shares @ rows, "rows": rows}

    def _propagated(self, rows: Array) -> Array:
        for _ in range(self._hops):
            rows = normalised_adjacency(self._graph) @ rows
        return rows


def embedding(graph: Graph) -> Array:
    """Z, centred and on its leading axes: dense, and narrow enough to measure distances and to cluster."""

    def build() -> dict[str, Array]:
        smoothed = Smoothed(graph)
        if (width := len(smoothed.mean)) <= EMBEDDING_WIDTH:
            axes = np.eye(width, dtype=np.float32)
        else:
            some = np.random.default_rng(0).permutation(graph.n_nodes)[: min(4000, max(500, 2**25 // width))]
            axes = principal_axes(smoothed.rows(some), EMBEDDING_WIDTH, smoothed.mean).T
        return {"rows": smoothed.times(axes.T) - axes @ smoothed.mean}

    return graph.cache.arrays("embedding-2", build)["rows"]
