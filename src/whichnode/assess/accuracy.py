"""How many of the unlabelled nodes get the right class, from a random sample of answers.

Each audit node is scored by a model that never saw its answer. That says how often the model is right
*at a given confidence*. The curve is then averaged over the confidences of the nodes that are still
unlabelled, so it does not matter that later picks have taken hard nodes out of them.
"""

from dataclasses import dataclass

import numpy as np

from whichnode.arrays import Array
from whichnode.assess.audit import INDEPENDENCE, LEVEL, AuditSample, Baseline, Estimate
from whichnode.assess.snapshot import Snapshot
from whichnode.models.bayes import Bayes

# The log-odds of being right are a line in the log-odds of the confidence. Its prior is centred on a model
# that is a little too sure of itself, with tails so heavy that the audit soon overrules it.
SHIFT_MEAN, SHIFT_DEGREES = -0.25, 3
CALIBRATED, UNCALIBRATED = 0.7, 2.5  # the scale of the shift, for the default model and for any other
CREDIBLE = 3.0  # log-odds beyond these were never tested by the picks, so the prior half believes them
SLOPE_MEAN, SLOPE_SD = 0.9, 0.3
FEWEST_DUELS = 2
OPINION = 40  # the audit answers that the model's own view of the classes' shares is worth
LEAD = 0.02  # of the baseline's misses; a model that fixes fewer is called no better
_SHIFTS = np.sinh(np.linspace(-3, 3, 301))
_SLOPES = np.linspace(0, 2, 11)
_STEPS = np.linspace(-6, 6, 49)  # of the log-odds of the confidence


@dataclass(frozen=True)
class Trials:
    """Whether each of some guesses was right, how sure it was, and how much it counts."""

    right: Array
    confidence: Array
    weights: Array


def accuracy(snapshot: Snapshot, audit: AuditSample) -> tuple[Estimate, Baseline]:
    """The share of the audit's population that is predicted right, and that of always one class."""
    held_out = np.vstack([snapshot.all_odds(learner, nodes) for learner, nodes in audit.folds(snapshot)])
    sampled = snapshot.all_odds(snapshot.learner, snapshot.sample(pool=audit.population))
    truth, size = snapshot.labels.values[audit.numbers], len(audit.population)
    is_default = isinstance(snapshot.learner.model, Bayes) and not snapshot.learner.hinting
    scale = CALIBRATED if is_default else UNCALIBRATED

    guesses = Trials(held_out.argmax(axis=1) == truth, held_out.max(axis=1), audit.weights)
    found = share_right(guesses, sampled.max(axis=1), size, scale)

    shares = np.bincount(truth, audit.weights, sampled.shape[1]) + OPINION * sampled.mean(axis=0)
    commonest = int(shares.argmax())
    constant = Trials(truth == commonest, held_out[:, commonest], audit.weights)
    plain = share_right(constant, sampled[:, commonest], size, scale).estimate
    wins = _wins(commonest, held_out, truth, audit.weights, sampled, scale)
    beaten = found.estimate > plain and bool(wins)
    behind = beaten or wins is None or found.estimate - plain > LEAD * (1 - plain)
    return found, Baseline(snapshot.modelled[commonest], plain, beaten, behind)


def _wins(
    rival: int, held_out: Array, truth: Array, weights: Array, sampled: Array, scale: float
) -> bool | None:
    """Whether the model is credibly right more often than the rival class, where it names another.

    None if the audit holds too few such nodes to tell, as it does of a rare class.
    """

    def against_rival(odds: Array) -> Array:
        """Capped, or the prior's doubt of a boast would make the surest model the least credible."""
        return np.asarray(
            np.minimum(1 / (1 + odds[:, rival] / odds.max(axis=1)), 1 / (1 + np.exp(-CREDIBLE)))
        )

    disputed, guessed = sampled[sampled.argmax(axis=1) != rival], held_out.argmax(axis=1)
    if not len(disputed):
        return False
    decided = (guessed != rival) & ((truth == guessed) | (truth == rival))
    if decided.sum() < FEWEST_DUELS:
        return None
    duels = Trials(truth[decided] != rival, against_rival(held_out[decided]), weights[decided])
    means, _ = _posterior(duels, against_rival(disputed), scale)
    return bool(np.quantile(means, (1 - LEVEL) / 2) > 0.5)


def share_right(trials: Trials, sampled: Array, population: int, scale: float = CALIBRATED) -> Estimate:
    """The posterior of the share right among `population` nodes, whose confidences are like `sampled`."""
    means, between = _posterior(trials, sampled, scale)
    rng = np.random.default_rng(1)
    # The sample stands for the population only roughly, and each node is right or wrong, not right in part.
    sampling = np.sqrt(between * (1 / len(sampled) - 1 / population)) * rng.standard_normal(len(means))
    outcomes = rng.binomial(population, (means + sampling).clip(0, 1)) / population
    low, high = np.sort(outcomes)[(len(outcomes) * np.array([1 - LEVEL, 1 + LEVEL]) / 2).astype(int)]
    high = 1 if trials.right.all() else high  # an audit without a miss cannot rule out that there is none
    estimate = float(means.mean())
    return Estimate(estimate, min(float(low), estimate), max(float(high), estimate), len(trials.right))


def _posterior(trials: Trials, sampled: Array, scale: float) -> tuple[Array, Array]:
    """Draws of the chance of being right: its mean over the sampled nodes, and its variance between them."""
    shares = _histogram(sampled, np.full(len(sampled), 1 / len(sampled)))
    centre = float(shares @ _STEPS)
    boast = max(centre - CREDIBLE, 0)
    logits = centre + SHIFT_MEAN - boast / 2 + _SHIFTS[:, None, None] + _SLOPES[:, None] * (_STEPS - centre)
    log_right = -np.log1p(np.exp(-logits))
    tried, missed = (_histogram(trials.confidence, trials.weights * part) for part in (1, ~trials.right))
    log_weight = INDEPENDENCE * (log_right @ tried - logits @ missed)
    log_weight -= (
        (SHIFT_DEGREES + 1) / 2 * np.log1p((_SHIFTS[:, None] / (scale + boast / 2)) ** 2 / SHIFT_DEGREES)
    )
    log_weight -= ((_SLOPES - SLOPE_MEAN) / SLOPE_SD) ** 2 / 2
    weight = (np.exp(log_weight - log_weight.max()) * np.gradient(_SHIFTS)[:, None]).ravel()

    chance = np.exp(log_right).reshape(len(weight), -1)
    drawn = np.random.default_rng(0).choice(len(weight), 8_000, p=weight / weight.sum())
    means = (chance @ shares)[drawn]
    return means, ((chance**2 @ shares)[drawn] - means**2).clip(min=0)


def _histogram(confidence: Array, weights: Array) -> Array:
    clipped = confidence.astype(float).clip(1e-6, 1 - 1e-6)
    steps = np.interp(np.log(clipped / (1 - clipped)), _STEPS, np.arange(len(_STEPS)))
    return np.bincount(steps.round().astype(int), weights, len(_STEPS))
