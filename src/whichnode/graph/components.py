"""Connected components, from a small part of the edges (Afforest: Sutton, Ben-Nun and Barak, 2018)."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from whichnode.arrays import Array, Sparse


def component_numbers(adjacency: Sparse) -> Array:
    """Two edges a node join up most of a large component, and only the nodes outside it need the rest."""
    starts, size = adjacency.indptr, adjacency.shape[0]
    linked = np.flatnonzero(starts[1:] > starts[:-1])
    picks = np.stack([starts[linked], (starts[linked].astype(np.int64) + starts[linked + 1]) // 2], axis=1)
    groups = _numbers(linked.repeat(2), adjacency.indices[picks.ravel()], size)
    outside = np.flatnonzero(groups != np.bincount(groups).argmax())
    rest = adjacency[outside]
    return np.asarray(
        _numbers(groups[outside].repeat(np.diff(rest.indptr)), groups[rest.indices], groups.max() + 1)[groups]
    )


def _numbers(sources: Array, targets: Array, size: int) -> Array:
    edges = sp.csr_array((np.ones(len(sources)), (sources, targets)), shape=(size, size))
    return np.asarray(connected_components(edges, directed=False)[1])
