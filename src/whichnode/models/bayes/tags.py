"""The default model for tags. All share one posterior, and each is centred on how common it is."""

from functools import cached_property

import numpy as np
import scipy

from whichnode.arrays import Array
from whichnode.bayes import calibration
from whichnode.models.bayes.classes import INDEPENDENCE, RECENT
from whichnode.models.bayes.fit import BayesFit

FLOOR = 0.01  # no score makes a tag surer than this in `doubt`
# The log-odds of a tag, less those of its rate, are linear in three terms: the bent score, how many tags the
# node seems to have, and a constant. These are their coefficients before any answer, and the doubt of them.
TERMS, TERMS_SD = np.array([1.2, -0.5, -0.2]), np.array([0.4, 0.3, 0.3])


class TagFit(BayesFit):
    @cached_property
    def rates(self) -> Array:
        return _rates(self._values)

    @cached_property
    def targets(self) -> Array:
        """An unknown entry gets its posterior mean, with which it says nothing."""
        unknown = self._values < 0
        targets = self.posterior.completed(np.where(unknown, 0, self._values - self.rates), unknown)
        return np.where(unknown, np.minimum(targets, 0.99 - self.rates), targets)

    @staticmethod
    def evidence(values: Array, covariance: Array) -> tuple[Array, float]:
        targets = np.where(values < 0, 0, values - _rates(values))
        sizes = np.square(targets).sum(axis=0)
        return targets, INDEPENDENCE * sizes.sum() ** 2 / (sizes @ sizes)  # a rare tag counts for less

    def doubt(self, nodes: Array, sharpness: float) -> Array:
        """The mean variance of the tags."""
        chances = (self.scores(nodes) + self.rates).clip(FLOOR, 1 - FLOOR)
        return np.asarray(4 * (chances * (1 - chances)).mean(axis=1))

    def favoured(self, scores: Array) -> Array:
        return np.asarray(scores + self.rates > 0.5, np.int8)

    def probabilities(self, nodes: Array) -> Array:
        return self.calibrated(self.scores(nodes))

    def calibrated(self, scores: Array) -> Array:
        """The chance of each tag, for rows of scores."""
        terms = zip(self._calibration.tolist(), self._terms(scores), strict=True)
        return np.asarray(
            scipy.special.expit(
                scipy.special.logit(self.rates) + sum(weight * term for weight, term in terms)
            )
        )

    @cached_property
    def _tops(self) -> Array:
        return 1 - self.rates

    @cached_property
    def _values(self) -> Array:
        """With a column for each score."""
        return np.pad(self.labels.values, ((0, 0), (0, self.width - self.labels.n_classes)))

    def _terms(self, scores: Array) -> list[Array]:
        """Least squares is right about small scores. Large ones count by their logarithm."""
        bent = np.arcsinh(scores / self.rates) + np.arcsinh(scores / (1 - self.rates))
        crowding = np.log(
            (scores + self.rates).clip(0, 1).sum(axis=1, keepdims=True) / self.rates.sum() + 0.1
        )
        return [bent, np.broadcast_to(crowding, bent.shape), np.ones_like(bent)]

    @cached_property
    def _calibration(self) -> Array:
        recent = self.labels.history[len(self.labels) // 10 :][-RECENT:]
        errors = calibration.forecast_errors(
            self.posterior, self.seen[recent], self.residuals[recent], self.noises[recent]
        )
        scores, known = (
            self.blended(self.targets[recent] - errors, self.labels.nodes[recent]),
            self._values[recent] >= 0,
        )
        terms = np.stack(self._terms(scores), axis=-1)[known]
        offsets = np.broadcast_to(scipy.special.logit(self.rates), known.shape)[known]
        return calibration.fitted_terms(terms, offsets, self._values[recent][known], TERMS, TERMS_SD)


def _rates(values: Array) -> Array:
    """The answer that brought a tag in counts half, or a new tag would start out on every node."""
    members, judged = (values == 1).sum(axis=0), (values >= 0).sum(axis=0)
    return np.asarray(np.maximum(members - 0.5, 0.25) / (judged + 2), np.float32)
