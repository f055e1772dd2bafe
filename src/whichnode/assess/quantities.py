"""For quantities: how far off the predictions are, what the picks bought, and which answers look wrong."""

from dataclasses import replace

import numpy as np
import scipy

from whichnode.arrays import Array
from whichnode.assess.audit import INDEPENDENCE, LEVEL, AuditSample, Baseline, Estimate
from whichnode.assess.progress import Progress, carried_on, later_picks
from whichnode.assess.snapshot import SMALL_SAMPLE, Snapshot
from whichnode.assess.suspects import MISTAKES, PASSES
from whichnode.bayes.scale import Scale
from whichnode.models.bayes import QuantityFit

EASE = 0.9, 1.1  # the most that a model's own spreads may move the figure
REPEATS = 500  # imagined audits


def error(snapshot: Snapshot, audit: AuditSample) -> tuple[Estimate, Baseline]:
    """The mean absolute error on the audit's population, and that of always one number."""
    held_out, their_spread = np.hstack([learner.outputs(nodes).T for learner, nodes in audit.folds(snapshot)])
    sampled, spread = snapshot.learner.outputs(snapshot.sample(SMALL_SAMPLE, audit.population)).T
    truth, weights, size = snapshot.labels.values[audit.numbers], audit.weights, len(audit.population)
    scale = snapshot.fit(QuantityFit).scale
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
    quantile = scipy.special.stdtrit(degrees, (1 + LEVEL) / 2)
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


def progress(snapshot: Snapshot) -> Progress:
    """The squared error falls by the square of the move, and its root by half as large a share."""
    sample = snapshot.sample(SMALL_SAMPLE)
    now, spread = snapshot.learner.outputs(sample).T
    then, _ = snapshot.without(later_picks(snapshot)).outputs(sample).T
    moves = np.abs(now - then) / np.maximum(spread, np.abs(now - then)).clip(min=1e-300)
    return Progress(carried_on(float((moves**2).mean() / 2), snapshot), "cut the error by {}%")


def mistakes(snapshot: Snapshot) -> tuple[Array, Array]:
    """A mistake strays from the prediction ten times as far as a sound answer does."""
    given = believed = snapshot.fit(QuantityFit).targets
    for _ in range(PASSES):
        expected = snapshot.default.scores(believed)
        surprise = np.abs(given - expected)[:, 0] * np.sqrt(1 - snapshot.default.leverage)
        surprise /= (
            1.48 * np.sort(surprise)[len(surprise) // 2] + 1e-9
        )  # a spread that mistakes cannot inflate
        chance = 1 / (1 + 10 * (1 - MISTAKES) / MISTAKES * np.exp(-0.99 * surprise**2 / 2))
        believed = (believed + given + chance[:, None] * (expected - given)) / 2
    return chance, snapshot.fit(QuantityFit).scale.values(expected[:, 0])
