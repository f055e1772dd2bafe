"""A graph with its nodes in the order of their ids, on which the basis is built."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse
from whichnode.graph.blocks import Workers
from whichnode.graph.cache import Cache
from whichnode.graph.edge_parts import Run, merged
from whichnode.graph.graph import Graph
from whichnode.graph.ids import Ids
from whichnode.graph.kinds import Kind
from whichnode.graph.ordering import inverse


def in_id_order(graph: Graph, workers: Workers) -> Graph:
    """Without its ids and readable columns; or the same object, if it is in that order already."""
    orders = {name: kind.ids.ordered for name, kind in graph.kinds.items()}
    if all((np.diff(order) > 0).all() for order in orders.values()):
        return graph
    kinds = [
        Kind(
            name,
            Ids(range(len(kind))),
            {group: each._replace(matrix=each.matrix[orders[name]]) for group, each in kind.features.items()},
        )
        for name, kind in graph.kinds.items()
    ]
    places = {name: inverse(order) for name, order in orders.items()}
    relations = [
        replace(each, ends=np.array([places[each.source][each.ends[0]], places[each.target][each.ends[1]]]))
        for each in graph.relations
    ]
    adjacency = _renumbered(graph.adjacency, places[graph.kind.name], workers) if graph.is_plain else None
    return Graph.assembled(kinds, relations, adjacency, graph.n_edges, Cache())


def _renumbered(adjacency: Sparse, places: Array, workers: Workers) -> Sparse:
    def run(span: slice) -> Run:
        edges = sp.triu(adjacency[span], span.start, "coo")
        ends = np.array([places[span][edges.row], places[edges.col]])
        return Run.of(ends, edges.data if is_weighted else None)

    executor, spans = workers.executor, workers.spans
    is_weighted = any([*executor.map(lambda span: bool((adjacency[span].data != 1).any()), spans)])
    return merged(executor, [*executor.map(run, spans)], len(places))


def permuted(matrix: Sparse, order: Array) -> Sparse:
    """A square matrix with its rows and its columns in this order."""
    matrix = matrix[order]
    matrix.indices = inverse(order).astype(matrix.indices.dtype)[matrix.indices]
    matrix.has_sorted_indices = False
    matrix.sort_indices()
    return matrix
