"""The learning curve: the audit's figure, had only the earlier answers been given."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from whichnode.assess.audit import AuditSample, Estimate
from whichnode.assess.judges import JUDGES
from whichnode.assess.snapshot import Snapshot
from whichnode.progress import track

POINTS = 6
CROWDING = 1.7  # early answers change most, so more of the points lie there


def earlier_figures(snapshot: Snapshot, audit: AuditSample) -> Iterator[tuple[int, Estimate]]:
    """(answers, figure). Each point keeps the whole audit, and speaks of the same nodes as today's figure."""
    nodes = snapshot.labels.nodes
    others = np.delete(nodes, audit.numbers)
    sizes = np.unique((len(others) * (np.arange(POINTS) / POINTS) ** CROWDING).astype(int))
    for size in track(sizes[sizes < len(others)].tolist(), "Drawing the learning curve, point"):
        learner = snapshot.learner.copy()
        learner.forget(snapshot.graph.ids.at(others[size:]))
        if not (earlier := Snapshot(learner)).all_alike:
            order = np.argsort(earlier.labels.nodes)
            numbers = order[np.searchsorted(earlier.labels.nodes[order], nodes[audit.numbers])]
            figure, _ = JUDGES[snapshot.task.name].figures(earlier, replace(audit, numbers=numbers))
            yield len(order), figure
