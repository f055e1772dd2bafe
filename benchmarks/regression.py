"""Regression: the default and DOCTOR against random picks, each with the same model."""

from benchmarks.data import load
from benchmarks.publish import mean_and_error, publish, table
from whichnode.simulate import Case, sweep

GRAPHS = ["us_county_election", "wiki_chameleon_traffic"]
METHODS = {"bayes": ["doctor-plus", "random"], "sgc": ["doctor", "random"]}
BUDGETS = [25, 50, 100, 200]
SEEDS = 40  # the gaps are small beside the spread between runs


def main():
    lines = []
    for name in GRAPHS:
        data = load(name)
        case = Case(name, data.graph, data.truth, data.pool, data.test, "regression")
        for model, strategies in METHODS.items():
            results = sweep(case, strategies, model, seeds=SEEDS, checkpoints=BUDGETS, jobs=1)
            for strategy, rows in results.groupby("strategy", sort=False):
                scores = [mean_and_error(at["r2"], scale=1, digits=3) for _, at in rows.groupby("budget")]
                covered = rows[rows["budget"] == BUDGETS[-1]]["coverage"].mean()
                lines.append([name, f"`{strategy}`", model, *scores, f"{covered:.0%}"])
    header = ["Graph", "Strategy", "Model", *(f"R² at {budget}" for budget in BUDGETS), "90% range holds"]
    publish("simulate.md", {"regression": table(header, lines)})
