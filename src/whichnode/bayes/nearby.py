"""What a basis of a few hundred columns is too coarse for: each answer's own neighbours and component."""

from collections.abc import Iterable
from copy import copy
from typing import Any

import numpy as np

from whichnode.arrays import Array, row_blocks
from whichnode.graph.layered import Layered
from whichnode.graph.stacking import Patched, places

COMPONENT_DOUBT = 0.5  # answers' worth of belief that a component is like the rest of the graph
HUB = 100  # the links of a node with more neighbours weigh too little to be worth reading


class Nearby:
    """The linear map S that passes one row for each answered node on to the nodes around it.

    S[i, l] = strength · (Â[i, l] + [i and l share a component] / (its answers + COMPONENT_DOUBT)).
    """

    def __init__(self, links: Layered, components: Array, answered: Array, strength: float) -> None:
        self._component_of: Any = components
        self._answered, self._strength = answered, strength
        self._components = components[answered]
        _, slots, sizes = np.unique(self._components, return_inverse=True, return_counts=True)
        self._sizes = sizes[slots]  # how many answers each answer's component has
        self._counts = links.counts(answered)
        edges = links[answered[heeded := np.flatnonzero(self._counts <= HUB)]]
        self._givers, self._takers = heeded.repeat(np.diff(edges.indptr)), edges.indices
        counts = self._counts[self._givers]
        relative = edges.data * counts / np.bincount(self._givers, edges.data)[self._givers]
        self._links = relative / np.sqrt((counts + 1.0) * (links.counts(self._takers) + 1))

    def beside(self, nodes: Array, takers: Array, partners: Array) -> "Nearby":
        """The map to new `nodes`, from their links as pairs of positions. Each link counts as a usual one."""
        twin, old = copy(self), partners < len(self._component_of)
        own, components = takers - len(self._component_of), np.full(len(nodes), -2)
        shared = self._component_of[partners[old]]
        order = np.argsort(
            np.isin(shared, self._components), kind="stable"
        )  # one with answers is written last
        components[own[old][order]] = shared[order]
        twin._component_of = Patched(self._component_of, nodes, components)
        by_position = np.argsort(self._answered)
        slots = places(self._answered[by_position], partners)
        givers, takers = by_position[slots[slots >= 0]], takers[slots >= 0]
        counts, theirs = self._counts[givers] + 1, np.bincount(own)[own[slots >= 0]]
        twin._givers, twin._takers, twin._links = (
            givers,
            takers,
            (counts <= HUB) / np.sqrt((counts + 1) * (theirs + 1)),
        )
        return twin

    def times(self, values: Array, nodes: Array) -> Array:
        """S[nodes] · values."""
        means = values / (self._sizes + COMPONENT_DOUBT)[:, None]
        shared = _sums(self._components, means.T, self._component_of[nodes])
        return np.asarray(self._strength * (shared + self._linked(values, nodes)))

    def from_others(self, values: Array) -> Array:
        """For each answered node, what it would be passed had it not been answered."""
        return np.asarray(
            self._strength * (self._from_component(values) + self._linked(values, self._answered))
        )

    def from_others_along(self, rows: Array, directions: Array) -> Array:
        """The inner product of each row of `from_others(rows)` with a direction, in little memory."""
        products = np.zeros(len(rows))
        for columns in row_blocks(rows.shape[1], 32):
            products += (self._from_component(rows[:, columns]) * directions[:, columns]).sum(axis=1)
        inside, by_position = (
            np.flatnonzero(np.isin(self._takers, self._answered)),
            np.argsort(self._answered),
        )
        for block in row_blocks(len(inside), 512):  # gathered rows stay in the processor's cache
            links = inside[block]
            takers = by_position[np.searchsorted(self._answered, self._takers[links], sorter=by_position)]
            passed = np.einsum("ij,ij->i", rows[self._givers[links]], directions[takers])
            np.add.at(products, takers, passed * self._links[links])
        return self._strength * products

    def reached(self, givers: Array) -> Array:
        """The nodes that are linked to the answers of a mask."""
        return np.unique(self._takers[givers[self._givers]])

    def row(self, node: int) -> Array:
        """S[node]."""
        members = self._components == self._component_of[node]
        linked = np.bincount(self._givers, self._links * (self._takers == node), len(members))
        return np.asarray(self._strength * (members / (members.sum() + COMPONENT_DOUBT) + linked))

    def _from_component(self, values: Array) -> Array:
        others = _sums(self._components, values.T, self._components) - values
        return np.asarray(others / (self._sizes - 1 + COMPONENT_DOUBT)[:, None])

    def _linked(self, values: Array, nodes: Array) -> Array:
        wanted = np.isin(self._takers, nodes)
        givers, links = self._givers[wanted], self._links[wanted]
        return _sums(self._takers[wanted], (column[givers] * links for column in values.T), nodes)


def _sums(keys: Array, columns: Iterable[Array], queries: Array) -> Array:
    """For each query, each column's sum over the entries that have it as their key."""
    names, slots = np.unique(keys, return_inverse=True)
    ranks = np.searchsorted(names, queries)
    ranks[np.concatenate((names, [-1]))[ranks] != queries] = len(names)
    return np.array([np.bincount(slots, column, len(names) + 1) for column in columns]).T[ranks]
