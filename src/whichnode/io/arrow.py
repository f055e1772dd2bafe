"""Whole-column operations on text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from whichnode.arrays import Array
from whichnode.graph.texts import Texts
from whichnode.io.table import Column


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
            return as_text(["" if cell is None else str(cell) for cell in cells.to_pylist()])
    return cells.fill_null("") if cells.null_count else cells


def joined(*parts: Any) -> Column:
    return pa.chunked_array([chunk for part in parts for chunk in as_text(part).chunks], pa.string())


def buffers(chunk: Column) -> tuple[Array, Array]:
    """The UTF-8 bytes of one chunk of strings, and where each string starts and the last one ends."""
    _, offsets, data = chunk.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(chunk) + 1, 4 * chunk.offset)
    return np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]], bounds - bounds[0]


def distinct(column: Column) -> tuple[Array, Column]:
    """The number of each cell's value, and the values in order of first appearance."""
    values = pc.unique(column)
    return pc.index_in(column, values).to_numpy(), values


def positions_in(known: Column, values: Column) -> Array:
    """Where each value is among the known ones, or −1."""
    return np.asarray(pc.index_in(values, known.combine_chunks()).fill_null(-1)).copy()


def is_among(column: Column, values: Any) -> Array:
    return np.asarray(pc.is_in(column, as_text(values).combine_chunks()))


def first_row(column: Column, value: str) -> int:
    """The first row that holds the value, or −1."""
    return int(pc.index(column, value).as_py())


def plain_numbers(cells: Any, separator: str) -> Array | None:
    """The column as floats, with NaN for an empty cell; None unless Arrow can read it beyond doubt."""
    if not isinstance(cells, Sequence) and (
        pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)
    ):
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


def packed(column: Column) -> Texts:
    """The strings as a Graph keeps them, without a Python object for each."""
    whole = column.cast(pa.large_string()).combine_chunks()
    _, offsets, data = whole.buffers()
    return Texts(
        np.frombuffer(data or b"", np.uint8),
        np.frombuffer(offsets, np.int64, len(whole) + 1, 8 * whole.offset),
    )
