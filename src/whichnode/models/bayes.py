"""The default model: Bayesian linear regression on the default basis."""

import numpy as np

from whichnode.arrays import Array, softmax
from whichnode.bayes.basis import default_basis
from whichnode.bayes.posterior import Posterior
from whichnode.graph import Graph
from whichnode.models.base import Labels


class Bayes:
    def fit(self, graph: Graph, labels: Labels, seed: int) -> "BayesFit":
        return BayesFit(graph, labels)

    def regress(self, graph: Graph, labels: Labels, seed: int) -> "BayesFit":
        return BayesFit(graph, labels)


class BayesFit:
    """The posterior after the labels in hand, which may be none.

    Attributes:
        noise: The variance of a label round its node's score.
        posterior: Over the coefficients of `rows`.
        reliance: The share of the prior that rests on "features", on "edges" and on "both" together.
    """

    def __init__(self, graph: Graph, labels: Labels) -> None:
        self._basis, self.labels, self.noise = default_basis(graph), labels, 0.7
        self.reliance = {"features": 0.05, "edges": 0.1, "both": 0.85} if graph.n_features else {"edges": 1.0}
        self.posterior = Posterior(self.rows(labels.nodes), self.noise)
        if labels.regression:
            self._centre = labels.values.mean() if len(labels) else 0.0
            self._scale = (labels.values.std() if len(labels) else 0.0) or 1.0
            self.targets = ((labels.values - self._centre) / self._scale)[:, None]
        else:
            self.targets = np.eye(labels.n_classes)[labels.values] - 1 / max(labels.n_classes, 1)
        self._coefficients = self.posterior.mean(self.targets).astype(np.float32)

    def rows(self, nodes: Array) -> Array:
        """The nodes' rows φ of the weighted basis. Their inner products are the prior covariance."""
        return np.asarray(self._basis[nodes])

    def scores(self, nodes: Array) -> Array:
        return np.asarray(self.rows(nodes) @ self._coefficients)

    def probabilities(self, nodes: Array) -> Array:
        return self.calibrated(self.scores(nodes))

    def calibrated(self, scores: Array) -> Array:
        """Class probabilities for rows of scores."""
        return softmax(8 * scores)

    def moments(self, nodes: Array) -> tuple[Array, Array]:
        spread = np.sqrt(self.noise + self.posterior.variance(self.rows(nodes)))
        return self._centre + self._scale * self.scores(nodes)[:, 0].astype(float), self._scale * spread
