"""A project's searches: the ranked list for a class, and what `status` says of each class."""

from dataclasses import asdict
from typing import Any

import numpy as np

from whichnode.assess import Assessment, Estimate, Tally
from whichnode.graph import Graph
from whichnode.notices import notify
from whichnode.project import trust
from whichnode.project.ledger import Ledger
from whichnode.project.spelling import sought_class
from whichnode.project.state import State

POINTS = 100  # of a curve
MOST_CLASSES = 100  # with more, only the sought ones are tallied

Curve = list[tuple[int, int]]


def ranking(ledger: Ledger, name: object, n: int | None, precision: float | None) -> list[str]:
    with ledger.reading() as state:
        found, name = trust.assessment(ledger, state), sought_class(state, name)
    if precision is not None:
        count, share = found.census.cut(name, precision)
        n = count if n is None else min(n, count)
        if share is None:
            notify(
                f"The audits show a precision of {precision:.0%} for no part of the list, so it is empty. If "
                "they are too small to tell, `whichnode audit --find` adds to them. --top N needs none."
            )
        else:
            notify(
                f"Of the first {count:,} nodes, {share.low:.0%} to {share.high:.0%} are {name!r} "
                "(a 90% interval)."
            )
    return found.learner.ranking(name, n)


def curves(state: State, graph: Graph, find: object) -> dict[str, Curve]:
    """For `find` and each class that has been sought, points of (reviews, members among them)."""
    sought = {sought_class(state, find), *map(state.sought, state.asked.values())}
    if not (names := [name for name in state.classes.names if name in sought]):
        return {}
    reviewed = [
        () if label is None else state.task.classes_of(label)
        for node, label in state.labels.items()
        if node in graph.ids and any(vote.reason != "imported" for vote in state.votes[node].values())
    ]
    reviews = np.unique(np.linspace(0, len(reviewed), POINTS + 1).astype(int))
    members = {name: np.cumsum([0, *(name in classes for classes in reviewed)]) for name in names}
    return {name: list(zip(reviews.tolist(), members[name][reviews].tolist(), strict=True)) for name in names}


def status(found: Assessment, curves: dict[str, Curve], recall: float) -> dict[str, Any]:
    classes = found.learner.classes
    return {
        "by_class": {
            name: _plain(found.census.tally(name))
            for name in (classes if len(classes) <= MOST_CLASSES else curves)
        },
        "finding": {
            name: asdict(found.search(name, recall)) | {"curve": [*map(list, curve)]}
            for name, curve in curves.items()
        },
    }


def _plain(tally: Tally) -> dict[str, Any]:
    return {
        name: value.interval if isinstance(value, Estimate) else value for name, value in vars(tally).items()
    } | {"vague": list(tally.vague)}
