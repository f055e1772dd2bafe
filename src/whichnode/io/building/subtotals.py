"""Rows of subtotals, which a spreadsheet puts below each group of rows."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from whichnode.io.arrow import matching
from whichnode.io.columns.reading import numbers_in
from whichnode.io.table import TOTAL, Table, counted

LONGEST = 100_000  # rows; a longer table comes from a program
_ID = "^({})?$".format(TOTAL.pattern.replace(r"\w", r"[\pL\pN_]"))  # as Arrow writes it


def without_subtotals(table: Table, id_column: int, is_no_record: Callable[[list[str]], bool]) -> Table:
    """Such a row has a word for a total, and the sums of the rows since the last one, or of all rows.

    One that only ends the table is left to `Table.without_total`.
    """

    def adds_up(at: int, row: int) -> bool:
        values: Any = numbers(at)
        above = values[found[-1] + 1 if found else 0 : row], np.delete(values[:row], found)
        return any(np.isclose(np.nansum(each), values[row], rtol=0.01) for each in above)

    found, numbers = list[int](), cache(partial(numbers_in, table))
    if len(table) > LONGEST or table.native:
        return table
    for row in np.flatnonzero(matching(table.array(id_column), _ID)).tolist():
        cells = [table.cell(row, at) for at in range(len(table.names))]
        # It may repeat its group's name from the row above.
        above = [table.cell(max(row - 1, 0), at) for at in range(len(cells))]
        words = [cell for cell in cells if cell not in above and re.search(r"[^\W\d_]{2}", cell)]
        if len(words) != 1 or not TOTAL.fullmatch(words[0]):
            continue
        amounts = [
            at for at, cell in enumerate(cells) if cell not in ("", *words) and numbers(at) is not None
        ]
        filled = any(re.search("[1-9]", cells[at]) for at in amounts)
        if filled and all(adds_up(at, row) for at in amounts) and is_no_record(cells):
            found.append(row)
    if found in ([], [len(table) - 1]):
        return table
    table.notices.append(f"{table.where(found[0])}: {counted(len(found), 'row')} of subtotals left out.")
    return table.take(np.delete(np.arange(len(table)), found))
