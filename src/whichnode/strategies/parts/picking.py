"""From scores to a batch."""

import numpy as np

from whichnode.arrays import Array
from whichnode.strategies.base import Round


def largest(scores: Array, count: int) -> Array:
    """Where the `count` largest scores are, largest first; ties go to the earliest."""
    if count < len(scores):
        contenders = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    else:
        contenders = np.arange(len(scores))
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]


def best(round: Round, scores: Array, size: int) -> Array:
    """The pool's nodes with the largest `scores`, given in the order of `pool.nodes`. Ties fall at random."""
    order = round.rng.permutation(len(scores))
    return np.asarray(round.pool.nodes[order[largest(scores[order], size)]])


def drawn(weights: Array, size: int, rng: np.random.Generator) -> Array:
    """Distinct places, drawn in proportion to their weights; those of weight zero come last."""
    return largest(np.log(np.maximum(weights, 1e-300, dtype=float)) + rng.gumbel(size=len(weights)), size)


def shortlist(round: Round, sample: int | None, size: int) -> Array:
    """A random `sample` of the pool that is ample for a batch of `size`; with None, all of it, shuffled."""
    return round.pool.sample(len(round.pool) if sample is None else max(sample, 2 * size), round.rng)
