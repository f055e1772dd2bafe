"""The default model for quantities."""

from functools import cached_property, partial

import numpy as np

from whichnode.arrays import Array, row_blocks
from whichnode.bayes.scale import Scale, likeliest_scale
from whichnode.models.bayes.fit import BayesFit
from whichnode.sources.hints.prior import READINGS

FEW, FAR = 10, 4  # answers that can judge the hints' scale, and how many of its units out one may lie
CLOSE = 0.5  # the most that hints may miss by, as a share of the answers' variance


class QuantityFit(BayesFit):
    @cached_property
    def scale(self) -> Scale:
        """What the scores stand for. Good hints have seen far more of the tail than the answers have."""
        values = self.labels.values
        corrected = self.hinted.guesses(self.labels.nodes)[1::READINGS]
        for hints, guesses in zip(self.hinting.sources, corrected, strict=True):
            if _suits(hints.scale.scores(values), guesses[:, 0]):
                return hints.scale
        return likeliest_scale(values, self.posterior.residuals)

    @cached_property
    def targets(self) -> Array:
        return self.scale.scores(self.labels.values)[:, None]

    @staticmethod
    def evidence(values: Array, covariance: Array) -> tuple[Array, float]:
        scale = likeliest_scale(values, partial(np.linalg.solve, covariance.astype(float)))
        return scale.scores(values)[:, None], 1

    def as_values(self, scores: Array, columns: Array) -> Array:
        return self.scale.values(scores)

    def as_scores(self, values: Array, columns: Array) -> Array:
        return self.scale.scores(values)

    def favoured(self, scores: Array) -> float:
        return float(self.scale.values(scores)[0])

    def doubt(self, nodes: Array, sharpness: float) -> Array:
        """An error counts alike everywhere."""
        return np.ones(len(nodes), np.float32)

    def moments(self, nodes: Array) -> tuple[Array, Array]:
        variance = np.empty(len(nodes))
        for block in row_blocks(len(nodes), 4096):
            variance[block] = self.noise + self.posterior.variance(self.rows(nodes[block]))
        # The likeliest s², as if one more label had been just as surprising as expected.
        size = (1 + np.vdot(self.unhinted, self.residuals) / self.noise) / max(len(self.labels), 1)
        return self.scale.moments(self.scores(nodes)[:, 0], np.sqrt(size * self.blend.error * variance))


def _suits(scores: Array, guesses: Array) -> bool:
    """Whether a source's scale suits the answers, which have these scores on it."""
    if len(scores) < FEW:
        return bool((np.abs(scores) < FAR).all())
    return bool(np.square(scores - guesses).mean() < CLOSE * scores.var())
