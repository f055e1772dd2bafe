"""What a sweep says: means with intervals, paired gains, and the labels needed to match a baseline."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import t as student

from whichnode.arrays import Array
from whichnode.errors import InputError

SETTING = ["graph", "oracle"]
METHOD = ["strategy", "model"]
LEVEL = 0.95
# The scores that can rank methods, the first that was measured doing so, and the one shown beside each.
HEADLINES = {
    "share_found": "average_precision",
    "accuracy": "macro_f1",
    "mean_average_precision": "micro_f1",
    "r2": "rmse",
}


def headline(rows: Any) -> str:
    """The score that ranks the methods on one graph. Higher is better."""
    return next((name for name in HEADLINES if name in rows and rows[name].notna().any()), "r2")


def half_width(values: Any) -> float:
    """Of Student's interval for the mean over seeds; NaN with one seed."""
    return float(student.ppf((1 + LEVEL) / 2, len(values) - 1) * values.sem())


def summarise(table: Any, baseline: str | None = None) -> Any:
    """One row for each graph, oracle, strategy and model at the full budget, best first.

    `baseline` is a strategy: random if it was run, else the last. Each method is set against the baseline
    with the same model, or with its only model. `gain` is the mean difference, seed by seed, and `to_match`
    the number of questions at which the mean curve reaches the baseline's final score.
    """
    baseline = baseline_among(list(table["strategy"].unique()), baseline)
    summary = []
    for setting, rows in table.groupby(SETTING, sort=False):
        score = headline(rows)
        final = rows[rows["budget"] == rows["budget"].max()].set_index("seed")
        bases = dict(list(final[final["strategy"] == baseline].groupby("model", sort=False)))
        lines = []
        for (strategy, model), last in final.groupby(METHOD, sort=False):
            line = dict(zip(SETTING + METHOD, (*setting, strategy, model), strict=True)) | _means(last)
            if bases:
                base_model = model if model in bases else next(iter(bases))
                gain = (last[score] - bases[base_model][score]).dropna()
                own = rows[(rows["strategy"] == strategy) & (rows["model"] == model)]
                curve = own.groupby("budget")[["questions", score]].mean().to_numpy()
                line |= {
                    "baseline": f"{baseline} + {base_model}",
                    "gain": gain.mean(),
                    "gain_interval": half_width(gain),
                    "to_match": first_crossing(curve[:, 0], curve[:, 1], bases[base_model][score].mean()),
                }
            lines.append(line)
        summary += sorted(lines, key=lambda line: -line[score])
    return pd.DataFrame(summary)


def baseline_among(strategies: list[str], baseline: str | None) -> str:
    if baseline is not None and baseline not in strategies:
        raise InputError(f"The baseline {baseline!r} is not among the strategies: {', '.join(strategies)}.")
    return baseline or ("random" if "random" in strategies else "".join(strategies[-1:]))


def first_crossing(questions: Array, scores: Array, level: float) -> float:
    """Where the curve, straight between its points, first reaches the level; NaN if it never does."""
    reached = np.flatnonzero(scores >= level - 1e-12)
    if not len(reached):
        return np.nan
    span = slice(max(reached[0] - 1, 0), reached[0] + 1)
    return float(np.interp(level, scores[span], questions[span]))


def _means(last: Any) -> dict[str, Any]:
    means = {"seeds": len(last), "questions": last["questions"].mean(), "labels": last["labels"].mean()}
    for name in (*HEADLINES, *HEADLINES.values(), "calibration_error", "coverage"):
        if name in last and last[name].notna().any():
            means |= {name: last[name].mean(), f"{name}_interval": half_width(last[name])}
    # The median leaves out the run that filled a worker's cache.
    return means | {"seconds": last["seconds"].median()}
