"""Predictions as a table, written a column at a time so that millions of rows take seconds."""

import re
import sys
from codecs import BOM_UTF8
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np

from whichnode.arrays import row_blocks
from whichnode.io import sheets
from whichnode.io.files import Location
from whichnode.prediction import Prediction
from whichnode.tasks import Tags

_ODD_START = re.compile(r"\n[^\w\n]")


def write_predictions(prediction: Prediction, path: Location | None, probabilities: bool | str) -> None:
    """`probabilities` may name the one class that gets a column."""
    columns = prediction.columns(bool(probabilities))
    if isinstance(probabilities, str):
        columns = prediction.columns() | {f"p({probabilities})": columns[f"p({probabilities})"]}
    for name, column in columns.items():
        if name == "confidence" or name.startswith("p("):
            columns[name] = column.astype(float).round(4)
    if len(labels := prediction.labels) and isinstance(labels[0], Tags):
        columns["label"] = np.fromiter(map(cache(str), labels), object, len(labels))
    texts = [list(columns), columns["id"], prediction.classes]
    is_csv = hasattr(sys.stdout, "buffer") if path is None else Path(path).suffix.lower() == ".csv"
    if not (is_csv and all(map(_is_plain, texts))):
        cells = (column if isinstance(column, list) else column.tolist() for column in columns.values())
        sheets.write_sheet(list(columns), zip(*cells, strict=True), path)
    elif path is None:
        sys.stdout.flush()
        _join(columns, sys.stdout.buffer)
    else:
        with sheets.replacing(path) as file:
            file.write(BOM_UTF8)
            _join(columns, file)


def _is_plain(cells: list[str]) -> bool:
    """Whether no cell needs quotes, or a guard against being run as a formula."""
    text = "\n" + "\n".join(cells)
    one_line_each = text.count("\n") == max(len(cells), 1)
    return one_line_each and not any(mark in text for mark in ',;"\t\r') and not _ODD_START.search(text)


def _join(columns: dict[str, Any], file: IO[bytes]) -> None:
    file.write(f"{','.join(columns)}\n".encode())
    for block in row_blocks(len(columns["id"]), 1 << 18):
        rows = zip(*(_texts(column[block]) for column in columns.values()), strict=True)
        file.write("\n".join([*map(",".join, rows), ""]).encode())


def _texts(column: Any) -> list[str]:
    if isinstance(column, list):
        return column
    if column.dtype.kind == "f":  # rounded numbers repeat, and printing one is slow
        values, numbers = np.unique(column, return_inverse=True)
        column = np.array([*map(repr, values.tolist())], object)[numbers]
    return [cell or "" for cell in column.tolist()]
