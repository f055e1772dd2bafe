"""The default basis: several views of each node side by side, and the prior over their weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from whichnode.arrays import Array
from whichnode.graph import Graph

VERSION = 1  # part of the cache key: raise it with any change to what is stored
BYTE = 127  # entries lie in [−1, 1], and are stored as multiples of 1/127


class Block(NamedTuple):
    """Unit rows of a view's `width` principal axes, each stretched by its spread to the `power`."""

    view: str
    source: str
    width: int
    power: float
    weight: float


BLOCKS = (
    Block("communities", "edges", 128, 0.2, 0.06),
    Block("regions", "edges", 32, 0.0, 0.05),
    Block("roles", "edges", 12, 0.0, 0.025),
    Block("own", "features", 96, 0.0, 0.03),
    Block("own", "features", 24, 1.5, 0.08),
    Block("near", "both", 48, 0.3, 0.12),
    Block("far", "both", 128, 0.0, 0.22),
    Block("far", "both", 32, 1.5, 0.5),
)
CONSTANT, NOISE = 0.2, 0.6  # beside blocks whose weights sum to one
SD_BLOCK, SD_SOURCE, SD_NOISE = 1.0, 1.0, 0.35  # of the logarithms
CHANCE_AGREEMENT = 0.05


@dataclass(frozen=True)
class Basis:
    """The blocks that one graph has.

    Attributes:
        codes: One row of bytes a node: the blocks, then a constant column.
        all_widths: The columns of each of BLOCKS; 0 where the graph lacks its source.
        agreement: The correlation of nodes' features with their neighbours'.
    """

    codes: Array
    all_widths: Array
    agreement: Array

    @cached_property
    def blocks(self) -> list[Block]:
        return [block for block, width in zip(BLOCKS, self.all_widths, strict=True) if width]

    @cached_property
    def widths(self) -> Array:
        """Of the blocks, then of the constant."""
        return np.append(self.all_widths[self.all_widths > 0], 1)

    def kernels(self, nodes: Array) -> Array:
        """The nodes' inner products in each block, in the constant, and in the noise."""
        parts = np.split(self.codes[nodes] * np.float32(1 / BYTE), self.widths.cumsum()[:-1], axis=1)
        return np.array([*(part @ part.T for part in parts), np.eye(len(nodes), dtype=np.float32)])

    def scales(self, weights: Array) -> Array:
        """What to multiply each column of `codes` by, for these weights of the kernels."""
        return (np.sqrt(weights[:-1]) / BYTE).repeat(self.widths).astype(np.float32)

    @cached_property
    def prior(self) -> tuple[Array, Array]:
        """The mean and covariance of the kernels' log weights.

        Where features and edges are unrelated, at most one of them is likely to follow the classes: smoothing
        one over the other is doubted, and the labels are given more room to choose between them.
        """
        apart = CHANCE_AGREEMENT**2 / (CHANCE_AGREEMENT**2 + self.agreement.item() ** 2)
        factors = {"far": 1.02 - apart, "near": 1.2 - apart, "own": 1 + 0.5 * apart}
        weights = np.array([block.weight * factors.get(block.view, 1) for block in self.blocks])
        sources = np.array([block.source for block in self.blocks])
        covariance = np.diag(np.square([SD_BLOCK] * len(self.widths) + [SD_NOISE]))
        covariance[:-2, :-2] += (SD_SOURCE + apart) ** 2 * (sources[:, None] == sources)
        return np.log([*weights / weights.sum(), CONSTANT, NOISE]), covariance


def default_basis(graph: Graph) -> Basis:
    def build() -> dict[str, Array]:
        from whichnode.bayes.views.build import build  # needs SciPy, which a round does not

        return build(graph)

    return graph.cache.get("basis", lambda: Basis(**graph.cache.arrays(f"basis-v{VERSION}", build)))
