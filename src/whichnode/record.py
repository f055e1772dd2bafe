"""What a learner has been told, kept by position in the graph."""

from collections.abc import Hashable, Iterable, Mapping
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.graph.ids import plain
from whichnode.graph.ordering import ranks
from whichnode.sources.hints import Hinting, Hints
from whichnode.sources.hints.names import NAMES, named
from whichnode.tasks import Labels, Task
from whichnode.tasks.base import Facts, classes_in
from whichnode.tasks.classification import is_class
from whichnode.tasks.order import fixed_order

BULK = 100  # more answers in a row that nobody asked for are an import, whose order means nothing


class Record:
    """Labels, skips and ruled-out classes.

    Attributes:
        given: {position: label}, oldest first. It changes only through `add` and `forget`.
        asked: For each node that was chosen, answered or not, the class that was sought. None marks a *pick*,
            which the strategy chose, and any other a *find*.
        ruled_out: {position: the classes that the node is not}.
    """

    def __init__(self, graph: Graph, task: Task, classes: Iterable[Hashable] | None) -> None:
        if isinstance(classes, str) or not isinstance(classes, Iterable | None):
            raise InputError(f"Give the classes as a list, such as ['shop', 'bot'], not {classes!r}.")
        self.graph, self.task = graph, task
        # The distinct values of a partly filled column include its gap.
        self._declared = list(filter(is_class, map(plain, () if classes is None else classes)))
        self._descriptions = dict(classes) if isinstance(classes, Mapping) else {}
        if not all(isinstance(text, str | None) for text in self._descriptions.values()):
            self._descriptions = {}  # such as {class: its number}
        self._offered = frozenset(self._declared)  # the classes that an answer can be taken to speak of
        self.given: dict[int, Any] = {}
        self.asked: dict[int, Any] = {}
        self._imported = np.empty(0, np.int64)  # the positions whose answers came in bulk
        self.hints: Mapping[str, Hints] = {}
        self.skipped: set[int] = set()
        self.ruled_out: dict[int, set[Any]] = {}

    def copy(self) -> Self:
        twin = copy(self)
        twin.given, twin.asked, twin.skipped = self.given.copy(), self.asked.copy(), self.skipped.copy()
        twin.ruled_out = {position: denied.copy() for position, denied in self.ruled_out.items()}
        return twin

    def add(self, answers: Mapping[Any, Any], asked: Mapping[int, Any]) -> bool:
        """Take all of {id: label} or, after a mistake, none. Returns whether any was news."""
        by_position = self._by_position(answers)
        if by_position.items() <= self.given.items() and asked.items() <= self.asked.items():
            return False
        self.asked |= asked
        if len(unasked := [at for at in by_position if at not in self.given and at not in self.asked]) > BULK:
            self._imported = np.append(self._imported, unasked)
        fresh = {at: label for at, label in by_position.items() if self.given.get(at) != label}
        self._offered = self._offered.union(classes_in(self.task, fresh.values()))
        self.given |= {at: self.task.among(label, self._offered) for at, label in fresh.items()}
        self.skipped -= by_position.keys()
        self._changed()
        return True

    def rule_out(self, denials: Mapping[Any, Any]) -> None:
        if not self.task.exclusive:
            raise InputError(f"Only a class can be ruled out, and this learner does {self.task.name}.")
        for position, label in self._by_position(denials).items():
            self.ruled_out.setdefault(position, set()).add(label)

    def hint(self, hints: Hints) -> None:
        """In place of that source's earlier ones. Empty ones stay, to keep out the `NAMES` too."""
        self.hints = {**self.hints, hints.name: hints}

    def forget(self, nodes: Array) -> None:
        for position in nodes.tolist():
            self.given.pop(position, None)
            self.ruled_out.pop(position, None)
            self.skipped.discard(position)
        self._imported = self._imported[~np.isin(self._imported, nodes)]
        self._changed()

    @cached_property
    def seen(self) -> list[Any]:
        """The classes that occur in the answers, in the order of their numbers in `labels`."""
        return classes_in(self.task, self._ordered)

    @cached_property
    def classes(self) -> list[Any]:
        """The declared classes, then those that turned up."""
        return list(dict.fromkeys([*self._declared, *classes_in(self.task, self.given.values())]))

    @cached_property
    def labels(self) -> Labels:
        nodes, asked = (each[self._order] for each in self._positions_and_asked())
        found = np.isin(nodes, [node for node, sought in self.asked.items() if sought is not None])
        picked = asked & ~found
        values = self.task.encoded(self._ordered, self.seen)
        for shared in nodes, values, picked, found:  # every model and strategy gets these
            shared.flags.writeable = False
        turns = (self._order + 1) * ~np.isin(nodes, self._imported)
        return Labels(
            nodes,
            values,
            len(self.seen),
            self.task.name,
            picked=picked,
            turns=turns,
            found=found,
            ranks=ranks(self.graph, nodes),
        )

    @property
    def hinting(self) -> Hinting:
        hints = dict(self.hints)
        if NAMES not in hints and self.task.has_classes:
            classes = {name: self._descriptions.get(name) or "" for name in sorted(self.classes, key=str)}
            hints |= {NAMES: found} if (found := named(self.graph.base, self.task, classes)) else {}
        sources = (hints[name] for name in sorted(hints) if len(hints[name].nodes))
        return Hinting(sources, self.seen, self._declared)

    def facts(self, nodes: Array, modelled: list[Any]) -> Facts:
        """What bears on a prediction for these nodes, by a model with these classes."""
        return Facts(
            len(self.given),
            modelled,
            list(dict.fromkeys([*self.classes, *modelled])),
            _by_row(self.given, nodes),
            _by_row(self.ruled_out, nodes),
        )

    def hits(self, name: Any) -> list[bool]:
        """Whether each answered find for a class was a member, oldest first."""
        finds = (label for node, label in self.given.items() if self.asked.get(node) == name)
        return [name in self.task.classes_of(label) for label in finds]

    def open_denials(self) -> dict[int, list[int]]:
        """For each open node that drew a "no" and has a class left, the class numbers that it is not."""
        classes = self.classes
        return {
            position: [number for number, name in enumerate(self.seen) if name in denied]
            for position, denied in self.ruled_out.items()
            if position not in self.given and not denied.issuperset(classes)
        }

    @cached_property
    def _ordered(self) -> list[Any]:
        """The labels, in the order that models see."""
        return list(np.fromiter(self.given.values(), object, len(self.given))[self._order])

    @cached_property
    def _order(self) -> Array:
        nodes, asked = self._positions_and_asked()
        return fixed_order(ranks(self.graph, nodes), asked, BULK)

    def _positions_and_asked(self) -> tuple[Array, Array]:
        nodes = np.fromiter(self.given, np.int64)
        return nodes, np.isin(nodes, np.fromiter(self.asked, np.int64))

    def _changed(self) -> None:
        for derived in ("_order", "_ordered", "seen", "classes", "labels"):
            vars(self).pop(derived, None)

    def _by_position(self, answers: Mapping[Any, Any]) -> dict[int, Any]:
        if not hasattr(answers, "items") or hasattr(answers, "columns"):
            raise InputError(
                "Give the answers as a mapping from id to label, such as {node: 'shop'} or a pandas Series."
            )
        labels, checked = dict(answers.items()), {}  # many answers are one object, which is checked once
        for node, label in labels.items():
            try:
                if id(label) not in checked:
                    checked[id(label)] = self.task.checked(plain(label))
            except InputError as error:
                raise InputError(f"The answer for {node!r} {error}") from None
        return dict(
            zip(
                self.graph.ids.positions(labels).tolist(),
                map(checked.get, map(id, labels.values())),
                strict=True,
            )
        )


def _by_row(by_position: dict[int, Any], nodes: Array) -> dict[int, Any]:
    rows = np.flatnonzero(np.isin(nodes, np.fromiter(by_position, np.int64)))
    return {
        row: by_position[position] for row, position in zip(rows.tolist(), nodes[rows].tolist(), strict=True)
    }
