"""Relations, from edge tables and from link columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TypeAlias

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph import Relation
from whichnode.graph.splitting import by_type, edges_at
from whichnode.io.arrow import distinct, numbered, packed, positions_in
from whichnode.io.building.edge_columns import described_edges
from whichnode.io.building.roster import Roster
from whichnode.io.building.subtotals import without_subtotals
from whichnode.io.join import looked_up
from whichnode.io.labels import Spellings
from whichnode.io.limits import check_limit, check_memory
from whichnode.io.schema.mentions import Mentions, expanded
from whichnode.io.schema.model import EdgeSchema, End, Schema
from whichnode.io.schema.sources import Sources
from whichnode.io.table import Line, Table, counted

READING_BYTES = 48  # for each edge

Rosters: TypeAlias = Mapping[str, Roster]
Places: TypeAlias = dict[str, Array]  # by kind, the position of each of an end's ids, or −1


@dataclass
class Linked:
    """A relation whose readable columns are still pyarrow arrays, and its entry's heading in the schema."""

    heading: str
    relation: Relation
    type_column: str | None = None

    def finished(self) -> Iterator[Relation]:
        """One for each type, if the type column has passed the screen."""
        parts, columns = [self.relation], dict(self.relation.columns)
        if self.type_column in columns:
            numbers, types = distinct(columns.pop(self.type_column))
            parts = by_type(
                replace(self.relation, columns=columns), numbers, [*map(Spellings(), types.to_pylist())]
            )
        for part in parts:
            yield replace(part, columns={name: packed(cells) for name, cells in part.columns.items()})


def edge_table(entry: EdgeSchema, sources: Sources) -> Table:
    def lacks_an_end(cells: list[str]) -> bool:
        return not all(cells[at] for at in ends)

    table = sources.table(entry)
    check_limit("edges", len(table), table.name)
    check_memory(READING_BYTES * len(table), f"Reading {table.name}")
    ends = [table.find(end.column[0]) for end in entry.ends]
    return without_subtotals(table, ends[0], lacks_an_end).without_total(lacks_an_end)


def of_edges(
    name: str, table: Table, schema: Schema, sources: Sources, rosters: Rosters, ends_are_known: bool = False
) -> tuple[list[Linked], dict[int, str]]:
    """One for each pair of kinds that the table joins, and the role of each column."""
    entry = schema.edges[name]
    described, roles = described_edges(name, table, schema)
    rows, sides = expanded(sources.mentions(table, entry.ends), [end.separator for end in entry.ends])
    described = described if rows is None else edges_at(described, rows)
    for end in entry.ends:
        rosters[end.kind[0]].keep_types(table, table.columns[table.find(end.column[0])])
    relations, placed = [], np.zeros(len(described), bool)
    for (source, starts), (target, stops) in product(*map(dict.items, _places(table, sides, entry, rosters))):
        ends = np.empty((2, len(described)), np.int32)
        for positions, side, out in zip((starts, stops), sides, ends, strict=True):
            looked_up(positions, side.codes, out)
        whole = (ends[0] >= 0) & (ends[1] >= 0)
        relation = replace(described, source=source, target=target, ends=ends)
        relations.append(relation if whole.all() else edges_at(relation, np.flatnonzero(whole)))
        placed |= whole
    if not placed.all():
        lacking = np.flatnonzero(~placed) if rows is None else rows[~placed]
        note_lacking(table, table.where(lacking[0]), len(lacking), placed.any() or ends_are_known)
    typed = next((table.names[at] for at, role in roles.items() if role == "type"), None)
    return [
        Linked(f"edges.{name}", each, typed) for each in [*filter(len, relations)] or relations[:1]
    ], roles


def of_links(kind: str, links: Mapping[str, End], sources: Sources, rosters: Rosters) -> Iterator[Linked]:
    """Columns whose names differ only in a number, as actor_1 and actor_2 do, give one relation."""
    if (table := rosters[kind].table) is None:
        return
    parts: dict[tuple[str, str], list[Array]] = {}
    for name, end in links.items():
        rows, (side,) = expanded(sources.mentions(table, [end]), [end.separator])
        for other, positions in _place(table, side, end, rosters).items():
            ends = np.array(
                [np.arange(len(table)) if rows is None else rows, positions[side.codes]], np.int32
            )
            parts.setdefault((link_name(name), other), []).append(ends[:, ends[1] >= 0])
    for (name, other), columns in parts.items():
        yield Linked(f"nodes.{kind}", Relation(name, kind, other, np.hstack(columns)))


def link_name(column: str) -> str:
    return re.sub(r"[ _]?\d+", "", column) or column


def _places(table: Table, sides: Sequence[Mentions], entry: EdgeSchema, rosters: Rosters) -> list[Places]:
    """Two ends of one kind are matched together, so their new ids come in one order."""
    kind = entry.source.kind[0]
    alike = all(end.kind == [kind] and not end.matches and end.rows_from is None for end in entry.ends)
    if alike and sides[0].ids is sides[1].ids:
        return [{kind: rosters[kind].place(table, sides, np.ones(len(sides[0].ids), bool))}] * 2
    return [_place(table, side, end, rosters) for side, end in zip(sides, entry.ends, strict=True)]


def _place(table: Table, side: Mentions, end: End, rosters: Rosters) -> Places:
    """An id goes to the kind that has it, and one that none has to the first."""
    kind, *others = end.kind
    if end.rows_from is not None:
        return {kind: positions_in(numbered(rosters[kind].described, end.rows_from), side.ids)}
    if end.matches:
        return {kind: rosters[kind].find_by(end.matches, side.ids)}
    places, left = {}, side.used.copy()
    for other in others:
        places[other] = np.where(left, rosters[other].exact(side.ids), np.int32(-1))
        left &= places[other] < 0
    return {kind: rosters[kind].place(table, [side], left)} | places


def note_lacking(table: Table, first: Line, count: int, others_are_whole: bool | np.bool) -> None:
    if not others_are_whole:
        raise InputError(
            f"No edge in {table.name} has two ends that name nodes. Name the right columns with "
            "--source-column and --target-column."
        )
    table.notices.append(
        f"{first}: the edge lacks one of its two ends. {counted(count, 'such edge')} left out."
    )
