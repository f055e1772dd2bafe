"""Where each node lies in the graph, and what role it plays there, from the edges alone."""

from collections.abc import Iterator

import numpy as np

from whichnode.arrays import Array, Rows, Sparse, sample_of
from whichnode.graph.blocks import Turned, Workers
from whichnode.graph.diffusion import Diffusion
from whichnode.graph.eigensolver import leading_pairs, rayleigh_ritz
from whichnode.views.base import Aspect, Block, Context

WIDTH = 128
CELLS = 600
CUTS = -0.2, 0.25
# A dense graph's communities take many products to tell apart. They get all that so much work allows.
PRODUCTS, ENTRIES = (6, 14), 12_000_000
STEPS, RESTART = 3, 0.1
SLACK = 0.6  # of the mean degree, added to every degree so that small components don't take the eigenvectors
LEVELS = np.linspace(-2, 2, 7, dtype=np.float32)  # in standard deviations


class Structure:
    def __init__(self, context: Context) -> None:
        self.blocks = [
            Block("communities", "edges", "edges", 128, 0.2, 0.06, context.mixture.shares),
            Block("regions", "edges", "edges", 32, 0.0, 0.05, context.mixture.shares),
            Block("roles", "edges", "edges", 12, 0.0, 0.025, context.mixture.shares),
        ]

    def fit(self, context: Context) -> Iterator[Aspect]:
        rows = context.hop.run(communities(context), STEPS, RESTART)
        yield Aspect(rows)
        yield Aspect(Turned(rows, slowest_first(context.hop, rows)))
        del rows
        yield Aspect(roles(context))


def communities(context: Context) -> Rows:
    """Near-leading eigenvectors of (D + τ)^-½ A (D + τ)^-½, each scaled by its squared eigenvalue.

    A dense solve on a graph of cells gives the slow eigenvectors, which products alone would take thousands
    of steps to find on a long graph. A few products on the whole graph then sharpen the cells' borders.
    """
    workers, adjacency, degrees = context.workers, context.links, context.degrees
    cell = cells(workers, adjacency, np.random.default_rng(0))
    root = (degrees + SLACK * degrees.mean()) ** -0.5
    coarse = _coarse_vectors(workers, adjacency, cell, root**-2)
    lift = (degrees * root).astype(np.float32)[:, None]
    values, vectors, _ = leading_pairs(
        Diffusion(workers, adjacency, root, root),
        workers.rows(coarse.shape[1], lambda block: coarse[cell[block]] * lift[block]),
        products=int(np.clip(ENTRIES // adjacency.nnz, *PRODUCTS)),
        damped=_noise(context, root),
        wanted=WIDTH,
    )
    scales = (np.maximum(values, 0.05) ** 2).astype(np.float32)
    return workers.rows(len(scales), lambda block: vectors[block] * scales)


def _noise(context: Context, root: Array) -> tuple[float, float]:
    """The eigenvalues to damp. Random edges give some up to twice the length of a usual row, either way.

    In a large graph those are nearly all, and a filter that spared them would leave the classes hidden.
    """
    linked = np.flatnonzero(context.degrees)
    nodes = linked[sample_of(len(linked), 2_000)]
    squares = root[nodes] ** 2 * (context.links[nodes].astype(float).power(2) @ root**2)
    edge = max(2 * float(np.sqrt(squares.mean())), 0.02)
    unwanted = np.clip(1 - 2 * WIDTH / len(linked), -1, 0.85)  # a small graph has few to spare
    return max(-2 * edge, -1), float(np.clip(unwanted * edge, *CUTS))


def slowest_first(hop: Diffusion, vectors: Rows) -> Array:
    """Turns the vectors to eigenvectors of the Laplacian I − Â, each divided by its eigenvalue.

    The fourth eigenvalue is added to all, so the weights suit a long graph as well as a small world.
    """
    values, rotation, _ = rayleigh_ritz(hop, vectors)
    roughness = np.maximum(1 - values, 1e-7)
    roughness += roughness[:4][-1]
    return np.asarray(rotation * (roughness[0] / roughness) * vectors.shape[0] ** 0.5, np.float32)


def cells(workers: Workers, adjacency: Sparse, rng: np.random.Generator) -> Array:
    """For each node the number of the nearest of CELLS random nodes, in hops; −1 if it reaches none."""

    def onward(nodes: Array) -> tuple[Array, Array]:
        edges = adjacency[nodes]
        free = cell[edges.indices] < 0
        return edges.indices[free], cell[nodes].repeat(np.diff(edges.indptr))[free]

    linked = np.flatnonzero(np.diff(adjacency.indptr))
    cell = np.full(adjacency.shape[0], -1, np.int32)
    frontier = rng.choice(linked, min(CELLS, len(linked)), replace=False)
    cell[frontier] = np.arange(len(frontier))
    taken, waiting = cell.copy(), len(linked) - len(frontier)
    while waiting and len(frontier):
        reached = []
        for nodes, their_cells in workers.among(frontier, onward):
            reached.append(nodes[taken[nodes] < 0])
            taken[nodes] = their_cells
        frontier = np.sort(np.concatenate(reached))
        frontier = frontier[np.diff(frontier, prepend=-1) > 0]
        cell[frontier] = taken[frontier]
        waiting -= len(frontier)
    return cell


def _coarse_vectors(workers: Workers, adjacency: Sparse, cell: Array, mass: Array) -> Array:
    """One row a cell, and a last row of zeros for the nodes that have none."""

    def between_cells(span: slice) -> Array:
        edges = adjacency[span]
        pairs = (cell[span] * size).repeat(np.diff(edges.indptr)) + cell[edges.indices]
        return np.bincount(pairs, edges.data, size * size)

    size = int(cell.max()) + 2
    cell = cell % size
    weights = np.asarray(sum(workers.executor.map(between_cells, workers.spans)))
    root = np.bincount(cell, mass, size)[:-1] ** -0.5
    vectors = np.linalg.eigh(weights.reshape(size, size)[:-1, :-1] * root * root[:, None])[1][:, -WIDTH:]
    return np.vstack([vectors * root[:, None], np.zeros(vectors.shape[1])]).astype(np.float32)


def roles(context: Context) -> Rows:
    """Soft bins of the number of walks of one step from each node, and of two, on a log scale."""
    steps, unit = context.degrees / context.loop, context.loop
    walks = np.log1p([steps, context.summed_around((steps / unit).astype(np.float32))], dtype=np.float32).T
    levels = (walks - walks.mean(axis=0, dtype=float)) / np.maximum(walks.std(axis=0, dtype=float), 0.05)
    levels = levels.astype(np.float32)[:, :, None]
    return context.workers.rows(
        2 * len(LEVELS),
        lambda block: np.exp(-np.square(levels[block] - LEVELS)).reshape(-1, 2 * len(LEVELS)),
        np.float32,
    )
