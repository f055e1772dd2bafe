"""Propagation over the edges."""

import scipy.sparse as sp

from whichnode.arrays import Array, Sparse
from whichnode.graph.graph import Graph


def scaled(matrix: Sparse, left: Array, right: Array) -> Sparse:
    """diag(left) · matrix · diag(right), in float32, sharing the matrix's index arrays."""
    data = right.astype("float32", copy=False)[matrix.indices]
    data *= matrix.data
    data *= left.astype("float32").repeat(matrix.indptr[1:] - matrix.indptr[:-1])
    return sp.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def normalised_adjacency(graph: Graph) -> Sparse:
    """Â = D̃^-½ (A + I) D̃^-½."""
    root = (graph.degrees + 1) ** -0.5
    return graph.cache.get("normalised", lambda: scaled(_with_loops(graph), root, root))


def transition(graph: Graph) -> Sparse:
    """P = D̃⁻¹ (A + I), whose rows sum to one."""
    total = graph.degrees + 1
    return graph.cache.get("transition", lambda: scaled(_with_loops(graph), 1 / total, total**0))


def _with_loops(graph: Graph) -> Sparse:
    return graph.adjacency + sp.eye_array(graph.n_nodes, dtype="float32", format="csr")
