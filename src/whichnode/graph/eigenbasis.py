"""The smoothest eigenvectors of the normalised Laplacian I − Â, found one component at a time.

Every component adds a zero eigenvalue. Lanczos solvers miss such repeats without saying so, and a few hundred
tiny components would fill the whole basis. So components are solved apart, by a block method.
"""

from dataclasses import dataclass

import numpy as np

from whichnode.arrays import Array, Sparse, scaled
from whichnode.graph.blocks import workers_for
from whichnode.graph.diffusion import Diffusion
from whichnode.graph.eigensolver import leading_pairs
from whichnode.graph.graph import Graph
from whichnode.graph.operators import normalised_adjacency
from whichnode.notices import notify

DENSE_NODES = 600
TOLERANCE = 1e-4  # on ‖Lv − λv‖
WORK = 2e10  # multiplications in sparse products, after which the best vectors so far will do
PRODUCTS = 12, 600  # the fewest and the most that WORK may come to


@dataclass(frozen=True)
class Eigenbasis:
    """Ascending `values` (m) and orthonormal float32 `vectors` (n × m)."""

    values: Array
    vectors: Array


def eigenbasis(graph: Graph, size: int, *, by_size: bool = True) -> Eigenbasis:
    """`size` eigenpairs of I − Â, or all of them in a smaller graph.

    With `by_size`, components share the pairs in proportion to their nodes, and each gives its smallest.
    Without it, they are the smallest of the whole graph.
    """
    key = f"eigenbasis-1-{size}-{'shared' if by_size else 'smallest'}"
    return Eigenbasis(**graph.cache.arrays(key, lambda: _assemble(graph, min(size, graph.n_nodes), by_size)))


def regularised_eigenbasis(graph: Graph, size: int) -> Eigenbasis:
    """The smallest pairs of I − (D + τ)^-½ A (D + τ)^-½, τ being the mean degree (Qin and Rohe 2013).

    τ keeps the vectors from gathering on small components and dangling trees, so they make better features.
    """

    def solve() -> dict[str, Array]:
        root = np.sqrt(graph.degrees + (graph.degrees.mean() or 1))
        values, vectors = _smallest(scaled(graph.adjacency, 1 / root, 1 / root), size, root)
        return {"values": values, "vectors": np.ascontiguousarray(vectors, np.float32)}

    return Eigenbasis(**graph.cache.arrays(f"eigenbasis-1-{size}-regularised", solve))


def _assemble(graph: Graph, size: int, by_size: bool) -> dict[str, Array]:
    hat = normalised_adjacency(graph)
    counts = np.bincount(graph.components)
    largest = np.argsort(-counts, kind="stable")[:size]
    counts = counts[largest]
    shares = _apportion(counts, size) if by_size else np.minimum(counts, size - len(counts) + 1)
    pairs = []
    for component, share in zip(largest[shares > 0], shares[shares > 0], strict=True):
        nodes = np.flatnonzero(graph.components == component)
        null = np.sqrt(graph.degrees[nodes] + 1)
        values, vectors = np.zeros(1), (null / np.linalg.norm(null))[:, None]
        if share > 1:
            values, vectors = _smallest(_within(hat, nodes), int(share), null)
            values[0] = 0
        pairs += [(value, nodes, vector) for value, vector in zip(values, vectors.T, strict=True)]
    pairs = sorted(pairs, key=lambda pair: pair[0])[:size]
    columns = np.zeros((size, graph.n_nodes), np.float32)
    for column, (_, nodes, vector) in zip(columns, pairs, strict=True):
        column[nodes] = vector
    return {"values": np.array([pair[0] for pair in pairs]), "vectors": np.ascontiguousarray(columns.T)}


def _apportion(counts: Array, seats: int) -> Array:
    """D'Hondt's rule: each seat goes to the component that would then have the most nodes a seat."""
    quotients = counts[:, None] / np.arange(1, seats + 1)
    winners = np.argsort(-quotients, axis=None, kind="stable")[:seats] // seats
    return np.bincount(winners, minlength=len(counts))


def _within(hat: Sparse, nodes: Array) -> Sparse:
    """The block of one component. Its rows hold no other columns, so those need only new numbers."""
    if len(nodes) == hat.shape[0]:
        return hat
    rows, rank = hat[nodes], np.empty(hat.shape[0], hat.indices.dtype)
    rank[nodes] = np.arange(len(nodes))
    return type(rows)((rows.data, rank[rows.indices], rows.indptr), shape=(len(nodes), len(nodes)))


def _smallest(hat: Sparse, size: int, first: Array) -> tuple[Array, Array]:
    """The smallest pairs of I − hat, whose eigenvalues lie from 0 to 2, given a guess at the first vector."""
    if len(first) <= max(DENSE_NODES, 3 * size):
        values, vectors = np.linalg.eigh(np.eye(len(first)) - hat.toarray())
    else:
        values, vectors = _iterated(hat, size, first)
    return values[:size].clip(min=0), vectors[:, :size]


def _iterated(hat: Sparse, size: int, first: Array) -> tuple[Array, Array]:
    width = size + max(size // 4, 8)
    block = np.random.default_rng(0).standard_normal((len(first), width), np.float32)
    block[:, 0] = first
    products, ones = int(np.clip(WORK / ((hat.nnz + 4 * len(first)) * width), *PRODUCTS)), np.ones(len(first))
    with workers_for(len(first), entries=hat.nnz) as workers:
        operator = Diffusion(workers, hat, ones, ones)
        pairs = leading_pairs(
            operator, block, products=products, damped=(-1, 0.3), wanted=size, tolerance=TOLERANCE
        )
    if (error := pairs.errors[:size].max()) >= TOLERANCE:
        notify(
            f"The search for {size} eigenvectors of {len(first):,} nodes stopped at its limit of work, with "
            f"an error of {error:.1g} where the aim is {TOLERANCE:g}. Methods that use them are approximate."
        )
    return 1 - pairs.values, pairs.vectors[:]
