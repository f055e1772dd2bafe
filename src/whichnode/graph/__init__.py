"""The graph: its kinds of node, its relations, their storage, and operators on them."""

from whichnode.graph.graph import Graph
from whichnode.graph.ids import Id, Ids
from whichnode.graph.kinds import Features, Kind
from whichnode.graph.relations import Relation

__all__ = ["Features", "Graph", "Id", "Ids", "Kind", "Relation"]
