"""Every strategy, model, reader, command and page endpoint, as each size of the job grows tenfold.

The usual job has 10,000 nodes, 50,000 edges, 32 features, 5 classes, 100 labels and a batch of 5.
"""

import gzip
import os
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.linear_model import LogisticRegression

from benchmarks.generated import planted
from benchmarks.page import client_of
from benchmarks.protocol import run_parts, settings
from benchmarks.publish import table
from tests.web.serving import Server
from whichnode import Graph, Learner, Project, read_graph
from whichnode.models import MODELS
from whichnode.strategies import STRATEGIES

EDGES_A_NODE, FEATURES = 5, 32


@dataclass(frozen=True)
class Size:
    nodes: int = 10_000
    labels: int = 100
    classes: int = 5
    batch: int = 5

    @property
    def held(self):
        """The labelled nodes: the first of each class, then the first others."""
        firsts = np.unique(generated(self.nodes, self.classes)[1], return_index=True)[1]
        return list(dict.fromkeys([*firsts.tolist(), *range(self.labels)]))[: self.labels]


USUAL = Size()
SIZES = {"Usual": USUAL} | {
    f"10× {name}": replace(USUAL, **{name: 10 * value}) for name, value in vars(USUAL).items()
}


@cache
def generated(n_nodes, n_classes):
    """A graph with text ids and a readable column, and its classes."""
    adjacency, features, truth = planted(n_nodes, EDGES_A_NODE * n_nodes, FEATURES, n_classes)
    ids = [f"customer-{number}" for number in range(n_nodes)]
    titles = [f"The generated title of node {number}" for number in range(n_nodes)]
    return Graph(adjacency, features, ids, columns={"title": titles}), truth


def answers(size, nodes):
    graph, truth = generated(size.nodes, size.classes)
    return {graph.ids[node]: f"class {truth[node]}" for node in nodes}


def seconds(work):
    """Wall-clock time. While tuning, the CPU time of this process and its finished children."""

    def clock():
        return time.process_time() + sum(os.times()[2:4]) if settings.tune else time.perf_counter()

    began = clock()
    work()
    return clock() - began


def milliseconds(title, columns, rows):
    """A table of {name: seconds for each column}."""

    def shown(each):
        return f"{1000 * each:,.{1 if each < 0.01 else 0}f}"

    lines = [[f"`{name}`", *map(shown, times)] for name, times in rows.items()]
    return table([f"{title} (ms)", *columns], lines)


def learner_of(size, strategy="random", model=None):
    learner = Learner(generated(size.nodes, size.classes)[0], strategy, model)
    learner.tell(answers(size, size.held))
    return learner


def strategies():
    """A round is a fit to the labels and a batch. What is done once for a graph is done beforehand."""

    def round_time(name, size):
        learner_of(replace(size, labels=10), name).ask(1)
        return seconds(partial(learner_of(size, name).ask, size.batch))

    def first_batch(name, size):
        graph = generated(size.nodes, size.classes)[0]
        learner = Learner(Graph(graph.adjacency, graph.features, graph.ids), name)
        learner.tell(answers(size, size.held))
        return seconds(partial(learner.ask, size.batch))

    rows = {
        name: [*(round_time(name, size) for size in SIZES.values()), first_batch(name, SIZES["10× nodes"])]
        for name in STRATEGIES.names()
    }
    return {"wide strategies": milliseconds("A round", [*SIZES, "10× nodes, nothing cached"], rows)}


def models():
    def fit_time(model, size):
        return seconds(learner_of(size, model=model).predict)

    sizes = {title: size for title, size in SIZES.items() if size.batch == USUAL.batch}
    for size in sizes.values():  # what is done once for a graph
        fit_time("bayes", replace(size, labels=2)), fit_time("sgc", replace(size, labels=2))
    fit_time("gcn", Size(nodes=100))  # torch starts slowly
    named = {name: name for name in MODELS.names()} | {"LogisticRegression()": LogisticRegression()}
    rows = {name: [fit_time(model, size) for size in sizes.values()] for name, model in named.items()}
    return {"wide models": milliseconds("A fit, and a label for every node", sizes, rows)}


def edge_table(graph):
    ids, pairs = np.array(graph.ids), sp.triu(graph.adjacency).tocoo()
    return pd.DataFrame({"source": ids[pairs.row], "target": ids[pairs.col]})


def write_files(folder, n_nodes):
    """{title: the arguments of `read_graph`}, for one graph in each format."""
    graph = generated(n_nodes, USUAL.classes)[0]
    ids, edges = list(graph.ids), edge_table(graph)
    nodes = pd.DataFrame(graph.features[:, :8].round(3)).add_prefix("x").assign(id=ids)
    edges.to_csv(folder / "edges.csv", index=False)
    edges.to_csv(folder / "edges.txt", index=False, header=False, sep=" ")
    (folder / "edges.csv.gz").write_bytes(gzip.compress((folder / "edges.csv").read_bytes(), 1))
    edges.to_parquet(folder / "edges.parquet")
    edges.to_json(folder / "edges.jsonl", orient="records", lines=True)
    edges.to_excel(folder / "edges.xlsx", index=False)
    sp.save_npz(folder / "edges.npz", graph.adjacency)
    network = nx.from_pandas_edgelist(edges)
    nx.write_graphml(network, folder / "edges.graphml")
    nx.write_gexf(network, folder / "edges.gexf")
    nodes.to_csv(folder / "numbers.csv", index=False)
    pd.DataFrame({"id": ids, **graph.columns}).to_csv(folder / "text.csv", index=False)
    return {
        **{file.name: {"edges": file} for file in sorted(folder.glob("edges.*"))},
        "pandas edges": {"edges": edges},
        "NetworkX": {"edges": network},
        "edges.csv, numbers.csv": {"edges": folder / "edges.csv", "nodes": folder / "numbers.csv"},
        "edges.csv, text.csv": {"edges": folder / "edges.csv", "nodes": folder / "text.csv"},
        "numbers.csv alone": {"nodes": folder / "numbers.csv"},
    }


def readers():
    rows, sizes = {}, (2_000, 20_000)
    for n_nodes in sizes:
        with TemporaryDirectory() as folder:
            for title, files in write_files(Path(folder), n_nodes).items():
                times = [seconds(partial(read_graph, **files)) for _ in range(2)]
                rows.setdefault(title, []).append(min(times))
    columns = [f"{n:,} nodes, {EDGES_A_NODE * n:,} edges" for n in sizes]
    return {"wide readers": milliseconds("`read_graph`", columns, rows)}


def on_projects(measure):
    """{name: seconds at each size}, from the (name, seconds) that `measure(folder, size)` yields."""
    rows = {}
    for size in SIZES.values():
        with TemporaryDirectory() as scratch:
            folder, graph = Path(scratch) / "project", generated(size.nodes, size.classes)[0]
            Project.create(folder, graph, labels=answers(size, size.held)).close()
            for name, each in measure(folder, size):
                rows.setdefault(name, []).append(each)
    return rows


def commands():
    def measure(folder, size):
        program, sheet = Path(sys.executable).with_name("whichnode"), folder.with_name("answers.csv")
        fresh = answers(size, range(size.nodes - size.batch, size.nodes))
        pd.Series(fresh, name="label").to_csv(sheet, index_label="id")
        node, label = fresh.popitem()
        edges = folder.with_name("edges.csv")
        edge_table(generated(size.nodes, size.classes)[0]).to_csv(edges, index=False)
        lines = {
            "ask": ["-n", size.batch],
            "release": [],
            "tell": [sheet],
            "audit": ["-n", size.batch],
            "status": [],
            "predict": [],
            "suspects": [],
            "explain": [node],
            "correct": [node, label],
            "undo": [],
            "skip": [node],
            "restore": [node],
            "classes": [],
            "conflicts": [],
            "history": [],
            "export": [],
            "update": ["--edges", edges],
            "init": ["--edges", edges],
        }
        for name, rest in lines.items():
            home = folder.with_name("another") if name == "init" else folder
            line = list(map(str, [program, name, home, *rest]))
            yield name, seconds(partial(subprocess.run, line, capture_output=True, check=True))

    return {"wide commands": milliseconds("A whole process", SIZES, on_projects(measure))}


def page():
    """The median of five requests. Each GET follows a new answer, so no earlier fit can serve it."""

    def measure(folder, size):
        nodes = count(size.nodes - 1, -1)
        with Server("serve", folder) as server, client_of(server) as client:

            def wait(method, path, **body):
                began = time.perf_counter()
                client.request(method, path, json=body or None).raise_for_status()
                return time.perf_counter() - began

            def requests(who):
                ((node, label),) = answers(size, [next(nodes)]).items()
                reply = {"who": who, "node": node, "label": label}
                for path in "project", f"card?node={node}", "status", "review", "map", "predictions.csv":
                    saved = wait("POST", "answer", **reply)
                    yield f"GET {path.partition('?')[0]}", wait("GET", path)
                    undone = wait("POST", "undo", **reply)
                yield from {"POST answer": saved, "POST undo": undone}.items()
                yield "POST hand", wait("POST", "hand", who=who)
                yield "POST audit", wait("POST", "audit", who=who, n=size.batch)

            yield from pd.DataFrame([dict(requests(f"person {n}")) for n in range(5)]).median().items()

    return {"wide page": milliseconds("A request", SIZES, on_projects(measure))}


def main():
    run_parts(__doc__, "performance.md", [strategies, models, readers, commands, page])
