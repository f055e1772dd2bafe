"""Learning curves with their intervals."""

from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from whichnode.report.plots import GREY, PALETTE, plain_axes
from whichnode.simulate.summary import METHOD, half_width

SCORES = {
    "share_found": "Share found",
    "average_precision": "Average precision",
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "mean_average_precision": "Mean average precision",
    "micro_f1": "Micro-F1",
    "r2": "R²",
    "rmse": "RMSE",
}
SHARES = SCORES.keys() - {"r2", "rmse"}
DASHES = ("solid", "dashed", "dotted")

Style = tuple[str, str]


def styles(methods: list[Any], baselines: list[Any]) -> dict[Any, Style]:
    """A colour and a dash for each method. Baselines are grey."""
    others = [method for method in methods if method not in baselines]
    return {
        method: (colours[at % len(colours)], DASHES[at // len(colours) % len(DASHES)])
        for group, colours in ((others, PALETTE), (baselines, (GREY,)))
        for at, method in enumerate(group)
    }


def draw(axes: Axes, rows: Any, score: str, style: Mapping[Any, Style], bands: bool = True) -> None:
    """One curve for each strategy and model in `rows`. Its SVG id ends in its number among the styles."""
    for method, own in rows.groupby(METHOD, sort=False):
        points = own.groupby("budget")
        x, mean = points["questions"].mean(), points[score].mean()
        (colour, dash), number = style[method], list(style).index(method)
        axes.plot(x, mean, color=colour, ls=dash, lw=1.8, marker="o", ms=2.5, gid=f"line-m{number}")
        if bands:
            half = points[score].agg(half_width)
            band = axes.fill_between(x, mean - half, mean + half, color=colour, alpha=0.11, lw=0)
            band.set_gid(f"band-m{number}")
    means = rows.groupby([*METHOD, "budget"])[score].mean()
    low, high = means.min(), means.max()
    margin = 0.08 * (high - low) or 0.01
    axes.set_ylim(low - margin, high + margin)  # a wide interval must not flatten the curves
    if score in SHARES:
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.set_xlabel("Questions asked", color=GREY)
    plain_axes(axes)
