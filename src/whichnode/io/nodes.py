"""A node table: which columns are its ids and its labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from whichnode.errors import InputError
from whichnode.graph.names import (
    ID,
    INDEX,
    first_named,
    is_code_name,
    is_end_name,
    is_id_name,
    is_label_name,
    is_thing_name,
    name_key,
    words_of,
)
from whichnode.io.arrow import as_text, distinct, first_row, is_among, plain_numbers
from whichnode.io.labels import Spellings
from whichnode.io.limits import check_limit
from whichnode.io.numbers import exact_numbers, is_gap
from whichnode.io.table import Column, Table, counted, listed

_CANDIDATES = 12


@dataclass
class Nodes:
    """`id_column` is None where the rows' numbers, from 0, are the ids."""

    table: Table
    id_column: int | None
    ids: Column


def row_numbers(count: int) -> Column:
    return as_text(pa.array(np.arange(count)))


def read_nodes(table: Table, id_column: str | None, label_column: str | None, ends: Column | None) -> Nodes:
    """`ends` holds the distinct ids in the edges, which show the id column where no name does."""
    check_limit("nodes", len(table), table.name)
    if not len(table):
        raise InputError(f"{table.name} has no rows. Export it again, with one row a node.")
    at = table.find(id_column) if id_column else _id_column(table, label_column, ends)
    if at is None:
        table.notices.append(f"{table.name} has no id column, so its rows are numbered from 0.")
        return Nodes(table, None, row_numbers(len(table)))
    if table.header == "doubtful" and ends is not None and first_row(ends, table.names[at]) >= 0:
        table = table.headerless()
    elif table.header == "doubtful" and not any(map(is_end_name, words_of(table.names[at]))):
        first = listed(table.names, 3)
        table.notices.append(
            f"{table.where(-1)}: {first} was read as a header. If not, pass --no-node-header."
        )

    def is_total(cells: list[str]) -> bool:
        return not cells[at] or (_holds_sums(table, at) and (ends is None or first_row(ends, cells[at]) < 0))

    table = table.without_total(is_total)
    ids = table.array(at)
    if (row := first_row(ids, "")) >= 0:
        raise InputError(
            f"{table.where(row)}: the id ({table.names[at]!r}) is empty. Fill it in, or delete the row."
        )
    if pc.count_distinct(ids).as_py() < len(ids):
        table = _without_copies(table, at)
    return Nodes(table, at, table.array(at))


def read_labels(table: Table, column: int, regression: bool, classes: Sequence[str]) -> dict[int, Any]:
    """{row: label} for the rows that have one."""
    numbers, values = distinct(table.array(column))
    texts = values.to_pylist()
    first_rows = np.unique(numbers, return_index=True)[1]
    labels: list[Any]
    if regression:
        labels = exact_numbers(texts, table.separator, "label", lambda at: table.where(first_rows[at]))
        labels = [label if label == label else None for label in labels]
    else:
        spell, declared = Spellings(classes), Spellings(classes)
        spell.learn(dict(zip(texts, np.bincount(numbers).tolist(), strict=True)))
        where = f"Column {table.names[column]!r} of {table.name}"
        unknown = {text for text in texts if is_gap(text.strip()) and text.casefold() != "none"}
        try:
            labels = [None if text in unknown and text not in declared else spell(text) for text in texts]
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        table.notices += spell.notices(where)
        check_limit("classes", len({*labels} - {None}), where)
        if gaps := [text for text, label in zip(texts, labels, strict=True) if text and label is None]:
            table.notices.append(f"{where}: {listed(gaps)} was read as no label.")
        if table.native and not isinstance(table.columns[column], list):
            originals = table.columns[column].take(first_rows).to_pylist()
            labels = [
                label if isinstance(value, str) or label is None else value
                for label, value in zip(labels, originals, strict=True)
            ]
    return {row: labels[number] for row, number in enumerate(numbers.tolist()) if labels[number] is not None}


def _holds_sums(table: Table, id_column: int) -> bool:
    """Whether the last row has no words beside its id, and a sum among any plain numbers."""
    cells = {at: table.cell(len(table) - 1, at) for at in range(len(table.names)) if at != id_column}
    if not cells or any(re.search(r"[^\W\d_]{2}", cell) for cell in cells.values()):
        return False
    columns = [plain_numbers(table.columns[at], table.separator) for at, cell in cells.items() if cell]
    return not columns or any(
        values is None or np.isclose(np.nansum(values[:-1]), values[-1], rtol=0.01) for values in columns
    )


def _id_column(table: Table, label_column: str | None, ends: Column | None) -> int | None:
    """The column that fits the edges best. Where that leaves it open, the one named most like an id."""
    names, named = table.names, first_named(table.names, ID)
    label = table.find(label_column) if label_column else None
    others = [at for at in range(len(names)) if at != label]

    def rank(at: int) -> tuple[bool, ...]:
        """A frame's index comes after a column that names its rows."""
        return (
            at != named,
            not (is_id_name(names[at]) or is_thing_name(names[at])),
            name_key(names[at]) in INDEX,
        )

    likely = sorted(others, key=rank)[:_CANDIDATES]
    if ends is None or not len(ends):
        hinted = [at for at in likely if is_id_name(names[at]) or is_thing_name(names[at])]
        found = (at for at in hinted + others[:1] if _reads_like_ids(table, at))
        return next(found, None) if named is None else named
    if named is not None and is_among(ends, table.array(named)).all():
        return named

    def fit(at: int) -> int:
        """A measure or a class can share values with numeric ids, but its values repeat."""
        cells = table.array(at)
        distinct = at == named or 2 * pc.count_distinct(cells).as_py() > len(table)
        return int(is_among(ends, cells).sum()) if distinct else 0

    if named is not None and fit(named):  # then only another id column can be better
        likely = [at for at in likely if is_id_name(names[at]) and name_key(names[at]) not in INDEX]
    fits = {at: fit(at) for at in likely}
    best = max(fits, key=fits.__getitem__, default=0)
    convincing = 2 * fits.get(best, 0) > min(len(ends), len(table))
    if named is None and not convincing and is_among(ends, row_numbers(len(table))).all():
        return None
    return best if fits.get(best) or named is None else named


def _reads_like_ids(table: Table, column: int) -> bool:
    """With no edges to tell, a column holds the ids if it is distinct, and neither prose nor a measure."""
    cells, name = table.array(column), table.names[column]
    if is_label_name(name) or pc.count_distinct(cells).as_py() < len(cells):
        return False
    if is_code_name(name) or (
        is_thing_name(name) and not pc.any(pc.match_substring_regex(cells, "^$| ")).as_py()
    ):
        return True
    prose = " " if len(table.names) == 1 or name_key(name) in ("text", "title", "description") else "( .*){4}"
    measure = r"^-?\d*[.,]\d+$" if table.header == "none" else r"^-?[\d.,]+$"
    return not pc.any(pc.match_substring_regex(cells, f"^$|{prose}|{measure}")).as_py()


def _without_copies(table: Table, id_column: int) -> Table:
    """Rows that repeat another in full are dropped. Two different rows for one id are refused."""
    numbers, _ = distinct(table.array(id_column))
    kept = np.unique(numbers, return_index=True)[1]
    for at in range(len(table.names)):
        cells = table.array(at)
        if (differs := np.asarray(pc.not_equal(cells, cells.take(kept[numbers])))).any():
            row = int(differs.argmax())
            raise InputError(
                f"{table.where(row)}: the id {table.cell(row, id_column)!r} is also on {table.unit} "
                f"{table.line(int(kept[numbers[row]]))}, with another {table.names[at]!r}. "
                "Keep one row a node, or name the right column with --id-column."
            )
    table.notices.append(f"{table.name}: {counted(len(table) - len(kept), 'repeated row')} left out.")
    return table.take(kept)
