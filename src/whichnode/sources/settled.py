"""The answers that sources are fitted to. They change seldom, since a fit costs many rounds' time."""

import numpy as np

from whichnode.arrays import Array
from whichnode.tasks import Labels
from whichnode.tasks.order import scrambled

FEWEST = 128
LAG = 5  # a step is the largest power of two within this part of the answers
SHORTEST_STEP = 32
NODES_AN_ANSWER = 2_000  # a fit guesses for every node, so a larger graph waits for more answers


def settled(labels: Labels, n_nodes: int) -> Array:
    """Their numbers in the labels, in an order that depends on their nodes alone.

    They are the imports, and the oldest picks and other answers in whole steps. Those two are counted apart,
    so that an assessment that leaves out the later picks finds the same answers settled from round to round.
    """
    if len(labels) < max(FEWEST, n_nodes / NODES_AN_ANSWER) or labels.weights is not None:
        return np.empty(0, np.int64)
    step = 2 ** int(np.log2(max(len(labels) / LAG, SHORTEST_STEP, n_nodes / NODES_AN_ANSWER)))
    turns = np.zeros(len(labels), int) if labels.turns is None else labels.turns
    groups = [np.flatnonzero(turns == 0)]
    for kind in labels.picks, ~labels.picks:
        numbers = np.flatnonzero(kind & (turns > 0))
        groups.append(numbers[np.argsort(turns[numbers])][: len(numbers) // step * step])
    numbers = np.concatenate(groups)
    return np.asarray(numbers[np.argsort(scrambled(labels.keys[numbers]))])
