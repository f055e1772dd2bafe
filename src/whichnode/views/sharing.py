"""What one path says of a node: which links it has, and the features of those who share them."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse, row_means, scaled, unit_rows
from whichnode.graph.axes import principal_axes
from whichnode.graph.blocks import Workers
from whichnode.graph.paths import RelationPath
from whichnode.views.base import Aspect, Block, Context

STEPS, RESTART = 2, 0.4


class Sharing:
    """`share` is the path's part of the prior of all paths."""

    def __init__(self, context: Context, path: RelationPath, share: float) -> None:
        self._path, source = path, f"path {path.name}"
        self.blocks = [Block("links", source, "edges", 48, 0.5, 0.05 * share, path.shares)]
        if context.graph.n_features:
            self.blocks += [
                Block("spread", source, "both", 64, 0.0, 0.9 * share, path.shares),
                Block("spread", source, "both", 24, 1.5, 2.1 * share, path.shares),
            ]

    def fit(self, context: Context) -> Iterator[Aspect]:
        workers, links = context.workers, self._path.links
        if self._path.direct:
            walk, links = Walk(workers, links), links + sp.eye_array(workers.n_rows, dtype=np.float32)
        else:
            links = links[:, _members(links) > 1]
            walk = Walk(workers, links, links.T.tocsr())
        rarity = np.log1p(workers.n_rows / _members(links))
        places = profiles(workers, scaled(links, np.ones(workers.n_rows), rarity), self.blocks[0].width)
        yield Aspect(walk.spread(places).__getitem__)
        yield Aspect(walk.spread(context.leading_features(self.blocks[1].width)).__getitem__)


def profiles(workers: Workers, matrix: Sparse, width: int) -> Array:
    """Each row's direction, on the leading axes of all rows."""
    rows = unit_rows(matrix)
    axes = principal_axes(rows, width, passes=3)
    return workers.fill(workers.empty(axes.shape[1]), lambda block: unit_rows(rows[block] @ axes))


class Walk:
    """The mean over a node's links, of the mean over each link's members if there is a way `back`.

    That is two sparse products, and no n × n matrix.
    """

    def __init__(self, workers: Workers, out: Sparse, back: Sparse | None = None) -> None:
        self._workers, self._out = workers, workers.map(row_means(out).__getitem__)
        self._back = None if back is None else row_means(back)

    def mean(self, rows: Array) -> Array:
        def step(block: slice, out: Sparse) -> None:
            means[block] = out @ there

        there, means = rows if self._back is None else self._back @ rows, self._workers.empty(rows.shape[1])
        self._workers.map(step, self._out)
        return means

    def spread(self, rows: Array) -> Array:
        current = rows
        for _ in range(STEPS):
            current = self.mean(current)
            self._workers.fill(current, lambda block: (1 - RESTART) * current[block] + RESTART * rows[block])  # noqa: B023
        return current


def _members(links: Sparse) -> Array:
    return np.bincount(links.indices, minlength=links.shape[1])
