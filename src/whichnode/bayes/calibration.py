"""Scores into probabilities that mean what they say."""

import numpy as np

from whichnode.arrays import Array, softmax, squared_norms
from whichnode.bayes.posterior import Posterior, lower_inverse

RECENT = 400
PRIOR_SD = 0.5
SOFTENING = 0.4
BALANCE = 0.25


def balanced(scores: Array, counts: Array) -> Array:
    """Scores with a lift for the classes that have few answers, which least squares shrinks the most."""
    lift = ((counts.mean() / counts) ** BALANCE).astype(scores.dtype)
    return np.asarray((scores + 1 / len(counts)) * lift - 1 / len(counts))


def probabilities(scores: Array, sharpness: float) -> Array:
    """A softmax, in which large scores count for less than their size: sure nodes still go wrong."""
    return softmax(scores * (sharpness * (np.sqrt(squared_norms(scores)) + 0.2) ** -SOFTENING)[:, None])


def forecasts(rows: Array, targets: Array, noise: float, count: int) -> Array:
    """The scores of the last `count` labels, each from only the labels before it.

    Leave-one-out scores are no use here: later questions were chosen in the light of earlier answers.
    """
    start = len(rows) - count
    earlier, recent = Posterior(rows[:start], noise), rows[start:].astype(float)
    factor = np.linalg.cholesky(earlier.times(recent) @ recent.T + noise * np.eye(count))
    surprises = lower_inverse(factor) @ (targets[start:] - recent @ earlier.mean(targets[:start]))
    return np.asarray(targets[start:] - factor.diagonal()[:, None] * surprises)


def fitted_sharpness(rows: Array, targets: Array, noise: float) -> float:
    """The posterior mean, on a log scale, of the sharpness that explains the recent answers."""
    count = min(RECENT, len(rows) - len(rows) // 10)
    scores = balanced(forecasts(rows, targets, noise, count), (targets > 0).sum(axis=0))
    answers = targets[-count:].argmax(axis=1)
    offsets = np.linspace(-2.5, 2.5, 41)
    grid = (1.7 + 2.6 * np.log(targets.shape[1])) * np.exp(offsets)
    odds = np.array([probabilities(scores, each)[np.arange(count), answers] for each in grid])
    belief = softmax(np.log(odds + 1e-4).sum(axis=1) - (offsets / PRIOR_SD) ** 2 / 2)
    return float(np.exp(belief @ np.log(grid)))
