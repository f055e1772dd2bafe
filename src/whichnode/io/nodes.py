"""A node table: which columns are its ids and its labels."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from whichnode.errors import InputError
from whichnode.graph.names import ID, first_named, is_id_name, is_label_name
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
        for number in np.argsort(-np.bincount(numbers), kind="stable"):  # the commonest spelling wins
            spell(texts[number])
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
    named = first_named(table.names, ID)
    if ends is None or not len(ends):
        if named is not None:
            return named
        ends = None
    elif named is not None and is_among(table.array(named), ends).any():
        return named
    label = table.find(label_column) if label_column else None
    order = sorted(range(len(table.names)), key=lambda at: not is_id_name(table.names[at]))[:_CANDIDATES]
    order = [at for at in order if at != label and (ends is not None or not is_label_name(table.names[at]))]
    if ends is None:
        return next((at for at in order[:1] if _reads_like_ids(table, at)), None)
    found: dict[int | None, int] = {at: int(is_among(ends, table.array(at)).sum()) for at in order}
    # A measure or a class can share a few values with numeric ids, but most of its values repeat.
    found = {
        at: count
        for at, count in found.items()
        if at is not None and 2 * pc.count_distinct(table.array(at)).as_py() > len(table)
    }
    best = max(found, key=found.__getitem__, default=None)
    if named is None and not (best is not None and found[best] > 0.5 * min(len(ends), len(table))):
        if is_among(ends, row_numbers(len(table))).all():
            return None
    return best if best is not None and found[best] else named if named is not None else next(iter(order), 0)


def _reads_like_ids(table: Table, column: int) -> bool:
    """With no edges to tell, the first column is the id if it is distinct, and neither prose nor a measure."""
    cells = table.array(column)
    if is_id_name(table.names[column]) or len(table.names) == 1:
        return is_id_name(table.names[column]) or not pc.any(pc.match_substring(cells, " ")).as_py()
    prose_or_measure = r"^$|^-?\d*[.,]\d+$|( .*){4}" + (r"|^-?\d+$" if table.header != "none" else "")
    return bool(
        pc.count_distinct(cells).as_py() == len(cells)
        and not pc.any(pc.match_substring_regex(cells, prose_or_measure)).as_py()
    )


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
                f"{table.line(int(kept[numbers[row]]))}, with another {table.names[at]!r}. Keep one row a node, "
                "or name the right column with --id-column."
            )
    table.notices.append(f"{table.name}: {counted(len(table) - len(kept), 'repeated row')} left out.")
    columns = [
        (as_text(cells) if isinstance(cells, list | tuple) else cells).take(kept) for cells in table.columns
    ]
    return replace(table, columns=columns, line=lambda row: table.line(int(kept[row])))
