"""An adjacency matrix from edges that come in parts. No task holds more than a part's worth of them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse
from whichnode.graph.edge_list import Entries, matrix_rows
from whichnode.graph.executors import Executor
from whichnode.graph.mapped import let_go
from whichnode.progress import track

PART_EDGES, MOST_PARTS = 1_000_000, 100  # each part may be an open file
MARK = 1024  # entries, for which one row number stands


class Run(NamedTuple):
    """The sorted entries of one part, and the row of every MARK-th, so that planning need not read them."""

    entries: Entries
    marks: Array

    @classmethod
    def of(cls, ends: Array, weights: Array | None) -> Self:
        entries = Entries.of(ends, weights)
        return cls(entries, entries.words[::MARK] >> 32)


def part_size(edges: int) -> int:
    return max(PART_EDGES, edges // MOST_PARTS + 1)


def merged(executor: Executor, runs: Sequence[Run], n_nodes: int) -> Sparse:
    """As `edge_matrix` of all the parts' edges."""

    def rows_of(span: slice) -> tuple[Array, Array, Array]:
        return matrix_rows(Entries.joined([_taken(entries.within(span)) for entries in parts]), span)

    parts, marks = [run.entries for run in runs], np.sort(np.concatenate([run.marks for run in runs]))
    step = max(2 * part_size(len(marks) * MARK // 2) // MARK, 1)
    bounds = np.unique([0, *marks[step::step], n_nodes]).tolist()
    spans = [slice(*pair) for pair in pairwise(bounds)]
    values, columns, own_starts = zip(
        *track(executor.map(rows_of, spans), "Sorting the edges, part", len(spans)), strict=True
    )
    starts = np.cumsum(np.concatenate([[0], *map(np.diff, own_starts)]), dtype=np.int32)
    return sp.csr_array((_chained(executor, values), _chained(executor, columns), starts), (n_nodes, n_nodes))


def _taken(entries: Entries) -> Entries:
    """A copy, since a search in a mapped file maps far more of it than it reads."""
    words, weights = entries
    copy = Entries(words.copy(), None if weights is None else weights.copy())
    let_go(words, weights)
    return copy


def _chained(executor: Executor, pieces: Sequence[Array]) -> Array:
    whole, start = executor.empty((sum(map(len, pieces)),), pieces[0].dtype), 0
    for piece in pieces:
        whole[start : (start := start + len(piece))] = piece
        let_go(whole, piece)
    return whole
