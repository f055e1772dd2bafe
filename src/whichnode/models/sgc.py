"""SGC (Wu et al. 2019, "Simplifying Graph Convolutional Networks"): a linear model on Z = Â²X."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from whichnode.arrays import Array, row_blocks, softmax
from whichnode.bayes.logistic import fit_softmax
from whichnode.bayes.posterior import Posterior
from whichnode.bayes.scale import likeliest_scale
from whichnode.graph import Graph
from whichnode.models.features import Smoothed
from whichnode.models.options import check_option
from whichnode.tasks import Labels

STRENGTH = 30.0
INTERCEPT = 0.1  # a free intercept would follow the class counts of a handful of chosen labels


@dataclass(frozen=True, kw_only=True)
class SGC:
    """Logistic regression, or ridge regression for quantities.

    Args:
        hops: How often the features are propagated.
        strength: The inverse of the L2 penalty, as scikit-learn's C.
    """

    hops: int = 2
    strength: float = STRENGTH

    def __post_init__(self) -> None:
        check_option("hops", self.hops, 0, whole=True)
        check_option("strength", self.strength, 1e-9)

    def fit(self, graph: Graph, labels: Labels, seed: int) -> "LinearFit":
        smoothed = Smoothed(graph, self.hops)
        targets = np.eye(labels.n_classes)[labels.values] * labels.beliefs[:, None]
        rows = design(smoothed.rows(labels.nodes) - smoothed.mean, self.strength)
        weights = (self.strength**0.5 * fit_softmax(rows, targets)).astype(np.float32)
        offset = INTERCEPT * weights[-1] - smoothed.mean @ weights[:-1]
        return LinearFit(smoothed.projection(weights[:-1]), offset)

    def regress(self, graph: Graph, labels: Labels, seed: int) -> "RidgeFit":
        return RidgeFit(Smoothed(graph, self.hops), labels, self.strength)


def design(rows: Array, strength: float = STRENGTH) -> Array:
    """Centred rows with an intercept, scaled so that the penalty is the prior N(0, I)."""
    return np.asarray(np.hstack([rows, np.full((len(rows), 1), INTERCEPT, rows.dtype)]) * strength**0.5)


@dataclass(frozen=True)
class LinearFit:
    logits: Callable[[Array], Array]
    offset: Array

    def probabilities(self, nodes: Array) -> Array:
        return softmax(self.logits(nodes) + self.offset)


class RidgeFit:
    """Bayesian ridge regression. The labels' scale and size are the likeliest, given their covariance."""

    def __init__(self, smoothed: Smoothed, labels: Labels, strength: float) -> None:
        self._smoothed, self._strength = smoothed, strength
        rows = self._rows(labels.nodes)
        self._posterior = Posterior(rows, 1.0)
        self._scale = likeliest_scale(labels.values, self._posterior.residuals)
        targets = self._scale.scores(labels.values)
        self._weights = self._posterior.mean(targets[:, None])[:, 0]
        self._variance = targets @ (targets - rows @ self._weights) / max(len(labels) - 1, 1) or 1.0

    def _rows(self, nodes: Array) -> Array:
        return design(self._smoothed.rows(nodes) - self._smoothed.mean, self._strength).astype(float)

    def moments(self, nodes: Array) -> tuple[Array, Array]:
        mean, variance = np.empty((2, len(nodes)))
        for block in row_blocks(len(nodes), 1024):
            rows = self._rows(nodes[block])
            mean[block], variance[block] = rows @ self._weights, self._posterior.variance(rows)
        return self._scale.moments(mean, np.sqrt(self._variance * (1 + variance)))
