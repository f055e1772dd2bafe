"""An edge table's other columns: a weight, a type, values, times, and text for people."""

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph import Relation
from whichnode.graph.names import INDEX, NO_FEATURES, is_label_name, is_time_name, name_key
from whichnode.io.arrow import distinct, plain_numbers
from whichnode.io.building.nodes import LABEL_LIKE, SHOWN, told_roles
from whichnode.io.columns.reading import CATEGORIES, CONSTANT, DATES, NUMBERS, TEXT, Style, read_column
from whichnode.io.numbers import exact_numbers
from whichnode.io.schema.model import Schema
from whichnode.io.table import Table

TIMES = "times"  # numbers that are moments
MOST_READABLE = 4
_VALUES = (NUMBERS, DATES, TIMES)


def described_edges(name: str, table: Table, schema: Schema) -> tuple[Relation, dict[int, str]]:
    """A relation that lacks only its ends, and each column's role. Writes those roles into the schema."""
    entry = schema.edges[name]
    roles = {table.find(column): role for column, role in entry.parts().items()}
    told, values = told_roles(table, entry.columns), {}
    for at in (at for at in range(len(table.names)) if at not in roles):
        role = told.get(at) or _by_name(table, at, schema)
        if role is None or role in _VALUES:
            style, cells = read_column(table, at, Style(NUMBERS if role == TIMES else role, schema.day_first))
            if (role := role or _by_cells(table, at, style.kind or "", cells)) in _VALUES:
                values[table.names[at]] = cells
        roles[at] = "left out" if role == "ignore" else SHOWN if role in ("show", TEXT, CATEGORIES) else role
    used = {at: "show" if role == SHOWN else role for at, role in roles.items() if role in (*_VALUES, SHOWN)}
    entry.describe({table.names[at]: role for at, role in (used | told).items()})

    # Bare values are shown as they are. Beside text or dates, they need their own text.
    shown = list(used)[:MOST_READABLE] if {SHOWN, DATES} & {*roles.values()} else []
    shown += [at for at, role in roles.items() if role == "type"]
    relation = Relation(
        name,
        source="",
        target="",
        ends=np.broadcast_to(np.int32(0), (2, len(table))),
        directed=entry.directed,
        weights=next((_weights(table, at) for at, role in roles.items() if role == "weight"), None),
        values=values,
        times=[table.names[at] for at, role in roles.items() if role in (DATES, TIMES)],
        columns={table.names[at]: table.array(at) for at in shown},
    )
    return relation, roles


def _by_name(table: Table, at: int, schema: Schema) -> str | None:
    name = table.names[at]
    if name_key(name) in (*NO_FEATURES, *INDEX, "id", "edgeid", "key"):
        return "ignore"
    is_label = is_label_name(name) or (name == schema.label_column and table.header != "none")
    return LABEL_LIKE if is_label and name_key(name) not in map(name_key, schema.keep) else None


def _by_cells(table: Table, at: int, kind: str, cells: Array) -> str:
    if kind not in (NUMBERS, DATES):
        return "ignore" if kind == "vectors" else kind
    if len(cells) > 1 and cells.min() == cells.max():
        return CONSTANT
    is_unix_time = table.header == "none" and np.nanmin(cells) > 1e8
    return TIMES if kind == NUMBERS and (is_unix_time or is_time_name(table.names[at])) else kind


def read_weights(table: Table, column: int) -> Array:
    return _checked(table, column, _numbers(table, column))


def _weights(table: Table, column: int) -> Array | None:
    """None for a column that is empty."""
    weights = _numbers(table, column)
    return None if np.isnan(weights).all() else _checked(table, column, weights)


def _numbers(table: Table, column: int) -> Array:
    def where(number: int) -> object:
        return table.where(int(np.argmax(numbers == number)))

    if (weights := plain_numbers(table.columns[column], table.separator)) is not None:
        return weights
    numbers, texts = distinct(table.array(column))
    return np.asarray(np.array(exact_numbers(texts.to_pylist(), table.separator, "weight", where))[numbers])


def _checked(table: Table, column: int, weights: Array) -> Array:
    if (bad := ~((weights >= 0) & (weights <= np.finfo(np.float32).max))).any():
        row = int(bad.argmax())
        raise InputError(
            f"{table.where(row)}: the weight is {table.cell(row, column) or 'empty'}. Weights must be "
            "finite and not negative, and zero means no edge. Correct it, or pass --weight-column none to "
            "read the column as values."
        )
    return weights.astype(np.float32)
