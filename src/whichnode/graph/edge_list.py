"""A list of edges as an adjacency matrix, whatever their order."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse, row_blocks
from whichnode.errors import InputError


def checked_weights(ends: Array, weights: Array, ids: Sequence[Any]) -> Array | None:
    """None if they are all one."""
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        source, target = (ids[end] for end in ends[:, bad.argmax()])
        raise InputError(
            f"The edge from {source!r} to {target!r} weighs {weights[bad.argmax()]:g}. "
            "Weights must be finite and not negative; zero means no edge."
        )
    return None if (weights == 1).all() else weights


def edge_matrix(ends: Array, weights: Array | None, n_nodes: int) -> Sparse:
    """The symmetric matrix of two rows of positions, without self loops.

    A pair that occurs more than once, in either direction, takes its largest weight.
    """
    sources, targets = ends
    # Each entry is a row and a column in one 64-bit word, so that one sort puts the matrix in order.
    pairs = np.empty((2, len(sources), 2), "<i4")
    for rows in row_blocks(len(sources)):
        pairs[0, rows, 1] = pairs[1, rows, 0] = sources[rows]
        pairs[0, rows, 0] = pairs[1, rows, 1] = targets[rows]
    dropped = np.flatnonzero(
        (sources == targets) if weights is None else (sources == targets) | (weights == 0)
    )
    pairs[:, dropped] = -1  # these sort first
    entries = pairs.reshape(-1).view("<i8")
    if weights is None:
        entries.sort()
    else:
        order = entries.argsort()
        entries, weights = entries[order], np.tile(weights.astype(np.float32), 2)[order[2 * len(dropped) :]]
    entries = entries[2 * len(dropped) :]
    first = np.ones(len(entries), bool)
    np.not_equal(entries[1:], entries[:-1], out=first[1:])
    weights = None if weights is None else np.maximum.reduceat(weights, np.flatnonzero(first))
    starts = np.searchsorted(entries, np.arange(n_nodes + 1, dtype=np.int64) << 32)
    starts -= np.searchsorted(np.flatnonzero(~first), starts)
    columns = entries.view("<i4")[::2][first]
    values = np.ones(len(columns), np.float32) if weights is None else weights
    return sp.csr_array((values, columns, starts.astype(np.int32)), shape=(n_nodes, n_nodes))
