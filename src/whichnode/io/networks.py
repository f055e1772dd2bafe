"""Files that hold a whole graph, and NetworkX graphs, as an edge table and a node table."""

import io
import warnings
from typing import Any

import numpy as np

from whichnode.graph.names import drawing_attributes
from whichnode.io.files import File
from whichnode.io.sources import cell_text, table_of_records
from whichnode.io.table import Table

FORMATS = (".graphml", ".gexf")
_DRAWING = ("viz", "spells", "pid", "parents")


def read_network(file: File) -> Any:
    import networkx as nx

    try:
        with warnings.catch_warnings(action="ignore"):
            network = (nx.read_gexf if file.format == ".gexf" else nx.read_graphml)(io.BytesIO(file.data))
    except RecursionError as error:
        raise file.too_deep() from error
    except (nx.NetworkXError, SyntaxError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise file.damaged(error) from error
    if b"yworks.com/xml/graphml" in file.data:
        for data in network.nodes.values():
            data.setdefault("shape_type", "")  # marks yEd's drawing, but NetworkX gives a picture none
    return network


def network_tables(name: str, network: Any) -> tuple[Table, Table]:
    """The edges and the nodes. An edge without a weight weighs 1."""
    usual = network.graph.get("node_default", {})
    nodes = [
        {":ID": node} | {key: _listed(value) for key, value in (usual | data).items() if key not in _DRAWING}
        for node, data in network.nodes(data=True)
    ]
    if all(cell_text(node.get("label", node[":ID"])) == cell_text(node[":ID"]) for node in nodes):
        for node in nodes:
            node.pop("label", None)  # GEXF's default label is the id
    usual = network.graph.get("edge_default", {})
    edges = [
        {":START_ID": source, ":END_ID": target} | usual | data
        for source, target, data in network.edges(data=True)
    ]
    if any("weight" in edge for edge in edges):
        edges = [edge | {"weight": edge.get("weight", 1)} for edge in edges]
    node_table = table_of_records(name, nodes, unit="node", drawing=drawing_attributes(nodes))
    return table_of_records(name, edges, unit="edge"), node_table


def apoc_part(table: Table, edges: bool) -> Table:
    """The edges or the nodes of Neo4j's APOC export, which puts both in one table. Others stay whole."""
    if not {"_id", "_start", "_end"} <= {*table.names}:
        return table
    is_edge = np.array(table.texts(table.names.index("_start"))) != ""
    return table.take(np.flatnonzero(is_edge == edges))


def _listed(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else list(value) if isinstance(value, tuple) else value
