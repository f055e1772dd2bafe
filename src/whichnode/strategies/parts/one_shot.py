"""Strategies that plan all their picks at once, from the graph alone."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from whichnode.arrays import Array
from whichnode.models import Labels
from whichnode.models.options import check_counts
from whichnode.strategies.base import Round

CANDIDATES = 20_000  # in a larger pool, a centre's nearest node is sought among this many


@dataclass(frozen=True, kw_only=True)
class OneShot(ABC):
    """With a `budget`, one plan of that many nodes is handed out in order, as the papers do.

    Without one, or once it is spent, each batch is planned around the labels in hand.
    """

    model: ClassVar[str] = "sgc"
    budget: int | None = None

    def __post_init__(self) -> None:
        check_counts(budget=self.budget)

    @abstractmethod
    def plan(self, round: Round, size: int) -> Array:
        """`size` nodes of the pool that complement `round.taken`, the most useful first."""

    def select(self, round: Round, size: int) -> Array:
        if self.budget is None:
            return self.plan(round, size)
        planned = self._whole_plan(round, self.budget)
        planned = planned[round.pool.holds(planned)][:size]
        if len(planned) == size:
            return planned
        pool = replace(round.pool, closed=np.union1d(round.pool.closed, planned))
        rest = replace(round, pool=pool, pending=np.concatenate([round.pending, planned]))
        return np.concatenate([planned, self.plan(rest, size - len(planned))])

    def _whole_plan(self, round: Round, budget: int) -> Array:
        none, candidates = np.empty(0, np.int64), round.pool.candidates
        pool, rng = replace(round.pool, closed=none), np.random.default_rng(round.seed)
        start = replace(round, labels=Labels(none, none, 0), pool=pool, pending=none, rng=rng)
        digest = "all" if candidates is None else hashlib.sha256(candidates.tobytes()).hexdigest()
        return round.graph.cache.get(
            f"plan {self!r} {round.seed} {digest}", lambda: self.plan(start, min(budget, len(pool)))
        )
