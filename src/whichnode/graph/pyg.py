"""PyTorch Geometric's graphs."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph.edge_list import checked_edge_matrix
from whichnode.graph.ids import Id
from whichnode.graph.leaks import coded_numbers, features_without_copies, held_labels
from whichnode.graph.matrices import feature_matrix, from_torch


def from_pyg(data: Any, ids: Iterable[Id] | None = None) -> dict[str, Any]:
    """A `Data` object's `edge_index` (or `adj_t`), `edge_weight` and `x`, less any columns that copy `y`."""
    if hasattr(data, "node_types"):
        raise InputError(
            "The graph has several node types. Pass data.to_homogeneous(), or one type's subgraph."
        )
    ends, weights = np.empty((2, 0), int), getattr(data, "edge_weight", None)
    if getattr(data, "edge_index", None) is not None:
        ends = from_torch(data.edge_index)
    elif getattr(data, "adj_t", None) is not None:
        entries = sp.coo_array(from_torch(data.adj_t))
        ends, weights = np.array(entries.coords), entries.data
    size = int(data.num_nodes or 0)
    if ends.ndim != 2 or len(ends) != 2 or (ends.size and not 0 <= ends.min() <= ends.max() < size):
        raise InputError(
            f"edge_index must have two rows of node numbers from 0 to {size - 1}. Check it, and num_nodes."
        )
    weights = np.ones(ends.shape[1], np.float32) if weights is None else from_torch(weights).reshape(-1)
    features = feature_matrix(from_torch(getattr(data, "x", None)), size)
    if features is not None and (labels := _pyg_labels(data, size)) is not None:
        features = features_without_copies(features, held_labels(labels))
    return {"adjacency": checked_edge_matrix(ends, weights, range(size)), "features": features, "ids": ids}


def _pyg_labels(data: Any, size: int) -> Array | None:
    """`y`, if it has a label or a one-hot row for each node."""
    y = from_torch(getattr(data, "y", None))
    if not isinstance(y, np.ndarray) or not y.size or y.shape[:1] != (size,):
        return None
    rows = y.reshape(size, -1).astype(float)
    if rows.shape[1] == 1:
        return coded_numbers(rows[:, 0])
    return np.where(rows.any(axis=1), rows.argmax(axis=1), np.nan) if (rows.sum(axis=1) <= 1).all() else None
