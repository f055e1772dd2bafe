"""Rows that are new to a graph."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Sparse
from whichnode.graph.graph import Graph
from whichnode.graph.ids import Ids
from whichnode.graph.kinds import Features, Kind, shapes_of
from whichnode.graph.relations import Relation, count_pairs
from whichnode.graph.splitting import edges_at
from whichnode.graph.stacking import Chained, stacked


@dataclass(frozen=True, eq=False)
class Addition:
    """
    Attributes:
        kinds: The new nodes of each of the graph's kinds, with its groups of features and its columns.
        relations: The new edges of each of its relations, of which a plain graph counts as having one.
            Among their ends, the new nodes follow the old.
    """

    kinds: Sequence[Kind]
    relations: Sequence[Relation]

    @classmethod
    def empty(cls, graph: Graph) -> "Addition":
        none, label = np.empty(0, int), graph.kind.name
        kinds = [
            Kind(
                kind.name,
                Ids([]),
                {
                    name: Features(sp.csr_array((0, width), dtype=np.float32))
                    for name, (_, width) in shapes_of(kind.features).items()
                },
                dict.fromkeys(kind.columns, ()),
            )
            for kind in graph.kinds.values()
        ]
        if graph.is_plain:
            return cls(kinds, [Relation("edges", label, label, np.empty((2, 0), np.int32), directed=False)])
        relations = (replace(each, columns={}) for each in graph.relations)
        return cls(
            kinds,
            [
                replace(edges_at(bare, none), columns=dict.fromkeys(whole.columns, ()))
                for bare, whole in zip(relations, graph.relations, strict=True)
            ],
        )

    @classmethod
    def of(cls, parts: Sequence["Addition"]) -> "Addition":
        """Several that came one after the other, as one."""
        if len(parts) == 1:
            return parts[0]
        return cls(
            [_joined_kinds(each) for each in zip(*(part.kinds for part in parts), strict=True)],
            [joined_edges(each) for each in zip(*(part.relations for part in parts), strict=True)],
        )

    @cached_property
    def ids(self) -> Ids:
        """Of the kind that gets labels."""
        return self.kinds[0].ids

    def new_pairs(self, graph: Graph) -> int:
        """By how many it raises the graph's `n_edges`."""
        sizes = {kind.name: len(graph.kinds[kind.name]) + len(kind) for kind in self.kinds}
        touched = {name: np.zeros(size, bool) for name, size in sizes.items()}
        for each in self.relations:
            inside = np.all(
                [ends < len(graph.kinds[kind]) for kind, ends in zip(each.kinds, each.ends, strict=True)],
                axis=0,
            )
            for kind, ends in zip(each.kinds, each.ends, strict=True):
                touched[kind][ends[inside]] = True
        if graph.is_plain:
            nodes = np.flatnonzero(touched[graph.kind.name])
            edges: Sparse = graph.links[nodes].tocoo()
            old = [replace(self.relations[0], ends=np.array([nodes[edges.row], edges.col]), weights=None)]
        else:
            old = [
                edges_at(replace(each, columns={}), touched[each.source][each.ends[0]])
                for each in graph.relations
            ]
        return count_pairs([*old, *self.relations]) - count_pairs(old)


def joined_edges(parts: Sequence[Relation]) -> Relation:
    """Edges of one relation. Those without a weight weigh one."""
    first = parts[0]
    weights = (np.ones(len(part), np.float32) if part.weights is None else part.weights for part in parts)
    return replace(
        first,
        ends=np.hstack([part.ends for part in parts]),
        weights=None if all(part.weights is None for part in parts) else np.concatenate([*weights]),
        values={name: np.concatenate([part.values[name] for part in parts]) for name in first.values},
        columns={name: Chained(*(part.columns[name] for part in parts)) for name in first.columns},
    )


def _joined_kinds(parts: Sequence[Kind]) -> Kind:
    filled = [part for part in parts if len(part)] or parts[:1]
    return Kind(
        parts[0].name,
        Ids([node for part in filled for node in part.ids]),
        {
            name: Features(stacked([part.features[name].matrix for part in filled]))
            for name in parts[0].features
        },
        {name: Chained(*(part.columns[name] for part in filled)) for name in parts[0].columns},
    )
