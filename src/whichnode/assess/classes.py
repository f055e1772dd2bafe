"""For one class a node: what the picks bought, and which answers look wrong."""

import numpy as np

from whichnode.arrays import Array
from whichnode.assess.progress import FEWEST_A_CLASS, Progress, carried_on, later_picks
from whichnode.assess.snapshot import Snapshot
from whichnode.assess.suspects import MISTAKES, PASSES
from whichnode.models.bayes import ClassFit

# With c classes, one with under RARE / c² of the nodes hardly moves the accuracy, and is watched apart.
RARE = 0.5
# The part of a class's F1 that the later picks must have brought for it to be still being learnt.
RISING, RISING_IF_RARE = 0.75, 0.05
COMMON, POWER = 0.3, 3  # mistakes into a class under this part of the true one's size fall off as this power


def progress(snapshot: Snapshot) -> Progress:
    """Both learners are judged by today's probabilities."""
    later, sample = later_picks(snapshot), snapshot.sample()
    earlier, labels, odds = snapshot.without(later), snapshot.labels, snapshot.sample_odds
    now, then = odds.argmax(axis=1), snapshot.odds(earlier, sample).argmax(axis=1)
    right_now, right_then = (odds[np.arange(len(odds)), guess] for guess in (now, then))
    answered_then = labels.values.copy()
    answered_then[later] = snapshot.odds(earlier, labels.nodes[later]).argmax(axis=1)

    def tally(answered: Array, predicted: Array, right: Array) -> tuple[Array, Array]:
        """For each class, the nodes of the whole graph that are given it, and those rightly so."""
        each, c = len(snapshot.pool) / len(sample), labels.n_classes
        given = np.bincount(answered, minlength=c) + each * np.bincount(predicted, minlength=c)
        hits = np.bincount(answered, answered == labels.values, c) + each * np.bincount(predicted, right, c)
        return given, hits

    given, hits = tally(labels.values, now, right_now)
    given_then, hits_then = tally(answered_then, then, right_then)
    # F1 counts only the members found so far: the probabilities say little of the rest.
    rise = 1 - (hits_then / (hits + given_then)) / (hits / (hits + given))
    rare = given / given.sum() < RARE / labels.n_classes**2
    few = np.bincount(labels.values) < FEWEST_A_CLASS
    learning = np.flatnonzero(np.where(rare, (rise > RISING_IF_RARE) | few, rise > RISING))
    gain = carried_on(float((right_now - right_then).mean()), snapshot)
    return Progress(gain, "add {} points of accuracy", [snapshot.classes[number] for number in learning])


def mistakes(snapshot: Snapshot) -> tuple[Array, Array]:
    """A mistake names another class at random. Each pass judges by what the last made of the others."""
    fit = snapshot.fit(ClassFit)
    given = np.eye(fit.width)[snapshot.labels.values]
    likelihood = np.where(given == 1, 1 - MISTAKES, _mistake_rates(snapshot)[snapshot.labels.values])
    believed = given
    for _ in range(PASSES):
        # 1 − leverage is the noise's share of the predictive variance: a lone node's scores count for less.
        certainty = (1 - snapshot.default.leverage) / (1 - snapshot.default.leverage).mean()
        odds = fit.calibrated(snapshot.default.scores(fit.targets + believed - given) * certainty[:, None])
        truth = odds * likelihood
        truth /= truth.sum(axis=1, keepdims=True)
        believed = (believed + truth) / 2
    return (truth * (1 - given)).sum(axis=1), odds.argmax(axis=1)


def _mistake_rates(snapshot: Snapshot) -> Array:
    """The chance of each answer (row) for a node of each other class (column).

    Mistakes from a common class into a rare one are taken to be few, or they would outnumber its members.
    """
    fit, sample = snapshot.fit(ClassFit), snapshot.sample()
    predicted = fit.probabilities(sample).argmax(axis=1)
    each = len(snapshot.pool) / max(len(sample), 1)
    sizes = np.bincount(fit.labels.values, minlength=fit.width).clip(min=1) + each * np.bincount(
        predicted, minlength=fit.width
    )
    rarity = (sizes[:, None] / (COMMON * sizes)) ** POWER
    return np.asarray(MISTAKES * np.minimum(1 / (fit.labels.n_classes - 1), rarity))
