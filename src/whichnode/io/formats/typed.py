"""Tables whose cells have types: workbooks, Parquet and Arrow files, and frames."""

import io
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from whichnode.errors import InputError
from whichnode.graph.names import ID, first_named
from whichnode.io.files import File
from whichnode.io.formats.layout import HEAD_ROWS, Row, find_layout, table_of_rows
from whichnode.io.limits import check_memory
from whichnode.io.table import Table, cell_text


def read_workbook(file: File, known: Collection[str], header: bool | None) -> dict[str, Table]:
    """The sheets that hold a table."""
    from python_calamine import CalamineWorkbook

    tables, refusals = {}, []
    with file.parsing():
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in book.sheet_names}
    for title, sheet in sheets.items():
        check_memory(60 * sheet.height * sheet.width, f"Reading {file.name}")
        numbered = enumerate(sheet.to_python(skip_empty_area=True), (sheet.start or (0, 0))[0] + 1)
        rows = [row for line, values in numbered if (row := Row(line, [*map(cell_text, values)])).filled]
        name = file.name if len(sheets) == 1 else f"{file.name} (sheet {title!r})"
        try:
            tables[title] = table_of_rows(
                name, rows, find_layout(name, rows[:HEAD_ROWS], known, header), "row"
            )
        except InputError as error:
            refusals.append(error)
    if not tables:
        raise refusals[0]
    return tables


def read_parquet(file: File) -> dict[str, Table]:
    from pyarrow import BufferReader, parquet

    with file.parsing():
        stored = parquet.ParquetFile(BufferReader(file.data))
        check_memory(4 * stored.metadata.num_rows * stored.metadata.num_columns, f"Reading {file.name}")
        return of_arrow(file.name, stored.read())


def read_arrow(file: File) -> dict[str, Table]:
    from pyarrow import ipc

    with file.parsing():
        return of_arrow(file.name, ipc.open_file(file.data).read_all())


def read_frame(frame: Any) -> dict[str, Table]:
    """A pandas, Polars or Arrow table, or a mapping from names to columns."""
    import pandas as pd
    import pyarrow as pa

    if isinstance(frame, Mapping | pd.Series):
        frame = pd.DataFrame(frame)
    if isinstance(frame, pd.DataFrame):
        names, columns = [str(name) for name in frame.columns], [values for _, values in frame.items()]
        own_index = frame.index.name or not frame.index.equals(pd.RangeIndex(len(frame)))
        if own_index and first_named(names, ID) is None:
            names, columns = [str(frame.index.name or ""), *names], [frame.index, *columns]
        return {"": Table("the frame", names, [*map(typed_column, columns)], native=True)}
    if not hasattr(frame, "__arrow_c_stream__"):
        raise InputError(f"A {type(frame).__name__} is no table. Give a path, or a pandas or Polars frame.")
    return of_arrow("the frame", pa.table(frame), native=True)


def typed_column(values: Iterable[Any]) -> Any:
    """Python or pandas values as a pyarrow array, or as text if they have no one type."""
    import pandas as pd
    import pyarrow as pa

    try:
        cells = _decoded(pa.chunked_array([pa.array(values, from_pandas=True)]))
        if not isinstance(cells.type, pa.BaseExtensionType):
            return cells
    except (pa.ArrowException, OverflowError, TypeError):
        pass
    return ["" if value is pd.NA else cell_text(value) for value in values]


def of_arrow(name: str, table: Any, native: bool = False) -> dict[str, Table]:
    table.validate(full=True)
    names = ["" if column == "__index_level_0__" else column for column in table.column_names]
    return {"": Table(name, names, [*map(_decoded, table.columns)], native=native)}


def _decoded(cells: Any) -> Any:
    return cells.cast(cells.type.value_type) if hasattr(cells.type, "index_type") else cells
