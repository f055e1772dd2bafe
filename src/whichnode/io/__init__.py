"""Users' data in, sheets out. A graph is read in three steps: formats → schema → building."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from whichnode.io.building.recipe import Recipe
    from whichnode.io.building.summary import Summary
    from whichnode.io.dataset import Dataset, read_dataset, read_graph
    from whichnode.io.schema.model import Schema

__all__ = ["Dataset", "Recipe", "Schema", "Summary", "read_dataset", "read_graph"]


def __getattr__(name: str) -> Any:
    # Loaded on first use: `ask` and `tell` need this package's light modules only.
    if name not in __all__:
        raise AttributeError(f"module 'whichnode.io' has no attribute {name!r}")
    return getattr(import_module("whichnode.io.dataset"), name)
