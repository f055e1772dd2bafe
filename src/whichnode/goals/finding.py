"""Finding the members of one class with few reviews. docs/finding.md has the method."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.bayes.lookahead import LookAhead, greedy_batch
from whichnode.bayes.posterior import Posterior
from whichnode.models.bayes.members import Members
from whichnode.strategies import Round
from whichnode.strategies.parts.picking import largest
from whichnode.threads import one_blas_thread

DRY = 20  # finds in a row without a member, after which the known clusters count as used up
EXPLORING = 0.5  # the share of the picks that then look elsewhere
SAMPLE, SHORTLIST = 1500, 300


@dataclass(frozen=True)
class Find:
    """
    Attributes:
        number: The class's number in the labels; None while no member is known.
        hits: Whether each of its answered finds was a member, oldest first.
    """

    sought: Any
    number: int | None
    hits: Sequence[bool]

    def select(self, round: Round, size: int) -> Array:
        if self.number is None:
            return _unlike_the_known(round, size)
        members = Members(round.graph, round.default_fit())
        is_dry = len(self.hits) >= DRY and not any(self.hits[-DRY:])
        elsewhere = round.rng.binomial(size, EXPLORING) if is_dry or members.only_named(self.number) else 0
        likeliest = members.leading(self.number, round.pool.mask, size - elsewhere)
        return np.concatenate([likeliest, _unlike_the_known(round.after(likeliest), elsewhere)])


@one_blas_thread()
def _unlike_the_known(round: Round, size: int) -> Array:
    """The nodes of the largest variance, each given those before it. Random ones fill a large batch."""
    if not size:
        return np.empty(0, np.int64)
    fit, nodes = round.default_fit(), round.pool.sample(max(SAMPLE, size), round.rng)
    posterior = Posterior(fit.rows(round.taken), fit.noise) if len(round.pending) else fit.posterior
    shortlist = largest(posterior.variance(fit.rows(nodes[:SAMPLE])), SHORTLIST)
    rows = fit.rows(nodes[shortlist])
    ahead = LookAhead(posterior, rows, rows[:0], fit.noise)
    picks = shortlist[greedy_batch(lambda: ahead.spread, ahead.observe, min(size, len(shortlist)))]
    return np.concatenate([nodes[picks], np.delete(nodes, picks)])[:size]
