"""What every assessment starts from: the default model's fit, and a sample of the unlabelled nodes."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.learner import Learner
from whichnode.models import Regressor
from whichnode.models.bayes import BayesFit, shared_fit
from whichnode.strategies import Pool

SAMPLE = 2_000
FOLDS = 10


def unlabelled(learner: Learner, without: Iterable[int] = ()) -> Pool:
    """The candidates that have no answer. Skipped nodes are among them, since they are predicted too."""
    closed = sorted({*learner.labels.nodes.tolist(), *without})
    return replace(learner.pool(), closed=np.array(closed, np.int64))


class Evidence:
    """A learner's answers at one moment. Nothing here reads more than the answered nodes and the sample."""

    def __init__(self, learner: Learner) -> None:
        self.graph, self.model, self.seed = learner.graph, learner.model, learner.seed
        self.labels, self.classes = learner.labels, learner.seen_classes
        self.pool, self.askable = unlabelled(learner), len(learner.pool())

    def label(self, value: Any) -> Any:
        """What the user calls a value of `labels`."""
        return float(value) if self.labels.regression else self.classes[value]

    def answer(self, number: int) -> tuple[Any, Any]:
        """The id and the label of an answer."""
        return self.graph.ids[int(self.labels.nodes[number])], self.label(self.labels.values[number])

    @cached_property
    def fit(self) -> BayesFit:
        return shared_fit(self.graph, self.labels)

    @cached_property
    def rows(self) -> Array:
        """The answered nodes' rows of the basis."""
        return self.fit.rows(self.labels.nodes).astype(float)

    @cached_property
    def sample(self) -> Array:
        return np.sort(self.pool.sample(SAMPLE, np.random.default_rng(self.seed)))

    @cached_property
    def sample_rows(self) -> Array:
        return self.fit.rows(self.sample)

    @cached_property
    def sample_variance(self) -> Array:
        return self.fit.posterior.variance(self.sample_rows)

    @cached_property
    def leverage(self) -> Array:
        """The weight of each answer in its own node's posterior mean."""
        return self._weights_of(self.rows).clip(max=1 - 1e-6)

    def left_out(self, targets: Array) -> Array:
        """Each answered node's `fit.scores`, had only the other nodes been answered, with these targets."""
        residuals = targets - self.rows @ self.fit.posterior.mean(targets)
        surprises = residuals / (1 - self.leverage)[:, None]
        # Without an answer, the residuals of the others nearby grow by its weight in them.
        passed = self.fit.nearby.from_others(residuals) + self._weight_in_others[:, None] * surprises
        return np.asarray(targets - surprises + passed)

    def weights(self, position: int) -> Array:
        """The weight of each answer in a node's `fit.scores`."""
        shares = self.fit.nearby.row(position)
        row = self.fit.rows(np.array([position]))[0] - shares @ self.rows
        return np.asarray(self._directions @ row + shares)

    @cached_property
    def _directions(self) -> Array:
        """How far each answer moves the coefficients."""
        return self.fit.posterior.times(self.rows) / self.fit.noise

    @cached_property
    def _weight_in_others(self) -> Array:
        return self._weights_of(self.fit.nearby.from_others(self.rows))

    def _weights_of(self, rows: Array) -> Array:
        """The weight of each answer in the posterior mean of the row beside it."""
        return np.asarray(np.einsum("ij,ij->i", self._directions, rows))

    def in_units(self, scores: Array) -> Array:
        """The quantities that regression scores stand for."""
        values = self.labels.values
        return np.asarray(values.mean() + values.std() * scores[:, 0])

    def refitted(self, held: Array) -> Array:
        """The learner's own model at the answers numbered `held`, each by a fit that did not see it.

        Class probabilities, or one column of means. Any model can do this, at the price of a fit a fold.
        """
        labels = self.labels
        result = np.zeros((len(held), max(labels.n_classes, 1)))
        for fold in np.array_split(np.arange(len(held)), min(FOLDS, len(held))):
            kept = np.delete(np.arange(len(labels)), held[fold])
            rest = replace(labels, nodes=labels.nodes[kept], values=labels.values[kept], weights=None)
            nodes = labels.nodes[held[fold]]
            if labels.regression:
                assert isinstance(self.model, Regressor)
                result[fold, 0] = self.model.regress(self.graph, rest, self.seed).moments(nodes)[0]
                continue
            present, values = np.unique(rest.values, return_inverse=True)
            rest = replace(rest, values=values, n_classes=len(present))
            result[np.ix_(fold, present)] = (
                self.model.fit(self.graph, rest, self.seed).probabilities(nodes) if len(present) > 1 else 1
            )
        return result
