"""The three figures of docs/paper.md."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from benchmarks.publish import DOCS
from whichnode.report.plots import GREY, PALETTE, plain_axes
from whichnode.simulate.curves import draw, styles
from whichnode.simulate.report import duration


def save(figure, name):
    (DOCS / "images").mkdir(exist_ok=True)
    figure.savefig(DOCS / f"images/paper-{name}.png", dpi=90, pil_kwargs={"optimize": True})


def running_times(seconds):
    figure = Figure((8, 4.6), layout="constrained")
    axes, names = figure.subplots(), sorted(seconds, key=seconds.get, reverse=True)
    times = np.array([seconds[name] for name in names])
    bars = axes.barh(
        names, times, log=True, color=[PALETTE[0] if n == "doctor" else "#b6bcc6" for n in names]
    )
    axes.bar_label(bars, [f"{duration(t)}, {times[0] / t:,.0f}×" for t in times], padding=4, fontsize=9)
    axes.set_xlim(right=8 * times[0])
    axes.set_xlabel("CPU seconds a round, and the speed-up over whole-pool GEEM", color=GREY)
    plain_axes(axes)
    axes.grid(False)
    save(figure, "speed")


def learning_curves(tables, strategies):
    figure = Figure((11, 3.9), layout="constrained")
    style = styles([(strategy, "sgc") for strategy in reversed(strategies)], [("random", "sgc")])
    for axes, (title, rows) in zip(figure.subplots(1, len(tables)), tables.items(), strict=True):
        draw(axes, rows[rows["strategy"].isin(strategies)], "accuracy", style, bands=False)
        axes.set_title(title)
    figure.legend(axes.lines, strategies, loc="outside lower center", ncols=len(strategies), frameon=False)
    save(figure, "curves")


def model_change(trial):
    trial = trial.sort_values("exact", ascending=False, ignore_index=True)
    figure = Figure((9, 3.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    for column, shift, colour in [("exact", -0.2, "#b6bcc6"), ("approximate", 0.2, PALETTE[0])]:
        left.bar(trial.index + shift, trial[column] / trial["exact"].max(), 0.4, color=colour, label=column)
    left.legend(frameon=False)
    right.plot(trial["error"], "o", color=PALETTE[1])
    right.yaxis.set_major_formatter(PercentFormatter(1, decimals=1))
    for axes, title in [(left, "Expected model change, relative"), (right, "Test error after retraining")]:
        axes.set(title=title, xticks=trial.index)
        axes.set_xlabel("Candidate, by exact change", color=GREY)
        plain_axes(axes)
    save(figure, "change")
