"""Repeated products of a scaled adjacency matrix with dense rows: the costly step of building a basis."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse, scaled
from whichnode.graph.blocks import Workers
from whichnode.progress import track


class Diffusion:
    """The operator M = diag(left) · A · diag(right) + diag(stay), held as blocks of rows."""

    def __init__(self, workers: Workers, adjacency: Sparse, left: Array, right: Array, stay: Array) -> None:
        right = right.astype(np.float32)

        def part(block: slice) -> Sparse:
            edges = scaled(adjacency[block], left[block], right)
            loops = sp.diags_array(stay[block], offsets=block.start, shape=edges.shape, dtype=np.float32)
            return edges + loops.tocsr()

        self.workers, self._parts = workers, workers.map(part)

    def run(self, rows: Array, steps: int, restart: float = 0) -> Array:
        """`steps` rounds of H ← (1 − restart) · M H + restart · rows, from H = rows."""
        return self._by_strips(rows, lambda strip: self._run(strip, steps, restart))

    def chebyshev(self, rows: Array, cut: float, degree: int) -> Array:
        """The rows times a polynomial in M that is small on eigenvalues up to `cut`, and large above."""
        return self._by_strips(rows, lambda strip: self._chebyshev(strip, cut, degree))

    def _by_strips(self, rows: Array, work: Callable[[Array], Array]) -> Array:
        strips = self.workers.strips(rows.shape[1])
        if len(strips) == 1:
            return work(np.ascontiguousarray(rows))
        out = self.workers.empty(rows.shape[1])
        for strip in strips:  # products read rows at random, which only memory can serve
            out[:, strip] = work(np.ascontiguousarray(rows[:, strip]))
        return out

    def _run(self, rows: Array, steps: int, restart: float) -> Array:
        def step(block: slice, part: Sparse) -> None:
            product = part @ current
            if restart:
                product -= rows[block]
                product *= 1 - restart
                np.add(product, rows[block], out=following[block])
            else:
                following[block] = product

        current, following = rows, np.empty_like(rows)
        for _ in track(range(steps), "Spreading over the edges, step"):
            self.workers.map(step, self._parts)
            current, following = following, np.empty_like(rows) if current is rows else current
        return current

    def _chebyshev(self, rows: Array, cut: float, degree: int) -> Array:
        """It uses `rows` as working space."""

        def step(block: slice, part: Sparse) -> None:
            product = part @ current
            product += (1 - cut) / 2 * current[block]
            product *= (4 if done else 2) / (1 + cut)
            np.subtract(product, earlier[block], out=earlier[block])

        earlier, current = np.zeros_like(rows), rows
        for done in track(range(degree), "Spreading over the edges, step"):  # noqa: B007
            self.workers.map(step, self._parts)
            earlier, current = current, earlier
        return current
