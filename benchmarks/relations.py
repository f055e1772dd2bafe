"""Graphs with several kinds of node: accuracy beside peers, useless relations, and the cost of set-up."""

import threading
import time
from dataclasses import replace
from itertools import product

import numpy as np
import scipy.sparse as sp
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from benchmarks.data import load, load_table
from benchmarks.generated import noisy_features, planted
from benchmarks.protocol import run_parts, settings
from benchmarks.publish import table
from benchmarks.scale import apart, watch_memory
from whichnode import Graph, Learner
from whichnode.arrays import dense, margin, row_means, unit_rows
from whichnode.graph import Features, Ids, Kind, Relation
from whichnode.progress import track
from whichnode.views.summaries import summaries

GRAPHS = ["acm", "freebase", "imdb"]
MILLION = 1_000_000


def split(data):
    """The nodes to ask about and those to score. While tuning, the test nodes stay unread."""
    if not settings.tune:
        return data.pool, data.test
    held, pool = np.split(np.random.default_rng(1).permutation(data.pool), [len(data.pool) // 3])
    return np.sort(pool), held


def curves(data, new_learner, budgets, batch, score, seeds=10):
    """The mean score at each budget, from two random nodes on."""
    (pool, test), runs = split(data), []
    for seed in track(range(settings.seeds or seeds), "Runs"):
        learner, labelled = (
            new_learner(pool, seed),
            np.random.default_rng(seed).choice(pool, 2, replace=False),
        )
        learner.tell(dict(zip(labelled.tolist(), data.truth[labelled], strict=True)))
        runs.append([])
        for budget in budgets:
            while left := budget - len(learner.labels):
                learner.tell({node: data.truth[node] for node in learner.ask(min(batch, left))})
            runs[-1].append(score(learner.predict(test), data.truth[test]))
    return 100 * np.mean(runs, axis=0)


def accuracy_of(prediction, truth):
    return np.mean(prediction.labels == truth)


def precision_of(prediction, truth):
    chances = (
        prediction.probabilities[:, prediction.classes.index(1)] if 1 in prediction.classes else 0 * truth
    )
    return average_precision_score(truth == 1, chances)


def default_on(graph):
    return lambda pool, seed: Learner(graph, candidates=pool, seed=seed)


class OnRows:
    """A scikit-learn classifier on rows made by hand, with doubtful or random picks."""

    def __init__(self, rows, classifier, doubtful):
        self.rows, self.classifier, self.doubtful = rows, classifier, doubtful

    def learner_on(self, graph):
        return lambda pool, seed: Learner(graph, self, self, candidates=pool, seed=seed)

    def fit(self, graph, labels, seed):
        self.classifier.set_params(random_state=seed).fit(self.rows[labels.nodes], labels.values)
        return self

    def probabilities(self, nodes):
        return self.classifier.predict_proba(self.rows[nodes])

    def select(self, round, size):
        nodes = round.rng.permutation(round.pool.nodes)
        return nodes[
            np.argsort(margin(round.probabilities(nodes)), kind="stable")[:size]
            if self.doubtful
            else slice(size)
        ]


def with_means(graph, weight):
    """A node's features beside their mean along each relation. Its links stand in for missing features."""

    def reduced(matrix, width):
        rows = TruncatedSVD(width, random_state=0).fit_transform(unit_rows(sp.csr_array(matrix)))
        return unit_rows(rows - rows.mean(axis=0))

    paths = [path.links for path in graph.paths]
    if graph.features is None:
        own = unit_rows(np.hstack([reduced(links, 64) for links in paths]))
    else:
        own = reduced(
            graph.features if graph.scaled else TfidfTransformer().fit_transform(graph.features), 256
        )
    means = [row_means(links) @ (row_means(links.T.tocsr()) @ own) for links in paths]
    return np.hstack([own, *(weight * mean for mean in means)])


def joined(values):
    return " / ".join(f"{value:.1f}" for value in values)


def accuracy():
    rows = []
    for name in GRAPHS:
        data = load_table(name)
        job = [each * data.n_classes for each in (5, 10, 20)], 5, accuracy_of
        by_hand = [with_means(data.graph, weight) for weight in (1, 3)]
        peers = [
            curves(data, OnRows(made, LogisticRegression(C=strength), doubtful).learner_on(data.graph), *job)
            for made, strength, doubtful in product(by_hand, (1, 10, 100), (True, False))
        ]
        ours = curves(data, default_on(data.graph), *job)
        rows.append([name, "Accuracy at 5c / 10c / 20c", joined(ours), joined(np.max(peers, axis=0))])
    data, job = load_table("amlsim"), ([100, 200], 10, precision_of)
    graph = data.graph
    by_hand = np.hstack(
        [dense(graph.features), np.nan_to_num(summaries(*graph.relations, "account", graph.n_nodes))]
    )
    forest = OnRows(by_hand, RandomForestClassifier(200), doubtful=True).learner_on(graph)
    found = (joined(curves(data, each, *job)) for each in (default_on(graph), forest))
    rows.append(["amlsim", "Average precision at 100 / 200 labels", *found])
    return {"accuracy": table(["Tables", "Measure", "whichnode", "Peer"], rows)}


def spoilt(graph):
    """{what was done: the graph}."""
    rng, n, kinds, own = np.random.default_rng(0), graph.n_nodes, list(graph.kinds.values()), graph.kind.name
    groups = Relation(
        "noise", own, "group", np.stack([np.arange(n).repeat(3), rng.integers(n // 4, size=3 * n)])
    )
    edges = Relation("noise", own, own, rng.integers(n, size=(2, 5 * n)))
    return {
        "As it is": graph,
        "3 random links a node to a new kind": Graph.from_relations(
            [*kinds, Kind("group", Ids(range(n // 4)))], [*graph.relations, groups]
        ),
        "5 random edges a node": Graph.from_relations(kinds, [*graph.relations, edges]),
    }


def as_relation(data, directed):
    """A plain graph as one relation, each edge pointing either way at random."""
    edges = data.graph.adjacency.tocoo()
    ends = np.array(edges.coords)[:, edges.row < edges.col]
    ends = np.where(np.random.default_rng(0).random(ends.shape[1]) < 0.5, ends, ends[::-1])
    relation = Relation("link", "node", "node", ends, directed)
    return replace(data, graph=Graph.from_relations([data.graph.kind], [relation]))


def robustness():
    def at_20c(data, graph):
        return f"{curves(data, default_on(graph), [20 * data.n_classes], 5, accuracy_of, seeds=40)[0]:.1f}"

    rows = []
    for name in [*GRAPHS, "cora", "lastfm_asia"]:
        data = load_table(name) if name in GRAPHS else load(name)
        if name in GRAPHS:
            rows.append([name, *(at_20c(data, graph) for graph in spoilt(data.graph).values()), ""])
            continue
        directed = as_relation(data, directed=True).graph
        _, *noisy = spoilt(directed).values()
        rows.append([name, *(at_20c(data, graph) for graph in (data.graph, *noisy, directed))])
    return {"robustness": table(["Graph", *spoilt(load_table("acm").graph), "Random directions"], rows)}


def three_relations(n):
    """Ten links a node: 3 to devices, 6 to shops and one to a country, which half of all nodes share."""
    rng = np.random.default_rng(0)
    truth, everyone = rng.integers(10, size=n), np.arange(n, dtype=np.int32)

    def links(name, each, size):
        nodes = everyone.repeat(each)
        classes = np.where(rng.random(len(nodes)) < 0.6, truth[nodes], rng.integers(10, size=len(nodes)))
        partners = (10 * rng.integers(size // 10, size=len(nodes)) + classes).astype(np.int32)
        return Kind(name, Ids(range(size))), Relation(name, "node", name, np.stack([nodes, partners]))

    kinds, relations = zip(
        links("device", 3, n), links("shop", 6, n // 20), links("country", 1, 200), strict=True
    )
    relations[2].ends[1, rng.random(n) < 0.5] = 0
    own = Kind("node", Ids(range(n)), {"features": Features(noisy_features(truth, 100, rng))})
    return lambda: Graph.from_relations([own, *kinds], relations), truth


def one_relation(n):
    adjacency, features, truth = planted(n, 10 * n, 100, 10)
    return lambda: Graph(adjacency, features), truth


def set_up(generate, n):
    (make, truth), peak = generate(n), [0]
    threading.Thread(target=watch_memory, args=[peak], daemon=True).start()
    began = time.perf_counter()
    learner = Learner(make())
    batch, seconds = learner.ask(10), time.perf_counter() - began
    for _ in range(10):
        learner.tell({node: truth[node] for node in batch})
        batch = learner.ask(10)
    right = np.mean(learner.predict(range(20_000)).labels == truth[:20_000])
    return f"{seconds:.1f} s", f"{peak[0] / 2**30:.1f} GiB", f"{right:.1%}"


def scale():
    graphs = {"Three relations": three_relations, "Plain": one_relation}
    rows = [
        [name, f"{n:,}", f"{10 * n:,}", *apart(set_up, generate, n)]
        for n in (MILLION // 10, MILLION)
        for name, generate in graphs.items()
    ]
    return {
        "scale": table(["Graph", "Nodes", "Links", "First batch", "Peak memory", "Accuracy at 10c"], rows)
    }


def main():
    run_parts(__doc__, "relations.md", [accuracy, robustness, scale])
