"""Cells that name nodes: an end of an edge table, or a link column. One cell may list several."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow.compute as pc

from whichnode.arrays import Array
from whichnode.io.arrow import Column, as_text, first_row, is_among, matching
from whichnode.io.join import number_ids

BRACKETS = "[]"  # as a separator: the cells are lists in the style of JSON or Python
_ITEM = re.compile(r""""((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s,][^,]*)""")


@dataclass(frozen=True, eq=False)
class Mentions:
    """For each row a position among `ids`, which are distinct. Two ends of one table share their `ids`."""

    name: str
    codes: Array
    ids: Column

    @cached_property
    def used(self) -> Array:
        used = np.zeros(len(self.ids), bool)
        used[self.codes] = True
        return used

    def using(self, used: Array) -> "Mentions":
        """For cells that are only a sample of those that use these ids."""
        twin = replace(self)
        vars(twin)["used"] = used
        return twin

    @cached_property
    def own(self) -> Column:
        """The ids that these cells name."""
        ids = self.ids.filter(self.used)
        return ids[1:] if first_row(ids[:1], "") == 0 else ids

    def split(self, separator: str) -> tuple[Array, "Mentions"]:
        """One row for each id that a cell lists, and the rows that these came from."""
        cells = zip(self.ids.to_pylist(), self.used, strict=True)
        lists = [pieces(cell, separator) or [""] if used else [] for cell, used in cells]
        (numbers,), ids = number_ids([as_text([*chain.from_iterable(lists)])])
        sizes = np.array([*map(len, lists)], int)
        counts, starts = sizes[self.codes], (sizes.cumsum() - sizes)[self.codes]
        rows = np.arange(len(counts)).repeat(counts)
        places = np.arange(len(rows)) + (starts - counts.cumsum() + counts)[rows]
        return rows, Mentions(self.name, numbers[places], ids)


def expanded(
    sides: Sequence[Mentions], separators: Sequence[str | None]
) -> tuple[Array | None, list[Mentions]]:
    """A row for each combination of listed ids, and the table's row for each; None if there are no lists."""
    rows, sides = None, list(sides)
    for at, separator in enumerate(separators):
        if separator:
            again, split = sides[at].split(separator)
            sides = [
                split if other == at else replace(side, codes=side.codes[again])
                for other, side in enumerate(sides)
            ]
            rows = again if rows is None else rows[again]
    return rows, sides


def loose(ids: Column) -> Column:
    """Equal for ids that differ in letter case, in how an accent is stored, or in how a number is written."""
    ids = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(ids, "NFKD")))
    odd = matching(ids, r"^-?(0\d{1,30}|\d{1,30}\.0*|\d(\.\d+)?e\+\d\d)$")
    numbers = [re.sub(r"\.0*$", "", f"{Decimal(text):f}") for text in ids.filter(odd).to_pylist()]
    return replaced(ids, odd, numbers)


def are_known(ids: Column, known: Column) -> Array:
    """Whether each id is among the known ones, in any spelling."""
    found = is_among(ids, known)
    return found if found.all() or not len(known) else is_among(loose(ids), loose(known))


def replaced(ids: Column, where: Array, texts: Column) -> Column:
    return as_text(pc.replace_with_mask(ids.combine_chunks(), where, as_text(texts).combine_chunks()))


def pieces(cell: str, separator: str) -> list[str]:
    if separator != BRACKETS:
        return [*filter(None, map(str.strip, cell.split(separator)))]
    if not (cell.startswith("[") and cell.endswith("]")):
        return [cell]
    if not re.search("[\"',]", cell):
        return cell[1:-1].split()
    return [
        _unescaped(double) or single or bare.strip() for double, single, bare in _ITEM.findall(cell[1:-1])
    ]


def _unescaped(text: str) -> str:
    with suppress(ValueError):
        text = json.loads(f'"{text}"')
    return text.encode(errors="replace").decode()
