"""Puts the files that a user names into a schema: as new entries, or in place of those that they replace."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from whichnode.errors import InputError
from whichnode.graph.names import TYPE, first_named, name_key
from whichnode.io.files import is_location
from whichnode.io.formats.parts import continues, series
from whichnode.io.schema.model import PLAIN_KIND, EdgeSchema, NodeSchema, Schema, TableSchema, unused
from whichnode.io.schema.options import Options, name_list
from whichnode.io.schema.renewing import Entry, renewed, replaced_entry
from whichnode.io.schema.sources import Sources
from whichnode.io.schema.words import NOUNS, are_alike, id_space, noun_of
from whichnode.io.table import Table

_TOLD = re.compile(r"([\w :-]+)=(.+)")


class Placing:
    """
    Attributes:
        tables: Those that were given, by the heading of their entry.
        featured: The kinds whose features were given.
        kinds: For some relations, what the user called the kinds at their two ends.
    """

    def __init__(self, schema: Schema, options: Options, sources: Sources) -> None:
        self._schema, self._options, self._sources = schema, options, sources
        self.tables: dict[str, Table] = {}
        self.featured: set[str] = set()
        self.kinds: dict[str, list[str]] = {}

    def place(self, edges: Any, nodes: Any, features: Any) -> None:
        """A graph's file brings its own nodes, unless others are given, and its own features."""
        options = self._options
        edge_keys: dict[str, Any] = {"header": options.edge_header, "format": options.edge_format}
        node_keys: dict[str, Any] = {"header": options.node_header, "table": options.node_sheet}
        relations = [
            (told, EdgeSchema(file=[file], table=options.edge_sheet, **edge_keys))
            for told, file in named(edges, self._sources)
        ]
        own = {entry.file[0]: table for _, entry in relations if (table := self._own_nodes(entry))}
        kinds = [(told, NodeSchema(file=[file], **node_keys)) for told, file in named(nodes, self._sources)]
        kinds = self._grouped(kinds or [("", NodeSchema(file=[file], **edge_keys)) for file in own])
        for told, edge_entry in self._grouped(relations):
            self._place_edges(told, edge_entry)
        for told, node_entry in kinds:
            self._place_nodes(told, node_entry, alone=len(kinds) == 1)
        archives = [("", file) for file, table in own.items() if table.with_features]
        for told, file in [*archives, *named(features, self._sources)]:
            kind = told or self._schema.label or next(iter(self._schema.nodes), PLAIN_KIND)
            entry = self._schema.nodes.setdefault(kind, NodeSchema())
            entry.features = [*entry.features, file] if kind in self.featured else [file]
            self.featured.add(kind)

    def _own_nodes(self, entry: EdgeSchema) -> Table | None:
        _, tables = self._sources.tables(entry.file[0], entry)
        found = [table for title, table in tables.items() if name_key(title) == "nodes"]
        return found[0] if found and len(tables) > 1 else None

    def _grouped(self, entries: Sequence[tuple[str, Entry]]) -> list[tuple[str, Entry]]:
        """With the parts of one table in one entry."""
        groups: list[list[tuple[str, Entry]]] = []
        for each in entries:
            if group := next((group for group in groups if self._are_parts(group[0], each)), None):
                group.append(each)
            else:
                groups.append([each])
        for (_, first), *rest in groups:
            first.file += [part.file[0] for _, part in rest]
        return [group[0] for group in groups]

    def _are_parts(self, first: tuple[str, TableSchema], second: tuple[str, TableSchema]) -> bool:
        """They have the same columns, and names that do not speak of two relations or two kinds."""
        entries = first[1], second[1]
        tables, titles = [*map(self._sources.table, entries)], {*map(self._title, entries)}
        one_kind = isinstance(first[1], NodeSchema) and bool(first[0] or not titles & NOUNS)
        one_name = len(titles) == 1 or one_kind or not len(tables[0])  # a header may have a file to itself
        return first[0] == second[0] and one_name and continues(*tables)

    def _title(self, entry: TableSchema) -> str:
        title = "" if entry.file[0] in self._sources.held else series(entry.file[0])
        return noun_of(title) if isinstance(entry, NodeSchema) else title

    def _place_edges(self, told: str, entry: EdgeSchema) -> None:
        entries, title, table = self._schema.edges, self._title(entry), self._sources.table(entry)
        free = {name: old for name, old in entries.items() if f"edges.{name}" not in self.tables}
        only = next(iter(free), None) if len(entries) == 1 else None
        if name := replaced_entry(free, entry, title, table) or only:
            entries[name] = renewed(entries[name], entry, self._sources)
        else:
            entry.directed = _is_directed(table)
            entries[name := unused(title or "edges", entries)] = entry
        if kinds := told.split(":") if told else name_list(self._options.kinds):
            if len(kinds) > 2 or not all(kinds):
                raise InputError(f"An edge has two ends, so name one kind or two, not {kinds}.")
            self.kinds[name] = [kinds[0], kinds[-1]]
            entries[name].source.kind, entries[name].target.kind = [], []
        self.tables[f"edges.{name}"] = self._sources.table(entries[name])

    def _place_nodes(self, told: str, entry: NodeSchema, alone: bool) -> None:
        schema, table = self._schema, self._sources.table(entry)
        told = told or next(filter(None, map(id_space, table.names)), "")
        title, kinds = told or self._title(entry), schema.kinds()
        free = {kind: old for kind, old in schema.nodes.items() if f"nodes.{kind}" not in self.tables}
        kind = next(
            (kind for kind in kinds if are_alike(kind, title) and f"nodes.{kind}" not in self.tables), None
        )
        if not told:
            kind = kind or replaced_entry(free, entry, title, table)
            if kind is None and alone and kinds and (len(kinds) == 1 or title not in NOUNS):
                kind = kinds[0]
        kind = kind or unused(title if told or title in NOUNS or (title and not alone) else PLAIN_KIND, kinds)
        schema.nodes[kind] = renewed(free[kind], entry, self._sources) if kind in free else entry
        self.tables[f"nodes.{kind}"] = self._sources.table(schema.nodes[kind])


def named(given: Any, sources: Sources) -> Iterator[tuple[str, str]]:
    """For each source, its key or what stood before an =, and the schema's name for it."""
    if isinstance(given, Mapping) and given and all(map(_is_source, given.values())):
        yield from ((str(told), sources.name_of(each)) for told, each in given.items())
    elif isinstance(given, list | tuple) and all(map(_is_source, given)):
        yield from (pair for each in given for pair in named(each, sources))
    elif isinstance(given, str) and (told := _TOLD.match(given)) and not os.path.lexists(given):
        yield told[1], sources.name_of(told[2])
    elif given is not None:
        yield "", sources.name_of(given)


def _is_source(value: Any) -> bool:
    return is_location(value) or hasattr(value, "columns") or hasattr(value, "adj")


def _is_directed(table: Table) -> bool:
    """A plain list is not, unless Gephi's Type column says so."""
    at = first_named(table.names, TYPE)
    return table.directed or (at is not None and {*table.head(1_000).texts(at)} == {"Directed"})
