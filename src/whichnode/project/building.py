"""Starting a project and giving it a new graph: the two slow steps, which leave every other one quick."""

import json
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from whichnode.graph import Graph
from whichnode.learner import Learner
from whichnode.project import folder as files
from whichnode.project.ledger import Ledger
from whichnode.project.log import Event, Log, storing
from whichnode.project.revising import declarations
from whichnode.project.telling import Receipt, new_classes, replies_of, tell


def create(
    folder: Path,
    graph: Graph,
    settings: dict[str, Any],
    classes: Iterable[object],
    labels: Mapping[Any, Any],
    who: str,
) -> Receipt:
    with files.drafting(folder) as draft:
        version = files.store_graph(draft, graph)
        Log(draft / files.LOG, create=True).close()
        with closing(Ledger(draft)) as ledger:
            with ledger.writing() as (state, events):
                events.append(Event("init", who, detail=json.dumps(settings | {"graph": version})))
                state.regression = settings["task"] == "regression"
                events += declarations(state, classes, who)
                warnings = new_classes(state, [event.label for event in events])[1]
            receipt = tell(ledger, replies_of(labels), who, imported=True)
        warm(files.open_graph(draft, version), settings)
    receipt.warnings[:0] = warnings
    return receipt


def update(ledger: Ledger, graph: Graph, reading: dict[str, Any], who: str) -> None:
    with storing(ledger.folder), files.alone(ledger.folder):
        try:
            version = files.store_graph(ledger.folder, graph)
            with ledger.reading() as state:
                settings = state.settings
            warm(files.open_graph(ledger.folder, version), settings)
            with ledger.writing() as (_, events):
                events.append(Event("update", who, detail=json.dumps({"graph": version, "reading": reading})))
        finally:
            with ledger.reading() as state:
                current = state.settings["graph"]
            files.drop_other_graphs(ledger.folder, current)


def warm(graph: Graph, settings: dict[str, Any]) -> None:
    """Fill the cache by a rehearsal with made-up answers, which are thrown away."""
    learner = Learner(graph, **{name: settings[name] for name in ("strategy", "model", "seed", "task")})
    learner.ask(1)
    nodes = graph.ids.at(np.arange(min(2, graph.n_nodes)))
    learner.tell({node: number for number, node in enumerate(nodes)})
    learner.ask(1)
    learner.predict(nodes)
