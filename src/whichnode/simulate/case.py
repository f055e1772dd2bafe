"""A graph with known labels, split into the nodes to ask about and the nodes to score."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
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
from whichnode.learner import Task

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
    task: Task = "classification"

    @classmethod
    def labelled(
        cls,
        name: str,
        graph: Graph,
        labels: Mapping[Any, Any],
        test: Iterable[Id] | None = None,
        task: Task = "classification",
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
        truth[known] = _numbers(name, values) if task == "regression" else _classes(name, values)
        if test is None:
            held = np.random.default_rng(0).permutation(np.sort(known))[: round(TEST_SHARE * len(known))]
        else:
            held = np.intersect1d(graph.ids.positions(test), known)
        if not 0 < len(held) < len(known):
            raise InputError(f"In {name}, some labelled nodes must be test nodes and some must not.")
        graph = graph if screened else _without_copies(graph, truth, task)
        return cls(name, graph, truth, np.setdiff1d(known, held), np.sort(held), task)

    @cached_property
    def n_classes(self) -> int:
        """Among the pool; 0 in regression."""
        return 0 if self.task == "regression" else len(set(self.truth[self.pool].tolist()))

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything in the data that a run could depend on."""
        matrices = _parts(self.graph.adjacency), _parts(self.graph.features), self.graph.scaled
        labels = [repr(self.truth[nodes].tolist()) for nodes in (self.pool, self.test)]
        return str(joblib.hash((matrices, labels, self.pool, self.test, self.task)))


def _without_copies(graph: Graph, truth: Array, task: Task) -> Graph:
    if graph.features is None:
        return graph
    known = Known(truth.astype(float), amounts=True) if task == "regression" else Known(coded(truth))
    features = features_without_copies(graph.features, known)
    if features is graph.features:
        return graph
    return Graph(graph.adjacency, features, graph.ids, columns=graph.columns, scaled=graph.scaled)


def _parts(matrix: Matrix) -> Any:
    return (matrix.shape, matrix.data, matrix.indices, matrix.indptr) if hasattr(matrix, "nnz") else matrix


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
            "If they are quantities, use --task regression; if not, check --label-column."
        )
    return np.fromiter(values, object, len(values))
