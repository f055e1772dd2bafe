"""The nearest-neighbour graph of a feature matrix, in time n^1.5."""

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Matrix, Sparse, row_blocks, squared_norms, unit_rows
from whichnode.errors import InputError
from whichnode.graph.scaling import comparable
from whichnode.progress import track

EXACT_ROWS = 5_000
PROBES = 24
WIDTH = 128


def knn_graph(features: Matrix, k: int = 10, *, scaled: bool = False) -> Sparse:
    """Each row linked to the k rows nearest to it. A sparse row of zeros says nothing, and gets no edges."""
    if not isinstance(k, int | np.integer) or not 1 <= k <= 1_000:
        raise InputError(f"The number of neighbours must be a whole number from 1 to 1,000, not {k!r}.")
    size = features.shape[0]
    rows = np.flatnonzero((features != 0).sum(axis=1)) if sp.issparse(features) else np.arange(size)
    if len(rows) < 2:
        return sp.csr_array((size, size), dtype=np.float32)
    features = features if len(rows) == size else features[rows]
    found = nearest(_points(comparable(features, scaled)), min(k, len(rows) - 1))
    sources, ranks = np.nonzero(found >= 0)
    pairs = rows[sources], rows[found[sources, ranks]]
    return sp.csr_array((np.ones(len(sources), np.float32), pairs), shape=(size, size))


def nearest(points: Array, k: int) -> Array:
    """The positions of each point's k nearest others, with −1 where too few were found.

    The points are cut into about 2√n cells by k-means, and each looks only in the cells nearest to it.
    """
    size, rng = len(points), np.random.default_rng(0)
    if size <= EXACT_ROWS:
        probed = np.zeros((size, 1), np.int32)
    else:
        probed = _closest(points, _centres(points, int(2 * size**0.5), rng), PROBES)
    members, visitors = _groups(probed[:, :1], probed.max() + 1), _groups(probed, probed.max() + 1)
    # Thousands of equal points share one cell, and a sample of them is as near as all.
    most = max(EXACT_ROWS, int(8 * size**0.5))
    found, distances = np.full((size, k), -1, np.int32), np.full((size, k), np.inf, np.float32)
    for inside, asking in track(list(zip(members, visitors, strict=True)), "Finding similar nodes"):
        inside = np.sort(rng.choice(inside, most, replace=False)) if len(inside) > most else inside
        if not len(inside):
            continue
        cell = points[inside]
        for block in row_blocks(len(asking), 2**20 // len(inside)):
            rows = asking[block]
            offered = _distances(points[rows], cell)
            own = np.minimum(np.searchsorted(inside, rows), len(inside) - 1)
            offered[inside[own] == rows, own[inside[own] == rows]] = np.inf
            better = offered.min(axis=1) < distances[rows].max(axis=1)
            rows, both = rows[better], np.hstack([distances[rows[better]], offered[better]])
            best = np.argpartition(both, k - 1, axis=1)[:, :k]
            kept = np.take_along_axis(found[rows], np.minimum(best, k - 1), axis=1)
            found[rows] = np.where(best < k, kept, inside[np.maximum(best - k, 0)])
            distances[rows] = np.take_along_axis(both, best, axis=1)
    return np.where(np.isfinite(distances), found, -1)


def _points(features: Matrix) -> Array:
    """Dense rows of at most WIDTH columns. Rows that were sparse are compared by angle."""
    points = features
    if min(features.shape) > WIDTH or (sp.issparse(features) and features.shape[1] > WIDTH):
        from sklearn.utils.extmath import randomized_svd

        left, singular, _ = randomized_svd(features, min(WIDTH, *features.shape), n_iter=3, random_state=0)
        points = unit_rows(left * singular) if sp.issparse(features) else left * singular
    points = points.toarray() if sp.issparse(points) else points
    return np.ascontiguousarray(points - points.mean(axis=0), np.float32)


def _distances(points: Array, others: Array) -> Array:
    """Squared distances, less each point's own squared length, which does not change their order."""
    distances = points @ (-2 * others.T)
    distances += squared_norms(others)
    return np.asarray(distances)


def _closest(points: Array, centres: Array, count: int) -> Array:
    """Each point's nearest centres, the very nearest first."""
    closest = np.empty((len(points), count), np.int32)
    for rows in row_blocks(len(points), 2**20 // len(centres)):
        distances = _distances(points[rows], centres)
        near = (
            np.argpartition(distances, count - 1, axis=1)[:, :count]
            if count > 1
            else distances.argmin(axis=1)[:, None]
        )
        closest[rows] = np.take_along_axis(
            near, np.take_along_axis(distances, near, axis=1).argsort(axis=1), axis=1
        )
    return closest


def _centres(points: Array, count: int, rng: np.random.Generator) -> Array:
    sample = points[rng.permutation(len(points))[: 30 * count]]
    centres = sample[:count].copy()
    for _ in range(5):
        cells = _closest(sample, centres, 1)[:, 0]
        sizes = np.bincount(cells, minlength=count)
        sums = (
            sp.csr_array(
                (np.ones(len(cells), np.float32), (cells, np.arange(len(cells)))), shape=(count, len(cells))
            )
            @ sample
        )
        centres[sizes > 0] = sums[sizes > 0] / sizes[sizes > 0, None]
    return centres


def _groups(cells: Array, count: int) -> list[Array]:
    """For each cell, the rows of `cells` that name it, in order."""
    starts = np.arange(len(cells) + 1) * cells.shape[1]
    by_cell = sp.csr_array(
        (np.ones(cells.size, bool), cells.ravel(), starts), shape=(len(cells), count)
    ).tocsc()
    return np.split(by_cell.indices, by_cell.indptr[1:-1])
