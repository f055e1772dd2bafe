"""Where PyG's objects keep things. PyG calls each type's attributes a store, and a `Data` is its own."""

import warnings
from collections.abc import Collection
from typing import Any

from whichnode.errors import InputError
from whichnode.graph.matrices import from_torch

# The attributes in which `to_pyg` leaves what PyG has no place for.
IDS, LABELLED, SCALED, NAMES = "whichnode_ids", "whichnode_labelled", "whichnode_scaled", "whichnode_names"


def is_hetero(data: Any) -> bool:
    return hasattr(data, "node_types")


def held(store: Any, name: str) -> Any:
    """An attribute, as NumPy or SciPy holds it if it is a tensor. None if there is none."""
    return from_torch(getattr(store, name, None))


def stated_size(store: Any) -> int | None:
    """A type's number of nodes, unless only its edges show it."""
    with warnings.catch_warnings(action="ignore"):  # PyG warns of that
        size = getattr(store, "num_nodes", None)
    if size is None and (y := getattr(store, "y", None)) is not None:
        return len(y)
    return None if size is None else int(size)


def node_types(data: Any) -> list[str]:
    """Those with attributes, and then those that only an edge type names."""
    ends = (name for source, _, target in data.edge_types for name in (source, target))
    return list(dict.fromkeys([*data.node_types, *ends]))


def labelled_type(data: Any, label: str | None, types: Collection[str]) -> str:
    """The node type that was named, or else the only one of these that fits."""
    if not types:
        raise InputError("The graph has no nodes.")
    if label is not None:
        if label not in types:
            raise InputError(f"The data has no node type {label!r}. Its types are {list(types)}.")
        return label
    stores = dict(data.node_items())
    marked, with_y = ([name for name in types if key in stores.get(name, ())] for key in (LABELLED, "y"))
    fitting = marked or with_y or list(types)
    if len(fitting) > 1:
        raise InputError(
            f"Any of the node types {fitting} could get the labels. Pass label={fitting[0]!r}, say."
        )
    return fitting[0]


def predicted_store(data: Any, size: int, label: str | None) -> Any:
    """The store of the `size` nodes that were labelled."""
    store = data
    if is_hetero(data):
        stores = dict(data.node_items())
        fitting = [name for name in node_types(data) if stated_size(stores.get(name)) in (size, None)]
        store = data[labelled_type(data, label, fitting if fitting and label is None else node_types(data))]
    if (stated := stated_size(store)) not in (size, None):
        raise InputError(
            f"The data has {stated:,} nodes and the prediction {size:,}. Pass the data that was labelled."
        )
    return store
