"""The Graph: who is linked to whom, what is known of each node, and what each is called."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Matrix, Sparse
from whichnode.errors import InputError
from whichnode.graph.cache import Cache
from whichnode.graph.ids import Id, Ids
from whichnode.graph.kinds import Features, Kind
from whichnode.graph.layered import Layered
from whichnode.graph.matrices import feature_matrix, undirected
from whichnode.graph.paths import RelationPath, paths
from whichnode.graph.relations import Relation, count_pairs
from whichnode.markup import card, listed, tallied


class Graph:
    """Nodes that get labels, and their links. It does not change once made.

    The constructor makes a plain graph: one kind of node, and undirected edges. `Graph.from_relations` makes
    one of several kinds, whose `ids`, `features` and `columns` are those of the kind that gets labels.

    Args:
        adjacency: A square SciPy or NumPy matrix. Self loops are dropped, and each pair weighs the larger
            of its two directions.
        features: One row of numbers a node, dense or sparse. NaN is a gap, filled by the column's mean.
        ids: One distinct, hashable id a node; 0 to n − 1 if left out.
        columns: Text for people to read while they label, as {name: one string a node}. No model sees it.
        scaled: Whether the feature columns are already weighed against each other, so that a model may
            centre them and must not rescale them.

    Attributes:
        kind: The nodes that get labels.
        kinds: All kinds by name, that one first.
        relations: Empty in a plain graph.
        n_edges: The linked pairs of nodes, over all relations.
        recipe: How it was read from tables, as arrays that are stored with it; see `whichnode.io.Recipe`.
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
        adjacency = undirected(adjacency)
        matrix = feature_matrix(features, adjacency.shape[0])
        groups = {} if matrix is None else {"features": Features(matrix, scaled)}
        kind = Kind("node", Ids.checked(ids, adjacency.shape[0]), groups, dict(columns or {}))
        self._hold([kind], (), adjacency, adjacency.nnz // 2, Cache())

    @classmethod
    def from_relations(cls, kinds: Sequence[Kind], relations: Sequence[Relation] = ()) -> Self:
        """The first kind gets the labels. One undirected relation with no columns makes a plain graph."""
        sizes = {kind.name: len(kind) for kind in kinds}
        _check(kinds, relations, sizes)
        if (
            len(kinds) > 1
            or len(relations) > 1
            or any(r.directed or r.values or r.columns for r in relations)
        ):
            return cls.assembled(kinds, relations, None, count_pairs(relations), Cache())
        adjacency = relations[0].matrix(sizes) if relations else _no_edges(len(kinds[0]))
        return cls.assembled(kinds, (), adjacency, adjacency.nnz // 2, Cache())

    @classmethod
    def assembled(
        cls,
        kinds: Sequence[Kind],
        relations: Sequence[Relation],
        adjacency: Sparse | None,
        n_edges: int,
        cache: Cache,
    ) -> Self:
        """From parts that were checked before, without reading any of them."""
        graph = cls.__new__(cls)
        graph._hold(kinds, relations, adjacency, n_edges, cache)
        return graph

    def _hold(
        self,
        kinds: Sequence[Kind],
        relations: Sequence[Relation],
        adjacency: Sparse | None,
        n_edges: int,
        cache: Cache,
    ) -> None:
        self.kind, self.kinds, self.relations = (
            kinds[0],
            {kind.name: kind for kind in kinds},
            tuple(relations),
        )
        self.ids, self.columns = self.kind.ids, self.kind.columns
        self.n_nodes, self.n_edges, self.n_features = len(self.kind), n_edges, self.kind.n_features
        self._adjacency, self.cache = adjacency, cache
        self.recipe: Mapping[str, Array] = {}

    def with_kind(self, kind: Kind) -> Self:
        """The same graph with other ids, features or columns for the nodes that get labels."""
        kinds = [kind, *list(self.kinds.values())[1:]]
        return self.assembled(kinds, self.relations, self._adjacency, self.n_edges, Cache())

    @property
    def base(self) -> "Graph":
        """The graph before any rows were added to it."""
        return self

    @property
    def is_plain(self) -> bool:
        return self._adjacency is not None

    @property
    def paths(self) -> list[RelationPath]:
        """The ways in which the labelled kind's nodes are linked. A plain graph has none but `adjacency`."""
        sizes = {name: len(kind) for name, kind in self.kinds.items()}
        return self.cache.get("paths", lambda: paths(self.kind.name, sizes, self.relations))

    @property
    def adjacency(self) -> Sparse:
        """Symmetric float32 CSR, without self loops. With relations, the sum of their paths' projections."""
        if self._adjacency is not None:
            return self._adjacency
        return self.cache.sparse(
            "projection-1", lambda: sum((path.projection for path in self.paths), _no_edges(self.n_nodes))
        )

    @property
    def links(self) -> Layered:
        """The adjacency, for reading a few rows. Added rows do not make it copy the others."""
        return Layered(self.adjacency)

    @property
    def features(self) -> Matrix | None:
        """Float32, dense or CSR, without gaps. Several groups are joined so that none drowns the others."""
        from whichnode.graph.features import combined

        groups = self.kind.features.values()
        return self.cache.get("features", lambda: combined(groups).matrix) if groups else None

    @property
    def scaled(self) -> bool:
        groups = self.kind.features.values()
        return len(groups) > 1 or any(group.scaled for group in groups)

    @property
    def degrees(self) -> Array:
        """Each node's summed edge weight."""
        return self.cache.get("degrees", lambda: np.asarray(self.adjacency @ np.ones(self.n_nodes)))

    @property
    def components(self) -> Array:
        """The number of each node's connected component."""

        def search() -> dict[str, Array]:
            from whichnode.graph.blocks import workers_for
            from whichnode.graph.components import components

            with workers_for(self.n_nodes) as workers:
                return {"of": components(workers, self.adjacency)}

        return self.cache.arrays("components", search)["of"]

    @property
    def described(self) -> Array:
        """Whether each node has any feature that is not zero, or any edge with values."""

        def scan() -> dict[str, Array]:
            nodes = np.zeros(self.n_nodes, bool)
            for group in self.kind.features.values():
                nodes |= (group.matrix != 0).sum(axis=1) > 0
            for relation in self.relations:
                for side in (0, 1):
                    other = self.kinds[relation.kinds[1 - side]]
                    if relation.kinds[side] == self.kind.name and (relation.values or other.features):
                        nodes[relation.ends[side]] = True
            return {"nodes": nodes}

        return self.cache.arrays("described", scan)["nodes"]

    def neighbours(self, position: int) -> Array:
        """The positions of the nodes linked to the node at this position."""
        rows = [each.indices[each.indptr[position] : each.indptr[position + 1]] for each in self.links.layers]
        return np.asarray(reduce(np.union1d, rows))

    @staticmethod
    def from_networkx(graph: Any, **options: Any) -> "Graph":
        """A NetworkX graph under its own node ids; see `whichnode.graph.networks.from_networkx`."""
        from whichnode.graph.networks import from_networkx

        return Graph.from_relations(*from_networkx(graph, **options))

    @staticmethod
    def from_pyg(data: Any, **options: Any) -> "Graph":
        """A PyTorch Geometric `Data` or `HeteroData`; see `whichnode.graph.pyg.reading.from_pyg`."""
        from whichnode.graph.pyg.reading import from_pyg

        return Graph.from_relations(*from_pyg(data, **options))

    @staticmethod
    def from_features(features: Any, **options: Any) -> "Graph":
        """The nearest-neighbour graph of the rows; see `whichnode.graph.converters.from_features`."""
        from whichnode.graph.converters import from_features

        return Graph(**from_features(features, **options))

    def to_pyg(self) -> Any:
        """A PyTorch Geometric `Data` if the graph is plain, and otherwise a `HeteroData`."""
        from whichnode.graph.pyg.writing import to_pyg

        return to_pyg(self)

    def __repr__(self) -> str:
        sizes = f"{self.n_edges:,} edges, {self.n_features:,} features"
        if self.is_plain:
            return f"Graph({self.n_nodes:,} nodes, {sizes})"
        kinds = ", ".join(f"{name}: {len(kind):,}" for name, kind in self.kinds.items())
        return f"Graph({kinds}; {len(self.relations)} relations, {sizes})"

    def _repr_html_(self) -> str:
        groups = self.kind.features
        facts = {
            "Nodes": f"{self.n_nodes:,}" + f" of the kind {self.kind.name}" * (not self.is_plain),
            "Other kinds": tallied({k.name: len(k) for k in self.kinds.values() if k is not self.kind}),
            "Edges": f"{self.n_edges:,}",
            "Relations": tallied({f"{r.name}: {r.source} to {r.target}": len(r) for r in self.relations}),
            "Features": f"{self.n_features:,}" + f" ({listed(groups, len(groups))})" * (len(groups) > 1),
            "Columns": listed(self.columns, len(self.columns)),
            "Ids": listed(map(self.ids.__getitem__, range(self.n_nodes)), self.n_nodes),
        }
        return card("Graph", facts)


def _no_edges(size: int) -> Sparse:
    return sp.csr_array((size, size), dtype=np.float32)


def _check(kinds: Sequence[Kind], relations: Sequence[Relation], sizes: Mapping[str, int]) -> None:
    if not kinds or not len(kinds[0]):
        raise InputError("The graph has no nodes of the kind that gets labels.")
    if len(sizes) < len(kinds) or len({relation.name for relation in relations}) < len(relations):
        raise InputError("Two kinds, or two relations, have one name. Rename one of them.")
    for relation in relations:
        for kind, ends in zip(relation.kinds, relation.ends, strict=True):
            if kind not in sizes:
                raise InputError(
                    f"The relation {relation.name!r} names the kind {kind!r}, which is not given."
                )
            if len(ends) and not 0 <= ends.min() <= ends.max() < sizes[kind]:
                raise InputError(
                    f"The relation {relation.name!r} has an end outside the {sizes[kind]:,} of {kind!r}."
                )
        weights = relation.weights
        if weights is not None and not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError(
                f"The weights of {relation.name!r} must be finite and not negative. Give them as values."
            )
