"""The ids of one kind of a graph that is already built, and those that new rows bring."""

from collections.abc import Sequence

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph import Ids, Kind
from whichnode.graph.stacking import ChainedIds
from whichnode.io.arrow import Column, as_text, joined, positions_in, unpacked
from whichnode.io.building.roster import NO_IDS, Roster
from whichnode.io.schema.mentions import Mentions, loose
from whichnode.io.table import Table, counted, listed

FEW = 300  # ids, which are looked up one by one


class LateRoster(Roster):
    """Positions are those of the whole kind. `new` has the ids that follow the old ones, with their own."""

    def __init__(self, kind: Kind) -> None:
        super().__init__()
        self.kind, self.described = kind, len(kind)
        self.new: dict[str, int] = {}

    def exact(self, ids: Column) -> Array:
        positions = _among(self.kind.ids, ids)
        positions[positions < 0] = [self.new.get(node, -1) for node in ids.filter(positions < 0).to_pylist()]
        return positions

    def enrol(self, ids: Column) -> Array:
        """The positions of distinct ids, of which the unknown ones are added."""
        positions = self.exact(ids)
        for at in np.flatnonzero(positions < 0):
            positions[at] = self.new.setdefault(ids[at].as_py(), len(self.kind) + len(self.new))
        self.described = len(self.kind) + len(self.new)
        return positions

    def place(self, table: Table, sides: Sequence[Mentions], used: Array) -> Array:
        ids = sides[0].ids
        positions = np.where(used, self.exact(ids), np.int32(-1))
        if len(missed := np.flatnonzero(used & (positions < 0))):
            missed = missed[[node.lower() not in NO_IDS for node in ids.take(missed).to_pylist()]]
            positions[missed] = self.exact(loose(ids.take(missed)))  # such as 12.0 for 12
        if len(missed := missed[positions[missed] < 0]):
            ends = np.concatenate([side.codes for side in sides])
            self._note_strangers(
                table, ids.take(missed).to_pylist(), np.isin(ends, missed).mean(), len(sides)
            )
            positions[missed] = self.enrol(ids.take(missed))
        return positions

    def find_by(self, columns: Sequence[str], keys: Column) -> Array:
        if len(columns) > 1 or columns[0] not in self.kind.columns:
            raise InputError(
                f"These rows name each {self.kind.name} by {listed(columns)}, which the project lacks. "
                "Give the whole files to `whichnode update`."
            )
        new = [] if self.table is None else self.table.array(self.table.find(columns[0]))
        found = positions_in(joined(unpacked(self.kind.columns[columns[0]]), new), keys)
        rows = np.append(np.arange(len(self.kind)), self.exact(self.ids))
        return np.where((found < 0) | (np.array(keys.to_pylist()) == ""), -1, rows[found]).astype(np.int32)

    def _note_strangers(self, table: Table, ids: list[str], share: float, sides: int) -> None:
        """Where the kind has features, a node that only an edge names is likely to be a mistake."""
        if not self.kind.features:
            return
        if sides > 1 and share > 0.5:
            raise InputError(
                f"Most edge ends in {table.name}, such as {listed(ids[:3])}, are neither in the project, "
                f"whose ids look like {self.kind.ids[0]!r}, nor among the new nodes. Give those with --nodes."
            )
        table.notices.append(
            f"{counted(len(ids), 'id')} in {table.name}, such as {ids[0]!r}, not found among the old nodes "
            "or the new: taken as new, without features."
        )


def _among(known: Ids, ids: Column) -> Array:
    if len(ids) <= FEW:
        return np.array([-1 if at is None else at for at in map(known.find, ids.to_pylist())], np.int32)
    parts = known.parts if isinstance(known, ChainedIds) else [known]
    # The few are hashed and the many are scanned, which is far quicker than the other way around.
    slots = positions_in(as_text(ids), joined(*(unpacked(part.texts) for part in parts)))
    positions = np.full(len(ids), -1, np.int32)
    positions[slots[slots >= 0]] = np.flatnonzero(slots >= 0)
    return np.asarray(positions[positions_in(ids, ids)])
