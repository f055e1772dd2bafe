"""A random graph, written in every format by that format's usual library, comes back as it was."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.io.reading import ends_of, links
from whichnode.io import read_graph

ODD_IDS = [
    "007",
    "7",
    "NA",
    "1e3",
    "é",
    "a b",
    "x,y",
    "p;q",
    'say "hi"',
    "#tea",
    "% fat",
    "日本",
    "Bo",
    "bo",
    "-5",
]
WORDS = ["ann", "bob", "cy", "di", "eve", "flo", "gus", "hal"]


class Case(NamedTuple):
    """Each pair of nodes has one edge at most."""

    nodes: pd.DataFrame
    edges: pd.DataFrame

    def network(self):
        graph = nx.DiGraph()
        graph.add_nodes_from((row.id, {"age": row.age}) for row in self.nodes.itertuples())
        for row in self.edges.itertuples():
            graph.add_edge(row.source, row.target, weight=row.weight, amount=row.amount)
        return graph

    def matrix(self):
        return nx.to_scipy_sparse_array(self.network())


@st.composite
def cases(draw, pool):
    ids = draw(st.lists(st.sampled_from(pool), min_size=4, max_size=8, unique=True))
    possible = [(first, second) for at, first in enumerate(ids) for second in ids[:at]]
    pairs = draw(st.lists(st.sampled_from(possible), min_size=2, unique=True))
    edges = pd.DataFrame(
        [pair[:: draw(st.sampled_from([1, -1]))] for pair in pairs], columns=["source", "target"]
    )
    edges["weight"] = [draw(st.integers(1, 4000)) / 4 for _ in pairs]
    edges["amount"] = draw(
        st.lists(st.integers(-(10**6), 10**6), min_size=len(pairs), max_size=len(pairs), unique=True)
    )
    edges["amount"] /= 4
    return Case(pd.DataFrame({"id": ids, "age": [at + 0.5 for at in range(len(ids))]}), edges)


def tables(suffix, write):
    def written(case, folder):
        for name, frame in case._asdict().items():
            write(frame, folder / f"{name}.{suffix}")
        return {name: folder / f"{name}.{suffix}" for name in case._fields} | {"directed": True}

    return written


def whole(name, write):
    def written(case, folder):
        write(case, folder / name)
        return {"edges": folder / name}

    return written


def as_json(convert):
    return whole("g.json", lambda case, path: path.write_text(json.dumps(convert(case.network())), "utf-8"))


def apoc(graph):
    nodes = [{"type": "node", "id": node, "properties": data} for node, data in graph.nodes.items()]
    return nodes + [
        {
            "type": "relationship",
            "label": "PAID",
            "start": {"id": source},
            "end": {"id": target},
            "properties": data,
        }
        for (source, target), data in graph.edges.items()
    ]


def zipped(case, folder):
    with zipfile.ZipFile(folder / "g.zip", "w") as archive:
        archive.writestr("nodes.csv", case.nodes.to_csv(index=False))
        for at, part in enumerate((case.edges[:1], case.edges[1:])):
            archive.writestr(f"edges/part-{at}.csv", part.to_csv(index=False))
    return {"edges": folder / "g.zip", "directed": True}


def database(case, folder):
    with closing(sqlite3.connect(folder / "g.db")) as connection:
        connection.execute("CREATE TABLE nodes (id text PRIMARY KEY, age real)")
        connection.execute(
            "CREATE TABLE edges (source REFERENCES nodes, target REFERENCES nodes, weight, amount)"
        )
        for name, frame in case._asdict().items():
            frame.to_sql(name, connection, if_exists="append", index=False)
    return {"database": f"sqlite:///{folder}/g.db"}


def sif(case, path):
    lines = [*case.nodes["id"], *(case.edges["source"] + "\tpp\t" + case.edges["target"])]
    path.write_text("\n".join(lines), "utf-8")


def with_ids(written):
    def both(case, folder):
        case.nodes.to_csv(folder / "nodes.csv", index=False)
        return written(case, folder) | {"nodes": folder / "nodes.csv"}

    return both


COMPLETE = {
    "csv": tables("csv", lambda frame, path: frame.to_csv(path, index=False)),
    "csv with an index": tables("csv.gz", lambda frame, path: frame.to_csv(path)),
    "European csv": tables("csv", lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=",")),
    "tsv": tables("tsv", lambda frame, path: frame.to_csv(path, index=False, sep="\t", encoding="utf-16")),
    "parquet": tables("parquet", pd.DataFrame.to_parquet),
    "arrow": tables("feather", pd.DataFrame.to_feather),
    "json lines": tables("jsonl", lambda frame, path: frame.to_json(path, orient="records", lines=True)),
    "json columns": tables("json", lambda frame, path: frame.to_json(path)),
    "xlsx": tables("xlsx", lambda frame, path: frame.to_excel(path, index=False)),
    "frames": lambda case, _: case._asdict() | {"directed": True},
    "networkx": lambda case, _: {"edges": case.network()},
    "graphml": whole("g.graphml", lambda case, path: nx.write_graphml(case.network(), path)),
    "gexf": whole("g.gexf", lambda case, path: nx.write_gexf(case.network(), path)),
    "gml": whole("g.gml", lambda case, path: nx.write_gml(case.network(), path)),
    "node-link": as_json(nx.node_link_data),
    "adjacency json": as_json(nx.adjacency_data),
    "cytoscape": as_json(nx.cytoscape_data),
    "apoc": as_json(apoc),
    "zip": zipped,
    "sqlite": database,
}
WEIGHTED = {
    "pajek": whole("g.net", lambda case, path: nx.write_pajek(case.network(), path)),
    "edge list": with_ids(whole("g.txt", lambda case, path: nx.write_edgelist(case.network(), path))),
    "matrix market": with_ids(whole("g.mtx", lambda case, path: scipy.io.mmwrite(path, case.matrix()))),
    "mat": with_ids(whole("g.mat", lambda case, path: scipy.io.savemat(path, {"A": case.matrix()}))),
    "npz": with_ids(whole("g.npz", lambda case, path: sp.save_npz(path, case.matrix()))),
}
BARE = {
    "adjacency list": whole("g.txt", lambda case, path: nx.write_adjlist(case.network(), path)),
    "sif": whole("g.sif", sif),
}


def read_back(case, written):
    with TemporaryDirectory() as folder:
        return read_graph(**written(case, Path(folder)))


@pytest.mark.parametrize("form", COMPLETE)
@settings(max_examples=12)
@given(cases(ODD_IDS))
def test_nodes_edges_and_values_come_back(form, case):
    graph = read_back(case, COMPLETE[form])
    ages = [float(cell.replace(",", ".")) for cell in graph.columns["age"]]
    assert dict(zip(graph.ids, ages, strict=True)) == dict(case.nodes.to_numpy().tolist())
    (relation,) = graph.relations
    rows = zip(ends_of(graph, relation), relation.weights, relation.values["amount"], strict=True)
    assert relation.directed
    assert sorted((*ends, *values) for ends, *values in rows) == sorted(
        case.edges.itertuples(index=False, name=None)
    )


@pytest.mark.filterwarnings("ignore:.*attribute.*is not processed")
@pytest.mark.parametrize("form", WEIGHTED | BARE)
@settings(max_examples=12)
@given(cases(WORDS))
def test_nodes_and_edges_come_back_from_formats_that_hold_no_more(form, case):
    graph = read_back(case, (WEIGHTED | BARE)[form])
    weights = case.edges["weight"] if form in WEIGHTED else np.ones(len(case.edges))
    pairs = map(tuple, np.sort(case.edges[["source", "target"]].to_numpy(), axis=1))
    assert (sorted(graph.ids), links(graph)) == (
        sorted(case.nodes["id"]),
        dict(zip(pairs, weights, strict=True)),
    )
