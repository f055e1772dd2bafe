"""Repeated products of a scaled sparse matrix with dense rows: the costly step of building a basis."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Rows, Sparse, scaled
from whichnode.graph.blocks import Workers, blocks_of
from whichnode.progress import track


class Diffusion:
    """The operator M = diag(left) · A · diag(right) + diag(stay). Results are kept as its input was."""

    def __init__(
        self, workers: Workers, matrix: Sparse, left: Array, right: Array, stay: Array | None = None
    ) -> None:
        self.workers, self._matrix = workers, matrix
        self._left, self._right = left.astype(np.float32), right.astype(np.float32)
        self._stay = None if stay is None else stay.astype(np.float32)

    def times(
        self, rows: Rows, gain: float = 1, plus: Rows = None, share: float = 0, shift: float = 0
    ) -> Callable[[slice], Array]:
        """Gives the blocks of gain · (M + shift) · rows + share · plus."""
        if self.workers.large:
            from whichnode.graph.packed import product

            added: list[tuple[Rows, Any]] = [(plus, share)] if share else []
            if self._stay is not None or shift:
                added.append((rows, gain * (shift + (0 if self._stay is None else self._stay))))
            return product(self._matrix, gain * self._left, self._right, rows, added)

        def with_scipy(block: slice) -> Array:
            image = parts[block.start] @ rows
            if shift:
                image += shift * rows[block]
            image *= gain
            return np.asarray(np.add(image, share * plus[block], out=image) if share else image)

        parts = self._parts
        return with_scipy

    def step(self, rows: Rows, *terms: Any) -> Rows:
        """All blocks of `times`."""
        return self.workers.rows(rows.shape[1], self.times(rows, *terms), rows.dtype)

    def run(self, rows: Rows, steps: int, restart: float = 0) -> Rows:
        """`steps` rounds of H ← (1 − restart) · M H + restart · rows, from H = rows."""
        current = rows
        for _ in track(range(steps), "Spreading over the edges, step"):
            current = self.step(current, 1 - restart, rows, restart)
        return current

    def chebyshev(self, rows: Rows, floor: float, cut: float, degree: int) -> Rows:
        """The rows times a polynomial in M that is small on eigenvalues from `floor` to `cut` only."""
        earlier, gain, shift = None, 2 / (cut - floor), -(cut + floor) / 2
        for done in track(range(degree), "Spreading over the edges, step"):
            terms = (2 * gain, earlier, -1) if done else (gain, None, 0)
            earlier, rows = rows, self.step(rows, *terms, shift)
        return rows

    @cached_property
    def _parts(self) -> dict[int, Sparse]:
        """The blocks of M, by their first rows."""
        return {block.start: self._part(block) for block in blocks_of(slice(0, self.workers.n_rows))}

    def _part(self, block: slice) -> Sparse:
        edges = scaled(self._matrix[block], self._left[block], self._right)
        if self._stay is None:
            return edges
        return edges + sp.diags_array(self._stay[block], offsets=block.start, shape=edges.shape).tocsr()
