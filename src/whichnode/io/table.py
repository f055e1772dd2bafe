"""A table from any source, whose cells are read as text and can be traced to their line."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from whichnode.errors import InputError
from whichnode.graph.names import name_key
from whichnode.io.limits import check_limit

Column: TypeAlias = Any  # a pyarrow array; it is slow to import, so small tables hold lists instead

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|totaal|итого|合计|合計):?", re.IGNORECASE)


def numbered_names(width: int) -> list[str]:
    return [f"column {number}" for number in range(1, width + 1)]


@dataclass
class Table:
    """
    Attributes:
        name: What messages call it.
        columns: Each a sequence of strings or a pyarrow array of any type.
        line: The line of the file on which a row starts. Row −1 is the header.
        header: "named" if the names are surely a header, "none" if they are made up, and "doubtful" if
            they might be the first row of data, which only the ids can tell.
        native: Whether it is a frame, whose ids and labels keep their Python types.
        drawing: The names of the columns that only say how a row is drawn.
    """

    name: str
    names: list[str]
    columns: list[Any]
    line: Callable[[int], int] = lambda row: row + 1
    unit: str = "row"
    header: str = "named"
    native: bool = False
    separator: str = ""
    drawing: Collection[str] = ()
    notices: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_limit("columns", len(self.names), self.name)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def where(self, row: int) -> str:
        return f"{self.name}, {self.unit} {self.line(int(row))}"

    def texts(self, column: int) -> Sequence[str]:
        cells = self.columns[column]
        return cells if isinstance(cells, Sequence) else self.array(column).to_pylist()

    def array(self, column: int) -> Column:
        """The column as a pyarrow array of strings, with "" for a gap."""
        from whichnode.io.arrow import as_text

        return as_text(self.columns[column])

    def cell(self, row: int, column: int) -> str:
        return Table("", [""], [self.columns[column][int(row) : int(row) + 1]]).texts(0)[0]

    def part(self, start: int, stop: int) -> "Table":
        columns = [cells[int(start) : int(stop)] for cells in self.columns]
        return replace(self, columns=columns, line=lambda row: self.line(row + start))

    def take(self, rows: Any) -> "Table":
        """The table of the rows at these positions."""
        columns = [
            [cells[row] for row in rows] if isinstance(cells, Sequence) else cells.take(rows)
            for cells in self.columns
        ]
        return replace(self, columns=columns, line=lambda row: self.line(int(rows[row]) if row >= 0 else row))

    def headerless(self) -> "Table":
        """The same table with its header as the first row of data."""
        columns: list[Any] = []
        for first, cells in zip(self.names, self.columns, strict=True):
            if isinstance(cells, Sequence):
                columns.append([first, *cells])
            else:
                from whichnode.io.arrow import joined

                columns.append(joined([first], cells))
        names = numbered_names(len(columns))
        return replace(self, names=names, columns=columns, line=lambda row: self.line(row - 1), header="none")

    def without_total(self, is_no_record: Callable[[list[str]], bool]) -> "Table":
        """The table less a last row of totals. `is_no_record` tells that from a node that is called Total."""
        cells = [self.cell(len(self) - 1, at) for at in range(len(self.names))] if len(self) > 1 else []
        if not (_TOTAL.fullmatch(next(filter(None, cells), "")) and is_no_record(cells)):
            return self
        self.notices.append(f"{self.where(len(self) - 1)}: left out as a row of totals.")
        return self.part(0, len(self) - 1)

    def find(self, wanted: str | int) -> int:
        """The position of the column that a user names: by name, by number from 1, from −1, or "last"."""
        wanted, width = str(wanted), len(self.names)
        for spelling in (str, name_key):
            names = [spelling(name) for name in self.names]
            if spelling(wanted) in names and (spelling is str or not wanted.startswith("-")):
                return names.index(spelling(wanted))
        number = -1 if wanted == "last" else int(wanted) if re.fullmatch(r"-?\d{1,9}", wanted) else 0
        if 1 <= abs(number) <= width:
            return number - 1 if number > 0 else width + number
        raise InputError(
            f"{self.name} has no column {wanted!r}. Its columns are {listed(self.names)}. "
            "Give one of those, or a column's number."
        )


def listed(names: Sequence[Any], most: int = 8) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(name)[:60] for name in names[:most]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
