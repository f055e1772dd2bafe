"""A graph with rows added. What was worked out for the graph before still serves."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse
from whichnode.graph.addition import Addition, joined_edges
from whichnode.graph.cache import Cache
from whichnode.graph.edge_list import edge_matrix
from whichnode.graph.graph import Graph
from whichnode.graph.kinds import Kind
from whichnode.graph.layered import Layered
from whichnode.graph.newcomers import Newcomers, Trail, routes
from whichnode.graph.stacking import Chained, ChainedIds, StackedGroups


class Grown(Graph):
    """`addition` has all that came since the graph `base` was built, and `n_edges` counts both."""

    def __init__(self, base: Graph, addition: Addition, n_edges: int, cache: Cache) -> None:
        kinds = [_grown(base.kinds[new.name], new) for new in addition.kinds]
        relations = [joined_edges(pair) for pair in zip(base.relations, addition.relations, strict=False)]
        self._hold(kinds, relations, None, n_edges, cache)
        self._base, self.addition, self.recipe = base, addition, base.recipe

    @property
    def base(self) -> Graph:
        return self._base

    @property
    def is_plain(self) -> bool:
        return self.base.is_plain

    @cached_property
    def newcomers(self) -> Newcomers:
        """The added nodes, and the old ones whose edges have more than doubled."""
        label, size = self.kind.name, self.base.n_nodes
        sides = (side.nodes for relation in self.addition.relations for side in relation.sides(label))
        touched, gained = np.unique(np.concatenate([np.empty(0, int), *sides]), return_counts=True)
        old = Newcomers(self.base, self.addition, touched[touched < size])
        changed = old.nodes[gained[touched < size] > old.earlier_edges()]
        return old.at(np.append(changed, np.arange(size, self.n_nodes)))

    @property
    def adjacency(self) -> Sparse:
        return self.links.whole

    @cached_property
    def links(self) -> Layered:
        return self.base.links.under(self.cache.sparse("new-links-1", self.new_links))

    @property
    def components(self) -> Array:
        def join() -> dict[str, Array]:
            from scipy.sparse.csgraph import connected_components

            old, links = self.base.components, self.links.layers[-1].tocoo()
            parts = np.append(old, old.max() + 1 + np.arange(self.n_nodes - len(old), dtype=old.dtype))
            between = sp.csr_array((links.data, (parts[links.row], parts[links.col])), (parts.max() + 1,) * 2)
            return {"of": connected_components(between, directed=False)[1][parts]}

        return self.cache.arrays("components", join)["of"]

    @property
    def described(self) -> Array:
        def scan() -> dict[str, Array]:
            nodes = np.append(self.base.described, np.zeros(len(self.addition.ids), bool))
            nodes[self.newcomers.nodes] |= self.newcomers.described
            return {"nodes": nodes}

        return self.cache.arrays("described", scan)["nodes"]

    def whole(self) -> Graph:
        """The same as a graph of its own, from which all is worked out anew."""
        kinds = [replace(kind, features=dict(kind.features)) for kind in self.kinds.values()]
        graph = Graph.assembled(
            kinds, self.relations, self.adjacency if self.is_plain else None, self.n_edges, Cache()
        )
        graph.recipe = self.recipe
        return graph

    def with_kind(self, kind: Kind) -> Any:
        return self.whole().with_kind(kind)

    def new_links(self, gains: Sequence[float] | None = None) -> Sparse:
        """Those of each route, times its gain."""
        ways, parts = routes(self), []
        for at, (route, gain) in enumerate(zip(ways, gains or [1.0] * len(ways), strict=True)):
            if route.direct and len(route.relations) == 1:
                edges = self.addition.relations[route.relations[0]]
                trail = Trail(
                    edges.ends[0],
                    edges.ends[1],
                    np.ones(len(edges)) if edges.weights is None else edges.weights,
                )
            else:
                trail = self.newcomers.peers[at]
                trail = trail._replace(owners=self.newcomers.nodes[trail.owners])
            parts.append(trail.times(gain))
        sources, targets, weights = Trail.of(parts)
        return edge_matrix(np.array([sources, targets]), weights, self.n_nodes)


def grown(graph: Graph, addition: Addition) -> Grown:
    """In memory."""
    both = Addition.of([graph.addition, addition]) if isinstance(graph, Grown) else addition
    return Grown(graph.base, both, graph.n_edges + addition.new_pairs(graph), Cache())


def _grown(old: Kind, new: Kind) -> Kind:
    columns = {name: Chained(cells, new.columns[name]) for name, cells in old.columns.items()}
    return Kind(old.name, ChainedIds(old.ids, new.ids), StackedGroups(old.features, new.features), columns)
