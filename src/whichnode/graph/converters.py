"""Other libraries' graphs, each as the keyword arguments of `Graph`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Matrix, Sparse
from whichnode.errors import InputError
from whichnode.graph.edge_list import edge_matrix
from whichnode.graph.ids import Id
from whichnode.graph.knn import knn_graph
from whichnode.graph.leaks import (
    Part,
    coded,
    coded_numbers,
    features_without_copies,
    held_labels,
    kept_columns,
    without_copies,
)
from whichnode.graph.matrices import feature_matrix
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
        "adjacency": _adjacency(ends.T, weights, list(position)),
        "features": features,
        "ids": list(position),
        "columns": columns,
    }


def from_pyg(data: Any, ids: Iterable[Id] | None = None) -> dict[str, Any]:
    """A `Data` object's `edge_index` (or `adj_t`), `edge_weight` and `x`, less any columns that copy `y`."""
    if hasattr(data, "node_types"):
        raise InputError(
            "The graph has several node types. Pass data.to_homogeneous(), or one type's subgraph."
        )
    ends, weights = np.empty((2, 0), int), getattr(data, "edge_weight", None)
    if getattr(data, "edge_index", None) is not None:
        ends = _from_torch(data.edge_index)
    elif getattr(data, "adj_t", None) is not None:
        entries = sp.coo_array(_from_torch(data.adj_t))
        ends, weights = np.array(entries.coords), entries.data
    size = int(data.num_nodes or 0)
    if ends.ndim != 2 or len(ends) != 2 or (ends.size and not 0 <= ends.min() <= ends.max() < size):
        raise InputError(
            f"edge_index must have two rows of node numbers from 0 to {size - 1}. Check it, and num_nodes."
        )
    weights = np.ones(ends.shape[1], np.float32) if weights is None else _from_torch(weights).reshape(-1)
    features = feature_matrix(_from_torch(getattr(data, "x", None)), size)
    if features is not None and (labels := _pyg_labels(data, size)) is not None:
        features = features_without_copies(features, held_labels(labels))
    return {"adjacency": _adjacency(ends, weights, range(size)), "features": features, "ids": ids}


def from_features(features: Any, k: int = 10, ids: Iterable[Id] | None = None) -> dict[str, Any]:
    """Each row linked to the k rows most like it. A pandas frame's index gives the ids."""
    if ids is None and hasattr(features, "iloc"):
        ids = features.index
    features = _from_torch(features)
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
        matrix = feature_matrix(_from_torch(features), len(records))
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


def _pyg_labels(data: Any, size: int) -> Array | None:
    """`y`, if it has a label or a one-hot row for each node."""
    y = _from_torch(getattr(data, "y", None))
    if not isinstance(y, np.ndarray) or not y.size or y.shape[:1] != (size,):
        return None
    rows = y.reshape(size, -1).astype(float)
    if rows.shape[1] == 1:
        return coded_numbers(rows[:, 0])
    return np.where(rows.any(axis=1), rows.argmax(axis=1), np.nan) if (rows.sum(axis=1) <= 1).all() else None


def _attribute(records: list[dict[Any, Any]], name: Any) -> Array | None:
    """One row of numbers a node, NaN where it lacks the attribute; None if the attribute is anything else."""
    rows = [at for at, data in enumerate(records) if data.get(name) is not None]
    try:
        values = np.array([_from_torch(records[at][name]) for at in rows])
    except ValueError:
        return None
    if not rows or values.dtype.kind not in "biuf":
        return None
    matrix = np.full((len(records), values[0].size), np.nan, np.float32)
    matrix[rows] = values.reshape(len(rows), -1)
    return matrix


def _adjacency(ends: Array, weights: Array, ids: Sequence[Any]) -> Sparse:
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        source, target = (ids[end] for end in ends[:, bad.argmax()])
        raise InputError(
            f"The edge from {source!r} to {target!r} weighs {weights[bad.argmax()]:g}. "
            "Weights must be finite and not negative; zero means no edge."
        )
    return edge_matrix(ends, None if (weights == 1).all() else weights, len(ids))


def _from_torch(values: Any) -> Matrix:
    """A tensor as NumPy or SciPy holds it; anything else as it is."""
    if not hasattr(values, "detach"):
        return values
    values = values.detach().cpu()
    values = values.float() if values.is_floating_point() else values
    if "sparse" not in str(values.layout):
        return values.numpy()
    entries = values.to_sparse_coo().coalesce()
    return sp.csr_array(
        (entries.values().numpy(), tuple(entries.indices().numpy())), shape=tuple(values.shape)
    )
