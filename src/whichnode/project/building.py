"""Starting a project: the slow step, which leaves every later one quick."""

import json
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.graph.surroundings import edges_of
from whichnode.learner import Learner
from whichnode.project import folder as files
from whichnode.project.exchange import tell_file
from whichnode.project.ledger import METHOD, Ledger
from whichnode.project.log import Event, Log
from whichnode.project.revising import add_classes
from whichnode.project.telling import Receipt, replies_of, tell


def check(folder: Path, method: dict[str, Any]) -> None:
    files.check_free(folder)
    if not all(isinstance(method.get(part), str | None) for part in ("strategy", "model")):
        raise InputError("A project keeps its strategy and model by name. Register yours as a plug-in.")
    Learner(Graph(np.zeros((1, 1))), **method)


def create(
    folder: Path,
    graph: Graph,
    settings: dict[str, Any],
    classes: Iterable[str],
    labels: Mapping[Any, Any],
    labels_file: Any,
    who: str,
) -> Receipt:
    with files.drafting(folder) as draft, closing(log := Log(draft)):
        log.start()
        ledger, stored = Ledger(folder, log), files.store_graph(folder, graph)
        with ledger.writing() as (_, events):
            events.append(Event("init", who, detail=json.dumps(settings | stored)))
        receipt = add_classes(ledger, classes, who, reason="imported")
        receipt += tell(ledger, replies_of(labels), who, imported=True)
        if labels_file is not None:
            receipt += tell_file(ledger, labels_file, who, True, {})
        warm(files.open_graph(folder, stored), settings)
    return receipt


def warm(graph: Graph, settings: dict[str, Any]) -> None:
    """Fill the cache by a rehearsal with made-up answers, which are thrown away."""
    learner = Learner(graph, **{name: settings[name] for name in METHOD})
    learner.ask(1)
    nodes = graph.ids.at(range(min(2, graph.n_nodes)))
    learner.tell({node: number for number, node in enumerate(nodes)})
    learner.ask(1)
    learner.predict(nodes)
    edges_of(graph, 0)
