"""The tables that a schema names. Each is read once, however often drafting and building ask for it."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from whichnode.errors import InputError
from whichnode.graph.names import EDGE_HEADER, NODE_HEADER
from whichnode.io.arrow import keys_of
from whichnode.io.files import File, is_location
from whichnode.io.formats import Tables, chosen, read_tables
from whichnode.io.formats.parts import concatenated
from whichnode.io.join import number_ids
from whichnode.io.schema.mentions import Mentions
from whichnode.io.schema.model import UNSAVED, EdgeSchema, End, TableSchema
from whichnode.io.table import Table, listed

if TYPE_CHECKING:
    from whichnode.io.formats.database import Database


class Sources(ExitStack):
    """`url` is the database's, with any password. `notices` gathers those of all the tables."""

    def __init__(self, encoding: str | None = None, url: str | None = None) -> None:
        super().__init__()
        self.encoding, self.url = encoding, url
        self.notices: list[str] = []
        self.held: dict[str, Any] = {}  # pipes and objects in memory, under made-up names
        self._files: dict[tuple[Any, ...], tuple[Any, Tables]] = {}
        self._tables: dict[tuple[Any, ...], Table] = {}
        self._mentions: dict[tuple[Any, ...], list[Mentions]] = {}

    def name_of(self, source: Any) -> str:
        """What a schema calls a path, a pipe or an object."""
        if is_location(source):
            file = File(source, self.encoding)
            if source != "-" and not file.is_pipe:
                return file.name
            self.held.setdefault(name := f"<{file.name}>", file)
            return name
        self.held[name := f"<{id(source)}>"] = source
        return name

    def open(self, name: str) -> Any:
        if name == UNSAVED:
            raise InputError(
                "The project knows no file for a part of its graph. Give all its files, or a --schema."
            )
        return self.held[name] if name in self.held else File(name, self.encoding)

    @cached_property
    def database(self) -> "Database":
        from whichnode.io.formats.database import Database

        if self.url is None:
            raise InputError(
                "The schema names a table with no file and no database. Add `file` or `database`."
            )
        return self.enter_context(Database.opened(self.url))

    def tables(self, name: str, entry: TableSchema) -> tuple[Any, Tables]:
        """One of the entry's files, and all its tables."""
        if (key := (name, entry.header, entry.format)) not in self._files:
            source = self.open(name)
            self._files[key] = source, read_tables(source, _known(entry), entry.header, entry.format)
        return self._files[key]

    def table(self, entry: TableSchema) -> Table:
        """The entry's parts as one table, whose columns have distinct names."""
        if (key := (type(entry), *entry.file, entry.table, entry.header, entry.format)) not in self._tables:
            parts = [chosen(*self.tables(name, entry), _known(entry), entry.table) for name in entry.file]
            table = concatenated(parts) if parts else self.database.table(entry.table or "")
            self.notices += table.notices
            self._tables[key] = replace(table, names=_distinct(table.names), notices=self.notices)
        return self._tables[key]

    def note_unread(self, entries: Sequence[TableSchema]) -> None:
        """Of a folder, a zip file or a graph's file that holds more than the entries took."""
        given = [(name, entry) for entry in entries for name in entry.file]
        taken = {chosen(*self.tables(name, entry), _known(entry), entry.table) for name, entry in given}
        for source, tables in (self.tables(name, entry) for name, entry in given):
            if rest := [title for title, each in tables.items() if each not in taken and len(each.names) > 1]:
                name = source.name if isinstance(source, File) else "The graph"
                self.notices.append(f"{name} also holds {listed(rest)}, which was not read.")

    def mentions(self, table: Table, ends: Sequence[End]) -> list[Mentions]:
        columns = tuple(tuple(map(table.find, end.column)) for end in ends)
        if (table, columns) not in self._mentions:
            codes, ids = number_ids([keys_of([table.columns[at] for at in each]) for each in columns])
            self._mentions[table, columns] = [
                Mentions(table.names[each[0]], row, ids) for each, row in zip(columns, codes, strict=True)
            ]
        return self._mentions[table, columns]


def _known(entry: TableSchema) -> frozenset[str]:
    return EDGE_HEADER if isinstance(entry, EdgeSchema) else NODE_HEADER


def _distinct(names: list[str]) -> list[str]:
    first = {name: at for at, name in reversed([*enumerate(names)])}
    return [name if first[name] == at else f"{name} ({at + 1})".strip() for at, name in enumerate(names)]
