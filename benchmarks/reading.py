"""The time to read large edge lists and wide node tables, beside DuckDB loading the same files."""

import argparse
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
from pyarrow import csv, table

from whichnode.io import read_dataset, read_graph

ID_FORMS = {
    "whole numbers": "{}",
    "short text": "'n' || {}",
    "long text": "'customer-' || {} || '@shop.example'",
}


def seconds(work, repeats):
    """The least wall-clock and the least CPU time."""
    times = []
    for _ in range(repeats):
        start = np.array([time.perf_counter(), time.process_time()])
        work()
        times.append([time.perf_counter(), time.process_time()] - start)
    return np.min(times, axis=0)


def compare(name, path, role, repeats):
    peer = seconds(
        lambda: duckdb.connect().execute("CREATE TABLE t AS FROM read_csv(?)", [str(path)]), repeats
    )
    options = {role: path, "neighbours": 0}
    cells = [f"{peer[0]:.2f} s"]
    for read in (read_graph, read_dataset):
        own = seconds(lambda read=read: read(**options), repeats)
        cells.append(f"{own[0]:.2f} s, {own[0] / peer[0]:.1f}× (CPU {own[1] / peer[1]:.1f}×)")
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args(arguments)
    print("| File | DuckDB | read_graph | read_dataset, which also counts components |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, form in ID_FORMS.items():
            source, target = (form.format(f"(hash(i, {end}) % {options.edges // 10})") for end in (1, 2))
            duckdb.sql(f"SELECT {source} source, {target} target FROM range({options.edges}) t(i)").write_csv(
                str(path)
            )
            compare(f"{options.edges:,} edges, ids that are {name}", path, "edges", options.repeats)
        for width in (1_433, 10_000):
            words = (np.random.default_rng(0).random((width, 2_708)) < 0.01).astype(np.int8)
            names = ["id", *(f"word{number}" for number in range(width))]
            csv.write_csv(table([np.arange(2_708), *words], names=names), path)
            compare(f"2,708 nodes, {width:,} columns", path, "nodes", options.repeats)
