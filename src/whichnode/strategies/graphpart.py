"""GraphPart (Ma, Ma, Chai and Mei 2023, "Partition-Based Active Learning for Graph Neural Networks").

It splits the graph into parts, gives each an equal share of the labels, and runs FeatProp inside each.

Departures: modularity merges are made many at a time, so that large graphs finish; communities are compared
by their propagated features; and those are cut to 128 axes.
"""

from dataclasses import dataclass

import numpy as np

from whichnode.arrays import Array
from whichnode.graph import Graph
from whichnode.models.features import embedding
from whichnode.models.options import check_counts
from whichnode.strategies.base import Round
from whichnode.strategies.parts.clusters import k_means, nearest, representatives
from whichnode.strategies.parts.communities import communities, merged
from whichnode.strategies.parts.one_shot import CANDIDATES, OneShot


@dataclass(frozen=True, kw_only=True)
class GraphPart(OneShot):
    """`parts` is K, or None for the elbow of the merge costs. With `far` it is GraphPartFar."""

    parts: int | None = None
    far: bool = False

    def __post_init__(self) -> None:
        check_counts(budget=self.budget, parts=self.parts)

    def plan(self, round: Round, size: int) -> Array:
        points, part_of = embedding(round.graph), self.partition(round.graph)
        turns = _turns(part_of, round, size)
        picks, taken = np.empty(size, np.int64), round.taken
        for part in np.unique(turns):
            places = np.flatnonzero(turns == part)
            nodes = round.pool.nodes[part_of[round.pool.nodes] == part]
            nodes = round.rng.permutation(nodes)[: max(CANDIDATES, len(places))]
            fixed = points[taken[part_of[taken] == part]]
            centres = k_means(points[part_of == part], len(places), round.rng, fixed)
            apart = np.sqrt(nearest(points[nodes], points[taken])[1]) if self.far and len(taken) else 0
            picks[places] = nodes[representatives(points[nodes], centres, -apart)]
            taken = np.concatenate([taken, picks[places]])
        return picks

    def partition(self, graph: Graph) -> Array:
        """Each node's part, numbered from the largest."""

        def split() -> dict[str, Array]:
            part_of = merged(communities(graph.adjacency), embedding(graph), self.parts)
            return {"of": np.argsort(np.argsort(-np.bincount(part_of), kind="stable"))[part_of]}

        return graph.cache.arrays(f"graphpart-2-{self.parts}", split)["of"]


def _turns(part_of: Array, round: Round, size: int) -> Array:
    """The part of each pick: the one with the fewest labels, and then the largest, that has nodes left."""
    labelled, left = (
        np.bincount(part_of[nodes], minlength=part_of.max() + 1) for nodes in (round.taken, round.pool.nodes)
    )
    turns = np.empty(size, np.int64)
    for pick in range(size):
        turns[pick] = part = np.where(left > 0, labelled, np.inf).argmin()
        labelled[part] += 1
        left[part] -= 1
    return turns
