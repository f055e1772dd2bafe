"""Whole-column operations on text."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from whichnode.arrays import Array
from whichnode.graph.texts import Texts

Column: TypeAlias = Any  # a pyarrow array, which ships no types


def as_text(cells: Any) -> Column:
    """A chunked array of strings with "" for a gap, from a sequence of strings or an array of any type."""
    if isinstance(cells, Sequence):
        cells = pa.array(cells, pa.string())
    if isinstance(cells, pa.Array):
        cells = pa.chunked_array([cells])
    if cells.type != pa.string():
        try:
            whole = pa.types.is_floating(cells.type) and pc.all(pc.equal(cells, pc.floor(cells))).as_py()
            exact = whole and pc.max(pc.abs(cells)).as_py() < 2**63
            cells = (cells.cast(pa.int64()) if exact else cells).cast(pa.string())
        except pa.ArrowException:  # lists, records and bytes have no cast
            dump = partial(json.dumps, ensure_ascii=False, default=str)
            return as_text(["" if cell is None else dump(cell) for cell in cells.to_pylist()])
    return cells.fill_null("") if cells.null_count else cells


def joined(*parts: Any) -> Column:
    return pa.chunked_array([chunk for part in parts for chunk in as_text(part).chunks], pa.string())


def stacked(parts: Sequence[Any]) -> Column:
    """As `joined`, but parts of one type keep it."""
    if len({getattr(part, "type", None) for part in parts}) > 1:
        return joined(*parts)
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)


def numbered(count: int, first: int = 0) -> Column:
    return as_text(pa.array(np.arange(first, first + count)))


def keys_of(columns: Sequence[Any]) -> Column:
    """One id from several columns, as 3/7, and "" where a part is empty. One column stays as it is."""
    if len(columns) == 1:
        return columns[0]
    parts = [pc.replace_substring_regex(as_text(cells), r"([/\\])", r"\\\1") for cells in columns]
    filled = (pc.if_else(pc.equal(part, ""), None, part) for part in parts)
    return as_text(pc.binary_join_element_wise(*filled, "/"))


def is_whole(cells: Any) -> bool:
    return not isinstance(cells, Sequence) and pa.types.is_integer(cells.type)


def matching(column: Column, pattern: str) -> Array:
    return np.asarray(pc.match_substring_regex(column, pattern), bool)


def buffers(chunk: Column) -> tuple[Array, Array]:
    """The UTF-8 bytes of one chunk of strings, and where each string starts and the last one ends."""
    _, offsets, data = chunk.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(chunk) + 1, 4 * chunk.offset)
    return np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]], bounds - bounds[0]


def distinct(column: Column) -> tuple[Array, Column]:
    """The number of each cell's value, and the values in order of first appearance."""
    values = pc.unique(column)
    return np.asarray(pc.index_in(column, values), np.int32), values


def positions_in(known: Column, values: Column) -> Array:
    """Where each value is among the known ones, or −1."""
    return np.asarray(pc.index_in(values, known).fill_null(-1), np.int32).copy()


def is_among(column: Column, values: Any) -> Array:
    return np.asarray(pc.is_in(column, as_text(values)), bool)


def first_row(column: Column, value: str) -> int:
    """The first row that holds the value, or −1."""
    return int(pc.index(column, value).as_py())


def plain_numbers(cells: Any, separator: str) -> Array | None:
    """The column as floats, with NaN for an empty cell; None unless Arrow can read it beyond doubt."""
    if is_whole(cells) or (not isinstance(cells, Sequence) and pa.types.is_floating(cells.type)):
        return np.asarray(cells.cast(pa.float64(), safe=False))
    column = as_text(cells)
    for mark in ".,":
        text = column if mark == "." else pc.replace_substring(column, ",", ".")
        if (values := _floats(text)) is None:
            continue
        if mark == "," or separator == ";":  # then 1,234 or 1.234 could be a thousand
            marked = pc.sum(pc.match_substring_regex(column, "[.,]")).as_py()
            thousands = pc.match_substring_regex(column, rf"^[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$")
            if marked and (
                pc.sum(thousands).as_py() == marked
                or pc.sum(pc.match_substring(column, mark)).as_py() < marked
            ):
                return None
        return values
    return None


def _floats(column: Column) -> Array | None:
    for gaps in (False, True):
        try:
            text = pc.if_else(pc.equal(column, ""), None, column) if gaps else column
            return np.asarray(text.cast(pa.float64()))
        except pa.ArrowInvalid:
            continue
    return None


def unpacked(texts: Sequence[str]) -> Column:
    """The reverse of `packed`."""
    if not isinstance(texts, Texts):
        return as_text(list(texts))
    parts = [None, pa.py_buffer(np.ascontiguousarray(texts.offsets)), pa.py_buffer(texts.utf8)]
    return as_text(pa.Array.from_buffers(pa.large_string(), len(texts), parts))


def packed(column: Column) -> Texts:
    """The strings as a Graph keeps them, without a Python object for each."""
    whole = column.cast(pa.large_string()).combine_chunks()
    _, offsets, data = whole.buffers()
    return Texts(
        np.frombuffer(data or b"", np.uint8),
        np.frombuffer(offsets, np.int64, len(whole) + 1, 8 * whole.offset),
    )
