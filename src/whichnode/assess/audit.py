"""A random sample of answers, and the unlabelled nodes that it stands for."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.assess.snapshot import Snapshot, unlabelled
from whichnode.errors import InputError
from whichnode.graph import Id
from whichnode.learner import Learner
from whichnode.strategies import Pool
from whichnode.tasks.order import scrambled

LEVEL = 0.9
FEWEST = 5  # with fewer audit answers, a figure would be little but the model's opinion of itself
# Audit answers train the model that scores the others, and steer later picks, so each counts for less.
INDEPENDENCE = 0.8
UNEQUAL = 0.8  # and for less again if some nodes came later, since those may be of another kind
FOLDS = 10  # a fold holds out at most one in so many of all answers


@dataclass(frozen=True)
class Estimate:
    """A figure with its 90% interval, and the number of audit answers behind it."""

    estimate: float
    low: float
    high: float
    audited: int

    @classmethod
    def of(cls, draws: Array, audited: int) -> "Estimate":
        """From draws of a posterior."""
        levels = 0.5, (1 - LEVEL) / 2, (1 + LEVEL) / 2
        middle, low, high = np.quantile(draws, levels, method="inverted_cdf").tolist()
        return cls(middle, low, high, audited)

    @property
    def interval(self) -> dict[str, float]:
        return {"estimate": self.estimate, "low": self.low, "high": self.high}


@dataclass(frozen=True)
class Baseline:
    """How well one label for all nodes would do.

    Attributes:
        label: The commonest class, or in regression the median.
        estimate: Its accuracy, or its mean absolute error.
        beaten: Whether the model is credibly better.
        behind: Whether the model may be better: by its estimate, or because the audit cannot tell.
    """

    label: Any
    estimate: float
    beaten: bool
    behind: bool


def draw_audit(learner: Learner, n: int, *, pending: Iterable[Id] = ()) -> list[Id]:
    """The ids of `n` unlabelled candidates drawn at random, none of them among `pending`."""
    pool = unlabelled(learner, learner.graph.ids.positions(pending).tolist())
    return learner.graph.ids.at(pool.sample(n, audit_stream(learner, n, pool)))


def audit_stream(learner: Learner, n: int, pool: Pool) -> np.random.Generator:
    """Random numbers for an audit of `n`, which no strategy draws from."""
    if not isinstance(n, int | np.integer) or n < 0:
        raise InputError(f"Audit a whole number of nodes, 0 or more, not {n!r}.")
    return np.random.default_rng([learner.seed, len(pool), 1])


@dataclass(frozen=True)
class AuditSample:
    """
    Attributes:
        numbers: Where its answers stand in the learner's labels.
        weights: How many answers of a uniform sample each is worth.
        population: The unlabelled nodes that it stands for.
    """

    numbers: Array
    weights: Array
    population: Pool

    @classmethod
    def of(cls, snapshot: Snapshot, drawn: Array, chances: Array | None) -> "AuditSample":
        nodes, pool = snapshot.labels.nodes, snapshot.pool
        numbers = np.flatnonzero(np.isin(nodes, drawn))
        numbers = numbers[np.argsort(scrambled(nodes[numbers]))]  # or a fold might be one region of the graph
        if chances is None:
            return cls(numbers, np.ones(len(numbers)), pool)
        chances = _checked(chances, pool.n_nodes)
        reached = chances >= _least_chance(chances[pool.nodes], len(numbers))
        numbers, claimed = numbers[reached[nodes[numbers]]], pool.nodes[reached[pool.nodes]]
        return cls(
            numbers, _weights(chances[nodes[numbers]], chances[claimed]), replace(pool, candidates=claimed)
        )

    def joined(self, snapshot: Snapshot, scored: Mapping[int, float]) -> "AuditSample":
        """With the answers of audits by score, {position: chance at each draw}, for all unlabelled nodes.

        Its own answers are left out if they stand for only some of those.
        """
        nodes, pool = snapshot.labels.nodes, snapshot.pool
        own = slice(None if len(self.population) == len(pool) else 0)
        numbers = np.setdiff1d(np.flatnonzero(np.isin(nodes, list(scored))), self.numbers)
        chances = np.array([scored[node] for node in nodes[numbers].tolist()], float)
        if not ((chances > 0) & (chances <= 1)).all():
            raise InputError("The chance of a node that was drawn by score lies above 0 and at most at 1.")
        numbers = np.concatenate([self.numbers[own], numbers])
        uniform = self.weights[own] * len(self) / (self.weights.sum() or 1)
        weights = np.concatenate([uniform, 1 / (chances * max(len(pool), 1))])
        order = np.argsort(scrambled(nodes[numbers]))
        return AuditSample(numbers[order], weights[order], pool)

    def __len__(self) -> int:
        return len(self.numbers)

    def folds(self, snapshot: Snapshot) -> Iterator[tuple[Learner, Array]]:
        """The audit's nodes in turn, a few at a time, each time with a learner that knows none of them."""
        for fold in np.array_split(self.numbers, ceil(FOLDS * len(self) / max(len(snapshot.labels), FOLDS))):
            yield snapshot.without(fold), snapshot.labels.nodes[fold]


def _checked(chances: Array, n_nodes: int) -> Array:
    chances = np.asarray(chances, float)
    if chances.shape != (n_nodes,) or not (np.isfinite(chances) & (chances >= 0)).all():
        raise InputError(f"Give a chance, finite and not negative, for each of the {n_nodes:,} nodes.")
    return chances


def _least_chance(chances: Array, answers: int) -> float:
    """Below this chance, one answer would have to speak for more nodes than it may in the smallest audit."""
    if not chances.any():
        return float(np.finfo(float).tiny)
    positive = chances[chances > 0]
    return float(positive.min() if answers < FEWEST else positive.mean() * (FEWEST - 1e-6) / answers)


def _weights(drawn: Array, population: Array) -> Array:
    """1 / chance, scaled to Kish's effective size: that of these draws, or that of the design if less."""
    if not len(drawn) or not len(population):
        return np.ones(len(drawn))
    shares = 1 / drawn / (1 / drawn).sum()
    by_design = len(drawn) / (population.mean() * (1 / population).mean())
    return np.asarray(shares * min(1 / (shares @ shares), by_design) * (UNEQUAL if np.ptp(population) else 1))
