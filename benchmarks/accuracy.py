"""The default's accuracy at 5, 10 and 20 labels a class, beside its peers, and where its gain comes from."""

from functools import cache

import numpy as np
import pandas as pd

from benchmarks import readme
from benchmarks.data import GRAPHS
from benchmarks.peers import FAMILIES, Contest
from benchmarks.protocol import case, means, measure, one_decimal, run_parts
from benchmarks.publish import mean_and_error, table
from whichnode.simulate.summary import first_crossing

BUDGETS = [5, 10, 20]  # labels a class
CURVE = [f"{each}c" for each in (1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 17, 20)]
BEYOND = [f"{each}c" for each in (25, 30, 40, 50, 60)]

contest = cache(Contest)


@cache
def curve(name):
    return measure([case(name)], checkpoints=CURVE)


def at(name, per_class=20):
    return curve(name).query(f"budget == {per_class * case(name).n_classes}")


def headline():
    runs = {name: [*(at(name, each)["accuracy"] for each in BUDGETS), contest(name).best] for name in GRAPHS}
    figures = np.array([[each.mean() for each in row] for row in runs.values()])
    errors = [at(name)["calibration_error"].mean() for name in GRAPHS]
    lines = [
        [name, *map(mean_and_error, row), f"{error:.3f}"]
        for (name, row), error in zip(runs.items(), errors, strict=True)
    ]
    reached = (figures[:, :-1] >= figures[:, -1:]).sum(axis=0)
    lines += [
        ["**Mean**", *one_decimal(100 * figures.mean(axis=0)), f"{np.mean(errors):.3f}"],
        ["**Median lead**", *one_decimal(100 * np.median(figures[:, :-1] - figures[:, -1:], axis=0)), "", ""],
        ["**Reaches the peer on**", *(f"{each} of {len(GRAPHS)}" for each in reached), "", ""],
    ]
    header = ["Graph", *(f"{each}c" for each in BUDGETS), "Best peer, 20c", "Calibration error, 20c"]
    return {"headline": table(header, lines)}


def savings():
    lines, saved = [], []
    for name in GRAPHS:
        best, budget, own = contest(name).best, 20 * case(name).n_classes, curve(name)
        if means(own, by="budget").max() < 100 * best.mean():
            own = pd.concat([own, measure([case(name)], checkpoints=BEYOND)])
        scores = own.groupby("budget")["accuracy"].mean()
        needed = np.nan_to_num(first_crossing(scores.index, scores.to_numpy(), best.mean()), nan=np.inf)
        saved.append(1 - needed / budget)
        found = [f"{needed:.0f}", f"{saved[-1]:.0%}"] if needed < np.inf else [f"over {scores.index[-1]}", ""]
        lines.append([name, titled(best.name[0]), best.name[1], budget, *found])
    lines.append(["**Median**", "", "", "", "", f"{np.median(saved):.0%}"])
    header = ["Graph", "Best peer", "Its model", "Its labels", "The default's, to match it", "Saving"]
    return {"savings": table(header, lines)}


def titled(peer):
    return f"`{peer}`" if peer in FAMILIES["Published"] else peer


def peers():
    scores = pd.DataFrame(contest(name).screened for name in GRAPHS).mean().sort_values(ascending=False)
    lines = [
        [
            family,
            "; ".join(f"{titled(peer)}: {100 * each:.1f}" for peer, each in scores.items() if peer in its),
        ]
        for family, its in FAMILIES.items()
    ]
    return {"peers": table(["From", "Mean over the graphs"], lines)}


def gain():
    def row(name):
        unpicked = measure([case(name)], "random", "bayes")
        return [contest(name).by_chance.max(), unpicked["accuracy"].mean(), at(name)["accuracy"].mean()]

    header = [
        "Random picks, best linear model",
        "Random picks, `bayes`",
        "Default",
        "The model adds",
        "The picks add",
    ]
    figures = 100 * np.array([row(name) for name in GRAPHS])
    figures = np.hstack([figures, np.diff(figures)])
    rows = [*zip(GRAPHS, figures, strict=True), ("**Mean**", figures.mean(axis=0))]
    lines = [[name, *one_decimal(each)] for name, each in rows]
    lines.append(["**Median**", "", "", "", *one_decimal(np.median(figures[:, 3:], axis=0))])
    return {"gain": table(["Graph", *header], lines)}


def others():
    """Graphs beyond the eleven, with macro-F1 too."""
    lines = []
    for name, seeds in {"coauthor_cs": 5, "lastfm_asia": 5, "tolokers": 10, "ogbn_arxiv": 5}.items():
        cases = [case(name)]
        own = measure(cases, seeds=seeds)
        rivals = measure(cases, ["random", "margin", "featprop", "graphpart"], "sgc", seeds=seeds)
        cells = []
        for column in ("macro_f1", "accuracy"):
            best = means(rivals, column, "strategy")
            cells += [mean_and_error(own[column]), f"{best.max():.1f} `{best.idxmax()}`"]
        lines.append([name, seeds, *cells])
    header = ["Graph", "Seeds", "Macro-F1", "Peer's macro-F1", "Accuracy", "Peer's accuracy"]
    return {"others": table(header, lines)}


def main():
    run_parts(__doc__, "accuracy.md", [headline, savings, peers, gain, others])
    readme.main()
