"""Opening a log of any format. Format 1 had no checksums, and kept each class as it was typed."""

import json
import zlib
from pathlib import Path

import numpy as np

from whichnode.graph.storage import load_graph, seal_graph
from whichnode.project import folder as files
from whichnode.project.classes import key
from whichnode.project.log import FORMAT, Event, Log, StorageError
from whichnode.project.state import State


def open_log(file: Path) -> Log:
    def upgraded(events: list[Event]) -> list[Event]:
        return _from_format_1(events, file.parent)

    log = Log(file)
    if log.format < FORMAT:
        try:
            log.rewrite(upgraded)
        except StorageError:  # a full or read-only disk
            with log.in_memory():
                log.rewrite(upgraded)
    return log


def _from_format_1(events: list[Event], folder: Path) -> list[Event]:
    events = [
        _with_checksums(event, folder) if event.kind in ("init", "update") else event for event in events
    ]
    if events[0].details["task"] == "regression":
        return events
    state, old = State(), _OldClasses(events)
    for event in events:
        if event.kind == "add":
            event = event._replace(label=state.classes.named(str(event.label)) or event.label)
        elif event.kind in ("answer", "correct"):
            event = event._replace(label=state.classes.spelling(str(event.label)))
        state.extend([event])
    votes = [vote for by_person in state.votes.values() for vote in by_person.values()]
    if {*state.classes.names} == old.names and all(state.label(vote) == old.final[vote.id] for vote in votes):
        return state.events
    # An undo changed what earlier names meant. The labels as format 1 showed them count for more than
    # being able to undo its renamings.
    return [
        event._replace(kind="nothing", target=None)
        if state.subject(event).kind in ("rename", "merge")
        else event._replace(label=old.final.get(event.id, event.label))
        for event in events
    ]


class _OldClasses:
    """Format 1's reading of class names, in which an undone event had never happened.

    Attributes:
        final: {event: the present name of the class that it answered or declared}.
    """

    def __init__(self, events: list[Event]) -> None:
        self.final: dict[int, str] = {}
        self._holding: dict[str, set[int]] = {}  # each class's standing answers and declarations
        self._former: dict[str, str] = {}
        votes: dict[str | None, dict[str, int]] = {}
        undone = {event.target for event in events}
        for event in (event for event in events if event.id not in undone or event.kind == "rename"):
            label = str(event.label)
            if event.kind == "add":
                self._former.pop(key(label), None)
            if event.kind in ("add", "answer", "correct"):
                self.final[event.id] = name = self._named(self._former.get(key(label), label))
                self._holding.setdefault(name, set()).add(event.id)
            if event.kind in ("answer", "correct", "skip"):
                given = votes.setdefault(event.node, {})
                for who in [who for who in given if who == event.who or event.kind == "correct"]:
                    self._holding[self.final[given[who]]].remove(given.pop(who))
                if event.kind != "skip":
                    given[event.who] = event.id
            elif event.kind in ("rename", "merge"):
                self._move(label, event.details["to"])
            elif event.target and (renaming := events[event.target - 1]).kind == "rename":
                self._move(renaming.details["to"], str(renaming.label))
                self._former.pop(key(renaming.details["to"]), None)

    @property
    def names(self) -> set[str]:
        return {name for name, holding in self._holding.items() if holding}

    def _named(self, label: str) -> str:
        if self._holding.get(label):
            return label
        return next((name for name in self.names if key(name) == key(label)), label)

    def _move(self, old: str, new: str) -> None:
        old, new = self._named(old), new if key(old) == key(new) else self._named(new)
        moved = self._holding.pop(old, set())
        self._holding.setdefault(new, set()).update(moved)
        self.final |= dict.fromkeys(moved, new)
        self._former = {was: new if name == old else name for was, name in self._former.items()} | {
            key(old): new
        }
        self._former.pop(key(new), None)


def _with_checksums(event: Event, folder: Path) -> Event:
    added: dict[str, object] = {"checksums": _checksums(folder, event.details["graph"])}
    if event.kind == "init":  # browsers may hold unsent answers under format 1's identity
        added["identity"] = f"{zlib.crc32(repr(event).replace(', action=None', '').encode()):08x}"
    return event._replace(detail=json.dumps(event.details | added))


def _checksums(folder: Path, version: str) -> dict[str, int]:
    """Of the graph's files as they are; none if it is gone, or damaged in a way that shows without them."""
    try:
        home, cache = files.places(folder, version)
        graph = load_graph(home, cache, sums := seal_graph(home, cache))
        for matrix in (graph.adjacency, graph.features):
            if matrix is not None and not isinstance(matrix, np.ndarray):
                matrix.copy().check_format(full_check=True)
    except (OSError, ValueError, KeyError, EOFError, SyntaxError):
        return {}
    return sums
