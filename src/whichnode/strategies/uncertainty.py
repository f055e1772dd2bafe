"""The nodes that the model is least sure of (Settles 2009, "Active Learning Literature Survey", section 3.1).

Until two classes have been seen all scores tie, and the picks are random.
"""

import numpy as np

from whichnode.arrays import Array, margin
from whichnode.strategies.base import Round
from whichnode.strategies.parts.picking import best


class Entropy:
    model, needs_classes = "sgc", True

    def select(self, round: Round, size: int) -> Array:
        return best(round, entropy(round.probabilities(round.pool.nodes)), size)


class Margin:
    model, needs_classes = "sgc", True

    def select(self, round: Round, size: int) -> Array:
        return best(round, -margin(round.probabilities(round.pool.nodes)), size)


def entropy_terms(probabilities: Array) -> Array:
    """−p log p, which is zero at zero."""
    return np.asarray(-probabilities * np.log(np.maximum(probabilities, 1e-30)))


def entropy(probabilities: Array) -> Array:
    return np.asarray(entropy_terms(probabilities).sum(axis=1))
