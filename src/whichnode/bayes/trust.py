"""The weights of fixed guesses in the prior mean, by generalised least squares."""

import numpy as np
import scipy

from whichnode.arrays import Array

SPREAD = 0.25  # of each weight, a priori
USELESS = 0.3  # the chance, a priori, that all of a source's guesses are worth nothing


def likeliest_trust(products: Array, observations: float, expected: Array) -> Array:
    """The posterior mean of β (sources × guesses) where targets ~ N(Σ β · guess, s²K), with s² at its best.

    Args:
        products: The inner products under K⁻¹ of all guesses, and last the targets, with each other.
        observations: How many independent numbers the targets are worth.
        expected: The prior mean of a source that is of any use.
    """
    gram, overlaps, total = products[:-1, :-1], products[:-1, -1], products[-1, -1]
    centre = weights = expected.ravel()
    for _ in range(3):
        misfit = total - 2 * weights @ overlaps + weights @ gram @ weights
        precision = observations / max(misfit, 0.05 * total, 1e-9)  # few answers can be fitted by luck
        covariance = np.linalg.inv(precision * gram + np.eye(len(centre)) / SPREAD**2)
        weights = covariance @ (precision * overlaps + centre / SPREAD**2)
    found = np.empty(expected.shape)
    for source, own in enumerate(np.split(np.arange(len(centre)), len(expected))):
        # Savage and Dickey: the evidence for zero is the posterior's density there over the prior's.
        for_zero = _at_zero(weights[own], covariance[np.ix_(own, own)])
        for_zero -= _at_zero(centre[own], SPREAD**2 * np.eye(len(own)))
        useful = scipy.special.expit(np.log(1 / USELESS - 1) - for_zero)
        found[source] = weights[own] * min(useful / (1 - USELESS), 1)  # with no evidence, it counts in full
    return found


def _at_zero(mean: Array, covariance: Array) -> float:
    return float(-(mean @ np.linalg.solve(covariance, mean) + np.linalg.slogdet(covariance)[1]) / 2)
