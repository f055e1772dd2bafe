"""Rows of the basis for nodes that it was not built on.

A block that comes from a node's own columns or edges goes through its saved transform. The others were
spread over the whole graph. They are foretold from the node's own blocks and from those of its neighbours,
by linear maps that are fitted to a sample of the old nodes. It reads no label.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from whichnode.arrays import Array, Matrix, row_blocks, sample_of, unit_rows
from whichnode.fitted import packed, storable, unpacked
from whichnode.graph import Graph
from whichnode.graph.addition import Addition
from whichnode.graph.newcomers import Newcomers, Trail, routes
from whichnode.graph.stacking import Patched, places
from whichnode.views.basis import VERSION, Basis, default_basis
from whichnode.views.cutting import BYTE
from whichnode.views.embedding import Embedding
from whichnode.views.summaries import summaries_of

SAMPLE, BLOCK = 5_000, 1_000  # nodes
PENALTY = 1.0
PASSES = 3  # where new nodes are linked to each other
UNSURE = 2  # the power of its length that a guess keeps, for a node with no peer
SIZES = np.arange(7, dtype=np.float32)  # soft bins of the logarithm of a node's degree


@storable
@dataclass(frozen=True)
class Maps:
    """`alone` gives a first guess from a node's own blocks, and `linked` corrects it by its surroundings.

    `lent` embeds each group of features of the other kinds. A quarter of the old nodes have at most `few`
    peers.
    """

    lent: dict[str, dict[str, Embedding]]
    alone: Array
    linked: Array
    few: float


class Fold:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._basis = graph, default_basis(graph)
        basis, self._readers = self._basis, list(_readers(graph, self._basis))
        self._bounds = np.append(0, basis.widths.cumsum())[:-1]
        self.own = np.zeros(self._bounds[-1], bool)
        for columns, _ in self._readers:
            self.own[columns] = True
        self._heeded = _heeded(graph, basis).repeat(basis.widths[:-1], axis=1)
        self._maps: Maps = unpacked(graph.cache.arrays(f"fold-2-{VERSION}", lambda: packed(self._fit())))

    def __call__(self, newcomers: Newcomers) -> Array:
        """Their codes."""
        nodes, maps = newcomers.nodes, self._maps
        codes = np.full((len(nodes), len(self.own) + 1), BYTE, np.int8)
        blocks = list(row_blocks(len(nodes), BLOCK))
        parts = [newcomers] if len(blocks) == 1 else [newcomers.at(nodes[block]) for block in blocks]
        guesses = [self._guess(self._own_rows(part), maps.alone) for part in parts]
        lacks = [np.maximum(1 - (_peers(part) + 1e-9) / (maps.few + 1e-9), 0) for part in parts]
        for block, guess, lack in zip(blocks, guesses, lacks, strict=True):
            codes[block, :-1] = self._coded(guess, lack)
        together = any((places(nodes, trail.nodes) >= 0).any() for part in parts for trail in part.peers)
        for _ in range(PASSES if together else 1):
            known = Patched(default_basis(newcomers.graph).codes, nodes, codes.copy())
            for block, part, guess, lack in zip(blocks, parts, guesses, lacks, strict=True):
                rows = guess.copy()
                rows[:, ~self.own] += self._inputs(part, guess, known, maps.lent) @ maps.linked
                codes[block, :-1] = self._coded(rows, lack)
        return codes

    def own_codes(self, newcomers: Newcomers) -> Array:
        """Just the columns `own`."""
        return np.asarray(self._own_rows(newcomers)[:, self.own] * BYTE)

    def _fit(self) -> Maps:
        graph, codes = self._graph, self._basis.codes
        nodes, nothing = (
            np.sort(graph.ids.ordered[sample_of(graph.n_nodes, SAMPLE)]),
            Newcomers(graph, Addition.empty(graph), np.empty(0, int)),
        )
        lent = {
            name: {
                group: Embedding.fit(matrix[sample_of(len(graph.kinds[name]), SAMPLE)], ready)
                for group, (matrix, ready) in graph.kinds[name].features.items()
            }
            for name in {route.end for route in routes(graph) if not route.direct}
        }
        rows = codes[nodes, :-1] / np.float32(BYTE)
        alone = _ridge(_with_ones(rows[:, self.own]), rows[:, ~self.own])
        guess = self._guess(rows, alone)
        parts = {block.start: nothing.at(nodes[block]) for block in row_blocks(len(nodes), BLOCK)}
        inputs = [self._inputs(part, guess[at : at + BLOCK], codes, lent) for at, part in parts.items()]
        few = float(np.quantile(np.concatenate([*map(_peers, parts.values())]), 0.25))
        return Maps(lent, alone, _ridge(np.vstack(inputs), (rows - guess)[:, ~self.own]), few)

    def _own_rows(self, newcomers: Newcomers) -> Array:
        rows = np.zeros((len(newcomers), len(self.own)), np.float32)
        for columns, read in self._readers:
            rows[:, columns] = read(newcomers) / BYTE
        return rows

    def _guess(self, rows: Array, alone: Array) -> Array:
        guess = rows.copy()
        guess[:, ~self.own] = _with_ones(rows[:, self.own]) @ alone
        return guess

    def _inputs(
        self, newcomers: Newcomers, guess: Array, codes: Any, lent: dict[str, dict[str, Embedding]]
    ) -> Array:
        """How far its peers are from the guess; its degrees; and the features of what it is linked to."""
        size, near, weight, others = len(newcomers), np.zeros_like(guess), np.zeros_like(guess), []
        for heeded, trail in zip(self._heeded, newcomers.peers, strict=True):
            count = np.bincount(trail.owners, minlength=size).astype(np.float32)[:, None]
            sureness = heeded * count / (count + 1)
            near += sureness * (trail.mean(size, lambda nodes: codes[nodes][:, :-1]) / BYTE - guess)
            weight += heeded
            degree = np.log1p(np.bincount(trail.owners, trail.weights, size), dtype=np.float32)[:, None]
            others.append((count > 0) * np.exp(-np.square(degree - SIZES)))
        for route, trail in zip(routes(self._graph), newcomers.ends, strict=True):
            for group, embed in ({} if route.direct else lent[route.end]).items():
                rows = partial(_embedded, newcomers, route.end, group, embed)
                others.append(unit_rows(trail.mean(size, rows)))
        return np.hstack([near / np.maximum(weight, 1e-9), *others], dtype=np.float32)

    def _coded(self, rows: Array, lack: Array) -> Array:
        """Each block of length one, as an old node's, unless the node has a `lack` of peers, from 0 to 1.

        A guess that rests on little is short. It then stays short, so that its prediction is unsure.
        """
        lengths = np.maximum(np.sqrt(np.add.reduceat(np.square(rows), self._bounds[:-1], axis=1)), 1e-9)
        wanted = np.minimum(lengths, 1) ** (UNSURE * lack[:, None])
        return np.asarray(np.rint(BYTE * rows * (wanted / lengths).repeat(np.diff(self._bounds), axis=1)))


def fold(graph: Graph) -> Fold:
    return graph.base.cache.get("fold", lambda: Fold(graph.base))


def _peers(newcomers: Newcomers) -> Array:
    """How many each has, over all routes."""
    return np.bincount(Trail.of(newcomers.peers).owners, minlength=len(newcomers))


def _readers(graph: Graph, basis: Basis) -> Iterator[tuple[slice, Callable[[Newcomers], Array]]]:
    """For each aspect that a node has by itself, its columns and the way to their codes."""
    raw: dict[str, Callable[[Newcomers], Matrix]] = {
        **{f"own {name}": partial(Newcomers.features, group=name) for name in graph.kind.features},
        **{
            f"summary of {each.name}": partial(summaries_of, number=at)
            for at, each in enumerate(graph.relations)
        },
    }
    aspects, start = groupby(basis.blocks, lambda block: (block.source, block.aspect)), 0
    for ((source, _), blocks), (transform, cut) in zip(aspects, basis.fitted, strict=True):
        columns = slice(start, start := start + sum(block.width for block in blocks))
        if transform:
            yield columns, partial(_through, raw[source], transform, cut)


def _through(
    raw: Callable[[Newcomers], Matrix], transform: Embedding, cut: Any, newcomers: Newcomers
) -> Array:
    return np.asarray(cut(transform(raw(newcomers))))


def _heeded(graph: Graph, basis: Basis) -> Array:
    """For each route and block, how much the route counts. A block of one route heeds no other."""
    names = [
        {graph.relations[at].name for at in route.relations if not graph.is_plain} for route in routes(graph)
    ]
    own = np.array([[{*block.relations} == each for block in basis.blocks] for each in names], np.float32)
    own = own.reshape(len(names), len(basis.blocks))
    return np.where(own.any(axis=0), own, np.array(basis.gains, np.float32)[:, None])


def _embedded(newcomers: Newcomers, kind: str, group: str, embed: Embedding, nodes: Array) -> Array:
    return embed(newcomers.at(nodes).features(group, kind))


def _with_ones(rows: Array) -> Array:
    return np.column_stack([rows, np.ones(len(rows), np.float32)])


def _ridge(inputs: Array, outputs: Array) -> Array:
    gram = (inputs.T @ inputs).astype(float) + PENALTY * np.eye(inputs.shape[1])
    return np.linalg.solve(gram, inputs.T @ outputs).astype(np.float32)
