"""Large delimited text with nothing odd in it, by Arrow's parser on all cores."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from whichnode.io.arrow import Column, buffers, matching
from whichnode.io.formats.layout import Layout
from whichnode.io.formats.rows import read_rows
from whichnode.io.limits import LIMITS
from whichnode.io.table import Table


def read_large(name: str, data: bytes, separator: str, layout: Layout) -> Table | None:
    """The table that `read_rows` would give, or None if only that can tell."""
    if (columns := _regular_columns(data, separator, layout)) is None:
        return None

    @cache
    def lines() -> Sequence[int]:
        """Only a message or an answer sheet needs these, so they are found when first asked for."""
        if data.rstrip().count(b"\n") + 2 - layout.start == len(columns[0]):  # a row on each line
            return range(layout.start, layout.start + len(columns[0]))
        return [row.line for row in layout.data_rows(read_rows(name, data, separator))]

    return layout.table(name, columns, lambda row: lines()[row], "line", separator)


def _regular_columns(data: bytes, separator: str, layout: Layout) -> list[Column] | None:
    quoted = b'"' in data
    if quoted and f'{separator} "'.encode() in data:
        return None
    lines_above = islice(re.finditer(rb"[^\r\n]*(?:\r\n?|\n)", data), layout.start - 1)
    body = pa.py_buffer(data)[sum(len(line[0]) for line in lines_above) :]
    columns = _parse(body, separator, len(layout.names))
    if separator == " " and not quoted and (columns is None or b"\t" in data):
        columns = _parse(_single_spaced(body.to_pybytes()), separator, len(layout.names))
    if columns is None:
        return None
    for at, column in enumerate(columns):
        # As signed bytes, spaces, line ends and all that is not ASCII lie at or below 32.
        if any(buffers(chunk)[0].view(np.int8).min(initial=33) <= 32 for chunk in column.chunks):
            if quoted and matching(column, "[\r\n]").any():
                return None  # perhaps a stray quote has swallowed rows
            columns[at] = pc.utf8_trim_whitespace(column)
    first = columns[0]
    if (b"#" in data or b"%" in data) and matching(first, "^[#%]+( |$)").any():
        return None
    empty_or_header = (pc.any(pc.equal(first, cell)).as_py() for cell in ("", layout.names[0]))
    return None if any(empty_or_header) else columns


def _parse(body: pa.Buffer | bytes, separator: str, width: int) -> list[Column] | None:
    def on_odd_row(row: csv.InvalidRow) -> str:
        return "skip" if row.text.lstrip()[:1] in ("", "#", "%") and '"' not in row.text else "error"

    keys = [str(number) for number in range(width)]
    # A row cannot span more than two blocks, so small ones also keep a cell within its limit.
    block = LIMITS["characters in a cell"] // 2 if width < 50 else 1 << 24
    try:
        table = csv.read_csv(
            pa.BufferReader(body),
            csv.ReadOptions(column_names=keys, block_size=block),
            csv.ParseOptions(delimiter=separator, invalid_row_handler=on_odd_row),
            csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string()), null_values=[]),
        )
    except pa.ArrowInvalid:
        return None
    return list(table.columns)


def _single_spaced(text: bytes) -> bytes:
    text = text.replace(b"\t", b" ").replace(b"\r", b"\n")
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    return text.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip()
