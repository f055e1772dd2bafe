"""A node table: which columns are its ids and its labels."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from whichnode.errors import InputError
from whichnode.graph.names import ID, first_named, is_code_name, is_id_name, is_label_name, name_key
from whichnode.io.arrow import as_text, distinct, first_row, is_among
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

    def is_total(cells: list[str]) -> bool:
        sums = all(not re.search(r"[^\W\d_]{2}", cell) or cell == next(filter(None, cells)) for cell in cells)
        return not cells[at] or (sums and len(cells) > 1 and (ends is None or first_row(ends, cells[at]) < 0))

    table = table.without_total(is_total)
    ids = table.array(at)
    if (row := first_row(ids, "")) >= 0:
        raise InputError(
            f"{table.where(row)}: the id ({table.names[at]!r}) is empty. Fill it in, or delete the row."
        )
    if pc.count_distinct(ids).as_py() < len(ids):
        table = _without_copies(table, at)
    return Nodes(table, at, table.array(at))


def read_labels(table: Table, column: int, regression: bool) -> dict[int, Any]:
    """{row: label} for the rows that have one."""
    numbers, values = distinct(table.array(column))
    texts = values.to_pylist()
    first_rows = np.unique(numbers, return_index=True)[1]
    labels: list[Any]
    if regression:
        labels = exact_numbers(texts, table.separator, "label", lambda at: table.where(first_rows[at]))
        labels = [label if label == label else None for label in labels]
    else:
        spell = Spellings()
        spell.learn(dict(zip(texts, np.bincount(numbers).tolist(), strict=True)))
        labels = [
            None if is_gap(text.strip()) and text.casefold() != "none" else spell(text) for text in texts
        ]
        where = f"Column {table.names[column]!r} of {table.name}"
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


def _id_column(table: Table, label_column: str | None, ends: Column | None) -> int | None:
    """The column that is named like an id and fits the edges, or else the one that fits them best."""
    named = first_named(table.names, ID)
    linked = ends is not None and len(ends) > 0
    if named is not None and (not linked or is_among(table.array(named), ends).any()):
        return named
    label = table.find(label_column) if label_column else None
    others = [at for at in range(len(table.names)) if at != label]
    likely = sorted(others, key=lambda at: not is_id_name(table.names[at]))[:_CANDIDATES]
    if not linked:
        return next((at for at in dict.fromkeys(likely[:1] + others[:1]) if _reads_like_ids(table, at)), None)

    def fit(at: int) -> int:
        """A measure or a class can share values with numeric ids, but its values repeat."""
        cells = table.array(at)
        return int(is_among(ends, cells).sum()) if 2 * pc.count_distinct(cells).as_py() > len(table) else 0

    fits = {at: fit(at) for at in likely}
    best = max(fits, key=fits.__getitem__, default=0)
    convincing = 2 * fits.get(best, 0) > min(len(ends or ()), len(table))
    if named is None and not convincing and is_among(ends, row_numbers(len(table))).all():
        return None
    return best if fits.get(best) or named is None else named


def _reads_like_ids(table: Table, column: int) -> bool:
    """With no edges to tell, a column holds the ids if it is distinct, and neither prose nor a measure."""
    cells, name = table.array(column), table.names[column]
    if is_label_name(name) or pc.count_distinct(cells).as_py() < len(cells):
        return False
    if is_code_name(name):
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
    columns = [
        (as_text(cells) if isinstance(cells, list | tuple) else cells).take(kept) for cells in table.columns
    ]
    return replace(table, columns=columns, line=lambda row: table.line(int(kept[row])))
