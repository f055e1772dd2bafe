"""What kind of thing a column holds, and its values as that kind."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.fitted import storable
from whichnode.graph.leaks import Part
from whichnode.graph.names import is_code_name
from whichnode.io.arrow import distinct, matching, plain_numbers
from whichnode.io.columns.dates import is_date, read_dates
from whichnode.io.columns.text import Prose
from whichnode.io.labels import label_key
from whichnode.io.limits import LIMITS, check_limit
from whichnode.io.numbers import is_gap, read_numbers
from whichnode.io.table import Table, counted, listed

NUMBERS, DATES, CATEGORIES, TEXT, VECTORS = "numbers", "dates", "categories", "text", "vectors"
EMPTY, CONSTANT, IDENTIFIER = "left out, empty", "left out, constant", "left out, an identifier"
_SAMPLE = 300
_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?"


@storable
@dataclass(frozen=True)
class Style:
    """How a column is written. Reading it decides whatever is None, and new rows are read the same way."""

    kind: str | None = None
    day_first: bool | None = None
    mark: str | None = None
    unit: str | None = None


class Categories(NamedTuple):
    """For each row the position of its value among the `keys`. The key of a gap is ""."""

    rows: Array
    keys: list[str]


class Reading(NamedTuple):
    """By the style's kind, `values` is floats with NaN for a gap, `Categories`, `Prose` or a `Part`."""

    style: Style
    values: Any = None


def read_column(table: Table, at: int, style: Style) -> Reading:
    """Read a column as the style's kind, or else as the kind that most of its cells are."""
    name, told = table.names[at], style.kind
    if told in (None, VECTORS) and (vectors := _vectors(table, at, told == VECTORS)) is not None:
        return Reading(Style(VECTORS), Part(name, vectors))
    if told == VECTORS:
        raise InputError(
            f"{name!r} in {table.name} must hold lists of numbers, all of one length. Correct it."
        )
    is_code = told is None and is_code_name(name)
    may_be_plain = told in (None, NUMBERS) and style.mark != ","
    values = plain_numbers(table.columns[at], "" if style.mark else table.separator) if may_be_plain else None
    if values is not None:
        head = table.head(_SAMPLE).texts(at) if len(table.names) < 50 else ()  # wide tables hold measures
        whole = is_code and (values > 1).any() and not (values % 1 > 0).any()
        is_code = told is None and (whole or any(re.fullmatch(r"0\d{3,}", cell) for cell in head))
        if not is_code:
            style = replace(style, kind=NUMBERS, mark="," if "," in "".join(head) else ".")
            return _measures(table, at, style, values, np.isinf(values), told)
    return _of_text(table, at, style, is_code)


def _of_text(table: Table, at: int, style: Style, is_code: bool) -> Reading:
    cells, told = table.array(at), style.kind
    sizes = np.asarray(pc.utf8_length(cells))
    if sizes.max(initial=0) > LIMITS["characters in a cell"]:
        check_limit("characters in a cell", int(sizes.max()), str(table.where(int(sizes.argmax()))))
    rows, values = distinct(cells)
    texts = [text.strip() for text in values.to_pylist()]
    present = np.array([len(text) > 12 or not is_gap(text) for text in texts], bool)
    style = replace(style, kind=told or _kind(table, texts, rows, present, is_code))
    if style.kind in (NUMBERS, DATES):
        style, numbers = _parsed(table, at, style, texts, rows)
        return _measures(table, at, style, numbers[rows], (present & ~np.isfinite(numbers))[rows], told)
    if style.kind != CATEGORIES:
        return Reading(style, Prose(texts, rows) if style.kind == TEXT else None)
    keys = [*map(label_key, texts)]  # here "none" and "NA" are values like any other
    return Reading(style, Categories(rows, keys)) if told or len({*keys}) > 1 else Reading(Style(CONSTANT))


def _kind(table: Table, texts: list[str], rows: Array, present: Array, is_code: bool) -> str:
    """Dates or numbers if over two thirds of the filled cells are."""
    if not present.any():
        return EMPTY
    filled = rows[present[rows]]
    spread = [texts[number] for number in filled[:: -(-len(filled) // _SAMPLE)]]
    if not is_code and 3 * sum(map(is_date, spread)) > 2 * len(spread):
        return DATES
    if not is_code and 3 * len(read_numbers(spread).unread) < len(spread):
        return NUMBERS
    sample = [texts[number] for number in np.flatnonzero(present)[:_SAMPLE]]
    repeats = len(filled) / present.sum()
    if repeats == 1 and (is_code or (len(table) > 20 and all(map(_is_token, sample)))):
        return IDENTIFIER
    if is_code or not _is_prose(sample, repeats * len(sample) / len({*map(label_key, sample)})):
        return CATEGORIES
    return TEXT if len(texts) > 1 else CONSTANT


def _parsed(table: Table, at: int, style: Style, texts: list[str], rows: Array) -> tuple[Style, Array]:
    """Each distinct text as a number, with a notice if one of them reads two ways."""
    if style.kind == DATES:
        values, guesses, day_first = read_dates(texts, style.day_first)
        style = replace(style, day_first=day_first)
    else:
        read = read_numbers(texts, style.mark or ("," if table.separator == ";" else "."), style.unit)
        values = np.array(read.values)
        doubtful = None if style.mark or table.separator == "," else read.doubtful
        style = replace(style, mark=read.mark, unit=read.unit)
        how = "as {:g}. If that is wrong, save the file without thousands marks"
        guesses = [] if doubtful is None else [(doubtful, how.format(values[doubtful]))]
    for number, how in guesses:
        where = table.where(int(np.argmax(rows == number)))
        table.notices.append(f"{where}: {texts[number]!r} in {table.names[at]!r} was read {how}.")
    return style, values


def _measures(table: Table, at: int, style: Style, values: Array, unread: Array, told: str | None) -> Reading:
    if unread.any():
        row = int(unread.argmax())
        table.notices.append(
            f"{table.where(row)}: {listed([table.cell(row, at)])} does not fit the {style.kind} in "
            f"{table.names[at]!r}. {counted(int(unread.sum()), 'such cell')} counted as empty."
        )
        values = np.where(unread, np.nan, values)
    return Reading(Style(EMPTY)) if told is None and np.isnan(values).all() else Reading(style, values)


def _is_token(text: str) -> bool:
    """A hash or a serial code, from which nothing can be learnt."""
    return bool(re.fullmatch(r"[0-9a-fA-F-]{16,}|[A-Za-z]{0,10}[-_ ]?\d+", text))


def _is_prose(sample: Sequence[str], repeats: float) -> bool:
    words = np.mean([len(re.findall(r"\w+", text)) for text in sample])
    size = np.mean([len(text.encode()) for text in sample])
    lists = len(sample) > 10 and np.mean([bool(re.search("[;|,]", text)) for text in sample]) > 0.3
    varied = (repeats < 2 and (len(sample) > 20 or words > 1)) or (repeats < 10 and words > 1.8)
    return bool(words > 3 or size > 30 or lists or varied)


def _is_list(text: Any) -> bool:
    """JSON's [1, 2], NumPy's [1. 2.], DGL's 0.5,0.25 or Neo4j's 0.5;0.25."""
    if not isinstance(text, str) or not re.match(rf"[\[({{\s]*{_NUMBER}(]|\s*[,;\s]\s*[-+.\d])", text[:99]):
        return False
    return text.startswith("[") or (
        bool(read_numbers([text[:999]]).unread) and bool(re.search("[.,;]", text))
    )


def _vectors(table: Table, at: int, wanted: bool) -> Array | None:
    """A column whose cells are lists of numbers, all of one length. A gap gives a row of NaN."""
    lists = table.columns[at]
    if not hasattr(getattr(lists, "type", None), "value_field"):
        head = lists[:20] if isinstance(lists, Sequence) else lists[:20].to_pylist()
        if not (wanted or table.names[at].endswith("[]") or any(map(_is_list, head))):
            return None
        bare = pc.utf8_trim(pc.replace_substring(table.array(at), "null", "nan"), "[]{}() ")
        lists = pc.split_pattern_regex(
            pc.if_else(matching(bare, r"(?i)^(|na|nan|none)$"), None, bare), r"[][,;\s]+"
        )
    lengths = np.asarray(pc.list_value_length(lists).fill_null(0))
    try:
        flat = np.asarray(pc.list_flatten(lists).cast(pa.float32(), safe=False))
    except pa.ArrowException:
        return None
    if not (wanted or lengths.any()) or len({*np.unique(lengths)} - {0}) > 1:
        return None
    vectors = np.full((len(table), lengths.max(initial=0)), np.nan, np.float32)
    vectors[lengths > 0] = np.where(np.isinf(flat), np.nan, flat).reshape(
        np.count_nonzero(lengths), vectors.shape[1]
    )
    return vectors


def numbers_in(table: Table, at: int) -> Array | None:
    """The column, if it has one number a row. Its notices are left to the reading proper."""
    style, values = read_column(replace(table, notices=[]), at, Style())
    return values if style.kind == NUMBERS else None
