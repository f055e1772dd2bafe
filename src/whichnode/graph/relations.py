"""A relation: one table of edges between two kinds of node, or within one."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse
from whichnode.errors import InputError
from whichnode.graph.edge_list import edge_matrix


@dataclass(frozen=True, eq=False)
class Relation:
    """One edge a row, so two transfers between the same accounts stay two.

    Attributes:
        source, target: The names of the kinds at its ends.
        ends: Two rows of positions, among the source's nodes and among the target's.
        directed: It matters only within one kind.
        weights: How strong each link is, 0 or more; None for all alike.
        values: Numbers that describe the edges, such as amounts or ratings, with NaN for a gap.
        times: The names of the `values` that are moments; dates are in days since 1970.
        columns: Text for people to read, as {name: one string an edge}.
    """

    name: str
    source: str
    target: str
    ends: Array
    directed: bool = True
    weights: Array | None = None
    values: Mapping[str, Array] = field(default_factory=dict)
    times: Collection[str] = ()
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        described = [*self.values.values(), *self.columns.values()]
        described += [] if self.weights is None else [self.weights]
        if self.ends.ndim != 2 or len(self.ends) != 2 or any(len(each) != len(self) for each in described):
            raise InputError(f"The relation {self.name!r} needs two rows of ends, and one value an edge.")

    def __len__(self) -> int:
        return int(self.ends.shape[1])

    @property
    def is_inner(self) -> bool:
        """Whether both ends are of one kind."""
        return self.source == self.target

    @property
    def kinds(self) -> tuple[str, str]:
        return self.source, self.target

    @property
    def amounts(self) -> list[str]:
        """The names of the `values` that are no times."""
        return [name for name in self.values if name not in self.times]

    def matrix(self, sizes: Mapping[str, int], side: int = 0) -> Sparse:
        """From the kind at this side (0 is the source) to the other. Within one kind it is symmetric.

        A pair that occurs more than once takes its largest weight.
        """
        rows, columns = sizes[self.kinds[side]], sizes[self.kinds[1 - side]]
        if self.is_inner:
            return edge_matrix(self.ends, self.weights, rows)
        return incidence(self.ends[side], self.ends[1 - side], self.weights, (rows, columns))

    def sides(self, kind: str) -> list["Side"]:
        """Its edges as the nodes of a kind see them: outgoing, incoming, both or neither."""
        if self.is_inner and not self.directed and self.source == kind:
            return [Side("", kind, self.ends.ravel(), self.ends[::-1].ravel())]
        return [
            Side(direction * self.is_inner, self.kinds[1 - at], self.ends[at], self.ends[1 - at])
            for at, direction in enumerate(("out", "in"))
            if self.kinds[at] == kind
        ]


class Side(NamedTuple):
    """Edges from `nodes` to `partners` of the kind `other`. An undirected relation has every edge twice."""

    direction: str
    other: str
    nodes: Array
    partners: Array

    def of(self, values: Array) -> Array:
        """A column of the relation, with one value for each of these edges."""
        return values if len(values) == len(self.nodes) else np.tile(values, 2)


def incidence(rows: Array, columns: Array, weights: Array | None, shape: tuple[int, int]) -> Sparse:
    if weights is None:
        return sp.csr_array((np.ones(len(rows), bool), (rows, columns)), shape).astype(np.float32)
    heaviest_first = np.argsort(-weights)[: np.count_nonzero(weights)]
    kept = heaviest_first[np.unique(_pairs(rows, columns)[heaviest_first], return_index=True)[1]]
    return sp.csr_array((weights[kept], (rows[kept], columns[kept])), shape, np.float32)


def count_pairs(relations: Iterable[Relation]) -> int:
    """How many pairs of different nodes are linked, by any relation and in either direction."""
    pairs: dict[tuple[str, ...], list[Array]] = {}
    for relation in relations:
        ends = relation.ends if relation.weights is None else relation.ends[:, relation.weights > 0]
        if relation.is_inner:
            ends = np.sort(ends[:, ends[0] != ends[1]], axis=0)
        first, second = ends if relation.source <= relation.target else ends[::-1]
        pairs.setdefault(tuple(sorted(relation.kinds)), []).append(_pairs(first, second))
    ordered = (np.sort(np.concatenate(each)) for each in pairs.values())
    return sum(int(np.count_nonzero(np.diff(each, prepend=-1))) for each in ordered)


def _pairs(first: Array, second: Array) -> Array:
    return np.asarray(first.astype(np.int64) << 32 | second)
