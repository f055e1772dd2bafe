"""Giving a project a new graph. Answers hang on ids, so all of them carry over."""

import json
from collections.abc import Mapping
from typing import Any

from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.io.labels import labelling
from whichnode.io.table import counted
from whichnode.project import folder as files
from whichnode.project.building import screened, warm
from whichnode.project.candidates import allowed
from whichnode.project.ledger import Ledger
from whichnode.project.log import Event, StorageError, storing
from whichnode.project.schemas import for_update, reading_of, show
from whichnode.project.spelling import Speller
from whichnode.project.state import State

SURPRISE = 100  # how many nodes or edges must go before an update looks like a file of additions


def update(ledger: Ledger, graph: Graph, labels: Mapping[Any, Any], who: str) -> int:
    """Returns how many of the `labels` were taken: those for nodes of which nothing was ever said."""
    with storing(ledger.folder), files.alone(ledger.folder):
        try:
            with ledger.reading() as state:
                settings, known = state.settings, {**labels, **state.labels}
                _imports(state, labels, who)  # a bad label is refused before the slow work
            graph.ids.positions(labels)
            graph = screened(graph, lambda: known, state.task.has_classes) if known else graph
            reading = reading_of(graph, ledger.folder, settings["reading"])
            stored = files.store_graph(ledger.folder, graph)
            opened = files.open_graph(ledger.folder, stored)
            allowed(opened, state.limit)
            warm(opened, settings)
            with ledger.writing() as (state, events):
                events.append(Event("update", who, detail=json.dumps(stored | {"reading": reading})))
                events += _imports(state, labels, who)
            show(ledger.folder, reading)
        finally:
            with ledger.reading() as state:
                named, current = list(state.graphs), state.settings["graph"]
            files.tidy(ledger.folder, named, current)
    return len(events) - 1


def _imports(state: State, labels: Mapping[Any, Any], who: str) -> list[Event]:
    """Labels that went with an update that was undone may come again; those undone by themselves may not."""
    withdrawn = {event.change for event in state.graphs.values() if event.id in state.undone}
    spoken = {
        node
        for node, said in state.said.items()
        if any(state.subject(event).change not in withdrawn for event in said)
    }
    spell = Speller(state)
    events = [
        Event("answer", who, str(node), spell(label), "imported")
        for node, label in labels.items()
        if str(node) not in spoken
    ]
    spell.check_limit()
    return events


def update_from_files(ledger: Ledger, arguments: dict[str, Any], force: bool, who: str) -> list[str]:
    """`arguments` are those of `read_dataset`.

    With no files among them, all of the schema's are read again.
    """
    from whichnode.io import read_dataset
    from whichnode.io.building.earlier import Earlier

    with ledger.reading() as state:
        reading, known = state.settings["reading"], dict(state.labels)
        labels_as = labelling(state.task, state.classes.names)
        old = _graph_unless_damaged(ledger, state)
    last, arguments = for_update(ledger.folder, reading, old, arguments)
    earlier = None if old is None else Earlier(old, last, force)
    data = read_dataset(**arguments, known=known, earlier=earlier, **labels_as)

    graph, old = data.graph, data.graph if old is None else old
    removed = len(set(old.ids.texts).difference(graph.ids.texts))
    if not force:
        _check_replacement(old, graph, removed)
    taken = update(ledger, graph, data.asked_labels, who)
    lines = data.summary.lines()
    lines.append(
        f"Now {counted(graph.n_nodes, 'node')} ({graph.n_nodes - old.n_nodes + removed:,} new, "
        f"{removed:,} removed), {counted(graph.n_edges, 'edge')} ({old.n_edges:,} before) and "
        f"{counted(graph.n_features, 'feature')} ({old.n_features:,} before). Every answer is kept, "
        "and `whichnode undo` takes the update back."
    )
    if data.asked_labels:
        lines.append(f"From the label column, {counted(taken, 'label')} for nodes that never had an answer.")
    return lines


def _graph_unless_damaged(ledger: Ledger, state: State) -> Graph | None:
    try:
        return ledger.graph(state)
    except StorageError:
        return None


def _check_replacement(old: Graph, new: Graph, removed: int) -> None:
    for noun, lost, total in (
        ("nodes", removed, old.n_nodes),
        ("edges", old.n_edges - new.n_edges, old.n_edges),
    ):
        if lost > max(SURPRISE, 0.75 * total):
            raise InputError(
                f"This would remove {lost:,} of the project's {total:,} {noun}. An update takes the whole "
                "new file, old rows included, with ids as before. If the removal is meant, pass --force."
            )
