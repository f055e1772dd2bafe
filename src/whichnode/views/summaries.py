"""A node's edges in one relation, summed up: how many, how large, and when, for each direction."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from whichnode.arrays import Array
from whichnode.graph import Relation
from whichnode.graph.newcomers import Newcomers
from whichnode.graph.relations import incidence
from whichnode.graph.scaling import Standard
from whichnode.views.base import Aspect, Block, Context
from whichnode.views.columns import embedded
from whichnode.views.embedding import Embedding, Steps


class Summaries:
    """Values that someone recorded are likely to matter. Bare counts are so only if the labels say it."""

    def __init__(self, context: Context, relation: Relation, weight: float) -> None:
        self._relation, source, shares = relation, f"summary of {relation.name}", {relation.name: 1.0}
        self.blocks = [Block("own", source, "edges", 96 if relation.values else 16, 0.25, weight, shares)]
        if context.links.nnz and relation.values:
            self.blocks.append(Block("near", source, "edges", 32, 0.5, 0.05 * weight, shares))

    def fit(self, context: Context) -> Iterator[Aspect]:
        table = summaries(self._relation, context.graph.kind.name, context.graph.n_nodes)
        embed = Embedding.after(Steps(Standard.fit(table[context.sample])), table[context.sample])
        own = embedded(context.workers, embed, table)
        yield Aspect(own, embed)
        yield Aspect(context.from_neighbours(own))


def summaries(relation: Relation, kind: str, size: int) -> Array:
    """One row a node of the kind, with NaN where it has no value to sum up.

    For each direction: the edges and the distinct partners; then the total, mean, least and most of each
    amount, and the first and the span of each time.
    """
    columns = []
    for side in relation.sides(kind):
        distinct = incidence(side.nodes, side.partners, None, (size, int(side.partners.max(initial=0)) + 1))
        columns += [np.bincount(side.nodes, minlength=size), np.diff(distinct.indptr)]
        for name, values in relation.values.items():
            columns += _of_values(side.nodes, side.of(values), size, name in relation.times)
    return np.column_stack(columns)


def summaries_of(newcomers: Newcomers, number: int) -> Array:
    """The same for a few nodes, from their own edges in the relation of this number."""
    edges, kind = newcomers.edges(number), newcomers.graph.kind.name
    named, ends = np.unique(np.append(newcomers.nodes, edges.ends), return_inverse=True)
    table = summaries(replace(edges, ends=ends[len(newcomers) :].reshape(2, -1)), kind, len(named))
    return np.asarray(table[ends[: len(newcomers)]])


def _of_values(nodes: Array, values: Array, size: int, are_times: bool) -> list[Array]:
    known = np.isfinite(values)
    nodes, values = nodes[known], values[known].astype(float)
    count = np.bincount(nodes, minlength=size)
    least, most = np.where(count, np.inf, np.nan), np.where(count, -np.inf, np.nan)
    np.minimum.at(least, nodes, values)
    np.maximum.at(most, nodes, values)
    if are_times:
        return [least, most - least]
    total = np.bincount(nodes, values, size)
    return [total, total / np.where(count, count, np.nan), least, most]
