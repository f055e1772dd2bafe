"""Starting a project: the slow step, which leaves every later one quick."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.graph.kinds import SENTENCES
from whichnode.graph.surroundings import edges_of
from whichnode.io.files import File, is_location
from whichnode.io.labels import labelling
from whichnode.learner import Learner
from whichnode.project import folder as files
from whichnode.project.exchange import tell_file
from whichnode.project.ledger import METHOD, Ledger, learner_for
from whichnode.project.log import Event, Log
from whichnode.project.revising import add_classes
from whichnode.project.schemas import reading_of, schema_of, show
from whichnode.project.telling import Receipt, replies_of, tell
from whichnode.tasks import task_named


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
    from whichnode.io.answers import known_labels

    classes, task = list(classes), task_named(settings["task"])
    # It may be a pipe, so it is read once.
    sheet = File(labels_file) if is_location(labels_file) else labels_file
    held = {"unlabelled": schema.unlabelled if (schema := schema_of(graph)) else ()}

    def known() -> Mapping[Any, Any]:
        given = {reply.node: task.read(reply.label) for reply in replies_of(labels)}
        if sheet is None:
            return given
        return given | known_labels(sheet, **labelling(task, classes), **held)

    graph = screened(graph, known, task.has_classes) if len(labels) or sheet is not None else graph
    settings = settings | {"reading": reading_of(graph, folder, settings["reading"])}
    with files.drafting(folder) as draft, closing(log := Log(draft)):
        log.start()
        ledger, stored = Ledger(folder, log), files.store_graph(folder, graph)
        with ledger.writing() as (_, events):
            events.append(Event("init", who, detail=json.dumps(settings | stored)))
        receipt = add_classes(ledger, classes, who, reason="imported")
        receipt += tell(ledger, replies_of(labels), who, imported=True)
        if sheet is not None:
            receipt += tell_file(ledger, sheet, who, True, held)
        warm(graph := files.open_graph(folder, stored), settings)
        if SENTENCES in graph.kind.features:
            with ledger.reading() as state:
                learner = learner_for(folder, graph, state)
            if learner.hinting:
                learner.default_fit()  # the class names' hints go into the cache too
    show(folder, settings["reading"])
    return receipt


def screened(graph: Graph, labels: Callable[[], Mapping[Any, Any]], has_classes: bool) -> Graph:
    """Less the columns that copy the labels, where its reader did not know any."""
    if not (graph.n_features or graph.columns):
        return graph
    from whichnode.io.building.ready import without_leaks

    return without_leaks(graph, labels, regression=not has_classes)


def warm(graph: Graph, settings: dict[str, Any]) -> None:
    """Fill the cache by a rehearsal with made-up answers, which are thrown away."""
    learner = Learner(graph, **{name: settings[name] for name in METHOD})
    learner.ask(1)
    nodes = graph.ids.at(range(min(2, graph.n_nodes)))
    learner.tell({node: number for number, node in enumerate(nodes)})
    learner.ask(1)
    learner.predict(nodes)
    edges_of(graph, 0)
    if graph.recipe:  # so that the first new row is as quick as any
        from whichnode.views.folding import fold

        fold(graph)
