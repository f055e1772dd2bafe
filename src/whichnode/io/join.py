"""From the ids in some columns to numbers.

For 20 million ids, Arrow's `dictionary_encode`, DuckDB's join and Polars' categoricals each take 3 to 6 times
as long as DuckDB takes to load their file, since every look-up waits for the memory. Here an id is a row of
64-bit words, and whole arrays of those are sorted and looked up, on all cores.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from whichnode.arrays import Array, row_blocks
from whichnode.io.arrow import Column, as_text, buffers, distinct, is_whole, joined

_ODD = 0x9E3779B97F4A7C15  # multiplying by it spreads every bit of a key over the high ones
_MANY, _LONGEST = 50_000, 128  # fewer ids, and longer ones, are left to Arrow
_FACTORS = np.random.default_rng(0).integers(2**64, size=_LONGEST // 8, dtype=np.uint64) | np.uint64(1)


def number_ids(columns: Sequence[Any]) -> tuple[Array, Column]:
    """For each column a row of positions among the distinct ids, and those ids.

    They are in alphabetical order, shorter ones first, so 9 is before 10 whatever the order of the rows.
    """
    found = _of_small_integers(columns)
    if found is None:
        cells = joined(*columns)
        found = (_of_words(cells) if len(cells) >= _MANY else None) or _of_any(cells)
    return found[0].reshape(len(columns), -1), as_text(found[1])


def _of_any(cells: Column) -> tuple[Array, Column]:
    numbers, ids = distinct(cells)
    by = pa.table({"size": pc.binary_length(ids), "id": ids})
    order = np.asarray(pc.sort_indices(by, [("size", "ascending"), ("id", "ascending")]))
    return np.argsort(order).astype(np.int32).take(numbers), ids.take(order)


def _of_small_integers(columns: Sequence[Any]) -> tuple[Array, Column] | None:
    """Small whole numbers index a table themselves."""
    chunks = []
    for chunk in (chunk for cells in columns for chunk in getattr(cells, "chunks", [None])):
        if (numbers := _integers(chunk)) is None:
            return None
        chunks.append(numbers)
    size, top = sum(map(len, chunks)), max((int(each.max(initial=0)) for each in chunks), default=0)
    if not 0 < top <= min(4 * size, 2**30) or any(each.min(initial=0) < 0 for each in chunks):
        return None
    ids, used = np.concatenate(chunks, dtype=np.int32), np.zeros(top + 1, bool)
    for chunk in chunks:
        used[chunk] = True
    return looked_up(np.cumsum(used, dtype=np.int32) - 1, ids, out=ids), pa.array(np.flatnonzero(used))


def _integers(chunk: Any) -> Array | None:
    """None unless writing them again would give the same text, which 007 and +7 would not."""
    if chunk is None or chunk.null_count or not (is_whole(chunk) or chunk.type == pa.string()):
        return None
    if not is_whole(chunk):
        data, bounds = buffers(chunk)
        sizes = np.diff(bounds)
        plain = 0 < sizes.min(initial=1) <= sizes.max(initial=1) < 10 and (data - np.uint8(48) < 10).all()
        if not plain or (data.take(bounds[:-1])[sizes > 1] == 48).any():
            return None
    return np.asarray(chunk if is_whole(chunk) else chunk.cast(pa.int32()))


def looked_up(table: Array, numbers: Array, out: Array) -> Array:
    """`table[numbers]` block by block, which spares a copy of all the numbers in 64 bits."""
    for rows in row_blocks(len(numbers), 1 << 16):
        out[rows] = table.take(numbers[rows])
    return out


def _of_words(cells: Column) -> tuple[Array, Column] | None:
    """None if the ids are too long, or two share a key."""
    chunks = [chunk for chunk in cells.chunks if len(chunk)]
    longest = max(int(np.diff(buffers(chunk)[1]).max()) for chunk in chunks)
    if not 0 < longest <= _LONGEST:
        return None
    width, cuts = -(-longest // 8), np.cumsum([*map(len, chunks)])[:-1]
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        keys = np.empty(len(cells), np.uint64)
        list(
            threads.map(
                lambda chunk, out: np.copyto(out, _keys(_words(chunk, width))), chunks, np.split(keys, cuts)
            )
        )
        halves = threads.map(_sorted_distinct, np.array_split(keys, 2))
        index = _Index(_sorted_distinct(np.concatenate([*halves])))
        numbers = keys.view(np.int32)[: len(cells)]  # fresh memory would take longer than the look-ups
        ids, seen = np.zeros((len(index.keys), width), np.uint64), np.zeros(len(index.keys), bool)

        def look_up(chunk: Column, out: Array) -> bool:
            words = _words(chunk, width)
            out[:] = found = index.find(_keys(words))
            fresh = np.flatnonzero(~seen.take(found))
            ids[found[fresh]], seen[found[fresh]] = words[fresh], True
            return width == 1 or np.array_equal(ids.take(found, axis=0), words)

        if not all([*threads.map(look_up, chunks, np.split(numbers, cuts))]):
            return None
        order, rank = np.lexsort(ids.view(">u8").T[::-1]), np.empty(len(ids), np.int32)
        rank[order] = np.arange(len(ids))
        list(threads.map(lambda half: looked_up(rank, half, out=half), np.array_split(numbers, 2)))
    padded = [None, pa.py_buffer(ids.take(order, axis=0))]
    return numbers, pc.ascii_ltrim(
        pa.Array.from_buffers(pa.binary(8 * width), len(ids), padded).cast(pa.string()), "\0"
    )


def _words(chunk: Column, width: int) -> Array:
    return buffers(pc.ascii_lpad(chunk, 8 * width, "\0"))[0].view(np.uint64).reshape(-1, width)


def _keys(words: Array) -> Array:
    """An id of one word is its own key, and a longer one is hashed."""
    if words.shape[1] == 1:
        return words[:, 0]
    return np.asarray(np.einsum("ij,j->i", words ^ words >> np.uint64(29), _FACTORS[: words.shape[1]]))


def _sorted_distinct(keys: Array) -> Array:
    keys.sort()
    return np.append(keys[:1], keys[1:][keys[1:] != keys[:-1]])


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
        slots = keys ^ keys >> np.uint64(32)
        slots *= np.uint64(pow(_ODD, level + 1, 2**64))
        slots >>= np.uint64(65 - len(self._tables[level]).bit_length())
        return np.asarray(slots.view(np.int64))
