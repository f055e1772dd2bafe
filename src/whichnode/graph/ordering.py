"""The nodes in the order of their ids. Random choices use it, so that the order of rows changes nothing."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse
from whichnode.graph.cache import Cache
from whichnode.graph.graph import Graph
from whichnode.graph.ids import Ids
from whichnode.graph.kinds import Kind


def ranks(graph: Graph, nodes: Array) -> Array:
    """Where these nodes stand in that order. Added nodes keep their places."""
    base = graph.base
    known = base.cache.arrays("ranks-1", lambda: {"of": inverse(base.ids.ordered)})["of"]
    return np.where(nodes < len(known), known[np.minimum(nodes, len(known) - 1)], nodes)


def in_id_order(graph: Graph) -> Graph:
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
    adjacency = permuted(graph.adjacency, orders[graph.kind.name]) if graph.is_plain else None
    return Graph.assembled(kinds, relations, adjacency, graph.n_edges, Cache())


def permuted(matrix: Sparse, order: Array) -> Sparse:
    """A square matrix with its rows and its columns in this order."""
    matrix = matrix[order]
    matrix.indices, matrix.has_sorted_indices = (
        inverse(order).astype(matrix.indices.dtype)[matrix.indices],
        False,
    )
    matrix.sort_indices()
    return matrix


def inverse(order: Array) -> Array:
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return places


def summed_in_order(graph: Graph, rows: Sparse) -> Sparse:
    """Some rows of its links, with their entries in that order, so that their sums keep every digit."""
    rows = sp.csr_array((rows.data, ranks(graph, rows.indices), rows.indptr), rows.shape)
    rows.sort_indices()
    return sp.csr_array(
        (rows.data, graph.ids.ordered[rows.indices].astype(rows.indices.dtype), rows.indptr), rows.shape
    )
