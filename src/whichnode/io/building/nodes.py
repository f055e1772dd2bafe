"""A node table: its ids, its labels, and its other columns as features and as text for people."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph.names import NO_FEATURES, drawing_names, first_named, label_columns, name_key
from whichnode.io.arrow import (
    Column,
    as_text,
    distinct,
    first_row,
    keys_of,
    matching,
    numbered,
    plain_numbers,
)
from whichnode.io.building.subtotals import without_subtotals
from whichnode.io.columns.reading import numbers_in
from whichnode.io.formats.matrices import LABEL_ARRAYS
from whichnode.io.labels import LabelReader
from whichnode.io.limits import check_limit
from whichnode.io.predicted import refuse_predictions
from whichnode.io.schema.model import NodeSchema, Schema
from whichnode.io.table import Table, counted, listed

LABEL_LIKE, DRAWING, SHOWN = "left out, named like a label", "left out, part of the drawing", "shown only"
_UNUSED = {"show": SHOWN, "ignore": "left out"}


def node_rows(table: Table, entry: NodeSchema, is_linked: Callable[[str], bool]) -> tuple[Table, Column]:
    """The table with one row a node, and their ids."""
    check_limit("nodes", len(table), table.name)
    if not (columns := [*map(table.find, entry.id or ())]):
        return table, numbered(len(table))
    at = columns[0]
    table = without_subtotals(table, at, lambda cells: not (cells[at] and is_linked(cells[at])))
    whole = table.without_total(
        lambda cells: not cells[at] or (_holds_sums(table, at) and not is_linked(cells[at]))
    )
    ids = as_text(keys_of([whole.columns[at] for at in columns]))
    if (row := first_row(ids, "")) >= 0:
        raise InputError(
            f"{table.where(row)}: the id ({table.names[at]!r}) is empty. Fill it in, or delete the row."
        )
    if pc.count_distinct(ids).as_py() == len(ids):
        return whole, ids
    rows = _without_copies(whole, ids)
    return whole.take(rows), ids.take(rows)


def label_column(table: Table, entry: NodeSchema) -> int | None:
    """An archive of arrays says itself where its labels are."""
    if entry.label is None:
        return None if table.rows_from is None else first_named(table.names, [*map(name_key, LABEL_ARRAYS)])
    if (at := table.find(entry.label)) in map(table.find, entry.id or ()):
        raise InputError(
            f"{table.names[at]!r} is both the id and the label of {table.name}. Name two columns."
        )
    return at


def read_labels(table: Table, at: int, reader: LabelReader) -> dict[int, Any]:
    """{row: label} for the rows that have one."""
    cells = table.columns[at]
    if table.rows_from is not None and not (reader.regression or reader.tags):
        return {row: label for row, label in enumerate(cells.to_pylist()) if label not in (None, "")}
    labels = reader(table, {row: text for row, cell in enumerate(table.texts(at)) if (text := cell.strip())})
    refuse_predictions(table, labels, table.names)
    if table.native and not (reader.regression or reader.tags) and not isinstance(cells, list):
        given = cells.take(pa.array(list(labels), pa.int64())).to_pylist()
        return {
            row: label if isinstance(own, str) else own
            for (row, label), own in zip(labels.items(), given, strict=True)
        }
    return labels


def fixed_roles(table: Table, kind: str, schema: Schema) -> dict[int, str]:
    """The columns that never become features. Those that the schema speaks of are not judged by name."""
    entry = schema.nodes[kind]
    told, kept = told_roles(table, entry.columns), {*map(name_key, schema.keep)}
    roles = {
        at: role
        for at, role in _roles_by_name(table, schema.label_column).items()
        if at not in told and name_key(table.names[at]) not in kept
    }
    for link in entry.link_ends().values():
        if roles.get(table.find(link.column[0])) != LABEL_LIKE:
            roles |= dict.fromkeys(map(table.find, link.column), f"link to {' or '.join(link.kind)}")
    roles |= {at: _UNUSED[role] for at, role in told.items() if role in _UNUSED}
    roles |= dict.fromkeys(map(table.find, entry.id or ()), "id")
    if (label := label_column(table, entry)) is not None:
        roles[label] = "label"

    def called(role: str) -> list[str]:
        return [table.names[at] for at in sorted(roles) if roles[at] == role]

    if (likely := called(LABEL_LIKE)) and label is None:
        use = f"If it holds known labels, pass --label-column {likely[0]!r}." * (kind == schema.label)
        table.notices.append(
            f"{listed(likely)} in {table.name} is named like a label, and was left out. {use}"
        )
    if drawing := called(DRAWING):
        table.notices.append(
            f"Left out as part of the drawing: {listed(drawing)}. To use such a column, pass --keep-columns."
        )
    return roles


def _roles_by_name(table: Table, label: str | None) -> dict[int, str]:
    label_like = label_columns(table.names, lambda at: numbers_in(table, at))
    drawn = drawing_names(table.names)
    roles = {}
    for at, name in enumerate(table.names):
        if name in drawn:
            roles[at] = DRAWING
        elif at in label_like or (name == label and table.header != "none"):
            roles[at] = SHOWN if _holds_names(table, at) else LABEL_LIKE
        elif name_key(name) in NO_FEATURES:
            roles[at] = "left out"
        elif name == "text" and table.rows_from is not None:  # an archive's, whose features stand for it
            roles[at] = SHOWN
    return roles


def told_roles(table: Table, columns: Mapping[str, str]) -> dict[int, str]:
    return {table.find(name): role for name, role in columns.items()}


def _holds_names(table: Table, at: int) -> bool:
    """Whether a column called Label gives each row a name of its own, as in Gephi."""
    cells = table.array(at)
    own = pc.count_distinct(cells).as_py() - (first_row(cells, "") >= 0)
    if (
        name_key(table.names[at]) != "label"
        or own <= 0.75 * len(table)
        or matching(cells, r"\pL").mean() < 0.5
    ):
        return False
    of_graph = table.names[at] == "Label" or table.names[0].endswith(":ID")
    return len(table) > 20 or of_graph or bool(matching(cells, " ").all())


def _holds_sums(table: Table, id_column: int) -> bool:
    """Whether the last row has no words beside its id, and a sum among any plain numbers."""
    cells = {at: table.cell(len(table) - 1, at) for at in range(len(table.names)) if at != id_column}
    if not cells or any(re.search(r"[^\W\d_]{2}", cell) for cell in cells.values()):
        return False
    columns = [plain_numbers(table.columns[at], table.separator) for at, cell in cells.items() if cell]
    return not columns or any(
        values is None or np.isclose(np.nansum(values[:-1]), values[-1], rtol=0.01) for values in columns
    )


def _without_copies(table: Table, ids: Column) -> Array:
    """The rows that repeat no other in full. Two different rows for one id are refused."""
    numbers, _ = distinct(ids)
    kept = np.unique(numbers, return_index=True)[1]
    for at in range(len(table.names)):
        cells = table.array(at)
        if (differs := np.asarray(pc.not_equal(cells, cells.take(kept[numbers])))).any():
            row = int(differs.argmax())
            here, earlier = table.where(row), table.where(kept[numbers[row]])
            there = f"on {earlier.unit} {earlier.number}" if here.file == earlier.file else f"in {earlier}"
            remedy = (
                "name the right column with --id-column"
                if here.file == earlier.file
                else "give two kinds as --nodes KIND=FILE"
            )
            raise InputError(
                f"{here}: the id {ids[row].as_py()!r} is also {there}, with another {table.names[at]!r}. "
                f"Keep one row a node, or {remedy}."
            )
    table.notices.append(f"{table.name}: {counted(len(table) - len(kept), 'repeated row')} left out.")
    return kept
