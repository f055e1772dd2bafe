"""A graph with known labels, split into the nodes to ask about and the nodes to score."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import joblib
import numpy as np

from whichnode.arrays import Array, Matrix
from whichnode.errors import InputError
from whichnode.graph import Graph, Id
from whichnode.graph.copies import Known
from whichnode.graph.ids import plain
from whichnode.graph.leaks import coded, features_without_copies
from whichnode.tasks import Task, task_named
from whichnode.tasks.base import check_class

TEST_SHARE = 0.3
FEWEST_LABELS = 10


@dataclass(frozen=True, eq=False)
class Case:
    """`truth` is in graph order; `pool` and `test` are positions, and only their labels are read."""

    name: str
    graph: Graph
    truth: Array
    pool: Array
    test: Array
    task: str = "classification"

    @classmethod
    def labelled(
        cls,
        name: str,
        graph: Graph,
        labels: Mapping[Any, Any],
        test: Iterable[Id] | None = None,
        task: str = "classification",
        *,
        screened: bool = False,
    ) -> "Case":
        """From {id: label}. Without `test` ids, the same random 30% of the labels is held out in all runs.

        Features that copy the labels are left out, with a warning, unless a reader has `screened` them.
        """
        if len(labels) < FEWEST_LABELS:
            raise InputError(
                f"{name} has {len(labels)} known labels, and a simulation needs at least {FEWEST_LABELS}. "
                "Name the column that holds them with --label-column."
            )
        values = [plain(label) for label in labels.values()]
        known = graph.ids.positions(labels)
        truth = np.full(graph.n_nodes, None)
        truth[known] = _checked(name, values, task_named(task))
        if test is None:
            held = np.random.default_rng(0).permutation(np.sort(known))[: round(TEST_SHARE * len(known))]
        else:
            held = np.intersect1d(graph.ids.positions(test), known)
        if not 0 < len(held) < len(known):
            raise InputError(f"In {name}, some labelled nodes must be test nodes and some must not.")
        graph = graph if screened else _without_copies(graph, truth, task)
        return cls(name, graph, truth, np.setdiff1d(known, held), np.sort(held), task)

    @cached_property
    def counts(self) -> Counter[Any]:
        """The pool's members of each class."""
        classes_of = task_named(self.task).classes_of
        return Counter(name for label in self.truth[self.pool].tolist() for name in classes_of(label))

    @property
    def n_classes(self) -> int:
        """Among the pool; 0 in regression."""
        return len(self.counts)

    def class_named(self, name: Any) -> Any:
        """One of the pool's classes, which may be given as text."""
        name = {str(each): each for each in self.counts}.get(str(name), name)
        check_class(task_named(self.task), name, list(self.counts))
        return name

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything in the data that a run could depend on."""
        graph = self.graph
        groups = [
            (_parts(matrix), ready)
            for kind in graph.kinds.values()
            for matrix, ready in kind.features.values()
        ]
        edges = [
            (each.kinds, each.ends, each.directed, each.weights, each.values) for each in graph.relations
        ]
        matrices = groups, _parts(graph.adjacency) if graph.is_plain else edges
        labels = [repr(self.truth[nodes].tolist()) for nodes in (self.pool, self.test)]
        return str(joblib.hash((matrices, labels, self.pool, self.test, self.task)))


def _without_copies(graph: Graph, truth: Array, task: str) -> Graph:
    known = Known(coded(truth)) if task_named(task).has_classes else Known(truth.astype(float), amounts=True)
    groups = graph.kind.features
    kept = {
        name: each._replace(matrix=features_without_copies(each.matrix, known))
        for name, each in groups.items()
    }
    if all(kept[name].matrix is groups[name].matrix for name in groups):
        return graph
    return graph.with_kind(
        replace(graph.kind, features={name: each for name, each in kept.items() if each.matrix.shape[1]})
    )


def _parts(matrix: Matrix) -> Any:
    return (matrix.shape, matrix.data, matrix.indices, matrix.indptr) if hasattr(matrix, "nnz") else matrix


def _checked(name: str, values: list[Any], task: Task) -> Any:
    if task.exclusive:
        return _classes(name, values)
    if not task.has_classes:
        return _numbers(name, values)
    try:
        return np.fromiter(map(task.checked, values), object, len(values))
    except InputError as error:
        raise InputError(f"A label of {name} {error}") from None


def _numbers(name: str, values: list[Any]) -> list[float]:
    try:
        return [float(value) for value in values]
    except (TypeError, ValueError) as error:
        raise InputError(f"Regression needs numbers as labels, and {name} has others ({error}).") from error


def _classes(name: str, values: list[Any]) -> Array:
    count = len(set(values))
    if count == 1:
        raise InputError(f"All labels of {name} are {values[0]!r}. A simulation needs two classes or more.")
    if count > len(values) / 2:
        raise InputError(
            f"{name} has {count:,} classes among {len(values):,} labels. "
            "If they are quantities, use --task regression, and if tags --task multilabel; "
            "if not, check --label-column."
        )
    return np.fromiter(values, object, len(values))
