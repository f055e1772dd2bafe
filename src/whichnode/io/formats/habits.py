"""What particular tools do to delimited text."""

import re
from dataclasses import replace

from whichnode.graph.names import name_key
from whichnode.io.table import Table

_NETWORKX_START = re.compile(rb"[^\s,;{]+[ \t,;][^\s,;{]+[ \t,;]\{('.*)?\}\r?(\n|$)")
_NETWORKX_EDGE = re.compile(rb"(?m)^([^{\n]+)\{(?:.*'weight': (?:np\.\w+\()?([^,})]+))?.*\}(?=\r?$)")
_QUOTED_OR_GAP = re.compile(rb'("[^"]*"?)|(?<![^,;\s])(?:NA|NULL|NaN|\\N)(?![^,;\s])')
_CELL = rb'(?s)(?<![^\n,;\t|])"(?:%s)*+"(?![^\r\n,;\t|])'
_DOUBLING, _ESCAPING = re.compile(_CELL % rb'[^"]++|""'), re.compile(_CELL % rb'[^"\\]++|\\.')
_NEO4J_VALUE = re.compile(rb'""("(?:[^"]|"")*?")""|\bnull\b')
_APOC = {"_id": ":ID", "_labels": ":LABEL", "_start": ":START_ID", "_end": ":END_ID", "_type": ":TYPE"}


def plain_text(data: bytes) -> bytes:
    """The same table as any other tool would write it."""
    if count := re.search(
        rb"\n\(?\d+ rows?( affected| selected| in set.*)?[).]?\s*\Z", data[-200:]
    ):  # SQL shells
        data = data[: -len(count[0])]
    if b"\\" in data and b'"' in _DOUBLING.sub(b"", data) and b'"' not in _ESCAPING.sub(b"", data):  # Spark
        return _ESCAPING.sub(lambda cell: re.sub(rb'\\(")|\\(\\)', rb"\1\1\2", cell[0]), data)
    rows = data[:65_536].partition(b"\n")[2].rpartition(b"\n")[0] + b"\n"
    if b'"""' in rows and _quotes_all_text(rows, _NEO4J_VALUE):  # Neo4j Browser quotes text twice
        return _NEO4J_VALUE.sub(rb"\1", data)
    if re.match(rb"\d+::\S", data):  # MovieLens
        return data.replace(b"::", b"\t")
    if _NETWORKX_START.match(data[:4096]):
        return _NETWORKX_EDGE.sub(lambda edge: edge[1] + (edge[2] or b"1"), data)
    # R quotes all text, so that a bare NA is a gap.
    if (
        data.startswith(b'"')
        and _quotes_all_text(data, _QUOTED_OR_GAP)
        and re.search(rb"N(?:A|ULL|aN)|\\N", data)
    ):
        return _QUOTED_OR_GAP.sub(lambda cell: cell[1] or b'""', data)
    return data


def graph_tables(table: Table, data: bytes) -> dict[str, Table]:
    """KONECT marks two kinds in a comment. Neo4j's edges are directed, and APOC puts them below the nodes."""
    if table.header == "none" and len(table.names) > 1 and re.match(rb"% *bip\b", data):
        table = replace(table, names=[":START_ID(left)", ":END_ID(right)", *table.names[2:]])
    if {"_start", "_end"} <= {*table.names}:
        return _apoc_parts(replace(table, directed=True)) or {"": table}
    return {"": replace(table, directed=":startid" in map(name_key, table.names))}


def _quotes_all_text(data: bytes, quoted: re.Pattern[bytes]) -> bool:
    bare = quoted.sub(b"", data[:65_536].rpartition(b"\n")[0])
    return not re.search(rb"[A-Za-z\x80-\xff]", re.sub(rb"(?i)true|false|\de", b"", bare))


def _apoc_parts(table: Table) -> dict[str, Table]:
    """The nodes' columns come before _start, and the edges' from there on."""
    split = table.names.index("_start")
    starts, has_nodes = table.texts(split), "_id" in table.names[:split]
    parts = {}
    for title, columns in (("nodes", slice(split)), ("edges", slice(split if has_nodes else 0, None))):
        rows = [
            row for row, start in enumerate(starts) if (bool(start) or not has_nodes) == (title == "edges")
        ]
        if rows:
            part, names = table.take(rows), [_APOC.get(name, name) for name in table.names[columns]]
            parts[title] = replace(part, names=names, columns=part.columns[columns])
    return parts
