"""New rows: predicted and forgotten, or added to the graph without building it again."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.io.labels import LabelReader, labelling
from whichnode.io.table import counted
from whichnode.prediction import Prediction
from whichnode.project import folder as files
from whichnode.project.building import warm
from whichnode.project.candidates import allowed
from whichnode.project.freshness import unlike_lines
from whichnode.project.ledger import Ledger
from whichnode.project.log import Event
from whichnode.project.updating import building, imports

if TYPE_CHECKING:
    from whichnode.io.new_rows import NewRows


def score(ledger: Ledger, rows: dict[str, Any]) -> tuple[Prediction, list[str]]:
    """With any notices. Where nodes are listed, it leaves out those that only their edges name."""
    with ledger.reading() as state:
        learner = ledger.learner(state)
    new = _read(learner.graph, rows)
    if not len(new.addition.ids):
        raise InputError("These rows hold no new node to predict. Give some with --nodes.")
    return learner.score(new.addition).first(new.listed or None), new.notices


def add(ledger: Ledger, rows: dict[str, Any], who: str) -> list[str]:
    """Returns an account."""
    with building(ledger):
        with ledger.reading() as state:
            graph, settings, limit = ledger.graph(state), state.settings, state.limit
            layers, reader = state.layers(), LabelReader(**labelling(state.task, state.classes.names))
        new = _read(graph, rows, reader)
        addition, gained = new.addition, new.addition.new_pairs(graph)
        # A plain graph has each pair once, so an edge that it has already can bring only a weight.
        repeats = graph.is_plain and not gained and addition.relations[0].weights is None
        if not any(map(len, addition.kinds)) and (repeats or not any(map(len, addition.relations))):
            return [*new.notices, "There are no new rows, so nothing was added."]
        with ledger.reading() as state:
            imports(state, new.labels, who)  # a bad label is refused before anything is stored
        stored = files.store_addition(ledger.folder, addition)
        if any(layer["checksums"] == stored["checksums"] for layer in layers):
            raise InputError("Exactly these rows were added before. `whichnode history` shows when.")
        stored |= {"onto": settings["graph"], "nodes": len(addition.ids), "edges": gained}
        grown = files.open_graph(ledger.folder, *layers, stored, base=graph.base)
        allowed(grown, limit)
        warm(grown, settings)
        with ledger.writing() as (state, events):
            if state.settings["graph"] != stored["onto"]:
                raise InputError("An undo changed the graph meanwhile. Nothing was added: try again.")
            detail = json.dumps(stored | {"reading": settings["reading"]})
            events.append(Event("update", who, reason="added", detail=detail))
            events += imports(state, new.labels, who)
    others = "".join(f", {len(kind):,} of the kind {kind.name!r}" for kind in addition.kinds[1:] if len(kind))
    account = (
        f"Added {counted(len(addition.ids), 'node')}{others} and {counted(gained, 'edge')}. Now "
        f"{counted(grown.n_nodes, 'node')} and {counted(grown.n_edges, 'edge')}. "
        "`whichnode undo` takes them back."
    )
    labelled = [f"From the label column, {counted(len(events) - 1, 'label')}."] * (len(events) > 1)
    return [
        *(f"Notice: {each}" for each in new.notices),
        account,
        *labelled,
        *unlike_lines(grown, len(addition.ids)),
    ]


def _read(graph: Graph, rows: dict[str, Any], labels: LabelReader | None = None) -> "NewRows":
    from whichnode.io.new_rows import read_new_rows
    from whichnode.views.likeness import with_similar

    if all(each is None for each in rows.values()):
        raise InputError("Give the new rows, with --nodes, --edges or both.")
    new = read_new_rows(graph, **rows, labels=labels)
    if new.similar and len(new.addition.ids):
        return replace(new, addition=with_similar(graph, new.addition, new.similar))
    return new
