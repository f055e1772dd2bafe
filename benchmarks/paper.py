"""The DOCTOR paper's tables and figures, measured afresh and written into docs/paper.md."""

import argparse
from functools import cache

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from benchmarks import paper_plots
from benchmarks.data import GRAPHS, load
from benchmarks.publish import DOCS, mean_and_error, publish, table
from whichnode import Learner
from whichnode.simulate import Case, run, sweep
from whichnode.strategies import STRATEGIES
from whichnode.strategies.doctor import Doctor

RESULTS = DOCS.parent / "results/paper"
CITATIONS = {"cora": "Cora", "citeseer": "Citeseer", "pubmed": "PubMed"}
TITLES = CITATIONS | {"ogbn_arxiv": "ogbn-arxiv"}
PAPERS = ["random", "age", "alg", "rim", "igp", "graphpart", "doctor"]
METHODS = PAPERS + sorted(set(STRATEGIES.names()) - {*PAPERS, "doctor-plus"})
BACKBONES = {"sgc": "SGC", "gcn": "GCN", "appnp": "APPNP", "graphsage": "GraphSAGE"}
PEERS = ["random", "margin", "featprop", "graphpart", "grain", "alg", "age", "doctor", "geem"]
CURVE = ["2c", "3c", "5c", "7c", "10c", "15c", "20c"]
SEEDS = {"citations": 10, "arxiv": 3, "backbones": 5, "others": 3}

# As printed by Song, Zhang and King (2023), in the order of PAPERS.
PRINTED = {
    "cora": [78.9, 82.5, 82.6, 84.1, 86.3, 86.5, 86.9],
    "citeseer": [70.7, 71.4, 73.6, 73.2, 75.8, 74.0, 76.5],
    "pubmed": [78.4, 79.4, 80.8, 80.2, 83.5, 81.5, 84.3],
    "ogbn_arxiv": [68.3, 68.7, 70.0, 70.5, 70.9, 72.3, 73.0],
    "sgc": [70.7, 71.4, 73.6, 73.2, 75.8, 74.0, 76.5],
    "gcn": [70.8, 71.6, 73.8, 73.0, 75.4, 74.3, 76.2],
    "appnp": [71.0, 71.3, 74.1, 73.3, 75.5, 74.5, 76.6],
    "graphsage": [70.6, 71.4, 74.0, 73.2, 75.6, 74.9, 76.4],
}

settings = argparse.Namespace(seeds=None, jobs=None)


def measure(name, strategies, kind, model="sgc", checkpoints=("20c",), **options):
    data = load(name)
    case = Case(name, data.graph, data.truth, data.pool, data.test)
    options |= {"seeds": settings.seeds or SEEDS[kind], "jobs": settings.jobs, "folder": RESULTS}
    return sweep(case, strategies, model, checkpoints=checkpoints, **options)


@cache
def curves(name):
    return measure(name, METHODS, "citations", checkpoints=CURVE)


def final(rows, column="accuracy"):
    """{strategy: one value a seed} at the full budget."""
    last = rows[rows["budget"] == rows["budget"].max()]
    return {strategy: own[column] for strategy, own in last.groupby("strategy", sort=False)}


def ranking(column):
    return sorted(column, key=lambda strategy: -column[strategy].mean())


def cell(column, strategy):
    if strategy not in column:
        return "not run"
    text = mean_and_error(column[strategy])
    return f"**{text}**" if strategy == ranking(column)[0] else text


def beside_the_paper(titles, columns, strategies):
    header = ["Strategy", *(name for title in titles.values() for name in (title, "*paper*"))]
    printed = {key: dict(zip(PAPERS, map("*{}*".format, PRINTED[key]), strict=True)) for key in titles}
    lines = [
        [f"`{name}`", *(x for key in titles for x in (cell(columns[key], name), printed[key].get(name, "")))]
        for name in strategies
    ]
    return table(header, lines)


def check(claim, measured, holds):
    return f"Check: {claim}. Measured: {measured}. **{'Holds' if holds else 'Fails'}.**"


def accuracy():
    """Table 1 and Figure 2."""
    columns = {name: final(curves(name)) for name in CITATIONS}
    columns["ogbn_arxiv"] = final(measure("ogbn_arxiv", [m for m in METHODS if m != "geem"], "arxiv"))
    ceilings = [f"{100 * whole_pool(name):.1f} on {title}" for name, title in CITATIONS.items()]
    at_70 = curves("cora").query("labels == 70").groupby("strategy")["accuracy"].mean()
    paper_plots.learning_curves({title: curves(name) for name, title in CITATIONS.items()}, PAPERS)
    return {
        "table 1": beside_the_paper(TITLES, columns, METHODS),
        "best": leaders(columns),
        "ceiling": f"With every pool node labelled, SGC reaches {', '.join(ceilings)}.",
        "floor": check(
            "on Cora every method reaches 55% at 70 labels",
            f"{at_70.min():.1%} for the weakest, `{at_70.idxmin()}`",
            at_70.min() >= 0.55,
        ),
    }


def whole_pool(name):
    data = load(name)
    size = len(data.pool)
    rows = run(data.graph, data.truth, data.pool, data.test, "random", "sgc", start=size, checkpoints=[size])
    return rows[0]["accuracy"]


def leaders(columns):
    def gain(column, strategy):
        return mean_and_error(pd.Series(column[strategy].to_numpy() - column["random"].to_numpy()))

    lines = []
    for name, column in columns.items():
        first, second = (f"`{each}` {mean_and_error(column[each])}" for each in ranking(column)[:2])
        lines.append([TITLES[name], first, second, gain(column, ranking(column)[0]), gain(column, "doctor")])
    return table(["Graph", "Best", "Second", "Best less `random`", "`doctor` less `random`"], lines)


def backbones():
    """Table 2."""
    columns = {
        model: final(
            curves("citeseer").query("strategy in @PAPERS")
            if model == "sgc"
            else measure("citeseer", PAPERS, "backbones", model)
        )
        for model in BACKBONES
    }
    weakest = min(BACKBONES, key=lambda model: columns[model]["doctor"].mean())
    lowest = columns[weakest]["doctor"].mean()
    return {
        "table 2": beside_the_paper(BACKBONES, columns, PAPERS),
        "backbone floor": check(
            "`doctor` reaches 67% with each backbone",
            f"{lowest:.1%} for the weakest, {BACKBONES[weakest]}",
            lowest >= 0.67,
        ),
    }


def speed():
    """Figure 1. A round of GEEM over the whole pool is slow, so it is timed once, half way."""
    data, whole = load("cora"), "geem:sample=none"
    seconds = {name: times.median() for name, times in final(curves("cora"), "cpu_seconds").items()}

    def half_way(strategy):
        return run(data.graph, data.truth, data.pool, data.test, strategy, "sgc", start=70, checkpoints=[75])

    half_way("geem")  # fills the cache, which is no part of a round
    slow = half_way(whole)[0]["cpu_seconds"]
    paper_plots.running_times(seconds | {"geem, whole pool": slow})
    ratio = slow / seconds["doctor"]
    return {
        "speed": check(
            "a `doctor` round is 50 times faster than a GEEM round over the whole pool",
            f"{1000 * seconds['doctor']:.0f} ms against {slow:.1f} s, or {ratio:,.0f} times",
            ratio >= 50,
        )
    }


def change():
    """Figure 3."""
    trials = [ten_candidates(seed) for seed in range(settings.seeds or SEEDS["citations"])]
    paper_plots.model_change(trials[0])
    facts = {
        "Rank correlation of approximate and exact change": lambda t: spearmanr(t.approximate, t.exact)[0],
        "Rank correlation of approximate change and test error": lambda t: spearmanr(t.approximate, t.error)[
            0
        ],
        "Approximate change as a share of the exact": lambda t: (t.approximate / t.exact).mean(),
        "Test error with the top node, less the mean of the ten (points)": lambda t: (
            100 * (t.error[t.approximate.idxmax()] - t.error.mean())
        ),
    }
    lines = [[name, mean_and_error(pd.Series(map(fact, trials)), 1, 2)] for name, fact in facts.items()]
    same = sum(trial.approximate.idxmax() == trial.exact.idxmax() for trial in trials)
    least = sum(trial.error[trial.approximate.idxmax()] == trial.error.min() for trial in trials)
    lines.append(["The top node also has the largest exact change", f"{same} of {len(trials)}"])
    lines.append(["The top node also gives the lowest test error", f"{least} of {len(trials)}"])
    return {"change": table(["Over the seeds", "Measured"], lines)}


def ten_candidates(seed):
    """Half way through a DOCTOR run on Cora: ten random nodes' changes, and the test error with each."""
    data, doctor, rng = load("cora"), Doctor(), np.random.default_rng(seed)
    learner = Learner(data.graph, doctor, "sgc", candidates=data.pool, seed=seed)
    batch = rng.choice(data.pool, 2, replace=False)
    while len(batch):
        learner.tell({node: data.truth[node] for node in batch})
        batch = learner.ask(min(5, 70 - len(learner.labels)))
    nodes = learner.pool().sample(10, rng)
    errors = []
    for node in nodes:
        learner.tell({node: data.truth[node]})
        errors.append(np.mean(learner.predict(data.test).labels != data.truth[data.test]))
        learner.forget([node])
    state = data.graph, learner.labels, nodes
    changes = {"approximate": doctor.approximate_change(*state), "exact": doctor.exact_change(*state)}
    return pd.DataFrame(changes | {"error": errors})


def oracles():
    """RIM and IGP with the oracles of their own papers."""
    lines = []
    for name, title in CITATIONS.items():
        c = load(name).n_classes
        for oracle, strategy, budget in [
            ("noisy", "rim", 20 * c),
            ("yes-no", "igp", 2 * c + 18 * c * (c - 1)),
        ]:
            rows = measure(name, [strategy, "random"], "citations", oracles=oracle, checkpoints=[budget])
            labels, scores = final(rows, "labels"), final(rows)
            cells = [
                x for each in scores for x in (f"{labels[each].mean():.0f}", mean_and_error(scores[each]))
            ]
            lines.append([title, rows["oracle"][0], budget, f"`{strategy}`", *cells])
    header = ["Graph", "Oracle", "Questions", "Strategy", "Labels", "Accuracy", "Labels, `random`"]
    return {"oracles": table([*header, "Accuracy, `random`"], lines)}


def others():
    """The stronger methods on the graphs that the paper does not use."""
    columns = {name: final(measure(name, PEERS, "others")) for name in GRAPHS if name not in CITATIONS}
    lines = [[name, *(cell(column, strategy) for strategy in PEERS)] for name, column in columns.items()]
    return {"others": table(["Graph", *(f"`{strategy}`" for strategy in PEERS)], lines)}


def main():
    parts = {part.__name__: part for part in (accuracy, backbones, speed, change, oracles, others)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--seeds", type=int, help="this many seeds in every table")
    parser.add_argument("--jobs", type=int, help="processes; one a core by default")
    parser.parse_args(namespace=settings)
    if unknown := set(settings.parts) - parts.keys():
        parser.error(f"no part {unknown.pop()!r}; choose from {', '.join(parts)}")
    for name in settings.parts or parts:
        publish("paper.md", parts[name]())
