"""Set-up time, memory and accuracy on generated graphs of up to 10 million nodes, and the hottest kernels."""

import multiprocessing
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import scipy.sparse as sp

from benchmarks.data import load
from benchmarks.generated import planted
from benchmarks.protocol import run_parts
from benchmarks.publish import table
from benchmarks.speed import arxiv_features, default_round_time, shown, timed
from whichnode import Graph, Learner
from whichnode.arrays import scaled
from whichnode.graph.blocks import workers_for
from whichnode.graph.diffusion import Diffusion

PARTS = ("data", "indices", "indptr", "features", "truth")
HEADER = ["Nodes", "Edges", "Features", "Classes", "Strategy", "First batch", "Peak memory", "A round"]
HEADER += ["Accuracy at 10c", "Recall of the rare class"]


def apart(work, *arguments):
    """In a new process, so that the peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def generate(folder, sizes):
    adjacency, features, truth = planted(*sizes)
    for name, array in zip(
        PARTS, (adjacency.data, adjacency.indices, adjacency.indptr, features, truth), strict=True
    ):
        np.save(folder / name, array)


def arrays(folder, mode=None):
    *parts, features, truth = (np.load(folder / f"{name}.npy", mmap_mode=mode) for name in PARTS)
    return sp.csr_array(tuple(parts), shape=(len(truth), len(truth))), features, np.array(truth)


def watch_memory(peak):
    """Resident memory that is not backed by a file. Mapped pages can be dropped, so they are no limit."""
    while True:
        memory = psutil.Process().memory_info()
        peak[0] = max(peak[0], memory.rss - getattr(memory, "shared", 0))
        time.sleep(0.02)


def trial(folder, strategy, mode):
    peak = [0]
    threading.Thread(target=watch_memory, args=[peak], daemon=True).start()
    adjacency, features, truth = arrays(folder, mode)
    began = time.perf_counter()
    learner = Learner(graph := Graph(adjacency, features), strategy)
    batch = learner.ask(15)
    first, times = time.perf_counter() - began, []
    while len(learner.labels) < 10 * (truth.max() + 1):
        learner.tell({node: truth[node] for node in batch})
        seconds, batch = timed(lambda: learner.ask(5))
        times.append(seconds)
    rng = np.random.default_rng(0)
    scored = rng.choice(graph.n_nodes, 20_000, replace=False), np.flatnonzero(truth == 0)[:2000]
    right = [np.mean(learner.predict(nodes).labels == truth[nodes]) for nodes in scored]
    return first, peak[0] / 2**30, np.mean(times[-20:]), *right


def product_time(folder):
    adjacency, features, _ = arrays(folder)
    root = (adjacency.sum(axis=1) + 1) ** -0.5
    hat = scaled(adjacency + sp.eye_array(len(root), dtype=np.float32), root, root)
    return min(timed(lambda: hat @ features)[0] for _ in range(2))


def measure(sizes, strategies=("doctor-plus",), mode=None, product=False):
    """The table's lines, the first strategy's figures, and the time of one SciPy product."""
    with tempfile.TemporaryDirectory() as name:
        apart(generate, folder := Path(name), sizes)
        trials = [apart(trial, folder, strategy, mode) for strategy in strategies]
        seconds = apart(product_time, folder) if product else None
    lines = [
        [*(f"{size:,}" for size in sizes), f"`{strategy}`", shown(first), f"{memory:.1f} GiB", shown(round)]
        + [f"{share:.1%}" for share in right]
        for strategy, (first, memory, round, *right) in zip(strategies, trials, strict=True)
    ]
    return lines, trials[0], seconds


def growth():
    small, few, _ = measure((100_000, 1_000_000, 100, 10))
    large, many, _ = measure((1_000_000, 10_000_000, 100, 10))
    remark = f"Ten times the nodes take {many[0] / few[0]:.1f} times as long."
    return {"growth": f"{table(HEADER, small + large)}\n\n{remark}"}


def products():
    lines, (first, _, round, *_), product = measure((2_400_000, 62_000_000, 100, 47), product=True)
    data = load("ogbn_arxiv")
    arxiv = default_round_time(Graph(data.graph.adjacency, arxiv_features()), data.truth, data.pool[:400], 20)
    remark = (
        f"The first batch takes as long as {first / product:.1f} SciPy products of Â with the features "
        f"({shown(product)} each), and a round {round / arxiv:.1f} times one on ogbn-arxiv."
    )
    return {"products": f"{table(HEADER, lines)}\n\n{remark}"}


def reddit():
    return {"reddit": table(HEADER, measure((233_000, 57_000_000, 602, 41), ("doctor-plus", "doctor"))[0])}


def beyond():
    return {"beyond": table(HEADER, measure((10_000_000, 100_000_000, 100, 10), mode="r")[0])}


def kernels():
    """The sparse product beside the speed of memory, and the dense one beside a large square product."""
    adjacency = planted(1_000_000, 10_000_000, 1, 10)[0]
    rows, square = (np.ones(shape, np.float32) for shape in ((1_000_000, 128), (4096, 4096)))
    ones = np.ones(len(rows))

    def best(work):
        return min(timed(work)[0] for _ in range(4))

    peak = 2 * len(square) ** 3 / best(lambda: square @ square) / 1e9
    bandwidth = rows.nbytes / best(lambda: rows @ rows[0]) / 1e9
    with workers_for(len(rows)) as workers:
        operator = Diffusion(workers, adjacency, ones, ones, ones)
        read = 4 * (adjacency.nnz + len(rows)) * rows[0].nbytes / best(lambda: operator.run(rows, 4)) / 1e9
        turn = np.ones((128, 128), np.float32)
        flops = 2 * rows.size * 128 / best(lambda: workers.map(lambda block: (rows[block] @ turn).size)) / 1e9
    lines = [
        [
            "Sparse product: rows gathered",
            f"{read:.0f} GB/s",
            f"{bandwidth:.0f} GB/s",
            f"{read / bandwidth:.0%}",
        ],
        ["Tall dense product", f"{flops:.0f} GFLOP/s", f"{peak:.0f} GFLOP/s", f"{flops / peak:.0%}"],
    ]
    return {"kernels": table(["Kernel", "Reaches", "The machine's limit", "Share"], lines)}


def main():
    run_parts(__doc__, "performance.md", [growth, products, reddit, beyond, kernels])
