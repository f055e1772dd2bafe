"""One linear score for every node of a large graph, in a fraction of the time that its whole basis takes."""

import numpy as np

from whichnode.arrays import Array, row_blocks, sample_of
from whichnode.graph import Graph
from whichnode.graph.blocks import workers_for
from whichnode.views.basis import VERSION, Basis, default_basis
from whichnode.views.cutting import BYTE

WIDTH = 96
LARGE = 150_000  # nodes, from which the basis is read through its sketch
REFINED = 0.03  # the share of the nodes, the best by the sketch, that get their exact score


def times(graph: Graph, vector: Array) -> Array:
    """The basis's codes · vector. On a large graph only the highest values are exact."""
    codes = (basis := default_basis(graph)).codes
    if graph.base is not graph:
        scores = np.pad(times(graph.base, vector), (0, graph.n_nodes - graph.base.n_nodes))
        scores[codes.nodes] = _product(codes.rows, vector)
        return scores
    if len(codes) < LARGE:
        return _product(codes, vector)
    sketch = graph.cache.arrays(f"sketch-{VERSION}", lambda: _sketch(graph, basis))
    scores = _product(sketch["codes"], vector @ sketch["back"]) + vector @ sketch["centre"]
    best = np.flatnonzero(scores >= np.quantile(scores[:: len(scores) // 20_000 + 1], 1 - REFINED))
    for block in row_blocks(len(best)):
        scores[best[block]] = _product(codes[best[block]], vector)
    return np.asarray(scores)


def _product(codes: Array, vector: Array) -> Array:
    scores = np.empty(len(codes), np.float32)
    for block in row_blocks(len(codes), 2**17 // codes.shape[1]):  # they stay in the processor's cache
        np.matmul(codes[block].astype(np.float32), vector, out=scores[block])
    return scores


def _sketch(graph: Graph, basis: Basis) -> dict[str, Array]:
    """The leading axes as bytes, with codes ≈ centre + sketch · backᵀ.

    The blocks count by the root of their prior weights, since the answers may favour any of them.
    """
    scales = basis.scales(np.exp(basis.prior[0] / 2))
    sample = basis.codes[sample_of(graph.n_nodes)].astype(np.float32)
    centre = sample.mean(axis=0)
    sample = (sample - centre) * scales
    axes = np.linalg.eigh(sample.T @ sample)[1][:, -WIDTH:]
    steps = 1.5 * np.abs(sample @ axes).max(axis=0) / BYTE + 1e-12
    whole, forth = basis.codes, axes * scales[:, None] / steps

    def sketched(block: slice) -> Array:
        return np.asarray(np.rint((whole[block] - centre) @ forth).clip(-BYTE, BYTE))

    with workers_for(graph.n_nodes, graph.cache.folder) as workers:
        codes = workers.fill(workers.empty(axes.shape[1], np.int8), sketched)
    return {"codes": codes, "centre": centre, "back": axes * steps / scales[:, None]}
