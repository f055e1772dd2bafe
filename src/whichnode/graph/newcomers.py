"""Some nodes of a graph that has gained rows, and what lies around them. Nothing here reads the whole."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Matrix, Sparse
from whichnode.fitted import packed, unpacked
from whichnode.graph.addition import Addition, joined_edges
from whichnode.graph.graph import Graph
from whichnode.graph.relations import Relation
from whichnode.graph.stacking import StackedGroups, feature_rows
from whichnode.graph.surroundings import edge_index

BUDGET = 100  # about so many nodes stand for all that a path leads to


class Route(NamedTuple):
    """A `RelationPath` without its matrix. `relations` are numbers among the graph's."""

    relations: list[int]
    end: str
    direct: bool


class Trail(NamedTuple):
    """Weighted links, from the `owners` among some nodes to positions in a kind."""

    owners: Array
    nodes: Array
    weights: Array

    @classmethod
    def of(cls, parts: Sequence["Trail"]) -> "Trail":
        empty = cls(np.empty(0, int), np.empty(0, int), np.empty(0))
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))

    def times(self, factors: Array | float) -> "Trail":
        return self._replace(weights=self.weights * factors)

    def where(self, mask: Array) -> "Trail":
        return Trail(*(each[mask] for each in self))

    def mean(self, size: int, rows: Callable[[Array], Array]) -> Array:
        """For each of so many owners, the mean of its nodes' rows, or zeros."""
        nodes = np.unique(self.nodes)
        return np.asarray(_shares(self).matrix(size, nodes) @ rows(nodes).astype(np.float32))

    def matrix(self, size: int, columns: Array) -> Sparse:
        """A row for each owner, and a column for each of some sorted positions, which hold all its nodes."""
        order = np.argsort(self.owners, kind="stable")
        starts = np.searchsorted(self.owners[order], np.arange(size + 1))
        parts = self.weights[order].astype(np.float32), np.searchsorted(columns, self.nodes[order]), starts
        return sp.csr_array(parts, (size, len(columns)))


def routes(graph: Graph) -> list[Route]:
    """One for each of its paths. Rows that were added open no new ones."""

    def listed() -> dict[str, Array]:
        names = [relation.name for relation in graph.relations]
        return packed([[[*map(names.index, path.relations)], path.end, path.direct] for path in graph.paths])

    if (graph := graph.base).is_plain:
        return [Route([0], graph.kind.name, True)]
    return [Route(*each) for each in unpacked(graph.cache.arrays("routes-2", listed))]


class Newcomers:
    """`nodes` are sorted positions of the labelled kind, where the addition's follow the graph's."""

    def __init__(self, graph: Graph, addition: Addition, nodes: Array) -> None:
        self.graph, self.addition, self.nodes = graph, addition, nodes
        self._sorted: dict[tuple[int, int], tuple[Array, Array]] = {}

    def __len__(self) -> int:
        return len(self.nodes)

    def at(self, nodes: Array) -> "Newcomers":
        others = Newcomers(self.graph, self.addition, nodes)
        others._sorted = self._sorted
        return others

    def features(self, group: str, kind: str | None = None) -> Matrix:
        """With a `kind`, the nodes are taken to be of that."""
        name = kind or self.graph.kind.name
        new = next(each for each in self.addition.kinds if each.name == name)
        return feature_rows(StackedGroups(self.graph.kinds[name].features, new.features), group, self.nodes)

    def edges(self, number: int) -> Relation:
        """Those of a relation that have one of the nodes at an end, without their readable columns."""
        label, parts = self.graph.kind.name, []
        for new, relation in enumerate((self.graph.relations[number], self.addition.relations[number])):
            sides = [side for side in (0, 1) if relation.kinds[side] == label]
            spans = [self._spans(number, side, self.nodes)[new] for side in sides]
            rows = np.unique(np.concatenate([span.rows[_ranges(span.starts, span.counts)] for span in spans]))
            weights = None if relation.weights is None else relation.weights[rows]
            values = {name: each[rows] for name, each in relation.values.items()}
            parts.append(
                replace(relation, ends=relation.ends[:, rows], weights=weights, values=values, columns={})
            )
        return joined_edges(parts)

    def earlier_edges(self) -> Array:
        """How many each had before the addition, in all relations."""
        label, counts = self.graph.kind.name, np.zeros(len(self), int)
        for number, relation in enumerate(self.addition.relations):
            for side in (side for side in (0, 1) if relation.kinds[side] == label):
                counts += sum(span.counts for span in self._spans(number, side, self.nodes)[:-1])
        return counts

    @property
    def described(self) -> Array:
        """As `Graph.described`."""
        graph, nodes = self.graph, np.zeros(len(self), bool)
        for group in graph.kind.features:
            nodes |= (self.features(group) != 0).sum(axis=1) > 0
        for relation in self.addition.relations:
            for side in relation.sides(graph.kind.name):
                if relation.values or (graph.kinds[side.other].features and not graph.is_plain):
                    nodes |= np.isin(self.nodes, side.nodes)
        return nodes

    @cached_property
    def ends(self) -> list[Trail]:
        """For each of the `routes`, where it leads."""
        own = Trail(np.arange(len(self)), self.nodes, np.ones(len(self)))
        return [
            Trail.of([self._walk(own, self.graph.kind.name, steps) for steps in _ways(route)])
            for route in routes(self.graph)
        ]

    @cached_property
    def peers(self) -> list[Trail]:
        """For each route, the other nodes of the labelled kind that it links them with, as its projection."""
        peers = []
        for route, trail in zip(routes(self.graph), self.ends, strict=True):
            if not route.direct:
                shares = _shares(trail)
                trail = self._walk(shares, route.end, route.relations[::-1], counted=False)
            peers.append(trail.where(trail.nodes != self.nodes[trail.owners]))
        return peers

    def links(self, gains: Sequence[float]) -> Trail:
        """The peers along all routes."""
        return Trail.of([trail.times(gain) for trail, gain in zip(self.peers, gains, strict=True)])

    def _walk(self, trail: Trail, kind: str, steps: Sequence[int], counted: bool = True) -> Trail:
        """The first step is `counted` by its edges' weights. The others share out what reaches them."""
        for number in steps:
            relation = self.addition.relations[number]
            sides = [side for side in (0, 1) if relation.kinds[side] == kind]
            trail, kind = self._step(trail, number, sides, counted), relation.kinds[1 - sides[0]]
            counted = False
        return trail

    def _step(self, trail: Trail, number: int, sides: list[int], counted: bool) -> Trail:
        """Of a node with more edges than its part of the budget, some that are evenly spaced."""
        spans = [span for side in sides for span in self._spans(number, side, trail.nodes)]
        total = np.sum([span.counts for span in spans], axis=0)
        quota = np.minimum(total, np.ceil(BUDGET * _shares(trail).weights)).astype(int)
        entries = np.arange(len(quota)).repeat(quota)
        offsets = _ranges(0 * quota, quota) * total[entries] // quota[entries]
        parts = []
        for span in spans:
            here = (offsets >= 0) & (offsets < span.counts[entries])
            at = span.starts[entries[here]] + offsets[here]
            parts.append(span.trail(entries[here], at))
            offsets -= span.counts[entries]
        steps = Trail.of(parts)
        steps = steps.where(steps.weights > 0)
        if counted:  # as in a relation's matrix, a pair counts once
            steps = Trail(
                *(each[np.unique(steps.owners << 32 | steps.nodes, return_index=True)[1]] for each in steps)
            )
        steps = steps.times((total / np.maximum(quota, 1))[steps.owners]) if counted else _shares(steps)
        return Trail(trail.owners[steps.owners], steps.nodes, steps.weights * trail.weights[steps.owners])

    def _spans(self, number: int, side: int, nodes: Array) -> list["_Span"]:
        """The old edges and the new that have these nodes at one side."""
        graph, added = self.graph, self.addition.relations[number]
        if (number, side) not in self._sorted:
            order = np.lexsort((added.ends[1 - side], added.ends[side]))
            self._sorted[number, side] = order, added.ends[side][order]
        order, ends = self._sorted[number, side]
        first, last = (np.searchsorted(ends, nodes.astype(ends.dtype), each) for each in ("left", "right"))
        new = _Span(first, last - first, order, added.ends[1 - side], added.weights)
        if graph.is_plain and side:  # its matrix has each edge at both sides
            return [new]
        if graph.is_plain:
            old: list[Any] = [(each.indptr, None, each.indices, each.data) for each in graph.links.layers]
        else:
            relation = graph.relations[number]
            old = [(*edge_index(graph, relation, side), relation.ends[1 - side], relation.weights)]
        return [*(_Span.of(nodes, *each) for each in old), new]


class _Span(NamedTuple):
    """For each of some nodes, a range of `rows`, which are those of `partners` and `weights`."""

    starts: Array
    counts: Array
    rows: Any  # None where they are in order
    partners: Array
    weights: Array | None

    @classmethod
    def of(cls, nodes: Array, starts: Array, rows: Any, partners: Array, weights: Array | None) -> "_Span":
        """From where every old node's range starts."""
        first, last = (starts[np.minimum(each, len(starts) - 1)] for each in (nodes, nodes + 1))
        return cls(first, last - first, rows, partners, weights)

    def trail(self, owners: Array, at: Array) -> Trail:
        rows = at if self.rows is None else self.rows[at]
        return Trail(
            owners, self.partners[rows], np.ones(len(at)) if self.weights is None else self.weights[rows]
        )


def _ways(route: Route) -> Iterator[list[int]]:
    """A path that comes back to the labelled kind can be walked from either end."""
    yield route.relations
    if route.direct and len(route.relations) > 1:
        yield route.relations[::-1]


def _shares(trail: Trail) -> Trail:
    return trail.times(1 / np.bincount(trail.owners, trail.weights)[trail.owners])


def _ranges(starts: Array, counts: Array) -> Array:
    return np.asarray(np.arange(counts.sum()) + (starts - counts.cumsum() + counts).repeat(counts))
