"""What a strategy is given, and what it must give back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol, runtime_checkable

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.models import Labels
from whichnode.models.bayes import BayesFit


@dataclass(frozen=True)
class Pool:
    """The nodes that may be asked about: the sorted `candidates` (None for all) less the sorted `closed`."""

    n_nodes: int
    candidates: Array | None
    closed: Array

    @cached_property
    def _gaps(self) -> Array:
        """Where the closed nodes stand among the candidates."""
        if self.candidates is None:
            return self.closed
        return np.searchsorted(self.candidates, self.closed[_among(self.candidates, self.closed)])

    def __len__(self) -> int:
        return (self.n_nodes if self.candidates is None else len(self.candidates)) - len(self._gaps)

    def holds(self, nodes: Array) -> Array:
        """Whether each of the nodes is in the pool."""
        allowed = (
            (nodes >= 0) & (nodes < self.n_nodes)
            if self.candidates is None
            else _among(self.candidates, nodes)
        )
        return np.asarray(allowed & ~_among(self.closed, nodes))

    @cached_property
    def nodes(self) -> Array:
        """All of them, in graph order."""
        return self._at(np.arange(len(self)))

    @property
    def mask(self) -> Array:
        """Whether each node of the graph is among them."""
        mask = np.full(self.n_nodes, self.candidates is None)
        if self.candidates is not None:
            mask[self.candidates] = True
        mask[self.closed] = False
        return mask

    def sample(self, size: int, rng: np.random.Generator) -> Array:
        """Up to `size` of them in random order, in time that does not grow with the graph."""
        return self._at(rng.choice(len(self), min(size, len(self)), replace=False))

    def _at(self, ranks: Array) -> Array:
        ranks = ranks + np.searchsorted(self._gaps - np.arange(len(self._gaps)), ranks, side="right")
        return ranks if self.candidates is None else self.candidates[ranks]


def _among(ordered: Array, nodes: Array) -> Array:
    return np.asarray(np.searchsorted(ordered, nodes, side="right") > np.searchsorted(ordered, nodes))


@dataclass(frozen=True)
class Round:
    """All that a strategy may know when it chooses. Nodes are positions in the graph.

    Attributes:
        pending: Nodes that others are labelling now. They are outside the pool.
        probabilities: The model's class probabilities for the given nodes; it is trained on first use.
            With fewer than two classes seen there is one column of ones.
        default_fit: Gives the default model's fit to the labels, which the learner makes once.
        seed: The learner's seed, the same in every round.
        rng: Seeded by the seed and the number of answers, so that asking twice gives the same batch.
        ruled_out: For each open node that drew a "no" and has a class left, the classes that it is not.
        n_unseen: How many declared classes have not turned up yet.
    """

    graph: Graph
    labels: Labels
    pool: Pool
    pending: Array
    probabilities: Callable[[Array], Array]
    default_fit: Callable[[], BayesFit]
    seed: int
    rng: np.random.Generator
    ruled_out: Mapping[int, list[int]] = field(default_factory=dict)
    n_unseen: int = 0

    @property
    def taken(self) -> Array:
        """The labelled nodes, then the pending ones."""
        return np.concatenate([self.labels.nodes, self.pending])

    def after(self, batch: Array) -> "Round":
        """The round in which these nodes are pending too."""
        pool = replace(self.pool, closed=np.sort(np.concatenate([self.pool.closed, batch])))
        return replace(self, pool=pool, pending=np.concatenate([self.pending, batch]))


@runtime_checkable
class Strategy(Protocol):
    """Chooses nodes. It may also have:

    - `model`, the name of its own model ("bayes" otherwise);
    - `needs_classes = True`, if it can do neither regression nor tags;
    - `teaches = True`, to train any other classifier on the default model's predictions too;
    - `teach(round) -> Labels`, to weigh the answers before the model is trained on them.
    """

    def select(self, round: Round, size: int) -> Array:
        """`size` distinct nodes of the pool, best first. The pool holds at least that many."""


def checked_batch(strategy: Strategy, round: Round, size: int) -> Array:
    """The strategy's batch, or an error that says how it breaks the contract."""
    batch = np.asarray(strategy.select(round, size))
    if batch.shape != (size,):
        fault = f"an array of shape {batch.shape}"
    elif batch.dtype.kind not in "iu":
        fault = f"values of type {batch.dtype}"
    elif len(set(batch.tolist())) < size:
        fault = "a node twice"
    elif not (held := round.pool.holds(batch)).all():
        fault = f"position {batch[held.argmin()]}, which is not in the pool"
    else:
        return batch
    raise InputError(
        f"{type(strategy).__name__}.select returned {fault}. "
        f"It must return {size} distinct positions from round.pool."
    )
