"""Files in and out of a project: batch sheets, Label Studio tasks, answers and predictions."""

import math
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path
from typing import Any

from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.io import sheets
from whichnode.io.files import Location
from whichnode.project.ledger import Ledger
from whichnode.project.state import State
from whichnode.project.telling import Receipt, Reply, tell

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
        classes = state.classes.names
    rows = read_answers(source, ids, asked=asked, classes=classes, regression=state.regression, **reading)
    with ledger.reading() as state:  # in the order asked, so that sorting a sheet changes nothing
        rows.sort(key=lambda row: question.id if (question := state.question(row.node)) else math.inf)
    name = source if isinstance(source, str | Path) else "The table"
    replies = [Reply(row.node, row.label, row.who, f"{name}, line {row.line}") for row in rows]
    receipt = tell(ledger, replies, who, imported=imported)
    receipt.left_open = rows.open
    receipt.warnings[:0] = rows.notices
    return receipt


def write_batch(ledger: Ledger, nodes: list[str], path: Location | None) -> list[str]:
    with ledger.reading() as state:
        graph = ledger.graph(state)
    notices = []
    if path is not None:
        sheets.check_format(path)
        notices = _set_aside(ledger, Path(path))
        if Path(path).suffix.lower() == ".json":
            return notices + _write_tasks(ledger, nodes, path)
    sheets.write_sheet(*sheets.batch_rows(graph, nodes), path)
    return notices


def _write_tasks(ledger: Ledger, nodes: list[str], path: Location) -> list[str]:
    from whichnode.io import labelstudio

    with ledger.reading() as state:
        graph, classes = ledger.graph(state), state.classes.names
        known = {node: label for node, label in state.labels.items() if label is not None}
        blind = {node for node in nodes if node in state.drawn or state.regression}
        asks = [state.asked[node] for node in nodes if node in state.asked and node not in blind]
        guesses = {ask.node: (state.value(ask.predicted), ask.confidence or 0.0) for ask in asks}
    # A guess among fewer than two classes says nothing, and one that is no choice would be refused.
    suggestions = {node: guess for node, guess in guesses.items() if guess[0] in classes and len(classes) > 1}
    tasks = labelstudio.tasks(graph, nodes, answers=None if blind else known, suggestions=suggestions)
    beside = labelstudio.write_tasks(
        path, tasks, labelstudio.configuration(classes, regression=state.regression)
    )
    return [f"These are Label Studio tasks. Their labelling configuration is in {beside}."]


def _set_aside(ledger: Ledger, path: Path) -> list[str]:
    """Move a sheet out of the way of a new batch, if it holds answers that were never told."""
    if not path.is_file() or not path.stat().st_size:
        return []
    from whichnode.io.answers import read_answers

    try:
        rows = read_answers(path)
    except InputError:
        untold = True  # a sheet with one bad row may hold many good ones
    else:
        with ledger.reading() as state:
            untold = any(state.is_open(row.node) for row in rows)
    if not untold:
        return []
    names = (path.with_name(f"{path.stem}.untold-{number}{path.suffix}") for number in count(1))
    kept = path.rename(next(name for name in names if not name.exists()))
    return [f"{path} may have held answers that were never told, so it was kept as {kept}."]


def write_answers(ledger: Ledger, path: Location | None) -> int:
    with ledger.reading() as state:
        standing = [
            event
            for by_node in (state.votes, state.skips)
            for by_person in by_node.values()
            for event in by_person.values()
        ]
        rows = [
            (
                e.node,
                state.value(e.label),
                "yes" if e.kind == "skip" else "",
                e.who,
                e.at,
                e.reason,
                state.value(e.predicted),
                e.confidence,
            )
            for e in standing
        ]
    sheets.write_sheet(ANSWER_COLUMNS, rows, path)
    return len(rows)
