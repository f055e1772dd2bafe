"""Networks and scikit-learn classifiers that the default teaches, beside the same on the answers alone."""

from functools import cache

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import average_precision_score

from benchmarks.data import GRAPHS, load, load_table
from benchmarks.learning import told
from benchmarks.paper import BACKBONES, CITATIONS, PRINTED
from benchmarks.protocol import case, means, measure, one_decimal, run_parts, settings
from benchmarks.publish import table
from whichnode.sources.columns import RawColumns

UNTAUGHT = "doctor-plus:teaches=false"


@cache
def at_20c(name, strategy, model):
    return means(measure([case(name)], strategy, model, seeds=10 if name in CITATIONS else 3)).item()


def backbones():
    methods = [("doctor-plus", model) for model in ("bayes", *BACKBONES)] + [
        (UNTAUGHT, "sgc"),
        (UNTAUGHT, "gcn"),
    ]
    figures = np.array([[at_20c(name, *method) for method in methods] for name in GRAPHS])
    lines = [[name, *one_decimal(row)] for name, row in zip(GRAPHS, figures, strict=True)]
    lines.append(["**Mean**", *one_decimal(figures.mean(axis=0))])
    header = ["Graph", "Default", *BACKBONES.values(), "SGC, not taught", "GCN, not taught"]
    columns = {f"Table 1: SGC on {title}": (name, "sgc", name) for name, title in CITATIONS.items()}
    columns |= {
        f"Table 2: {BACKBONES[each]} on Citeseer": ("citeseer", each, each) for each in [*BACKBONES][1:]
    }
    beside = [
        [title, f"{at_20c(name, 'doctor-plus', model):.1f}", f"*{PRINTED[key][-1]}*", f"*{PRINTED[key][0]}*"]
        for title, (name, model, key) in columns.items()
    ]
    return {
        "backbones": table(header, lines),
        "paper": table(["In the paper", "Taught", "*Its DOCTOR*", "*Its random picks*"], beside),
    }


def classifiers():
    models = {"Forest": RandomForestClassifier(random_state=0), "Boosting": HistGradientBoostingClassifier()}
    lines = []
    for name in ["amazon_fraud", "amlsim", "tolokers", "minesweeper"]:
        data = load(name) if name == "tolokers" else load_table(name)
        for title, model in models.items():
            runs = [list(_precisions(data, model, seed)) for seed in range(settings.seeds or 5)]
            lines.append([name, title, *one_decimal(100 * np.mean(runs, axis=0))])
    header = [
        "Graph",
        "Classifier",
        "Taught",
        "Not taught",
        "Outside, own columns",
        "Outside, with neighbours'",
    ]
    return {"classifiers": table(header, lines)}


def _precisions(data, model, seed):
    nodes, truth = np.random.default_rng(seed).permutation(data.pool)[:200], data.truth[data.test]
    for strategy in "doctor-plus", "random":
        found = told(data, nodes, strategy=strategy, model=model, classes=[0, 1]).predict(
            data.graph.ids.at(data.test)
        )
        yield average_precision_score(truth, found.probabilities[:, 1])
    rows = RawColumns(data.graph, data.graph.adjacency).rows(np.arange(data.graph.n_nodes))
    for columns in rows[:, 1 : rows.shape[1] // 2 + 1], rows:
        model.fit(columns[nodes], data.truth[nodes])
        yield average_precision_score(truth, model.predict_proba(columns[data.test])[:, 1])


def main():
    run_parts(__doc__, "teaching.md", [backbones, classifiers])
