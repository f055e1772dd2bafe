"""A plain graph whose nodes are assembled here, and whose edges are assembled by the cluster."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from whichnode.arrays import Array
from whichnode.graph import Graph, Kind, Relation
from whichnode.graph.cache import Cache
from whichnode.graph.edge_list import Tally
from whichnode.graph.edge_parts import Run, merged
from whichnode.graph.texts import Texts
from whichnode.io.arrow import as_text, distinct, packed, positions_in, stacked, unpacked
from whichnode.io.building.assembly import Assembly
from whichnode.io.building.earlier import Kept
from whichnode.io.building.edge_columns import described_edges, read_weights
from whichnode.io.building.edges import READING_BYTES, Linked, note_lacking
from whichnode.io.building.nodes import LABEL_LIKE
from whichnode.io.limits import check_memory
from whichnode.io.parted import files
from whichnode.io.parted.sources import PartedSources
from whichnode.io.schema.model import Schema
from whichnode.io.schema.sources import Sources
from whichnode.io.table import Line, Table, listed
from whichnode.progress import track


def assembled(sources: PartedSources, draft: Callable[[Sources], tuple[Schema, Kept]]) -> Assembly:
    """Edges that the cluster cannot take are read as on one machine, if they fit."""
    schema, kept = draft(sources)
    if not (reason := _hindrance(schema, sources)):
        return PartedAssembly(schema, sources, kept)
    if sources.sampled:
        rows = sum(piece.size for table in sources.sampled for piece in sources.pieces(table))
        check_memory(
            READING_BYTES * rows, f"The cluster cannot read the edges, as {reason}. Reading them here"
        )
        sources.read_whole()
        schema, kept = draft(sources)
    sources.notices.append(f"This machine holds all the edges, as {reason}.")
    return Assembly(schema, sources, kept)


def _hindrance(schema: Schema, sources: PartedSources) -> str | None:
    if len(schema.kinds()) > 1 or len(schema.edges) > 1 or any(each.links for each in schema.nodes.values()):
        return "the graph has several kinds or relations"
    if not (sources.sampled and schema.edges):
        return "no one table of Parquet files was given for them"
    ((name, entry),) = schema.edges.items()
    if entry.directed:
        return "they have a direction"
    table, ends = sources.table(entry), entry.ends
    if any(len(end.column) > 1 or end.separator or end.matches or end.rows_from is not None for end in ends):
        return "their ends are not plain ids"
    if not sources.is_stored(table, entry.parts()):
        return "a column that they need is not in every file"
    _, roles = described_edges(name, table, schema)
    idle = ("source", "target", "weight", "left out", LABEL_LIKE)
    if others := [table.names[at] for at, role in roles.items() if role not in idle]:
        return f"they are described by {listed(others)}, which --ignore-columns would leave out"
    return None


class PartedAssembly(Assembly):
    _sources: PartedSources

    def _linked(self) -> list[Linked]:
        """A relation with no edges yet. Its ids become nodes now."""
        ((name, table),), kind = self._edge_tables.items(), self.schema.label
        entry, roster = self.schema.edges[name], self.kinds[kind].roster
        described, self._edge_roles[name] = described_edges(name, table, self.schema)
        sides = self._sources.mentions(table, entry.ends)
        positions = roster.place(table, sides, np.ones(len(sides[0].ids), bool))
        names = {role: table.names[at] for at, role in self._edge_roles[name].items()}
        columns = [
            names["source"],
            names["target"],
            *([] if described.weights is None else [names["weight"]]),
        ]
        self._read = files.task(partial(_read_part, columns, packed(sides[0].ids), positions), columns)
        self._tasks = files.in_tasks(self._sources.pieces(table))
        return [Linked(f"edges.{name}", Relation(name, kind, kind, np.empty((2, 0), np.int32), False))]

    def _joined(self, kinds: Sequence[Kind], relations: Sequence[Relation]) -> tuple[Graph, Iterable[Tally]]:
        (table,), executor = self._edge_tables.values(), self._sources.executor
        parts = [*track(executor.map(self._read, self._tasks), "Reading the edges, part", len(self._tasks))]
        if first := next(filter(None, (part.first_lacking for part in parts)), None):
            note_lacking(table, first, sum(part.lacking for part in parts), any(p.tally.rows for p in parts))
        adjacency = merged(executor, [part.run for part in parts], len(kinds[0]))
        tally = Tally(*map(sum, zip(*(part.tally for part in parts), strict=True)))
        return Graph.assembled(kinds, (), adjacency, adjacency.nnz // 2, Cache()), [tally]


class _Part(NamedTuple):
    run: Run
    tally: Tally
    lacking: int
    first_lacking: Line | None


def _read_part(columns: list[str], ids: Texts, positions: Array, table: Table) -> _Part:
    """`positions` has the node for each of the `ids`. They are many, so they are sought among the part's."""
    source, target, *weight = map(table.find, columns)
    codes, own = distinct(stacked([table.columns[source], table.columns[target]]))
    nodes = np.full(len(own) + 1, -1, np.int32)  # the last takes the ids that this part lacks
    nodes[positions_in(as_text(own), unpacked(ids))] = positions
    ends = nodes.take(codes).reshape(2, -1)
    whole = (ends >= 0).all(axis=0)
    ends, weights = ends[:, whole], read_weights(table, *weight)[whole] if weight else None
    lacking = np.flatnonzero(~whole)
    first = table.where(lacking[0]) if len(lacking) else None
    return _Part(Run.of(ends, weights), Tally.of(ends, weights), len(lacking), first)
