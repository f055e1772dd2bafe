"""Rows of subtotals, which a spreadsheet puts below each group of rows."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np

from whichnode.arrays import Array
from whichnode.io.arrow import matching, plain_numbers
from whichnode.io.table import TOTAL, Table, counted

LONGEST = 100_000  # rows; a longer table comes from a program
_ID = "^({})?$".format(TOTAL.pattern.replace(r"\w", r"[\pL\pN_]"))  # as Arrow writes it


def without_subtotals(table: Table, id_column: int, is_no_record: Callable[[list[str]], bool]) -> Table:
    """Such a row has a word for a total, no other word, and the sums of the rows since the last one.

    The table's last row is left to `Table.without_total`.
    """

    @cache
    def numbers(at: int) -> Array | None:
        return plain_numbers(table.columns[at], table.separator)

    def adds_up(at: int, row: int) -> bool:
        values, start = numbers(at), found[-1] + 1 if found else 0
        return values is not None and bool(np.isclose(np.nansum(values[start:row]), values[row], rtol=0.01))

    found: list[int] = []
    if len(table) > LONGEST or table.native:
        return table
    for row in np.flatnonzero(matching(table.array(id_column), _ID)[:-1]).tolist():
        cells = [table.cell(row, at) for at in range(len(table.names))]
        first, *rest = [at for at, cell in enumerate(cells) if cell] or [id_column]
        if not TOTAL.fullmatch(cells[first]) or any(re.search(r"[^\W\d_]{2}", cells[at]) for at in rest):
            continue
        if any(adds_up(at, row) for at in rest) and is_no_record(cells):
            found.append(row)
    if not found:
        return table
    table.notices.append(f"{table.where(found[0])}: {counted(len(found), 'row')} of subtotals left out.")
    return table.take(np.delete(np.arange(len(table)), found))
