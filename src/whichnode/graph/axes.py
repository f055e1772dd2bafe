"""The principal axes of a matrix, dense or sparse."""

import numpy as np

from whichnode.arrays import Array, Matrix

SPARE = 32  # further axes that are carried along, so that the wanted ones settle sooner


def principal_axes(rows: Matrix, count: int, centre: Array | None = None, passes: int = 5) -> Array:
    """Up to `count` leading directions of rows − centre, which is never formed."""
    width = rows.shape[1]
    centre = np.zeros(width, np.float32) if centre is None else centre
    axes = random_axes(width, count)
    for _ in range(passes):
        scores = rows @ axes - centre @ axes
        axes = rows.T @ scores - np.outer(centre, scores.sum(axis=0))
        axes = axes @ whitening(axes.T.astype(float) @ axes)
    return np.ascontiguousarray(axes[:, : -count - 1 : -1])


def random_axes(width: int, count: int) -> Array:
    return np.random.default_rng(0).standard_normal((width, min(count + SPARE, width)), np.float32)


def whitening(gram: Array) -> Array:
    """Makes columns with this Gram matrix orthonormal, with the strongest direction last."""
    energy, rotation = np.linalg.eigh(gram)
    kept = energy > 1e-12 * energy[-1]
    return np.asarray(rotation * np.where(kept, energy, np.inf) ** -0.5, np.float32)
