"""Parquet files as a sample of their rows, and as parts that a worker can read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa
from pyarrow import parquet

from whichnode.errors import InputError
from whichnode.graph.edge_parts import part_size
from whichnode.io.files import File
from whichnode.io.formats.parts import concatenated, in_parts, listed_members
from whichnode.io.formats.typed import of_arrow
from whichnode.io.table import Line, Table

T = TypeVar("T")

SAMPLE, FEWEST = 100_000, 100  # rows in all, and from each file


class Piece(NamedTuple):
    """A row group of a file, after so many other rows."""

    name: str
    path: Path
    group: int
    before: int
    size: int

    def read(self, columns: Sequence[str]) -> Table:
        if not self.path.exists():
            raise InputError(f"A worker cannot see {self.path}. Put it where every machine does.")
        with File(self.name).parsing(), parquet.ParquetFile(self.path) as stored:
            table = of_arrow(self.name, stored.read_row_group(self.group, columns, use_threads=False))[""]
        return replace(table, lines=lambda row: Line(self.name, "row", self.before + row + 1))


@dataclass(frozen=True)
class Parquet:
    """One file or a folder of them. `sample` has the first rows of each, and `stored` the columns of all."""

    sample: Table
    pieces: list[Piece]
    stored: set[str]


def opened(source: Any) -> Parquet | None:
    """None unless it is one table, in nothing but Parquet files."""
    if not isinstance(source, File) or source.is_pipe:
        return None
    files = listed_members(source) if source.is_folder else [source]
    if not files or not all(map(_is_parquet, files)):
        return None
    pieces, stored, rows = list[Piece](), list[set[str]](), max(SAMPLE // len(files), FEWEST)

    def head(file: File) -> dict[str, Table]:
        with file.parsing(), parquet.ParquetFile(file.path, buffer_size=1 << 16, pre_buffer=False) as each:
            pieces.extend(_pieces(file, each.metadata))
            stored.append({*each.schema_arrow.names})
            batches = [next(each.iter_batches(rows))] if each.metadata.num_rows else []
            return of_arrow(file.name, pa.Table.from_batches(batches, each.schema_arrow))

    sample, *others = in_parts(source, files, head).values()
    return None if others else Parquet(sample, pieces, set.intersection(*stored))


def in_tasks(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """Neighbouring pieces together, as long as they are few rows."""
    tasks, most, room = list[list[Piece]](), part_size(sum(piece.size for piece in pieces)), 0
    for piece in pieces:
        if 2 * room < piece.size:
            tasks.append([])
            room = most
        tasks[-1].append(piece)
        room -= piece.size
    return tasks


def task(work: Callable[[Table], T], columns: Sequence[str]) -> Callable[[Sequence[Piece]], T]:
    """What a worker runs for some pieces."""

    def run(pieces: Sequence[Piece]) -> T:
        result = work(concatenated([piece.read(columns) for piece in pieces]))
        pa.default_memory_pool().release_unused()  # or it counts against the worker's limit from now on
        return result

    return run


def _is_parquet(file: File) -> bool:
    try:
        with file.path.open("rb") as stream:
            return stream.read(4) == b"PAR1"
    except OSError:  # reading it the usual way will say what is wrong
        return False


def _pieces(file: File, metadata: Any) -> Iterator[Piece]:
    before = 0
    for group in range(metadata.num_row_groups):
        if size := metadata.row_group(group).num_rows:
            yield Piece(file.name, file.path.absolute(), group, before, size)
        before += size
