"""The compiled loops of a large graph's set-up. Loading them takes about half a second."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from whichnode.arrays import Array
from whichnode.graph.executors import CACHE_LINE

AHEAD = 32  # entries, whose rows are on their way from memory while one is added


def _compiled(function: Callable[..., None]) -> Any:
    options: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # there is no folder that Numba may write to
        return numba.njit(function, **options)


def _prefetching(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        form = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        to_read, to_second_cache, as_data = word(0), word(2), word(1)
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], form)
        builder.call(prefetch, [builder.inttoptr(arguments[0], pointer), to_read, to_second_cache, as_data])

    return numba.void(numba.intp), emit


_prefetch: Any = intrinsic(_prefetching)


@_compiled
def multiply(
    matrix: tuple[Array, Array, Array],
    left: Array,
    right: Array,
    rows: Array,
    added: tuple[tuple[Array, Array], tuple[Array, Array]],
    out: Array,
) -> None:
    """out = diag(left) · matrix · diag(right) · rows, plus two `added` arrays times a weight for each row.

    The matrix is the starts of some rows of a CSR matrix, and all its columns and values.
    """
    (starts, columns, values), ((first, first_weights), (second, second_weights)) = matrix, added
    rows_at, right_at = np.intp(rows.ctypes.data), np.intp(right.ctypes.data)
    size, last = rows.strides[0], starts[-1] - 1
    for row in range(len(out)):
        one, two, own = first_weights[row], second_weights[row], left[row]
        for at in range(rows.shape[1]):
            out[row, at] = one * np.float32(first[row, at]) + two * np.float32(second[row, at])
        for entry in range(starts[row], starts[row + 1]):
            coming = np.uint32(columns[min(entry + AHEAD, last)])
            for offset in range(0, size, CACHE_LINE):
                _prefetch(rows_at + coming * size + offset)
            _prefetch(right_at + coming * 4)
            column = np.uint32(columns[entry])  # unsigned, so that no index is checked for its sign
            weight = own * values[entry] * right[column]
            for at in range(rows.shape[1]):
                out[row, at] += weight * np.float32(rows[column, at])


@_compiled
def pack(rows: Array, codes: Array, scales: Array) -> None:
    """Rounds each row to whole multiples of a scale, so that its largest entry becomes 127."""
    bits, largest = rows.view(np.int32), np.empty(1, np.int32)
    for row in range(len(rows)):
        most = np.int32(0)  # floats of one sign sort as their bits do, and those compare many at a time
        for at in range(rows.shape[1]):
            most = max(most, np.int32(bits[row, at] & 0x7FFFFFFF))
        largest[0] = most
        scales[row] = largest.view(np.float32)[0] / np.float32(127)
        stretch = np.float32(1) / max(scales[row], np.float32(1e-35))
        for at in range(rows.shape[1]):
            codes[row, at] = np.int32(np.rint(rows[row, at] * stretch))
        codes[row, rows.shape[1] :] = 0


@_compiled
def unpack(codes: Array, scales: Array, out: Array) -> None:
    for row in range(len(out)):
        scale = scales[row]
        for at in range(out.shape[1]):
            out[row, at] = scale * np.float32(codes[row, at])
