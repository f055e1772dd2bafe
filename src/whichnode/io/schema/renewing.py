"""A new file in the place of an entry's old one."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from whichnode.graph.names import EDGE_HEADER, NODE_HEADER, name_key
from whichnode.io.schema.model import NONE, EdgeSchema, End, NodeSchema
from whichnode.io.schema.sources import Sources
from whichnode.io.table import Table

Entry = TypeVar("Entry", NodeSchema, EdgeSchema)


def replaced_entry(entries: Mapping[str, Entry], new: Entry, title: str, table: Table) -> str | None:
    """The one that has the new file's name, or else the only one that has its columns."""
    for name, old in entries.items():
        if name == title or Path(new.file[0]).name in [Path(file).name for file in old.file]:
            return name
    fitting = [name for name, old in entries.items() if (own := _columns(old)) and own <= {*table.names}]
    return fitting[0] if len(fitting) == 1 else None


def renewed(old: Entry, new: Entry, sources: Sources) -> Entry:
    """The new file, with whatever was said of the old one and still fits. The rest is inferred again."""
    entry = old.model_copy(update={"file": new.file}, deep=True)
    if {*map(name_key, sources.table(new).names)} & (EDGE_HEADER | NODE_HEADER):
        entry.header = entry.format = None
    if (old.table or "").casefold() not in map(str.casefold, sources.tables(new.file[0], new)[1]):
        entry.table = None
    entry = entry.model_copy(update=new.model_dump(include={"header", "format", "table"}, exclude_none=True))
    table = sources.table(entry)

    def has(*columns: str) -> bool:
        return all(column == NONE or table.position(column) is not None for column in columns)

    entry.columns = {column: role for column, role in old.columns.items() if has(column)}
    if isinstance(entry, NodeSchema):
        entry.id = entry.id if entry.id and has(*entry.id) else None
        return entry
    entry.weight, entry.type = (each if each and has(each) else None for each in (entry.weight, entry.type))
    entry.source.rows_from = entry.target.rows_from = None
    if not has(*entry.source.column, *entry.target.column):
        kinds = entry.source.kind if entry.source.kind == entry.target.kind else []
        entry.source, entry.target = End(kind=kinds), End(kind=kinds)
    return entry


def _columns(entry: NodeSchema | EdgeSchema) -> set[str]:
    """Those that tell its table from others, which `id` alone does not."""
    return {*entry.columns, *(entry.parts() if isinstance(entry, EdgeSchema) else entry.links)}
