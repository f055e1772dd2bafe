"""A sheet that was opened by a spreadsheet that expects semicolons, which puts each whole row in column A.

People then type the label in a free column, or between the commas.
"""

import csv
import re
from dataclasses import replace

from whichnode.errors import InputError
from whichnode.io.files import File
from whichnode.io.formats.rows import read_rows
from whichnode.io.table import Line, Table

_FOLDED_HEADER = re.compile(rb'(\xef\xbb\xbf)?"?id,label\b[^\r\n]*;(label)?\r?\n', re.IGNORECASE)


def unfolded_file(file: File) -> Table | None:
    """The ids and labels, if the labels were typed beside column A."""
    if not _FOLDED_HEADER.match(file.data):
        return None
    with file.decoding():
        rows = list(read_rows(file.name, file.utf8, ";"))[1:]
    ids, labels = [], []
    for line, (record, *beside), _ in rows:
        while record.count('"') % 2 and beside:  # a semicolon in a quoted text split the row
            record += ";" + beside.pop(0)
        node, label = _id_and_label(record)
        typed = [cell for cell in beside if cell]
        if len(typed) > 1 or (record.count('"') % 2 and re.search(";[^;]", record)):
            raise InputError(
                f"{file.name}, line {line}: the spreadsheet did not split the columns at commas, and the "
                "label cannot be told from the text. Clear the row but for its id and label, or use .xlsx."
            )
        ids.append(node)
        labels.append(typed[0] if typed else "" if record.count('"') % 2 else label)
    lines = [Line(file.name, "line", row.line) for row in rows]
    return Table(file.name, ["id", "label"], [ids, labels], lines.__getitem__, separator=";")


def unfolded_rows(table: Table) -> Table:
    """The table with the rows split again that were saved as one quoted cell."""
    if table.names[:2] != ["id", "label"] or table.separator != ",":
        return table
    columns = [list(table.texts(at)) for at in range(len(table.names))]
    for row, cell in enumerate(columns[0]):
        if '"' in cell and cell.count(",") >= len(columns) - 1 and not any(each[row] for each in columns[1:]):
            columns[0][row], columns[1][row] = _id_and_label(cell)
    return replace(table, columns=columns)


def _id_and_label(record: str) -> tuple[str, str]:
    node, label, *_ = *next(csv.reader(record.splitlines(keepends=True)), []), "", ""
    return node.strip(), label.strip()
