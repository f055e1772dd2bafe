"""Accuracy from raw files and text columns, beside that from the same graphs' prepared features."""

import argparse

import numpy as np
import scipy.sparse as sp

from benchmarks.data import folder, load
from whichnode import Learner, read_graph


def accuracy(graph, data, seeds, scored):
    """The mean after 20 labels a class, on the test nodes or on the pool nodes that were not asked."""
    results = []
    for seed in range(seeds):
        learner = Learner(graph, candidates=graph.ids.at(data.pool), seed=seed)
        batch = graph.ids.at(np.random.default_rng(seed).choice(data.pool, 2, replace=False))
        while batch:
            learner.tell(dict(zip(batch, data.truth[graph.ids.positions(batch)], strict=True)))
            batch = learner.ask(min(5, 20 * data.n_classes - len(learner.answers)))
        nodes = data.test if scored == "test" else np.setdiff1d(data.pool, learner.labels.nodes)
        results.append(np.mean(learner.predict().labels[nodes] == data.truth[nodes]))
    return 100 * np.mean(results)


def facebook():
    raw = folder() / "raw/facebook"
    tables = raw / "facebook_edges.csv", raw / "facebook_target.csv"
    return read_graph(*tables, features=raw / "facebook.json", label_column="page_type")


def titles(noise=False, **options):
    edges = sp.triu(load("citeseer_m10_text").graph.adjacency, format="coo")
    with np.load(folder() / "citeseer_m10_text.npz") as file:
        nodes = {"title": file["node_text"]}
    if noise:
        rng, size = np.random.default_rng(0), edges.shape[0]
        nodes |= {
            "price": rng.lognormal(9, 2, size),
            "age": rng.normal(40, 9, size),
            "town": rng.choice([*"abcdef"], size),
        }
    return read_graph(
        {"source": edges.row, "target": edges.col}, {"id": range(edges.shape[0])} | nodes, **options
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--score", choices=["test", "pool"], default="test")
    parser.add_argument("--text-model", help="Also embed the titles with this sentence-transformers model.")
    options = parser.parse_args()
    inputs = {
        "facebook": {"raw files": facebook},
        "citeseer_m10_text": {
            "titles": titles,
            "titles and three columns of noise": lambda: titles(noise=True),
        },
    }
    if options.text_model:
        inputs["citeseer_m10_text"][options.text_model] = lambda: titles(text_model=options.text_model)
    print("| Graph | Input | Accuracy |\n|---|---|---|")
    for name, readers in inputs.items():
        data = load(name)
        for form, read in {".npz": lambda data=data: data.graph, **readers}.items():
            print(
                f"| {name} | {form} | {accuracy(read(), data, options.seeds, options.score):.1f} |",
                flush=True,
            )
