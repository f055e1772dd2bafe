"""One simulated labelling job, through the same Learner that live work uses."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.graph import Graph
from whichnode.learner import Learner, Task
from whichnode.simulate.metrics import scores
from whichnode.simulate.oracles import Oracle, YesNo, oracle_named
from whichnode.strategies import Strategy

Row = dict[str, Any]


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
    start: int = 2,
    classes: Iterable[Any] | None = None,
    task: Task = "classification",
) -> list[Row]:
    """Label `start` random pool nodes, ask `batch` at a time, and give one row of scores a checkpoint.

    Args:
        truth: One label a node, in graph order. Only those of `pool` and `test` are read.
        pool: The positions that may be asked about.
        test: The positions to score; None for the pool nodes left unlabelled.
        batch: 5 by default, or 15 with 12 classes or more.
        checkpoints: Numbers of questions, the start included; 5, 10 and 20 a class by default.
            One that falls inside a batch is scored after that many of its answers, so it changes no pick.
        classes: The class list that the learner is given; none by default.
    """
    truth, pool, oracle = np.asarray(truth), np.sort(pool), oracle_named(oracle)
    present = [] if task == "regression" else list(dict.fromkeys(truth[pool].tolist()))
    batch = batch or (15 if len(present) >= 12 else 5)
    stops = sorted(set(checkpoints or [each * (len(present) or 10) for each in (5, 10, 20)]))
    if classes is None and isinstance(oracle, YesNo):
        classes = present
    ids = graph.ids.at(pool)
    learner = Learner(graph, strategy, model, classes, ids, seed, task=task)
    rng = np.random.default_rng([seed, 2**31])  # apart from the learner's streams
    first = [ids[at] for at in rng.permutation(len(pool))[: min(start, stops[0])]]
    beliefs = dict(zip(ids, oracle.beliefs(truth[pool], rng).tolist(), strict=True))
    learner.tell({node: beliefs[node] for node in first})

    rows: list[Row] = []
    waiting: list[Any] = []
    questions, rounds, clock = len(first), 0, Clock()
    for stop in stops:
        with clock.running():
            while questions < stop:
                if not waiting:
                    waiting = learner.ask(min(batch, stops[-1] - questions))
                    if not waiting:
                        break
                    rounds += 1
                now, waiting = waiting[: stop - questions], waiting[stop - questions :]
                oracle.answer(learner, {node: beliefs[node] for node in now})
                questions += len(now)
        scored = np.setdiff1d(pool, learner.labels.nodes) if test is None else np.asarray(test)
        rows.append(
            {"seed": seed, "budget": stop, "questions": questions, "labels": len(learner.labels)}
            | scores(learner.predict(graph.ids.at(scored)), truth[scored])
            | _discovery(learner)
            | {"seconds": clock.wall / max(rounds, 1), "cpu_seconds": clock.cpu / max(rounds, 1)}
        )
    return rows


def _discovery(learner: Learner) -> Row:
    """How many classes have turned up, and how many labels that took."""
    labels = learner.labels
    if labels.regression:
        return {}
    firsts = np.unique(labels.values, return_index=True)[1]
    return {"classes_found": labels.n_classes, "labels_to_find_them": int(firsts.max(initial=-1)) + 1}


class Clock:
    """Adds up the time spent inside `running`."""

    wall = cpu = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        wall, cpu = time.perf_counter(), time.process_time()
        yield
        self.wall += time.perf_counter() - wall
        self.cpu += time.process_time() - cpu
