"""SGC (Wu et al. 2019, "Simplifying Graph Convolutional Networks"): a linear model on Z = Â²X."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, row_blocks, softmax
from whichnode.bayes.logistic import fit_softmax
from whichnode.bayes.posterior import Posterior
from whichnode.bayes.scale import likeliest_scale
from whichnode.graph import Graph
from whichnode.models.features import Smoothed
from whichnode.models.options import check_option
from whichnode.models.teaching import Lesson, soft_targets
from whichnode.tasks import Labels

STRENGTH = 30.0
TAUGHT_STRENGTH = 100  # times that: a teacher's probabilities are smooth already
MOST_ROWS = 2_000  # of a sparse X's Z that are worked out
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
        strength = self.strength * (TAUGHT_STRENGTH if isinstance(labels, Lesson) else 1)
        if smoothed.is_stored or len(labels) <= MOST_ROWS:
            rows = design(smoothed.rows(labels.nodes) - smoothed.mean, strength)
        else:
            rows = _implicit_design(smoothed, labels.nodes, graph.n_nodes) * strength**0.5
        weights = (strength**0.5 * fit_softmax(rows, soft_targets(labels))).astype(np.float32)
        offset = INTERCEPT * weights[-1] - smoothed.mean @ weights[:-1]
        return LinearFit(smoothed, weights[:-1], offset)

    def regress(self, graph: Graph, labels: Labels, seed: int) -> "RidgeFit":
        return RidgeFit(Smoothed(graph, self.hops), labels, self.strength)


def design(rows: Array, strength: float = STRENGTH) -> Array:
    """Centred rows with an intercept, scaled so that the penalty is the prior N(0, I)."""
    return np.asarray(np.hstack([rows, np.full((len(rows), 1), INTERCEPT, rows.dtype)]) * strength**0.5)


def _implicit_design(smoothed: Smoothed, nodes: Array, n_nodes: int) -> Any:
    """`design` as products with the sparse X and Â, since many rows of Z would fill the memory."""
    from scipy.sparse.linalg import LinearOperator

    chosen = sp.eye_array(n_nodes, dtype=np.float32, format="csr")[nodes]
    constant = np.append(-smoothed.mean, INTERCEPT)

    def forward(weights: Array) -> Array:
        return np.asarray(smoothed.times(weights[:-1])[nodes] + constant @ weights)

    def backward(slopes: Array) -> Array:
        by_feature = np.pad(smoothed.transposed_times(chosen.T @ slopes), ((0, 1), (0, 0)))
        return np.asarray(by_feature + np.outer(constant, slopes.sum(axis=0)))

    return LinearOperator((len(nodes), len(constant)), forward, matmat=forward, rmatmat=backward, dtype=float)


class LinearFit:
    def __init__(self, smoothed: Smoothed, weights: Array, offset: Array) -> None:
        self._smoothed, self._weights, self._offset = smoothed, weights, offset
        self._logits = smoothed.projection(weights)

    def probabilities(self, nodes: Array) -> Array:
        return softmax(self._logits(nodes) + self._offset)

    def exported(self) -> tuple[Any, Array]:
        from sklearn.linear_model import LogisticRegression

        model, table = LogisticRegression(), np.vstack([self._weights, self._offset]).T
        model.classes_, model.n_features_in_ = np.arange(len(table)), len(self._weights)
        table = table[1:] - table[:1] if len(table) == 2 else table  # two classes have one row of log-odds
        model.coef_, model.intercept_ = table[:, :-1], table[:, -1]
        return model, self._smoothed.rows(np.arange(self._smoothed.n_nodes))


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
