"""AGE (Cai, Zheng and Chang 2017, "Active Learning for Graph Embedding").

It mixes the percentiles of PageRank, entropy and density, moving from the first to the others as labels come.

Departures: time is the number of labels, and the model is retrained after each batch, where the authors take
one training step after each label.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from whichnode.arrays import Array
from whichnode.models.options import check_option
from whichnode.strategies.base import Round
from whichnode.strategies.centrality import pagerank
from whichnode.strategies.parts.clusters import k_means, nearest
from whichnode.strategies.uncertainty import entropy


@dataclass(frozen=True, kw_only=True)
class AGE:
    """`decay` is β: the weight of PageRank is drawn from Beta(1, 1.005 − β^t)."""

    model: ClassVar[str] = "sgc"
    needs_classes: ClassVar[bool] = True
    decay: float = 0.995

    def __post_init__(self) -> None:
        check_option("decay", self.decay, 0, 1)

    def select(self, round: Round, size: int) -> Array:
        nodes = round.pool.nodes
        doubt, centrality, density = (percentiles(scores)[nodes] for scores in criteria(round))
        picks: list[int] = []
        for time in len(round.taken) + np.arange(size):
            weight = round.rng.beta(1, 1.005 - self.decay**time)
            scores = weight * centrality + (1 - weight) / 2 * (doubt + density)
            scores[picks] = -np.inf
            picks.append(int(scores.argmax()))
        return nodes[picks]


def criteria(round: Round) -> tuple[Array, Array, Array]:
    """For all nodes: entropy, PageRank, and 1 / (1 + distance to a k-means centre of the model's outputs)."""
    outputs = round.probabilities(np.arange(round.graph.n_nodes))
    distances = np.sqrt(nearest(outputs, k_means(outputs, outputs.shape[1], round.rng))[1])
    return entropy(outputs), pagerank(round.graph), 1 / (1 + distances)


def percentiles(scores: Array) -> Array:
    """The share of all scores that lie strictly below each."""
    _, rank, counts = np.unique(scores, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - counts)[rank] / len(scores))
