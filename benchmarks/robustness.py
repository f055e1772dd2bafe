"""The default on useless sources, long graphs, rare classes, wrong answers, large batches and budgets."""

from dataclasses import replace

import numpy as np

from benchmarks.data import GRAPHS
from benchmarks.generated import thin_graphs
from benchmarks.graphlearning_peer import ModelChange, one_of_each_class
from benchmarks.protocol import case, means, measure, one_decimal, run_parts
from benchmarks.publish import table
from whichnode import Graph, Learner
from whichnode.simulate import Case

CITATIONS = ["cora", "citeseer", "pubmed"]


def shuffled():
    lines = []
    for name in [*CITATIONS, "amazon_photo", "coauthor_cs"]:
        whole = case(name)
        edges, features = whole.graph.adjacency, whole.graph.features
        order = np.random.default_rng(0).permutation(whole.graph.n_nodes)
        graphs = {
            "Edges shuffled": Graph(edges[order][:, order], features),
            "Features only": Graph(edges * 0, features),
            "Features shuffled": Graph(edges, features[order]),
            "Edges only": Graph(edges),
        }
        cases = [replace(whole, name=title, graph=graph) for title, graph in graphs.items()]
        lines.append([name, *one_decimal(means(measure(cases)))])
    return {"shuffled": table(["Graph", *graphs], lines)}


def thin():
    lines = []
    for name, (adjacency, truth) in thin_graphs().items():
        split = Case.labelled(name, Graph(adjacency), dict(enumerate(truth.tolist())))
        results = measure([split], checkpoints=["5c", "10c", "20c"])
        peer, stops = ModelChange(split.graph.adjacency), results["budget"].unique()
        theirs = np.mean([list(_peer_curve(peer, split, truth, stops, seed)) for seed in range(10)], axis=0)
        pairs = zip(means(results, by="budget"), theirs, strict=True)
        lines.append([name, *(f"{own:.1f} / {other:.1f}" for own, other in pairs)])
    return {"thin": table(["Default / GraphLearning", "5c", "10c", "20c"], lines)}


def _peer_curve(peer, split, truth, stops, seed):
    first = one_of_each_class(truth, split.pool, np.random.default_rng(seed))
    peer.start(first, truth[first], split.pool)
    spent = len(first)
    for stop in stops:
        while spent < stop:
            batch = peer.ask(min(5, stop - spent))
            peer.tell(batch, truth[batch])
            spent += len(batch)
        yield 100 * np.mean(peer.predict()[split.test] == truth[split.test])


def discovery():
    lines = []
    for name, seeds in {"coauthor_cs": 20, "lastfm_asia": 20, "ogbn_arxiv": 6}.items():
        data = case(name)
        labels = data.truth[data.pool]
        orders = (np.random.default_rng(seed).permutation(labels) for seed in range(200))
        by_chance = np.mean([np.unique(order, return_index=True)[1].max() + 1 for order in orders])
        spent = [_labels_to_find_all(data, seed) for seed in range(seeds)]
        own = f"{np.mean(spent):,.0f} ± {np.std(spent, ddof=1) / seeds**0.5:,.0f}"
        rarest = np.bincount(labels).min()
        lines.append([name, rarest, seeds, own, f"{by_chance:,.0f}", f"{np.mean(spent) / by_chance:.2f}"])
    header = ["Graph", "Pool nodes in the rarest class", "Seeds", "Default", "Random picks", "Ratio"]
    return {"discovery": table(header, lines)}


def _labels_to_find_all(data, seed):
    learner = Learner(data.graph, candidates=data.pool, seed=seed)
    batch = np.random.default_rng(seed).choice(data.pool, 2, replace=False).tolist()
    while len(learner.seen_classes) < data.n_classes:
        learner.tell({node: data.truth[node] for node in batch})
        batch = learner.ask(15)
    return np.unique(learner.labels.values, return_index=True)[1].max() + 1


def mistakes():
    cases = [case(name) for name in GRAPHS]
    columns = {"Exact, 5 or 15 at a time": means(measure(cases))}
    columns["50 at a time"] = means(measure(cases, batch=50))
    columns["10% wrong"] = means(measure(cases, oracles="noisy:0.9"))
    columns["30% wrong"] = means(measure(cases, oracles="noisy:0.7"))
    rim = means(measure([case(name) for name in CITATIONS], "rim", oracles="noisy:0.7"))
    lines = [
        [name, *one_decimal(column[name] for column in columns.values()), *one_decimal(rim.filter([name]))]
        for name in GRAPHS
    ]
    lines.append(["**Mean**", *one_decimal(column.mean() for column in columns.values())])
    lines = [line + [""] * (len(columns) + 2 - len(line)) for line in lines]
    return {"mistakes": table(["Graph", *columns, "`rim`, 30% wrong"], lines)}


def budgets():
    lines = []
    for name in GRAPHS:
        data = case(name)
        options = {"seeds": 3, "checkpoints": ["100c"], "batch": 3 * data.n_classes}
        methods = [("doctor-plus", None), ("margin", "sgc"), ("margin", "gcn")]
        lines.append(
            [name, *one_decimal(means(measure([data], *each, **options)).item() for each in methods)]
        )
    return {"budgets": table(["Graph", "Default", "`margin`, sgc", "`margin`, gcn"], lines)}


def main():
    run_parts(__doc__, "accuracy.md", [shuffled, thin, discovery, mistakes, budgets])
