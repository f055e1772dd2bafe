"""Scores into probabilities that mean what they say."""

import numpy as np
from scipy.linalg import solve_triangular

from whichnode.arrays import Array, softmax, squared_norms
from whichnode.bayes.logistic import sigmoid
from whichnode.bayes.posterior import Posterior
from whichnode.threads import one_blas_thread

PRIOR_SD = 0.5
SOFTENING = 0.4
BALANCE = 0.25
NEWTON_STEPS = 6


def balanced(scores: Array, counts: Array) -> Array:
    """Scores with a lift for the classes that have few answers, which least squares shrinks the most."""
    lift = ((counts.mean() / counts) ** BALANCE).astype(scores.dtype)
    return np.asarray((scores + 1 / len(counts)) * lift - 1 / len(counts))


def probabilities(scores: Array, sharpness: float) -> Array:
    """A softmax, in which large scores count for less than their size: sure nodes still go wrong."""
    return softmax(scores * (sharpness * (np.sqrt(squared_norms(scores)) + 0.2) ** -SOFTENING)[:, None])


@one_blas_thread()
def forecast_errors(posterior: Posterior, rows: Array, residuals: Array, noise: Array) -> Array:
    """How far off some of the posterior's labels were, each forecast from all but itself and those after it.

    Leave-one-out scores are no use here: later questions were chosen in the light of earlier answers.
    """
    # N − ΦCΦᵀ is these labels' precision, up to N on both sides. Its factor peels them off, the last first.
    rows, residuals, noise = rows[::-1].astype(float), residuals[::-1], noise[::-1]
    factor = np.linalg.cholesky(np.diag(noise) - posterior.covariance(rows))
    return np.asarray((noise / factor.diagonal())[:, None] * solve_triangular(factor, residuals, lower=True))[
        ::-1
    ]


def fitted_sharpness(scores: Array, answers: Array) -> float:
    """The posterior mean, on a log scale, of the sharpness with which balanced scores explain the answers."""
    offsets = np.linspace(-2.5, 2.5, 41)
    grid = (1.7 + 2.6 * np.log(scores.shape[1])) * np.exp(offsets)
    odds = np.array([probabilities(scores, each)[np.arange(len(answers)), answers] for each in grid])
    belief = softmax(np.log(odds + 1e-4).sum(axis=1) - (offsets / PRIOR_SD) ** 2 / 2)
    return float(np.exp(belief @ np.log(grid)))


def fitted_terms(terms: Array, offsets: Array, answers: Array, mean: Array, deviation: Array) -> Array:
    """The likeliest w for answers of 0 or 1 with log-odds offsets + terms · w, under a normal prior."""
    weights, precision = mean, deviation**-2.0
    for _ in range(NEWTON_STEPS):
        chances = sigmoid(offsets + terms @ weights)
        slope = terms.T @ (answers - chances) - precision * (weights - mean)
        curvature = terms.T @ (terms * (chances * (1 - chances))[:, None]) + np.diag(precision)
        weights = weights + np.linalg.solve(curvature, slope).clip(-deviation, deviation)
    return weights
