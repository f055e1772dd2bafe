"""Delimited text as rows that know their lines, by Python's csv module."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any

from whichnode.errors import InputError
from whichnode.io.formats.layout import Row
from whichnode.io.limits import LIMITS


def text_lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=None)


def split(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    csv.field_size_limit(LIMITS["characters in a cell"])
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def read_rows(name: str, data: bytes, separator: str) -> Iterator[Row]:
    """The rows that are not empty. A stray quote never swallows the rows after it."""
    record: list[str] = []

    def remembered() -> Iterator[str]:
        for line in text_lines(data):
            record.append(line)
            yield line.replace('"', "") if line.startswith("# ") and len(record) == 1 else line

    reader, start = split(remembered(), separator, strict=True), 1
    while True:
        try:
            records = [next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            records = _fixed(record, separator, f"{name}, line {start}", str(error))
        for offset, cells in enumerate(records):
            if any(cells := [cell.strip() for cell in cells]):
                yield Row(start + offset, cells, _mark(record[offset], separator))
        start += len(record)
        record.clear()


def _mark(line: str, separator: str) -> str:
    """As `Row.mark`."""
    line = line.lstrip(" ")
    if not line.startswith(("#", "%", "```")):
        return ""
    word = line.split()[0].split(separator)[0]
    apart = separator == " " or separator not in line or f"{separator} " in line
    return "prose" if apart and not word.strip("#%") else "sign"


def _fixed(lines: list[str], separator: str, where: str, error: str) -> list[list[str]]:
    """The cells of lines that break the rules of quoting, where their meaning is plain."""
    if "field limit" in error:
        raise InputError(
            f"{where}: a cell passes the limit of {LIMITS['characters in a cell']:,} characters. "
            "Shorten it, or close the double quote that opens it."
        )
    if separator == "\t":  # most TSV has no quoting, so a quote is just a character
        return [line.split("\t") for line in lines]
    if len(lines) == 1 and "end of data" not in error:
        return list(split(lines, separator))
    raise InputError(f'{where}: a double quote opens a cell and is not closed. Close it, or write it as "".')
