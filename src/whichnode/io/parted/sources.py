"""Sources in which a Parquet edge table is only a sample, whose ends still mention every id."""

from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from whichnode.graph.executors import Executor
from whichnode.io.arrow import Column, as_text, is_among, positions_in, stacked
from whichnode.io.formats import Tables
from whichnode.io.join import number_ids
from whichnode.io.limits import check_limit
from whichnode.io.parted import files
from whichnode.io.schema.mentions import Mentions
from whichnode.io.schema.model import EdgeSchema, End, TableSchema
from whichnode.io.schema.sources import Sources
from whichnode.io.table import Table
from whichnode.progress import track


class PartedSources(Sources):
    """`sampled` has the files behind each table that is a sample."""

    def __init__(self, executor: Executor, encoding: str | None, url: str | None) -> None:
        super().__init__(encoding, url)
        self.executor, self.sampled = executor, dict[Table, list[files.Parquet]]()
        self._parquet: dict[str, files.Parquet | None] = {}
        self._is_sampling = True

    def read_whole(self) -> None:
        """From here on, it reads as on one machine."""
        self._is_sampling = False
        for held in (self.sampled, self._tables, self._mentions, self.notices):
            held.clear()

    def tables(self, name: str, entry: TableSchema) -> tuple[Any, Tables]:
        if not (parts := self._parts(entry)):
            return super().tables(name, entry)
        return self.open(name), {"": parts[entry.file.index(name)].sample}

    def table(self, entry: TableSchema) -> Table:
        table = super().table(entry)
        if parts := self._parts(entry):
            self.sampled[table] = parts
        return table

    def pieces(self, table: Table) -> list[files.Piece]:
        return [piece for each in self.sampled[table] for piece in each.pieces]

    def is_stored(self, table: Table, columns: Iterable[str]) -> bool:
        """Whether it is a sample, and these columns are in the files and not in the names of folders."""
        names = {table.names[table.find(column)] for column in columns}
        return table in self.sampled and all(names <= each.stored for each in self.sampled[table])

    def mentions(self, table: Table, ends: Sequence[End]) -> list[Mentions]:
        columns = tuple(tuple(map(table.find, end.column)) for end in ends)
        wanted = [column for end in ends for column in end.column]
        if (table, columns) not in self._mentions and len(wanted) == 2 and self.is_stored(table, wanted):
            self._mentions[table, columns] = self._all_mentions(table, [at for (at,) in columns])
        return super().mentions(table, ends)

    def _parts(self, entry: TableSchema) -> list[files.Parquet]:
        if not (self._is_sampling and isinstance(entry, EdgeSchema) and entry.format in (None, "parquet")):
            return []
        for name in {*entry.file} - self._parquet.keys():
            self._parquet[name] = files.opened(self.open(name))
        parts = [each for name in entry.file if (each := self._parquet[name]) and each.pieces]
        return parts if len(parts) == len(entry.file) else []

    def _all_mentions(self, table: Table, columns: list[int]) -> list[Mentions]:
        def distinct(part: Table) -> list[Column]:
            return [pc.unique(part.columns[part.find(name)]) for name in names]

        names, tasks = [table.names[at] for at in columns], files.in_tasks(pieces := self.pieces(table))
        check_limit("edges", sum(piece.size for piece in pieces), table.name)
        unions = _Union(), _Union()
        results = self.executor.map(files.task(distinct, names), tasks)
        for found in track(results, "Reading the edges' ids, part", len(tasks)):
            for union, ids in zip(unions, found, strict=True):
                union.add(ids)
        owns = [as_text(union.ids()) for union in unions]
        ids = number_ids([stacked(owns)])[1]
        sides = [Mentions(table.names[at], positions_in(ids, table.array(at)), ids) for at in columns]
        return [side.using(is_among(ids, own)) for side, own in zip(sides, owns, strict=True)]


class _Union:
    """Distinct ids. Merging only when as many wait as are known keeps the time linear."""

    def __init__(self) -> None:
        self._parts: list[Column] = []

    def add(self, ids: Column) -> None:
        self._parts.append(pa.chunked_array([ids]))
        if sum(map(len, self._parts[1:])) > len(self._parts[0]):
            self._parts = [self.ids()]

    def ids(self) -> Column:
        ids = pa.chunked_array([pc.unique(stacked(self._parts))])
        check_limit("nodes", len(ids), "The graph")
        return ids
