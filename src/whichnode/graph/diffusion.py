"""Repeated products of a scaled adjacency matrix with dense rows: the costly step of building a basis."""

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse
from whichnode.graph.blocks import Workshop
from whichnode.graph.operators import scaled
from whichnode.progress import track


class Diffusion:
    """The operator M = diag(left) · A · diag(right) + diag(stay), held as blocks of rows."""

    def __init__(self, shop: Workshop, adjacency: Sparse, left: Array, right: Array, stay: Array) -> None:
        right = right.astype(np.float32)

        def part(block: slice) -> Sparse:
            edges = scaled(adjacency[block], left[block], right)
            loops = sp.diags_array(stay[block], offsets=block.start, shape=edges.shape, dtype=np.float32)
            return edges + loops.tocsr()

        self._shop, self._parts = shop, shop.map(part)

    def run(self, rows: Array, steps: int, restart: float = 0) -> Array:
        """`steps` rounds of H ← (1 − restart) · M H + restart · rows, from H = rows."""
        strips = self._shop.strips(rows.shape[1])
        if len(strips) == 1:
            return self._run(rows, steps, restart)
        out = self._shop.empty(rows.shape[1])
        for strip in strips:  # products read rows at random, which only memory can serve
            out[:, strip] = self._run(np.ascontiguousarray(rows[:, strip]), steps, restart)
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
            self._shop.map(step, self._parts)
            current, following = following, np.empty_like(rows) if current is rows else current
        return current
