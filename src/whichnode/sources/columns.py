"""The raw columns that fitted sources read: a node's own, and their means over its neighbours."""

from functools import cached_property

import numpy as np

from whichnode.arrays import Array, Matrix, Sparse, dense, row_means
from whichnode.graph import Graph
from whichnode.views.summaries import summaries

WIDEST_SPARSE = 256  # a wider sparse group holds words, of which trees make little


class RawColumns:
    """Rows are worked out when they are asked for, so the answered nodes' cost only their neighbourhoods.

    Attributes:
        words: The wide, sparse groups of features. `rows` leaves them out.
    """

    def __init__(self, graph: Graph, links: Sparse) -> None:
        self._graph, self._links = graph, links
        groups = graph.kind.features.values()
        self.words = [group for group in groups if _holds_words(group.matrix)]
        self._measured = [group.matrix for group in groups if not _holds_words(group.matrix)]
        self._relations = [each for each in graph.relations if graph.kind.name in each.kinds and len(each)]

    @property
    def has_rows(self) -> bool:
        """Whether there is more to read than counts of edges, which the basis has already."""
        return bool(self._measured) or any(relation.values for relation in self._relations)

    def rows(self, nodes: Array) -> Array:
        """The degree, the own columns and the summaries of each relation; then the neighbours' means."""
        links = self._links[nodes]
        own = [dense(table[nodes]) for table in self._tables]
        near = [dense(row_means(links) @ table) for table in self._tables] if self._links.nnz else []
        return np.column_stack([links.sum(axis=1), *own, *near]).astype(np.float32, copy=False)

    @cached_property
    def _tables(self) -> list[Matrix]:
        kind, size = self._graph.kind.name, self._graph.n_nodes
        return self._measured + [_filled(summaries(relation, kind, size)) for relation in self._relations]


def _holds_words(matrix: Matrix) -> bool:
    if matrix.shape[1] <= WIDEST_SPARSE:
        return False
    some = matrix[:: max(matrix.shape[0] // 200, 1)]
    return bool((some != 0).sum() < 0.5 * some.shape[0] * some.shape[1])


def _filled(table: Array) -> Array:
    """A node that has no such edge takes the column's mean. Its count of zero tells it apart."""
    known = ~np.isnan(table)
    means = table.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
    return np.where(known, table, means).astype(np.float32)
