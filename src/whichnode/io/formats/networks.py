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

# NetworkX reads 1e-05 as 1 and a key e, and knows Inf and NaN only in capitals.
_GML_NUMBER = re.compile(r'("[^"]*")|(?<=\s)(?:([-+]?\d+)(?=[eE][-+]?\d)|([-+]?Inf|NaN)\b)')


def read_network(graph: Any, name: str = "the graph", id_name: str = ":ID") -> dict[str, Table]:
    network = Network.of(graph)
    ids = [*map(cell_text, network.ids)]
    if len(originals := dict(zip(ids, network.ids, strict=True))) < len(ids):
        raise InputError(f"Two ids in {name} read alike, as 7 and '7' do. Rename one of them.")
    nodes = [{id_name: node} | data for node, data in zip(ids, network.nodes, strict=True)]
    if all(cell_text(node.get("label", node[id_name])) == node[id_name] for node in nodes):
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
    is_numbered = list(graph) == [f"n{at}" for at in range(len(graph))]  # as by igraph
    return _of_file(graph, file, ["name"] if is_numbered else [])


def read_gexf(file: File) -> dict[str, Table]:
    # Each version is written with and without www and "draft", and NetworkX knows one spelling of each.
    data = re.sub(rb"https?://(www\.)?gexf\.net/1\.\d(draft)?", b"http://www.gexf.net/1.2draft", file.data)
    with file.parsing():
        return _of_file(nx.read_gexf(io.BytesIO(data)), file, [])


def read_gml(file: File) -> dict[str, Table]:
    text = _GML_NUMBER.sub(lambda each: each[1] or (each[3] or f"{each[2]}.0").upper(), file.text)
    # Many files repeat an edge without saying that they may, which NetworkX would refuse.
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", re.sub(r"\bmultigraph\s+\d", "", text), count=1)
    with file.parsing():
        keys = ["name", "label"] if "igraph version" in text[:99] else ["label", "name"]
        return _of_file(nx.parse_gml(text, label=None), file, keys)


def _of_file(graph: Any, file: File, keys: list[str]) -> dict[str, Table]:
    """The ids are in the first of these attributes that gives each node a name of its own, if any does."""
    names = {key: {node: cell_text(name) for node, name in graph.nodes(data=key)} for key in keys}
    if key := next((key for key in keys if len({*names[key].values()} - {""}) == len(graph)), ""):
        graph = nx.relabel_nodes(graph, names[key])
        for data in graph.nodes.values():
            del data[key]
    tables = read_network(graph, file.name, f"{key}:ID")
    return {title: replace(table, originals=None) for title, table in tables.items()}
