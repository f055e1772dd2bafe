"""Text in which a line gives a node and its neighbours: adjacency lists and SIF."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from whichnode.errors import InputError
from whichnode.io.files import File
from whichnode.io.formats.layout import Row
from whichnode.io.formats.rows import read_rows
from whichnode.io.table import Line, Table


class Edge(NamedTuple):
    line: int
    source: str
    target: str
    type: str = ""
    weight: str = "1"


def read_adjacency(file: File) -> dict[str, Table]:
    rows = list(_rows(file))
    if any(cell.startswith("{") for row in rows[:9] for cell in row.cells):
        raise InputError(
            f"{file.name} is an adjacency list of several lines a node. Save it as an edge list."
        )
    return list_tables(file.name, rows)


def is_adjacency(file: File) -> bool:
    """Whether each line starts with a node of its own, and goes on with any number of others."""
    rows = [row.cells for row in islice(_rows(file), 2_000)]
    if any("" in cells for cells in rows):
        return False
    widths = {*map(len, rows)}
    if len(widths) < 2 or max(widths) < 3 or len({cells[0] for cells in rows}) < len(rows):
        return False
    nodes = {cell for cells in rows for cell in cells[:2]}
    later = [cell for cells in rows for cell in cells[2:]]
    if all(cell.isdigit() for cell in later) and len(widths) > 3:
        return True
    distinct = all(len({*cells[1:]}) == len(cells) - 1 for cells in rows)
    return distinct and 3 * sum(cell in nodes for cell in later) > len(later)


def list_tables(name: str, rows: Sequence[Row]) -> dict[str, Table]:
    edges = [Edge(line, cells[0], other) for line, cells, _ in rows for other in cells[1:]]
    return _tables(name, edges, rows)


def read_sif(file: File) -> dict[str, Table]:
    """A node, a type of edge, and the nodes at its other ends. With any tab in the file, spaces are text."""
    rows = list(_rows(file, "\t" if b"\t" in file.utf8 else " "))
    if short := next((row for row in rows if len(row.cells) == 2), None):
        raise InputError(
            f"{file.name}, line {short.line}: a SIF edge is a node, a type and a node. Add the third."
        )
    edges = [Edge(line, cells[0], other, cells[1]) for line, cells, _ in rows for other in cells[2:]]
    return _tables(file.name, edges, rows)


def _rows(file: File, separator: str | None = None) -> Iterable[Row]:
    """The rows that are no comments, without trailing gaps or the colon after a first one."""
    lines = [line for line in file.utf8[:65_536].splitlines() if not line.startswith((b"#", b"%"))]
    marks = (mark for mark in "\t;,|" if any(mark.encode() in line for line in lines))
    for line, (first, *rest), marked in read_rows(file.name, file.utf8, separator or next(marks, " ")):
        if not marked:
            while rest and not rest[-1]:
                rest.pop()
            yield Row(line, [first.removesuffix(":"), *rest])


def table_of_edges(name: str, edges: Sequence[Edge]) -> Table:
    """With a type and a weight only if some edge has one."""
    columns = {field: [getattr(edge, field) for edge in edges] for field in Edge._fields[1:]}
    columns = {key: cells for key, cells in columns.items() if {*cells} != {Edge._field_defaults.get(key)}}
    return Table(name, [*columns], [*columns.values()], lambda row: Line(name, "line", edges[row].line))


def _tables(name: str, edges: Sequence[Edge], rows: Sequence[Row]) -> dict[str, Table]:
    ids = {row.cells[0] for row in rows} | {edge.target for edge in edges}
    spellings = {unicodedata.normalize("NFC", node): node for node in sorted(ids - {""})}
    ordered = sorted(spellings.values(), key=lambda node: (len(node), node))
    return {"nodes": Table(name, [":ID"], [ordered]), "edges": table_of_edges(name, edges)}
