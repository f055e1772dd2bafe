"""The principal axes of a matrix, dense or sparse."""

import numpy as np

from whichnode.arrays import Array, Matrix

SPARE = 32  # further axes that are carried along, so that the wanted ones settle sooner


def principal_axes(rows: Matrix, count: int, centre: Array | None = None, passes: int = 5) -> Array:
    """Up to `count` leading directions of rows − centre, which is never formed."""
    width = rows.shape[1]
    centre = np.zeros(width, np.float32) if centre is None else centre
    axes = np.random.default_rng(0).standard_normal((width, min(count + SPARE, width)), np.float32)
    for _ in range(passes):
        scores = rows @ axes - centre @ axes
        axes = rows.T @ scores - np.outer(centre, scores.sum(axis=0))
        energy, rotation = np.linalg.eigh(axes.T.astype(float) @ axes)
        kept = energy > 1e-12 * energy[-1]
        axes = axes @ (rotation * np.where(kept, energy, np.inf) ** -0.5).astype(np.float32)
    return np.ascontiguousarray(axes[:, : -count - 1 : -1])
