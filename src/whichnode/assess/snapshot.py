"""What every assessment starts from: a learner held still, and a sample of its unlabelled nodes."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from whichnode.arrays import Array, row_blocks
from whichnode.learner import Learner
from whichnode.models.bayes import BayesFit
from whichnode.models.bayes.leaving_out import LeavingOut
from whichnode.strategies import Pool
from whichnode.tasks.classification import numbered

F = TypeVar("F", bound=BayesFit)

SAMPLE = 20_000  # enough to hold some nodes of a rare class
SMALL_SAMPLE = 2_000  # for what takes a variance at each node


def unlabelled(learner: Learner, without: Iterable[int] = ()) -> Pool:
    """The candidates that have no answer. Skipped nodes are among them, since they are predicted too."""
    closed = sorted({*learner.labels.nodes.tolist(), *without})
    return replace(learner.pool(), closed=np.array(closed, np.int64))


class Snapshot:
    """A learner's answers at one moment. Nothing here reads more than the answered nodes and a sample."""

    def __init__(self, learner: Learner) -> None:
        self.learner, self.graph, self.task = learner.copy(), learner.graph, learner.task
        self.labels, self.classes = learner.labels, learner.seen_classes
        self.modelled = learner.hinting.classes  # those, then the classes that only hints name
        self.pool, self.askable = unlabelled(learner), len(learner.pool())
        self._without: dict[bytes, Learner] = {}

    @property
    def all_alike(self) -> bool:
        """Whether no two answers differ."""
        return bool((self.labels.values == self.labels.values[:1]).all())

    def label(self, value: Any) -> Any:
        """What the user calls a value of `labels`."""
        return self.task.decoded(value, self.modelled)

    def answer(self, number: int) -> tuple[Any, Any]:
        """The id and the label of an answer."""
        return self.graph.ids[int(self.labels.nodes[number])], self.label(self.labels.values[number])

    def sample(self, size: int = SAMPLE, pool: Pool | None = None) -> Array:
        """Unlabelled nodes, the same each time."""
        rng = np.random.default_rng(self.learner.seed)
        return np.sort((self.pool if pool is None else pool).sample(size, rng))

    def without(self, numbers: Array) -> Learner:
        """The learner as it would be had it never been told these answers."""
        if (key := numbers.tobytes()) not in self._without:
            learner = self.learner.copy()
            learner.forget(self.graph.ids.at(self.labels.nodes[numbers]))
            self._without[key] = learner
        return self._without[key]

    def odds(self, learner: Learner, nodes: Array) -> Array:
        """A learner's probabilities for all of `classes`, though it may have seen fewer."""
        return self.all_odds(learner, nodes)[:, : len(self.classes)]

    def all_odds(self, learner: Learner, nodes: Array) -> Array:
        """The same for all of `modelled`."""
        return self._widened(learner, learner.outputs(nodes))

    def by_class(self, learner: Learner, columns: Array) -> Array:
        """Its columns for the classes that it has seen, among zeros for the others."""
        return self._widened(learner, columns)[:, : len(self.classes)]

    def _widened(self, learner: Learner, columns: Array) -> Array:
        widened = np.zeros((len(columns), len(self.modelled)), np.float32)
        named = learner.hinting.classes[: columns.shape[1]]
        widened[:, numbered(named, self.modelled)] = columns[:, : len(named)]
        return widened

    @cached_property
    def counts(self) -> Array:
        """The answers that have each class."""
        return self.count(self.labels.values)

    def count(self, values: Array) -> Array:
        """How many of these values of `labels` have each class."""
        blocks = (
            self.task.memberships(values[block], len(self.classes)) for block in row_blocks(len(values))
        )
        return np.asarray(
            sum(((block == 1).sum(axis=0) for block in blocks), np.zeros(len(self.classes), int))
        )

    @cached_property
    def sample_odds(self) -> Array:
        return self.odds(self.learner, self.sample())

    @cached_property
    def unpredicted(self) -> list[Any]:
        """The classes that some answer has, and no node of the sample is given."""
        if len(self.classes) < 2 or len(self.pool) == 0:
            return []
        predicted = self.task.chosen(self.sample_odds).sum(axis=0)
        return [name for number, name in enumerate(self.classes) if not predicted[number]]

    @cached_property
    def default(self) -> LeavingOut:
        """The default model's fit, whichever model the learner has."""
        return LeavingOut(self.learner.default_fit())

    def fit(self, kind: type[F]) -> F:
        """That fit, as the task's own kind."""
        assert isinstance(self.default.fit, kind)
        return self.default.fit

    @cached_property
    def probes(self) -> tuple[Array, Array, Array]:
        """A small sample, with its rows of the default basis and their posterior variances."""
        nodes = self.sample(SMALL_SAMPLE)
        rows = self.default.fit.rows(nodes)
        return nodes, rows, self.default.fit.posterior.variance(rows)
