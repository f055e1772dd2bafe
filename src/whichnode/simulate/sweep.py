"""Graphs × strategies × models × oracles × seeds, as one tidy table."""

import json
import re
import sys
import uuid
from collections.abc import Iterable, Mapping
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from whichnode.errors import InputError
from whichnode.learner import Learner
from whichnode.progress import track
from whichnode.simulate.case import Case
from whichnode.simulate.code import Code
from whichnode.simulate.job import Job
from whichnode.simulate.options import FIND, model_named, strategy_named
from whichnode.simulate.oracles import Oracle, YesNo, oracle_named
from whichnode.simulate.run import REGRESSION_CLASSES, Row
from whichnode.simulate.sources import load_case
from whichnode.simulate.workers import locally, on_cluster
from whichnode.tasks import task_named

CURVE_POINTS = 10


def sweep(
    graphs: Any,
    strategies: Any = None,
    models: Any = None,
    *,
    oracles: Any = "exact",
    seeds: int | Iterable[int] = 10,
    budget: int | str | None = None,
    checkpoints: Iterable[int | str] | None = None,
    batch: int | None = None,
    start: int | str | None = None,
    find: Any = None,
    folder: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Any:
    """A pandas frame with one row for each run and checkpoint.

    Args:
        graphs: Cases, benchmarks' names or labelled files.
        strategies: Names (with options, as in "geem:sample=20"), objects, or {title: either}. By default
            doctor-plus and random, after "find" if there is a class to find.
        models: The same; None for each strategy's own.
        seeds: How many, or which. A seed fixes the start and the oracle's mistakes for all strategies.
        budget: The number of questions, such as 100, or "20c" for 20 a class. That is the default, or with
            `find` as many as the class has members in the pool.
        checkpoints: Where to score, in the same form; by default at each tenth of the budget.
        batch: Questions a round; see `run`.
        start: How many random nodes are labelled first, in the same form; see `run`.
        find: A class whose members are counted, and are what the strategy "find" asks for.
        folder: Keeps each finished run, so that a later sweep repeats none of the same data and settings.
        jobs: How many processes; one a core by default.
        scheduler: The address of a Dask scheduler to run on instead.
    """
    cases, strategies = _cases(graphs), strategies_for(strategies, find)
    seeds = list(range(seeds) if isinstance(seeds, int) else dict.fromkeys(seeds))
    checkpoints = None if checkpoints is None else list(checkpoints)
    for name, count in {"seeds": len(seeds), "batch": batch, "jobs": jobs}.items():
        if count is not None and count < 1:
            raise InputError(f"`{name}` must be 1 or more.")
    people: list[Oracle] = list(dict.fromkeys(map(oracle_named, _listed(oracles))))
    titles: list[Row] = []
    tasks: list[tuple[Case, Job]] = []
    for case, oracle in product(cases, people):
        sought = None if find is None else case.class_named(find)
        usual = "20c" if sought is None else case.counts[sought]
        stops = _stops(case, oracle, usual if budget is None else budget, checkpoints)
        first = None if start is None else 0 if str(start) == "0" else _questions(start, case)
        for (title, strategy), (model_title, model) in product(_titled(strategies), _titled(models)):
            chooser = strategy_named(strategy)
            Learner(case.graph, chooser, model_named(model), task=case.task)  # a mistake shows before any run
            model_title = model_title or _title(getattr(chooser, "model", "bayes"))
            for seed in seeds:
                titles.append({"graph": case.name, "strategy": title, "model": model_title})
                tasks.append((case, Job(strategy, model, oracle, seed, batch, stops, first, sought)))
    if not tasks:
        raise InputError("Name at least one graph, one strategy and one oracle.")
    results = _results(tasks, folder and Path(folder), jobs, scheduler)
    return pd.DataFrame(
        title | {"oracle": str(job.oracle)} | row
        for title, (_, job), rows in zip(titles, tasks, results, strict=True)
        for row in rows
    )


def strategies_for(strategies: Any, find: Any) -> Any:
    """Those given, or the default ones."""
    if strategies is None:
        return [FIND] * (find is not None) + ["doctor-plus", "random"]
    if find is None and any(strategy == FIND for _, strategy in _titled(strategies)):
        raise InputError(f"The strategy {FIND!r} needs a class. Name it with --find.")
    return strategies


def _results(
    tasks: list[tuple[Case, Job]], folder: Any, jobs: int | None, scheduler: str | None
) -> list[list[Row]]:
    files = []
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        code = Code()
        files = [folder / f"{job.key(case, code)}.json" for case, job in tasks]
    results = [_kept(file) for file in files] or [[] for _ in tasks]
    missing = [number for number, rows in enumerate(results) if not rows]
    if not missing:
        return results
    if len(missing) < len(tasks):
        print(f"Resuming: {len(tasks) - len(missing):,} of {len(tasks):,} runs are done.", file=sys.stderr)
    todo = [tasks[number] for number in missing]
    for at, rows in track(
        on_cluster(todo, scheduler) if scheduler else locally(todo, jobs), "Runs", len(todo)
    ):
        results[missing[at]] = rows
        if folder:
            draft = folder / f"{uuid.uuid4().hex}.draft"
            draft.write_text(json.dumps(rows), "utf-8")
            draft.replace(files[missing[at]])
    return results


def _kept(file: Path) -> list[Row]:
    try:
        return list(json.loads(file.read_bytes()))
    except (OSError, ValueError):
        return []


def _cases(graphs: Any) -> list[Case]:
    cases = [graph if isinstance(graph, Case) else load_case(graph) for graph in _listed(graphs)]
    names = [case.name for case in cases]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two graphs are called {repeated[0]!r}. Rename one, or the table would mix them.")
    return cases


def _stops(
    case: Case, oracle: Oracle, budget: int | str, checkpoints: list[int | str] | None
) -> tuple[int, ...]:
    """The checkpoints in questions, none of them beyond what the pool can answer."""
    if not task_named(case.task).exclusive and str(oracle) != "exact":
        raise InputError(f"The {oracle} oracle needs classes, one to a node, and {case.name} is {case.task}.")
    most = len(case.pool) * (case.n_classes - 1 if isinstance(oracle, YesNo) else 1)
    stops = [min(_questions(stop, case), most) for stop in checkpoints or [budget]]
    if not checkpoints:
        stops = [max(1, round(stops[0] * step / CURVE_POINTS)) for step in range(1, CURVE_POINTS + 1)]
    return tuple(sorted(set(stops)))


def _questions(amount: int | str, case: Case) -> int:
    if not (match := re.fullmatch(r"\s*([1-9]\d*)\s*(c?)\s*", str(amount).lower())):
        raise InputError(
            f"{amount!r} is no number of questions. Give one such as 100, or 20c for 20 a class."
        )
    return int(match[1]) * ((case.n_classes or REGRESSION_CLASSES) if match[2] else 1)


def _listed(things: Any) -> list[Any]:
    return list(things) if isinstance(things, list | tuple) else [things]


def _title(thing: Any) -> str:
    return "" if thing is None else thing if isinstance(thing, str) else type(thing).__name__


def _titled(things: Any) -> list[tuple[str, Any]]:
    if isinstance(things, Mapping):
        return list(things.items())
    titled: dict[str, Any] = {}
    for thing in _listed(things):
        if titled.setdefault(_title(thing), thing) != thing:
            raise InputError(f"Two objects are called {_title(thing)}. Give them as {{title: object}}.")
    return list(titled.items())
