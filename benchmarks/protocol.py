"""The protocol of the default's benchmarks, and the options that they share."""

import argparse
import inspect
from dataclasses import replace
from functools import cache
from pathlib import Path

import joblib
import numpy as np

import whichnode
from benchmarks.data import load
from benchmarks.publish import DOCS, publish
from whichnode.simulate import Case, sweep

RESULTS = DOCS.parent / "results"  # finished runs, so that a benchmark resumes

settings = argparse.Namespace(seeds=None, jobs=None, tune=False)


@cache
def case(name, task="classification"):
    data = load(name)
    return Case(name, data.graph, data.truth, data.pool, data.test, task)


def measure(cases, strategies="doctor-plus", model=None, *, seeds=10, checkpoints=("20c",), **options):
    """A tidy frame. While tuning, a part of the pool stands in for the test nodes, which stay unread."""
    if settings.tune:
        cases = [without_test_nodes(each) for each in cases]
    options |= {"seeds": settings.seeds or seeds, "jobs": settings.jobs, "folder": RESULTS / "sweeps"}
    return sweep(cases, strategies, model, checkpoints=checkpoints, **options)


def kept(run):
    """Keeps a function's results, until whichnode or the function's module is edited."""
    files = [Path(inspect.getfile(run)), *sorted(Path(whichnode.__file__).parent.rglob("*.py"))]
    version = joblib.hash([file.read_bytes() for file in files])
    return lambda *arguments: joblib.Memory(RESULTS / version, verbose=0).cache(run)(*arguments)


def means(results, column="accuracy", by="graph"):
    """Percentages, in the order of the runs."""
    return 100 * results.groupby(by, sort=False)[column].mean()


def one_decimal(values):
    return [f"{value:.1f}" for value in values]


def run_parts(description, page, parts):
    """Run the parts that the command line names, and write their tables into the docs page."""
    parts = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--seeds", type=int, help="this many seeds in every table; leaves the docs alone")
    parser.add_argument("--jobs", type=int, help="processes; one a core by default")
    parser.add_argument(
        "--tune", action="store_true", help="score on held-out pool nodes; leaves the docs alone"
    )
    parser.parse_args(namespace=settings)
    if unknown := set(settings.parts) - parts.keys():
        parser.error(f"no part {unknown.pop()!r}; choose from {', '.join(parts)}")
    for name in settings.parts or parts:
        blocks = parts[name]()
        if settings.tune or settings.seeds:
            print(*blocks.values(), "", sep="\n\n", flush=True)
        else:
            publish(page, blocks)


def without_test_nodes(whole):
    pool = np.random.default_rng(1).permutation(whole.pool)
    held = min(1500, len(pool) // 3)
    return replace(whole, pool=np.sort(pool[held:]), test=np.sort(pool[:held]))
