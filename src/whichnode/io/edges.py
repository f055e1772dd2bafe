"""An edge table: which columns are its ends and weight, and the adjacency matrix that it gives."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse
from whichnode.errors import InputError
from whichnode.graph.names import ENDS, WEIGHT, first_named, is_id_name, name_key, words_of
from whichnode.io.arrow import distinct, first_row, plain_numbers
from whichnode.io.join import number_ends
from whichnode.io.limits import check_limit, check_memory
from whichnode.io.numbers import exact_numbers
from whichnode.io.summary import Summary
from whichnode.io.table import Column, Table, listed

_HEADER_WORDS = re.compile(
    "from|to|id|node|vertex|source|target|user|friend|follow(er|ed|ee|ing|s)|parent|child|paper|page|account|"
    "person|item|author|name|left|right|first|second|u|v|i|j|von|nach|quelle|ziel|origen|destino|cible"
)


@dataclass
class Edges:
    """`ends` has two rows of positions in `ids`, the distinct ids in the table."""

    table: Table
    columns: tuple[int, int]
    ends: Array
    ids: Column
    weights: Array | None
    weight_column: int | None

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
    columns = _end_columns(table, source, target)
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


def header_is_an_edge(edges: Edges, node_ids: Column) -> bool:
    """Whether a doubtful header is the first edge: it names a node, or does not read like a header."""
    names = [edges.table.names[at] for at in edges.columns]
    if any(first_row(ids, name) >= 0 for name in names for ids in (edges.ids, node_ids)):
        return True
    if len(node_ids) or not len(edges.table) or len(edges.table.names) > 2:
        return False
    words = [{*words_of(name)} for name in names]
    below = {word for at in edges.columns for word in words_of(edges.table.cell(0, at))}
    if not below:  # words above numbers
        return False
    return not any(_HEADER_WORDS.fullmatch(word) for word in (words[0] | words[1]) - below) and not (
        (words[0] & words[1]) - below
    )


def _end_columns(table: Table, source: str | None, target: str | None) -> tuple[int, int]:
    if len(table.names) < 2:
        raise InputError(
            f"{table.name} has one column, {listed(table.names)}, and an edge needs two. "
            "Separate its ends by a comma, a semicolon, a tab or a space."
        )
    keys = [name_key(name) for name in table.names]
    usual = next(([keys.index(key) for key in pair] for pair in ENDS if {*pair} <= {*keys}), [])
    if not usual:  # by position, past a frame's index, an edge's own id and its weight
        usual = [
            at for at, key in enumerate(keys) if key not in ("", "id", "edgeid", "index", "unnamed0", *WEIGHT)
        ]
        named = [at for at in usual if is_id_name(table.names[at])]
        usual = named if len(named) == 2 else usual
    given = [table.find(name) if name else None for name in (source, target)]
    spare = [at for at in dict.fromkeys([*usual, *range(len(keys))]) if at not in given]
    first, second = (spare.pop(0) if at is None else at for at in given)
    if given[0] is not None and given[1] is None and usual[1:2] and usual[1] != first:
        second = usual[1]
    if first == second:
        raise InputError(f"The source and the target are both {table.names[first]!r}. Name two columns.")
    return first, second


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
