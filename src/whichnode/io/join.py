"""From the ids at the ends of edges to node positions.

A hash table of strings takes longer over 20 million ends than parsing their file does. So each id becomes a
64-bit key, and the keys are sorted and looked up as arrays, chunk by chunk on all cores.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from whichnode.arrays import Array, row_blocks
from whichnode.io.arrow import buffers, distinct, joined, positions_in
from whichnode.io.table import Column

_ODD = 0x9E3779B97F4A7C15  # multiplying by it spreads every bit of a key over the high ones


def number_ends(sources: Column, targets: Column) -> tuple[Array, Column]:
    """The distinct ids, and two rows that give each end as a position among them.

    Ids are in alphabetical order, shorter ones first, so 9 is before 10 whatever the order of the rows.
    """
    if (numbered := _number_small_integers([sources, targets])) is not None:
        return numbered
    ends = joined(sources, targets)
    if not len(ends):
        return np.empty((2, 0), np.int32), ends
    chunks = [chunk for chunk in ends.chunks if len(chunk)]
    starts = np.cumsum([0, *map(len, chunks)])
    keys, numbers = np.empty(len(ends), np.uint64), np.empty(len(ends), np.int32)
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        parts = np.split(numbers, starts[1:-1])
        longest = max(threads.map(_fill_keys, chunks, np.split(keys, starts[1:-1])))
        halves = threads.map(_sorted_distinct, keys.reshape(2, -1))
        index = _Index(_sorted_distinct(np.concatenate(list(halves))))
        rows = np.empty(len(index.keys), np.uint32)

        def look_up(start: int, stop: int) -> None:
            numbers[start:stop] = found = index.find(keys[start:stop])
            rows[found] = np.arange(start, stop, dtype=np.uint32)  # any row that has the id will do

        list(threads.map(look_up, starts[:-1], starts[1:]))
        ids = _taken(chunks, starts, rows)
        if longest > 8:  # the keys are hashes: in no order, and two ids might share one
            if not all(threads.map(lambda chunk, part: ids.take(part).equals(chunk), chunks, parts)):
                numbers, ids = distinct(ends)
            by = pa.table([pc.binary_length(ids), ids], names=["size", "id"])
            order = np.asarray(pc.sort_indices(by, [("size", "ascending"), ("id", "ascending")]))
            numbers, ids = np.argsort(order).astype(np.int32).take(numbers), ids.take(order)
    return numbers.reshape(2, -1), joined(ids)


def place(known: Column, others: Column) -> tuple[Column, Array]:
    """The known ids and then the rest of `others`, and the position of each of `others` among them."""
    positions = positions_in(known, others)
    missed = np.flatnonzero((positions < 0) & ~np.asarray(pc.string_is_ascii(others)))
    if len(known) and len(missed):  # some systems store é as an e and an accent
        positions[missed] = positions_in(
            *(pc.utf8_normalize(ids, "NFD") for ids in (known, others.take(missed)))
        )
    new = positions < 0
    positions[new] = np.arange(len(known), len(known) + np.count_nonzero(new))
    return joined(known, others.filter(new)), positions


def _number_small_integers(columns: list[Column]) -> tuple[Array, Column] | None:
    """Ids that are small whole numbers index a table themselves."""
    if not all(
        len(each)
        and not isinstance(each, Sequence)
        and pa.types.is_integer(each.type)
        and not each.null_count
        for each in columns
    ):
        return None
    ends = [np.asarray(column) for column in columns]
    top = max(int(each.max()) for each in ends)
    if min(each.min() for each in ends) < 0 or top > 8 * len(ends[0]):
        return None
    used, numbers = np.zeros(top + 1, bool), np.empty((2, len(ends[0])), np.int32)
    blocks = [(side, rows) for side in (0, 1) for rows in row_blocks(len(ends[0]), 1 << 16)]
    for side, rows in blocks:
        used.put(ends[side][rows].astype(np.intp), True)
    rank = np.cumsum(used, dtype=np.int32) - 1
    for side, rows in blocks:
        numbers[side, rows] = rank.take(ends[side][rows].astype(np.intp))
    return numbers, joined(pa.array(np.flatnonzero(used)))


def _fill_keys(chunk: Column, keys: Array) -> int:
    """An id of up to 8 bytes is its own key, and a longer one is hashed. Returns the greatest length."""
    data, bounds = buffers(chunk)
    padded = np.concatenate([data, np.zeros(8, np.uint8)])
    word_at: Array = np.ndarray(len(data) + 1, ">u8", padded, strides=(1,))
    starts, sizes = bounds[:-1], np.diff(bounds)

    def words(starts: Array, sizes: Array) -> Array:
        return np.asarray(word_at[starts] >> (64 - 8 * np.minimum(sizes, 8)).astype(np.uint8))

    keys[:] = words(starts, sizes)
    for offset in range(8, sizes.max(), 8):
        rows = slice(None) if sizes.min() > offset else np.flatnonzero(sizes > offset)
        mixed = keys[rows] * np.uint64(_ODD)
        mixed ^= mixed >> np.uint64(32)
        keys[rows] = mixed * np.uint64(_ODD) + words(starts[rows] + offset, sizes[rows] - offset)
    return int(sizes.max())


def _taken(chunks: list[Column], starts: Array, rows: Array) -> Column:
    """The strings in these rows. Arrow's `take` would first copy all chunks into one, of 2 GiB at most."""
    order = rows.argsort()
    groups = np.split(rows[order], np.searchsorted(rows[order], starts[1:-1]))
    parts = [chunk.take(group - start) for chunk, group, start in zip(chunks, groups, starts, strict=False)]
    return pa.concat_arrays(parts).take(order.argsort())


def _sorted_distinct(keys: Array) -> Array:
    keys = np.sort(keys)
    return np.asarray(keys[np.concatenate([[True], keys[1:] != keys[:-1]])])


class _Index:
    """Positions of distinct keys. Keys that lose their slot in one table go on to the next, smaller one."""

    def __init__(self, keys: Array) -> None:
        self.keys = keys
        self._tables: list[Array] = []
        left = np.arange(len(keys), dtype=np.int32)
        while len(left):
            self._tables.append(table := np.zeros(2 << len(left).bit_length(), np.int32))
            slots = self._slots(keys[left], len(self._tables) - 1)
            table[slots] = left
            left = left[table[slots] != left]

    def find(self, keys: Array, level: int = 0) -> Array:
        found = self._tables[level].take(self._slots(keys, level))
        if len(missed := np.flatnonzero(self.keys.take(found) != keys)):
            found[missed] = self.find(keys[missed], level + 1)
        return np.asarray(found)

    def _slots(self, keys: Array, level: int) -> Array:
        slots = keys * np.uint64(pow(_ODD, level + 1, 2**64))
        slots >>= np.uint64(65 - len(self._tables[level]).bit_length())
        return np.asarray(slots.view(np.int64))
