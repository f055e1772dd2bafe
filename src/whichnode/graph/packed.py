"""A large graph's working rows, as bytes.

A sparse product reads rows at random, so its time follows their bytes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from whichnode.arrays import Array, Rows, Sparse
from whichnode.graph import kernels

PADDING = 32  # columns that the processor takes at once


@dataclass(frozen=True, eq=False)
class Packed:
    """Each row is its `codes` times a scale of its own. It is read and written as float32."""

    codes: Array
    scales: Array
    width: int

    @classmethod
    def empty(cls, allocate: Callable[[int, Any], Array], width: int) -> Self:
        return cls(allocate(width + -width % PADDING, np.int8), allocate(1, np.float32)[:, 0], width)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.codes), self.width

    @property
    def dtype(self) -> Any:
        return self.codes.dtype

    def __getitem__(self, nodes: slice | Array) -> Array:
        codes = self.codes[nodes]
        kernels.unpack(codes, self.scales[nodes], out := np.empty((len(codes), self.width), np.float32))
        return out

    def __setitem__(self, block: slice, rows: Array) -> None:
        kernels.pack(np.ascontiguousarray(rows, np.float32), self.codes[block], self.scales[block])


def product(
    matrix: Sparse, left: Array, right: Array, rows: Rows, added: Sequence[tuple[Rows, Array | float]]
) -> Callable[[slice], Array]:
    """Gives the blocks of diag(left) · matrix · diag(right) · rows, plus up to two `added` and weighted."""

    def block_of(block: slice) -> Array:
        out = np.empty((block.stop - block.start, codes.shape[1]), np.float32)
        two = [(each[block], weights[block]) for each, weights in terms]
        if lacking := 2 - len(two):
            two += [(np.zeros(out.shape, codes.dtype), np.zeros(len(out), np.float32))] * lacking
        part = (*map(_read_only, (starts[block.start : block.stop + 1], *entries)),)
        kernels.multiply(part, left[block], factors, codes, tuple(two), out)
        return out[:, :width]

    starts, *entries = matrix.indptr, matrix.indices, matrix.data
    (codes, factors), *terms = (_weighted(*each) for each in [(rows, right), *added])
    width = rows.shape[1]
    return block_of


def _weighted(rows: Rows, weights: Array | float) -> tuple[Array, Array]:
    codes, scales = (
        (rows.codes, rows.scales) if isinstance(rows, Packed) else (rows, np.ones(len(rows), np.float32))
    )
    return codes, np.multiply(weights, scales, dtype=np.float32)


def _read_only(array: Array) -> Array:
    """As a stored graph's arrays are, so that one compiled version serves both."""
    view = array.view()
    view.flags.writeable = False
    return view
