"""The default with many labels and with columns of measurements, beside trees, and what its sources cost."""

import time
from functools import cache
from unittest.mock import patch

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.data import Data, load, load_table
from benchmarks.protocol import kept, one_decimal, run_parts, settings
from benchmarks.publish import table
from whichnode import Graph, Learner, read_graph
from whichnode.arrays import dense
from whichnode.simulate import run
from whichnode.sources.blend import Blend
from whichnode.sources.columns import RawColumns

MEASURED = ["amazon_fraud", "amlsim", "tolokers", "minesweeper"]
SEEDS = {200: 5, 1000: 3, 5000: 1}
STOPS = [80, 300, 600, 1100]
PEERS = {
    "Boosting": [
        HistGradientBoostingClassifier(random_state=0),
        HistGradientBoostingClassifier(
            learning_rate=0.05, max_leaf_nodes=12, max_features=0.4, l2_regularization=1, random_state=0
        ),
    ],
    "Extra trees": [ExtraTreesClassifier(300, min_samples_leaf=leaf, random_state=0) for leaf in (1, 3)],
}


def without_sources():
    return patch("whichnode.models.bayes.blend_for", lambda *_: Blend())


def answers(data, nodes):
    return dict(zip(data.graph.ids.at(nodes), data.truth[nodes].tolist(), strict=True))


def told(data, nodes, **options):
    learner = Learner(data.graph, **options)
    learner.tell(answers(data, nodes))
    return learner


def accuracy(learner, data):
    return 100 * np.mean(learner.predict(data.graph.ids.at(data.test)).labels == data.truth[data.test])


def auc(learner, data):
    found = learner.predict(data.graph.ids.at(data.test))
    return 100 * roc_auc_score(data.truth[data.test], found.probabilities[:, found.classes.index(1)])


def trusted(learner):
    return ", ".join(f"{name} {share:.0%}" for name, share in learner.default_fit().blend.shares.items())


def generated():
    rng, n = np.random.default_rng(0), 9000
    edges = pd.DataFrame(rng.integers(n, size=(4 * n, 2)), columns=["source", "target"])
    links = sp.coo_array((np.ones(len(edges)), edges.to_numpy().T), (n, n))
    x, category = rng.normal(size=(n, 200)), rng.integers(400, size=n)
    shops = pd.DataFrame({"id": range(n), "shop": [f"shop{each}" for each in category], "age": x[:, 0]})
    cases = {
        "One category of 400 values": (read_graph(edges, shops), rng.integers(3, size=400)[category]),
        "A threshold on one column of 200": (Graph(links, x), x[:, 17] > 0.3),
        "The sign of a product, among 20 columns": (Graph(links, x[:, :20]), x[:, 3] * x[:, 7] > 0),
        "The same among 200": (Graph(links, x), x[:, 3] * x[:, 7] > 0),
    }
    lines = []
    for title, (graph, truth) in cases.items():
        data, rows = Data(graph, truth, np.arange(6000), np.arange(6000, n)), dense(graph.features)
        with without_sources():
            alone = accuracy(told(data, data.pool), data)
        peers = [
            100 * model.fit(rows[data.pool], truth[data.pool]).score(rows[data.test], truth[data.test])
            for model in (HistGradientBoostingClassifier(random_state=0), LogisticRegression(max_iter=500))
        ]
        learner = told(data, data.pool)
        lines.append([title, *one_decimal([accuracy(learner, data), alone, *peers]), trusted(learner)])
    header = ["The class follows", "Default", "Without sources", "Boosting", "Logistic", "Sources trusted"]
    return {"generated": table(header, lines)}


def tables():
    lines = []
    for name in MEASURED:
        for budget, seeds in SEEDS.items():
            runs = pd.DataFrame(_run(name, budget, seed) for seed in range(settings.seeds or seeds))
            best = runs.mean().groupby(lambda key: key[0], sort=False).max()
            lines.append([name, f"{budget:,}", *one_decimal(best)])
    return {"tables": table(["ROC AUC on", "Labels", *best.index], lines)}


@cache
def with_columns(name):
    """A graph of measurements, and the columns that its sources read."""
    data = load(name) if name == "tolokers" else load_table(name)
    return data, RawColumns(data.graph, data.graph.adjacency).rows(np.arange(data.graph.n_nodes))


@kept
def _run(name, budget, seed):
    data, rows = with_columns(name)
    nodes = np.random.default_rng(seed).permutation(data.pool)[:budget]
    figures = {("Default", 0): auc(told(data, nodes), data)}
    with without_sources():
        figures["Without sources", 0] = auc(told(data, nodes), data)
    for name, models in PEERS.items():
        for setting, model in enumerate(models):
            chances = model.fit(rows[nodes], data.truth[nodes]).predict_proba(rows[data.test])[:, 1]
            figures[name, setting] = 100 * roc_auc_score(data.truth[data.test], chances)
    learner = told(data, nodes[:2], candidates=data.graph.ids.at(data.pool), seed=seed)
    while batch := learner.ask(min(budget // 20, budget - len(learner.labels))):
        learner.tell(answers(data, data.graph.ids.positions(batch)))
    return figures | {("Default, on its own picks", 0): auc(learner, data)}


def budgets():
    lines = []
    for name in ["facebook", "pubmed"]:
        runs = np.array([_curves(name, seed) for seed in range(settings.seeds or 2)])
        lines.append([name, *(f"{own:.1f} / {alone:.1f}" for own, alone in runs.mean(axis=0).T)])
    return {"budgets": table(["Default / without sources", *(f"{each:,} labels" for each in STOPS)], lines)}


@kept
def _curves(name, seed):
    def curve():
        rows = run(data.graph, data.truth, data.pool, data.test, seed=seed, batch=20, checkpoints=STOPS)
        return [100 * row["accuracy"] for row in rows]

    data = load(name)
    with without_sources():
        alone = curve()
    return curve(), alone


def whole_pool():
    lines = []
    for name in ["cora", "citeseer", "pubmed", "facebook", "lastfm_asia", "ogbn_arxiv"]:
        data = load(name)
        with without_sources():
            alone = accuracy(told(data, data.pool), data)
        learner, peer = told(data, data.pool), told(data, data.pool, strategy="random", model="sgc")
        figures = one_decimal([accuracy(learner, data), alone, accuracy(peer, data)])
        lines.append([name, f"{len(data.pool):,}", *figures, trusted(learner)])
    return {
        "whole pool": table(
            ["Graph", "Labels", "Default", "Without sources", "SGC", "Sources trusted"], lines
        )
    }


def cost():
    cases = [("cora", load("cora"), 300), ("ogbn_arxiv", load("ogbn_arxiv"), 700)]
    cases += [("tolokers", load("tolokers"), count) for count in (200, 1000)]
    lines = []
    for name, data, count in cases:
        with without_sources():
            alone = _round_times(data, count)
        own = _round_times(data, count)
        medians = [f"{1000 * np.median(each):.0f} ms" for each in (own, alone)]
        lines.append(
            [name, f"{count:,}", *medians, f"{max(own):.1f} s", f"{np.mean(own) / np.mean(alone):.1f}×"]
        )
    header = [
        "Graph",
        "Labels",
        "A usual round",
        "Without sources",
        "The longest",
        "All rounds, over those without",
    ]
    return {"cost": table(header, lines)}


def _round_times(data, count):
    """Of the rounds of 5 in which the labels grow by two thirds."""
    learner = told(data, np.random.default_rng(0).permutation(data.pool)[:count])
    batch, times = learner.ask(5), []
    for _ in range(2 * count // 15):
        began = time.process_time()
        learner.tell(answers(data, batch))
        batch = learner.ask(5)
        times.append(time.process_time() - began)
    return times


def main():
    run_parts(__doc__, "sources.md", [generated, tables, budgets, whole_pool, cost])
