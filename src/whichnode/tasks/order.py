"""An order for answers that came in none worth keeping, such as a file sorted by class."""

import numpy as np

from whichnode.arrays import Array


def fixed_order(nodes: Array, picked: Array, longer_than: int = 0) -> Array:
    """Picks keep their places. Each long enough run of other answers is shuffled by its nodes alone."""
    runs = np.cumsum(picked | np.roll(picked, 1))
    shuffled = np.bincount(runs)[runs] > longer_than
    return np.lexsort((scrambled(nodes) * shuffled, runs))


def scrambled(nodes: Array) -> Array:
    """Distinct numbers for distinct nodes, which keep no trace of their order."""
    odd = np.uint64(0x9E3779B97F4A7C15)
    keys = nodes.astype(np.uint64) * odd
    return np.asarray((keys ^ (keys >> np.uint64(32))) * odd)
