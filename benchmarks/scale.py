"""Set-up time, memory and accuracy on generated graphs of up to 10 million nodes, and the hottest kernels."""

import multiprocessing
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
import scipy.sparse as sp

from benchmarks.data import load
from benchmarks.generated import HARD, planted, spatial
from benchmarks.protocol import run_parts
from benchmarks.publish import table
from benchmarks.speed import arxiv_features, shown, timed
from whichnode import Graph, Learner
from whichnode.arrays import scaled
from whichnode.graph import blocks
from whichnode.graph.diffusion import Diffusion
from whichnode.graph.renumbering import permuted
from whichnode.views.structure import cells

PARTS = ("data", "indices", "indptr", "features", "truth")
HEADER = ["Graph", "Nodes", "Edges", "Features", "Classes", "First batch", "In SciPy products", "Peak memory"]
HEADER += ["A round", "Accuracy at 10c"]
MILLION = 1_000_000, 10_000_000, 100, 10


def apart(work, *arguments):
    """In a new process, so that the peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def generated(*sizes):
    return planted(*sizes, **HARD)


def dense(*sizes):
    """So many edges tell the classes apart unless far fewer follow them."""
    return planted(*sizes, homophily=0.12, signal=HARD["signal"])


def arxiv():
    data = load("ogbn_arxiv")
    return data.graph.adjacency, arxiv_features(), data.truth


def save(folder, make, sizes):
    adjacency, features, truth = make(*sizes)
    for name, array in zip(
        PARTS, (adjacency.data, adjacency.indices, adjacency.indptr, features, truth), strict=True
    ):
        np.save(folder / name, array)
    return len(truth), adjacency.nnz // 2, features.shape[1], truth.max() + 1


def arrays(folder, mode=None):
    *parts, features, truth = (np.load(folder / f"{name}.npy", mmap_mode=mode) for name in PARTS)
    return sp.csr_array(tuple(parts), shape=(len(truth), len(truth))), features, np.array(truth)


def memory(pid):
    """A process's own bytes, and those of its mapped files, which the system can drop."""
    try:
        used = psutil.Process(pid).memory_info()
    except psutil.Error:
        return 0, 0
    return used.rss - (mapped := getattr(used, "shared", 0)), mapped


def watch_memory(peak):
    while True:
        peak[0] = max(peak[0], memory(None)[0])
        time.sleep(0.02)


def trial(folder, mode):
    peak = [0]
    threading.Thread(target=watch_memory, args=[peak], daemon=True).start()
    adjacency, features, truth = arrays(folder, mode)
    began = time.perf_counter()
    learner = Learner(graph := Graph(adjacency, features))
    batch = learner.ask(15)
    first, most, times = time.perf_counter() - began, peak[0], []
    while len(learner.labels) < 10 * (truth.max() + 1):
        learner.tell({node: truth[node] for node in batch})
        seconds, batch = timed(lambda: learner.ask(5))
        times.append(seconds)
    scored = np.random.default_rng(0).choice(graph.n_nodes, 20_000, replace=False)
    return (
        first,
        most / 2**30,
        np.median(times[-20:]),
        np.mean(learner.predict(scored).labels == truth[scored]),
    )


def product_time(folder):
    adjacency, features, _ = arrays(folder)
    root = (adjacency.sum(axis=1) + 1) ** -0.5
    hat = scaled(adjacency + sp.eye_array(len(root), dtype=np.float32), root, root)
    return min(timed(lambda: hat @ features)[0] for _ in range(2))


def measure(title, make, sizes=(), mode=None, repeats=1):
    """A line of the table, with the median of each figure."""
    with tempfile.TemporaryDirectory() as name:
        counts = apart(save, folder := Path(name), make, sizes)
        trials = [(*apart(trial, folder, mode), apart(product_time, folder)) for _ in range(repeats)]
    first, most, round, accuracy, product = np.median(trials, axis=0)
    figures = [shown(first), f"{first / product:.1f}", f"{most:.2f} GiB", shown(round), f"{accuracy:.1%}"]
    return [title, *(f"{count:,}" for count in counts), *figures]


def growth():
    lines = [
        measure("Generated", generated, (100_000, 1_000_000, 100, 10), repeats=3),
        measure("ogbn-arxiv", arxiv, repeats=3),
        measure("Generated", generated, MILLION, repeats=3),
        measure("As large as Reddit", dense, (233_000, 57_000_000, 602, 41)),
        measure("As large as ogbn-products", generated, (2_400_000, 62_000_000, 100, 47)),
    ]
    return {"growth": table(HEADER, lines)}


def beyond():
    return {
        "beyond": table(HEADER, [measure("Generated", generated, (10_000_000, 100_000_000, 100, 10), "r")])
    }


def precision():
    """The same random answers, on a basis from float32 rows and SciPy, and on the usual one."""

    def accuracy(adjacency, features, truth):
        graph, scores = Graph(adjacency, features), []
        for seed in range(10):
            order = np.random.default_rng(seed).permutation(len(truth))
            told, scored, _ = np.split(order, np.cumsum([20 * (truth.max() + 1), 20_000]))
            (learner := Learner(graph)).tell(dict(zip(told.tolist(), truth[told].tolist(), strict=True)))
            scores.append(np.mean(learner.predict(scored).labels == truth[scored]))
        return f"{np.mean(scores):.2%}"

    lines, (links, regions) = [], spatial(1_000_000)
    graphs = {"ogbn-arxiv": arxiv(), "Generated": generated(*MILLION), "Spatial": (links, None, regions)}
    for title, parts in graphs.items():
        with patch.object(blocks, "LARGE", np.inf):
            exact = accuracy(*parts)
        lines.append([title, f"{len(parts[2]):,}", exact, accuracy(*parts)])
    return {"precision": table(["Accuracy at 20c", "Nodes", "Float32 rows", "Bytes"], lines)}


def best(work):
    return min(timed(work)[0] for _ in range(4))


def kernels():
    """One product with 128 columns, and what an order that keeps neighbours together would save."""

    def product(adjacency):
        ones = np.ones(adjacency.shape[0])
        with blocks.workers_for(len(ones), entries=adjacency.nnz) as workers:
            times = Diffusion(workers, adjacency, ones, ones).times(workers.rows(128, floats.__getitem__))
            seconds = best(lambda: workers.map(lambda block: times(block).size))
            return seconds, cells(workers, adjacency, np.random.default_rng(0))

    floats, lines = np.random.default_rng(0).random((1_000_000, 128), np.float32), []
    graphs = {"ogbn-arxiv": arxiv()[0], "Generated": generated(*MILLION)[0], "Spatial": spatial(1_000_000)[0]}
    for title, given in graphs.items():
        adjacency = Graph(given).adjacency
        scipy, (own, cell) = best(partial(adjacency.dot, floats[: given.shape[0]])), product(adjacency)
        reordering, ordered = timed(lambda: permuted(adjacency, np.argsort(cell, kind="stable")))  # noqa: B023
        figures = scipy, own, product(ordered)[0], reordering
        lines.append([title, *map(shown, figures[:2]), f"{scipy / own:.1f}×", *map(shown, figures[2:])])
    header = ["One product", "SciPy", "Compiled", "Ratio", "With nodes in order of place", "Putting them so"]
    return {"kernels": table(header, lines)}


def main():
    run_parts(__doc__, "performance.md", [growth, beyond, precision, kernels])
