"""A `Data` or `HeteroData` as kinds and relations."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, dense, sample_of
from whichnode.errors import InputError
from whichnode.graph.axes import principal_axes
from whichnode.graph.ids import Id, Ids
from whichnode.graph.kinds import Features, Kind
from whichnode.graph.leaks import coded_numbers, features_without_copies, held_labels
from whichnode.graph.matrices import feature_matrix
from whichnode.graph.pyg.mirrors import each_edge_once
from whichnode.graph.pyg.stores import (
    IDS,
    NAMES,
    SCALED,
    held,
    is_hetero,
    labelled_type,
    node_types,
    stated_size,
)
from whichnode.graph.relations import Relation

MOST_VALUES = 32  # a wider edge_attr is an embedding, whose columns are not worth a summary each


def from_pyg(
    data: Any, ids: Iterable[Id] | None = None, label: str | None = None
) -> tuple[list[Kind], list[Relation]]:
    """The kinds, that which gets the labels first, and the relations. The data is left as it is.

    Args:
        ids: Those of the nodes that get labels; their numbers if left out.
        label: The node type that gets labels, if more than one has `y`, or none does.
    """
    if not is_hetero(data):
        return _plain(data, ids)
    relations = [_relation(edge_type, store) for edge_type, store in data.edge_items()]
    stores, types = dict(data.node_items()), node_types(data)
    sizes = {name: _size(name, stores.get(name), relations) for name in types}
    label = labelled_type(data, label, types)
    kinds = [_kind(label, stores.get(label), sizes.pop(label), ids, labelled=True)]
    kinds += [_kind(name, stores.get(name), size) for name, size in sizes.items()]
    return kinds, _named_apart(each_edge_once(relations))


def _plain(data: Any, ids: Iterable[Id] | None) -> tuple[list[Kind], list[Relation]]:
    (ends, weights), size = _edges(data), stated_size(data) or 0
    if ends.size and not 0 <= ends.min() <= ends.max() < size:
        raise InputError(f"edge_index must have node numbers from 0 to {size - 1}. Check it, and num_nodes.")
    if not _are_strengths(weights):
        raise InputError("edge_weight must be finite and not negative; zero means no edge.")
    edges = Relation("edges", "node", "node", ends, directed=False, weights=weights)
    return [_kind("node", data, size, ids, labelled=True)], [edges]


def _size(name: str, store: Any, relations: Sequence[Relation]) -> int:
    if (size := stated_size(store)) is not None:
        return size
    sides = (side for relation in relations for side in relation.sides(name))
    return max((int(side.nodes.max(initial=-1)) + 1 for side in sides), default=0)


def _kind(name: str, store: Any, size: int, ids: Iterable[Id] | None = None, labelled: bool = False) -> Kind:
    x = feature_matrix(held(store, "x"), size)
    if x is not None and labelled and (labels := _labels(held(store, "y"), size)) is not None:
        x = feature_matrix(features_without_copies(x, held_labels(labels)), size)
    groups = {} if x is None else {"features": Features(x, bool(held(store, SCALED)))}
    return Kind(name, Ids.checked(held(store, IDS) if ids is None else ids, size), groups)


def _labels(y: Any, size: int) -> Array | None:
    """`y`, if it has a label or a one-hot row for each node."""
    if not isinstance(y, np.ndarray) or not y.size or y.shape[:1] != (size,):
        return None
    rows = y.reshape(size, -1).astype(float)
    if rows.shape[1] == 1:
        return coded_numbers(rows[:, 0])
    return np.where(rows.any(axis=1), rows.argmax(axis=1), np.nan) if (rows.sum(axis=1) <= 1).all() else None


def _relation(edge_type: tuple[str, str, str], store: Any) -> Relation:
    source, name, target = edge_type
    ends, weights = _edges(store)
    values, times = _values(store, "edge_attr"), _values(store, "time") | _values(store, "edge_time")
    if weights is not None and not _are_strengths(weights):  # such as votes for and against
        values["edge_weight"], weights = weights.astype(float), None
    return Relation(name, source, target, ends, weights=weights, values=values | times, times=list(times))


def _edges(store: Any) -> tuple[Array, Array | None]:
    """The ends, and the weights unless all are one."""
    ends, weights = held(store, "edge_index"), held(store, "edge_weight")
    if ends is None and (transposed := held(store, "adj_t")) is not None:
        entries = sp.coo_array(transposed)
        ends, weights = np.array(entries.coords[::-1]), entries.data
    ends = np.empty((2, 0), np.int64) if ends is None else np.asarray(ends, np.int64)
    if ends.ndim != 2 or len(ends) != 2:
        raise InputError(f"edge_index must have two rows of node numbers, and its shape is {ends.shape}.")
    return ends, None if weights is None or (weights == 1).all() else weights.astype(np.float32).reshape(-1)


def _are_strengths(weights: Array | None) -> bool:
    return weights is None or bool((np.isfinite(weights) & (weights >= 0)).all())


def _values(store: Any, attribute: str) -> dict[str, Array]:
    """Each column of an edge attribute, by name."""
    if (values := held(store, attribute)) is None or not np.prod(np.shape(values)):
        return {}
    rows = dense(values).reshape(np.shape(values)[0], -1)
    names = getattr(store, NAMES, {}).get(attribute, [])
    if len(names) != rows.shape[1]:
        rows = _narrowed(rows) if rows.shape[1] > MOST_VALUES else rows
        names = [f"{attribute} {at + 1}" for at in range(rows.shape[1])] if rows.shape[1] > 1 else [attribute]
    return dict(zip(names, np.ascontiguousarray(rows.T, float), strict=True))


def _narrowed(rows: Array) -> Array:
    rows = np.asarray(feature_matrix(rows, len(rows)))
    sample = rows[sample_of(len(rows))]
    return np.asarray(rows @ principal_axes(sample, MOST_VALUES, sample.mean(axis=0)))


def _named_apart(relations: Sequence[Relation]) -> list[Relation]:
    """PyG's data sets often call every edge type "to"."""
    uses = Counter(relation.name for relation in relations)
    return [
        replace(each, name=f"{each.source}_{each.name}_{each.target}") if uses[each.name] > 1 else each
        for each in relations
    ]
