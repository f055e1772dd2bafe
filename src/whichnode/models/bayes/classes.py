"""The default model for one class a node."""

from functools import cached_property

import numpy as np

from whichnode.arrays import Array, margin, row_blocks, softmax
from whichnode.bayes import calibration
from whichnode.bayes.stacking import softmax_misfit
from whichnode.models.bayes.fit import BayesFit
from whichnode.sources.hints.names import NAMES

RECENT = 400  # labels that the probabilities are calibrated on
INDEPENDENCE = 0.5  # one-hot columns are not independent Gaussians, so their evidence is discounted
DOUBT_POWER = 1.3
USUAL_MISSES, MISLEADING = 0.4, 0.3  # the share of hints that are wrong, and of those that nothing betrays
MISNAMED = 0.45  # the chance, until answers come, that class names mean something else than the texts
TORN = 0.3  # the margin below which the model cannot tell two classes apart


class ClassFit(BayesFit):
    misfit = staticmethod(softmax_misfit)
    exclusive = True

    @cached_property
    def targets(self) -> Array:
        return _one_hot(self.labels.values, np.arange(self.width))

    @staticmethod
    def evidence(values: Array, covariance: Array) -> tuple[Array, float]:
        targets = _one_hot(values, np.unique(values))
        return targets, INDEPENDENCE * (targets.shape[1] - 1)

    def doubt(self, nodes: Array, sharpness: float) -> Array:
        """Large where the prediction could flip."""
        if self.width < 2:
            return np.ones(len(nodes), np.float32)
        lead = margin(softmax(sharpness * self.balanced(self.scores(nodes))))
        return np.asarray((1 - lead + 1e-6) ** DOUBT_POWER)

    def torn_between(self, nodes: Array) -> list[list[int]]:
        if self.width < 2:
            return super().torn_between(nodes)
        odds = self.probabilities(nodes)
        pairs = np.argsort(-odds)[:, :2].tolist()
        return [pair if lead < TORN else [] for pair, lead in zip(pairs, margin(odds), strict=True)]

    def probabilities(self, nodes: Array) -> Array:
        scores = self.scores(nodes)
        for block in row_blocks(len(nodes)):
            scores[block] = self.calibrated(scores[block])
        return scores

    def calibrated(self, scores: Array) -> Array:
        """Class probabilities for rows of scores."""
        odds = calibration.probabilities(self.balanced(scores), self._sharpness)
        return (1 - self._misled) * odds + self._misled / self.width if self.hinting else odds

    def balanced(self, scores: Array) -> Array:
        """Rows of scores whose largest entry is the predicted class."""
        counts = np.bincount(self.labels.values, minlength=self.width)
        usual = len(self.labels) / max(self.labels.n_classes, 1) or 1  # for a class that only hints name
        return calibration.balanced(scores, np.where(counts, counts, usual))

    @cached_property
    def _tops(self) -> Array:
        return np.full(self.width, 1 - 1 / self.width, np.float32)

    @cached_property
    def _misled(self) -> float:
        """The chance that hints mislead at a node that looks sure. Picks never test such nodes."""
        misses = np.argmax(self.targets - self.unhinted, axis=1) != self.labels.values
        rate = (misses.sum() + USUAL_MISSES * 10) / (len(misses) + 10)
        trust = self.hinted.trust
        by_names = trust.get(NAMES, 0) / (sum(trust.values()) or 1) * self.width / (self.width + len(misses))
        return float(MISLEADING * rate * self.hinted.weights.sum().clip(0, 1) + MISNAMED * by_names)

    @cached_property
    def _sharpness(self) -> float:
        if self.width < 2:
            return 1.0
        recent = self.labels.history[len(self.labels) // 10 :][-RECENT:]
        errors = calibration.forecast_errors(
            self.posterior, self.seen[recent], self.residuals[recent], self.noises[recent]
        )
        scores = self.balanced(self.blended(self.targets[recent] - errors, self.labels.nodes[recent]))
        return calibration.fitted_sharpness(scores, self.labels.values[recent])


def _one_hot(values: Array, classes: Array) -> Array:
    """Less 1/c, so that each row sums to zero."""
    return np.asarray((values[:, None] == classes) - 1 / max(len(classes), 1))
