"""The default model: Bayesian linear regression on the default basis. docs/method.md has the formulas."""

from functools import cached_property, lru_cache, partial
from weakref import WeakValueDictionary

import numpy as np

from whichnode.arrays import Array, row_blocks
from whichnode.bayes import calibration
from whichnode.bayes.evidence import likeliest_weights
from whichnode.bayes.nearby import Nearby
from whichnode.bayes.posterior import Posterior
from whichnode.bayes.scale import Scale, likeliest_scale
from whichnode.graph import Graph
from whichnode.models.base import Labels
from whichnode.views import Basis, default_basis

FEWEST, GROWTH, MOST = 8, 1.25, 300  # labels that the weights are fitted to
RECENT = 400  # labels that the probabilities are calibrated on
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
        targets: One-hot less 1/c for each label, or its value on the `scale` in regression.
        seen: The answered nodes' `rows`.
        posterior: Over the coefficients of `rows`.
        nearby: Passes the answers' residuals on, as far as the model relies on the edges alone.
    """

    def __init__(self, graph: Graph, labels: Labels) -> None:
        self._basis, self.labels = default_basis(graph), labels
        self._weights = _weights(graph, self._basis, labels)
        self._scales = self._basis.scales(self._weights)
        self.noise = float(self._weights[-1])
        self.seen = self.rows(labels.nodes)
        self._noises = self.noise / np.maximum(labels.beliefs, 1e-3)
        self.posterior = Posterior(self.seen, self._noises)
        values = labels.values
        self.targets = self.scale.scores(values)[:, None] if labels.regression else _one_hot(values)
        coefficients = self.posterior.mean(self.targets)
        self.nearby = Nearby(self._basis.links, graph.components, labels.nodes, self.reliance.get("edges", 0))
        self._residuals = self.posterior.unexplained(self.targets, coefficients)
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
        variance = np.empty(len(nodes))
        for block in row_blocks(len(nodes), 4096):
            variance[block] = self.noise + self.posterior.variance(self.rows(nodes[block]))
        # The likeliest s², as if one more label had been just as surprising as expected.
        size = (1 + np.vdot(self.targets, self._residuals) / self.noise) / len(self.labels)
        return self.scale.moments(self.scores(nodes)[:, 0], np.sqrt(size * variance))

    @cached_property
    def scale(self) -> Scale:
        """In regression, what the scores stand for."""
        return likeliest_scale(self.labels.values, self.posterior.residuals)

    @property
    def reliance(self) -> dict[str, float]:
        """The share of the prior that rests on "features", on "edges" and on "both" together."""
        shares: dict[str, float] = {}
        for block, weight in zip(self._basis.blocks, self._weights[:-2], strict=True):
            shares[block.rests_on] = shares.get(block.rests_on, 0) + float(weight)
        return shares

    @property
    def relations(self) -> dict[str, float]:
        """The share of the prior that rests on each relation."""
        shares: dict[str, float] = {}
        for block, weight in zip(self._basis.blocks, self._weights[:-2], strict=True):
            for name, part in block.relations.items():
                shares[name] = shares.get(name, 0) + part * float(weight)
        return shares

    @cached_property
    def _sharpness(self) -> float:
        if self.labels.n_classes < 2:
            return 1.0
        recent = self.labels.history[len(self.labels) // 10 :][-RECENT:]
        errors = calibration.forecast_errors(
            self.posterior, self.seen[recent], self._residuals[recent], self._noises[recent]
        )
        scores = self.balanced(self.targets[recent] - errors)
        return calibration.fitted_sharpness(scores, self.labels.values[recent])


def shared_fit(graph: Graph, labels: Labels) -> BayesFit:
    """The fit to this very `labels` object, which a strategy, a model and an assessment all want in turn."""
    alive: WeakValueDictionary[int, BayesFit] = graph.cache.get("fits", WeakValueDictionary)
    fit = alive[id(labels)] = alive.get(id(labels)) or BayesFit(graph, labels)
    latest: dict[str, BayesFit] = graph.cache.get("latest fit", dict)
    latest["fit"] = fit  # a strategy keeps none, and the model may want it next
    return fit


def _weights(graph: Graph, basis: Basis, labels: Labels) -> Array:
    """The kernels' weights. They are fitted again each time the labels have grown by a quarter."""

    def fitted(nodes: tuple[int, ...], values: tuple[float, ...], regression: bool) -> Array:
        weights = np.exp(basis.prior[0])
        if len(set(values)) > 1:
            explain = _weights_for_quantities if regression else _weights_for_classes
            weights = explain(basis.kernels(np.array(nodes)), np.array(values), basis.prior)
        return np.asarray(weights / (weights[:-2].sum() or 1))

    known, due = 0, FEWEST
    while due <= len(labels):
        known, due = due, int(due * GROWTH) + 1
    used = np.linspace(0, known - 1, min(known, MOST), dtype=int)
    remembered = graph.cache.get("weights", lambda: lru_cache(32)(fitted))
    return remembered(
        tuple(labels.nodes[used].tolist()), tuple(labels.values[used].tolist()), labels.regression
    )


def _weights_for_classes(kernels: Array, values: Array, prior: tuple[Array, Array]) -> Array:
    targets = _one_hot(values)
    return likeliest_weights(kernels, targets, INDEPENDENCE * (targets.shape[1] - 1), prior)


def _weights_for_quantities(kernels: Array, values: Array, prior: tuple[Array, Array]) -> Array:
    covariance = np.tensordot(np.exp(prior[0]), kernels, 1)
    scale = likeliest_scale(values, partial(np.linalg.solve, covariance))
    return likeliest_weights(kernels, scale.scores(values)[:, None], 1, prior)


def _one_hot(values: Array) -> Array:
    classes = np.unique(values)
    return np.asarray((values[:, None] == classes) - 1 / max(len(classes), 1))
