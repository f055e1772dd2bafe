"""Pajek's .net files. NetworkX's reader merges vertices of one name, drops lists of arcs, and needs names."""

from collections.abc import Iterator, Sequence

from whichnode.errors import InputError
from whichnode.io.files import File
from whichnode.io.formats.layout import Row
from whichnode.io.formats.lists import Edge, table_of_edges
from whichnode.io.formats.rows import read_rows
from whichnode.io.limits import check_limit, check_memory
from whichnode.io.table import Table


def read_pajek(file: File) -> dict[str, Table]:
    """Names are the ids if each vertex has its own."""
    sections = _sections(file)
    names = _vertices(file, *sections[0])
    left = next((int(cell) for cell in sections[0][0].cells[2:3] if cell.isdecimal() and len(cell) < 19), 0)
    edges = [
        edge for section in sections[1:] for edge in _edges(file, *section, range(left + 1, len(names) + 1))
    ]
    if len({*names.values()}) < len(names):
        nodes = Table(file.name, [":ID", "Label"], [list(names), list(names.values())])
    else:
        nodes = Table(file.name, [":ID"], [list(names.values())])
        edges = [
            each._replace(source=names.get(each.source, ""), target=names.get(each.target, ""))
            for each in edges
        ]
    table = table_of_edges(file.name, edges)
    table.directed = bool(edges) and all(
        "arcs" in heading.cells[0].lower() for heading, rows in sections[1:] if rows
    )
    return {"nodes": nodes, "edges": table}


def _sections(file: File) -> list[tuple[Row, list[Row]]]:
    """Each line with a star and the rows below it, from *Vertices to the end of the first network."""
    sections: list[tuple[Row, list[Row]]] = []
    for row in (row for row in read_rows(file.name, file.utf8, " ") if not row.mark):
        word = row.cells[0].lower()
        if sections and word in ("*network", "*partition", "*vector", "*vertices"):
            file.notices.append(f"{file.name}: read up to line {row.line}, where the first network ends.")
            break
        if word == "*vertices" or (sections and word.startswith("*")):
            sections.append((row, []))
        elif sections:
            sections[-1][1].append(row)
    if not sections:
        raise InputError(f"{file.name} has no line *Vertices, which a Pajek file needs. Export it again.")
    return sections


def _vertices(file: File, heading: Row, rows: Sequence[Row]) -> dict[str, str]:
    count = "".join(heading.cells[1:2])
    if not count.isdecimal() or len(count) > 18:
        raise InputError(f"{file.name}, line {heading.line}: write the number of vertices after *Vertices.")
    check_limit("nodes", int(count), file.name)
    check_memory(300 * int(count), f"Reading {file.name}")
    numbers = {str(number): str(number) for number in range(1, int(count) + 1)}
    return numbers | {number: "".join(rest[:1]) or number for _, (number, *rest), _ in rows}


def _edges(file: File, heading: Row, rows: Sequence[Row], columns: range) -> Iterator[Edge]:
    """`columns` are the vertices of a matrix's columns: in a network of two modes, those of the second."""
    form, *rest = heading.cells
    form, kind = form.lower(), rest[-1] if rest and rest[0].startswith(":") else ""
    for number, (line, (first, *rest), _) in enumerate(rows, start=1):
        if form in ("*arcs", "*edges") and rest:
            has_weight = len(rest) > 1 and not rest[1].isalpha()  # or else a word for how it is drawn
            yield Edge(line, first, rest[0], kind, rest[1] if has_weight else "1")
        elif form in ("*arcslist", "*edgeslist"):
            yield from (Edge(line, first, other, kind) for other in rest)
        elif form == "*matrix" and len(rest) + 1 == len(columns):
            entries = zip(columns, [first, *rest], strict=True)
            yield from (
                Edge(line, str(number), str(at), kind, cell) for at, cell in entries if cell.strip("0.")
            )
        else:
            raise InputError(
                f"{file.name}, line {line}: this is no edge of {heading.cells[0]}. Fix or delete it."
            )
