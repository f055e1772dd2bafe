"""The raw columns that fitted sources read: a node's own, and their means over its neighbours."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from whichnode.arrays import Array, Matrix, Sparse, dense, row_means, sample_of
from whichnode.graph import Features, Graph
from whichnode.graph.newcomers import Newcomers
from whichnode.graph.ordering import summed_in_order
from whichnode.sources.base import Nodes
from whichnode.views import default_basis
from whichnode.views.summaries import summaries, summaries_of

ALL = slice(None)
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
        groups, sample = graph.kind.features, graph.ids.ordered[sample_of(graph.n_nodes, 1_000)]
        self.words = {name: group for name, group in groups.items() if _holds_words(group.matrix[sample])}
        self._measured = {
            name: kept for name, group in groups.items() if (kept := _measurements(group, sample)) is not None
        }
        self._relations = {
            at: each for at, each in enumerate(graph.relations) if graph.kind.name in each.kinds and len(each)
        }

    @property
    def has_rows(self) -> bool:
        """Whether there is more to read than counts of edges, which the basis has already."""
        return bool(self._measured) or any(relation.values for relation in self._relations.values())

    def some(self, count: int, most: int) -> Array:
        """Which of so many answers to fit to: all, or a sample of the `most` whose rows fit the memory."""
        width = 1 + 2 * sum(table.shape[1] for table in self._tables)
        return sample_of(count, min(most, MOST_CELLS // width))

    def rows(self, nodes: Nodes) -> Array:
        """The degree, the own columns, the summaries of each relation and hints; then neighbours' means."""
        if isinstance(nodes, Newcomers):
            return self._rows_of(nodes)
        links = summed_in_order(self._graph, self._links[nodes])  # or a last digit would change the trees
        return self._rows(links, self._tables, nodes, [table[nodes] for table in self._hinted])

    def group(self, name: str, nodes: Nodes) -> Matrix:
        return nodes.features(name) if isinstance(nodes, Newcomers) else self.words[name].matrix[nodes]

    def _rows(self, links: Sparse, tables: list[Matrix], nodes: Array, hinted: list[Array]) -> Array:
        own = [dense(table[nodes]) for table in tables]
        near = [dense(row_means(links) @ table) for table in tables] if self._links.nnz else []
        return np.column_stack([links.sum(axis=1), *own, *hinted, *near]).astype(np.float32, copy=False)

    def _rows_of(self, newcomers: Newcomers) -> Array:
        """From tables of just them and their neighbours. Their hints are those of old neighbours."""
        trail = newcomers.links(default_basis(self._graph).gains)
        around = newcomers.at(np.union1d(newcomers.nodes, trail.nodes))
        tables = [around.features(name)[:, kept] for name, kept in self._measured.items()]
        tables += [_filled(summaries_of(around, at), means) for at, (_, means) in self._summaries.items()]
        old = trail.where(trail.nodes < self._graph.n_nodes)
        hinted = [old.mean(len(newcomers), table.__getitem__) for table in self._hinted]
        own = np.searchsorted(around.nodes, newcomers.nodes)
        return self._rows(trail.matrix(len(newcomers), around.nodes), tables, own, hinted)

    @cached_property
    def _tables(self) -> list[Matrix]:
        groups = self._graph.kind.features
        own = [
            groups[name].matrix if kept is ALL else groups[name].matrix[:, kept]
            for name, kept in self._measured.items()
        ]
        return own + [_filled(*each) for each in self._summaries.values()]

    @cached_property
    def _summaries(self) -> dict[int, tuple[Array, Array]]:
        """For each relation its table, and the means of its columns."""
        kind, size = self._graph.kind.name, self._graph.n_nodes
        tables = {at: summaries(relation, kind, size) for at, relation in self._relations.items()}
        return {
            at: (table, np.nansum(table, axis=0) / np.maximum((~np.isnan(table)).sum(axis=0), 1))
            for at, table in tables.items()
        }


def _holds_words(matrix: Matrix) -> bool:
    return matrix.shape[1] > WIDEST_SPARSE and bool(_filled_shares(matrix).mean() < 0.5)


def _measurements(group: Features, sample: Array) -> Array | slice | None:
    """All of its columns, or those few among its words that are amounts or common categories."""
    matrix, ready = group.matrix[sample], group.scaled
    if not _holds_words(matrix):
        return ALL
    shares = _filled_shares(matrix)
    commonest = np.argsort(-shares, kind="stable")[:WIDEST_SPARSE]
    common = np.sort(commonest[shares[commonest] >= (COMMON_CATEGORY if ready else COMMON_AMOUNT)])
    return common if len(common) else None


def _filled_shares(matrix: Matrix) -> Array:
    return np.asarray((matrix != 0).mean(axis=0))


def _filled(table: Array, means: Array) -> Array:
    """A node that has no such edge takes the column's mean. Its count of zero tells it apart."""
    return np.where(np.isnan(table), means, table).astype(np.float32)
