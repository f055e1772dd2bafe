"""Tags: mean average precision beside scikit-learn, the audit's intervals, and a round's time."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

from benchmarks import generated, rivals
from benchmarks.data import load_table
from benchmarks.finding import round_times
from benchmarks.protocol import measure, run_parts, settings
from benchmarks.publish import table
from whichnode import Assessment, Graph, Learner, draw_audit
from whichnode.progress import track
from whichnode.simulate import Case
from whichnode.tasks import task_named
from whichnode.tasks.base import Guesses, classes_in

GRAPHS = ["humloc", "blogcatalog3", "imdb"]
BUDGETS, BATCH = [100, 200, 400], 20
TASK = task_named("multilabel")


def one_for_each_tag(strength):
    def chances(rows, answers, wanted):
        model = rivals.logistic(strength)(0)
        columns = [
            model.fit(rows, tag).predict_proba(wanted)[:, 1] if tag.std() else np.full(len(wanted), tag[0])
            for tag in answers.T
        ]
        return np.column_stack(columns)

    return chances


def forest(rows, answers, wanted):
    model = RandomForestRegressor(100, max_features="sqrt", min_samples_leaf=2, random_state=0)
    return model.fit(rows, answers).predict(wanted)


def peer_run(data, model, doubtful, seed):
    """The score at each budget. Doubtful picks have the largest mean variance of their tags."""
    rows, rng = rivals.own_and_neighbours(data.graph), np.random.default_rng(seed)
    classes = classes_in(TASK, data.truth[data.pool])
    answered, scores = rng.choice(data.pool, BATCH, replace=False), []

    def chances(nodes):
        return model(rows[answered], TASK.encoded(data.truth[answered], classes), rows[nodes])

    for budget in BUDGETS:
        while len(answered) < budget:
            rest = rng.permutation(np.setdiff1d(data.pool, answered))
            doubt = (odds := chances(rest)) * (1 - odds) if doubtful else np.zeros((len(rest), 1))
            answered = np.append(answered, rest[np.argsort(-doubt.mean(axis=1), kind="stable")[:BATCH]])
        guesses = Guesses(np.full(len(data.test), None), chances(data.test))
        scores.append(100 * TASK.scores(guesses, classes, data.truth[data.test])["mean_average_precision"])
    return scores


def precision():
    peers = {"logistic": [one_for_each_tag(strength) for strength in (1, 10, 100)], "forest": [forest]}
    lines = []
    for name in GRAPHS:
        data = load_table(name, tags=True)
        case = Case(name, data.graph, data.truth, data.pool, data.test, TASK.name)
        results = measure([case], ["doctor-plus", "random"], checkpoints=BUDGETS, batch=BATCH)
        means = 100 * results.groupby(["strategy", "budget"])["mean_average_precision"].mean()
        curves = [means["doctor-plus"], means["random"]]
        for models in [] if settings.tune else peers.values():
            runs = [
                [peer_run(data, model, doubtful, seed) for seed in range(3)]
                for model in track(models, name)
                for doubtful in (False, True)
            ]
            curves.append(np.mean(runs, axis=1).max(axis=0))
        lines.append([name, *(" / ".join(f"{score:.1f}" for score in curve) for curve in curves)])
    return {"precision": table(["Graph", "whichnode", "with random picks", *peers], lines)}


def audited_run(data, seed):
    """40, 100 or 160 picks, an audit of 40, and then 60 picks or, in every other project, 60 finds."""
    learner = Learner(data.graph, candidates=data.pool, seed=seed, task=TASK.name)

    def answer(nodes):
        learner.tell({node: data.truth[node] for node in nodes})
        return nodes

    for _ in range(2 + 3 * (seed % 3)):
        answer(learner.ask(BATCH))
    audit = answer(draw_audit(learner, 40))
    for _ in range(3):
        answer(learner.ask(BATCH, find=learner.classes[0] if seed % 2 else None))
    found, rest = Assessment(learner, audit), learner.pool().nodes
    guess = learner.predict(rest)
    true = TASK.scores(guess, guess.classes, data.truth[rest])["micro_f1"]
    members = {name: sum(name in tags for tags in data.truth[rest]) for name in learner.classes}
    left = {name: found.census.tally(name).left for name in learner.classes}
    return {
        "held": found.f1.low <= true <= found.f1.high,
        "width": found.f1.high - found.f1.low,
        "true": true,
        "bias": found.f1.estimate - true,
        "left": np.mean([each.low <= members[name] <= each.high for name, each in left.items() if each]),
        "expected": guess.probabilities.sum() / sum(members.values()),
    }


def audits():
    lines = []
    for name in GRAPHS:
        seeds = range(settings.seeds or 60)
        means = pd.DataFrame(
            audited_run(load_table(name, tags=True), seed) for seed in track(seeds, name)
        ).mean()
        of_f1 = (
            f"{means['true']:.2f}",
            f"{means['held']:.0%}",
            f"{means['width']:.2f}",
            f"{means['bias']:+.3f}",
        )
        lines.append([name, len(seeds), *of_f1, f"{means['left']:.0%}", f"{means['expected']:.2f}"])
    header = ["Graph", "Projects", "F1", "Covered", "Width", "Bias", "Members left: covered", "Tags expected"]
    return {"audits": table(header, lines)}


def speed():
    adjacency, features, truth = generated.planted(1_000_000, 5_000_000, 64, 100)
    graph, lines = Graph(adjacency, features), []
    for title, classes in {"Declared": range(100), "As they turn up": None}.items():
        learner = Learner(graph, classes=classes, task=TASK.name)
        lines.append(
            [title, *round_times(learner, lambda node: [truth[node], 7 * truth[node] % 100, node % 100])]
        )
    return {"speed": table(["100 tags", "A round: median", "mean"], lines)}


def main():
    run_parts(__doc__, "tags.md", [precision, audits, speed])
