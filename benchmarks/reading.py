"""The time to read large edge lists beside DuckDB, to number their ids, and to read ten times the input."""

import json
import sqlite3
import tempfile
import time
import zipfile
from contextlib import closing
from functools import partial, wraps
from pathlib import Path

import duckdb
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import scipy.io
import scipy.sparse as sp
from pyarrow import csv

from benchmarks.protocol import run_parts
from benchmarks.publish import table
from whichnode.io import read_dataset
from whichnode.io.join import number_ids

EDGES, REPEATS = 10_000_000, 2
ID_FORMS = {
    "whole numbers": "{}",
    "short text": "'n' || {}",
    "long text": "'customer-' || {} || '@shop.example'",
}


def seconds(works, repeats=REPEATS):
    """For each, the least wall-clock and CPU time. They take turns, so that noise hits all alike."""
    times = np.empty((repeats, len(works), 2))
    for turn in times:
        for work, taken in zip(works, turn, strict=True):
            start = np.array([time.perf_counter(), time.process_time()])
            work()
            taken[:] = [time.perf_counter(), time.process_time()] - start
    return times.min(axis=0)


def in_scratch_folder(part):
    @wraps(part)
    def run():
        with tempfile.TemporaryDirectory() as folder:
            return {f"reading {part.__name__}": part(Path(folder))}

    return run


def write_edges(path, form):
    source, target = (form.format(f"(hash(i, {end}) % {EDGES // 10})") for end in (1, 2))
    duckdb.sql(f"SELECT {source} source, {target} target FROM range({EDGES}) t(i)").write_csv(str(path))


def beside_duckdb(name, path, role, repeats=REPEATS):
    def load():
        duckdb.connect().execute("CREATE TABLE t AS FROM read_csv(?)", [str(path)])

    peer, own = seconds([load, lambda: read_dataset(**{role: path}, neighbours=0)], repeats)
    return [name, f"{peer[1]:.2f} s", f"{own[1]:.2f} s", *(f"{ratio:.1f}×" for ratio in (own / peer)[::-1])]


@in_scratch_folder
def large(folder):
    path, rows = folder / "table.csv", []
    for name, form in ID_FORMS.items():
        write_edges(path, form)
        rows.append(beside_duckdb(f"{EDGES:,} edges, ids that are {name}", path, "edges"))
    words = (np.random.default_rng(0).random((10_000, 2_708)) < 0.01).astype(np.int8)
    csv.write_csv(pa.table([np.arange(2_708), *words], ["id", *map("word{}".format, range(10_000))]), path)
    rows.append(beside_duckdb("2,708 nodes, 10,000 columns", path, "nodes", repeats=1))
    return table(["CPU time", "DuckDB", "whichnode", "Ratio", "Ratio on the clock"], rows)


def duckdb_join(edges):
    database = duckdb.connect()
    database.register("edges", edges)
    database.execute(
        "CREATE TABLE ids AS SELECT id, (row_number() OVER ())::int n "
        "FROM (SELECT source id FROM edges UNION SELECT target FROM edges)"
    )
    database.execute(
        "SELECT a.n, b.n FROM edges JOIN ids a ON source = a.id JOIN ids b ON target = b.id"
    ).fetchnumpy()


def both_ends(edges):
    return pa.chunked_array(edges["source"].chunks + edges["target"].chunks)


NUMBERERS = {
    "whichnode": lambda edges: number_ids(edges.columns),
    "Arrow": lambda edges: both_ends(edges).dictionary_encode(),
    "DuckDB": duckdb_join,
    "Polars": lambda edges: pl.from_arrow(both_ends(edges)).cast(pl.Categorical),
}


@in_scratch_folder
def ids(folder):
    write_edges(folder / "table.csv", ID_FORMS["long text"])
    edges = csv.read_csv(folder / "table.csv")
    times = seconds([partial(number, edges) for number in NUMBERERS.values()], repeats=1)
    return table(["CPU time", *NUMBERERS], [["Long ids", *(f"{cpu:.1f} s" for _, cpu in times)]])


def write_formats(folder, size):
    """{title: the arguments of `read_dataset`}, for one graph of this many edges in each format."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    network = nx.relabel_nodes(nx.gnm_random_graph(size // 5, size, seed=0), "n{}".format)
    edges, matrix = nx.to_pandas_edgelist(network), nx.to_scipy_sparse_array(network)
    words = rng.integers(5_000, size=(len(network), 8))
    nodes = pd.DataFrame({"id": list(network), "text": [" ".join(map("w{}".format, row)) for row in words]})
    nodes["price"] = [f"${price:,.2f}" for price in rng.lognormal(7, 1, len(nodes))]
    nodes["day"] = pd.to_datetime(rng.integers(20_000, size=len(nodes)), unit="D").strftime("%d/%m/%Y")
    nodes["tags"] = [f"t{first}|t{second}" for first, second in words[:, :2]]

    def zipped(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for part in range(10):
                archive.writestr(f"part-{part}.csv", edges[part::10].to_csv(index=False))

    writers = {
        "edges.csv": lambda path: edges.to_csv(path, index=False),
        "edges.csv.gz": lambda path: edges.to_csv(path, index=False),
        "edges.zip": zipped,
        "edges.parquet": edges.to_parquet,
        "edges.jsonl": lambda path: edges.to_json(path, orient="records", lines=True),
        "edges.xlsx": lambda path: edges.to_excel(path, index=False),
        "edges.sif": lambda path: edges.assign(type="pp")[["source", "type", "target"]].to_csv(
            path, sep=" ", index=False, header=False
        ),
        "graph.graphml": lambda path: nx.write_graphml(network, path),
        "graph.gexf": lambda path: nx.write_gexf(network, path),
        "graph.gml": lambda path: nx.write_gml(network, path),
        "graph.net": lambda path: nx.write_pajek(network, path),
        "graph.adjlist": lambda path: nx.write_adjlist(network, path),
        "graph.cyjs": lambda path: path.write_text(json.dumps(nx.cytoscape_data(network))),
        "graph.mtx": lambda path: scipy.io.mmwrite(path, matrix),
        "graph.mat": lambda path: scipy.io.savemat(path, {"A": matrix}),
        "graph.npz": lambda path: sp.save_npz(path, matrix),
    }
    for name, write in writers.items():
        write(folder / name)
    nodes.to_csv(folder / "nodes.csv", index=False)
    with closing(sqlite3.connect(folder / "graph.db")) as database:
        database.execute("CREATE TABLE nodes (id text PRIMARY KEY)")
        database.execute("CREATE TABLE edges (source REFERENCES nodes, target REFERENCES nodes)")
        for name, frame in (("nodes", nodes[["id"]]), ("edges", edges)):
            frame.to_sql(name, database, if_exists="append", index=False)
    return {f"`{name}`": {"edges": folder / name} for name in writers} | {
        "NetworkX": {"edges": network},
        "SQLite": {"database": f"sqlite:///{folder}/graph.db"},
        "Nodes with text, prices, dates and lists": {"nodes": folder / "nodes.csv", "link_columns": "tags"},
    }


@in_scratch_folder
def growth(folder, sizes=(8_000, 80_000)):
    small, big = (write_formats(folder / str(size), size) for size in sizes)
    rows = []
    for title in small:
        works = [
            lambda given=given[title]: read_dataset(**given, text_model="none") for given in (small, big)
        ]
        first, second = seconds(works)[:, 1]
        rows.append([title, f"{1000 * first:,.0f}", f"{1000 * second:,.0f}", f"{second / first:.1f}×"])
    return table(["CPU time (ms)", *(f"{size:,} edges" for size in sizes), "Ratio"], rows)


def main():
    run_parts(__doc__, "performance.md", [large, ids, growth])
