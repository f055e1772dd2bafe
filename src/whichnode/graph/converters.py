"""Other libraries' graphs, each as the keyword arguments of `Graph`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from whichnode.arrays import Array, Matrix
from whichnode.errors import InputError
from whichnode.graph.edge_list import checked_edge_matrix
from whichnode.graph.ids import Id
from whichnode.graph.knn import knn_graph
from whichnode.graph.leaks import (
    Part,
    coded,
    coded_numbers,
    held_labels,
    kept_columns,
    without_copies,
)
from whichnode.graph.matrices import feature_matrix, from_torch
from whichnode.graph.names import drawing_attributes, is_id_name, label_columns


def from_networkx(graph: Any, features: Any = None, weight: str | None = "weight") -> dict[str, Any]:
    """Any NetworkX graph, in the order of its nodes. Attributes that are text are kept for people to read.

    Args:
        features: The names of node attributes, or a matrix. By default every attribute that is a number or a
            vector, unless it is named like an id or a label, or is part of a drawing. Copies of an
            attribute named like a label are left out. `read_graph(graph)` uses text too.
        weight: The edge attribute that holds weights, or None. Parallel edges take their largest weight.
    """
    position = {node: at for at, node in enumerate(graph)}
    records = [data for _, data in graph.nodes(data=True)]
    features, columns = _node_data(records, features)
    edges = list(graph.edges(data=True))
    ends = np.array([(position[source], position[target]) for source, target, _ in edges], int).reshape(-1, 2)
    try:
        weights = np.array([data.get(weight, 1) for _, _, data in edges], np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The edge attribute {weight!r} must be a number ({error}), or pass weight=None."
        ) from error
    return {
        "adjacency": checked_edge_matrix(ends.T, weights, list(position)),
        "features": features,
        "ids": list(position),
        "columns": columns,
    }


def from_features(features: Any, k: int = 10, ids: Iterable[Id] | None = None) -> dict[str, Any]:
    """Each row linked to the k rows most like it. A pandas frame's index gives the ids."""
    if ids is None and hasattr(features, "iloc"):
        ids = features.index
    features = from_torch(features)
    matrix = feature_matrix(features, features.shape[0] if hasattr(features, "shape") else len(features))
    if matrix is None:
        raise InputError("The features have no columns, so no node is nearer than another.")
    return {"adjacency": knn_graph(matrix, k), "features": matrix, "ids": ids}


def _node_data(records: list[dict[Any, Any]], features: Any) -> tuple[Matrix | None, dict[str, list[str]]]:
    """The features, and the text for people to read."""
    names = list(dict.fromkeys(key for data in records for key in data))
    label_like = [
        names[at] for at in label_columns([*map(str, names)], lambda at: _scalars(records, names[at]))
    ]
    hidden = {*label_like, *drawing_attributes(records)}
    usable = [name for name in names if name not in hidden and not is_id_name(str(name))]
    chosen = [features] if isinstance(features, str) else features
    if chosen is None:
        parts = [Part(str(name), rows) for name in usable if (rows := _attribute(records, name)) is not None]
    elif isinstance(chosen, Sequence) and all(isinstance(name, str) for name in chosen):
        parts = [Part(name, _named_attribute(records, name, names)) for name in chosen]
        label_like = [name for name in label_like if name not in chosen]
    else:
        matrix = feature_matrix(from_torch(features), len(records))
        parts = [] if matrix is None else [Part("feature", matrix)]
    texts = [name for name in usable if any(isinstance(data.get(name), str) for data in records)]
    shown = [Part(str(name), _coded_attribute(records, name)[:, None]) for name in texts]
    labels = [held_labels(_coded_attribute(records, name)) for name in label_like]
    stays = without_copies(parts + shown, labels)
    blocks = [kept_columns(part.matrix, each) for part, each in zip(parts, stays, strict=False)]
    columns = {
        str(name): [str(data.get(name, "")) for data in records]
        for name, each in zip(texts, stays[len(parts) :], strict=True)
        if each.all()
    }
    return np.hstack(blocks) if len(blocks) > 1 else next(iter(blocks), None), columns


def _named_attribute(records: list[dict[Any, Any]], name: str, names: list[Any]) -> Array:
    if (rows := _attribute(records, name)) is None:
        raise InputError(
            f"The node attribute {name!r} is missing, or is not numbers of one length. "
            f"The attributes are {names}. For text and categories, use read_graph(graph)."
        )
    return rows


def _coded_attribute(records: list[dict[Any, Any]], name: Any) -> Array:
    if (numbers := _scalars(records, name)) is not None:
        return coded_numbers(numbers)
    return coded(None if data.get(name) is None else str(data[name]) or None for data in records)


def _scalars(records: list[dict[Any, Any]], name: Any) -> Array | None:
    rows = _attribute(records, name)
    return rows[:, 0] if rows is not None and rows.shape[1] == 1 else None


def _attribute(records: list[dict[Any, Any]], name: Any) -> Array | None:
    """One row of numbers a node, NaN where it lacks the attribute; None if the attribute is anything else."""
    rows = [at for at, data in enumerate(records) if data.get(name) is not None]
    try:
        values = np.array([from_torch(records[at][name]) for at in rows])
    except ValueError:
        return None
    if not rows or values.dtype.kind not in "biuf":
        return None
    matrix = np.full((len(records), values[0].size), np.nan, np.float32)
    matrix[rows] = values.reshape(len(rows), -1)
    return matrix
