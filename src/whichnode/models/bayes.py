"""The default model: Bayesian linear regression on the default basis. docs/method.md has the formulas."""

from functools import cached_property, lru_cache

import numpy as np

from whichnode.arrays import Array, row_blocks
from whichnode.bayes import calibration
from whichnode.bayes.basis import Basis, default_basis
from whichnode.bayes.evidence import likeliest_weights
from whichnode.bayes.nearby import Nearby
from whichnode.bayes.posterior import Posterior
from whichnode.graph import Graph
from whichnode.models.base import Labels

FEWEST, GROWTH, MOST = 8, 1.25, 300  # labels that the weights are fitted to
INDEPENDENCE = 0.5  # one-hot columns are not independent Gaussians, so their evidence is discounted


class Bayes:
    def fit(self, graph: Graph, labels: Labels, seed: int) -> "BayesFit":
        return shared_fit(graph, labels)

    def regress(self, graph: Graph, labels: Labels, seed: int) -> "BayesFit":
        return shared_fit(graph, labels)


class BayesFit:
    """The posterior after the labels in hand, which may be none.

    Attributes:
        noise: The variance of a label round its node's score.
        targets: One-hot less 1/c for each label, or its standardised value in regression.
        posterior: Over the coefficients of `rows`.
        nearby: Passes the answers' residuals on, as far as the model relies on the edges alone.
    """

    def __init__(self, graph: Graph, labels: Labels) -> None:
        self._basis, self.labels = default_basis(graph), labels
        self._weights = _weights(graph, self._basis, labels)
        self._scales = self._basis.scales(self._weights)
        self.noise = float(self._weights[-1])
        self.targets = _targets(labels.values, labels.regression)
        self._seen = self.rows(labels.nodes)
        self.posterior = Posterior(self._seen, self.noise / np.maximum(labels.beliefs, 1e-3))
        coefficients = self.posterior.mean(self.targets)
        self.nearby = Nearby(graph, labels.nodes, self.reliance.get("edges", 0))
        self._residuals = self.targets - self._seen @ coefficients
        self._coefficients = (coefficients * self._scales[:, None]).astype(np.float32)

    def rows(self, nodes: Array) -> Array:
        """The nodes' rows φ of the weighted basis. Their inner products are the prior covariance."""
        rows = self._basis.codes[nodes].astype(np.float32)
        rows *= self._scales
        return rows

    def scores(self, nodes: Array) -> Array:
        """The posterior mean, plus the residuals of the answers nearby."""
        scores = np.empty((len(nodes), self.targets.shape[1]), np.float32)
        for block in row_blocks(len(nodes), 512):  # converted rows stay in the processor's cache
            scores[block] = self._basis.codes[nodes[block]].astype(np.float32) @ self._coefficients
        for block in row_blocks(len(nodes)):
            scores[block] += self.nearby.times(self._residuals, nodes[block])
        return scores

    def probabilities(self, nodes: Array) -> Array:
        scores = self.scores(nodes)
        for block in row_blocks(len(nodes)):
            scores[block] = self.calibrated(scores[block])
        return scores

    def calibrated(self, scores: Array) -> Array:
        """Class probabilities for rows of scores."""
        return calibration.probabilities(self.balanced(scores), self._sharpness)

    def balanced(self, scores: Array) -> Array:
        """Rows of scores whose largest entry is the predicted class."""
        return calibration.balanced(scores, np.bincount(self.labels.values))

    def moments(self, nodes: Array) -> tuple[Array, Array]:
        centre, unit = _centre_and_unit(self.labels.values)
        variance = np.empty(len(nodes))
        for block in row_blocks(len(nodes), 4096):
            variance[block] = self.noise + self.posterior.variance(self.rows(nodes[block]))
        # The likeliest s², as if one more label had been just as surprising as expected.
        size = (1 + np.vdot(self.targets, self._residuals) / self.noise) / len(self.labels)
        return centre + unit * self.scores(nodes)[:, 0].astype(float), unit * np.sqrt(size * variance)

    @property
    def reliance(self) -> dict[str, float]:
        """The share of the prior that rests on "features", on "edges" and on "both" together."""
        shares: dict[str, float] = {}
        for block, weight in zip(self._basis.blocks, self._weights[:-2], strict=True):
            shares[block.source] = shares.get(block.source, 0) + float(weight)
        return shares

    @cached_property
    def _sharpness(self) -> float:
        if self.labels.n_classes < 2:
            return 1.0
        return calibration.fitted_sharpness(self._seen, self.targets, self.noise)


def shared_fit(graph: Graph, labels: Labels) -> BayesFit:
    """The fit to this very `labels` object, which a strategy, a model and an assessment all want in turn."""
    latest: dict[str, BayesFit] = graph.cache.get("latest fit", dict)
    fit = latest.get("fit")
    if fit is None or fit.labels is not labels:
        fit = latest["fit"] = BayesFit(graph, labels)
    return fit


def _weights(graph: Graph, basis: Basis, labels: Labels) -> Array:
    """The kernels' weights. They are fitted again each time the labels have grown by a quarter."""

    def fitted(nodes: tuple[int, ...], values: tuple[float, ...], regression: bool) -> Array:
        weights = np.exp(basis.prior[0])
        if len(set(values)) > 1:
            targets = _targets(np.array(values), regression)
            outputs = 1 if regression else INDEPENDENCE * (targets.shape[1] - 1)
            weights = likeliest_weights(basis.kernels(np.array(nodes)), targets, outputs, basis.prior)
        return np.asarray(weights / (weights[:-2].sum() or 1))

    known, due = 0, FEWEST
    while due <= len(labels):
        known, due = due, int(due * GROWTH) + 1
    used = np.linspace(0, known - 1, min(known, MOST), dtype=int)
    remembered = graph.cache.get("weights", lambda: lru_cache(16)(fitted))
    return remembered(
        tuple(labels.nodes[used].tolist()), tuple(labels.values[used].tolist()), labels.regression
    )


def _targets(values: Array, regression: bool) -> Array:
    if regression:
        centre, unit = _centre_and_unit(values)
        return np.asarray((values - centre) / unit)[:, None]
    classes = np.unique(values)
    return np.asarray((values[:, None] == classes) - 1 / max(len(classes), 1))


def _centre_and_unit(values: Array) -> tuple[float, float]:
    if not len(values):
        return 0, 1
    return float(values.mean()), float(values.std() or abs(values[0]) or 1)
