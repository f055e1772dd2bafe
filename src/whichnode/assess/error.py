"""How far off the predicted quantities are on the unlabelled nodes, from a random sample of answers."""

from dataclasses import replace

import numpy as np

from whichnode.arrays import Array
from whichnode.assess.audit import INDEPENDENCE, LEVEL, Audit, Baseline, Estimate
from whichnode.assess.evidence import SMALL_SAMPLE, Evidence
from whichnode.bayes.scale import Scale

EASE = 0.9, 1.1  # the most that a model's own spreads may move the figure
REPEATS = 500  # imagined audits


def error(evidence: Evidence, audit: Audit) -> tuple[Estimate, Baseline]:
    """The mean absolute error on the audit's population, and that of always one number."""
    held_out, their_spread = np.hstack([learner.moments(nodes) for learner, nodes in audit.folds(evidence)])
    sampled, spread = evidence.learner.moments(evidence.sample(SMALL_SAMPLE, audit.population))
    truth, weights, size = evidence.labels.values[audit.numbers], audit.weights, len(audit.population)
    scale = evidence.default.fit.scale
    misses = scale.scores(truth) - scale.scores(held_out)

    # Picks take hard nodes out of the population, and keep away from the audit's, so those are harder.
    doubt = np.average(their_spread * scale.slopes(held_out), weights=weights)
    ease = np.clip((spread * scale.slopes(sampled)).mean() / doubt if doubt else 1, *EASE)
    found = mean_size(ease * np.abs(truth - held_out), weights, size)
    deviation = float(np.sqrt(np.average(misses**2, weights=weights)))
    mean, tail = found.estimate, _tail_factor(scale, sampled, deviation, round(weights.sum()), size)
    found = replace(found, high=max(found.high, mean * tail))

    median = float(np.quantile(truth, 0.5, weights=weights, method="inverted_cdf"))
    plain = float(np.average(np.abs(truth - median), weights=weights))
    # On the model's scale, one huge amount does not decide the comparison.
    saved = np.abs(scale.scores(truth) - scale.scores(np.array(median))) - np.abs(misses)
    beaten = mean < plain and np.average(saved, weights=weights) > _margin(saved, weights)
    return found, Baseline(median, plain, bool(beaten), mean < plain)


def mean_size(errors: Array, weights: Array, population: int) -> Estimate:
    """Student's interval on the log scale, since the sizes of errors are skewed."""
    mean = float(np.average(errors, weights=weights))
    factor = float(np.exp(_margin(errors, weights) / (mean or 1) * np.sqrt(1 + weights.sum() / population)))
    return Estimate(mean, mean / factor, mean * factor, len(errors))


def _margin(values: Array, weights: Array) -> float:
    """Half the width of Student's interval for their mean."""
    degrees = max(INDEPENDENCE * float(weights.sum()) - 1, 1)
    quantile = 1.645 + 1.52 / degrees + 1.7 / degrees**2  # the 95th percentile, to 0.3%
    return float(quantile * np.sqrt(np.cov(values, aweights=weights, ddof=0) / degrees))


def _tail_factor(scale: Scale, predicted: Array, deviation: float, audited: int, population: int) -> float:
    """How many times an audit's error the population's may be, if misses are normal on the scale.

    Most audits of a long tail miss the few nodes that make most of the error, and show no sign of them.
    """
    rng, sizes = np.random.default_rng(0), np.clip([population, audited], 1, SMALL_SAMPLE)
    centres = rng.choice(predicted, 50_000)
    errors = np.abs(scale.values(rng.normal(scale.scores(centres), deviation)) - centres) + 1e-300
    whole, part = (rng.choice(errors, (REPEATS, size)).mean(axis=1) for size in sizes)
    return float(np.quantile(whole / part, (1 + LEVEL) / 2))
