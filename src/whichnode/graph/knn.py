"""The nearest-neighbour graph of a feature matrix, in time n^1.5, and the same whatever the threads.

The search is our own, since no library suits (`python -m benchmarks neighbours`). The HNSW indexes take
longer, and repeat themselves only on one thread. PyNNDescent first compiles for a minute. Faiss's inverted
file is this method and no faster, and on macOS its OpenMP crashes beside PyTorch's.
"""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.sparse as sp
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from whichnode.arrays import Array, Matrix, Sparse, dense, row_blocks, sample_of, squared_norms, unit_rows
from whichnode.errors import InputError
from whichnode.graph.axes import principal_axes
from whichnode.graph.scaling import comparable
from whichnode.progress import track

EXACT_ROWS = 5_000
PROBES = 24
WIDTH = 128
BLOCK_ROWS = 32_768  # one thread's task
DISTANCES = 2**20  # how many a thread holds at a time


def knn_graph(features: Matrix, k: int = 10, *, scaled: bool = False) -> Sparse:
    """Each row linked to the k rows nearest to it. A sparse row of zeros says nothing, and gets no edges."""
    if not isinstance(k, int | np.integer) or not 1 <= k <= 1_000:
        raise InputError(f"The number of neighbours must be a whole number from 1 to 1,000, not {k!r}.")
    size = features.shape[0]
    rows = np.flatnonzero((features != 0).sum(axis=1)) if sp.issparse(features) else np.arange(size)
    if len(rows) < 2:
        return sp.csr_array((size, size), dtype=np.float32)
    points = as_points(features if len(rows) == size else features[rows], scaled)
    found = nearest(points, min(k, len(rows) - 1))
    sources, ranks = np.nonzero(found >= 0)
    pairs = rows[sources], rows[found[sources, ranks]]
    return sp.csr_array((np.ones(len(sources), np.float32), pairs), shape=(size, size))


def as_points(features: Matrix, scaled: bool = False) -> Array:
    """Centred, dense rows of at most WIDTH columns. Wide rows that were sparse are compared by angle."""
    rows = comparable(features, scaled)
    if rows.shape[1] > WIDTH:
        sample = rows[sample_of(rows.shape[0])]
        centre = np.asarray(sample.mean(axis=0, dtype=np.float64), np.float32)
        with threadpool_limits(1):  # their number can change the last digits, and so the order of near ties
            axes = principal_axes(sample, WIDTH, centre)
            reduced = rows @ axes - centre @ axes
        rows = unit_rows(reduced) if sp.issparse(rows) else reduced
    points = dense(rows)
    return np.ascontiguousarray(points - points.mean(axis=0, dtype=np.float64).astype(np.float32), np.float32)


def nearest(points: Array, k: int) -> Array:
    """The positions of each point's k nearest others, with −1 where too few were found.

    The points are cut into about 2√n cells by k-means, and each looks only in the cells nearest to it.
    """
    if len(points) <= EXACT_ROWS:
        probed = np.zeros((len(points), 1), np.int32)
    else:
        probed = _by_blocks(
            partial(_closest, points, _centres(points)), len(points), "Grouping similar nodes"
        )
    # Thousands of equal points share one cell, and a sample of them is as near as all.
    most = max(EXACT_ROWS, int(8 * len(points) ** 0.5))
    cells = [inside[sample_of(len(inside), most)] for inside in _groups(probed[:, :1], probed.max() + 1)]
    return _by_blocks(partial(_search, points, cells, probed, k), len(points), "Finding similar nodes")


def _by_blocks(work: Callable[[slice], Array], size: int, description: str) -> Array:
    """Each block's rows are worked out by one thread, so the number of threads changes nothing."""
    blocks = list(row_blocks(size, BLOCK_ROWS))
    with threadpool_limits(1):
        results = Parallel(-1, backend="threading", return_as="generator")(map(delayed(work), blocks))
        return np.concatenate(list(track(results, description, len(blocks))))


def _centres(points: Array) -> Array:
    from sklearn.cluster import KMeans

    count = int(2 * len(points) ** 0.5)
    means = KMeans(count, init="random", n_init=1, max_iter=5, random_state=0)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):  # it warns of equal points
        return np.asarray(means.fit(points[sample_of(len(points), 30 * count)]).cluster_centers_)


def _closest(points: Array, centres: Array, block: slice) -> Array:
    """The nearest centres of each point in the block, the very nearest first."""
    own, closest = points[block], []
    for rows in row_blocks(len(own), DISTANCES // len(centres)):
        closest.append(_least(_distances(own[rows], centres), PROBES))
    return np.concatenate(closest, dtype=np.int32)


def _search(points: Array, cells: list[Array], probed: Array, k: int, block: slice) -> Array:
    """The k nearest others of each point in the block, among the cells that it probes."""
    own = points[block]
    found = np.full((len(own), k + 1), -1, np.int32)  # a point finds itself too
    distances = np.full(found.shape, np.inf, np.float32)
    for inside, visitors in zip(cells, _groups(probed[block], len(cells)), strict=True):
        if not len(inside):
            continue
        cell = points[inside]
        for some in row_blocks(len(visitors), DISTANCES // len(inside)):
            rows = visitors[some]
            offered = _distances(own[rows], cell)
            better = offered.min(axis=1) < distances[rows, -1]
            rows, both = rows[better], np.hstack([distances[rows[better]], offered[better]])
            best = _least(both, k + 1)
            kept = np.take_along_axis(found[rows], np.minimum(best, k), axis=1)
            found[rows] = np.where(best <= k, kept, inside[np.maximum(best - k - 1, 0)])
            distances[rows] = np.take_along_axis(both, best, axis=1)
    itself = found == np.arange(block.start, block.stop)[:, None]
    return np.take_along_axis(found, itself.argsort(axis=1, kind="stable")[:, :k], axis=1)


def _distances(points: Array, others: Array) -> Array:
    """Squared distances, less each point's own squared length, which does not change their order."""
    distances = points @ (-2 * others.T)
    distances += squared_norms(others)
    return np.asarray(distances)


def _least(values: Array, count: int) -> Array:
    """The columns of each row's least values, in order."""
    columns = np.argpartition(values, count - 1, axis=1)[:, :count]
    return np.take_along_axis(columns, np.take_along_axis(values, columns, axis=1).argsort(axis=1), axis=1)


def _groups(cells: Array, count: int) -> list[Array]:
    """For each cell, the rows of `cells` that name it, in order."""
    starts = np.arange(len(cells) + 1) * cells.shape[1]
    by_row = sp.csr_array((np.ones(cells.size, bool), cells.ravel(), starts), shape=(len(cells), count))
    by_cell = by_row.tocsc()
    return np.split(by_cell.indices, by_cell.indptr[1:-1])
