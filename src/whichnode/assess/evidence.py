"""What every assessment starts from: the default model's fit, and a sample of the unlabelled nodes."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from whichnode.arrays import Array
from whichnode.learner import Learner
from whichnode.models import Regressor
from whichnode.models.bayes import BayesFit
from whichnode.strategies import Pool

SAMPLE = 2_000
FOLDS = 5


def unlabelled(learner: Learner, without: Iterable[int] = ()) -> Pool:
    """The candidates that have no answer. Skipped nodes are among them, since they are predicted too."""
    closed = sorted({*learner.labels.nodes.tolist(), *without})
    return replace(learner.pool(), closed=np.array(closed, np.int64))


class Evidence:
    """A learner's answers at one moment. Nothing here reads more than the answered nodes and the sample."""

    def __init__(self, learner: Learner) -> None:
        self.graph, self.model, self.seed = learner.graph, learner.model, learner.seed
        self.labels, self.classes = learner.labels, learner.seen_classes
        self.answers = list(learner.answers.values())
        self.pool, self.askable = unlabelled(learner), len(learner.pool())

    @cached_property
    def fit(self) -> BayesFit:
        return BayesFit(self.graph, self.labels)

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
    def sample_scores(self) -> Array:
        return self.scores(self.sample_rows)

    @cached_property
    def sample_variance(self) -> Array:
        return self.fit.posterior.variance(self.sample_rows)

    def scores(self, rows: Array) -> Array:
        return np.asarray(rows @ self._coefficients.astype(rows.dtype))

    @cached_property
    def _coefficients(self) -> Array:
        return self.fit.posterior.mean(self.fit.targets)

    @cached_property
    def leverage(self) -> Array:
        """The weight of each answer in its own node's score."""
        return np.asarray((self.fit.posterior.variance(self.rows) / self.fit.noise).clip(max=1 - 1e-6))

    def left_out(self, targets: Array) -> Array:
        """Each answered node's scores had all the other nodes, and only those, been given these targets."""
        residuals = targets - self.rows @ self.fit.posterior.mean(targets)
        return np.asarray(targets - residuals / (1 - self.leverage)[:, None])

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
