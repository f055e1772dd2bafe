"""What kind of thing a column holds, and its values as that kind."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from whichnode.arrays import Array
from whichnode.graph.names import is_code_name
from whichnode.io.arrow import distinct, plain_numbers
from whichnode.io.dates import is_date, read_dates
from whichnode.io.labels import label_key
from whichnode.io.limits import check_limit
from whichnode.io.numbers import is_gap, read_numbers
from whichnode.io.table import Table, counted, listed

NUMBERS, DATES, CATEGORIES, TEXT, VECTORS = "numbers", "dates", "categories", "text", "vectors"
EMPTY, CONSTANT, IDENTIFIER = "left out, empty", "left out, constant", "left out, an identifier"
_SAMPLE = 300


class Reading(NamedTuple):
    """`values` has for each row a float (NaN for a gap), a category's number (−1), a string or a vector."""

    kind: str
    values: Any = None


def read_column(table: Table, at: int, kind: str | None = None, day_first: bool | None = None) -> Reading:
    """Read a column as the kind that most of its cells are, or as `kind` if that is TEXT or CATEGORIES."""
    name = table.names[at]
    if kind is None and (vectors := _vectors(table, at)) is not None:
        return Reading(VECTORS, vectors)
    is_code = is_code_name(name)
    if kind is None and (values := plain_numbers(table.columns[at], table.separator)) is not None:
        whole = is_code and (values > 1).any() and not (values % 1 > 0).any()
        is_code = whole or _has_leading_zeros(table, at)
        if not is_code:
            return _measure(table, at, NUMBERS, values, np.isinf(values))

    cells = table.array(at)
    sizes = np.asarray(pc.utf8_length(cells))
    check_limit("characters in a cell", int(sizes.max()), table.where(int(sizes.argmax())))
    numbers, values = distinct(cells)
    texts = [text.strip() for text in values.to_pylist()]
    present = np.array([len(text) > 12 or not is_gap(text) for text in texts])
    if not present.any():
        return Reading(EMPTY)
    if (
        kind is None
        and not is_code
        and (reading := _as_measure(table, at, texts, numbers, present, day_first))
    ):
        return reading
    sample = [texts[number] for number in np.flatnonzero(present)[:_SAMPLE]]
    repeats = present[numbers].sum() / present.sum()
    if kind is None and repeats == 1 and (is_code or (len(table) > 20 and all(map(_is_token, sample)))):
        return Reading(IDENTIFIER)
    repeats *= len(sample) / len({*map(label_key, sample)})
    if kind == TEXT or (kind is None and not is_code and _is_prose(sample, repeats)):
        return Reading(TEXT, np.array(texts, object)[numbers]) if len(texts) > 1 else Reading(CONSTANT)
    # Among categories, "none" and "NA" are values like any other.
    keys, merged = np.unique(np.array([label_key(text) for text in texts], object), return_inverse=True)
    categories = np.where(keys == "", -1, np.arange(len(keys)))[merged][numbers]
    return Reading(CATEGORIES, categories) if len(keys) > 1 else Reading(CONSTANT)


def _as_measure(
    table: Table, at: int, texts: list[str], numbers: Array, present: Array, day_first: bool | None
) -> Reading | None:
    """The column as dates or numbers, if over two thirds of its filled cells are."""
    rows = np.flatnonzero(present[numbers])
    sample = [texts[number] for number in numbers[rows[:: -(-len(rows) // _SAMPLE)]]]
    mark = "," if table.separator == ";" else "."
    if 3 * sum(map(is_date, sample)) > 2 * len(sample):
        kind, (values, doubtful) = DATES, read_dates(texts, day_first)
        guess = "was read with the day first. If the month is first, pass --month-first"
    elif 3 * len(read_numbers(sample, mark).unread) < len(sample):
        kind, (floats, _, doubtful) = NUMBERS, read_numbers(texts, mark)
        values = np.array(floats)
        guess = (
            f"was read as {values[doubtful or 0]:g}. If that is wrong, save the file without thousands marks"
        )
    else:
        return None
    if doubtful is not None and not (kind == NUMBERS and table.separator == ","):
        where = table.where(int(np.argmax(numbers == doubtful)))
        table.notices.append(f"{where}: {texts[doubtful]!r} in {table.names[at]!r} {guess}.")
    return _measure(table, at, kind, values[numbers], (present & ~np.isfinite(values))[numbers])


def _measure(table: Table, at: int, kind: str, values: Array, unread: Array) -> Reading:
    if unread.any():
        row = int(unread.argmax())
        table.notices.append(
            f"{table.where(row)}: {listed([table.cell(row, at)])} does not fit the {kind} in "
            f"{table.names[at]!r}. {counted(int(unread.sum()), 'such cell')} counted as empty."
        )
        values = np.where(unread, np.nan, values)
    return Reading(EMPTY) if np.isnan(values).all() else Reading(kind, values)


def _has_leading_zeros(table: Table, at: int) -> bool:
    """Postcodes and other codes look like numbers, but 00123 gives them away. Wide tables hold measures."""
    head = table.part(0, _SAMPLE).texts(at) if len(table.names) < 50 else ()
    return any(re.fullmatch(r"0\d{3,}", cell) for cell in head)


def _is_token(text: str) -> bool:
    """A hash or a serial code, from which nothing can be learnt."""
    return bool(re.fullmatch(r"[0-9a-fA-F-]{16,}|[A-Za-z]{0,10}[-_ ]?\d+", text))


def _is_prose(sample: Sequence[str], repeats: float) -> bool:
    words = np.mean([len(re.findall(r"\w+", text)) for text in sample])
    size = np.mean([len(text.encode()) for text in sample])
    lists = len(sample) > 10 and np.mean([bool(re.search("[;|,]", text)) for text in sample]) > 0.3
    return bool(
        words > 3
        or size > 30
        or lists
        or (repeats < 2 and (len(sample) > 20 or words > 1))
        or (repeats < 10 and words > 1.8)
    )


def _is_list(text: str) -> bool:
    """JSON's [1, 2], or DGL's 0.5,0.25 without the brackets."""
    return text.startswith("[") or bool(re.match(r"[-\d.e]+, ?[-\d.]", text) and read_numbers([text]).unread)


def _vectors(table: Table, at: int) -> Array | None:
    """A column whose cells are lists of numbers, all of one length. A gap gives a row of NaN."""
    cells = table.columns[at]
    if not isinstance(cells, Sequence) and hasattr(cells.type, "value_field"):
        lengths = np.asarray(pc.list_value_length(cells).fill_null(0))
        flat = pc.list_flatten(cells)
        if not (pa.types.is_integer(flat.type) or pa.types.is_floating(flat.type)):
            return None
    else:
        head = cells[:5] if isinstance(cells, Sequence) else cells[:5].to_pylist()
        if not any(isinstance(cell, str) and _is_list(cell) for cell in head):
            return None
        try:
            lists = [np.array(json.loads(f"[{cell}]"), np.float32).reshape(-1) for cell in table.texts(at)]
        except (ValueError, TypeError, RecursionError):
            return None
        lengths, flat = np.array([len(each) for each in lists]), np.concatenate(lists)
    if not lengths.any() or (lengths[lengths > 0] != lengths.max()).any():
        return None
    vectors = np.full((len(table), lengths.max()), np.nan, np.float32)
    vectors[lengths > 0] = np.asarray(flat).reshape(-1, lengths.max())
    return vectors
