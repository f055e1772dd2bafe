"""What a basis of a few hundred columns is too coarse for: each answer's own neighbours and component."""

import numpy as np

from whichnode.arrays import Array
from whichnode.graph import Graph

COMPONENT_DOUBT = 0.5  # answers' worth of belief that a component is like the rest of the graph
HUB = 100  # the links of a node with more neighbours weigh too little to be worth reading


class Nearby:
    """The linear map S that passes one row for each answered node on to the nodes round it.

    S[i, l] = strength · (Â[i, l] + [i and l share a component] / (its answers + COMPONENT_DOUBT)).
    """

    def __init__(self, graph: Graph, answered: Array, strength: float) -> None:
        self._component_of, self._answered, self._strength = graph.components, answered, strength
        self._components = graph.components[answered]
        data, indices, starts = graph.csr
        counts = starts[answered + 1] - starts[answered]
        counts[counts > HUB] = 0
        givers = np.arange(len(answered)).repeat(counts)
        edges = np.arange(len(givers)) + (starts[answered] - counts.cumsum() + counts)[givers]
        self._givers, self._takers = givers, indices[edges]
        relative = data[edges] * counts[givers] / np.bincount(givers, data[edges])[givers]
        theirs = starts[self._takers + 1] - starts[self._takers]
        self._links = relative / np.sqrt((counts[givers] + 1.0) * (theirs + 1))

    def times(self, values: Array, nodes: Array) -> Array:
        """S[nodes] · values."""
        sizes = _sums(self._components, np.ones((len(values), 1)), self._components)
        means = values / (sizes + COMPONENT_DOUBT)
        shared = _sums(self._components, means, self._component_of[nodes])
        return np.asarray(self._strength * (shared + self._linked(values, nodes)))

    def from_others(self, values: Array) -> Array:
        """For each answered node, what it would be passed had it not been answered."""
        totals = _sums(self._components, np.column_stack([values, np.ones(len(values))]), self._components)
        shared = (totals[:, :-1] - values) / (totals[:, -1:] - 1 + COMPONENT_DOUBT)
        return np.asarray(self._strength * (shared + self._linked(values, self._answered)))

    def row(self, node: int) -> Array:
        """S[node]."""
        members = self._components == self._component_of[node]
        linked = np.bincount(self._givers, self._links * (self._takers == node), len(members))
        return np.asarray(self._strength * (members / (members.sum() + COMPONENT_DOUBT) + linked))

    def _linked(self, values: Array, nodes: Array) -> Array:
        wanted = np.isin(self._takers, nodes)
        passed = values[self._givers[wanted]] * self._links[wanted, None]
        return _sums(self._takers[wanted], passed, nodes)


def _sums(keys: Array, rows: Array, queries: Array) -> Array:
    """For each query, the sum of the rows that have it as their key."""
    order = np.argsort(keys, kind="stable")
    names, starts = np.unique(keys[order], return_index=True)
    ranks = np.searchsorted(names, queries)
    sums = np.vstack([np.add.reduceat(rows[order], starts), np.zeros(rows.shape[1])])
    return np.asarray(sums[np.where(np.append(names, -1)[ranks] == queries, ranks, -1)])
