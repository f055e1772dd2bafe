"""From a model's outputs to a `Prediction`, in which the answers and the ruled-out classes prevail."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from whichnode.answers import Answers
from whichnode.arrays import Array, row_blocks
from whichnode.graph import Graph
from whichnode.prediction import Prediction

SOURCES = np.array(["none", "model", "human"])
ONE_CLASS = "All answers so far are of one class, so every node is given that class."


def without_answers(answers: Answers, nodes: Array, ids: Sequence[Any]) -> Prediction:
    classes = list(answers.classes)
    uniform = np.full((len(nodes), len(classes)), 1 / max(len(classes), 1), np.float32)
    sources = SOURCES[:1].repeat(len(nodes))
    return Prediction(ids, np.full(len(nodes), None), sources, uniform, classes, warning="No answers yet.")


def of_quantities(
    answers: Answers, nodes: Array, ids: Sequence[Any], moments: Callable[[Array], tuple[Array, Array]]
) -> Prediction:
    mean, spread = moments(nodes)
    rows, given = _entries(answers.given, nodes)
    mean[rows], spread[rows] = given, 0
    no_columns = np.empty((len(nodes), 0), np.float32)
    return Prediction(ids, mean, _sources(answers, nodes, rows), no_columns, [], spread)


def of_classes(
    answers: Answers, nodes: Array, ids: Sequence[Any], of_seen: Callable[[Array], Array]
) -> Prediction:
    classes, probabilities = list(answers.classes), class_probabilities(answers, nodes, of_seen)
    for row, denied in zip(*_entries(answers.ruled_out, nodes), strict=True):
        if any(allowed := [name not in denied for name in classes]):
            left = (probabilities[row] + 1e-12) * allowed
            probabilities[row] = left / left.sum()
    rows, given = _entries(answers.given, nodes)
    probabilities[rows] = 0
    probabilities[rows, _columns(classes, given)] = 1
    labels = np.fromiter(classes, object)[probabilities.argmax(axis=1)]
    warning = ONE_CLASS if len(answers.seen) == 1 else None
    return Prediction(ids, labels, _sources(answers, nodes, rows), probabilities, classes, warning=warning)


def class_probabilities(answers: Answers, nodes: Array, of_seen: Callable[[Array], Array]) -> Array:
    """The model knows only the classes seen; those just declared share one answer's worth of doubt."""
    classes = answers.classes
    unseen = len(classes) - len(answers.seen)
    doubt = 1 / (len(answers.given) + len(classes) + 1) if unseen else 0
    probabilities = np.full((len(nodes), len(classes)), doubt / max(unseen, 1), np.float32)
    columns = _columns(classes, answers.seen)
    for block in row_blocks(len(nodes)):
        probabilities[block, columns] = (1 - doubt) * of_seen(nodes[block])
    return probabilities


def _columns(classes: list[Any], names: list[Any]) -> list[int]:
    column = {name: number for number, name in enumerate(classes)}
    return [column[name] for name in names]


def _entries(by_position: dict[int, Any], nodes: Array) -> tuple[Array, list[Any]]:
    """The places in `nodes` that have an entry, and those entries."""
    rows = np.flatnonzero(np.isin(nodes, np.fromiter(by_position, np.int64)))
    return rows, [by_position[position] for position in nodes[rows].tolist()]


def _sources(answers: Answers, nodes: Array, answered: Array) -> Array:
    """A guess is the model's if a path, or features at both ends, connect its node with an answer."""
    graph = answers.graph
    known, components = graph.components[answers.labels.nodes], graph.components[nodes]
    supported, described = np.isin(components, known), _described_components(graph)
    if described[known].any():
        supported |= described[components]
    sources = SOURCES[supported.view(np.uint8)]
    sources[answered] = "human"
    return np.asarray(sources)


def _described_components(graph: Graph) -> Array:
    """Whether each component holds a node with features."""

    def scan() -> dict[str, Array]:
        return {"components": np.bincount(graph.components, graph.described) > 0}

    return graph.cache.arrays("described-components", scan)["components"]
