"""The nodes in the order of their ids. Random choices use it, so that the order of rows changes nothing."""

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse
from whichnode.graph.graph import Graph


def ranks(graph: Graph, nodes: Array) -> Array:
    """Where these nodes stand in that order. Added nodes keep their places."""
    base = graph.base
    known = base.cache.arrays("ranks-1", lambda: {"of": inverse(base.ids.ordered)})["of"]
    return np.where(nodes < len(known), known[np.minimum(nodes, len(known) - 1)], nodes)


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
