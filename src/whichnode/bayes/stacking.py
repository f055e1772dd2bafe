"""How far to trust each of several guesses, by how well their mix foretells answers that none has seen."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from whichnode.arrays import Array, softmax

Misfit: TypeAlias = Callable[[Array, Array], tuple[float, Array]]  # of scores to targets, in nats; its slope

PULL = 30.0  # the precision of the prior on each share
SLIGHT = 0.08  # a smaller share is not worth its cost
SHARPNESS = 8.0  # log-odds a unit of score


def shares(guesses: Array, targets: Array, odds: Array, misfit: Misfit) -> Array:
    """One for each of the guesses (guesses × answers × columns), summing to one. The first always has some.

    The mix may be stretched and each column shifted, so that a guess earns nothing by its scale alone.

    Args:
        odds: In proportion to the shares that are expected before any answer.
    """
    from scipy.optimize import minimize

    count, expected = len(guesses), odds / odds.sum()

    def objective(point: Array) -> tuple[float, Array]:
        weights, shifts = point[:count], point[count:]
        value, slope = misfit(np.tensordot(weights, guesses, 1) + shifts / SHARPNESS, targets)
        found = weights / weights.sum()
        away = found - expected
        by_weight = np.tensordot(guesses, slope) + PULL * (away - away @ found) / weights.sum()
        by_shift = slope.sum(axis=0) / SHARPNESS + shifts
        return value + (PULL * away @ away + shifts @ shifts) / 2, np.concatenate([by_weight, by_shift])

    start = np.concatenate([expected, np.zeros(targets.shape[1])])
    bounds = [(0.01, None)] + [(0, None)] * (count - 1) + [(None, None)] * targets.shape[1]
    weights = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds).x[:count]
    weights[1:] *= weights[1:] >= SLIGHT * weights.sum()
    return np.asarray(weights / weights.sum())


def squared_misfit(scores: Array, targets: Array) -> tuple[float, Array]:
    """Of Gaussian errors, with the likeliest variance in each column."""
    errors = scores - targets
    variances = np.square(errors).mean(axis=0) + 1e-9
    return float(len(errors) / 2 * np.log(variances).sum()), errors / variances


def softmax_misfit(scores: Array, targets: Array) -> tuple[float, Array]:
    """Of the classes whose targets are positive, under the softmax of the scores."""
    odds, given = softmax(SHARPNESS * scores), targets > 0
    return float(-np.log(odds[given] + 1e-300).sum()), SHARPNESS * (odds - given)
