"""The intervals' coverage, the stopping advice, the suspect answers, and the cost of `status`."""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import cache, partial
from statistics import NormalDist

import numpy as np

from benchmarks import generated
from benchmarks.data import Data, load, load_table
from benchmarks.publish import publish, table
from whichnode import Assessment, Graph, Learner, Project, draw_audit
from whichnode.assess.snapshot import Snapshot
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
SIGNALS = {"weak, in features": (0, 3), "weak, in both": (0.3, 2), "strong": (0.6, 2)}  # inside, distance
AUDIT = 40
LONGEST = 400
CHECKS = np.arange(20, LONGEST + 1, 20)


class Run:
    """A simulated project on the pool of a graph."""

    def __init__(self, data, seed, **options):
        self.data, self.audited = data, []
        self.learner = Learner(data.graph, candidates=data.pool, seed=seed, **options)

    def answer(self, nodes):
        self.learner.tell(dict(zip(nodes, self.data.truth[nodes], strict=True)))

    def label(self, n, batch=10):
        for done in range(0, n, batch):
            self.answer(self.learner.ask(min(batch, n - done)))

    def audit(self, n):
        self.audited += draw_audit(self.learner, n)
        self.answer(self.audited[-n:])

    def score(self, nodes):
        """Accuracy, or the mean absolute error."""
        predicted, truth = self.learner.predict(nodes).labels, self.data.truth[nodes]
        return np.mean(np.abs(predicted - truth) if not self.learner.task.has_classes else predicted == truth)

    def recall(self):
        """The share of the pool's nodes of class 1 that are labelled or predicted so."""
        return self.score(self.data.pool[self.data.truth[self.data.pool] == 1])


def whole(graph, truth):
    return Data(graph, truth, np.arange(graph.n_nodes), np.arange(0))


def rare(signal, seed):
    return whole(*generated.rare_positives(seed, *SIGNALS[signal]))


def trials(title, trial, seeds):
    return np.array([trial(seed) for seed in track(seeds, title)], float)


def audited_run(data, seed, **options):
    """The audit comes after 0, 30 or 60 picks, and picking goes on until there are 60 more."""
    run = Run(data, seed, **options)
    run.label(30 * (seed % 3), batch=15)
    run.audit(AUDIT)
    run.label(60, batch=15)
    return run


def coverage(found, truth):
    """Whether the interval covers the truth, its width, and the estimate's error."""
    return found.low <= truth <= found.high, found.high - found.low, found.estimate - truth


def wilson_width(share, n):
    z = NormalDist().inv_cdf(0.95)
    return 2 * z * np.sqrt(share * (1 - share) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)


def accuracy_trial(name, options, seed):
    run = audited_run(load(name), seed, **options)
    found, rest = Assessment(run.learner, run.audited), run.learner.pool().nodes
    truth, constant = run.score(rest), np.mean(run.data.truth[rest] == found.baseline.label)
    beside = wilson_width(truth, AUDIT), found.baseline.estimate - constant, found.baseline.beaten
    return *coverage(found.accuracy, truth), *beside


def accuracy(seeds=range(120)):
    results = {name: trials(name, partial(accuracy_trial, name, {}), seeds) for name in GRAPHS}
    results["**all**"] = np.vstack(list(results.values()))
    results["cora, `sgc`"] = trials("sgc", partial(accuracy_trial, "cora", {"model": "sgc"}), seeds)
    lines = []
    for title, runs in results.items():
        covered, width, bias, plain, off, beaten = runs.mean(axis=0)
        figures = f"{width:.3f}", f"{plain:.3f}", f"{bias:+.3f}", f"{off:+.3f}", f"{beaten:.0%}"
        lines.append([title, len(runs), f"{covered:.1%}", *figures])
    header = ["Graph", "Projects", "Covered", "Width", "Wilson's", "Bias", "Baseline's bias", "Beaten"]
    return table(header, lines)


def error_trial(source, seed):
    run = audited_run(source(seed), seed, task="regression")
    rest = run.learner.pool().nodes
    values, prediction, real = run.data.truth[rest], run.learner.predict(rest), run.score(rest)
    covered, width, bias = coverage(Assessment(run.learner, run.audited).error, real)
    held = np.mean(np.abs(prediction.labels - values) <= 1.645 * prediction.spread)
    return covered, width / real, bias / real, real / np.abs(values - np.median(values)).mean(), held


def error(seeds=range(200)):
    wiki = load("wiki_chameleon_traffic")
    sources = {
        "us_county_election": lambda _: load("us_county_election"),
        "wiki_chameleon_traffic": lambda _: wiki,
        "the same, as visits and not their logarithm": lambda _: replace(wiki, truth=np.exp(wiki.truth)),
        "log-normal, σ = 1": lambda seed: whole(*generated.log_normal_amounts(seed, 1)),
        "log-normal, σ = 2": lambda seed: whole(*generated.log_normal_amounts(seed, 2)),
    }
    lines = []
    for title, source in sources.items():
        runs = trials(title, partial(error_trial, source), seeds)
        (covered, _, bias, relative, held), width = runs.mean(axis=0), np.median(runs[:, 1])
        figures = f"{covered:.1%}", f"{width:.0%}", f"{bias:+.0%}", f"{relative:.2f}", f"{held:.0%}"
        lines.append([title, len(runs), *figures])
    header = ["Amounts", "Projects", "Covered", "Width", "Bias", "Error over a constant's", "Spread holds"]
    return table(header, lines)


@cache
def first_half(name):
    """The graph before an update: about half of its nodes, with only the lower half of the classes."""
    data = load(name)
    graph, old = data.graph, np.flatnonzero((data.truth >= 0) & (data.truth < data.n_classes / 2))
    return Graph(graph.adjacency[old][:, old], None if graph.features is None else graph.features[old], old)


def update_trial(name, again, seed):
    """Through a project: 60 picks, an audit, the update, 30 picks, and `again` more audit answers."""
    data = load(name)
    with (
        tempfile.TemporaryDirectory() as folder,
        Project.create(folder, first_half(name), seed=seed) as project,
    ):

        def answer(nodes):
            project.tell({node: data.truth[int(node)] for node in nodes})

        answer(project.ask(30))
        answer(project.ask(30))
        answer(project.audit(AUDIT))
        project.update(data.graph)
        answer(project.ask(30))
        answer(project.audit(again))
        status, guess = project.status(), project.predict()
    rest = guess.sources != "human"
    claimed = rest & (np.isin(np.arange(len(rest)), first_half(name).ids) | (status["left_out"] == 0))
    assert status["left_out"] == rest.sum() - claimed.sum()
    truth = np.mean(guess.labels[claimed].astype(int) == data.truth[claimed])
    return *coverage(argparse.Namespace(**status["accuracy"]), truth), status["left_out"] / rest.sum()


def updates(seeds=range(150)):
    lines = []
    for again in (0, 10, AUDIT):
        runs = trials(f"{again} more", partial(update_trial, "cora", again), seeds)
        covered, width, bias, left_out = runs.mean(axis=0)
        lines.append([again, len(runs), f"{left_out:.0%}", f"{covered:.1%}", f"{width:.3f}", f"{bias:+.3f}"])
    return table(
        ["Audit answers after the update", "Projects", "Left out", "Covered", "Width", "Bias"], lines
    )


def learning_curve(data, measure, seed):
    """At each check: the measure, whether the advice is to stop, and the gain that it foresees."""
    run, curve = Run(data, seed), []
    for _ in CHECKS:
        run.label(20)
        advice = Assessment(run.learner).advice
        curve.append((measure(run), advice.stop, advice.gain or 0))
    return curve


def first_stops(curves):
    """The number of each run's first check that said stop, or of its last."""
    return np.array([[*stops[:-1], 1].index(1) for stops in curves[..., 1]])


def stopping(seeds=range(10)):
    def tested(run):
        return run.score(run.data.test)

    curves = {name: trials(name, partial(learning_curve, load(name), tested), seeds) for name in GRAPHS}
    stops = {name: first_stops(curve) for name, curve in curves.items()}
    equal, rows = np.mean([CHECKS[at] for at in stops.values()]), {}
    for name, curve in curves.items():
        left = 100 * (curve[:, -1:, 0] - curve[..., 0])
        budget, mean_left = 20 * load(name).n_classes, left.mean(axis=0)
        advised = CHECKS[stops[name]].mean(), left[np.arange(len(seeds)), stops[name]].mean()
        fixed = budget, *np.interp([budget, equal], CHECKS, mean_left)
        rows[name] = (*advised, *fixed, 100 * curve[:, 1:-1, 2].sum() / len(seeds), mean_left[1])
    rows["**mean**"] = np.mean(list(rows.values()), axis=0)
    digits = 0, 1, 0, 1, 1, 1, 1
    lines = [[name, *map("{:.{}f}".format, row, digits)] for name, row in rows.items()]
    header = ["Graph", "Advice: labels", "left", "20c: labels", "left", f"{equal:.0f} labels: left"]
    return table([*header, "Gain foreseen", "real"], lines)


def rare_sources():
    generators = {f"1% positives, {signal}": partial(rare, signal) for signal in SIGNALS}
    return generators | {
        name: lambda _, name=name: load_table(name) for name in ("reddit_banned", "amazon_fraud")
    }


def rare_stopping(seeds=range(30)):
    lines = []
    for title, source in rare_sources().items():
        curves = trials(
            title, lambda seed, source=source: learning_curve(source(seed), Run.recall, seed), seeds
        )
        stops, last = first_stops(curves), curves[:, -1, 0]
        recall, stopped = curves[np.arange(len(seeds)), stops, 0], curves[..., 1].any(axis=1)
        spent = f"{CHECKS[stops[stopped]].mean():.0f}" if stopped.any() else ""
        close = np.count_nonzero(last - recall <= 0.1 + 1e-9)
        lines.append(
            [title, len(seeds), stopped.sum(), spent, f"{recall.mean():.0%}", f"{last.mean():.0%}", close]
        )
    header = [
        "Graph",
        "Runs",
        "Told to stop",
        "at labels",
        "Recall at the end",
        f"at {LONGEST}",
        "Within 10 points",
    ]
    return table(header, lines)


def flipped_trial(name, seed):
    """At 20 labels a class, the flipped share of the top tenth: by `suspects`, by residuals, and at best."""
    run, rng = Run(load(name), seed), np.random.default_rng(seed)
    learner, truth, c = run.learner, run.data.truth, run.data.n_classes
    for _ in range(2 * c):
        nodes, mistakes = learner.ask(10), (rng.random(10) < 0.1) * rng.integers(1, c, 10)
        learner.tell(dict(zip(nodes, (truth[nodes] + mistakes) % c, strict=True)))
    flipped = {node for node, label in learner.answers.items() if label != truth[node]}
    ranked, default = [suspect.node for suspect in Assessment(learner).suspects], Snapshot(learner).default
    residuals = ((default.fit.targets - default.scores(default.fit.targets)) ** 2).sum(axis=1)
    plain = learner.labels.nodes[np.argsort(-residuals)].tolist()
    return [len(flipped.intersection(order[: 2 * c])) / (2 * c) for order in (ranked, plain, list(flipped))]


def suspects(seeds=range(50)):
    lines = [
        [name, *map("{:.1%}".format, trials(name, partial(flipped_trial, name), seeds).mean(axis=0))]
        for name in ("cora", "amazon_photo", "lastfm_asia")
    ]
    return table(["Graph", "Suspects", "Plain residuals", "A perfect ranking"], lines)


def accused(source, seed):
    """The rare class's answers and those listed: after 300 picks, then after 1,000 random answers instead."""
    picked, imported = Run(data := source(seed), seed), Run(data, seed)
    picked.label(300)
    imported.audit(1000)
    return [
        (sum(run.learner.answers.values()), sum(each.label for each in Assessment(run.learner).suspects))
        for run in (picked, imported)
    ]


def rare_suspects(seeds=range(10)):
    lines = []
    for title, source in rare_sources().items():
        totals = trials(title, partial(accused, source), seeds).sum(axis=0)
        lines.append([title, *(f"{listed:.0f} of {answers:.0f}" for answers, listed in totals)])
    return table(["Graph", "After 300 picks", "After 1,000 imported labels"], lines)


def large_project(folder, nodes, edges, answers):
    adjacency, features, truth = generated.planted(nodes, edges, 32, 10)
    held = dict(enumerate(truth[: answers - 2 * AUDIT]))
    with Project.create(folder, Graph(adjacency, features), labels=held) as project:
        for draw in (project.ask, project.audit):
            project.tell({node: truth[int(node)] for node in draw(AUDIT)})


def status_cost(folder):
    """CPU seconds and peak GiB of a new process, on Linux."""
    script = """
import sys, time, whichnode
assert whichnode.Project(sys.argv[1]).status()["accuracy"]
print(time.process_time(), open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    seconds, kibibytes = subprocess.check_output([sys.executable, "-c", script, folder]).split()
    return float(seconds), int(kibibytes) / 2**20


def cost(seeds=None):
    lines = []
    for sizes in [(12_000, 480_000, 200), (12_000, 480_000, 10_000), (200_000, 2_000_000, 100_000)]:
        with tempfile.TemporaryDirectory() as folder:
            large_project(folder, *sizes)
            seconds, memory = status_cost(folder)
        lines.append([*(f"{size:,}" for size in sizes), f"{seconds:.1f} s", f"{memory:.2f} GiB"])
    return table(["Nodes", "Edges", "Answers", "CPU time", "Peak memory"], lines)


def main():
    measures = accuracy, error, updates, stopping, rare_stopping, suspects, rare_suspects, cost
    parts = {measure.__name__: measure for measure in measures}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    parser.add_argument("--tune", type=int, metavar="RUNS", help="use other seeds, and leave the docs alone")
    options = parser.parse_args()
    for name in options.only:
        if options.tune:
            print(parts[name](range(1000, 1000 + options.tune)), end="\n\n", flush=True)
        else:
            publish("trust.md", {name: parts[name]()})
