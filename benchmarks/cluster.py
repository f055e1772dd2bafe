"""`init --cluster` on two Dask workers that are capped below the size of the edges, beside one machine."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
from pyarrow import parquet

from benchmarks.generated import HARD, noisy_features, planted_edges
from benchmarks.protocol import run_parts
from benchmarks.publish import table
from benchmarks.scale import apart, memory
from benchmarks.speed import shown, timed
from whichnode import Project

NODES, EDGES, FEATURES, CLASSES, FILES = 1_000_000, 60_000_000, 32, 10, 60
CAP = 800 * 10**6  # bytes a worker; the edges take 16 each, as two columns or as the adjacency
COMMAND = [sys.executable, "-m", "whichnode"]


def write(home):
    """Parquet files, with the node table in random order."""
    ends, truth, rng = planted_edges(NODES, EDGES, CLASSES, homophily=0.2)
    (home / "edges").mkdir()
    for number, part in enumerate(np.array_split(ends, FILES, axis=1)):
        columns = dict(zip(("source", "target"), part.astype(np.int64), strict=True))
        parquet.write_table(pa.table(columns), home / "edges" / f"part-{number}.parquet")
    order, features = rng.permutation(NODES), noisy_features(truth, FEATURES, rng, HARD["signal"])
    parquet.write_table(pa.table({"id": order}), home / "nodes.parquet")
    np.save(home / "features.npy", features[order])
    return truth


def watched(arguments, workers=list, kill_after=np.inf):
    """A command's seconds, its peak memory without mapped files, and that of any worker with them."""
    began, peaks = time.perf_counter(), np.zeros(2)
    with psutil.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL) as command:
        while command.poll() is None:
            theirs = max((sum(memory(pid)) for pid in workers()), default=0)
            peaks = np.maximum(peaks, [memory(command.pid)[0], theirs])
            if time.perf_counter() - began > kill_after:
                kill_after = np.inf
                psutil.Process(workers()[0]).kill()
            time.sleep(0.02)
    assert not command.returncode
    return time.perf_counter() - began, *peaks


def two_workers():
    from distributed import LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with tempfile.TemporaryDirectory() as name, LocalCluster(memory_limit=CAP, **options) as dask:
        home, lines, guesses = Path(name), [], []
        truth = apart(write, home)
        files = ["--edges", home / "edges", "--nodes", home / "nodes.parquet"]
        files += ["--features", home / "features.npy"]

        def workers():
            return [nanny.pid for nanny in dask.workers.values()]

        def measure(title, *more, **watching):
            project, before = home / f"project{len(lines)}", workers()
            seconds, *peaks = watched(["init", project, *files, *more], **watching)
            with Project(project) as opened:
                opened.tell({node: truth[node] for node in range(10 * CLASSES)})
                guesses.append(opened.predict(range(NODES)).labels.astype(int))
            memories = [f"{peak / 1e9:.2f} GB" if peak else "" for peak in peaks]
            shares = [f"{np.mean(guesses[-1] == other):.2%}" for other in (truth, guesses[0])]
            ask = timed(lambda: subprocess.run([*COMMAND, "ask", project], capture_output=True, check=True))[
                0
            ]
            lines.append(
                [title, shown(seconds), *memories, len({*before} - {*workers()}), *shares, shown(ask)]
            )
            return seconds

        measure("One machine")
        seconds = measure("Two workers", "--cluster", dask.scheduler_address, workers=workers)
        for_kill = {"workers": workers, "kill_after": 0.7 * seconds}
        measure("Two workers, one killed late", "--cluster", dask.scheduler_address, **for_kill)
    header = ["`init` on", "Time", "Its own memory", "A worker's", "Workers lost", "Accuracy"]
    return {"two workers": table([*header, "Predictions as on one machine", "Then `ask`"], lines)}


def main():
    run_parts(__doc__, "cluster.md", [two_workers])
