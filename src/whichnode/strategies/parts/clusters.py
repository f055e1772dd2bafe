"""k-means round fixed centres, which scikit-learn does not offer, and the nodes nearest the centres."""

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, row_blocks, squared_norms

POINTS = 4000  # k-means looks at this many random points, or at 20 a centre if that is more
TRIALS = 12
STEPS = 20


def squared_distances(left: Array, right: Array) -> Array:
    distances = left @ (-2 * right.T)
    distances += squared_norms(right)
    distances += squared_norms(left)[:, None]
    return np.asarray(np.maximum(distances, 0, out=distances))


def nearest(points: Array, centres: Array) -> tuple[Array, Array]:
    """Each point's nearest centre, and its squared distance from it."""
    which, distance = np.empty(len(points), np.int64), np.empty(len(points), points.dtype)
    for block in row_blocks(len(points), 1024):
        distances = squared_distances(points[block], centres)
        which[block] = distances.argmin(axis=1)
        distance[block] = np.take_along_axis(distances, which[block, None], axis=1)[:, 0]
    return which, distance


def group_means(points: Array, groups: Array, count: int) -> tuple[Array, Array]:
    """The mean and the size of each group; an empty group's mean is zero."""
    sizes = np.bincount(groups, minlength=count)
    shares = (1 / sizes[groups]).astype(points.dtype)
    return sp.csc_array((shares, groups, np.arange(len(groups) + 1)), (count, len(groups))) @ points, sizes


def k_means(points: Array, count: int, rng: np.random.Generator, fixed: Array | None = None) -> Array:
    """`count` centres, largest cluster first, that join the `fixed` ones to lie close to all points."""
    fixed = points[:0] if fixed is None else fixed
    limit = max(POINTS, 20 * (count + len(fixed)))
    points = points if len(points) <= limit else points[rng.choice(len(points), limit, replace=False)]
    served = nearest(points, fixed)[1] if len(fixed) else np.full(len(points), np.inf, points.dtype)
    centres, groups = _seeds(points, count, served, rng), None
    for _ in range(STEPS):
        which, distance = nearest(points, centres)
        earlier, groups = groups, np.where(distance < served, which, count)
        means, sizes = (part[:count] for part in group_means(points, groups, count + 1))
        centres[sizes > 0] = means[sizes > 0]
        if earlier is not None and np.array_equal(earlier, groups):
            break
    return centres[np.argsort(-sizes, kind="stable")]


def _seeds(points: Array, count: int, served: Array, rng: np.random.Generator) -> Array:
    """Greedy k-means++: of a few points drawn by their squared distance, keep the most useful."""
    seeds, lengths = [], squared_norms(points)
    for _ in range(count):
        odds = np.cumsum(np.where(np.isinf(served), 1, served) + 1e-20, dtype=float)
        trials = np.searchsorted(odds, odds[-1] * rng.random(TRIALS))
        outcomes = (lengths[trials, None] + lengths - 2 * points[trials] @ points.T).clip(0, served)
        winner = outcomes.sum(axis=1).argmin()
        served = outcomes[winner]
        seeds.append(trials[winner])
    return points[seeds]


def representatives(points: Array, centres: Array, handicap: Array | float = 0) -> Array:
    """For each centre in turn, the point not yet taken with the least distance plus handicap."""
    picks: list[int] = []
    for block in row_blocks(len(centres), 32):
        for distances in np.sqrt(squared_distances(centres[block], points)) + handicap:
            distances[picks] = np.inf
            picks.append(int(distances.argmin()))
    return np.array(picks, np.int64)
