"""CSV, TSV and space-separated text."""

import csv
import re
from collections.abc import Collection
from itertools import islice

from whichnode.io.files import File
from whichnode.io.formats.habits import graph_tables, plain_text
from whichnode.io.formats.layout import HEAD_ROWS, Row, find_layout, table_of_rows, usual_width
from whichnode.io.formats.lists import is_adjacency, read_adjacency
from whichnode.io.formats.rows import read_rows, split, text_lines
from whichnode.io.limits import LIMITS
from whichnode.io.table import Table

SEPARATORS = ("\t", ";", ",", "|", " ")
SMALL_BYTES = 1 << 20


def read_delimited(file: File, known: Collection[str], header: bool | None = None) -> dict[str, Table]:
    name, data = file.name, plain_text(file.utf8)
    if declared := re.match(rb'"?sep=([,;|\t ])"?(?=[\r\n])', data):  # a line for Excel
        separator, data = declared[1].decode(), data[declared.end() :]
    else:
        separator = _find_separator(data, known)
    head = list(islice(read_rows(name, data, separator), HEAD_ROWS))
    layout = find_layout(name, head, known, header, spaced=separator == " ")
    bare_edges = "source" in known and not header and not Row(0, layout.names).known_names(known)
    if bare_edges and data is file.utf8 and is_adjacency(file):
        file.notices.append(f"{name} was read as an adjacency list: a node, then its neighbours.")
        return read_adjacency(file)
    table = None
    if len(data) > SMALL_BYTES:
        from whichnode.io.formats.large import read_large

        table = read_large(name, data, separator, layout)
    table = table or table_of_rows(name, read_rows(name, data, separator), layout, "line", separator)
    return graph_tables(table, data)


def _find_separator(data: bytes, known: Collection[str]) -> str:
    """The one that gives a header of usual names, and then the most rows of equal width."""
    longest, filled = LIMITS["characters in a cell"], filter(str.strip, text_lines(data))
    lines = [line[:longest] for line in islice(filled, HEAD_ROWS)]
    lines = [line for line in lines if not line.startswith(("# ", "% ", "```"))] or lines

    def merit(separator: str) -> tuple[bool, float]:
        if not any(separator in line for line in lines):
            return False, 0
        try:
            rows = [Row(0, cells) for cells in split(lines, separator) if cells]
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
