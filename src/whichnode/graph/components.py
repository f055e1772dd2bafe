"""Connected components by Borůvka's rule, so that no step holds more than a block of the edges."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from whichnode.arrays import Array, Sparse
from whichnode.graph.blocks import Workers


def components(workers: Workers, adjacency: Sparse) -> Array:
    """Each round joins every group to the lowest that one of its nodes is linked to."""
    group = np.arange(count := workers.n_rows, dtype=np.int32)
    while (joining := (lowest := _lowest_near(workers, adjacency, group)) < group).any():
        pairs = group[joining], lowest[joining]
        joins = sp.csr_array((np.ones(len(pairs[0]), bool), pairs), (count, count))
        count, merged = connected_components(joins, directed=False)
        group = merged[group]
    return group


def _lowest_near(workers: Workers, adjacency: Sparse, group: Array) -> Array:
    starts, columns = adjacency.indptr, adjacency.indices

    def lowest(block: slice) -> Array:
        bounds, found = starts[block.start : block.stop + 1], group[block].copy()
        near, linked = group.take(columns[bounds[0] : bounds[-1]]), np.flatnonzero(np.diff(bounds))
        found[linked] = np.minimum.reduceat(near, bounds[linked] - bounds[0])
        return found

    return np.concatenate(workers.map(lowest))
