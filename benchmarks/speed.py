"""The default's rounds, set-up and commands, each as a ratio to a peer timed in the same run."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from threadpoolctl import ThreadpoolController

import whichnode
from benchmarks.data import load
from benchmarks.generated import noisy_features, planted
from benchmarks.graphlearning_peer import ModelChange, one_of_each_class
from benchmarks.protocol import run_parts
from benchmarks.publish import table
from whichnode import Graph, Learner, Project
from whichnode.arrays import margin
from whichnode.models.features import Smoothed

PROGRAM = Path(sys.executable).with_name("whichnode")


def timed(work):
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def shown(seconds):
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def arxiv_features():
    return noisy_features(load("ogbn_arxiv").truth, 128, np.random.default_rng(0))


def round_time(ask, tell, truth, rounds):
    """The mean time to tell 5 answers and ask for 5 more. A mean counts the rounds that refit weights too."""
    batch, began = ask(5), time.perf_counter()
    for _ in range(rounds):
        tell(np.array(batch), truth[batch])
        batch = ask(5)
    return (time.perf_counter() - began) / rounds


def default_round_time(graph, truth, held, rounds, seed=0):
    learner = Learner(graph, seed=seed)

    def tell(nodes, labels):
        learner.tell(dict(zip(nodes.tolist(), labels.tolist(), strict=True)))

    tell(held, truth[held])
    return round_time(learner.ask, tell, truth, rounds)


class MarginSampling:
    """scikit-learn's logistic regression on Â²X, which is worked out beforehand."""

    def __init__(self, graph):
        self._threads = ThreadpoolController()
        self._rows = Smoothed(graph).rows(np.arange(graph.n_nodes))

    def start(self, nodes, labels, pool):
        self._nodes, self._labels = nodes, labels

    def tell(self, nodes, labels):
        self._nodes, self._labels = np.append(self._nodes, nodes), np.append(self._labels, labels)

    def ask(self, n):
        with self._threads.limit(limits=1):  # a fit this small is quicker on one
            model = LogisticRegression(C=30).fit(self._rows[self._nodes], self._labels)
        gaps = margin(model.predict_proba(self._rows))
        gaps[self._nodes] = np.inf
        return np.argpartition(gaps, n)[:n]


def rounds():
    lines = []
    for name, repeats in {"cora": 5, "pubmed": 5, "ogbn_arxiv": 1}.items():
        data, own, theirs = load(name), [], []
        large = name == "ogbn_arxiv"
        graph = Graph(data.graph.adjacency, arxiv_features()) if large else data.graph
        peer = MarginSampling(graph) if large else ModelChange(graph.adjacency)
        length = 20 if large else 4  # rounds in which the labels grow by about a quarter
        for seed in range(repeats):
            rng = np.random.default_rng(seed)
            first = one_of_each_class(data.truth, data.pool, rng)
            rest = rng.choice(np.setdiff1d(data.pool, first), 9 * data.n_classes, replace=False)
            held = np.concatenate([first, rest])
            own.append(default_round_time(graph, data.truth, held, length, seed))
            peer.start(held, data.truth[held], np.arange(graph.n_nodes))
            theirs.append(round_time(peer.ask, peer.tell, data.truth, length))
        own, theirs = np.median(own), np.median(theirs)
        title = "scikit-learn, margin sampling" if large else "GraphLearning"
        lines.append([name, shown(own), f"{title}, {shown(theirs)}", f"{theirs / own:.1f}× faster"])
    return {"rounds": table(["A round on", "Default", "Peer", "Ratio"], lines)}


def setup():
    adjacency, features = load("ogbn_arxiv").graph.adjacency, arxiv_features()
    own = np.median([timed(lambda: Learner(Graph(adjacency, features)).ask(5))[0] for _ in range(3)])
    theirs = timed(lambda: ModelChange(adjacency))[0]
    line = ["ogbn_arxiv", shown(own), shown(theirs), f"{theirs / own:.1f}× faster"]
    return {
        "setup": table(
            ["From arrays to the first batch", "Default", "GraphLearning's eigenpairs", "Ratio"], [line]
        )
    }


def processes(heading, lines, before, repeats):
    """A table of the median times of {title: a command}, as ratios to the first command's."""

    def run(line):
        used = sum(os.times()[2:4])
        seconds = timed(lambda: subprocess.run(line, capture_output=True, check=True))[0]
        return seconds, sum(os.times()[2:4]) - used

    compileall.compile_dir(Path(whichnode.__file__).parent, quiet=1)  # as installing it does
    times = []
    for repeat in range(repeats):
        before(repeat)
        times.append([run(line) for line in lines.values()])
    medians = np.median(times, axis=0)
    rows = [
        [title, shown(each[0]), *(f"{ratio:.2f}×" for ratio in each / medians[0])]
        for title, each in zip(lines, medians, strict=True)
    ]
    return table([heading, "Time", "Ratio", "Ratio of CPU time"], rows)


def commands():
    data = load("pubmed")
    with tempfile.TemporaryDirectory() as folder:
        home, sheet = Path(folder) / "project", Path(folder) / "answers.csv"
        Project.create(home, data.graph).tell({str(node): str(data.truth[node]) for node in data.pool[:30]})
        lines = {
            '`python -c "import numpy, scipy.linalg"`': [sys.executable, "-c", "import numpy, scipy.linalg"],
            "`whichnode ask`": [PROGRAM, "ask", home, "-n", "5"],
            "`whichnode tell`": [PROGRAM, "tell", home, sheet],
            "`whichnode status`": [PROGRAM, "status", home],
        }

        def fill(repeat):
            nodes = data.pool[30 + 5 * repeat :][:5]
            sheet.write_text("id,label\n" + "".join(f"{node},{data.truth[node]}\n" for node in nodes))

        return {"commands": processes("A whole process, on a PubMed project", lines, fill, 15)}


def answers():
    adjacency, features, truth = planted(200_000, 1_000_000, 32, 10)
    graph = Graph(adjacency, features)
    with tempfile.TemporaryDirectory() as folder:
        homes = {size: Path(folder) / str(size) for size in (1_000, 100_000)}
        for size, home in homes.items():
            with Project.create(home, graph, labels=dict(enumerate(truth[:size].tolist()))) as project:
                project.ask(10)  # fits the sources

        def answer(_):
            for home in homes.values():
                with Project(home) as project:
                    project.tell({ask.node: truth[int(ask.node)] for ask in project.reservations()})

        lines = {f"{size:,} answers": [PROGRAM, "ask", home] for size, home in homes.items()}
        return {"answers": processes("`whichnode ask`, on 200,000 nodes", lines, answer, 7)}


def main():
    run_parts(__doc__, "performance.md", [rounds, setup, commands, answers])
