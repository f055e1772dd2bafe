"""The graph, its converters and its propagation operators."""

from whichnode.graph.graph import Graph
from whichnode.graph.ids import Id

__all__ = ["Graph", "Id"]
