"""Files in and out of a project: batch sheets, Label Studio tasks, answers and predictions."""

import math
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.graph.surroundings import edges_of
from whichnode.io import sheets
from whichnode.io.files import File, Location, is_location
from whichnode.io.labels import labelling
from whichnode.io.table import counted, listed
from whichnode.notices import notify
from whichnode.project.ledger import Ledger
from whichnode.project.log import Log
from whichnode.project.outputs import remember, room_for
from whichnode.project.state import QUESTIONS, State
from whichnode.project.telling import Receipt, Reply, tell
from whichnode.tasks.base import classes_in
from whichnode.tasks.multilabel import as_cell

ANSWER_COLUMNS = ("id", "label", "skipped", "who", "when", "reason", "predicted", "confidence")


class _Answerable(Collection[str]):
    """The graph's ids, and those that an update removed after they were asked about."""

    def __init__(self, state: State, graph: Graph) -> None:
        self._state, self._graph = state, graph

    def __contains__(self, node: object) -> bool:
        return node in self._graph.ids or self._state.knows(str(node))

    def __iter__(self) -> Iterator[str]:
        return iter(self._graph.ids)

    def __len__(self) -> int:
        return self._graph.n_nodes


def tell_file(ledger: Ledger, source: Any, who: str, imported: bool, reading: dict[str, Any]) -> Receipt:
    from whichnode.io.answers import read_answers

    with ledger.reading() as state:
        ids, asked = _Answerable(state, ledger.graph(state)), [*state.reserved, *state.auditing]
        known = {"asked": asked, **labelling(state.task, state.classes.names)}
        reading = reading | known | {"own_columns": ledger.graph(state).columns}
    rows = read_answers(
        source, ids, today=lambda name: state.classes.today(state.classes.spelling(name)), **reading
    )
    with ledger.reading() as state:  # in the order asked, so that sorting a sheet changes nothing
        rows.sort(key=lambda row: question.id if (question := state.question(row.node)) else math.inf)
    name = source if is_location(source) else source.name if isinstance(source, File) else "The table"
    replies = [Reply(row.node, row.label, row.who, f"{name}, line {row.line}") for row in rows]
    receipt = tell(ledger, replies, who, imported=imported)
    receipt.left_open = rows.open
    receipt.warnings[:0] = rows.notices
    if not rows and rows.open:
        receipt.warnings.append("If the answers are in another column, name it with --label-column.")
    elif is_location(source):
        remember(ledger, Path(source))
    if audited := sum(imported or node not in state.drawn for node in rows.audited):
        receipt.warnings.append(
            f"{name} holds {counted(audited, 'audit answer')}. Here they are plain labels, since this "
            "project did not draw them for an answer: to measure its accuracy, run `whichnode audit`."
        )
    return receipt


def sheet_rows(graph: Graph, nodes: list[str]) -> tuple[list[str], list[list[str]]]:
    """The header and rows of a batch: id, an empty label, the readable columns, and one for each relation."""
    header, rows = sheets.batch_rows(graph, nodes)
    for row, position in zip(rows, graph.ids.positions(nodes).tolist(), strict=True):
        row += [edges.in_words() for edges in edges_of(graph, position)]
    return header + [edges.title for edges in edges_of(graph, 0)], rows


def write_batch(ledger: Ledger, nodes: list[str], path: Location | None) -> list[str]:
    with ledger.reading() as state:
        rows = sheet_rows(ledger.graph(state), nodes)
    with room_for(ledger, path) as notices:
        if path is not None and Path(path).suffix.lower() == ".json":
            return notices + _write_tasks(ledger, nodes, path)
        sheets.write_sheet(*rows, path)
    return notices


def _write_tasks(ledger: Ledger, nodes: list[str], path: Location) -> list[str]:
    from whichnode.io import labelstudio

    with ledger.reading() as state:
        graph, classes = ledger.graph(state), state.classes.names
        known = {node: label for node, label in state.labels.items() if label is not None}
        blind = {node for node in nodes if node in state.drawn or not state.task.has_classes}
        asks = [state.asked[node] for node in nodes if node in state.asked and node not in blind]
        guesses = {ask.node: (state.guess(ask), ask.confidence or 0.0) for ask in asks}
    # A guess among fewer than two classes says nothing, and one that is no choice would be refused.
    suggestions = {
        node: (label, confidence)
        for node, (label, confidence) in guesses.items()
        if label and len(classes) > 1 and {*state.task.classes_of(label)} <= {*classes}
    }
    tasks = labelstudio.tasks(graph, nodes, answers=None if blind else known, suggestions=suggestions)
    beside = labelstudio.write_tasks(path, tasks, labelstudio.configuration(**labelling(state.task, classes)))
    return [f"These are Label Studio tasks. Their labelling configuration is in {beside}."]


def answer_rows(state: State) -> list[tuple[Any, ...]]:
    """Every standing answer and skip, under ANSWER_COLUMNS."""
    standing = [
        event
        for by_node in (state.votes, state.skips)
        for by_person in by_node.values()
        for event in by_person.values()
    ]
    return [
        (
            e.node,
            as_cell(state.label(e)),
            "yes" * (e.kind == "skip"),
            e.who,
            e.at,
            e.reason,
            as_cell(state.guess(e)),
            e.confidence,
        )
        for e in standing
    ]


def export_notices(state: State) -> list[str]:
    """What a project that starts from the exported answers would lack."""
    used = set(classes_in(state.task, filter(None, state.labels.values())))
    lacking = ["the audit"] * bool(state.audits)
    if any(state.is_outdated(vote) for votes in state.votes.values() for vote in votes.values()):
        lacking.append("which answers are older than a tag")
    if unused := [name for name in state.classes.names if name not in used]:
        lacking.append(f"the classes that have no answer ({listed(unused)})")
    if not lacking:
        return []
    return [f"A project started from this file lacks {' and '.join(lacking)}. To keep all, copy the folder."]


def rescue(file: Path, path: Location | None) -> int:
    if path is not None and Path(path).is_file():
        raise InputError(f"{path} exists, and may hold answers. Choose a new name.")
    with closing(Log(file, damaged=True)) as log:
        events = log.rescued()
    rows = answer_rows(State(e._replace(kind="lost") if e.kind in QUESTIONS else e for e in events))
    sheets.write_sheet(ANSWER_COLUMNS, rows, path)
    if lost := [event for event in events if event.kind == "lost"]:
        nodes = list(dict.fromkeys(event.node for event in lost if event.node))
        notify(
            f"{counted(len(lost), 'event')} of {len(events):,} could not be read. An answer may be missing, "
            f"or one that was corrected may be back{f': check {listed(nodes, 50)}' if nodes else ''}."
        )
    return len(rows)
