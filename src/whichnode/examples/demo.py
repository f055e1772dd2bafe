"""The whole job on the digits, beside the same model with random picks."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from whichnode.arrays import Array
from whichnode.examples.digits import Digits
from whichnode.learner import Learner
from whichnode.progress import track

STRATEGIES = {"whichnode's picks": "doctor-plus", "random picks": "random"}


@dataclass(frozen=True)
class Curves:
    """`accuracy` is {name: seeds × rounds} on the nodes still unlabelled, after `labels` answers."""

    labels: Array
    seeds: int
    accuracy: dict[str, Array]


def learning_curves(digits: Digits, *, rounds: int = 10, batch: int = 10, seeds: int = 5) -> Curves:
    truth = np.array([digits.truth[node] for node in digits.graph.ids], object)
    accuracy = {name: np.zeros((seeds, rounds)) for name in STRATEGIES}
    for name, seed in track([(name, seed) for name in STRATEGIES for seed in range(seeds)], "Labelling runs"):
        learner = Learner(digits.graph, STRATEGIES[name], "bayes", seed=seed)
        for round in range(rounds):
            learner.tell({node: digits.truth[node] for node in learner.ask(batch)})
            prediction = learner.predict()
            accuracy[name][seed, round] = np.mean((prediction.labels == truth)[prediction.sources != "human"])
    return Curves(batch * np.arange(1, rounds + 1), seeds, accuracy)


def draw(curves: Curves, file: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(7, 4.2), dpi=150, layout="constrained")
    axes = figure.subplots()
    for (name, runs), colour, style in zip(
        curves.accuracy.items(), ("#0b62c4", "#6b6b6b"), ("o-", "s--"), strict=True
    ):
        mean = runs.mean(axis=0)
        axes.plot(curves.labels, mean, style, color=colour, markersize=4, label=f"{name}: {mean[-1]:.1%}")
        axes.fill_between(curves.labels, runs.min(axis=0), runs.max(axis=0), color=colour, alpha=0.15, lw=0)
    axes.set_title(f"Handwritten digits: mean and range of {curves.seeds} runs", loc="left")
    axes.set(xlabel="Images labelled", ylabel="Accuracy on the other images", xticks=curves.labels)
    axes.set_ylim(top=1)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(file)
