"""What the later half of the strategy's picks bought: the learner beside itself without them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.assess.evidence import SMALL_SAMPLE, Evidence

HORIZON = 20  # labels
DECAY = 0.5  # the error that more labels can remove falls as their number to this power

# With c classes, one with under RARE / c² of the nodes hardly moves the accuracy, and is watched apart.
RARE = 0.5
FEWEST_A_CLASS = 5
# The part of a class's F1 that the later picks must have brought for it to be still being learnt.
RISING, RISING_IF_RARE = 0.75, 0.05


@dataclass(frozen=True)
class Progress:
    """
    Attributes:
        gain: What the next labels are likely to add to the accuracy, or the share of the error they remove.
        learning: The classes that are still being learnt.
    """

    gain: float
    learning: list[Any] = field(default_factory=list)


def later_picks(evidence: Evidence) -> Array:
    """Their numbers in the labels."""
    picks = np.flatnonzero(evidence.labels.picks)
    return picks[len(picks) // 2 :]


def in_classes(evidence: Evidence) -> Progress:
    """Both learners are judged by today's probabilities."""
    later, sample = later_picks(evidence), evidence.sample()
    earlier, labels, odds = evidence.without(later), evidence.labels, evidence.sample_odds
    now, then = odds.argmax(axis=1), evidence.odds(earlier, sample).argmax(axis=1)
    right_now, right_then = (odds[np.arange(len(odds)), guess] for guess in (now, then))
    answered_then = labels.values.copy()
    answered_then[later] = evidence.odds(earlier, labels.nodes[later]).argmax(axis=1)

    def tally(answered: Array, predicted: Array, right: Array) -> tuple[Array, Array]:
        """For each class, the nodes of the whole graph that are given it, and those rightly so."""
        each, c = len(evidence.pool) / len(sample), labels.n_classes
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
    gain = _carried_on(float((right_now - right_then).mean()), evidence)
    return Progress(gain, [evidence.classes[number] for number in learning])


def in_quantities(evidence: Evidence) -> Progress:
    """The squared error falls by the square of the move, and its root by half as large a share."""
    sample = evidence.sample(SMALL_SAMPLE)
    now, spread = evidence.learner.moments(sample)
    then, _ = evidence.without(later_picks(evidence)).moments(sample)
    moves = np.abs(now - then) / np.maximum(spread, np.abs(now - then)).clip(min=1e-300)
    return Progress(_carried_on(float((moves**2).mean() / 2), evidence))


def _carried_on(bought: float, evidence: Evidence) -> float:
    """What the next labels will buy, along a power law."""
    now = len(evidence.labels)
    then, ahead = now - len(later_picks(evidence)), now + min(HORIZON, evidence.askable)
    return float(bought * (now**-DECAY - ahead**-DECAY) / (then**-DECAY - now**-DECAY))
