"""The ids of one kind, and how the cells that mention them are matched to them."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph import Ids
from whichnode.io.arrow import Column, as_text, is_among, is_whole, joined, keys_of, matching, positions_in
from whichnode.io.join import number_ids
from whichnode.io.limits import check_limit
from whichnode.io.numbers import GAPS
from whichnode.io.schema.mentions import Mentions, loose, replaced
from whichnode.io.table import Table, counted, listed

_NEVER_IDS = frozenset(["", "\\n", "n/a", "<na>", "#n/a"])
NO_IDS = GAPS | _NEVER_IDS | {"-1"}  # beside a table that lacks them
_CHECKED = 100_000  # ids; among more, some look alike by chance
_AS_FLOAT = r"^\d+\.0+$|^\d(\.\d+)?[eE]\+\d\d$"  # as pandas, R and NumPy write a whole number


class Roster:
    """The ids of a node table come first, and then those that only edges name.

    Attributes:
        described: How many are from the node table, which `source` names.
        table: That table, if it was read just now.
        partial: Whether the table may well cover a small part of the kind.
    """

    def __init__(
        self, ids: Column | None = None, source: str = "", table: Table | None = None, partial: bool = False
    ) -> None:
        self.ids = as_text([] if ids is None else ids)
        self.described, self.source, self.table, self.partial = len(self.ids), source, table, partial
        self._originals: Mapping[str, Any] | None = None
        self._whole: bool | None = None

    @property
    def unknown(self) -> int:
        """How many nodes the table lacks."""
        return len(self.ids) - self.described if self.described else 0

    def keep_types(self, table: Table, cells: Any) -> None:
        """A frame's whole numbers, and a NetworkX graph's ids, come back as they were given."""
        self._originals = self._originals or table.originals
        if self._whole is None:
            self._whole = table.native and (cells is None or is_whole(cells))

    def typed(self) -> Ids:
        ids = self.ids.to_pylist()
        if originals := self._originals:
            return Ids([originals.get(node, node) for node in ids])
        if self._whole:
            whole = matching(self.ids, r"^(0|-?[1-9]\d{0,30})$")
            return Ids([int(node) if is_number else node for node, is_number in zip(ids, whole, strict=True)])
        return Ids(ids)

    def exact(self, ids: Column) -> Array:
        """Each id's position, or −1."""
        return positions_in(self.ids, ids)

    def find(self, ids: Column, table: str, notices: list[str]) -> Array:
        """As `exact`, but one that is spelt otherwise is matched if only one id fits."""
        if not len(self.ids):
            return np.full(len(ids), -1, np.int32)
        positions = positions_in(self.ids, ids)
        if self.described and len(missed := np.flatnonzero(positions < 0)):
            own, strangers = loose(self.ids), loose(ids.take(missed))
            last = len(own) - 1 - positions_in(own[::-1], strangers)
            positions[missed] = np.where(positions_in(own, strangers) == last, last, -1)
            if len(bent := missed[positions[missed] >= 0]):
                written, meant = ids[bent[0]].as_py(), self.ids[positions[bent[0]]].as_py()
                notices.append(
                    f"{table}: {counted(len(bent), 'id')} matched in another spelling, such as {written!r} "
                    f"to {meant!r}."
                )
        return positions

    def find_by(self, columns: Sequence[str], keys: Column) -> Array:
        """As `find`, by other columns of the node table than its id."""
        if (table := self.table) is None:
            raise InputError(f"Some cells match the column {columns[0]!r} of a kind, so give its table too.")
        own = as_text(keys_of([table.columns[table.find(name)] for name in columns]))
        return np.where(matching(keys, "^$"), np.int32(-1), positions_in(own, keys))

    def extend(self, ids: Column, positions: Array, new: Array) -> None:
        """Adds those of the distinct ids that are `new`, and fills in their `positions`."""
        positions[new] = np.arange(len(self.ids), len(self.ids) + np.count_nonzero(new))
        self.ids = joined(self.ids, ids if new.all() else ids.filter(new))
        check_limit("nodes", len(self.ids), "The graph")

    def place(self, table: Table, sides: Sequence[Mentions], used: Array) -> Array:
        """The position of each of the ids that these sides share, or −1 for a gap and for one not `used`."""
        positions, before = np.full(len(used), -1, np.int32), len(self.ids)
        positions[used] = self._admit(sides[0].ids if used.all() else sides[0].ids.filter(used), table)
        if self.described and len(self.ids) > before:
            self._note_unknown(table, np.concatenate([positions.take(side.codes) for side in sides]), before)
        return positions

    def _admit(self, ids: Column, table: Table) -> Array:
        digits = np.asarray(pc.ascii_is_decimal(ids), bool)
        gaps = _written_as(ids, NO_IDS if self.described else GAPS | _NEVER_IDS)
        never = _written_as(ids, _NEVER_IDS)
        rest = ids.filter(~digits & ~gaps) if digits.any() else ids[:0]
        whole_numbers = digits.any() and all(matching(part, _AS_FLOAT).all() for part in (rest[:99], rest))
        if not self.described and (respelt := _respelt(ids, ~digits & ~gaps if whole_numbers else None)):
            table.notices.append(
                f"{table.name}: ids that differ only in how a number or an accent is written are one."
            )
            (codes,), plain = number_ids([respelt])
            return np.asarray(self._admit(plain, table)[codes])
        # A word for a gap may be a name, as NA is Namibia's, unless the other ids show that it is not.
        missing = gaps if self.described or whole_numbers else never
        if (doubtful := gaps & ~missing).any():
            table.notices.append(
                f"{table.name}: {listed(ids.filter(doubtful).to_pylist())} was read as an id. If it means no "
                "node, leave those cells empty."
            )
        if not self.described and len(ids) <= _CHECKED and (twins := _twins(ids)):
            table.notices.append(
                f"{table.name}: {listed(twins)} are different nodes. If not, write them alike."
            )
        positions = self.find(ids, table.name, table.notices)
        self.extend(ids, positions, (positions < 0) & ~missing)
        return positions

    def _note_unknown(self, table: Table, ends: Array, before: int) -> None:
        unknown, share = self.ids[before : before + 3].to_pylist(), np.mean(ends >= self.described)
        if share > 0.5 and not (self.partial and (share < 0.9 or self._mostly_among(ends))):
            raise InputError(
                f"Most edge ends in {table.name}, such as {listed(unknown)}, are not in {self.source}, whose "
                f"ids look like {listed(self.ids[: min(self.described, 3)].to_pylist())}. The id columns "
                "probably do not match: name them with --id-column, --source-column and --target-column, or "
                "in the schema."
            )
        table.notices.append(
            f"{counted(len(self.ids) - before, 'id')} in {table.name}, such as {unknown[0]!r}, not found in "
            f"{self.source}: added without features."
        )

    def _mostly_among(self, ends: Array) -> bool:
        return 2 * len(np.unique(ends[(ends >= 0) & (ends < self.described)])) > self.described


def _respelt(ids: Column, floats: Array | None) -> Column | None:
    """With these `floats` as whole numbers; or with accents stored one way, if that makes two ids one."""
    if floats is not None and floats.any():
        return replaced(ids, floats, loose(ids.filter(floats)))
    accented = ~np.asarray(pc.string_is_ascii(ids), bool)
    composed = [unicodedata.normalize("NFC", text) for text in ids.filter(accented).to_pylist()]
    return replaced(ids, accented, composed) if len({*composed}) < len(composed) else None


def _twins(ids: Column) -> list[str]:
    """Two ids that differ only in spelling, if any do."""
    first = positions_in(keys := loose(ids), keys)
    late = np.flatnonzero(first < np.arange(len(ids)))[:1]
    return list(ids.take(np.append(first[late], late)).to_pylist())


def _written_as(ids: Column, words: Collection[str]) -> Array:
    """In any letter case."""
    found = np.asarray(pc.binary_length(ids)) < 5
    found[found] = is_among(pc.utf8_lower(ids.filter(found)), list(words))
    return found
