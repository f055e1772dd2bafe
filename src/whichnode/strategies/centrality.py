"""The most central nodes first: by degree, or by PageRank (Page, Brin, Motwani and Winograd 1999)."""

import numpy as np

from whichnode.arrays import Array
from whichnode.graph import Graph
from whichnode.strategies.base import Round
from whichnode.strategies.parts.picking import best

DAMPING = 0.85


class Degree:
    model = "sgc"

    def select(self, round: Round, size: int) -> Array:
        return best(round, round.graph.degrees[round.pool.nodes], size)


class PageRank:
    model = "sgc"

    def select(self, round: Round, size: int) -> Array:
        return best(round, pagerank(round.graph)[round.pool.nodes], size)


def pagerank(graph: Graph) -> Array:
    """Each node's PageRank. A walk jumps from an isolated node to any node."""

    def iterate() -> dict[str, Array]:
        leaving = DAMPING / np.where(graph.degrees > 0, graph.degrees, np.inf)
        ranks = np.full(graph.n_nodes, 1 / graph.n_nodes)
        for _ in range(100):
            earlier, ranks = ranks, graph.adjacency @ (ranks * leaving).astype(np.float32)
            ranks = ranks + (1 - ranks.sum(dtype=float)) / graph.n_nodes
            if np.abs(ranks - earlier).sum() < 1e-6:
                break
        return {"ranks": ranks}

    return graph.cache.arrays("pagerank-1", iterate)["ranks"]
