"""A table from any source, whose cells are read as text and can be traced to their line."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple

from whichnode.errors import InputError
from whichnode.graph.names import name_key
from whichnode.io.limits import check_limit

TOTAL = re.compile(
    r"(?i)(\w+ )?((sub-?|sous-)?total(s|e|t)?|(eind|sub)?totaal|(total|zwischen)?s[uo]mm?[ae]?"
    r"|gesamt\w*|ergebnis|razem|celkem|toplam|итого?|всего|[合总総總小][计計]|총?합계)( \w+)?:?"
)


class Line(NamedTuple):
    """Where a row is written. `unit` is a word such as "line" or "record"."""

    file: str
    unit: str
    number: int

    def __str__(self) -> str:
        return f"{self.file}, {self.unit} {self.number}"


@dataclass(eq=False)
class Table:
    """
    Attributes:
        name: What messages call it.
        columns: Each a sequence of strings or a pyarrow array. Small files do without pyarrow.
        lines: Where a row is; by default its number. Row −1 is the header.
        header: "named" if the names are surely a header, "none" if they are made up, and "doubtful" if
            they might be the first row of data, which only the ids can tell.
        native: Whether it is a frame, whose ids and labels keep their Python types.
        originals: The ids of a NetworkX graph, by their text.
        directed: Whether the format says that the edges have a direction.
        rows_from: For the rows and entries of a matrix, the number of its first row.
        with_features: Whether the same file holds features for these nodes.
    """

    name: str
    names: list[str]
    columns: list[Any]
    lines: Callable[[int], Line] | None = None
    header: str = "named"
    separator: str = ""
    notices: list[str] = field(default_factory=list)
    native: bool = False
    originals: Mapping[str, Any] | None = None
    directed: bool = False
    rows_from: int | None = None
    with_features: bool = False

    def __post_init__(self) -> None:
        check_limit("columns", len(self.names), self.name)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def where(self, row: int) -> Line:
        return self.lines(int(row)) if self.lines else Line(self.name, "row", int(row) + 1)

    def texts(self, column: int) -> Sequence[str]:
        cells = self.columns[column]
        return cells if isinstance(cells, Sequence) else self.array(column).to_pylist()

    def array(self, column: int) -> Any:
        """The column as a pyarrow array of strings, with "" for a gap."""
        from whichnode.io.arrow import as_text

        return as_text(self.columns[column])

    def cell(self, row: int, column: int) -> str:
        return Table("", [""], [self.columns[column][int(row) : int(row) + 1]]).texts(0)[0]

    def head(self, size: int) -> "Table":
        return replace(self, columns=[cells[:size] for cells in self.columns])

    def take(self, rows: Any) -> "Table":
        """The table of the rows at these positions."""
        columns = [
            [cells[row] for row in rows] if isinstance(cells, Sequence) else cells.take(rows)
            for cells in self.columns
        ]
        return replace(self, columns=columns, lines=lambda row: self.where(rows[row] if row >= 0 else row))

    def headerless(self) -> "Table":
        """The same table with its header as the first row of data."""
        columns = [chained([[first], cells]) for first, cells in zip(self.names, self.columns, strict=True)]
        names = numbered_names(len(columns))
        return replace(
            self, names=names, columns=columns, lines=lambda row: self.where(row - 1), header="none"
        )

    def without_total(self, is_no_record: Callable[[list[str]], bool]) -> "Table":
        """The table less a last row of totals. `is_no_record` tells that from a node that is called Total."""
        cells = [self.cell(len(self) - 1, at) for at in range(len(self.names))] if len(self) > 1 else []
        if not (TOTAL.fullmatch(next(filter(None, cells), "")) and is_no_record(cells)):
            return self
        self.notices.append(f"{self.where(len(self) - 1)}: left out as a row of totals.")
        return self.head(len(self) - 1)

    def position(self, wanted: str | int) -> int | None:
        """The column that a user names: by name, by number from 1, from −1, or as "last"."""
        wanted, width = str(wanted), len(self.names)
        for names in (self.names, [name.removesuffix(":ID") for name in self.names]):
            if wanted in names:
                return names.index(wanted)
        if not wanted.startswith("-") and (key := name_key(wanted)) in (keys := [*map(name_key, self.names)]):
            return keys.index(key)
        number = -1 if wanted == "last" else int(wanted) if re.fullmatch(r"-?\d{1,9}", wanted) else 0
        return (number - (number > 0)) % width if 1 <= abs(number) <= width else None

    def find(self, wanted: str | int) -> int:
        if (at := self.position(wanted)) is None:
            raise InputError(
                f"{self.name} has no column {wanted!r}. Its columns are {listed(self.names)}. "
                "Give one of those, or a column's number."
            )
        return at


def chained(parts: Sequence[Any]) -> Any:
    """One column from several."""
    if all(isinstance(cells, Sequence) for cells in parts):
        return list(chain.from_iterable(parts))
    from whichnode.io.arrow import stacked

    return stacked(parts)


def numbered_names(width: int) -> list[str]:
    return [f"column {number}" for number in range(1, width + 1)]


def cell_text(value: Any) -> str:
    """A typed value as a CSV file would hold it."""
    if isinstance(value, str):
        return value.strip().encode(errors="replace").decode()  # JSON can hold half of an emoji
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, float):
        return "" if value != value else str(int(value)) if value.is_integer() else repr(value)
    if isinstance(value, bool | list | tuple | dict):
        return cell_text(json.dumps(value, ensure_ascii=False, default=str))
    return "" if value is None else str(value)


def listed(names: Sequence[Any], most: int = 8) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(name)[:60] for name in names[:most]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
