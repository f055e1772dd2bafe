"""From an aspect's rows to its blocks, stored as bytes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from whichnode.arrays import Array, squared_norms, unit_rows
from whichnode.fitted import storable
from whichnode.views.base import Block

BYTE = 127  # entries lie in [−1, 1], and are stored as multiples of 1/127


@storable
@dataclass(frozen=True)
class Cut:
    """Scales rows to length one, centres them, turns them to their axes, and stretches each block."""

    centre: Array
    axes: Array
    stretches: list[Array]

    @classmethod
    def fit(cls, sample: Array, blocks: Sequence[Block]) -> Self:
        seen = unit_rows(sample)
        centre = seen.mean(axis=0, dtype=float).astype(np.float32)
        seen -= centre
        variances, axes = np.linalg.eigh((seen.T @ seen).astype(float) / len(seen))
        widest = max(block.width for block in blocks)
        kept = np.flatnonzero(variances > 1e-5)[::-1][:widest]
        axes = np.pad(axes[:, kept], ((0, 0), (0, widest - len(kept)))).astype(np.float32)
        spread = np.pad(np.sqrt(variances[kept]), (0, widest - len(kept))).astype(np.float32)
        return cls(centre, axes, [spread[: block.width] ** block.power for block in blocks])

    def __call__(self, rows: Array) -> Array:
        turned, codes = rows @ self.axes, []
        turned *= _over_lengths(rows)
        turned -= self.centre @ self.axes
        for stretch in self.stretches:
            block = turned[:, : len(stretch)] * stretch
            block *= BYTE * _over_lengths(block)
            codes.append(np.rint(block, out=block).astype(np.int8))
        return np.hstack(codes)


def _over_lengths(rows: Array) -> Array:
    return np.asarray(np.maximum(squared_norms(rows), 1e-30) ** -0.5)[:, None]
