"""The fast reader: Arrow's parser, for large delimited text with nothing odd in it."""

import re
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from whichnode.io.arrow import buffers
from whichnode.io.layout import Layout
from whichnode.io.limits import LIMITS
from whichnode.io.table import Column


def read_regular(data: bytes, separator: str, layout: Layout) -> list[Column] | None:
    """The columns that the careful reader would give, or None if only it can tell."""
    quoted = b'"' in data
    if quoted and f'{separator} "'.encode() in data:
        return None
    lines_above = islice(re.finditer(rb"[^\r\n]*(?:\r\n?|\n)", data), layout.start - 1)
    body = pa.py_buffer(data)[sum(len(line[0]) for line in lines_above) :]
    if not quoted and (whole := _whole_numbers(body, separator, len(layout.names))) is not None:
        return whole
    columns = _parse(body, separator, len(layout.names))
    if separator == " " and not quoted and (columns is None or b"\t" in data):
        columns = _parse(_single_spaced(body.to_pybytes()), separator, len(layout.names))
    if columns is None:
        return None
    for at, column in enumerate(columns):
        # As signed bytes, spaces, line ends and all that is not ASCII lie at or below 32.
        if any(buffers(chunk)[0].view(np.int8).min(initial=33) <= 32 for chunk in column.chunks):
            if quoted and pc.any(pc.match_substring_regex(column, "[\r\n]")).as_py():
                return None  # perhaps a stray quote has swallowed rows
            columns[at] = pc.utf8_trim_whitespace(column)
    first = columns[0]
    odd = [first_cell for first_cell in ("", layout.names[0]) if pc.any(pc.equal(first, first_cell)).as_py()]
    comments = (b"#" in data or b"%" in data) and pc.any(
        pc.match_substring_regex(first, "^[#%]+( |$)")
    ).as_py()
    return None if odd or comments else columns


def _whole_numbers(body: pa.Buffer, separator: str, width: int) -> list[Column] | None:
    """Columns of integers, if writing them out again would give a text as long: then no 007 became 7."""
    first = re.match(
        rb"(?:\d{1,9}%b){1,2}\d{1,9}(\r?\n)" % re.escape(separator.encode()), body[:40].to_pybytes()
    )
    if not first or (columns := _parse(body, separator, width, pa.int32())) is None:
        return None
    size = len(columns[0]) * (2 * width - 1 + len(first[1])) - len(first[1])
    for chunk in (np.asarray(chunk) for column in columns for chunk in column.chunks):
        size += sum(
            int(np.count_nonzero(chunk >= 10**power)) for power in range(1, len(str(chunk.max(initial=0))))
        )
    tail = body[-100:].to_pybytes()
    return columns if size == len(body) - len(tail) + len(tail.rstrip()) else None


def _parse(
    body: pa.Buffer | bytes, separator: str, width: int, kind: pa.DataType | None = None
) -> list[Column] | None:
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
            csv.ConvertOptions(
                column_types=dict.fromkeys(keys, kind or pa.string()), null_values=[], check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    return list(table.columns)


def _single_spaced(text: bytes) -> bytes:
    text = text.replace(b"\t", b" ").replace(b"\r", b"\n")
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    return text.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip()
