"""An edge table: which columns are its ends and weight, and the adjacency matrix that it gives."""

import re
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse
from whichnode.errors import InputError
from whichnode.graph.names import WEIGHT, first_named
from whichnode.io.arrow import distinct, first_row, plain_numbers
from whichnode.io.ends import end_columns, header_is_an_edge
from whichnode.io.join import number_ends
from whichnode.io.limits import check_limit, check_memory
from whichnode.io.numbers import exact_numbers
from whichnode.io.summary import Summary
from whichnode.io.table import Column, Table


@dataclass
class Edges:
    """`ends` has two rows of positions in `ids`, the distinct ids in the table."""

    table: Table
    columns: tuple[int, int]
    ends: Array
    ids: Column
    weights: Array | None
    weight_column: int | None

    def lacks_header(self, node_ids: Column) -> bool:
        """Whether the row that was taken for the header is the first edge."""
        return self.table.header == "doubtful" and header_is_an_edge(
            self.table, self.columns, self.ends, self.ids, node_ids
        )

    def as_whole_numbers(self) -> Table:
        """The table with any column of ends such as 7.0 and 12.0 as 7 and 12."""
        return reduce(_without_decimals, self.columns, self.table)

    def note_roles(self, summary: Summary) -> None:
        roles = {self.columns[0]: "source", self.columns[1]: "target", self.weight_column: "weight"}
        for at, name in enumerate(self.table.names):
            summary.note_role(f"Edges: {self.table.name}", roles.get(at, "not used"), name)
        summary.notices += self.table.notices


def read_edges(
    table: Table, source: str | None = None, target: str | None = None, weight: str | None = None
) -> Edges:
    check_limit("edges", len(table), table.name)
    check_memory(48 * len(table), f"Reading {table.name}")
    if not table.names:  # an empty list of records
        table = Table(table.name, ["source", "target"], [[], []])
    columns = end_columns(table, source, target)
    table = table.without_total(lambda cells: not all(cells[at] for at in columns))
    ends, ids = number_ends(*(table.columns[at] for at in columns))
    if (empty := first_row(ids, "")) >= 0:
        row = int((ends == empty).any(axis=0).argmax())
        raise InputError(
            f"{table.where(row)}: the edge lacks one of its two ends. Fill it in, or delete the row."
        )
    weight_at = _weight_column(table, columns, weight)
    return Edges(
        table, columns, ends, ids, None if weight_at is None else _weights(table, weight_at), weight_at
    )


def _without_decimals(table: Table, column: int) -> Table:
    """The table with 7 for 7.0, if every id in the column has the decimal that a frame of floats gives it."""
    if not (len(table) and table.cell(0, column).endswith(".0")):
        return table
    cells = table.array(column)
    if not pc.all(pc.match_substring_regex(cells, r"^\d+\.0$")).as_py():
        return table
    table.notices.append(f"{table.name}: the ids in {table.names[column]!r} were matched without their .0.")
    columns = [*table.columns]
    columns[column] = pc.utf8_slice_codeunits(cells, 0, -2)
    return replace(table, columns=columns)


def _weight_column(table: Table, ends: tuple[int, int], wanted: str | None) -> int | None:
    if wanted:
        return None if wanted == "none" else table.find(wanted)
    if table.header == "none" and len(table.names) > 2 and len(table) and ends == (0, 1):
        first = next(filter(None, table.part(0, 100).texts(2)), "")
        is_time = first.isdigit() and len(first) >= 9
        return 2 if re.fullmatch(r"[-+]?([\d.,]+([eE][-+]?\d+)?|inf|nan)", first) and not is_time else None
    at = first_named(table.names, WEIGHT)
    return None if at in ends else at


def _weights(table: Table, column: int) -> Array | None:
    weights = plain_numbers(table.columns[column], table.separator)
    if weights is None:
        numbers, texts = distinct(table.array(column))

        def where(number: int) -> str:
            return table.where(int(np.argmax(numbers == number)))

        weights = np.array(exact_numbers(texts.to_pylist(), table.separator, "weight", where))[numbers]
    if np.isnan(weights).all():
        return None
    if (bad := ~((weights >= 0) & (weights <= np.finfo(np.float32).max))).any():
        row = int(bad.argmax())
        raise InputError(
            f"{table.where(row)}: the weight is {table.cell(row, column) or 'empty'}. Weights must be "
            "finite and not negative, and zero means no edge. Correct it, or pass --weight-column none."
        )
    return weights.astype(np.float32)


def edge_table(name: str, matrix: Sparse, ids: Column) -> Table:
    """A matrix's entries as an edge table."""
    entries = sp.triu(matrix, format="coo")
    columns = [ids.take(entries.row), ids.take(entries.col), pa.array(entries.data)]
    return Table(name, ["source", "target", "weight"], columns)
