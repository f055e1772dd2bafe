"""What the later half of the strategy's picks bought: the learner beside itself without them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.assess.snapshot import Snapshot

HORIZON = 20  # labels
FEWEST_A_CLASS = 5
DECAY = 0.5  # the error that more labels can remove falls as their number to this power


@dataclass(frozen=True)
class Progress:
    """
    Attributes:
        gain: What the next labels are likely to add to the accuracy, or the share of the error they remove.
        effect: That in words, with {} for its size in hundredths.
        learning: The classes that are still being learnt.
    """

    gain: float
    effect: str
    learning: list[Any] = field(default_factory=list)


def later_picks(snapshot: Snapshot) -> Array:
    """Their numbers in the labels."""
    picks = np.flatnonzero(snapshot.labels.picks)
    return picks[len(picks) // 2 :]


def carried_on(bought: float, snapshot: Snapshot) -> float:
    """What the next labels will buy, along a power law."""
    now = len(snapshot.labels)
    then, ahead = now - len(later_picks(snapshot)), now + min(HORIZON, snapshot.askable)
    return float(bought * (now**-DECAY - ahead**-DECAY) / (then**-DECAY - now**-DECAY))
