"""Where each node lies in the graph, and what role it plays there, from the edges alone."""

from collections.abc import Iterator

import numpy as np

from whichnode.arrays import Array, Sparse, row_blocks
from whichnode.graph.diffusion import Diffusion
from whichnode.graph.eigensolver import leading_pairs, rayleigh_ritz
from whichnode.views.base import Aspect, Block, Context

WIDTH = 128
CELLS = 600
CUT = -0.2
# A dense graph's communities take many products to tell apart. They get all that so much work allows.
PRODUCTS, ENTRIES = (6, 14), 12_000_000
STEPS, RESTART = 3, 0.1
SLACK = 0.6  # of the mean degree, added to every degree so that small components don't take the eigenvectors


class Structure:
    def __init__(self, context: Context) -> None:
        self.blocks = [
            Block("communities", "edges", "edges", 128, 0.2, 0.06, context.mixture.shares),
            Block("regions", "edges", "edges", 32, 0.0, 0.05, context.mixture.shares),
            Block("roles", "edges", "edges", 12, 0.0, 0.025, context.mixture.shares),
        ]

    def fit(self, context: Context) -> Iterator[Aspect]:
        rows = communities(context)
        rows = context.hop.run(rows, STEPS, RESTART)
        yield Aspect(rows.__getitem__)
        slow = slowest_first(context.hop, rows)
        yield Aspect(lambda nodes: rows[nodes] @ slow)
        yield Aspect(roles(context.links, context.degrees, context.loop).__getitem__)


def communities(context: Context) -> Array:
    """Near-leading eigenvectors of (D + τ)^-½ A (D + τ)^-½, each scaled by its squared eigenvalue.

    A dense solve on a graph of cells gives the slow eigenvectors, which products alone would take thousands
    of steps to find on a long graph. A few products on the whole graph then sharpen the cells' borders.
    """
    workers, adjacency, degrees = context.workers, context.links, context.degrees
    cell = cells(adjacency, np.random.default_rng(0))
    root = (degrees + SLACK * degrees.mean()) ** -0.5
    coarse = _coarse_vectors(adjacency, cell, root**-2)
    lift = (degrees * root).astype(np.float32)[:, None]
    start = workers.fill(workers.empty(coarse.shape[1]), lambda block: coarse[cell[block]] * lift[block])
    operator = Diffusion(workers, adjacency, root, root, 0 * root)
    products = int(np.clip(ENTRIES // adjacency.nnz, *PRODUCTS))
    values, vectors, _ = leading_pairs(operator, start, products=products, cut=CUT, wanted=WIDTH)
    scales = (np.maximum(values, 0.05) ** 2).astype(np.float32)
    return workers.fill(vectors, lambda block: vectors[block] * scales)


def slowest_first(hop: Diffusion, vectors: Array) -> Array:
    """Turns the vectors to eigenvectors of the Laplacian I − Â, each divided by its eigenvalue.

    The fourth eigenvalue is added to all, so the weights suit a long graph as well as a small world.
    """
    values, rotation, _ = rayleigh_ritz(hop, vectors)
    roughness = np.maximum(1 - values, 1e-7)
    roughness += roughness[:4][-1]
    return np.asarray(rotation * (roughness[0] / roughness) * len(vectors) ** 0.5, np.float32)


def cells(adjacency: Sparse, rng: np.random.Generator) -> Array:
    """For each node the number of the nearest of CELLS random nodes, in hops; −1 if it reaches none."""
    linked = np.flatnonzero(np.diff(adjacency.indptr))
    cell = np.full(adjacency.shape[0], -1, np.int32)
    frontier = rng.choice(linked, min(CELLS, len(linked)), replace=False)
    cell[frontier] = np.arange(len(frontier))
    waiting = len(linked) - len(frontier)
    while waiting and len(frontier):
        reached = []
        for block in row_blocks(len(frontier)):
            edges = adjacency[frontier[block]]
            free = cell[edges.indices] < 0
            cell[edges.indices[free]] = cell[frontier[block]].repeat(np.diff(edges.indptr))[free]
            reached.append(np.unique(edges.indices[free]))
            waiting -= len(reached[-1])
            if not waiting:
                break
        frontier = np.concatenate(reached)
    return cell


def _coarse_vectors(adjacency: Sparse, cell: Array, mass: Array) -> Array:
    """One row a cell, and a last row of zeros for the nodes that have none."""
    size = int(cell.max()) + 2
    cell = cell % size
    weights = np.zeros(size * size)
    for block in row_blocks(len(cell)):
        edges = adjacency[block]
        pairs = (cell[block] * size).repeat(np.diff(edges.indptr)) + cell[edges.indices]
        weights += np.bincount(pairs, edges.data, size * size)
    root = np.bincount(cell, mass, size)[:-1] ** -0.5
    vectors = np.linalg.eigh(weights.reshape(size, size)[:-1, :-1] * root * root[:, None])[1][:, -WIDTH:]
    return np.vstack([vectors * root[:, None], np.zeros(vectors.shape[1])]).astype(np.float32)


def roles(adjacency: Sparse, degrees: Array, unit: float) -> Array:
    """Soft bins of the number of walks of one step from each node, and of two, on a log scale."""
    walks = np.log1p([degrees / unit, adjacency @ (degrees / unit**2).astype(np.float32)], dtype=np.float32).T
    levels = (walks - walks.mean(axis=0, dtype=float)) / np.maximum(walks.std(axis=0, dtype=float), 0.05)
    bins = np.exp(-np.square(levels.astype(np.float32)[:, :, None] - np.linspace(-2, 2, 7, dtype=np.float32)))
    return np.asarray(bins.reshape(len(degrees), -1))
