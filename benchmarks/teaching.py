"""Networks and scikit-learn classifiers that the default teaches, beside the same on the answers alone."""

from functools import cache

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import average_precision_score

from benchmarks.data import GRAPHS
from benchmarks.learning import MEASURED, told, with_columns
from benchmarks.paper import BACKBONES, CITATIONS, PRINTED
from benchmarks.protocol import case, kept, means, measure, one_decimal, run_parts, settings
from benchmarks.publish import table

UNTAUGHT = "doctor-plus:teaches=false"
CLASSIFIERS = {"Forest": RandomForestClassifier(random_state=0), "Boosting": HistGradientBoostingClassifier()}


@cache
def at_20c(name, strategy, model):
    return means(measure([case(name)], strategy, model, seeds=3 if name in CITATIONS else 1)).item()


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
    lines = []
    for name in MEASURED:
        for title in CLASSIFIERS:
            runs = [_precisions(name, title, seed) for seed in range(settings.seeds or 2)]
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


@kept
def _precisions(name, title, seed):
    (data, rows), model, chances = with_columns(name), CLASSIFIERS[title], []
    nodes, test = np.random.default_rng(seed).permutation(data.pool)[:200], data.graph.ids.at(data.test)
    for strategy in "doctor-plus", "random":
        learner = told(data, nodes, strategy=strategy, model=model, classes=[0, 1])
        chances.append(learner.predict(test).probabilities)
    for columns in rows[:, 1 : rows.shape[1] // 2 + 1], rows:
        chances.append(model.fit(columns[nodes], data.truth[nodes]).predict_proba(columns[data.test]))
    return [average_precision_score(data.truth[data.test], each[:, 1]) for each in chances]


def main():
    run_parts(__doc__, "teaching.md", [backbones, classifiers])
