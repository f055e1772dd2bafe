"""The default's accuracy at 5, 10 and 20 labels a class, beside its peers, and where its gain comes from."""

import pandas as pd

from benchmarks.data import GRAPHS
from benchmarks.protocol import case, means, measure, one_decimal, run_parts
from benchmarks.publish import mean_and_error, table

# The best of several strategies and linear models at 20c labels, measured outside this repository under the
# same protocol, each with its regularisation chosen on the test nodes.
REFERENCE = pd.Series([82.6, 73.4, 81.5, 92.5, 93.0, 78.7, 84.6, 80.5, 42.9, 27.8, 60.0], GRAPHS)
RIVALS = ["margin", "featprop", "graphpart", "age", "doctor"]
BUDGETS = ["5c", "10c", "20c"]


def headline():
    cases = [case(name) for name in GRAPHS]
    results = measure(cases, checkpoints=BUDGETS)
    stage = results.groupby(["graph", "seed"]).cumcount()
    stages = [results[stage == number] for number in range(len(BUDGETS))]
    rivals = means(measure(cases, RIVALS, "sgc"), by=["graph", "strategy"]).unstack().loc[GRAPHS]
    strongest, error = rivals.max(axis=1), means(stages[-1], "calibration_error") / 100
    lines = [
        [
            name,
            *(mean_and_error(at[at["graph"] == name]["accuracy"]) for at in stages),
            f"{REFERENCE[name]:.1f}",
            f"{strongest[name]:.1f} `{rivals.loc[name].idxmax()}`",
            f"{error[name]:.3f}",
        ]
        for name in GRAPHS
    ]
    columns = [*map(means, stages), REFERENCE, strongest]
    lines.append(["**Mean**", *one_decimal(column.mean() for column in columns), f"{error.mean():.3f}"])
    header = [
        "Graph",
        *BUDGETS,
        "Reference peer, 20c",
        "Best of ours with SGC, 20c",
        "Calibration error, 20c",
    ]
    bars = {"The reference peer": REFERENCE, "The better of both columns": REFERENCE.combine(strongest, max)}
    reached = [
        [title, *(f"{(means(at) >= bar).sum()} of {len(bar)}" for at in stages)]
        for title, bar in bars.items()
    ]
    return {
        "headline": table(header, lines),
        "reached": table(
            ["Graphs where the default reaches", *(f"with {each}" for each in BUDGETS)], reached
        ),
    }


def sources():
    cases = [case(name) for name in GRAPHS]
    pairs = [(picks, model) for model in ("bayes", "sgc") for picks in ("doctor-plus", "random")]
    untaught = {"doctor-plus": "doctor-plus:teaches=false"}
    columns = [means(measure(cases, untaught.get(picks, picks), model)) for picks, model in pairs]
    lines = [[name, *one_decimal(column[name] for column in columns)] for name in GRAPHS]
    lines.append(["**Mean**", *one_decimal(column.mean() for column in columns)])
    return {"sources": table(["Graph", *(f"`{picks}`, {model}" for picks, model in pairs)], lines)}


def others():
    """Graphs beyond the eleven, with macro-F1 too."""
    lines = []
    for name, seeds in {"coauthor_cs": 5, "lastfm_asia": 5, "tolokers": 10, "ogbn_arxiv": 5}.items():
        cases = [case(name)]
        own = measure(cases, seeds=seeds)
        rivals = measure(cases, ["random", *RIVALS[:3]], "sgc", seeds=seeds)
        cells = []
        for column in ("macro_f1", "accuracy"):
            best = means(rivals, column, "strategy")
            cells += [mean_and_error(own[column]), f"{best.max():.1f} `{best.idxmax()}`"]
        lines.append([name, seeds, *cells])
    return {
        "others": table(["Graph", "Seeds", "Macro-F1", "Best with SGC", "Accuracy", "Best with SGC"], lines)
    }


def main():
    run_parts(__doc__, "accuracy.md", [headline, sources, others])
