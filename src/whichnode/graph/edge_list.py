"""A list of edges as an adjacency matrix, whatever their order."""

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse


def edge_matrix(ends: Array, weights: Array | None, n_nodes: int) -> Sparse:
    """The symmetric matrix of two rows of positions, without self loops.

    A pair that occurs more than once, in either direction, takes its largest weight.
    """
    sources, targets = ends
    keep = sources != targets
    if weights is not None:
        keep &= weights > 0
        weights = np.tile(weights[keep].astype(np.float32), 2)
    if not keep.all():
        sources, targets = sources[keep], targets[keep]
    # Each entry is a row and a column in one 64-bit word, so that one sort puts the matrix in order.
    pairs = np.empty((2, len(sources), 2), "<i4")
    pairs[0, :, 1] = pairs[1, :, 0] = sources
    pairs[0, :, 0] = pairs[1, :, 1] = targets
    entries = pairs.reshape(-1).view("<i8")
    if weights is None:
        entries.sort()
    else:
        order = entries.argsort()
        entries, weights = entries[order], weights[order]
    first = np.ones(len(entries), bool)
    np.not_equal(entries[1:], entries[:-1], out=first[1:])
    if not first.all():
        entries = entries[first]
        weights = None if weights is None else np.maximum.reduceat(weights, np.flatnonzero(first))
    starts = np.searchsorted(entries, np.arange(n_nodes + 1, dtype=np.int64) << 32).astype(np.int32)
    values = np.ones(len(entries), np.float32) if weights is None else weights
    return sp.csr_array((values, entries.astype(np.int32), starts), shape=(n_nodes, n_nodes))
