"""Limiting the questions to some of the nodes. All nodes are still predicted."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph import Graph, Id
from whichnode.io.labels import label_key
from whichnode.io.table import listed
from whichnode.project.log import Event


def rule(graph: Graph, nodes: Iterable[Id] | None, where: Mapping[str, Any] | None) -> dict[str, Any]:
    """What a `limit` event holds. It must leave some node to ask about."""
    made: dict[str, Any] = {}
    if nodes is not None:
        made["nodes"] = graph.ids.at(np.unique(graph.ids.positions(nodes)))
    if where:
        made["where"] = {_column(graph, name): _texts(values) for name, values in where.items()}
    if made and not _allowed(graph, made).any():
        examples = (f" {name!r} holds {_values(graph, name)}." for name in made.get("where", ()))
        raise InputError(f"That leaves no node to ask about.{''.join(examples)}")
    return made


def allowed(graph: Graph, limit: Event | None) -> Array | None:
    """Whether each node may be asked about; None if all may."""
    if limit is None or limit.detail == "{}":
        return None
    key = hashlib.sha256(str(limit.detail).encode()).hexdigest()[:16]
    return graph.cache.arrays(f"limit-{key}", lambda: {"nodes": _allowed(graph, limit.details)})["nodes"]


def _allowed(graph: Graph, rule: dict[str, Any]) -> Array:
    mask = np.full(graph.n_nodes, "nodes" not in rule)
    mask[[at for at in map(graph.ids.find, rule.get("nodes", ())) if at is not None]] = True
    for name, values in rule.get("where", {}).items():
        if name not in graph.columns:
            raise InputError(
                f"The questions are limited by the column {name!r}, which this graph lacks. "
                "Lift that first, with `whichnode limit PROJECT --all`."
            )
        wanted, cells = set(map(label_key, values)), list(graph.columns[name])
        fitting = {cell for cell in set(cells) if label_key(cell) in wanted}
        mask &= [cell in fitting for cell in cells]
    return mask


def _column(graph: Graph, name: str) -> str:
    for column in graph.columns:
        if label_key(column) == label_key(name):
            return column
    raise InputError(f"The nodes have no column {name!r}, only {listed(list(graph.columns)) or 'their ids'}.")


def _texts(values: Any) -> list[str]:
    return (
        [*map(str, values)] if isinstance(values, Iterable) and not isinstance(values, str) else [str(values)]
    )


def _values(graph: Graph, column: str) -> str:
    return listed(list(dict.fromkeys(graph.columns[column][:1000])), 5)
