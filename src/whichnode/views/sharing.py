"""What one path says of a node: which links it has, and the features of those who share them."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Rows, Sparse, scaled
from whichnode.graph.blocks import Workers
from whichnode.graph.diffusion import Diffusion
from whichnode.graph.paths import RelationPath
from whichnode.views.base import Aspect, Block, Context
from whichnode.views.profiles import profiles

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
        yield Aspect(walk.spread(places))
        yield Aspect(walk.spread(context.leading_features(self.blocks[1].width)))


class Walk:
    """The mean over a node's links, of the mean over each link's members if there is a way `back`.

    That is two sparse products, and no n × n matrix.
    """

    def __init__(self, workers: Workers, out: Sparse, back: Sparse | None = None) -> None:
        self._out, self._back = _means(workers, out), None if back is None else _means(workers, back)

    def mean(self, rows: Rows, restart: float = 0, start: Rows = None) -> Rows:
        return self._out.step(self._back.step(rows) if self._back else rows, 1 - restart, start, restart)

    def spread(self, rows: Rows) -> Rows:
        current = rows
        for _ in range(STEPS):
            current = self.mean(current, RESTART, rows)
        return current


def _means(workers: Workers, links: Sparse) -> Diffusion:
    ones = np.ones(links.shape[1], np.float32)
    return Diffusion(workers.over(links.shape[0]), links, 1 / np.maximum(links @ ones, 1e-30), ones)


def _members(links: Sparse) -> Array:
    return np.bincount(links.indices, minlength=links.shape[1])
