"""Other libraries' graphs, each as the keyword arguments of `Graph`."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Matrix, Sparse
from whichnode.errors import InputError
from whichnode.graph.edge_list import edge_matrix
from whichnode.graph.ids import Id
from whichnode.graph.knn import knn_graph
from whichnode.graph.matrices import feature_matrix
from whichnode.graph.names import is_id_name, is_label_name


def from_networkx(graph: Any, features: Any = None, weight: str | None = "weight") -> dict[str, Any]:
    """Any NetworkX graph, in the order of its nodes. Attributes that are text are kept for people to read.

    Args:
        features: The names of node attributes, or a matrix. By default every attribute that is a number or a
            vector, unless it is named like an id or a label.  `read_graph(graph)` uses text too.
        weight: The edge attribute that holds weights, or None. Parallel edges take their largest weight.
    """
    position = {node: at for at, node in enumerate(graph)}
    records = [data for _, data in graph.nodes(data=True)]
    names = list(dict.fromkeys(key for data in records for key in data))
    scalars = [str(name) for name in names if any(isinstance(data.get(name), Real) for data in records)]
    usable = [name for name in names if not is_label_name(str(name), scalars) and not is_id_name(str(name))]
    if features is None:
        parts = [part for name in usable if (part := _attribute(records, name)) is not None]
        features = np.hstack(parts) if parts else None
    elif isinstance(features, str) or (
        isinstance(features, Sequence) and all(isinstance(name, str) for name in features)
    ):
        parts = []
        for name in [features] if isinstance(features, str) else features:
            if (part := _attribute(records, name)) is None:
                raise InputError(
                    f"The node attribute {name!r} is missing, or is not numbers of one length. "
                    f"The attributes are {names}. For text and categories, use read_graph(graph)."
                )
            parts.append(part)
        features = np.hstack(parts) if parts else None
    texts = [name for name in usable if any(isinstance(data.get(name), str) for data in records)]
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
        "columns": {str(name): [str(data.get(name, "")) for data in records] for name in texts},
    }


def from_pyg(data: Any, ids: Iterable[Id] | None = None) -> dict[str, Any]:
    """A `Data` object's `edge_index` (or `adj_t`), `edge_weight` and `x`. Its `y` is never read."""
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
    features = None if getattr(data, "x", None) is None else _from_torch(data.x)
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
