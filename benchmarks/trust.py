"""The accuracy interval's coverage and width, the stopping advice, and the ranking of suspect answers."""

import argparse
from statistics import NormalDist

import numpy as np

from benchmarks.data import load
from whichnode import Learner
from whichnode.assess import Assessment, draw_audit
from whichnode.assess.evidence import Evidence
from whichnode.progress import track

GRAPHS = [
    "cora",
    "citeseer",
    "pubmed",
    "amazon_photo",
    "facebook",
    "lastfm_asia",
    "chameleon_filtered",
    "actor",
]
REGRESSION = ["us_county_election", "wiki_chameleon_traffic"]
AUDIT = 40
LONGEST = 400


class Run:
    """A simulated project on the pool of a public graph."""

    def __init__(self, name, seed):
        self.data, self.audited = load(name), []
        task = "regression" if name in REGRESSION else "classification"
        self.learner = Learner(self.data.graph, candidates=self.data.pool, seed=seed, task=task)

    def answer(self, nodes):
        self.learner.tell(dict(zip(nodes, self.data.truth[nodes], strict=True)))

    def label(self, n, batch):
        for done in range(0, n, batch):
            self.answer(self.learner.ask(min(batch, n - done)))

    def audit(self, n):
        self.audited += draw_audit(self.learner, n)
        self.answer(self.audited[-n:])

    def score(self, nodes):
        """Accuracy, or the mean absolute error."""
        predicted, truth = self.learner.predict(nodes).labels, self.data.truth[nodes]
        return np.mean(np.abs(predicted - truth) if self.learner.task == "regression" else predicted == truth)


def wilson_width(share, n):
    z = NormalDist().inv_cdf(0.95)
    return 2 * z * np.sqrt(share * (1 - share) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)


def audited_run(name, seed):
    """The audit comes after 0, 30 or 60 picks, and picking goes on until there are 60 more."""
    run = Run(name, seed)
    run.label(30 * (seed % 3), batch=15)
    run.audit(AUDIT)
    run.label(60, batch=15)
    return run


def interval_trial(run):
    """Whether the interval covers the truth, its width, Wilson's width, and the estimate's error."""
    assessment, truth = Assessment(run.learner, run.audited), run.score(run.learner.pool().nodes)
    found, plain = assessment.accuracy or assessment.error, np.nan
    if assessment.accuracy:
        evidence = Evidence(run.learner)
        right = evidence.left_out(evidence.fit.targets).argmax(axis=1) == evidence.labels.values
        plain = wilson_width(right[np.isin(evidence.labels.nodes, run.audited)].mean(), AUDIT)
    return found.low <= truth <= found.high, found.high - found.low, plain, found.estimate - truth


def intervals(seeds):
    print("| Graph | Projects | Covered | Width | Wilson's | Narrower | Bias |\n" + "|---" * 7 + "|")
    results = {
        name: [interval_trial(audited_run(name, seed)) for seed in track(range(seeds), name)]
        for name in GRAPHS + REGRESSION
    }
    groups = {name: [name] for name in GRAPHS} | {"**all**": GRAPHS} | {name: [name] for name in REGRESSION}
    for title, names in groups.items():
        trials = [trial for name in names for trial in results[name]]
        covered, width, plain, bias = np.mean(trials, axis=0)
        against = "|" if np.isnan(plain) else f"{plain:.3f} | {1 - width / plain:.0%}"
        print(f"| {title} | {len(trials)} | {covered:.1%} | {width:.3f} | {against} | {bias:+.3f} |")


def learning_curve(name, seed):
    """After each 20 labels: the test accuracy, whether the advice is to stop, and the gain it foresees."""
    run, curve = Run(name, seed), []
    for _ in range(LONGEST // 20):
        run.label(20, batch=10)
        advice = Assessment(run.learner).advice
        curve.append((run.score(run.data.test), advice.stop, advice.gain or 0))
    return curve


def stopping(seeds):
    curves = {
        name: np.array([learning_curve(name, seed) for seed in track(range(seeds), name)]) for name in GRAPHS
    }
    stops = {name: [[*stop[:-1], 1].index(1) for stop in curve[..., 1]] for name, curve in curves.items()}
    spent = 20 * np.arange(1, LONGEST // 20 + 1)
    equal = np.mean([spent[at] for at in stops.values()])
    print(f"Points left are counted from the accuracy at {LONGEST} labels; gains from 40 labels on.\n")
    print(f"| Graph | Advice: labels | left | 20c: labels | left | {equal:.0f} labels: left ", end="")
    print("| Gain foreseen | real |\n" + "|---" * 8 + "|")
    rows = {}
    for name, curve in curves.items():
        left = 100 * (curve[:, -1:, 0] - curve[..., 0])
        budget, mean_left = 20 * load(name).n_classes, left.mean(axis=0)
        advised = spent[stops[name]].mean(), left[np.arange(seeds), stops[name]].mean()
        fixed = budget, *np.interp([budget, equal], spent, mean_left)
        rows[name] = (*advised, *fixed, 100 * curve[:, 1:-1, 2].sum() / seeds, mean_left[1])
    for name, row in (rows | {"**mean**": np.mean(list(rows.values()), axis=0)}).items():
        print("| {} | {:.0f} | {:.1f} | {:.0f} | {:.1f} | {:.1f} | {:.1f} | {:.1f} |".format(name, *row))


def suspect_trial(name, seed):
    """At 20 labels a class, the flipped share of the top tenth: by `suspects`, by residuals, and at best."""
    run, rng = Run(name, seed), np.random.default_rng(seed)
    learner, truth, c = run.learner, run.data.truth, run.data.n_classes
    for _ in range(2 * c):
        nodes, slips = learner.ask(10), (rng.random(10) < 0.1) * rng.integers(1, c, 10)
        learner.tell(dict(zip(nodes, (truth[nodes] + slips) % c, strict=True)))
    flipped = {node for node, label in learner.answers.items() if label != truth[node]}
    ranked, evidence = [suspect.node for suspect in Assessment(learner).suspects], Evidence(learner)
    residuals = ((evidence.fit.targets - evidence.left_out(evidence.fit.targets)) ** 2).sum(axis=1)
    plain = evidence.labels.nodes[np.argsort(-residuals)].tolist()
    return [len(flipped.intersection(order[: 2 * c])) / (2 * c) for order in (ranked, plain, list(flipped))]


def suspects(seeds):
    print("| Graph | Suspects | Plain residuals | A perfect ranking |\n" + "|---" * 4 + "|")
    for name in ["cora", "amazon_photo"]:
        shares = np.mean([suspect_trial(name, seed) for seed in track(range(seeds), name)], axis=0)
        print("| {} | {:.1%} | {:.1%} | {:.1%} |".format(name, *shares))


def main():
    parts = {"intervals": (intervals, 120), "stopping": (stopping, 6), "suspects": (suspects, 50)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--seeds", type=int, help="runs a graph")
    options = parser.parse_args()
    for name, (measure, seeds) in parts.items():
        if options.only in (None, name):
            print(f"\n## {name}\n")
            measure(options.seeds or seeds)
