"""How new nodes compare with the old by their own columns: which are nearest, and whether they are alike."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from whichnode.arrays import Array, row_blocks, sample_of, squared_norms
from whichnode.graph import Graph
from whichnode.graph.addition import Addition
from whichnode.graph.newcomers import Newcomers
from whichnode.views.basis import default_basis
from whichnode.views.cutting import BYTE

SAMPLE = 4_000
SHIFT = 0.1  # of the old rows' variance: a squared distance between the means that is worth a word
SURE = 5  # standard errors beyond that


def with_similar(graph: Graph, addition: Addition, count: int) -> Addition:
    """With each new node linked to so many old ones, the nearest by their features."""
    from whichnode.views.folding import fold

    basis, own = default_basis(graph), fold(graph).own
    nodes = graph.n_nodes + np.arange(len(addition.ids))
    scales = basis.scales(np.exp(basis.prior[0]))[:-1][own]

    def points() -> Array:
        return np.vstack([basis.codes[block][:, :-1][:, own] * scales for block in row_blocks(graph.n_nodes)])

    old, count = graph.cache.get("points", points), min(count, graph.n_nodes)
    new = (fold(graph).own_codes(Newcomers(graph, addition, nodes)) * scales).astype(np.float32)
    nearest = [  # the old rows are all about as long, so the largest product is the shortest distance
        np.argpartition(-new[block] @ old.T, count - 1, axis=1)[:, :count].ravel()
        for block in row_blocks(len(new), 2**24 // len(old) + 1)
    ]
    ends = np.array([nodes.repeat(count), np.concatenate(nearest)], np.int32)
    return replace(addition, relations=[replace(addition.relations[0], ends=ends)])


def unlike(graph: Graph, nodes: Array) -> list[str]:
    """The groups of features, and the relations, in which these added nodes differ from the base's."""
    basis, found, start = default_basis(graph), [], 0
    old = basis.codes[sample_of(graph.base.n_nodes, SAMPLE)] / np.float32(BYTE)
    new = basis.codes[nodes[sample_of(len(nodes), SAMPLE)]] / np.float32(BYTE)
    for (source, aspect), blocks in groupby(basis.blocks, lambda block: (block.source, block.aspect)):
        widths = [block.width for block in blocks]
        last = slice((start := start + sum(widths)) - widths[-1], start)
        if source.startswith("own ") and _differ(old[:, last], new[:, last]):
            found.append(aspect.removeprefix("own "))
    return found


def _differ(old: Array, new: Array) -> bool:
    """Whether the means are further apart than SHIFT, beyond what chance gives samples of these sizes."""
    centred, chance = old - old.mean(axis=0), 1 / len(new) + 1 / len(old)
    variance = squared_norms(centred).mean() + 1e-9
    error = np.sqrt(2) * np.linalg.norm(centred.T @ centred / len(old)) / variance
    shift = np.square(new.mean(axis=0) - old.mean(axis=0)).sum() / variance
    return bool(shift > SHIFT + chance * (1 + SURE * error))
