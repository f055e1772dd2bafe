"""CSV, TSV and space-separated text. One layout serves a careful reader and a fast one for large files."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

from whichnode.errors import InputError
from whichnode.io.layout import HEAD_ROWS, Layout, Row, find_layout, table_of_rows, usual_width
from whichnode.io.limits import LIMITS, check_memory
from whichnode.io.table import Table

SEPARATORS = ("\t", ";", ",", "|", " ")
SMALL_BYTES = 1 << 20
_NETWORKX_DATA = re.compile(
    rb"^(\S+ \S+) \{(?:.*'weight': (?:np\.\w+\()?([^,})]+))?.*\}(?=\r?$)", re.MULTILINE
)


def read_delimited(name: str, data: bytes, known: Collection[str], header: bool | None = None) -> Table:
    """The table in UTF-8 `data`."""
    if _NETWORKX_DATA.match(data):
        data = _NETWORKX_DATA.sub(lambda edge: edge[1] + b" " + (edge[2] or b"1"), data)
    if declared := re.match(rb'"?sep=(.)"?(?=[\r\n])', data):  # a first line meant for Excel
        separator, data = declared[1].decode(), data[declared.end() :]
    else:
        separator = _find_separator(data, known)
    head = list(islice(read_rows(name, data, separator), HEAD_ROWS))
    layout = find_layout(name, head, known, header, spaced=separator == " ")
    if len(data) > SMALL_BYTES and (table := _read_large(name, data, separator, layout)) is not None:
        return table
    return table_of_rows(name, read_rows(name, data, separator), layout, "line", separator)


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=None)


def _split(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    csv.field_size_limit(LIMITS["characters in a cell"])
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def read_rows(name: str, data: bytes, separator: str) -> Iterator[Row]:
    """The rows that are not empty. A stray quote never swallows the rows after it."""
    record: list[str] = []

    def remembered() -> Iterator[str]:
        for line in _lines(data):
            record.append(line)
            yield line.replace('"', "") if line.startswith("# ") and len(record) == 1 else line

    reader, start = _split(remembered(), separator, strict=True), 1
    while True:
        try:
            records = [next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            records = _mended(record, separator, f"{name}, line {start}", str(error))
        for offset, cells in enumerate(records):
            if any(cells := [cell.strip() for cell in cells]):
                yield Row(start + offset, cells)
        start += len(record)
        record.clear()


def _mended(lines: list[str], separator: str, where: str, error: str) -> list[list[str]]:
    """The cells of lines that break the rules of quoting, where their meaning is plain."""
    if "field limit" in error:
        raise InputError(
            f"{where}: a cell passes the limit of {LIMITS['characters in a cell']:,} characters. "
            "Shorten it, or close the double quote that opens it."
        )
    if separator == "\t":  # most TSV has no quoting, so a quote is just a character
        return [line.split("\t") for line in lines]
    if len(lines) == 1 and "end of data" not in error:
        return list(_split(lines, separator))
    raise InputError(f'{where}: a double quote opens a cell and is not closed. Close it, or write it as "".')


def _find_separator(data: bytes, known: Collection[str]) -> str:
    """The one that gives a header of usual names, and then the most rows of equal width."""
    longest = LIMITS["characters in a cell"]
    lines = [line[:longest] for line in islice((line for line in _lines(data) if line.strip()), HEAD_ROWS)]
    lines = [line for line in lines if not line.startswith(("# ", "% ", "```"))] or lines

    def merit(separator: str) -> tuple[bool, float]:
        if not any(separator in line for line in lines):
            return False, 0
        try:
            rows = [Row(0, cells) for cells in _split(lines, separator) if cells]
        except csv.Error:  # a cell past the limit, which the reading proper reports
            rows = [Row(0, line.split(separator)) for line in lines]
        width = usual_width(rows)
        share = sum(len(row.cells) == width > 1 for row in rows) / len(rows)
        widths = (width,) if separator == " " else range(2, LIMITS["columns"])
        named = any(len(row.cells) in widths and row.known_names(known) for row in rows[:25]) and width > 1
        if separator == " ":
            return named and share == 1, share - 0.25
        return named or (len(rows[0].cells) > 1 and rows[0].known_names(known) > 0), share

    if lines and Row(0, lines[:1]).known_names(known) and not re.search("[\t;,|]", "".join(lines[:2])):
        return " " if merit(" ")[0] else "\x1f"  # one column, whatever its cells hold
    merits = {separator: merit(separator) for separator in SEPARATORS}
    best = max(SEPARATORS, key=merits.__getitem__)
    return best if merits[best] >= (False, 0.3) else "\x1f"


def _read_large(name: str, data: bytes, separator: str, layout: Layout) -> Table | None:
    from whichnode.io.regular import read_regular

    check_memory(3 * len(data), f"Reading {name}")
    if (columns := read_regular(data, separator, layout)) is None:
        return None

    @cache
    def lines() -> Sequence[int]:
        """Only a message or an answer sheet needs these, so they are found when first asked for."""
        if data.rstrip().count(b"\n") + 2 - layout.start == len(columns[0]):  # a row on each line
            return range(layout.start, layout.start + len(columns[0]))
        return [row.line for row in layout.data_rows(read_rows(name, data, separator), separator)]

    def line(row: int) -> int:
        return layout.header_line if row < 0 else lines()[row]

    return layout.table(name, columns, line, "line", separator)
