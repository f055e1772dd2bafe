"""Giving a project a new graph. Answers hang on ids, so all of them carry over."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.graph.grown import Grown
from whichnode.io.labels import labelling
from whichnode.io.table import counted
from whichnode.prediction import Prediction
from whichnode.project import folder as files
from whichnode.project.building import screened, warm
from whichnode.project.candidates import allowed
from whichnode.project.ledger import Ledger
from whichnode.project.log import Event, StorageError, storing
from whichnode.project.schemas import for_update, reading_of, show
from whichnode.project.spelling import Speller
from whichnode.project.state import State

SURPRISE = 100  # how many nodes or edges must go before an update looks like a file of additions


@contextmanager
def building(ledger: Ledger) -> Iterator[None]:
    """Be the only one to store a graph, and clear away whatever does not come to count."""
    with storing(ledger.folder), files.alone(ledger.folder):
        try:
            yield
        finally:
            with ledger.reading() as state:
                named, layers = list(state.graphs), state.layers()
            files.tidy(ledger.folder, named, [layers[0]["graph"], layers[-1]["graph"]])


def update(ledger: Ledger, graph: Graph, labels: Mapping[Any, Any], who: str) -> list[str]:
    """Returns an account. Of the `labels`, those are taken for whose nodes nothing was ever said."""
    with building(ledger):
        return _replace(ledger, graph, labels, who)


def rebuild(ledger: Ledger, who: str) -> list[str]:
    with building(ledger):
        with ledger.reading() as state:
            graph = ledger.graph(state)
        if not isinstance(graph, Grown):
            return ["No rows were added since the graph was built, so it stays as it is."]
        lines = _replace(ledger, graph.whole(), {}, who, "rebuilt")
    return [f"Built again, with {counted(graph.n_nodes, 'node')}. `whichnode undo` takes that back.", *lines]


def _replace(
    ledger: Ledger, graph: Graph, labels: Mapping[Any, Any], who: str, reason: str | None = None
) -> list[str]:
    """With a `reason`, no files were read, so the schema and any edits of it stay as they are."""
    with ledger.reading() as state:
        settings, known = state.settings, {**labels, **state.labels}
        imports(state, labels, who)  # a bad label is refused before the slow work
    graph.ids.positions(labels)
    graph = screened(graph, lambda: known, state.task.has_classes) if known else graph
    reading = settings["reading"] if reason else reading_of(graph, ledger.folder, settings["reading"])
    stored = files.store_graph(ledger.folder, graph)
    opened = files.open_graph(ledger.folder, stored)
    allowed(opened, state.limit)
    warm(opened, settings)
    before = _predicted(ledger)
    with ledger.writing() as (state, events):
        events.append(Event("update", who, reason=reason, detail=json.dumps(stored | {"reading": reading})))
        events += imports(state, labels, who)
    if not reason:
        show(ledger.folder, reading)
    taken = f"From the label column, {counted(len(events) - 1, 'label')} for nodes that never had an answer."
    return [taken] * bool(labels) + _changes(before, _predicted(ledger) if before else None)


def _predicted(ledger: Ledger) -> Prediction | None:
    """None if there is nothing to predict from, or the graph is damaged."""
    try:
        with ledger.reading() as state:
            learner = ledger.learner(state)
        return learner.predict() if learner.can_predict else None
    except InputError:
        return None


def _changes(before: Prediction | None, after: Prediction | None) -> list[str]:
    """Among the nodes that are in both, and have no answer."""
    if before is None or after is None:
        return []
    rows = dict(zip(before.ids, range(len(before.ids)), strict=True))
    old = np.fromiter((rows.get(node, -1) for node in after.ids), int, len(after.ids))
    new = np.flatnonzero((old >= 0) & (after.sources != "human"))
    first, second, how = before.labels[old[new]], after.labels[new], ""
    if before.spread is None:
        moved = np.count_nonzero(first != second)
    else:
        moved, how = (
            np.count_nonzero(abs(first - second) > before.spread[old[new]] / 4),
            " by over a quarter of their spread",
        )
    return [
        f"It changed {moved:,} of {counted(len(new), 'prediction')} ({moved / max(len(new), 1):.1%}){how}."
    ]


def imports(state: State, labels: Mapping[Any, Any], who: str) -> list[Event]:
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
        has_own_rows = state.graphs[state.settings["graph"]].reason in ("added", "rebuilt")
    reread = all(arguments.get(name) is None for name in ("edges", "nodes", "features", "schema", "database"))
    last, arguments = for_update(ledger.folder, reading, old, arguments)
    earlier = None if old is None else Earlier(old, last, force)
    data = read_dataset(**arguments, known=known, earlier=earlier, **labels_as)

    graph, old = data.graph, data.graph if old is None else old
    removed = len(set(old.ids.texts).difference(graph.ids.texts))
    if not force:
        _check_replacement(old, graph, removed)
        if reread and has_own_rows and (removed or graph.n_edges < old.n_edges):
            raise InputError(
                "The project's files lack some of its rows, such as those that were added. To keep these, "
                "put them into the files, or run `whichnode rebuild` instead. To drop them, pass --force."
            )
    outcome = update(ledger, graph, data.asked_labels, who)
    lines = data.summary.lines()
    lines.append(
        f"Now {counted(graph.n_nodes, 'node')} ({graph.n_nodes - old.n_nodes + removed:,} new, "
        f"{removed:,} removed), {counted(graph.n_edges, 'edge')} ({old.n_edges:,} before) and "
        f"{counted(graph.n_features, 'feature')} ({old.n_features:,} before). Every answer is kept, "
        "and `whichnode undo` takes the update back."
    )
    sizes = (
        f"{name}: {counted(now, 'edge')} ({before:,} before)" for name, before, now in _resized(old, graph)
    )
    return [*lines, *sizes, *outcome]


def _resized(old: Graph, new: Graph) -> list[tuple[str, int, int]]:
    """The relations that have more or fewer edges. The count of linked pairs may hide that."""
    before = {each.name: len(each) for each in old.relations}
    sizes = ((each.name, before.get(each.name, len(each)), len(each)) for each in new.relations)
    return [(name, was, now) for name, was, now in sizes if was != now]


def _graph_unless_damaged(ledger: Ledger, state: State) -> Graph | None:
    try:
        return ledger.graph(state)
    except StorageError:
        return None


def _check_replacement(old: Graph, new: Graph, removed: int) -> None:
    for noun, lost, total in (
        ("nodes", removed, old.n_nodes),
        ("edges", old.n_edges - new.n_edges, old.n_edges),
        *((f"edges of {name!r}", before - now, before) for name, before, now in _resized(old, new)),
    ):
        if lost > max(SURPRISE, 0.75 * total):
            raise InputError(
                f"This would remove {lost:,} of the project's {total:,} {noun}. An update takes the whole "
                "new file, old rows included, with ids as before. If the removal is meant, pass --force."
            )
