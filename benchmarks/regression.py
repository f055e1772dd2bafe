"""Regression: the default and DOCTOR against random picks, each with the same model."""

from benchmarks.protocol import case, measure, run_parts
from benchmarks.publish import mean_and_error, table

GRAPHS = ["us_county_election", "wiki_chameleon_traffic"]
METHODS = {"bayes": ["doctor-plus", "random"], "sgc": ["doctor", "random"]}
BUDGETS = [25, 50, 100, 200]
SEEDS = 40  # the gaps are small beside the spread between runs


def regression():
    lines = []
    for name in GRAPHS:
        for model, strategies in METHODS.items():
            results = measure([case(name, "regression")], strategies, model, seeds=SEEDS, checkpoints=BUDGETS)
            for strategy, rows in results.groupby("strategy", sort=False):
                scores = [mean_and_error(at["r2"], scale=1, digits=3) for _, at in rows.groupby("budget")]
                covered = rows[rows["budget"] == BUDGETS[-1]]["coverage"].mean()
                lines.append([name, f"`{strategy}`", model, *scores, f"{covered:.0%}"])
    header = ["Graph", "Strategy", "Model", *(f"R² at {budget}" for budget in BUDGETS), "90% range holds"]
    return {"regression": table(header, lines)}


def main():
    run_parts(__doc__, "simulate.md", [regression])
