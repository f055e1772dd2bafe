"""A graph as a `Data` or `HeteroData`."""

from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp
import torch
from torch_geometric.data import Data, HeteroData

from whichnode.arrays import Matrix
from whichnode.graph.features import combined
from whichnode.graph.kinds import Kind
from whichnode.graph.pyg.stores import IDS, LABELLED, NAMES, SCALED
from whichnode.graph.relations import Relation

if TYPE_CHECKING:
    from whichnode.graph.graph import Graph


def to_pyg(graph: "Graph") -> Any:
    if graph.is_plain:
        edges = graph.adjacency.tocoo()
        weights = {} if (edges.data == 1).all() else {"edge_weight": _tensor(edges.data)}
        return Data(edge_index=_tensor(np.array(edges.coords), np.int64), **weights, **_nodes(graph.kind))
    data = HeteroData()
    for name, kind in graph.kinds.items():
        data[name].update(_nodes(kind))
    for relation in graph.relations:
        data[relation.source, relation.name, relation.target].update(_edges(relation))
    data[graph.kind.name][LABELLED] = True
    return data


def _nodes(kind: Kind) -> dict[str, Any]:
    store: dict[str, Any] = {"num_nodes": len(kind)}
    if kind.features:
        x, scaled = combined(kind.features.values())
        store |= {"x": _tensor(x), SCALED: scaled}
    if kind.ids != range(len(kind)):
        store[IDS] = list(kind.ids)
    return store


def _edges(relation: Relation) -> dict[str, Any]:
    ends, edges = relation.ends, np.arange(len(relation))
    if relation.is_inner and not relation.directed:
        turned = np.flatnonzero(ends[0] != ends[1])
        ends, edges = np.hstack([ends, ends[::-1, turned]]), np.concatenate([edges, turned])
    store: dict[str, Any] = {"edge_index": _tensor(ends, np.int64)}
    if relation.weights is not None:
        store["edge_weight"] = _tensor(relation.weights[edges])
    amounts = [name for name in relation.values if name not in relation.times]
    times = [name for name in relation.values if name in relation.times]
    if amounts:
        store["edge_attr"] = _tensor(np.column_stack([relation.values[name][edges] for name in amounts]))
    if times:  # in float32, today's dates would be minutes apart
        moments = np.column_stack([relation.values[name][edges] for name in times])
        store["time"] = _tensor(moments, np.float64).squeeze(1)
    return store | ({NAMES: {"edge_attr": amounts, "time": times}} if relation.values else {})


def _tensor(values: Matrix, dtype: Any = np.float32) -> Any:
    """A copy, so that training cannot change the graph."""
    if not sp.issparse(values):
        return torch.from_numpy(np.array(values, dtype))
    entries = values.tocoo()
    places = _tensor(entries.coords, np.int64)
    return torch.sparse_coo_tensor(
        places, _tensor(entries.data), values.shape, check_invariants=False
    ).coalesce()
