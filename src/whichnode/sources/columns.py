"""The raw columns that fitted sources read: a node's own, and their means over its neighbours."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from whichnode.arrays import Array, Matrix, Sparse, dense, row_means, sample_of
from whichnode.graph import Features, Graph
from whichnode.views.summaries import summaries

WIDEST_SPARSE = 256  # a wider sparse group holds words, of which trees make little
MOST_CELLS = 30_000_000
COMMON_CATEGORY, COMMON_AMOUNT = 0.05, 0.9  # the share of nodes that have it


class RawColumns:
    """Rows are worked out when they are asked for, so the answered nodes' cost only their neighbourhoods.

    Attributes:
        words: The wide, sparse groups of features. `rows` has only their few well-filled columns.
    """

    def __init__(self, graph: Graph, links: Sparse, hinted: Sequence[Array] = ()) -> None:
        """`hinted` has each source's guesses for all nodes."""
        self._graph, self._links, self._hinted = graph, links, hinted
        groups = graph.kind.features.values()
        self.words = [group for group in groups if _holds_words(group.matrix)]
        self._measured = [part for group in groups if (part := _measurements(group)).shape[1]]
        self._relations = [each for each in graph.relations if graph.kind.name in each.kinds and len(each)]

    @property
    def has_rows(self) -> bool:
        """Whether there is more to read than counts of edges, which the basis has already."""
        return bool(self._measured) or any(relation.values for relation in self._relations)

    def some(self, count: int, most: int) -> Array:
        """Which of so many answers to fit to: all, or a sample of the `most` whose rows fit the memory."""
        width = 1 + 2 * sum(table.shape[1] for table in self._tables)
        return sample_of(count, min(most, MOST_CELLS // width))

    def rows(self, nodes: Array) -> Array:
        """The degree, the own columns, the summaries of each relation and hints; then neighbours' means."""
        links = self._links[nodes]
        own = [dense(table[nodes]) for table in (*self._tables, *self._hinted)]
        near = [dense(row_means(links) @ table) for table in self._tables] if self._links.nnz else []
        return np.column_stack([links.sum(axis=1), *own, *near]).astype(np.float32, copy=False)

    @cached_property
    def _tables(self) -> list[Matrix]:
        kind, size = self._graph.kind.name, self._graph.n_nodes
        return self._measured + [_filled(summaries(relation, kind, size)) for relation in self._relations]


def _holds_words(matrix: Matrix) -> bool:
    return matrix.shape[1] > WIDEST_SPARSE and bool(_filled_shares(matrix).mean() < 0.5)


def _measurements(group: Features) -> Matrix:
    """All of its columns, or those few among its words that are amounts or common categories."""
    matrix, ready = group
    if not _holds_words(matrix):
        return matrix
    shares = _filled_shares(matrix)
    commonest = np.argsort(-shares, kind="stable")[:WIDEST_SPARSE]
    common = np.sort(commonest[shares[commonest] >= (COMMON_CATEGORY if ready else COMMON_AMOUNT)])
    return matrix[:, common] if len(common) else matrix[:0, :0]


def _filled_shares(matrix: Matrix) -> Array:
    return np.asarray((matrix[sample_of(matrix.shape[0], 1_000)] != 0).mean(axis=0))


def _filled(table: Array) -> Array:
    """A node that has no such edge takes the column's mean. Its count of zero tells it apart."""
    known = ~np.isnan(table)
    means = table.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
    return np.where(known, table, means).astype(np.float32)
