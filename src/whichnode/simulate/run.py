"""One simulated labelling job, through the same Learner that live work uses."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.graph import Graph
from whichnode.learner import Learner
from whichnode.models.bayes.members import Members
from whichnode.simulate.options import FIND, model_named, strategy_named
from whichnode.simulate.oracles import Answer, Oracle, YesNo, oracle_named
from whichnode.strategies import Strategy
from whichnode.strategies.parts.one_shot import OneShot
from whichnode.tasks import task_named
from whichnode.tasks.base import Guesses, average_precision, classes_in

Row = dict[str, Any]

REGRESSION_CLASSES = 10  # what "a class" stands for in a budget, where there are none


def run(
    graph: Graph,
    truth: Array,
    pool: Array,
    test: Array | None,
    strategy: str | Strategy = "doctor-plus",
    model: Any = None,
    *,
    seed: int = 0,
    oracle: str | Oracle = "exact",
    batch: int | None = None,
    checkpoints: Sequence[int] | None = None,
    start: int | None = None,
    classes: Iterable[Any] | None = None,
    task: str = "classification",
    find: Any = None,
) -> list[Row]:
    """Label `start` random pool nodes, ask `batch` at a time, and give one row of scores a checkpoint.

    Args:
        truth: One label a node, in graph order. Only those of `pool` and `test` are read.
        pool: The positions that may be asked about.
        test: The positions to score; None for the pool nodes left unlabelled.
        strategy: An object, or a name. A name is told the budget and the oracle's accuracy, if it takes them.
        batch: 5 by default, or 15 with 12 classes or more.
        checkpoints: Numbers of questions, the start included; 5, 10 and 20 a class by default.
            One that falls inside a batch is scored after that many of its answers, so it changes no pick.
        start: 2 by default. These are labelled in full, so yes/no questions start from 2 a class.
        classes: The class list that the learner is given; none by default. Yes/no questions need all,
            and an answer with tags speaks of all.
        find: A class whose members among the answers are counted. The strategy "find" looks for them.
    """
    truth, pool, oracle = np.asarray(truth), np.sort(pool), oracle_named(oracle)
    present = classes_in(task_named(task), truth[pool].tolist())
    batch = batch or (15 if len(present) >= 12 else 5)
    stops = sorted(set(checkpoints or [each * (len(present) or REGRESSION_CLASSES) for each in (5, 10, 20)]))
    if start is None:
        start = 2 * len(present) if isinstance(oracle, YesNo) else 2
    knows_all = isinstance(oracle, YesNo) or not task_named(task).exclusive
    names = [*(() if classes is None else classes), *(present if knows_all else ())]
    names += [] if find is None else [find]
    ids = graph.ids.at(pool)
    rng = np.random.default_rng([seed, 2**31])  # apart from the learner's streams
    order = rng.permutation(len(pool))
    beliefs = dict(zip(ids, oracle.beliefs(truth[pool], rng).tolist(), strict=True))
    # A plan for 20 labels is not the start of one for 100, so a one-shot method plans for each checkpoint.
    afresh = isinstance(strategy, str) and isinstance(strategy_named(strategy), OneShot)
    rows: list[Row] = []
    for own in [[stop] for stop in stops] if afresh else [stops]:
        chooser = strategy_named(strategy, budget=own[-1], accuracy=oracle.accuracy)
        learner = Learner(graph, chooser, model_named(model), names, ids, seed, task=task)
        learner.tell({ids[at]: beliefs[ids[at]] for at in order[: min(start, own[-1])]})
        ask = partial(learner.ask, find=find if strategy == FIND else None)
        for row in _labelling(ask, learner, oracle.answering(learner, beliefs), batch, own):
            scored = np.setdiff1d(pool, learner.labels.nodes) if test is None else np.asarray(test)
            if len(scored):
                found = learner.predict(graph.ids.at(scored))
                row |= learner.task.scores(
                    Guesses(found.labels, found.probabilities, found.spread), found.classes, truth[scored]
                )
            rows.append(
                {"seed": seed} | row | _discovery(learner) | _finding(learner, truth, pool, scored, find)
            )
    return rows


def _labelling(
    ask: Callable[[int], list[Any]], learner: Learner, answer: Answer, batch: int, stops: list[int]
) -> Iterator[Row]:
    """Ask and answer, pausing at each stop with the counts and times so far."""
    waiting: list[Any] = []
    questions, rounds, wall, cpu = len(learner.labels), 0, 0.0, 0.0
    for stop in stops:
        began = time.perf_counter(), time.process_time()
        while questions < stop:
            if not waiting:
                waiting = ask(min(batch, stops[-1] - questions))
                if not waiting:
                    break
                rounds += 1
            now, waiting = waiting[: stop - questions], waiting[stop - questions :]
            answer(now)
            questions += len(now)
        wall, cpu = wall + time.perf_counter() - began[0], cpu + time.process_time() - began[1]
        counts = {"budget": stop, "questions": questions, "labels": len(learner.labels), "rounds": rounds}
        yield counts | {"seconds": wall / max(rounds, 1), "cpu_seconds": cpu / max(rounds, 1)}


def _discovery(learner: Learner) -> Row:
    """How many classes have turned up, and how many labels that took."""
    labels = learner.labels
    if not learner.task.has_classes:
        return {}
    firsts = [column.argmax() for column in learner.task.memberships(labels.values, labels.n_classes).T]
    return {"classes_found": labels.n_classes, "labels_to_find_them": int(max(firsts, default=-1)) + 1}


def _finding(learner: Learner, truth: Array, pool: Array, scored: Array, name: Any) -> Row:
    """The true members among the answers, and how well the scored nodes are ranked."""
    if name is None:
        return {}

    def members(nodes: Array) -> Array:
        return np.array([name in learner.task.classes_of(label) for label in truth[nodes].tolist()], bool)

    found, number, scores = (
        int(members(learner.labels.nodes).sum()),
        learner.class_number(name),
        np.zeros(len(scored)),
    )
    if number is not None:
        scores = Members(learner.graph, learner.default_fit()).scores(scored)[:, number]
    return {
        "found": found,
        "share_found": found / int(members(pool).sum()),
        "average_precision": average_precision(members(scored), scores),
    }
