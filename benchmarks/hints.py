"""What a language model's guesses are worth as hints, and what useless ones cost."""

import json
from contextlib import nullcontext
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.guesses import guessed
from benchmarks.protocol import one_decimal, run_parts, settings
from benchmarks.publish import table
from whichnode import Assessment, Graph, Learner, Project, draw_audit

BUDGETS = [0, 2, 5, 20]  # labels a class
SEEDS = {"cora": 10, "ogbn_arxiv": 3}
CALLS = 270
REPLAYED = [CALLS, 2 * CALLS, 2708]  # the last is all of Cora


def accuracy(learner, data, nodes):
    return 100 * np.mean(learner.predict(nodes).labels == data.truth[nodes])


def stages(data, hints, seed, budgets=BUDGETS):
    """The learner at each budget, under the usual protocol."""
    learner, c = Learner(data.graph, candidates=data.pool, seed=seed), data.n_classes
    learner.hint(hints)
    first = np.random.default_rng(seed).choice(data.pool, 2, replace=False).tolist()
    for budget in budgets:
        while (left := budget * c - len(learner.labels)) > 0:
            batch = learner.ask(min(15 if c >= 12 else 5, left)) if len(learner.labels) else first
            learner.tell({node: int(data.truth[node]) for node in batch})
        yield learner


def variants(data, guesses):
    c, lists = data.n_classes, list(guesses.values())
    return {
        "Ranked guesses": guesses,
        "First guesses": {node: ranked[0] for node, ranked in guesses.items()},
        "No hints": {},
        "Shuffled": dict(zip(np.random.default_rng(0).permutation([*guesses]).tolist(), lists, strict=True)),
        "Classes swapped": {node: [(each + 1) % c for each in ranked] for node, ranked in guesses.items()},
        "Unknown class names": {node: [each + c for each in ranked] for node, ranked in guesses.items()},
    }


def budgets():
    lines = []
    for name, seeds in SEEDS.items():
        data, guesses = guessed(name)
        alone = 100 * np.mean([guesses.get(node, [None])[0] == data.truth[node] for node in data.test])
        lines.append([name, "*The guesses themselves*", *one_decimal([alone] * len(BUDGETS)), ""])
        for title, hints in variants(data, guesses).items():
            runs = [list(_figures(data, hints, seed)) for seed in range(settings.seeds or seeds)]
            *figures, trust = np.mean(runs, axis=0)
            lines.append([name, title, *one_decimal(figures), f"{trust:.0%}" if hints else ""])
    header = ["Graph", "Hints", "No answers", *(f"{each}c" for each in BUDGETS[1:]), "Trust at 20c"]
    return {"budgets": table(header, lines)}


def _figures(data, hints, seed):
    for learner in stages(data, hints, seed):
        yield accuracy(learner, data, data.test)
    yield Assessment(learner).hints.get("hints", 0)


def calls():
    data, guesses = guessed("cora")
    everyone, seeds = np.arange(data.graph.n_nodes), range(settings.seeds or 10)

    def figures(nodes):
        hinted, told, peer = Learner(data.graph), Learner(data.graph), Learner(data.graph, "random", "sgc")
        hinted.hint({node: guesses[node] for node in nodes})
        for learner in told, peer:
            learner.tell({node: guesses[node][0] for node in nodes})
        # What the model says, which at a node that was told is not simply its guess.
        said = [np.array(each.seen_classes)[each.outputs(everyone).argmax(axis=1)] for each in (told, peer)]
        return [accuracy(hinted, data, everyone), *(100 * np.mean(each == data.truth) for each in said)]

    choices = {
        "All": [everyone.tolist()],
        f"{CALLS}, by `worth_a_guess`": [
            Learner(data.graph, seed=seed).worth_a_guess(CALLS) for seed in seeds
        ],
        f"{CALLS}, at random": [np.random.default_rng(seed).permutation(everyone)[:CALLS] for seed in seeds],
    }
    lines = [[title, *one_decimal(np.mean([*map(figures, sets)], axis=0))] for title, sets in choices.items()]
    return {"calls": table(["Nodes guessed at", "As hints", "Told as answers", "Told to SGC"], lines)}


class Replay:
    """In place of a server: the first published guess, or an abstention where there is none."""

    name, parallel, connected = "replay", 1, nullcontext

    def __init__(self, guesses):
        self._guesses = guesses

    def reply(self, messages):
        return str(self._guesses.get(int(json.loads(messages[-1]["content"])["item"]["id"]), "?")[0])


def replay():
    data, guesses = guessed("cora")
    graph = Graph(data.graph.adjacency, data.graph.features, columns={"kind": ["paper"] * len(data.truth)})

    def figures(seed):
        with (
            TemporaryDirectory() as folder,
            Project.create(folder, graph, classes=range(data.n_classes), seed=seed) as project,
        ):
            for n in REPLAYED:
                project.consult(Replay(guesses), n)
                yield 100 * np.mean(project.predict().labels.astype(int) == data.truth)

    runs = [[*figures(seed)] for seed in range(settings.seeds or 10)]
    return {"replay": table(["Calls so far", *REPLAYED], [["Accuracy", *one_decimal(np.mean(runs, axis=0))]])}


def audits():
    lines = []
    for name, projects in {"cora": 60, "ogbn_arxiv": 20}.items():
        runs = [_audited(*guessed(name), seed) for seed in range(settings.seeds or projects)]
        covered, bias, overconfidence = np.mean(runs, axis=0)
        lines.append([name, len(runs), f"{covered:.0%}", f"{bias:+.3f}", f"{overconfidence:+.3f}"])
    return {"audits": table(["Graph", "Projects", "Covered", "Bias", "Confidence less accuracy"], lines)}


def _audited(data, guesses, seed):
    (learner,) = stages(data, guesses, seed, [2])
    audit = draw_audit(learner, 40)
    learner.tell({node: int(data.truth[node]) for node in audit})
    left, found = learner.pool().nodes, Assessment(learner, audit).accuracy
    predicted = learner.predict(left)
    real = np.mean(predicted.labels == data.truth[left])
    return found.low <= real <= found.high, found.estimate - real, predicted.confidence.mean() - real


def main():
    run_parts(__doc__, "hints.md", [budgets, calls, replay, audits])
