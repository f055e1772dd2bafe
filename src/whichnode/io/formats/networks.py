"""NetworkX graphs, and the files that NetworkX reads, as a node table and an edge table."""

import io
import re
from dataclasses import replace
from typing import Any

import networkx as nx

from whichnode.errors import InputError
from whichnode.graph.networks import Network
from whichnode.io.files import File
from whichnode.io.formats.records import table_of_records
from whichnode.io.table import Table, cell_text


def read_network(graph: Any, name: str = "the graph") -> dict[str, Table]:
    network = Network.of(graph)
    ids = [*map(cell_text, network.ids)]
    if len(originals := dict(zip(ids, network.ids, strict=True))) < len(ids):
        raise InputError(f"Two ids in {name} read alike, as 7 and '7' do. Rename one of them.")
    nodes = [{":ID": node} | data for node, data in zip(ids, network.nodes, strict=True)]
    if all(cell_text(node.get("label", node[":ID"])) == node[":ID"] for node in nodes):
        nodes = [{key: value for key, value in node.items() if key != "label"} for node in nodes]
    ends = ({":START_ID": ids[source], ":END_ID": ids[target]} for source, target in network.ends.T.tolist())
    edges = [pair | data for pair, data in zip(ends, network.edges, strict=True)]
    tables = {}
    for unit, records in (("node", nodes), ("edge", edges)):
        table = table_of_records(name, records, range(1, len(records) + 1), unit)
        tables[f"{unit}s"] = replace(table, originals=originals, directed=network.directed)
    return tables


def read_graphml(file: File) -> dict[str, Table]:
    with file.parsing():
        graph = nx.read_graphml(io.BytesIO(file.data))
    if b"yworks.com/xml/graphml" in file.data:
        for data in graph.nodes.values():
            data.setdefault("shape_type", "")  # marks yEd's drawing, but NetworkX gives a picture none
    return _of_file(graph, file)


def read_gexf(file: File) -> dict[str, Table]:
    # Each version is written with and without www and "draft", and NetworkX knows one spelling of each.
    data = re.sub(rb"https?://(www\.)?gexf\.net/1\.\d(draft)?", b"http://www.gexf.net/1.2draft", file.data)
    with file.parsing():
        return _of_file(nx.read_gexf(io.BytesIO(data)), file)


def read_gml(file: File) -> dict[str, Table]:
    """Labels are the ids if each node has its own."""
    # Many files repeat an edge without saying that they may, which NetworkX would refuse.
    text = re.sub(
        r"\bgraph\s*\[", "graph [ multigraph 1 ", re.sub(r"\bmultigraph\s+\d", "", file.text), count=1
    )
    with file.parsing():
        graph = nx.parse_gml(text, label=None)
        labels = {node: cell_text(label) for node, label in graph.nodes(data="label")}
        if len({*labels.values()} - {""}) == len(graph):
            graph = nx.relabel_nodes(graph, labels)
        return _of_file(graph, file)


def _of_file(graph: Any, file: File) -> dict[str, Table]:
    return {title: replace(table, originals=None) for title, table in read_network(graph, file.name).items()}
