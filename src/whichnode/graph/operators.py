"""Propagation over the edges."""

import scipy.sparse as sp

from whichnode.arrays import Sparse, scaled
from whichnode.graph.graph import Graph


def normalised_adjacency(graph: Graph) -> Sparse:
    """Â = D̃^-½ (A + I) D̃^-½."""
    root = (graph.degrees + 1) ** -0.5
    return graph.cache.get("normalised", lambda: scaled(_with_loops(graph), root, root))


def transition(graph: Graph) -> Sparse:
    """P = D̃⁻¹ (A + I), whose rows sum to one."""
    total = graph.degrees + 1
    return graph.cache.get("transition", lambda: scaled(_with_loops(graph), 1 / total))


def _with_loops(graph: Graph) -> Sparse:
    return graph.adjacency + sp.eye_array(graph.n_nodes, dtype="float32", format="csr")
