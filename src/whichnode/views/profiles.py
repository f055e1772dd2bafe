"""Which links a node has, in a few columns: its row's direction on the leading axes of all rows."""

import math

import numpy as np

from whichnode.arrays import Array, Rows, Sparse, unit_rows
from whichnode.graph.axes import random_axes, whitening
from whichnode.graph.blocks import Turned, Workers
from whichnode.graph.diffusion import Diffusion

# A random start holds less of each axis the more columns there are, so each doubling takes another pass.
PASSES, COLUMNS = 3, 5_000


def profiles(workers: Workers, matrix: Sparse, width: int) -> Rows:
    rows, theirs = unit_rows(matrix), workers.over(matrix.shape[1])
    ones = [np.ones(size, np.float32) for size in matrix.shape]
    forth, back = Diffusion(workers, rows, *ones), Diffusion(theirs, rows.T.tocsr(), *ones[::-1])
    start = random_axes(theirs.n_rows, width)
    axes = theirs.rows(start.shape[1], start.__getitem__)
    for _ in range(PASSES + int(math.log2(max(theirs.n_rows / COLUMNS, 1)))):
        axes = _orthonormal(theirs, back.step(forth.step(axes)))
    scores = forth.times(axes)
    return workers.rows(
        min(width, axes.shape[1]), lambda block: unit_rows(scores(block)[:, : -width - 1 : -1])
    )


def _orthonormal(workers: Workers, columns: Rows) -> Rows:
    def gram(block: slice) -> Array:
        piece = columns[block].astype(float)
        return np.asarray(piece.T @ piece)

    return Turned(columns, whitening(workers.sum(gram))).kept(workers)
