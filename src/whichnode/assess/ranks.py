"""How many members of a class there are at each depth of the ranking of the unlabelled nodes."""

from dataclasses import dataclass

import numpy as np

from whichnode.arrays import Array
from whichnode.bayes.falling import WIDTH, falling_rates

MARGIN = 10  # ranks added at both ends, so that the outermost bins hold a few nodes
WORTH = 0.9  # of an audit answer, since it also trains the model that ranks the others


@dataclass(frozen=True)
class Evidence:
    """
    Attributes:
        size: The number of unlabelled nodes. The first `predicted` of their ranking are given the class.
        ranks: Where each audit node would stand in that ranking, had it not been answered.
        members: Whether each is a member, and `weights` in proportion to 1 / its chance of being drawn.
        finds: Whether each answered find was a member, oldest first.
    """

    size: int
    predicted: int
    ranks: Array
    members: Array
    weights: Array
    finds: Array


def members_by_depth(evidence: Evidence) -> tuple[Array, Array]:
    """The last rank of each bin, and draws × bins of the number of members down to it.

    Each find stood at the top when it was asked about. So the finds, in order, make up the ranks below zero.
    """
    finds, rng = evidence.finds, np.random.default_rng(0)
    kept = len(finds) // 2  # the earlier ones were another model's, or explored
    bins = _bins(np.arange(-kept, evidence.size), evidence)
    of_finds, of_open = bins[:kept], bins[kept:]
    of_audit, count = of_open[evidence.ranks.clip(max=evidence.size - 1)], bins[-1] + 1

    # Within a bin, unequal weights count as Kish's effective number of answers.
    totals, squares = (np.bincount(of_audit, evidence.weights**power, count) for power in (1, 2))
    weights = WORTH * evidence.weights * totals[of_audit] / squares[of_audit]
    where, weights = np.concatenate([of_finds, of_audit]), np.concatenate([np.ones(kept), weights])
    hits = np.concatenate([finds[len(finds) - kept :], evidence.members])
    tried, hit = np.bincount(where, weights, count), np.bincount(where, weights * hits, count)
    edge = of_open[evidence.predicted % evidence.size] * (evidence.predicted > 0)
    rates = falling_rates(tried, hit, of_open[0], edge, rng)
    sizes = np.bincount(of_open, minlength=count)
    return sizes.cumsum(), rng.binomial(sizes, rates).cumsum(axis=1)


def _bins(ranks: Array, evidence: Evidence) -> Array:
    """Of equal width in the log-odds of the rank, with an edge at zero and one after the predicted nodes."""
    before, after = len(evidence.finds) + MARGIN, evidence.size + MARGIN
    log_odds = np.log((ranks + 0.5 + before) / before * after / (after - ranks - 0.5))
    bins = np.floor(log_odds / WIDTH).astype(int) + (ranks >= (evidence.predicted or evidence.size))
    return np.asarray(bins - bins[0])
