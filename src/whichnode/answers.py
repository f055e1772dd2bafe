"""What a learner has been told, kept by position in the graph."""

from collections.abc import Hashable, Iterable, Mapping
from copy import copy
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.graph.ids import plain
from whichnode.models import Labels
from whichnode.models.order import fixed_order

BULK = 100  # more answers in a row that were not picks are an import, whose order means nothing
LARGEST = 1e30  # a quantity must fit single precision, with room to spare


class Answers:
    """Labels, skips and ruled-out classes.

    Attributes:
        given: {position: label}, oldest first. It changes only through `add` and `forget`.
        picks: The positions that the strategy chose, answered or not.
        ruled_out: {position: the classes that the node is not}.
    """

    def __init__(self, graph: Graph, classes: Iterable[Hashable] | None, *, regression: bool) -> None:
        if isinstance(classes, str) or not isinstance(classes, Iterable | None):
            raise InputError(f"Give the classes as a list, such as ['shop', 'bot'], not {classes!r}.")
        self.graph, self.regression = graph, regression
        # The distinct values of a partly filled column include its gap.
        self._declared = list(filter(_is_class, map(plain, () if classes is None else classes)))
        self.given: dict[int, Any] = {}
        self.picks: set[int] = set()
        self.skipped: set[int] = set()
        self.ruled_out: dict[int, set[Any]] = {}

    def copy(self) -> Self:
        twin = copy(self)
        twin.given, twin.picks, twin.skipped = self.given.copy(), self.picks.copy(), self.skipped.copy()
        twin.ruled_out = {position: denied.copy() for position, denied in self.ruled_out.items()}
        twin.labels = self.labels  # a fit is found again by this very object
        return twin

    def add(self, answers: Mapping[Any, Any], picked: Array) -> bool:
        """Take all of {id: label} or, after a mistake, none. Returns whether any was news."""
        by_position = self._by_position(answers)
        if by_position.items() <= self.given.items() and self.picks.issuperset(picked.tolist()):
            return False
        self.picks.update(picked.tolist())
        self.given |= by_position
        self.skipped -= by_position.keys()
        self._changed()
        return True

    def rule_out(self, denials: Mapping[Any, Any]) -> None:
        if self.regression:
            raise InputError("Only a class can be ruled out, and this learner does regression.")
        for position, label in self._by_position(denials).items():
            self.ruled_out.setdefault(position, set()).add(label)

    def forget(self, nodes: Array) -> None:
        for position in nodes.tolist():
            self.given.pop(position, None)
            self.ruled_out.pop(position, None)
            self.skipped.discard(position)
        self._changed()

    @cached_property
    def seen(self) -> list[Any]:
        """The classes that occur in the answers, in the order of their numbers in `labels`."""
        return [] if self.regression else list(dict.fromkeys(self._ordered.values()))

    @cached_property
    def classes(self) -> list[Any]:
        """The declared classes, then those that turned up."""
        return list(dict.fromkeys([*self._declared, *(() if self.regression else self.given.values())]))

    @cached_property
    def labels(self) -> Labels:
        nodes, picked = self._positions_and_picks(self._ordered)
        if self.regression:
            values = np.fromiter(self._ordered.values(), float)
        else:
            numbers = {name: number for number, name in enumerate(self.seen)}
            values = np.fromiter(map(numbers.get, self._ordered.values()), np.int64)
        for shared in nodes, values, picked:  # every model and strategy gets these
            shared.flags.writeable = False
        return Labels(nodes, values, len(self.seen), self.regression, picked=picked)

    def open_denials(self) -> dict[int, list[int]]:
        """For each open node that drew a "no" and has a class left, the class numbers that it is not."""
        classes = self.classes
        return {
            position: [number for number, name in enumerate(self.seen) if name in denied]
            for position, denied in self.ruled_out.items()
            if position not in self.given and not denied.issuperset(classes)
        }

    @cached_property
    def _ordered(self) -> dict[int, Any]:
        """`given`, in the order that models see."""
        nodes, picked = self._positions_and_picks(self.given)
        return {node: self.given[node] for node in nodes[fixed_order(nodes, picked, BULK)].tolist()}

    def _positions_and_picks(self, answers: dict[int, Any]) -> tuple[Array, Array]:
        return np.fromiter(answers, np.int64), np.fromiter(map(self.picks.__contains__, answers), bool)

    def _changed(self) -> None:
        for derived in ("_ordered", "seen", "classes", "labels"):
            vars(self).pop(derived, None)

    def _by_position(self, answers: Mapping[Any, Any]) -> dict[int, Any]:
        if not hasattr(answers, "items") or hasattr(answers, "columns"):
            raise InputError(
                "Give the answers as a mapping from id to label, such as {node: 'shop'} or a pandas Series."
            )
        labels = {node: plain(label) for node, label in answers.items()}
        for node, label in labels.items():
            if self.regression and not _is_quantity(label):
                raise InputError(
                    f"The answer for {node!r} must be a finite number within ±{LARGEST:g}, not {label!r}."
                )
            if not _is_class(label):
                raise InputError(
                    f"The answer for {node!r} is {label!r}, which is no class. Leave out or skip that node."
                )
        return dict(zip(self.graph.ids.positions(labels).tolist(), labels.values(), strict=True))


def _is_quantity(label: Any) -> bool:
    number: Any = label if isinstance(label, Real | Decimal) and label == label else np.inf
    return bool(abs(number) <= LARGEST)


def _is_class(label: Any) -> bool:
    """A gap is None, an empty string, or a value such as NaN or pandas' NA that does not equal itself."""
    return isinstance(label, Hashable) and (label == label) is True and label not in (None, "")
