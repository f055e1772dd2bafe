"""GraphPart's partition: communities by modularity, merged further by their features."""

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse
from whichnode.strategies.parts.clusters import group_means, nearest, squared_distances

MOST_COMMUNITIES = 256


def communities(adjacency: Sparse) -> Array:
    """Each node's community, merging linked communities until no merge raises the modularity.

    Clauset, Newman and Moore make the one best merge at a time. Here a random half of the communities stand
    still in each pass, and the others join their best neighbour if it is among them and has no merge in
    sight that is twice as good.
    """
    rng, member = np.random.default_rng(0), np.arange(adjacency.shape[0])
    links, volumes = adjacency, adjacency.sum(axis=1, dtype=float)
    while links.nnz:
        count, edges = len(volumes), links.tocoo()
        gains = edges.data - volumes[edges.row] * volumes[edges.col] / volumes.sum()
        gains[edges.row == edges.col] = 0
        if gains.max() <= 0:
            break
        top = np.zeros(count)
        np.maximum.at(top, edges.row, gains)
        still = rng.random(count) < 0.5
        joins = (gains > 0) & (gains == top[edges.row]) & ~still[edges.row] & still[edges.col]
        joins &= gains >= top[edges.col] / 2
        target = np.arange(count)
        target[edges.row[joins]] = edges.col[joins]
        target = np.unique(target, return_inverse=True)[1]
        member, volumes = target[member], np.bincount(target, volumes)
        links = sp.csr_array((edges.data, (target[edges.row], target[edges.col])), (len(volumes),) * 2)
    return member


def merged(groups: Array, points: Array, parts: int | None) -> Array:
    """The groups merged, cheapest first, into `parts`; with None, up to the elbow of the costs.

    A merge costs n_i n_j / (n_i + n_j) · ‖μ_i − μ_j‖.
    """
    means, sizes = group_means(points, groups, groups.max() + 1)
    if len(sizes) > MOST_COMMUNITIES:  # the smallest would be the cheapest to merge anyway
        kept = np.argsort(-sizes, kind="stable")[:MOST_COMMUNITIES]
        target = nearest(means, means[kept])[0]
        target[kept] = np.arange(len(kept))
        groups = target[groups]
        means, sizes = group_means(points, groups, len(kept))
    stages, costs, means = [np.arange(len(sizes))], [], means.astype(float)
    while len(sizes) > 1:
        cost = np.sqrt(squared_distances(means, means)) / (1 / sizes + 1 / sizes[:, None])
        np.fill_diagonal(cost, np.inf)
        first, second = sorted(divmod(int(cost.argmin()), len(sizes)))
        costs.append(cost[first, second])
        means[first] = np.average(means[[first, second]], axis=0, weights=sizes[[first, second]])
        sizes[first] += sizes[second]
        means, sizes = np.delete(means, second, axis=0), np.delete(sizes, second)
        stages.append(np.where(stages[-1] == second, first, stages[-1] - (stages[-1] > second)))
    merges = _elbow(np.array(costs)) if parts is None else max(len(stages) - parts, 0)
    return np.asarray(stages[merges][groups])


def _elbow(costs: Array) -> int:
    """How many merges to make: up to the one that lies farthest below the chord of the costs."""
    if len(costs) < 3:
        return 0
    return int((np.linspace(costs[0], costs[-1], len(costs)) - costs).argmax()) + 1
