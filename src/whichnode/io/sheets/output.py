"""Rows out: exact CSV for programs, and files that are safe to open in a spreadsheet."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any
from uuid import uuid4

from whichnode.errors import InputError
from whichnode.graph.names import name_key
from whichnode.io.files import Location

if TYPE_CHECKING:
    from whichnode.graph import Graph

# A spreadsheet that expects semicolons starts a new cell after each, and after a line end in a text.
_FORMULA = re.compile(r"(?:^|(?<=[;\n]))(?='*(?: *[-=+@＝＋－＠]|[\t\r](?!\n)))")
_GUARD = re.compile(_FORMULA.pattern + "'")
_PLAIN_NUMBER = re.compile(r"-\d+(\.\d+)?(e[-+]?\d+)?")
_OWN_COLUMNS = ("id", "label", "skipped", "who", "source")
_WORKBOOK_ROWS, _CELL = 1_048_576, 32_767
_CUT = " […cut: a workbook's cell holds no more]"
_OTHER_FORMATS = ".sqlite .db .xls .xlsm .ods .gz .bz2 .xz .zip .npy .npz .graphml .gexf .pdf"


def guard(cell: str) -> str:
    """The cell with an apostrophe before whatever a spreadsheet would run as a formula."""
    return cell if _PLAIN_NUMBER.fullmatch(cell) else _FORMULA.sub("'", cell)


def unguard(cell: str) -> str:
    return _GUARD.sub("", cell)


def batch_rows(graph: "Graph", nodes: Iterable[Any]) -> tuple[list[str], list[list[str]]]:
    """The header and rows of a batch: id, an empty label, then the nodes' readable columns."""
    names = [f"{name} (data)" if name_key(name) in _OWN_COLUMNS else name for name in graph.columns]
    rows = [
        [str(graph.ids[at]), "", *(column[at] for column in graph.columns.values())]
        for at in graph.ids.positions(nodes).tolist()
    ]
    return ["id", "label", *names], rows


def check_format(path: Location) -> None:
    """Refuse a name that promises another format. A project's own files have such names too."""
    if (suffix := Path(path).suffix.lower()) in _OTHER_FORMATS.split():
        raise InputError(
            f"Cannot write {path} as {suffix}. End its name in .csv, .tsv, .xlsx, .parquet, .json or .jsonl."
        )


def write_sheet(header: Sequence[str], rows: Iterable[Sequence[Any]], path: Location | None = None) -> None:
    """Write plain CSV to standard output, or a file: CSV, TSV, xlsx, Parquet, JSON or JSON Lines.

    CSV and TSV files get a byte-order mark, which keeps accents intact in Excel, and no cell that would run.
    """
    if path is None or path == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        _write_delimited(sys.stdout, header, rows, ",")
        return
    check_format(path)
    suffix = Path(path).suffix.lower()
    records = (
        json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False, default=_plain) for row in rows
    )
    with replacing(path) as file:
        if suffix == ".xlsx":
            _write_workbook(file, header, rows)
        elif suffix in (".parquet", ".pq"):
            _write_parquet(file, header, rows)
        elif suffix in (".jsonl", ".ndjson"):
            file.writelines(f"{record}\n".encode() for record in records)
        elif suffix == ".json":
            file.write(("[\n" + ",\n".join(records) + "\n]\n").encode())
        else:
            with io.TextIOWrapper(file, "utf-8-sig", newline="") as text:
                safe = ([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
                _write_delimited(text, [*map(guard, header)], safe, "\t" if suffix == ".tsv" else ",")


@contextmanager
def replacing(location: Location) -> Iterator[IO[bytes]]:
    """A new file that takes the place of the old one only once it is whole."""
    path = Path(location).expanduser()
    in_place = path.exists() and not path.is_file()  # a pipe or a device
    path = path if in_place else path.resolve()
    draft = path if in_place else path.with_name(f".{uuid4().hex}.part")
    try:
        with writing(location):
            with draft.open("wb") as file:
                yield file
            if not in_place:
                draft.replace(path)
    finally:
        if not in_place and draft.exists():
            draft.unlink()


@contextmanager
def writing(location: Location) -> Iterator[None]:
    """Turn a failure to write or move the file into a message."""
    try:
        yield
    except OSError as error:
        locked = isinstance(error, PermissionError)  # as Windows says of a sheet that is open in Excel
        remedy = "Close it if it is open, or choose another place" if locked else "Choose another place"
        raise InputError(f"Cannot write {location}: {error.strerror}. {remedy}.") from error


def _plain(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else str(value)


def _write_delimited(
    stream: IO[str], header: Sequence[str], rows: Iterable[Sequence[Any]], separator: str
) -> None:
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    # The csv module leaves a lone carriage return bare, and some readers split at an unquoted semicolon.
    quoting = csv.writer(stream, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL)
    risky = re.compile(r"[\r;\t]|^#").search
    writer.writerow(header)
    for row in rows:
        (quoting if any(isinstance(cell, str) and risky(cell) for cell in row) else writer).writerow(row)


def _write_parquet(file: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from pyarrow import parquet, table

    from whichnode.io.formats.typed import typed_column

    columns = list(zip(*rows, strict=True)) or [()] * len(header)
    parquet.write_table(table([*map(typed_column, columns)], names=list(header)), file)


def _write_workbook(file: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Text is stored as text, so no id is ever turned into a number or a date."""
    from xlsxwriter import Workbook

    whole = io.BytesIO()  # a failure in the middle of a zip file would be reported twice, as a traceback
    with Workbook(whole, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet, text = book.add_worksheet(), book.add_format({"num_format": "@"})
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(header) - 1, 22)
        for number, row in enumerate([header, *rows]):
            if number == _WORKBOOK_ROWS:
                raise InputError(
                    f"A workbook holds {_WORKBOOK_ROWS:,} rows at most. Write a .csv file instead."
                )
            for column, cell in enumerate(row):
                if isinstance(cell, str):
                    shown = cell if len(cell) <= _CELL else cell[: _CELL - len(_CUT)] + _CUT
                    sheet.write_string(number, column, shown, text)
                elif cell is not None:
                    sheet.write(number, column, _plain(cell) if hasattr(cell, "item") else cell)
    file.write(whole.getbuffer())
