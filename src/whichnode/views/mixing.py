"""The paths of a graph, mixed into one graph on the labelled kind. It reads no label.

A relation that follows the classes links nodes that are alike in other ways too: in their features, in the
other relations, or in further links of their own. One that does so no more than chance is muted.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Matrix, Sparse, sample_of
from whichnode.graph import Graph
from whichnode.graph.paths import RelationPath
from whichnode.views.embedding import Embedding

PAIRS = 10_000  # edges that stand for a path
CHANCE, BEYOND_CHANCE = 2.5, 4.5  # standard errors
MUTED = 0.01
LONGEST_ROW = 1_000

Likeness: TypeAlias = Callable[[Array, Array], Array]


class Mixture:
    """
    Attributes:
        gains: What each of the graph's paths is multiplied by.
        links: The sum of their projections; in a plain graph, the adjacency.
        shares: How much of that each relation makes up.
    """

    def __init__(self, graph: Graph) -> None:
        paths = graph.paths
        signs = list(_agreements(graph)) if len(paths) > 1 else [0.0] * len(paths)
        gains = np.interp(signs, [CHANCE, BEYOND_CHANCE], [MUTED, 1])
        self.gains: list[float] = (gains / gains.max(initial=MUTED)).tolist()
        parts = [path.projection * np.float32(gain) for path, gain in zip(paths, self.gains, strict=True)]
        self.links: Sparse = sum(parts[1:], parts[0]) if parts else graph.adjacency
        self.shares: dict[str, float] = defaultdict(float)
        for path, part in zip(paths, parts, strict=True):
            for relation, share in path.shares.items():
                self.shares[relation] += share * float(part.sum() / (self.links.sum() or 1))


def _agreements(graph: Graph) -> Iterator[float]:
    by_features = [_by_features(*group) for group in graph.kind.features.values()]
    for path in graph.paths:
        # Paths through one relation agree by construction.
        others = [other for other in graph.paths if not {*other.relations} & {*path.relations}]
        yield _agreement(path, by_features + [partial(_by_links, other.links) for other in others])


def _agreement(path: RelationPath, likenesses: list[Likeness]) -> float:
    """By how many standard errors linked nodes are more alike, or less, than those nodes paired at random."""
    edges, rng = sp.triu(path.projection, format="coo"), np.random.default_rng(0)
    if not edges.nnz:
        return 0
    drawn = np.argpartition(rng.exponential(size=edges.nnz) / edges.data, min(PAIRS, edges.nnz) - 1)[:PAIRS]
    left, right = edges.row[drawn], edges.col[drawn]
    turned = rng.random(len(drawn)) < 0.5  # or the first end would always be the earlier node
    left, right = np.where(turned, right, left), np.where(turned, left, right)
    shuffled = rng.permutation(right)
    strangers = np.where(shuffled == left, right, shuffled)
    gaps = [abs(_gap(alike(left, right), alike(left, strangers))) for alike in likenesses]
    further = _by_links(path.links, left, right, beyond=0 if path.direct else 1)
    return max([*gaps, _gap(further, _by_links(path.links, left, strangers))])


def _gap(linked: Array, unlinked: Array) -> float:
    error = np.sqrt((linked.var() + unlinked.var()) / len(linked) + 1e-12)
    return float((linked.mean() - unlinked.mean()) / error)


def _by_features(matrix: Matrix, ready: bool) -> Likeness:
    embed = Embedding.fit(matrix[sample_of(matrix.shape[0], PAIRS)], ready)
    return lambda left, right: np.einsum("ij,ij->i", embed(matrix[left]), embed(matrix[right]))


def _by_links(links: Sparse, left: Array, right: Array, beyond: int = 0) -> Array:
    """Whether each pair shares more than so many links. A hub counts as sharing none."""
    sizes = np.diff(links.indptr)
    small = np.flatnonzero(np.maximum(sizes[left], sizes[right]) <= LONGEST_ROW)
    shared = np.zeros(len(left))
    shared[small] = np.diff(links[left[small]].multiply(links[right[small]]).tocsr().indptr) > beyond
    return shared
