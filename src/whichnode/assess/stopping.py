"""What the next labels are likely to buy, and whether classes are still to be found."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.assess.evidence import Evidence
from whichnode.bayes.posterior import Posterior

HORIZON = 20  # labels
WORTH = 0.003  # the least gain from that many labels that is worth their while
LIKELY = 0.25  # the chance of a new class from which labelling should go on
EARLIEST, EARLIEST_A_CLASS = 40, 5  # fewer answers show too little of the learning curve to stop on

RECENT = 0.5  # the part of the answers whose gain is carried forward
DECAY = 0.5  # the error that more labels can remove falls as their number to this power


@dataclass(frozen=True)
class Advice:
    """Whether to go on labelling.

    Attributes:
        gain: What 20 more labels are likely to add to the accuracy (0.01 is one point), or in regression
            the share of the error they are likely to remove. None while it is too early to say.
        new_class_chance: The chance that they hold a class not seen so far. None in regression.
        unseen: The declared classes that no answer has yet.
        reason: All this in a sentence or two.
    """

    stop: bool
    gain: float | None
    new_class_chance: float | None
    unseen: list[Any]
    reason: str


def advise(evidence: Evidence, unseen: list[Any], worth: float = WORTH) -> Advice:
    labels = evidence.labels
    chance = None if labels.regression else new_class_chance(labels.values, len(unseen))
    if evidence.askable == 0:
        return Advice(True, None, None, unseen, "No node is left to ask about.")
    if len(labels) == 0:
        return Advice(False, None, chance, unseen, "Start labelling: there are no answers yet.")
    if labels.values.min() == labels.values.max():
        same = "the same" if labels.regression else "of one class"
        return Advice(False, None, chance, unseen, f"Keep labelling: all answers so far are {same}.")
    if len(labels) < HORIZON:
        reason = f"Keep labelling: it takes {HORIZON} answers to tell what more would buy."
        return Advice(False, None, chance, unseen, reason)

    gain = next_gain(evidence)
    early = len(labels) < max(EARLIEST, EARLIEST_A_CLASS * labels.n_classes)
    hidden = chance is not None and chance >= LIKELY
    stop = gain < worth and not early and not hidden
    size = f"about {100 * gain:.1f}" if gain >= 0.001 else "less than 0.1"
    effect = f"cut the error by {size}%" if labels.regression else f"add {size} points of accuracy"
    reason = f"{'You can stop' if stop else 'Keep labelling'}: {HORIZON} more labels are likely to {effect}"
    reason += ", but it is early to rely on that." if early and gain < worth else "."
    if chance is not None:
        reason += f" A class not seen so far is {'still likely' if hidden else 'unlikely'} among them."
    if unseen:
        reason += f" No answer yet is {', '.join(map(repr, unseen[:5]))}{', …' if unseen[5:] else '.'}"
    return Advice(stop, gain, chance, unseen, reason)


def next_gain(evidence: Evidence) -> float:
    """What the latest answers bought, by the current model's own odds, carried along a power law."""
    now = len(evidence.labels)
    then = round(now * (1 - RECENT))
    fit, rows = evidence.fit, evidence.sample_rows
    scores = rows @ fit.posterior.mean(fit.targets).astype(rows.dtype)
    earlier = rows @ Posterior(evidence.rows[:then], fit.noise).mean(fit.targets[:then]).astype(rows.dtype)
    if evidence.labels.regression:
        # The squared error falls by the square of the move, and its root by half as large a share.
        spread = fit.moments(evidence.sample[:500])[1] / evidence.labels.values.std()
        bought = ((scores - earlier) ** 2).mean() / (spread**2).mean() / 2
    else:
        odds = fit.calibrated(scores)
        bought = (odds.max(axis=1) - odds[np.arange(len(odds)), fit.balanced(earlier).argmax(axis=1)]).mean()
    ahead = now + min(HORIZON, evidence.askable)
    return float(bought * (now**-DECAY - ahead**-DECAY) / (then**-DECAY - now**-DECAY))


def new_class_chance(values: Array, declared_unseen: int = 0) -> float:
    """The chance that the next 20 answers hold a new class.

    Good and Turing take its rate from the classes seen once. A strategy soon finds more of a new class, so
    classes first seen in the later half of the answers count too, as do those declared and not yet seen.
    """
    _, first, counts = np.unique(values, return_index=True, return_counts=True)
    fresh = np.count_nonzero((counts == 1) | (first >= len(values) / 2))
    rate = (fresh + declared_unseen + 0.25) / (len(values) + 1)
    return float(1 - np.exp(-HORIZON * rate))
