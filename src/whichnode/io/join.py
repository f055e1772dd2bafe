"""From the ids in some columns to numbers.

For 20 million ids, Arrow, DuckDB and Polars each take two to five times as long as DuckDB takes to load
their file (`python -m benchmarks reading ids`), since each look-up waits for the memory. Here an id is a row
of 64-bit words, and whole arrays of those are looked up at once, on all cores.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from threading import Lock
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from whichnode.arrays import Array, row_blocks
from whichnode.io.arrow import Column, as_text, buffers, distinct, is_whole, joined

_MANY, _LONGEST = 50_000, 128  # fewer ids, and longer ones, are left to Arrow
_PADDING = "\x01"  # before all text, and not zero, which marks a free slot
_SHRINKING = (0, 3, 5, 3, 1)  # in bits. Few ids reach the later tables, unless most of the ids differ.


def number_ids(columns: Sequence[Any]) -> tuple[Array, Column]:
    """For each column a row of positions among the distinct ids, and those ids.

    They are in alphabetical order, shorter ones first, so 9 is before 10 whatever the order of the rows.
    """
    found = _of_numbers(columns) if sum(map(len, columns)) >= _MANY else None
    if not found:
        cells = joined(*columns)
        found = (_of_words(cells) if len(cells) >= _MANY else None) or _of_any(cells)
    return found[0].reshape(len(columns), -1), as_text(found[1])


def _of_numbers(columns: Sequence[Any]) -> tuple[Array, Column] | None:
    """For whole numbers from zero to about their count, as Parquet and frames often hold. None for others."""
    if not all(is_whole(each) and not each.null_count for each in columns):
        return None
    bounds = [value.as_py() for each in columns for value in pc.min_max(each).values()]
    if min(bounds) < 0 or max(bounds) > 2 * (size := sum(map(len, columns))):
        return None
    chunks = [np.asarray(chunk) for each in columns for chunk in getattr(each, "chunks", [each])]
    named, numbers = np.zeros(max(bounds) + 1, bool), np.empty(size, np.int32)
    for chunk in chunks:
        named[chunk] = True
    ranks = named.cumsum(dtype=np.int32) - 1
    for chunk, out in zip(chunks, _parts_for(chunks, numbers), strict=True):
        looked_up(ranks, chunk, out)
    return numbers, pa.array(np.flatnonzero(named))


def _parts_for(chunks: Sequence[Any], whole: Array) -> list[Array]:
    return np.split(whole, np.cumsum([*map(len, chunks)])[:-1])


def _of_any(cells: Column) -> tuple[Array, Column]:
    numbers, ids = distinct(cells)
    by = pa.table({"size": pc.binary_length(ids), "id": ids})
    order = np.asarray(pc.sort_indices(by, [("size", "ascending"), ("id", "ascending")]))
    return np.argsort(order).astype(np.int32).take(numbers), ids.take(order)


def looked_up(table: Array, numbers: Array, out: Array) -> Array:
    """`table[numbers]` block by block, which spares a copy of all the numbers in 64 bits."""
    for rows in row_blocks(len(numbers), 1 << 16):
        out[rows] = table.take(numbers[rows])
    return out


def _of_words(cells: Column) -> tuple[Array, Column] | None:
    """None if the ids are too long."""
    chunks = [chunk for chunk in cells.chunks if len(chunk)]
    if (longest := max(int(np.diff(buffers(chunk)[1]).max()) for chunk in chunks)) > _LONGEST:
        return None
    width, numbers = max(-(-longest // 8), 1), np.empty(len(cells), np.int32)
    slots = _Slots((len(cells) // 8 + 256).bit_length(), width)

    def number(chunk: Column, out: Array) -> None:
        padded = buffers(pc.ascii_lpad(chunk, 8 * width, _PADDING))[0]
        out[:] = slots.find(padded.view(np.uint64).reshape(-1, width))

    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        list(threads.map(number, chunks, _parts_for(chunks, numbers)))
        taken, ids = slots.taken()
        order, rank = np.lexsort(ids.view(">u8").T[::-1]), np.empty(taken[-1] + 1, np.int32)
        rank[taken[order]] = np.arange(len(order))
        list(threads.map(lambda half: looked_up(rank, half, out=half), np.array_split(numbers, 2)))
    padded = pa.Array.from_buffers(pa.binary(8 * width), len(ids), [None, pa.py_buffer(ids[order])])
    return numbers, pc.ascii_ltrim(padded.cast(pa.string()), _PADDING)


class _Slots:
    """A hash table of rows of words, safe for threads. A row whose slot is taken goes to the next."""

    def __init__(self, bits: int, width: int, level: int = 0) -> None:
        self._bits = bits - (_SHRINKING[level] if level < len(_SHRINKING) else 0)
        self._rows = np.zeros((1 << self._bits, width), np.uint64)
        self._factors = np.random.default_rng(level).integers(2**63, size=width, dtype=np.uint64) * 2 + 1
        self._another = partial(_Slots, bits, width, level + 1)
        self._next: _Slots | None = None
        self._lock = Lock()

    def find(self, rows: Array) -> Array:
        """The slot of each row. A new row claims its slot if that is free, and keeps it for good."""
        hashes = np.einsum("ij,j->i", rows ^ rows >> np.uint64(29), self._factors)
        slots: Array = (hashes >> np.uint64(64 - self._bits)).view(np.int64)
        new = self._elsewhere(slots, rows)
        rows, wanted = rows.take(new, axis=0), slots[new]
        with self._lock:
            free = np.flatnonzero(self._rows[wanted, -1] == 0)
            claimed, first = np.unique(wanted[free], return_index=True)
            self._rows[claimed] = rows.take(free[first], axis=0)
        if len(lost := self._elsewhere(wanted, rows)):
            with self._lock:
                self._next = self._next or self._another()
            slots[new[lost]] = len(self._rows) + self._next.find(rows.take(lost, axis=0))
        return slots

    def _elsewhere(self, slots: Array, rows: Array) -> Array:
        """The positions of the rows that are not in their slots."""
        return np.flatnonzero(reduce(np.logical_or, (self._rows.take(slots, axis=0) != rows).T))

    def taken(self) -> tuple[Array, Array]:
        """The slots that hold a row, and those rows."""
        slots = np.flatnonzero(self._rows[:, -1])
        if self._next is None:
            return slots, self._rows[slots]
        later, rows = self._next.taken()
        return np.append(slots, later + len(self._rows)), np.vstack([self._rows[slots], rows])
