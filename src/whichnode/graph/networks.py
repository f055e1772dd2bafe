"""NetworkX graphs of any class.

`Network` is the one way in, for `read_graph` and for `Graph.from_networkx`.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from whichnode.arrays import Array, Matrix
from whichnode.errors import InputError
from whichnode.graph.edge_list import checked_weights
from whichnode.graph.ids import Ids
from whichnode.graph.kinds import Features, Kind
from whichnode.graph.leaks import Part, coded, coded_numbers, held_labels, kept_columns, without_copies
from whichnode.graph.matrices import feature_matrix, from_torch
from whichnode.graph.names import (
    TYPE,
    drawing_names,
    first_named,
    is_id_name,
    is_label_name,
    is_time_name,
    label_columns,
)
from whichnode.graph.relations import Relation
from whichnode.graph.splitting import by_type

Records = list[dict[Any, Any]]


class Network(NamedTuple):
    """`nodes` and `edges` hold the attributes, and `ends` two rows of positions among the `ids`."""

    ids: list[Any]
    nodes: Records
    ends: Array
    edges: Records
    directed: bool

    @classmethod
    def of(cls, graph: Any, weight: str | None = "weight") -> Self:
        """An edge without a weight weighs 1. A multigraph's key is the edge's type if it is text."""
        position = {node: at for at, node in enumerate(graph)}
        usual = graph.graph.get("node_default", {})
        nodes = [usual | data for _, data in graph.nodes(data=True)]
        found = list(graph.edges(data=True, keys=True) if graph.is_multigraph() else graph.edges(data=True))
        usual = graph.graph.get("edge_default", {})
        if any(weight in edge[-1] for edge in found):
            usual = {weight: 1} | usual
        keys = [edge[2] for edge in found if isinstance(edge[2], str)]
        typed = len(keys) == len(found) > len({*keys})
        edges = [usual | ({"type": edge[2]} if typed else {}) | edge[-1] for edge in found]
        ends = np.array([[position[edge[side]] for edge in found] for side in (0, 1)], np.int32)
        return cls(list(position), nodes, ends, edges, graph.is_directed())


def from_networkx(
    graph: Any, features: Any = None, weight: str | None = "weight"
) -> tuple[list[Kind], list[Relation]]:
    """Any NetworkX graph, in the order of its nodes. Attributes that are text are kept for people to read.

    Edges keep their direction and the attributes that are numbers, and a `type` splits them into relations.

    Args:
        features: The names of node attributes, or a matrix. By default every attribute that is a number or a
            vector, unless it is named like an id or a label, or is part of a drawing. Copies of an
            attribute named like a label are left out. `read_graph(graph)` uses text too.
        weight: The edge attribute that holds weights, or None. Parallel edges take their largest weight.
    """
    network = Network.of(graph, weight)
    matrix, columns = _node_data(network.nodes, features)
    matrix = feature_matrix(matrix, len(network.ids))
    kind = Kind("node", Ids(network.ids), {} if matrix is None else {"features": Features(matrix)}, columns)
    return [kind], _relations(network, weight)


def _relations(network: Network, weight: str | None) -> list[Relation]:
    names = list(dict.fromkeys(key for data in network.edges for key in data))
    try:
        weights = np.array([data[weight] for data in network.edges], np.float32) if weight in names else None
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The edge attribute {weight!r} must be a number ({error}), or pass weight=None."
        ) from error
    type_at = first_named([*map(str, names)], TYPE)
    others = [name for at, name in enumerate(names) if at != type_at and name not in (weight, "weight")]
    numbers = {str(name): _scalars(network.edges, name) for name in others}
    values = {
        name: each
        for name, each in numbers.items()
        if each is not None and not (is_id_name(name) or is_label_name(name))
    }
    weights = None if weights is None else checked_weights(network.ends, weights, network.ids)
    whole = Relation(
        "edges",
        "node",
        "node",
        network.ends,
        network.directed,
        weights,
        values,
        [*filter(is_time_name, values)],
    )
    if type_at is None:
        return [whole]
    types, numbers_of_types = np.unique(
        [str(data.get(names[type_at], "")) for data in network.edges], return_inverse=True
    )
    return by_type(whole, numbers_of_types, types.tolist())


def _node_data(records: Records, features: Any) -> tuple[Matrix | None, dict[str, list[str]]]:
    """The features, and the text for people to read."""
    names = list(dict.fromkeys(key for data in records for key in data))
    label_like = [
        names[at] for at in label_columns([*map(str, names)], lambda at: _scalars(records, names[at]))
    ]
    hidden = {*label_like, *drawing_names(names)}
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


def _named_attribute(records: Records, name: str, names: list[Any]) -> Array:
    if (rows := _attribute(records, name)) is None:
        raise InputError(
            f"The node attribute {name!r} is missing, or is not numbers of one length. "
            f"The attributes are {names}. For text and categories, use read_graph(graph)."
        )
    return rows


def _coded_attribute(records: Records, name: Any) -> Array:
    if (numbers := _scalars(records, name)) is not None:
        return coded_numbers(numbers)
    return coded(None if data.get(name) is None else str(data[name]) or None for data in records)


def _scalars(records: Records, name: Any) -> Array | None:
    rows = _attribute(records, name)
    return rows[:, 0] if rows is not None and rows.shape[1] == 1 else None


def _attribute(records: Records, name: Any) -> Array | None:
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
