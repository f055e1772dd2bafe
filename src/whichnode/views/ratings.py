"""To which partners a node's values are high, and to which low: tastes in ratings, and camps in trust."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse, sample_of, unit_rows
from whichnode.graph import Relation
from whichnode.graph.axes import principal_axes
from whichnode.graph.scaling import Standard
from whichnode.views.base import Aspect, Block, Context

FAINT, STRONG = 0.005, 0.5  # its weight where the values show no pattern, and where they show a clear one
CLEAR = 1.2  # times the leading variance that shuffled values give


class Ratings:
    def __init__(self, relation: Relation, column: str) -> None:
        self._relation, self._column = relation, column
        self.blocks = [
            Block("tastes", f"{column} in {relation.name}", "edges", 24, 1.5, FAINT, {relation.name: 1})
        ]

    def fit(self, context: Context) -> Iterator[Aspect]:
        values = self._relation.values[self._column][:, None]
        scores = Standard.fit(values[sample_of(len(values))])(values)[:, 0]
        shuffled = np.random.default_rng(0).permutation(scores)
        real, chance = (self._places(context, each) for each in (scores, shuffled))
        ratio = real.var(axis=0).max() / (chance.var(axis=0).max() + 1e-30)
        weight = float(np.interp(ratio, [1.05, CLEAR], [FAINT, STRONG]))
        self.blocks = [replace(self.blocks[0], weight=weight)]
        yield Aspect(real)

    def _places(self, context: Context, scores: Array) -> Array:
        rows = unit_rows(self._matrix(context, scores))
        return np.asarray(rows @ principal_axes(rows, self.blocks[0].width, passes=4))

    def _matrix(self, context: Context, scores: Array) -> Sparse:
        graph = context.graph
        parts = [
            sp.csr_array(
                (side.of(scores), (side.nodes, side.partners)), (graph.n_nodes, len(graph.kinds[side.other]))
            )
            for side in self._relation.sides(graph.kind.name)
        ]
        return sum(parts[1:], parts[0])
