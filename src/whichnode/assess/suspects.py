"""Answers that look wrong, given all the others."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.assess.snapshot import Snapshot

MISTAKES = 0.05  # the share of answers taken to be wrong before looking at them
PASSES = 4
FEWEST = 10


@dataclass(frozen=True)
class Suspect:
    """An answer, what the other answers suggest in its place, and the chance that it is a mistake."""

    node: Any
    label: Any
    suggested: Any
    chance: float


def suspects(
    snapshot: Snapshot, mistakes: Callable[[Snapshot], tuple[Array, Array]], spared: Array
) -> list[Suspect]:
    """The answers that the others speak against, the least believable first, but for those `spared`."""
    labels = snapshot.labels
    if len(labels) < FEWEST or snapshot.all_alike:
        return []
    chance, suggested = mistakes(snapshot)
    chance[spared] = 0
    return [
        Suspect(*snapshot.answer(each), snapshot.label(suggested[each]), float(chance[each]))
        for each in np.argsort(-chance, kind="stable").tolist()
        if chance[each] > MISTAKES and np.any(suggested[each] != labels.values[each])
    ]
