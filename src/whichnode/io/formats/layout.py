"""Where a table starts among a file's rows: titles, comments and the header."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

from whichnode.errors import InputError
from whichnode.graph.names import name_key
from whichnode.io.limits import check_limit
from whichnode.io.table import Line, Table, counted, numbered_names

HEAD_ROWS = 60
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")
_ID_NAME = re.compile(r"[^\W\d]\w*([_ ](id|ID|Id)|[a-z]Id)")
_RULE = re.compile(r"[-=+|: ]*(---|===)[-=+|: ]*")


class Row(NamedTuple):
    """`mark` is "prose" for a line that reads as a comment, and "sign" for any other with # or %."""

    line: int
    cells: list[str]
    mark: str = ""

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def may_be_title(self) -> bool:
        """One cell, unless it names the one column beside a frame's index."""
        return self.filled == 1 and (len(self.cells) != 2 or bool(self.cells[0]))

    def is_comment(self, width: int) -> bool:
        """An id may be #tea or % fat, so such a row is data if it has the table's width."""
        prose = self.mark == "prose" and (width < 3 or " " not in self.cells[0])
        return prose or (bool(self.mark) and len(self.cells) != width)

    def unmarked(self) -> "Row":
        """The names of a header that was written as a comment."""
        first = self.cells[0].lstrip("#% ")
        return Row(self.line, [first, *self.cells[1:]])

    def known_names(self, known: Collection[str]) -> int:
        """How many of its cells are usual names. For edges, so are two that are named like user_id."""
        cells = self.cells[:50] + self.cells[-50:]
        ids = {*filter(_ID_NAME.fullmatch, cells)} if "source" in known else ()
        return max(len({*map(name_key, cells)} & {*known}), len(ids) * (len(ids) > 1))


@dataclass
class Layout:
    """`header` is as in `Table`, and `start` is the first line that may hold data."""

    names: list[str]
    header: str
    header_line: int
    start: int
    notices: list[str]

    def data_rows(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Less comments, and the headers of files that were joined."""
        for row in rows:
            comment = row.is_comment(len(self.names))
            if row.line >= self.start and not comment and (self.header != "named" or row.cells != self.names):
                yield row

    def table(
        self, name: str, columns: list[Any], line: Callable[[int], int], unit: str, separator: str
    ) -> Table:
        names = [""] * (len(columns) - len(self.names)) + self.names

        def where(row: int) -> Line:
            return Line(name, unit, self.header_line if row < 0 else line(row))

        table = Table(name, names, columns, where, self.header, separator, self.notices)
        if size := next((size for size in range(1, min(len(table), 9)) if _ends_in_footer(table, size)), 0):
            self.notices.append(f"{where(len(table) - size)}: left out as a footer, with any lines below it.")
        return table.head(len(table) - size)


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in [row for row in rows if not row.mark] or rows)
    return max(widths, key=lambda width: (widths[width], width))


def find_layout(
    name: str, rows: Sequence[Row], known: Collection[str], has_header: bool | None, spaced: bool = False
) -> Layout:
    """The layout shown by a file's first rows that are not empty. `known` holds the keys of usual names."""
    if not rows:
        raise InputError(f"{name} is empty. Export it again, with a header and one row a record.")
    width = usual_width(rows)
    check_limit("columns", width, name)
    comments, body = _parted(rows, width)
    if not body and not comments[-1].unmarked().known_names(known):
        raise InputError(f"{name} holds only comments. Export it again, with one row a record.")

    known = () if has_header is False else known
    for names, rule in pairwise(body[:9]):  # as SQL shells and Markdown underline a header
        if len(names.cells) >= width and _RULE.fullmatch("".join(rule.cells)[:99]):
            return Layout(names.cells, "named", names.line, rule.line + 1, [])
    at = _named_header(body, known)
    if at is None and comments:
        names = comments[-1].unmarked()
        names = Row(names.line, names.cells[1:]) if spaced and not names.cells[0] else names
        if not body or (len(names.cells) == width and names.known_names(known) >= 1 + spaced):
            return Layout(names.cells, "named", names.line, names.line + 1, [])
    if at is not None:
        header = "named"
    else:
        at = _past_titles(body)
        judged = _judge_header(body[at].cells, body[at + 1 :])
        header = {True: "named", False: "none", None: judged}[has_header]
    first, notices = body[at], []
    if header == "named" and first.cells[0].startswith(("# ", "% ")):
        first = first.unmarked()
    if at:
        notices.append(f"{name}: skipped {counted(at, 'line')} above the table, from line {body[0].line}.")
    if hidden := [row for row in comments if width > 1 and not row.is_comment(width)]:
        notices.append(
            f"{name}: line {hidden[0].line} was skipped as a comment. If it is data, quote its first cell."
        )
    if header == "none":
        return Layout(numbered_names(max(width, len(first.cells))), header, 0, first.line, notices)
    last = body[at + 1] if _holds_units(body[at + 1 :]) else first
    if last is not first:
        notices.append(f"{name}: line {last.line} was skipped as a row of units.")
    return Layout(first.cells, header, first.line, last.line + 1, notices)


def table_of_rows(name: str, rows: Iterable[Row], layout: Layout, unit: str, separator: str = "") -> Table:
    """Short rows end in gaps. A row longer than the header is refused, since its cells have shifted."""
    width = len(layout.names)
    rows = list(layout.data_rows(rows))
    if rows and all(len(row.cells) == width + 1 and row.cells[-1] for row in rows) and len(rows) > 2:
        width += 1  # R gives its row names no header
    for row in rows:
        if any(row.cells[width:]):
            raise InputError(
                f"{name}, {unit} {row.line}: there are {len(row.cells)} cells where the table has "
                f"{counted(width, 'column')}. Put double quotes around a value that holds {separator!r}."
            )
    columns = list(zip_longest(*(row.cells for row in rows), fillvalue=""))[:width]
    columns += [("",) * len(rows)] * (width - len(columns))
    return layout.table(name, columns, [row.line for row in rows].__getitem__, unit, separator)


def _ends_in_footer(table: Table, size: int) -> bool:
    """Whether the last rows hold only a first cell, and the first of them is no id, or is set apart."""
    start, others = len(table) - size, range(1, min(len(table.names), 50))
    if not others or any(table.cell(row, at) for row in range(start, len(table)) for at in others):
        return False
    above, first = table.cell(start - 1, 0), table.cell(start, 0)
    apart = " " in first and table.where(start).number > table.where(start - 1).number + 1
    is_remark = apart or ": " in first or bool(_RULE.fullmatch(first[:99]))
    return is_remark and ": " not in above and any(table.cell(start - 1, at) for at in others)


def _parted(rows: Sequence[Row], width: int) -> tuple[Sequence[Row], Sequence[Row]]:
    """The comments at the top, and the rest. A line with # is a comment there, unless ids are hashtags."""
    data = [row for row in rows if not row.is_comment(width)]
    hashtags = any(cell.startswith("#") for row in data for cell in row.cells[1:3])
    signs = ("#", "%") if hashtags or (data[-1:] == [rows[-1]] and rows[-1].mark) else "%"
    first = next((row for row in data if not row.mark or row.cells[0].startswith(signs)), None)
    top = len(rows) if first is None else rows.index(first)
    return rows[:top], rows[top:]


def _named_header(rows: Sequence[Row], known: Collection[str]) -> int | None:
    """The row with the most usual names. One alone counts only if nothing above it looks like data."""
    best, most = None, 0
    for at, row in enumerate(rows[:25]):
        count = row.known_names(known)
        above = rows[:at]
        apart = at == 0 or above[-1].line < row.line - 1 or all(each.filled < row.filled for each in above)
        alone = row.may_be_title and any(each.filled > 1 for each in rows[at + 1 :])
        numeric = any(map(_NUMBER.fullmatch, row.cells[: 4 if at else 1]))
        if count > most and (count > 1 or (apart and not alone and not numeric)):
            best, most = at, count
    return best


def _past_titles(rows: Sequence[Row]) -> int:
    """The first row after those of one cell, one that groups the header, or short ones and an empty line."""
    if len(rows) > 2 and _groups_header(*rows[:2]):
        return 1
    full = Counter(row.filled for row in rows).most_common(1)[0][0] if len(rows) > 4 else rows[-1].filled
    at = next(at for at, row in enumerate(rows) if row.filled >= full)
    titles = at > 0 and (rows[at - 1].line < rows[at].line - 1 or all(row.may_be_title for row in rows[:at]))
    return at if titles else 0


def _groups_header(above: Row, header: Row) -> bool:
    """Whether a few words stand over a full row of words, as merged cells are saved."""
    words = not any(re.search(r"\d", cell) for cell in above.cells + header.cells)
    return words and 2 * above.filled <= header.filled == len(header.cells) > 3


def _holds_units(rows: Sequence[Row]) -> bool:
    """Whether the first row has no first cell, and words only above columns of numbers."""
    if len(rows) < 2 or rows[0].cells[0]:
        return False
    pairs = zip_longest(rows[0].cells, rows[1].cells, fillvalue="")
    return all(not _NUMBER.fullmatch(unit) and below[-1:].isdigit() for unit, below in pairs if unit)


def _judge_header(first: list[str], below: Sequence[Row]) -> str:
    numbers = [cell for cell in first if _NUMBER.fullmatch(cell)]
    counting = len(numbers) > 2 and numbers == [str(number) for number in range(len(numbers))]
    if counting and (len(numbers) > 3 or len(numbers) < len(first)):  # a frame's default names
        return "named"
    for at, cell in enumerate(first[:50]):
        column = [row.cells[at] for row in below if len(row.cells) > at and row.cells[at]]
        word = cell.casefold() not in ("", "na", "nan", "?", "null") and not _NUMBER.fullmatch(cell)
        if word and column and all(map(_NUMBER.fullmatch, column)):
            return "doubtful" if len(column) < 5 else "named"
    serial = {re.sub(r"\d+", "0", row[0]) for row in (first, *(row.cells for row in below))}
    recurs = any(cell and cell == own for row in below for cell, own in zip(row.cells, first, strict=False))
    addresses = any(re.search(r"\w@\w|://", cell) for cell in first)
    return "none" if numbers or recurs or addresses or (below and len(serial) == 1) else "doubtful"
