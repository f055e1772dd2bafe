"""A feature matrix as the keyword arguments of `Graph`."""

from collections.abc import Iterable
from typing import Any

from whichnode.errors import InputError
from whichnode.graph.ids import Id
from whichnode.graph.knn import knn_graph
from whichnode.graph.matrices import feature_matrix, from_torch


def from_features(features: Any, k: int = 10, ids: Iterable[Id] | None = None) -> dict[str, Any]:
    """Each row linked to the k rows most like it. A pandas frame's index gives the ids."""
    if ids is None and hasattr(features, "iloc"):
        ids = features.index
    features = from_torch(features)
    matrix = feature_matrix(features, features.shape[0] if hasattr(features, "shape") else len(features))
    if matrix is None:
        raise InputError("The features have no columns, so no node is nearer than another.")
    return {"adjacency": knn_graph(matrix, k), "features": matrix, "ids": ids}
