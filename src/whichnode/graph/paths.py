"""The ways in which nodes of the labelled kind are linked: directly, or by what they share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Sparse, row_means
from whichnode.graph.edge_list import edge_matrix
from whichnode.graph.relations import Relation

MOST_PATHS, MOST_STEPS = 16, 3
ENTRIES = 2_000_000  # a path's matrix may have this many entries, or twice those of its first step
RING = 8  # how many of the nodes that follow it a member of a large group is linked to, if ENTRIES allows


@dataclass(frozen=True, eq=False)
class RelationPath:
    """Steps from the labelled kind along relations.

    Attributes:
        links: From each labelled-kind node to the nodes of the kind `end` that it reaches.
        direct: Whether `links` joins the labelled kind to itself, and is symmetric.
    """

    relations: tuple[str, ...]
    end: str
    links: Sparse
    direct: bool

    @property
    def name(self) -> str:
        return " → ".join(self.relations)

    @property
    def shares(self) -> dict[str, float]:
        """How much of it each relation makes up."""
        return dict.fromkeys(self.relations, 1 / len(self.relations))

    @cached_property
    def projection(self) -> Sparse:
        """A sparse graph on the labelled kind. Those who share a node are joined in a ring, in random order.

        A small group becomes a clique, and one of half a million costs no more than its members.
        """
        if self.direct:
            return self.links
        groups, rng = sp.csc_array(self.links), np.random.default_rng(0)
        sizes = np.diff(groups.indptr)
        size, start = sizes.repeat(sizes), groups.indptr[:-1].repeat(sizes)
        order = np.argsort(start + rng.random(len(start)))
        members = groups.indices[order]
        # A node with many links shares less through each of them.
        strength = np.sqrt(groups.data[order] / np.diff(self.links.indptr)[members])
        reach = int(np.clip(ENTRIES // max(len(members), 1), 1, RING))
        ends, weights = [], []
        for step in range(1, reach + 1):
            own = np.flatnonzero(size >= 2 * step)
            other = start[own] + (own - start[own] + step) % size[own]
            ends.append(np.stack([members[own], members[other]]))
            weights.append(strength[own] * strength[other] / np.minimum(size[own] - 1, 2 * reach))
        shape = (self.links.shape[0],) * 2
        onward = sp.csr_array((np.concatenate(weights), tuple(np.hstack(ends))), shape, np.float32)
        return onward + onward.T


def paths(label: str, sizes: Mapping[str, int], relations: Sequence[Relation]) -> list[RelationPath]:
    """Every relation of the labelled kind, and then the shortest longer paths up to MOST_PATHS in all."""
    first = [
        RelationPath(
            (relation.name,), relation.kinds[1 - side], relation.matrix(sizes, side), relation.is_inner
        )
        for relation, side in _leaving(label, relations)
    ]
    first = [path for path in first if path.links.nnz]
    longer = _longer(label, sizes, relations, [path for path in first if not path.direct])
    return first + list(islice(longer, max(MOST_PATHS - len(first), 0)))


def _longer(
    label: str, sizes: Mapping[str, int], relations: Sequence[Relation], ways: list[RelationPath]
) -> Iterator[RelationPath]:
    for way in ways:  # grows as it is read, so shorter paths come first
        for relation, side in _leaving(way.end, relations):
            end = relation.kinds[1 - side]
            # Back to the labelled kind, two relations give one path from either end.
            if relation.name in way.relations or (end == label and relation.name < way.relations[0]):
                continue
            links = _followed(way.links, relation.matrix(sizes, side))
            if end == label:
                entries = links.tocoo()
                links = edge_matrix(np.array(entries.coords), entries.data, sizes[label])
            if links.nnz:
                yield (path := RelationPath((*way.relations, relation.name), end, links, end == label))
                if end != label and len(path.relations) < MOST_STEPS:
                    ways.append(path)


def _leaving(kind: str, relations: Sequence[Relation]) -> list[tuple[Relation, int]]:
    """The relations that touch a kind, and the side at which they do."""
    return [(each, each.kinds.index(kind)) for each in relations if kind in each.kinds]


def _followed(first: Sparse, second: Sparse) -> Sparse:
    """The product, with each middle node's weight shared among its onward links.

    Where that would be too large, each link of `first` is followed along one of them at random.
    """
    onward = np.diff(second.indptr)
    if onward[first.indices].sum() <= max(ENTRIES, 2 * first.nnz):
        return sp.csr_array(first @ row_means(second))
    entries = first.tocoo()
    going = onward[entries.col] > 0
    middle = entries.col[going]
    chosen = second.indptr[middle] + np.random.default_rng(0).integers(onward[middle])
    places = entries.row[going], second.indices[chosen]
    return sp.csr_array((entries.data[going], places), (first.shape[0], second.shape[1]))
