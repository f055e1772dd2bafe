"""Old rows and new ones as one, without a copy of the old."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain
from typing import Any

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Matrix, dense
from whichnode.graph.ids import Id, Ids
from whichnode.graph.kinds import Features, shapes_of


class Patched:
    """An array's rows, with other `rows` at the sorted positions `nodes`, which may go on past its end."""

    def __init__(self, old: Any, nodes: Array, rows: Array) -> None:
        self.old, self.nodes, self.rows = old, nodes, rows
        self.shape = (max(len(old), int(nodes.max(initial=-1)) + 1), *old.shape[1:])

    def __len__(self) -> int:
        return int(self.shape[0])

    def __getitem__(self, at: slice | Array | tuple[slice, int]) -> Array:
        if isinstance(at, tuple):
            return Patched(self.old[:, at[1]], self.nodes, self.rows[:, at[1]])[at[0]]
        at = np.arange(*at.indices(len(self))) if isinstance(at, slice) else at
        rows, slots = self.old[np.minimum(at, len(self.old) - 1)], places(self.nodes, at)
        rows[slots >= 0] = self.rows[slots[slots >= 0]]
        return np.asarray(rows)


class Chained(Sequence[Any]):
    def __init__(self, *parts: Sequence[Any]) -> None:
        self._parts, self._starts = parts, [0, *accumulate(map(len, parts))]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, position: Any) -> Any:
        at = range(len(self))[position]
        if isinstance(at, range):
            return [self[each] for each in at]
        part = bisect_right(self._starts, at) - 1
        return self._parts[part][at - self._starts[part]]

    def __iter__(self) -> Iterator[Any]:
        return chain(*self._parts)


class ChainedIds(Ids):
    def __init__(self, old: Ids, new: Ids) -> None:
        super().__init__(Chained(old, new))
        self.parts = old, new

    def find(self, node: Id) -> int | None:
        old, new = self.parts
        return old.find(node) if (at := new.find(node)) is None else len(old) + at

    @property
    def texts(self) -> Sequence[str]:
        return Chained(*(part.texts for part in self.parts))


class StackedGroups(Mapping[str, Features]):
    """Groups of features that are copied into one matrix only if somebody reads them whole."""

    def __init__(self, old: Mapping[str, Features], new: Mapping[str, Features]) -> None:
        self.old, self.new = old, new
        self._whole: dict[str, Features] = {}

    @property
    def shapes(self) -> dict[str, tuple[int, int]]:
        old = shapes_of(self.old)
        return {name: (rows + self.new[name].matrix.shape[0], width) for name, (rows, width) in old.items()}

    def __getitem__(self, name: str) -> Features:
        if name not in self._whole:
            matrix, scaled = self.old[name]
            self._whole[name] = Features(stacked([matrix, self.new[name].matrix]), scaled)
        return self._whole[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.old)

    def __len__(self) -> int:
        return len(self.old)


def feature_rows(groups: Mapping[str, Features], name: str, nodes: Array) -> Matrix:
    """One group's rows at these sorted positions."""
    if not isinstance(groups, StackedGroups):
        return groups[name].matrix[nodes]
    size, added = shapes_of(groups.old)[name][0], groups.new[name].matrix
    old, new = np.split(nodes, [np.searchsorted(nodes, size)])
    added = added if len(new) == added.shape[0] else added[new - size]
    return stacked([feature_rows(groups.old, name, old), added]) if len(old) else added


def stacked(parts: Sequence[Matrix]) -> Matrix:
    """Dense or sparse, as the first is."""
    if sp.issparse(parts[0]):
        return sp.csr_array(sp.vstack([sp.csr_array(part) for part in parts], format="csr"))
    return np.concatenate([dense(part) for part in parts])


def places(ordered: Array, values: Array) -> Array:
    """Where each value is among some that are sorted and distinct, or −1."""
    slots = np.searchsorted(ordered, values)
    return np.where(np.append(ordered, -1)[slots] == values, slots, -1)
