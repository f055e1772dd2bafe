"""Grain (Zhang et al. 2021, "Grain: Improving Data Efficiency of Graph Neural Networks via Diversified
Influence Maximization"), with the objectives of the authors' code. It reads no label.

Being greedy, it needs no budget: a longer plan begins with the shorter one.

Departures, all to avoid an n × n table: the largest distance is found by a few sweeps; a ball holds at most
32 nodes, sought in cells of 4,096 similar nodes; and NN-D is measured on samples.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse
from whichnode.graph import Graph
from whichnode.models.features import embedding
from whichnode.models.options import check_choice, check_option
from whichnode.strategies.base import Round
from whichnode.strategies.parts.clusters import nearest, squared_distances
from whichnode.strategies.parts.picking import largest, shortlist
from whichnode.strategies.parts.two_hops import Coverage, pattern

BALL, CELL, SAMPLE = 32, 4096, 1000


@dataclass(frozen=True, kw_only=True)
class Grain:
    """`diversity` is "ball" (ball-D) or "nearest" (NN-D). `radius` is a share of the largest distance."""

    model: ClassVar[str] = "sgc"
    diversity: str = "ball"
    radius: float = 0.05

    def __post_init__(self) -> None:
        check_choice("diversity", self.diversity, "ball", "nearest")
        check_option("radius", self.radius, 0, 1)

    def select(self, round: Round, size: int) -> Array:
        graph, nodes, closeness = round.graph, shortlist(round, None, size), None
        within = balls(graph, self.radius) if self.diversity == "ball" else None
        coverage = Coverage(graph, np.ones(graph.n_nodes), round.taken, within)
        if within is None:  # the most promising nodes, and as many random ones
            promising = largest(coverage.bounds()[nodes], SAMPLE)
            nodes = nodes[np.union1d(promising, np.arange(min(SAMPLE + size, len(nodes))))]
            closeness = _Closeness(round, nodes)
        left, picks = np.arange(len(nodes)), np.empty(size, np.int64)
        for number in range(size):
            place = coverage.best(nodes[left], closeness.gains()[left] if closeness else None)
            picks[number], left = left[place], np.delete(left, place)
            coverage.cover(nodes[picks[number, None]])
            if closeness:
                closeness.add(picks[number])
        return np.asarray(nodes[picks])


class _Closeness:
    """Σ_i (1 − dist(i, S)), estimated from a sample of the nodes i."""

    def __init__(self, round: Round, candidates: Array) -> None:
        points, span = embedding(round.graph), diameter(round.graph)
        sample = points[round.rng.permutation(len(points))[:SAMPLE]]
        scale = len(points) / len(sample)
        self._distances = np.sqrt(squared_distances(points[candidates], sample)) * (scale / span)
        self._served: Array = np.full(len(sample), scale, np.float32)
        if len(round.taken):
            self._served = np.sqrt(nearest(sample, points[round.taken])[1]) * (scale / span)

    def gains(self) -> Array:
        return np.asarray((self._served - self._distances).clip(min=0).sum(axis=1))

    def add(self, candidate: int) -> None:
        self._served = np.minimum(self._served, self._distances[candidate])


def diameter(graph: Graph) -> float:
    """The largest distance between rows of Z, by walking to the farthest row a few times."""

    def sweep() -> float:
        points, at = embedding(graph), 0
        for _ in range(4):
            distances = nearest(points, points[[at]])[1]
            at = int(distances.argmax())
        return float(distances[at]) ** 0.5 or 1.0

    return graph.cache.get("diameter", sweep)


def balls(graph: Graph, radius: float) -> Sparse:
    """Row j marks j and the nodes within `radius` of it."""

    def search() -> Sparse:
        from sklearn.neighbors import NearestNeighbors

        points, everyone = embedding(graph), np.arange(graph.n_nodes)
        pairs = [np.array([everyone, everyone])]
        for cell in _cells(points, everyone):
            index = NearestNeighbors(n_neighbors=min(BALL, len(cell)), algorithm="brute").fit(points[cell])
            distances, found = index.kneighbors(points[cell])
            close = distances <= radius * diameter(graph)
            pairs.append(np.array([cell[close.nonzero()[0]], cell[found[close]]]))
        ends = np.hstack(pairs).astype(np.int32)
        return pattern(sp.csr_array((np.ones(ends.shape[1]), tuple(ends))))

    return graph.cache.sparse(f"balls-2-{radius}", search)


def _cells(points: Array, nodes: Array) -> Iterator[Array]:
    """Halve the nodes along their widest axis until the pieces are small."""
    if len(nodes) <= CELL:
        yield nodes
        return
    axis = points[nodes[:: len(nodes) // CELL]].var(axis=0).argmax()
    for half in np.array_split(nodes[np.argsort(points[nodes, axis], kind="stable")], 2):
        yield from _cells(points, half)
