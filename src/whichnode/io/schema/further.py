"""Files of further rows, each put in the place of the table that it continues."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from whichnode.errors import InputError
from whichnode.graph.names import ENDS, ID, name_key
from whichnode.io.formats.parts import series
from whichnode.io.schema.model import UNSAVED, EdgeSchema, NodeSchema, Schema, TableSchema
from whichnode.io.schema.placing import named
from whichnode.io.schema.renewing import Entry, renewed, replaced_entry
from whichnode.io.schema.sources import Sources
from whichnode.io.table import Table, cell_text, listed, numbered_names


def further(schema: Schema, sources: Sources, nodes: Any, edges: Any, features: Any) -> Schema:
    """The schema with just the entries that have new rows, and with their files."""
    rows = schema.model_copy(update={"nodes": {}, "edges": {}, "database": None})
    kinds = {kind: schema.nodes.get(kind, NodeSchema()) for kind in schema.kinds()}
    for told, file in named(_as_tables(nodes, "The list of nodes"), sources):
        kind = _name(kinds, told, NodeSchema(file=[file]), sources) or schema.label
        _continue(rows.nodes, kind, kinds[kind], file, sources)
        if not kinds[kind].has_table:
            rows.nodes[kind].id = ["id"]
    for told, file in named(_as_tables(edges, "The list of edges"), sources):
        if not schema.edges:
            raise InputError(
                "This project was made without an edge table. To give it one, use `whichnode update`."
            )
        if (name := _name(schema.edges, told, EdgeSchema(file=[file]), sources)) is None:
            raise InputError(
                f"Say which relation {file} continues, as NAME=FILE. There are {listed([*schema.edges])}."
            )
        _continue(rows.edges, name, schema.edges[name], file, sources)
    given = [(schema.entries().get(heading), entry) for heading, entry in rows.entries().items()]
    for name, other in schema.edges.items():  # one table may have given several entries
        for old, new in given:
            shared = old and _place(old) == _place(other) and UNSAVED not in old.file
            if shared and name not in rows.edges and _ends(other) <= {*sources.table(new).names}:
                rows.edges[name] = other.model_copy(update=_place(new), deep=True)
    for told, file in named(features, sources):
        kind = _checked(kinds, told or schema.label)
        entry = rows.nodes.setdefault(
            kind, kinds[kind].model_copy(update={"file": [], "table": None, "features": []})
        )
        entry.features = [*entry.features, file]
    return rows


def require(table: Table, entry: NodeSchema | EdgeSchema, columns: Iterable[str]) -> None:
    """Gives the table's columns the names of the entry's and of these others, or says which it lacks.

    Letter case and spacing may differ, and the id and the ends may go by any of their usual names.
    """
    keys: list[list[str]] = (
        [entry.id or []] if isinstance(entry, NodeSchema) else [end.column for end in entry.ends]
    )
    usual = [[name] for name in ID] if isinstance(entry, NodeSchema) else [*map(list, ENDS)]
    if isinstance(entry, EdgeSchema) and entry.source.kind == entry.target.kind and table.header != "named":
        usual.insert(0, [*map(name_key, numbered_names(2))])
    wanted = list(dict.fromkeys([*chain(*keys), *_ends(entry), *columns]))

    def rename(names: Sequence[str], spellings: Sequence[str]) -> bool:
        free = [name_key(name) if name not in wanted else None for name in table.names]
        if found := not {*names} & {*table.names} and {*spellings} <= {*free}:
            for name, spelling in zip(names, spellings, strict=True):
                table.names[free.index(spelling)] = name
        return found

    for name in (name for name in wanted if name not in table.names):
        rename([name], [name_key(name)])
    if all(len(key) == 1 and key[0] not in table.names for key in keys):
        any(rename([*chain(*keys)], spellings) for spellings in usual)
    if lacking := [name for name in wanted if name not in table.names]:
        raise InputError(
            f"{table.name} lacks {listed(lacking)}, which the project was made with. Add each such column, "
            "even if it is empty."
        )


def _name(entries: Mapping[str, Entry], told: str, new: Entry, sources: Sources) -> str | None:
    if told or len(entries) == 1:
        return _checked(entries, told or next(iter(entries)))
    table: Table = sources.table(new)
    columns = {*table.names}
    fitting = [name for name, old in entries.items() if _ends(old) and _ends(old) <= columns]
    found = replaced_entry(entries, new, series(new.file[0]), table)
    return found or (fitting[0] if len(fitting) == 1 else None)


def _ends(entry: TableSchema) -> set[str]:
    return {*entry.parts()} if isinstance(entry, EdgeSchema) else set()


def _checked(entries: Mapping[str, Any], name: str) -> str:
    if name not in entries:
        raise InputError(f"The project has no {name!r}. Choose from {listed([*entries])}.")
    return name


def _continue(entries: dict[str, Entry], name: str, old: Entry, file: str, sources: Sources) -> None:
    if name in entries:
        entries[name].file.append(file)
        return
    place = _place(renewed(old, type(old)(file=[file]), sources))
    entries[name] = old.model_copy(
        update=place | {"features": []} if isinstance(old, NodeSchema) else place, deep=True
    )


def _place(entry: TableSchema) -> dict[str, Any]:
    return {key: getattr(entry, key) for key in ("file", "table", "header", "format")}


def _as_tables(given: Any, name: str) -> Any:
    """With each list of {column: value} as a table."""
    if isinstance(given, Mapping) and given and all(map(_are_records, given.values())):
        return {told: _as_tables(rows, name) for told, rows in given.items() if rows} or None
    if not _are_records(given):
        return given
    names = list(dict.fromkeys(column for row in given for column in row))
    columns = [[cell_text(row.get(column)) for row in given] for column in names]
    return Table(name, [*map(str, names)], columns) if given else None


def _are_records(given: Any) -> bool:
    return isinstance(given, list) and all(isinstance(row, Mapping) for row in given)
