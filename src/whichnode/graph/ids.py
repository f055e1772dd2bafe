"""The users' node ids, and the way from an id to its position."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph.texts import Texts

Id: TypeAlias = Hashable


def plain(value: Any) -> Any:
    """The Python value of a NumPy or torch scalar; anything else as it is."""
    return value.item() if getattr(value, "ndim", None) == 0 and not _holds_times(value) else value


def _listed(values: Iterable[Any]) -> list[Any]:
    return values.tolist() if hasattr(values, "tolist") and not _holds_times(values) else list(values)


def _holds_times(values: Any) -> bool:
    """NumPy would turn times in nanoseconds into integers."""
    return getattr(getattr(values, "dtype", None), "kind", None) in ("m", "M")


class Ids(Sequence[Any]):
    """Distinct ids in graph order. `order` sorts stored text ids, so that a look-up reads only a few."""

    def __init__(self, values: Sequence[Any], order: Array | None = None) -> None:
        self._values, self._order = values, order
        self._searched: dict[str, int | None] = {}

    @classmethod
    def checked(cls, values: Iterable[Id] | None, n_nodes: int) -> "Ids":
        if values is None:
            return cls(range(n_nodes))
        given = values if isinstance(values, Ids) else None
        ids = given or cls(_listed(values))
        if len(ids) != n_nodes:
            raise InputError(f"There are {len(ids):,} ids for {n_nodes:,} nodes. Give one id a node.")
        if given is None and len(ids._positions) != n_nodes:
            repeated = Counter(ids).most_common(1)[0][0]
            raise InputError(f"The id {repeated!r} is given to more than one node. Ids must be distinct.")
        return ids

    @cached_property
    def _positions(self) -> dict[Id, int]:
        return dict(zip(self._values, range(len(self)), strict=True))

    def find(self, node: Id) -> int | None:
        """The position of a node, or None if the graph has no such id."""
        node = plain(node)
        if isinstance(self._values, range):
            return int(node) if isinstance(node, int | float) and node in self._values else None
        # After that many searches, reading all the stored ids is cheaper than going on.
        if self._order is None or "_positions" in vars(self) or len(self._searched) > len(self) / 100:
            return self._positions.get(node)
        if not isinstance(node, str):
            return None
        if node not in self._searched:
            rank = bisect_left(self._order, node, key=self._values.__getitem__)
            found = rank < len(self) and self[self._order[rank]] == node
            self._searched[node] = int(self._order[rank]) if found else None
        return self._searched[node]

    @property
    def texts(self) -> Sequence[str]:
        """The ids as text, in graph order."""
        return self._values if self._order is not None else [str(node) for node in self._values]

    @cached_property
    def ordered(self) -> Array:
        """The positions by the ids' texts, shorter ones first, so that 9 is before 10."""
        if isinstance(self._values, range):
            return np.arange(len(self))
        texts, order = self.texts, self._order
        if order is None:
            order = np.array(sorted(range(len(texts)), key=texts.__getitem__), np.int64)
        sizes = np.diff((texts if isinstance(texts, Texts) else Texts.pack(texts)).offsets)
        return np.asarray(order[np.argsort(sizes[order], kind="stable")])

    def positions(self, nodes: Iterable[Id]) -> Array:
        """The positions of the nodes; an unknown id is an error."""
        nodes = _listed(nodes)
        if None in (found := self.found(nodes)):
            example = f" Its ids look like {self[0]!r}." if len(self) else ""
            raise InputError(f"The graph has no node {nodes[found.index(None)]!r}.{example}")
        return np.array(found, dtype=np.int64)

    def absent(self, nodes: Collection[Id]) -> set[Id]:
        return {node for node, at in zip(nodes, self.found(nodes), strict=True) if at is None}

    def found(self, nodes: Collection[Id]) -> list[int | None]:
        """`find` for each of many."""
        many_stored = self._order is not None and len(nodes) > len(self) / 100
        return list(map(self._positions.get if many_stored else self.find, nodes))

    def at(self, positions: Iterable[int]) -> list[Any]:
        return [self._values[int(position)] for position in positions]

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, position: Any) -> Any:
        return self._values[position]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._values)

    def __contains__(self, node: object) -> bool:
        return isinstance(node, Hashable) and self.find(node) is not None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"Ids({list(self[:5])!r}{'...' if len(self) > 5 else ''})"
