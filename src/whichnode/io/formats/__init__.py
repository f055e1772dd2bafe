"""Any file or object as tables. A workbook, a folder or a graph's file holds several, each under a title."""

import re
from collections.abc import Callable, Collection
from importlib import import_module
from typing import Any

from whichnode.errors import InputError
from whichnode.graph.names import EDGE_HEADER, NODE_HEADER, name_key
from whichnode.io.files import ZIP, File, is_location
from whichnode.io.formats.delimited import read_delimited
from whichnode.io.formats.parts import in_parts, members
from whichnode.io.table import Table, listed

# name: (module:function, extensions, how such a file starts). A module is imported only for its own files.
FORMATS = {
    "workbook": ("typed:read_workbook", ".xlsx .xlsm .xls .xlsb .ods", rb"\xd0\xcf\x11\xe0"),
    "parquet": ("typed:read_parquet", ".parquet .pq", rb"PAR1"),
    "arrow": ("typed:read_arrow", ".arrow .feather", rb"ARROW1"),
    "json": ("records:read_json", ".json .jsonl .ndjson .cyjs", rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:'),
    "graphml": ("networks:read_graphml", ".graphml", rb"\s*(<[?!][^>]*>\s*)*<graphml"),
    "gexf": ("networks:read_gexf", ".gexf", rb"\s*(<[?!][^>]*>\s*)*<gexf"),
    "gml": ("networks:read_gml", ".gml", rb"\s*((Creator|Version|#).*+\s++)*+graph\s*\["),
    "pajek": ("pajek:read_pajek", ".paj", rb"(?i)\s*((%|\*network).*+\s++)*+\*vertices"),
    "sif": ("lists:read_sif", ".sif", None),
    "adjacency": ("lists:read_adjacency", ".adjlist", rb"#.*\n# GMT "),
    "matrix-market": ("matrices:read_market", ".mtx", rb"(?i)%+MatrixMarket"),
    "mat": ("matrices:read_archive", ".mat", rb"MATLAB \d"),
    "npz": ("matrices:read_archive", ".npz .npy", rb"\x93NUMPY"),
}
_OTHERS = {
    ".db .sqlite .sqlite3": "a database. Give it as --database",
    ".pkl .pickle .gpickle .pt .pth": "a pickle, which could run code. Load it in Python, or save it as CSV",
    ".tar .tgz .7z .rar .zst": "packed in a way that whichnode does not read. Unpack it first",
    ".dot .gv .xgmml .gdf .lgl .rds .rdata .h5 .ttl .xml": "in a format that whichnode does not read. Save "
    "it as GraphML or CSV",
}
_TITLES = {NODE_HEADER: ("nodes", "vertices", "node"), EDGE_HEADER: ("edges", "edge", "edgelist")}
_USUAL = NODE_HEADER | EDGE_HEADER

Tables = dict[str, Table]


def read_table(source: Any, known: frozenset[str], sheet: str | None = None) -> Table:
    """`known` holds the keys of the column names that mark the wanted table's header."""
    source = File(source) if is_location(source) else source
    return chosen(source, read_tables(source, known), known, sheet)


def read_tables(
    source: Any, known: Collection[str], header: bool | None = None, form: str | None = None
) -> Tables:
    """A File, a frame or a NetworkX graph. `form` names one of FORMATS, or "table" for delimited text."""
    if isinstance(source, Table):
        return {"": source}
    if not isinstance(source, File):
        return _reader("networks:read_network" if hasattr(source, "adj") else "typed:read_frame")(source)
    form = form or format_of(source)
    if form == "folder":
        return in_parts(source, members(source), lambda file: read_tables(file, _USUAL | {*known}, header))
    if form == "workbook":
        return _reader(FORMATS[form][0])(source, _USUAL | {*known}, header)
    if form not in (*FORMATS, "table"):
        raise InputError(f"There is no format {form!r}. Choose from {listed(['table', *FORMATS], 20)}.")
    read = _reader(FORMATS[form][0]) if form in FORMATS else None
    with source.decoding():
        tables = read(source) if read else read_delimited(source, known, header)
    for table in tables.values():
        table.notices += source.notices
    return tables


def format_of(file: File) -> str:
    """What the file starts with counts before its name."""
    if file.is_folder:
        return "folder"
    for name, (_, _, start) in FORMATS.items():
        if start and re.match(start, file.data[:4096].removeprefix(b"\xef\xbb\xbf")):
            return name
    for name, (_, suffixes, _) in FORMATS.items():
        if file.suffix in suffixes.split():
            return name
    suffix = ".dot" if re.match(rb"\s*(strict )?(di)?graph\b[\w\s\"]*+\{", file.data[:4096]) else file.suffix
    for suffixes, remedy in _OTHERS.items():
        if suffix in suffixes.split():
            raise InputError(f"{file.name} is {remedy}.")
    if file.data.startswith(ZIP):
        return "workbook" if re.search(rb"\[Content_Types]\.xml|mimetypeapplication", file.data) else "folder"
    return "pajek" if file.suffix == ".net" and re.search(rb"(?im)^\*vertices", file.utf8) else "table"


def chosen(source: Any, tables: Tables, known: frozenset[str], title: str | None = None) -> Table:
    """The table of this title, or else the one that is most like what is wanted."""
    name = source.name if isinstance(source, File) else "The graph"
    if title:
        if not (found := [each for each in tables if each.casefold() == title.casefold()]):
            raise InputError(
                f"{name} has no sheet {title!r}. Choose from {listed([*filter(None, tables)]) or 'none'}."
            )
        return tables[found[0]]

    def merit(title: str) -> tuple[bool, int]:
        keys = {*map(name_key, tables[title].names)}
        ends = "source" not in known and len(keys & EDGE_HEADER) > 1
        return name_key(title) in _TITLES.get(known, ()), len(keys & known) - 2 * ends

    best = max(tables, key=lambda title: (merit(title), len(tables[title])))
    if len(alike := [title for title in tables if merit(title) == merit(best)]) > 1:
        remedy = "Choose one with --edge-sheet or --node-sheet, or give each file by itself"
        if format_of(source) == "folder":
            raise InputError(f"{name} holds several tables: {listed(alike)}. {remedy}.")
        tables[best].notices.append(f"{name} has several sheets alike, and only {best!r} was read.")
    return tables[best]


def _reader(place: str) -> Callable[..., Tables]:
    module, function = place.split(":")
    reader: Callable[..., Tables] = getattr(import_module(f"whichnode.io.formats.{module}"), function)
    return reader
