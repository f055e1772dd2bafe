"""A node's own features, group by group, and all of them spread along the edges."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from whichnode.arrays import Array, Matrix, Rows, sample_of, unit_rows
from whichnode.graph.axes import principal_axes
from whichnode.graph.blocks import Workers
from whichnode.views.agreement import Agreement
from whichnode.views.base import Aspect, Block, Context
from whichnode.views.embedding import WIDTH, Embedding

STEPS, RESTART = 5, 0.1
CHANCE_AGREEMENT = 0.05


class Columns:
    """Each group is a source of its own. Its share of the prior follows its number of directions."""

    def __init__(self, context: Context) -> None:
        groups = context.graph.kind.features
        self._groups = [
            (matrix, Embedding.fit(matrix[context.sample], ready)) for matrix, ready in groups.values()
        ]
        directions = np.array([_directions(embed, matrix) for matrix, embed in self._groups])
        self._shares = directions / directions.sum()
        self.blocks = [
            Block(f"own {name}", f"own {name}", "features", width, power, weight * share)
            for name, share in zip(groups, self._shares.tolist(), strict=True)
            for width, power, weight in ((96, 0.0, 0.03), (24, 1.5, 0.08))
        ]
        if context.links.nnz:
            self.blocks += [
                Block("near", "both", "both", 48, 0.3, 0.12, context.mixture.shares),
                Block("far", "both", "both", 128, 0.0, 0.22, context.mixture.shares),
                Block("far", "both", "both", 32, 1.5, 0.5, context.mixture.shares),
            ]

    def fit(self, context: Context) -> Iterator[Aspect]:
        own = []
        for matrix, embed in self._groups:
            own.append(embedded(context.workers, embed, matrix))
            yield Aspect(own[-1], embed)
        if not context.links.nnz:
            return
        context.joint = joint = self._joined(context, own)
        del own
        yield Aspect(context.from_neighbours(joint))
        yield Aspect(context.hop.run(joint, STEPS, RESTART))

    def _joined(self, context: Context, groups: list[Rows]) -> Rows:
        """All groups in one embedding, shortened in the directions that neighbours do not share."""

        def own(nodes: slice | Array) -> Array:
            return np.hstack([rows[nodes] for rows in groups])

        scales = np.sqrt(self._shares, dtype=np.float32).repeat([rows.shape[1] for rows in groups])
        agreement = Agreement(context, groups, scales)
        self._doubt_spreading(context, agreement.overall)
        joining = scales[:, None] * agreement.filter()
        if len(scales) > WIDTH:
            joining = joining @ principal_axes(own(context.sample) @ joining, WIDTH)
        return context.workers.rows(joining.shape[1], lambda block: unit_rows(own(block) @ joining))

    def _doubt_spreading(self, context: Context, agreement: float) -> None:
        """Where features and edges are unrelated, at most one of them is likely to follow the classes."""
        context.apart = apart = CHANCE_AGREEMENT**2 / (CHANCE_AGREEMENT**2 + agreement**2)
        factors = {"near": 1.2 - apart, "far": 1.02 - apart}
        self.blocks = [
            replace(block, weight=block.weight * factors.get(block.aspect, 1 + 0.5 * apart))
            for block in self.blocks
        ]


def embedded(workers: Workers, embed: Embedding, matrix: Matrix) -> Rows:
    return workers.rows(embed.width, lambda block: embed(matrix[block]))


def _directions(embed: Embedding, matrix: Matrix) -> float:
    """About how many independent directions the rows have."""
    rows = embed(matrix[sample_of(matrix.shape[0], 2_000)])
    gram = rows.T @ rows
    return float(np.clip(np.trace(gram) ** 2 / (np.square(gram).sum() + 1e-30), 1, 64))
