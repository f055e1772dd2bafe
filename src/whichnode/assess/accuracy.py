"""How good the current predictions are on the unlabelled nodes, from a random sample of answers.

Each audit node is scored by the model that has every answer but its own. That says how often the model is
right *at a given confidence*. The curve is then averaged over the confidences of the nodes that are still
unlabelled, so it does not matter that later picks have taken hard nodes out of them.
"""

from dataclasses import dataclass

import numpy as np

from whichnode.arrays import Array
from whichnode.assess.evidence import Evidence
from whichnode.models.bayes import Bayes

LEVEL = 0.9
FEWEST = 5  # with fewer audit answers, a figure would be little but the model's opinion of itself

# The log-odds of being right are a line in the log-odds of the confidence. Its prior is centred on a model
# that is a little too sure of itself, with tails so heavy that the audit soon overrules it.
SHIFT_MEAN, SHIFT_DEGREES = -0.25, 3
CALIBRATED, UNCALIBRATED = 0.7, 2.5  # the scale of the shift, for the default model and for any other
CREDIBLE = 3.0  # log-odds beyond these were never tested by the picks, so the prior half believes them
SLOPE_MEAN, SLOPE_SD = 0.9, 0.3
# Audit answers train the model that scores the others, and steer later picks, so each counts for less.
INDEPENDENCE = 0.8
_SHIFTS = np.sinh(np.linspace(-3, 3, 301))
_SLOPES = np.linspace(0, 2, 11)
_STEPS = np.linspace(-6, 6, 49)  # of the log-odds of the confidence


@dataclass(frozen=True)
class Estimate:
    """A figure with its 90% interval, and the number of audit answers behind it."""

    estimate: float
    low: float
    high: float
    audited: int


def accuracy(evidence: Evidence, audit: Array) -> Estimate:
    """The share of the unlabelled nodes that is predicted right. `audit` numbers the audit's answers."""
    held_out, unlabelled = held_out_probabilities(evidence, audit)
    right = held_out.argmax(axis=1) == evidence.labels.values[audit]
    scale = CALIBRATED if isinstance(evidence.model, Bayes) else UNCALIBRATED
    return share_right(right, held_out.max(axis=1), unlabelled.max(axis=1), len(evidence.pool), scale)


def held_out_probabilities(evidence: Evidence, audit: Array) -> tuple[Array, Array]:
    """Class probabilities for the audit nodes, each without its own answer, and for the unlabelled sample."""
    if isinstance(evidence.model, Bayes):
        fit = evidence.fit
        return fit.calibrated(evidence.left_out(fit.targets)[audit]), fit.probabilities(evidence.sample)
    own = evidence.model.fit(evidence.graph, evidence.labels, evidence.seed)
    return evidence.refitted(audit), own.probabilities(evidence.sample)


def share_right(
    right: Array, confidence: Array, sampled: Array, population: int, scale: float = CALIBRATED
) -> Estimate:
    """The posterior of the share right among `population` nodes, whose confidences are like `sampled`."""
    shares = _histogram(sampled) / len(sampled)
    centre = float(shares @ _STEPS)
    boast = max(centre - CREDIBLE, 0)
    logits = centre + SHIFT_MEAN - boast / 2 + _SHIFTS[:, None, None] + _SLOPES[:, None] * (_STEPS - centre)
    log_right = -np.log1p(np.exp(-logits))
    log_weight = log_right @ _histogram(confidence) - logits @ _histogram(confidence[~right])
    log_weight *= INDEPENDENCE
    log_weight -= (
        (SHIFT_DEGREES + 1) / 2 * np.log1p((_SHIFTS[:, None] / (scale + boast / 2)) ** 2 / SHIFT_DEGREES)
    )
    log_weight -= ((_SLOPES - SLOPE_MEAN) / SLOPE_SD) ** 2 / 2
    weight = (np.exp(log_weight - log_weight.max()) * np.gradient(_SHIFTS)[:, None]).ravel()

    chance = np.exp(log_right).reshape(len(weight), -1)
    rng = np.random.default_rng(0)
    drawn = rng.choice(len(weight), 8_000, p=weight / weight.sum())
    mean = (chance @ shares)[drawn]
    between = ((chance**2 @ shares)[drawn] - mean**2).clip(min=0)
    # The sample stands for the population only roughly, and each node is right or wrong, not right in part.
    sampling = np.sqrt(between * (1 / len(sampled) - 1 / population)) * rng.standard_normal(len(drawn))
    outcomes = rng.binomial(population, (mean + sampling).clip(0, 1)) / population
    low, high = np.sort(outcomes)[(len(outcomes) * np.array([1 - LEVEL, 1 + LEVEL]) / 2).astype(int)]
    high = 1 if right.all() else high  # an audit without a miss cannot rule out that there is none
    estimate = float(mean.mean())
    return Estimate(estimate, min(float(low), estimate), max(float(high), estimate), len(right))


def _histogram(confidence: Array) -> Array:
    clipped = confidence.astype(float).clip(1e-6, 1 - 1e-6)
    steps = np.interp(np.log(clipped / (1 - clipped)), _STEPS, np.arange(len(_STEPS)))
    return np.bincount(steps.round().astype(int), minlength=len(_STEPS))


def error(evidence: Evidence, audit: Array) -> Estimate:
    """In regression: the mean absolute error on the unlabelled nodes, in the answers' own unit."""
    if isinstance(evidence.model, Bayes):
        predicted = evidence.in_units(evidence.left_out(evidence.fit.targets)[audit])
    else:
        predicted = evidence.refitted(audit)[:, 0]
    return mean_size(np.abs(predicted - evidence.labels.values[audit]), len(evidence.pool))


def mean_size(errors: Array, population: int) -> Estimate:
    """Student's interval on the log scale, since the sizes of errors are skewed."""
    n, mean = len(errors), float(errors.mean())
    quantile = 1.645 + 1.52 / (n - 1) + 1.7 / (n - 1) ** 2  # Student's 95th percentile, to 0.3%
    factor = float(np.exp(quantile * errors.std(ddof=1) / (mean or 1) * np.sqrt(1 / n + 1 / population)))
    return Estimate(mean, mean / factor, mean * factor, n)
