"""How a graph was made from tables.

It is stored with the graph, so that new rows can be read the same way.
"""

from dataclasses import dataclass
from typing import Any

from whichnode.arrays import Array
from whichnode.fitted import packed, storable, unpacked
from whichnode.graph import Graph
from whichnode.io.columns.featuriser import Featuriser


@storable
@dataclass(frozen=True)
class Recipe:
    """
    Attributes:
        schema: The complete schema as plain values, with absolute paths.
        featurisers: By kind.
        headings: For each relation, its entry in the schema. Links between similar nodes have none.
        screened: Whether any labels were known, so that the columns that copy them are out.
    """

    schema: dict[str, Any]
    featurisers: dict[str, Featuriser]
    headings: dict[str, str]
    screened: bool

    @staticmethod
    def of(graph: Graph) -> "Recipe | None":
        """None for a graph that was not read from tables, or was stored by release 0.1.0."""
        return unpacked(graph.recipe) if graph.recipe else None

    def arrays(self) -> dict[str, Array]:
        return packed(self)
