"""The Graph: who is linked to whom, what is known of each node, and what each is called."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from whichnode.arrays import Array, Matrix, Sparse
from whichnode.errors import InputError
from whichnode.graph.cache import Cache
from whichnode.graph.ids import Id, Ids

# SciPy is imported inside the methods that need it: a round on a stored graph runs on NumPy alone.


class Graph:
    """An undirected, weighted graph that does not change once made.

    Args:
        adjacency: A square SciPy or NumPy matrix. Self loops are dropped, and each pair weighs the larger
            of its two directions.
        features: One row of numbers a node, dense or sparse. NaN is a gap, filled by the column's mean.
        ids: One distinct, hashable id a node; 0 to n − 1 if left out.
        columns: Text for people to read while they label, as {name: one string a node}. No model sees it.
        scaled: Whether the feature columns are already weighed against each other, so that a model may
            centre them and must not rescale them.
    """

    def __init__(
        self,
        adjacency: Any,
        features: Any = None,
        ids: Iterable[Id] | None = None,
        *,
        columns: Mapping[str, Sequence[str]] | None = None,
        scaled: bool = False,
    ) -> None:
        from whichnode.graph.matrices import feature_matrix, undirected

        self._adjacency = undirected(adjacency)
        self.n_nodes: int = self._adjacency.shape[0]
        self.n_edges: int = self._adjacency.nnz // 2
        self._features = feature_matrix(features, self.n_nodes)
        self.n_features: int = 0 if self._features is None else self._features.shape[1]
        self.scaled = scaled
        self.ids = Ids.checked(ids, self.n_nodes)
        self.columns: Mapping[str, Sequence[str]] = dict(columns or {})
        for name, column in self.columns.items():
            if len(column) != self.n_nodes:
                raise InputError(f"Column {name!r} has {len(column):,} values for {self.n_nodes:,} nodes.")
        self.cache = Cache()

    @property
    def adjacency(self) -> Sparse:
        """Symmetric float32 CSR, without self loops."""
        return self._adjacency

    @property
    def csr(self) -> tuple[Array, ...]:
        """The adjacency's data, indices and indptr. A stored graph gives them without SciPy."""
        return self.adjacency.data, self.adjacency.indices, self.adjacency.indptr

    @property
    def features(self) -> Matrix | None:
        """Float32, dense or CSR, without gaps."""
        return self._features

    @property
    def degrees(self) -> Array:
        """Each node's summed edge weight."""
        return self.cache.get("degrees", lambda: np.asarray(self.adjacency @ np.ones(self.n_nodes)))

    @property
    def components(self) -> Array:
        """The number of each node's connected component."""

        def search() -> dict[str, Array]:
            from whichnode.graph.components import component_numbers

            return {"of": component_numbers(self.adjacency)}

        return self.cache.arrays("components", search)["of"]

    @property
    def described(self) -> Array:
        """Whether each node has any feature that is not zero."""

        def scan() -> dict[str, Array]:
            if self.features is None:
                return {"nodes": np.zeros(self.n_nodes, bool)}
            return {"nodes": np.asarray((self.features != 0).sum(axis=1) > 0)}

        return self.cache.arrays("described", scan)["nodes"]

    def neighbours(self, position: int) -> Array:
        """The positions of the nodes linked to the node at this position."""
        _, indices, starts = self.csr
        return np.asarray(indices[starts[position] : starts[position + 1]])

    @staticmethod
    def from_networkx(graph: Any, **options: Any) -> "Graph":
        """A NetworkX graph under its own node ids; see `whichnode.graph.converters.from_networkx`."""
        from whichnode.graph.converters import from_networkx

        return Graph(**from_networkx(graph, **options))

    @staticmethod
    def from_pyg(data: Any, **options: Any) -> "Graph":
        """A PyTorch Geometric `Data`; see `whichnode.graph.converters.from_pyg`."""
        from whichnode.graph.converters import from_pyg

        return Graph(**from_pyg(data, **options))

    @staticmethod
    def from_features(features: Any, **options: Any) -> "Graph":
        """The nearest-neighbour graph of the rows; see `whichnode.graph.converters.from_features`."""
        from whichnode.graph.converters import from_features

        return Graph(**from_features(features, **options))

    def __repr__(self) -> str:
        return f"Graph({self.n_nodes:,} nodes, {self.n_edges:,} edges, {self.n_features:,} features)"
