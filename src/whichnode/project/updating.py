"""Giving a project a new graph. Answers hang on ids, so all of them carry over."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from whichnode.arrays import Array, Matrix
from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.io.table import counted
from whichnode.project import folder as files
from whichnode.project.building import warm
from whichnode.project.candidates import allowed
from whichnode.project.ledger import Ledger
from whichnode.project.log import Event, StorageError, storing
from whichnode.project.spelling import Speller
from whichnode.project.state import State

SURPRISE = 100  # how many nodes or edges must go before an update looks like a file of additions


def update(ledger: Ledger, graph: Graph, labels: Mapping[Any, Any], reading: dict[str, Any], who: str) -> int:
    """Returns how many of the `labels` were taken: those for nodes of which nothing was ever said."""
    with storing(ledger.folder), files.alone(ledger.folder):
        try:
            with ledger.reading() as state:
                settings = state.settings
                _imports(state, labels, who)  # a bad label is refused before the slow work
            graph.ids.positions(labels)
            stored = files.store_graph(ledger.folder, graph)
            opened = files.open_graph(ledger.folder, stored)
            allowed(opened, state.limit)
            warm(opened, settings)
            with ledger.writing() as (state, events):
                events.append(Event("update", who, detail=json.dumps(stored | {"reading": reading})))
                events += _imports(state, labels, who)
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


def update_from_files(
    ledger: Ledger, sources: dict[str, Any], options: dict[str, Any], force: bool, who: str
) -> list[str]:
    """`sources` has "edges", "nodes" and "features", each None where the project's own are to stay."""
    from whichnode.io import read_dataset

    with ledger.reading() as state:
        reading, known = state.settings["reading"] | options, dict(state.labels)
    had = set(reading.pop("files", ("edges", "nodes")))  # a Graph from Python counts as both
    given = {name for name, source in sources.items() if source is not None}
    if given - {"edges"} and (lacking := had - given - {"edges"}) and not force:
        raise InputError(
            f"This project was made with --{min(lacking)} too, and nodes and features are read together. "
            "Give both files, or pass --force to do without one."
        )
    keep_edges = "edges" in had - given
    now = reading | {"regression": not state.task.has_classes} | ({"neighbours": 0} if keep_edges else {})
    if "nodes" not in given:
        now["label_column"] = options.get("label_column")
    data = read_dataset(**sources, known=known, classes=state.classes.names, **now)
    reading["leaks"] = data.summary.leaks
    graph, bare = data.graph, given == {"edges"} and not data.graph.n_features
    try:
        with ledger.reading() as state:
            old = ledger.graph(state)
    except StorageError:
        if not had <= given:
            raise
        old = graph

    notices = [f"Notice: {notice}" for notice in data.summary.notices if "no edges" not in notice]
    if keep_edges:
        graph, lines = _with_old_edges(graph, old), [*notices, "The project's own edges were kept."]
        given.add("edges")
    elif bare and (had != given or old.n_features):
        graph, lines = _with_old_nodes(graph, old), [*notices, "The project's own nodes were kept."]
        given |= had
    else:
        lines = data.summary.lines()
    removed = len(set(old.ids).difference(map(str, graph.ids)))
    if not force:
        _check_replacement(old, graph, removed)

    labels = data.labels if now.get("label_column") else {}
    taken = update(ledger, graph, labels, reading | {"files": sorted(given)}, who)
    lines.append(
        f"Now {counted(graph.n_nodes, 'node')} ({graph.n_nodes - old.n_nodes + removed:,} new, "
        f"{removed:,} removed), {counted(graph.n_edges, 'edge')} ({old.n_edges:,} before) and "
        f"{counted(graph.n_features, 'feature')} ({old.n_features:,} before). Every answer is kept, "
        "and `whichnode undo` takes the update back."
    )
    if labels:
        lines.append(f"From the label column, {counted(taken, 'label')} for nodes that never had an answer.")
    return lines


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


def _with_old_edges(new: Graph, old: Graph) -> Graph:
    position = {str(node): at for at, node in enumerate(new.ids)}
    moved = np.array([position.get(node, -1) for node in old.ids])
    adjacency = _square(old.adjacency, moved, new.n_nodes)
    return Graph(adjacency, new.features, new.ids, columns=new.columns, scaled=new.scaled)


def _with_old_nodes(new: Graph, old: Graph) -> Graph:
    """The old nodes, followed by any new ends of edges, which have no features."""
    from whichnode.io.features import in_rows

    position = {node: at for at, node in enumerate(old.ids)}
    moved = np.array([position.setdefault(str(node), len(position)) for node in new.ids])
    size = len(position)
    features = None if old.features is None else in_rows(old.features, np.arange(old.n_nodes), size)
    columns = {name: [*cells, *[""] * (size - old.n_nodes)] for name, cells in old.columns.items()}
    return Graph(_square(new.adjacency, moved, size), features, position, columns=columns, scaled=old.scaled)


def _square(adjacency: Matrix, positions: Array, size: int) -> Matrix:
    """Rows and columns moved to new positions; −1 drops a node."""
    from whichnode.io.features import in_rows

    return in_rows(in_rows(adjacency, positions, size).T, positions, size)
