"""Hints from a file: labels, ranked lists, or a column for each class. It is read as an answer file is."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from whichnode.errors import InputError
from whichnode.graph.names import ID, first_named, name_key
from whichnode.io.answers import answer_columns, answer_table, label_column_of, skips
from whichnode.io.files import File, is_location
from whichnode.io.labels import LabelReader, Spellings
from whichnode.io.numbers import exact_numbers
from whichnode.io.sheets import unguard
from whichnode.io.sheets.changed_ids import IdCheck
from whichnode.io.table import Table, counted, listed
from whichnode.io.tags import BOOKKEEPING, CROSSES, TICKS, split_tags

_GUESS = "guess|hint|prediction|predicted|predictedlabel|predictedclass|pred|choice|label|class"
_ORDINALS = ["first", "second", "third", "fourth", "fifth"]
_RANK = re.compile(rf"(?:{_GUESS}|top|rank)(\d)|({'|'.join(_ORDINALS)})(?:{_GUESS})?|{_GUESS}")
_CHANCE = re.compile(r"(?:p|prob|proba|probability)(?:\s*\((.+)\)|[_ :](.+))", re.IGNORECASE)
_MARKS = dict.fromkeys(TICKS, "1") | dict.fromkeys(CROSSES - {"-"}, "0")


@dataclass
class HintSheet:
    """
    Attributes:
        guesses: As `Learner.hint` takes them.
        places: Where each class is first named.
        is_prediction: Whether `whichnode predict` wrote it.
    """

    guesses: Any
    places: dict[str, object] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    is_prediction: bool = False


def read_hint_sheet(
    source: Any,
    ids: Collection[str],
    *,
    answered: Collection[str] = (),
    classes: Sequence[str] = (),
    regression: bool = False,
    tags: bool = False,
    id_column: str | None = None,
    label_columns: Sequence[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
) -> HintSheet:
    """One bad row refuses them all. `label_columns` hold the first guess, the second and so on.

    Of a predictions file, rows that guess nothing or repeat the answer for one of `answered` are left out.
    """
    file, spell = File(source, encoding) if is_location(source) else source, Spellings(classes)
    table = answer_table(file, ids, sheet, spell, next(iter(label_columns), None), tags)
    if not len(table):
        raise InputError(f"{table.name} holds no hints. To take a source away, pass --remove.")
    ranks = [*map(table.find, label_columns)] or _ranks(table, spell)
    named = {} if label_columns or regression else _class_columns(table, spell, id_column, bool(ranks))
    first = next(iter([*named, *ranks]), None)
    id_at, label_at = answer_columns(table, id_column, first, ids)
    table = table.without_total(lambda cells: cells[id_at] not in ids)
    origins = table.texts(at) if (at := first_named(table.names, ["source"])) is not None else []
    if is_prediction := bool(origins) and {*origins} <= {"human", "model", "hint", "none"}:
        known = [unguard(node) in answered for node in table.texts(id_at)]
        kept = [row for row, origin in enumerate(origins) if origin not in ("none", "human" * known[row])]
        if left_out := len(table) - len(kept):
            table = table.take(kept)
            table.notices.append(
                f"{table.name}: left out {counted(left_out, 'row')} with an answer or no guess."
            )
    if named:
        rows, values, places = _chances(table, named, tags)
    else:
        reader = LabelReader(classes, regression, (), tags)
        rows, values, places = _labels(table, ranks or [label_at], reader, spell)
    if not rows:
        raise InputError(f"{table.name} holds no hints. If they are in another column, pass --label-column.")
    by_node = _first_rows(table, id_at, ids, rows, values)
    if isinstance(values, np.ndarray):
        import pandas as pd

        guesses = pd.DataFrame(values[[*by_node.values()]], [*by_node], [*named.values()])
    else:
        guesses = {node: values[row] for node, row in by_node.items()}
    return HintSheet(guesses, places, list(dict.fromkeys(table.notices)), is_prediction)


def _ranks(table: Table, known: Spellings) -> list[int]:
    """The columns of the first guess, the second and so on."""
    found = {}
    for at, name in reversed([*enumerate(table.names)]):
        if name not in known and (match := _RANK.fullmatch(name_key(name))):
            found[int(match[1]) if match[1] else _ORDINALS.index(match[2]) + 1 if match[2] else -1] = at
    if (label := label_column_of(table)) is not None and table.names[label] not in known:
        found[-1] = label
    ranks = list(dict.fromkeys(found[rank] for rank in sorted(found)))
    return ranks if found.keys() & {-1, 0, 1} else []


def _class_columns(table: Table, known: Spellings, id_column: str | None, labelled: bool) -> dict[int, str]:
    """{column: its class}. Without a label column, every column of numbers is a class's."""
    names = {at: unguard(name) for at, name in enumerate(table.names)}
    names.pop(table.find(id_column) if id_column else first_named(table.names, ID) or 0, None)
    marked = {at: _CHANCE.fullmatch(name) for at, name in names.items() if name not in known}
    found = {at: match[1] or match[2] for at, match in marked.items() if match}
    if not found and table.header != "none":
        plain = {at: name for at, name in names.items() if name in known}
        others = {at: name for at, name in names.items() if name_key(name) not in BOOKKEEPING}
        if not labelled and (plain or len(others) > 1):
            found = plain | {at: name for at, name in others.items() if _holds_numbers(table, at)}
        elif len(plain) > 1:
            found = plain
    found = {at: known(name) for at, name in sorted(found.items())}
    if len({*found.values()}) < len(found):
        raise InputError(
            f"{table.name} has two columns for one class: {listed([*found.values()])}. Keep one."
        )
    return found


def _holds_numbers(table: Table, column: int) -> bool:
    cells = [cell for cell in table.head(200).texts(column) if cell]
    return bool(cells) and all(
        cell.casefold() in _MARKS or re.fullmatch(r"[-+−\d.,eE %]+", cell) for cell in cells
    )


def _chances(table: Table, named: dict[int, str], tags: bool) -> tuple[list[int], Any, dict[str, object]]:
    """The rows that have a guess, every row's numbers, and the places of the classes."""
    values = np.column_stack([_numbers(table, at) for at in named])
    rows, blank = np.flatnonzero(~np.isnan(values).all(axis=1)), np.isnan(values)
    values[blank] = 0
    if len(rows) and (values >= 0).all() and np.allclose(values[rows].sum(axis=1), 100, atol=2):
        values /= 100
    places: dict[str, object] = dict.fromkeys(named.values(), table.where(-1))
    odd, sums = ((values < 0) | (values > 1)).any(axis=1), values.sum(axis=1)
    if blank[rows].any() and not odd.any():  # in this form, what a row leaves over goes to its gaps
        return rows.tolist(), [dict(zip(named.values(), row, strict=True)) for row in values.tolist()], places
    if not tags and len(named) > 1:
        odd |= (sums > 0) & (abs(sums - 1) > 0.02)
    if odd.any():
        table.notices.append(
            f"{table.where(int(odd.argmax()))}: these are no probabilities, so all rows were read as scores, "
            "which count by how they vary."
        )
    return rows.tolist(), values, places


def _numbers(table: Table, column: int) -> Any:
    cells = table.texts(column)
    texts = list(dict.fromkeys(cells))  # rounded numbers repeat
    numbers = exact_numbers(
        [_MARKS.get(text.casefold(), unguard(text)) for text in texts],
        table.separator,
        f"number under {table.names[column]!r}",
        lambda at: table.where(cells.index(texts[at])),
    )
    return np.fromiter(map(dict(zip(texts, numbers, strict=True)).__getitem__, cells), float, len(cells))


def _labels(
    table: Table, columns: list[int], read: LabelReader, known: Spellings
) -> tuple[list[int], dict[int, Any], dict[str, object]]:
    """The rows that have a guess, the guess of each, and the places of the classes."""
    written = [[unguard(cell).strip() for cell in table.texts(at)] for at in columns]
    cells = [
        {
            row: cell
            for row, (cell, skip) in enumerate(zip(each, skips(table, each, known), strict=True))
            if cell and not skip
        }
        for each in written
    ]
    if read.regression:
        amounts = read(table, cells[0])
        return list(amounts), amounts, {}
    if not read.tags:  # a cell may hold a whole ranked list
        parts = {
            cell: [cell] if cell in known else split_tags(cell) for each in cells for cell in {*each.values()}
        }
        cells = [
            {row: parts[cell][rank] for row, cell in each.items() if rank < len(parts[cell])}
            for each in cells
            for rank in range(max((len(parts[cell]) for cell in {*each.values()}), default=0))
        ]
    guesses: dict[int, list[str]] = {}
    firsts: dict[str, int] = {}
    for each in cells:
        for row, label in read(table, each).items():
            guesses.setdefault(row, []).extend(label if read.tags else [label])
    for row in sorted(guesses):
        for name in guesses[row]:
            firsts.setdefault(name, row)
    return sorted(guesses), guesses, {name: table.where(row) for name, row in firsts.items()}


def _first_rows(
    table: Table, id_at: int, ids: Collection[str], rows: list[int], values: Any
) -> dict[str, int]:
    """{node: its row}. A node may come twice only with the same guess."""
    written = table.texts(id_at)
    check, found = IdCheck(ids, (), ()), dict[str, int]()
    for row in rows:
        if not written[row]:
            raise InputError(f"{table.where(row)}: the hint has no id. Add it, or delete the row.")
        node = written[row] if written[row] in ids else check.node(written[row], partial(table.where, row))
        if (first := found.setdefault(node, row)) != row and not np.array_equal(values[first], values[row]):
            raise InputError(
                f"{table.where(row)}: node {node!r} has another hint on {table.where(first).unit} "
                f"{table.where(first).number}. Keep one row a node."
            )
    return found
