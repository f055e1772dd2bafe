"""The default basis: several views of each node, side by side."""

import numpy as np

from whichnode.arrays import Array, unit_rows
from whichnode.graph import Graph


def default_basis(graph: Graph) -> Array:
    return graph.cache.arrays("basis-0a", lambda: {"rows": _build(graph)})["rows"]


def _block(rows: Array, width: int, power: float) -> Array:
    for last in (False, True):
        rows = rows - rows.mean(axis=0)
        variances, axes = np.linalg.eigh((rows.T @ rows).astype(float))
        variances, axes = variances[::-1][:width], axes[:, ::-1][:, :width]
        keep = variances > 1e-6
        scale = variances[keep] ** (power / 2) if last else 1
        rows = unit_rows(rows @ (axes[:, keep] * scale).astype(np.float32))
    return rows


def _build(graph: Graph) -> Array:
    import scipy.sparse as sp
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.utils.extmath import randomized_svd

    from whichnode.graph.operators import normalised_adjacency, scaled

    hat = normalised_adjacency(graph)

    def ppr(start: Array) -> Array:
        rows = start
        for _ in range(10):
            rows = 0.9 * (hat @ rows) + 0.1 * start
        return rows

    root = (graph.degrees + graph.degrees.mean() + 1e-9) ** -0.5
    walk = scaled(graph.adjacency, root, root)
    vectors = np.random.default_rng(0).standard_normal((graph.n_nodes, min(144, graph.n_nodes)), np.float32)
    for step in range(16):
        vectors = walk @ vectors + 0.5 * vectors
        vectors = np.linalg.qr(vectors)[0] if step % 4 == 3 else vectors
    values, axes = np.linalg.eigh(vectors.T @ (walk @ vectors))
    blocks = [(ppr(vectors @ axes[:, -128:] * values[-128:] ** 2), 128, 0.0, 0.1 if graph.n_features else 1)]
    if (x := graph.features) is not None:
        if sp.issparse(x) and x.data.min(initial=0) >= 0:
            left, singular, _ = randomized_svd(
                TfidfTransformer().fit_transform(x), 256, n_iter=2, random_state=0
            )
            x = left * singular
        else:
            x = x.toarray() if sp.issparse(x) else x
            x = x / (x.std(axis=0) + 1e-9)
        z = unit_rows(x - x.mean(axis=0)).astype(np.float32)
        blocks += [(ppr(z), 160, 0.5, 0.6), (hat @ z, 160, 0, 0.25), (z, 128, 0.5, 0.05)]
    columns = [_block(rows, width, power) * weight**0.5 for rows, width, power, weight in blocks]
    return np.hstack([*columns, np.full((graph.n_nodes, 1), 0.3)]).astype(np.float32)
