"""A project's log, state, graph and learner, kept in step with what other threads and processes write."""

import getpass
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar, cast

from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.io.labels import tidy_label
from whichnode.learner import Learner
from whichnode.project import hint_files
from whichnode.project.actions import Action, Repeated
from whichnode.project.candidates import allowed
from whichnode.project.classes import key
from whichnode.project.folder import open_graph
from whichnode.project.log import Event, Log
from whichnode.project.state import State

T = TypeVar("T")

MAX_NAME = 200
METHOD = ("strategy", "model", "task", "seed")  # the settings that make a Learner


class Ledger:
    """Nothing slow happens inside `reading` or `writing`: fit first, then write."""

    def __init__(self, folder: Path, log: Log) -> None:
        self.folder = folder
        self.choosing = threading.Lock()  # threads choose in turn, so each knows the others' batches
        self.drawing = threading.Lock()  # and they draw audits in turn
        self._log = log
        self._lock = threading.RLock()
        self._state = State()
        self._graph: tuple[list[str], Graph] | None = None  # the versions of its layers, and itself
        self._revision = (0, 0)
        self._derived: dict[str, Any] = {}

    @contextmanager
    def reading(self) -> Iterator[State]:
        """The state as of now. It holds still until the block ends."""
        with self._lock:
            self._state.extend(self._log.after(len(self._state.events)))
            yield self._state

    @contextmanager
    def writing(self, action: Action | None = None) -> Iterator[tuple[State, list[Event]]]:
        """The state, which no process can change meanwhile, and a list of events to save as one change."""
        with self._lock, self._log.transaction(), self.reading() as state:
            if action and action.id in state.actions:
                raise Repeated
            events: list[Event] = []
            yield state, events
            saved = events
            if action and action.id:  # even if it changed nothing, or a late copy might
                saved = [event._replace(action=action.id) for event in events or [Event("nothing", "")]]
            self._log.append(saved, state.events[-1] if state.events else None)

    def graph(self, state: State) -> Graph:
        if self._graph is None or self._graph[0][-1] != state.settings["graph"]:
            layers, held = state.layers(), self._graph
            versions = [layer["graph"] for layer in layers]
            base = (
                held[1].base if held and held[0][0] == versions[0] else None
            )  # with all that it has in memory
            self._graph = versions, open_graph(self.folder, *layers, base=base)
        return self._graph[1]

    def learner(self, state: State) -> Learner:
        """A learner that knows the answers of this state. It is shared, and is fitted once."""
        return self.derived("learner", state, lambda: learner_for(self.folder, self.graph(state), state))

    def derived(self, name: str, state: State, make: Callable[[], T]) -> T:
        """What `make` gave, for as long as the answers, the graph and the draws stay the same."""
        if self._revision != (revision := (state.revision, len(state.drawn))):
            self._revision, self._derived = revision, {}
        if name not in self._derived:
            self._derived[name] = make()
        return cast(T, self._derived[name])

    def person(self, who: str | None) -> str:
        """The name as the log spells it; the login name if none is given."""
        name = checked_name(who, "person")
        with self.reading() as state:
            return state.people.get(key(name), name)

    def close(self) -> None:
        with self._lock:
            self._log.close()
            self._graph, self._derived = None, {}  # Windows keeps their mapped files from being moved


def learner_for(folder: Path, graph: Graph, state: State) -> Learner:
    options = {name: state.settings[name] for name in METHOD}
    classes = dict.fromkeys(state.classes.names) | state.descriptions
    learner = Learner(graph, classes=classes, candidates=allowed(graph, state.limit), **options)
    find = graph.ids.find
    labels = state.labels
    if absent := graph.ids.absent(labels):
        labels = {node: label for node, label in labels.items() if node not in absent}
    answers = {node: label for node, label in labels.items() if label is not None}
    asked = filter(answers.__contains__, state.asked)
    picked = [node for node in asked if any(vote.reason == "strategy" for vote in state.votes[node].values())]
    sought = {node: name for node, name in state.finds().items() if node in answers}
    learner.tell({}, picked=picked, sought=sought)
    for _, together in groupby(answers, state.first_change):  # as they were told, so that imports stay apart
        learner.tell({node: answers[node] for node in together})
    ties = [node for node, label in labels.items() if label is None]
    learner.skip(ties + [node for node in [*state.skips, *state.drawn] if find(node) is not None])
    for source in state.removed_hints:
        learner.hint({}, source)
    for event in state.hints.values():
        learner.hint(hint_files.load(folder, graph, state, event))
    return learner


def guesses(learner: Learner, nodes: list[str]) -> dict[str, dict[str, Any]]:
    """The fields of an event that record what the model makes of each node."""
    if not nodes or not learner.can_predict:
        return {node: {} for node in nodes}
    guess = learner.predict(nodes)
    trust = guess.confidence if guess.spread is None else guess.spread
    return {
        node: {"predicted": learner.task.written(label), "confidence": confidence}
        for node, label, confidence in zip(nodes, guess.labels.tolist(), trust.tolist(), strict=True)
    }


def checked_name(name: object, of: str) -> str:
    if name is None and of == "person":
        name = "anonymous"
        with suppress(KeyError, OSError, ImportError):  # a container's or a Windows service's user has none
            name = getpass.getuser()
    text = "" if name is None else tidy_label(str(name))
    if not 0 < len(text) <= MAX_NAME:
        raise InputError(f"The name of a {of} must have 1 to {MAX_NAME} characters, not {len(text):,}.")
    return text
