"""Settles the ends of edge tables and the ids of node tables, and with them any doubtful header."""

from collections.abc import Collection, Mapping

from whichnode.errors import InputError
from whichnode.io.arrow import Column, as_text, first_row, joined, keys_of, numbered
from whichnode.io.schema.ends import end_columns, header_is_an_edge
from whichnode.io.schema.ids import id_column
from whichnode.io.schema.mentions import Mentions
from whichnode.io.schema.model import EdgeSchema, NodeSchema
from whichnode.io.schema.sources import Sources
from whichnode.io.schema.words import is_end_name
from whichnode.io.table import listed


def find_keys(
    edges: Collection[EdgeSchema], nodes: Mapping[str, NodeSchema], sources: Sources, kept: Collection[Column]
) -> dict[str, Column]:
    """Returns each node table's ids. Ends and ids are evidence for each other, and so are the `kept` ids."""
    doubtful = []
    for entry in edges:
        table, asked = sources.table(entry), entry.model_copy(deep=True)
        _find_ends(entry, sources)
        if table.header == "doubtful" and not {*asked.parts()} & {*table.names}:
            doubtful.append((entry, asked))
    for entry, asked in doubtful:
        table, likely = sources.table(entry), [each.model_copy() for each in nodes.values()]
        ids = [*kept, *(_find_ids(each, edges, sources, notices=[]) for each in likely)]
        if header_is_an_edge(table, sources.mentions(table, entry.ends), ids):
            entry.header, entry.source, entry.target = False, asked.source, asked.target
            _find_ends(entry, sources)
    return {kind: _find_ids(entry, edges, sources, sources.notices) for kind, entry in nodes.items()}


def _find_ends(entry: EdgeSchema, sources: Sources) -> None:
    table = sources.table(entry)
    if not table.names:  # an empty list of records
        table.names, table.columns = ["source", "target"], [[], []]
    found = end_columns(table, [table.find(end.column[0]) if end.column else None for end in entry.ends])
    for end, at in zip(entry.ends, found, strict=True):
        end.column = [table.names[table.find(column)] for column in end.column] or [table.names[at]]
    if entry.source.column == entry.target.column:
        raise InputError(f"The source and the target are both {entry.source.column[0]!r}. Name two columns.")


def _find_ids(
    entry: NodeSchema, edges: Collection[EdgeSchema], sources: Sources, notices: list[str]
) -> Column:
    table, asked = sources.table(entry), entry.id
    if not len(table):
        raise InputError(f"{table.name} has no rows. Export it again, with one row a node.")
    ends: list[list[Mentions]] = [sources.mentions(sources.table(each), each.ends) for each in edges]
    named = joined(*(source.ids for source, _ in ends)) if ends else None
    end_names = [side.name for pair in ends for side in pair]
    if asked is not None:
        columns = [*map(table.find, asked)]
    elif (at := id_column(table, entry.label, named, end_names)) is not None:
        columns = [at]
    else:
        columns = []
        notices.append(f"{table.name} has no id column, so its rows are numbered from 0.")
    entry.id = [table.names[at] for at in columns]
    if columns and table.header == "doubtful" and entry.id != asked:
        if named is not None and first_row(named, entry.id[0]) >= 0:
            entry.header, entry.id = False, [str(columns[0] + 1)]
            return _find_ids(entry, edges, sources, notices)
        if not is_end_name(entry.id[0]):
            first = listed(table.names, 3)
            notices.append(f"{table.where(-1)}: {first} was read as a header. If not, pass --no-node-header.")
    return as_text(keys_of([table.columns[at] for at in columns])) if columns else numbered(len(table))
