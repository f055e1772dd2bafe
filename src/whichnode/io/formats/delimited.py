"""CSV, TSV and space-separated text, with the habits of the tools that write it."""

import csv
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import islice

from whichnode.graph.names import name_key
from whichnode.io.files import File
from whichnode.io.formats.layout import HEAD_ROWS, Row, find_layout, table_of_rows, usual_width
from whichnode.io.formats.lists import is_adjacency, read_adjacency
from whichnode.io.formats.rows import read_rows, split, text_lines
from whichnode.io.limits import LIMITS
from whichnode.io.table import Table

SEPARATORS = ("\t", ";", ",", "|", " ")
SMALL_BYTES = 1 << 20
_NETWORKX_DATA = re.compile(
    rb"^([^{\n]+?)([ \t,;])\{(?:.*'weight': (?:np\.\w+\()?([^,})]+))?.*\}(?=\r?$)", re.MULTILINE
)
_QUOTED = rb'"[^"]*"'
_BARE_GAP = rb"(?<![^,;\t\r\n ])(?:NA|NULL|NaN|\\N)(?![^,;\t\r\n ])"
_APOC = {"_id": ":ID", "_labels": ":LABEL", "_start": ":START_ID", "_end": ":END_ID", "_type": ":TYPE"}


def read_delimited(file: File, known: Collection[str], header: bool | None = None) -> dict[str, Table]:
    name, data = file.name, _without_habits(file.utf8)
    if declared := re.match(rb'"?sep=([,;|\t ])"?(?=[\r\n])', data):  # a line for Excel
        separator, data = declared[1].decode(), data[declared.end() :]
    else:
        separator = _find_separator(data, known)
    head = list(islice(read_rows(name, data, separator), HEAD_ROWS))
    layout = find_layout(name, head, known, header, spaced=separator == " ")
    if (
        "source" in known
        and data is file.utf8
        and not header
        and not layout.is_usual(known)
        and is_adjacency(file)
    ):
        file.notices.append(
            f"{name} was read as an adjacency list: on each line a node, then its neighbours."
        )
        return read_adjacency(file)
    table = None
    if len(data) > SMALL_BYTES:
        from whichnode.io.formats.large import read_large

        table = read_large(name, data, separator, layout)
    table = table or table_of_rows(name, read_rows(name, data, separator), layout, "line", separator)
    table.directed = bool(
        {":startid", "start"} & {name_key(name) for name in table.names if name[:1] in ":_"}
    )
    if table.header == "none" and re.match(rb"% *bip\b", data):  # KONECT's mark of two kinds
        table = replace(table, names=[":START_ID(left)", ":END_ID(right)", *table.names[2:]])
    return _apoc_parts(table) if {"_start", "_end"} <= {*table.names} else {"": table}


def _without_habits(data: bytes) -> bytes:
    """NetworkX ends an edge with a dictionary. R quotes all text, so that a bare NA is a gap."""
    head = data[:65_536]
    if re.match(rb"[^\s,;{]+[ \t,;][^\s,;{]+[ \t,;]\{('.*)?\}\r?(\n|$)", head):
        return _NETWORKX_DATA.sub(lambda edge: edge[1] + edge[2] + (edge[3] or b"1"), data)
    bare = re.sub(_QUOTED + b'|"[^"]*$|TRUE|FALSE|\\de|' + _BARE_GAP, b"", head.rpartition(b"\n")[0])
    if (
        head.startswith(b'"')
        and not re.search(rb"[A-Za-z\x80-\xff]", bare)
        and re.search(rb"N(?:A|ULL|aN)|\\N", data)
    ):
        return re.sub(b"(%b)|%b" % (_QUOTED, _BARE_GAP), lambda cell: cell[1] or b'""', data)
    return data


def _apoc_parts(table: Table) -> dict[str, Table]:
    """APOC exports nodes and then edges in one table, each with the other's columns empty."""
    starts = table.texts(table.names.index("_start"))
    first_end = table.names.index("_start")
    parts = {}
    for title, columns in (("nodes", slice(first_end)), ("edges", slice(first_end, None))):
        if rows := [row for row, start in enumerate(starts) if bool(start) == (title == "edges")]:
            part = table.take(rows) if len(rows) < len(table) else table
            columns = columns if "_id" in table.names[:first_end] else slice(None)
            names = [_APOC.get(name, name) for name in part.names[columns]]
            parts[title] = replace(part, names=names, columns=part.columns[columns])
    return parts or {"": table}


def _find_separator(data: bytes, known: Collection[str]) -> str:
    """The one that gives a header of usual names, and then the most rows of equal width."""
    longest = LIMITS["characters in a cell"]
    lines = [
        line[:longest] for line in islice((line for line in text_lines(data) if line.strip()), HEAD_ROWS)
    ]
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
