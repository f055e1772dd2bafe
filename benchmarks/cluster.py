"""`init --cluster` on two Dask workers that are capped below the size of the edges, beside one machine."""

import shutil
import subprocess
import tempfile
import time
from contextlib import chdir, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import pyarrow as pa
from pyarrow import parquet

from benchmarks.generated import HARD, noisy_features, planted_edges
from benchmarks.protocol import run_parts
from benchmarks.publish import table
from benchmarks.scale import apart, memory
from benchmarks.speed import PROGRAM, shown, timed
from whichnode import Project

NODES, EDGES, FEWER, FEATURES, CLASSES = 1_000_000, 60_000_000, 20_000_000, 32, 10
CAP = 800 * 10**6  # bytes a worker; an edge takes 16, as two columns or in the adjacency
BILLION = 10**9, 20_000_000  # edges and nodes
FILES = ["--edges", "edges", "--nodes", "nodes.parquet", "--features", "features.npy"]


class Cost(NamedTuple):
    """Peaks are in bytes. A worker's counts mapped files, as Dask does, and the command's own does not."""

    seconds: float
    own_seconds: float
    own_peak: float
    worker_peak: float
    disk_peak: float


def write(home, edges):
    """Parquet files of a million edges each, and a node table in random order."""
    ends, truth, rng = planted_edges(NODES, edges, CLASSES, homophily=0.2)
    (home / "edges").mkdir()
    for number, part in enumerate(np.array_split(ends, edges // 10**6, axis=1)):
        columns = dict(zip(("source", "target"), part.astype(np.int64), strict=True))
        parquet.write_table(pa.table(columns), home / "edges" / f"part-{number}.parquet")
    order, features = rng.permutation(NODES), noisy_features(truth, FEATURES, rng, HARD["signal"])
    parquet.write_table(pa.table({"id": order}), home / "nodes.parquet")
    np.save(home / "features.npy", features[order])
    return truth


def init(project, dask=None, kill_after=np.inf):
    began, free, peaks = time.perf_counter(), shutil.disk_usage(".").free, np.zeros(4)
    flags = ["--cluster", dask.scheduler_address] if dask else []
    with psutil.Popen([PROGRAM, "init", project, *FILES, *flags]) as command:
        while command.poll() is None:
            theirs = max((sum(memory(pid)) for pid in pids(dask)), default=0)
            with suppress(psutil.Error):
                now = sum(command.cpu_times()[:2]), memory(command.pid)[0], theirs
                peaks = np.maximum(peaks, [*now, free - shutil.disk_usage(".").free])
            if time.perf_counter() - began > kill_after:
                kill_after = np.inf
                psutil.Process(pids(dask)[0]).kill()
            time.sleep(0.05)
    assert not command.returncode
    return Cost(time.perf_counter() - began, *peaks)


def pids(dask):
    return [nanny.pid for nanny in dask.workers.values() if nanny.pid] if dask else []


def gigabytes(size):
    return f"{size / 1e9:.{2 if size < 1e10 else 0}f} GB" if size else ""


def compared(dask):
    """The table, and the cost on two workers."""
    truth, lines, guesses = apart(write, Path.cwd(), EDGES), [], []

    def measure(title, *how):
        project, before = f"project{len(lines)}", pids(dask)
        cost = init(project, *how)
        with Project(project) as opened:
            opened.tell({node: truth[node] for node in range(10 * CLASSES)})
            guesses.append(opened.predict().labels.astype(int)[opened.graph.ids.ordered])
        ask, _ = timed(lambda: subprocess.run([PROGRAM, "ask", project], capture_output=True, check=True))
        figures = [shown(cost.seconds), gigabytes(cost.own_peak), gigabytes(cost.worker_peak)]
        shares = [f"{np.mean(guesses[-1] == other):.2%}" for other in (truth, guesses[0])]
        lines.append([title, *figures, len({*before} - {*pids(dask)}), *shares, shown(ask)])
        return cost

    measure("One machine")
    cost = measure("Two workers", dask)
    measure("Two workers, one killed", dask, 0.7 * cost.seconds)
    header = ["`init` on", "Time", "Its own memory", "A worker's", "Workers lost", "Accuracy"]
    return table([*header, "Predictions as on one machine", "Then `ask`"], lines), cost


def extrapolated(many, few):
    """Whatever does not grow with the edges is put down to the nodes."""
    an_edge = np.maximum(np.subtract(many, few) / (EDGES - FEWER), 0)
    a_node = np.maximum(many - EDGES * an_edge, 0) / NODES
    costs = [Cost(*each) for each in (10**6 * an_edge, 10**6 * a_node, np.dot(BILLION, [an_edge, a_node]))]
    lines = [
        ["Time on two cores", *(f"{cost.seconds:,.1f} s" for cost in costs)],
        ["Of that, in `init` itself", *(f"{cost.own_seconds:,.1f} s" for cost in costs)],
        ["Memory of `init`", *(gigabytes(cost.own_peak) for cost in costs)],
        ["The shared disk, at most", *(gigabytes(cost.disk_peak) for cost in costs)],
    ]
    return table(["", "A million edges", "A million nodes", "A billion edges on 20 million nodes"], lines)


def two_workers():
    from distributed import LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(memory_limit=CAP, **options) as dask:
        with tempfile.TemporaryDirectory() as home, chdir(home):
            side_by_side, many = compared(dask)
        with tempfile.TemporaryDirectory() as home, chdir(home):
            apart(write, Path(home), FEWER)
            return {"two workers": side_by_side, "billion": extrapolated(many, init("project", dask))}


def main():
    run_parts(__doc__, "cluster.md", [two_workers])
