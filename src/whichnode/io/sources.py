"""Any file or frame that holds a table."""

import io
import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from whichnode.errors import InputError
from whichnode.graph.names import ID, first_named, name_key
from whichnode.io.delimited import read_delimited
from whichnode.io.files import File, is_location
from whichnode.io.layout import HEAD_ROWS, Row, find_layout, table_of_rows
from whichnode.io.limits import check_limit, check_memory
from whichnode.io.table import Table, listed

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
JSON = (".json", ".jsonl", ".ndjson")


def read_table(
    source: Any, known: Collection[str], *, sheet: str | None = None, header: bool | None = None
) -> Table:
    """Read a path or a frame. `known` holds the keys of the column names that mark this table's header."""
    if not isinstance(source, File) and not is_location(source):
        return _frame(source)
    file = source if isinstance(source, File) else File(source)
    if file.format in WORKBOOKS or file.data.startswith(b"PK\x03\x04"):
        return _workbook(file, known, sheet, header)
    if file.format in (".parquet", ".pq") or file.data.startswith(b"PAR1"):
        return _parquet(file)
    table = _json(file, known) if file.format in JSON else read_delimited(file.name, file.utf8, known, header)
    table.notices += file.notices
    return table


def cell_text(value: Any) -> str:
    """A typed value as a CSV file would hold it."""
    if isinstance(value, str):
        return value.strip().encode(errors="replace").decode()  # JSON can hold half of an emoji
    if isinstance(value, float):
        return "" if value != value else str(int(value)) if value.is_integer() else repr(value)
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def table_of_records(name: str, records: Sequence[Mapping[str, Any]], **details: Any) -> Table:
    names = list(dict.fromkeys(key for record in records for key in record))
    check_limit("columns", len(names), name)
    columns = [[cell_text(record.get(key)) for record in records] for key in names]
    return _checked(Table(name, [str(key).strip() for key in names], columns, **details))


def _checked(table: Table) -> Table:
    for column in table.columns:
        sizes = list(map(len, column))
        if sizes:
            check_limit("characters in a cell", max(sizes), table.where(sizes.index(max(sizes))))
    return table


def _json(file: File, known: Collection[str]) -> Table:
    values = file.json_values()
    if not values:
        raise InputError(f"{file.name} is empty. Export it again, with one object a record.")
    unit, only = "line", values[0][1]
    if len(values) == 1 and isinstance(only, dict):
        only = _inner_records(only, known)
    if len(values) == 1 and isinstance(only, list):
        unit, values = "record", list(enumerate(only, start=1))
    for line, record in values:
        if not isinstance(record, dict):
            raise InputError(
                f"{file.name}, {unit} {line}: a record must be an object of named values, "
                'such as {"id": "a", "label": "shop"}.'
            )
    try:
        records = [_flat(record) for _, record in values]
        return table_of_records(file.name, records, line=lambda row: values[row][0], unit=unit)
    except RecursionError as error:
        raise file.too_deep() from error


def _inner_records(whole: dict[str, Any], known: Collection[str]) -> list[Any] | None:
    """The list with the most usual names, in an object such as {"nodes": [...], "links": [...]}."""
    lists = [each for each in whole.values() if each and isinstance(each, list) and isinstance(each[0], dict)]

    def merit(record: dict[str, Any]) -> int:
        keys = {*map(name_key, record)}
        return len(keys & {*known}) - 2 * ({"source", "target"} <= keys and "source" not in known)

    best = max(lists, key=lambda records: merit(records[0]), default=None)
    return best if best and merit(best[0]) >= merit(whole) else None


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def _workbook(file: File, known: Collection[str], sheet: str | None, header: bool | None) -> Table:
    """The sheet that is named, or else the one whose header has the most usual names, or else the longest."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        titles = [title for title in book.sheet_names if not sheet or title.casefold() == sheet.casefold()]
        if not titles:
            raise InputError(f"{file.name} has no sheet {sheet!r}. Choose from {listed(book.sheet_names)}.")
        sheets = {}
        for title in titles:
            cells = book.get_sheet_by_name(title, load_merged_cells=False)
            check_memory(60 * cells.height * cells.width, f"Reading {file.name}")
            rows = enumerate(cells.to_python(skip_empty_area=True), (cells.start or (0, 0))[0] + 1)
            sheets[title] = [
                row for line, values in rows if (row := Row(line, [*map(cell_text, values)])).filled
            ]
    except CalamineError as error:
        raise file.damaged(error) from error

    def merit(title: str) -> tuple[int, int]:
        return max((row.known_names(known) for row in sheets[title][:25]), default=0), len(sheets[title])

    title = max(sheets, key=merit)
    name = file.name if len(book.sheet_names) == 1 else f"{file.name} (sheet {title!r})"
    table = table_of_rows(
        name, sheets[title], find_layout(name, sheets[title][:HEAD_ROWS], known, header), "row"
    )
    if sum(merit(other)[0] == merit(title)[0] and bool(sheets[other]) for other in sheets) > 1:
        table.notices.append(f"{file.name} has several sheets alike, and only {title!r} was read.")
    return _checked(table)


def _parquet(file: File) -> Table:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    try:
        parquet = ParquetFile(pa.BufferReader(file.data))
        check_memory(4 * parquet.metadata.num_rows * parquet.metadata.num_columns, f"Reading {file.name}")
        table = parquet.read()
    except (pa.ArrowException, OSError) as error:
        raise file.damaged(error) from error
    names = ["" if name == "__index_level_0__" else name for name in table.column_names]
    return Table(file.name, names, table.columns)


def _frame(frame: Any) -> Table:
    """A pandas, Polars or Arrow table, or a mapping from names to columns."""
    import pandas as pd
    import pyarrow as pa

    def column(values: Any) -> Any:
        try:
            cells = pa.array(values, from_pandas=True)
            return pa.chunked_array(
                [cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells]
            )
        except (pa.ArrowException, OverflowError):  # mixed types
            return ["" if value is pd.NA else cell_text(value) for value in values]

    if isinstance(frame, Mapping | pd.Series):
        frame = pd.DataFrame(frame)
    if isinstance(frame, pd.DataFrame):
        names = [str(name) for name in frame.columns]
        columns = [column(values) for _, values in frame.items()]
        own_index = frame.index.name or not frame.index.equals(pd.RangeIndex(len(frame)))
        if own_index and first_named(names, ID) is None:
            names, columns = [str(frame.index.name or ""), *names], [column(frame.index), *columns]
    elif hasattr(frame, "__arrow_c_stream__"):
        table = pa.table(frame)
        names, columns = table.column_names, table.columns
    else:
        raise InputError(f"A {type(frame).__name__} is no table. Give a path, or a pandas or Polars frame.")
    return Table("the frame", names, columns, native=True)
