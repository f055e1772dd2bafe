"""Fills in what a schema leaves open about its structure: keys, links, lists, kinds, weights and types."""

from collections.abc import Collection, Mapping, Sequence

from whichnode.errors import InputError
from whichnode.graph.names import is_id_name
from whichnode.io.arrow import Column, as_text, numbered
from whichnode.io.formats.parts import series
from whichnode.io.schema.ends import type_column, weight_column
from whichnode.io.schema.keys import find_keys
from whichnode.io.schema.kinds import Kinds
from whichnode.io.schema.lists import separator_of
from whichnode.io.schema.mentions import Mentions, are_known, expanded, loose
from whichnode.io.schema.model import NONE, EdgeSchema, End, NodeSchema, Schema
from whichnode.io.schema.sources import Sources
from whichnode.io.schema.words import name_one_kind, noun_of
from whichnode.io.table import listed


class Inference:
    """`given` has the headings of the entries whose files were named by flags, of which more is guessed."""

    def __init__(self, schema: Schema, sources: Sources, given: Collection[str]) -> None:
        self._schema, self._sources, self._given = schema, sources, given
        self._ids: dict[str, Column] = {}
        self.kinds = Kinds()

    def complete(
        self, told: Mapping[str, Sequence[str]], kept: Collection[str], kept_ids: Mapping[str, Column]
    ) -> None:
        """
        Args:
            told: For some relations, the user's names for the kinds at their ends.
            kept: The headings of the entries that are not read again, and `kept_ids` the ids of their kinds.
        """
        schema = self._schema
        edges = {name: entry for name, entry in schema.edges.items() if f"edges.{name}" not in kept}
        nodes = {
            kind: each
            for kind, each in schema.nodes.items()
            if each.has_table and f"nodes.{kind}" not in kept
        }
        if bare := [name for name, entry in edges.items() if not entry.has_table]:
            raise InputError(f"[edges.{bare[0]}] in the schema has no table. Give it a `file`.")
        self._ids = {**kept_ids, **find_keys(edges.values(), nodes, self._sources, kept_ids.values())}
        for kind in dict.fromkeys([*schema.nodes, *self._ids]):
            entry = schema.nodes.get(kind, NodeSchema())
            names = [*(entry.id or ()), *map(series, entry.file[:1])]
            self.kinds.add(kind, self._ids.get(kind, as_text([])), *map(noun_of, names))
        for kind, entry in nodes.items():
            self._find_links(kind, entry)
        # Ends of two kinds come first, as they may bring in the kind that another table's ends share.
        for name in sorted(edges, key=lambda name: _seems_inner(edges[name])):
            self._find_kinds(edges[name], told.get(name, ()))
            self._find_weight_and_type(edges[name], strict=f"edges.{name}" in self._given)

    def _find_links(self, kind: str, entry: NodeSchema) -> None:
        table = self._sources.table(entry)
        guessed = self._named_after_kinds(kind, entry) if f"nodes.{kind}" in self._given else {}
        for name, end in (entry.link_ends() | guessed).items():
            (side,), link = self._sources.mentions(table, [end]), entry.links.get(name, End())
            if link.separator is None and entry.file:
                link.separator = separator_of(table, side, [*self._ids.values()])
            if not link.kind:
                _, (side,) = expanded([side], [link.separator])
                link.kind = self.kinds.of_link(table, side)
                self.kinds.add(link.kind[0], side.own)
            if name not in guessed or self.kinds.holds(link.kind[0], side):
                entry.links[name] = link
            elif is_id_name(name):
                own, other = (listed(ids[:2].to_pylist()) for ids in (side.own, self._ids[link.kind[0]]))
                table.notices.append(
                    f"{table.name}: {name!r} was not read as a link. It holds {own or 'nothing'}, and "
                    f"ids of {link.kind[0]!r} look like {other}. Write them alike in both."
                )

    def _named_after_kinds(self, kind: str, entry: NodeSchema) -> dict[str, End]:
        """The free columns that are called after another node table, as venue_id is."""
        table = self._sources.table(entry)
        taken = {*map(table.position, [*(entry.id or ()), *entry.links, *entry.columns, entry.label or NONE])}
        free = [name for at, name in enumerate(table.names) if at not in taken] if len(self._ids) > 1 else []
        return {
            name: End(column=[name]) for name in free if self.kinds.named(noun_of(name)) not in (None, kind)
        }

    def _find_kinds(self, entry: EdgeSchema, told: Sequence[str]) -> None:
        table = self._sources.table(entry)
        sides = self._sources.mentions(table, entry.ends)
        for end, side, other in zip(entry.ends, sides, sides[::-1], strict=True):
            if end.separator is None and entry.file:
                end.separator = separator_of(table, side, [*self._ids.values()], other)
        if not (entry.source.kind and entry.target.kind):
            _, sides = expanded(sides, [end.separator for end in entry.ends])
            for end, kinds in zip(entry.ends, self.kinds.of_ends(table, sides, told), strict=True):
                end.kind = end.kind or kinds
            entry.directed |= {*entry.source.kind}.isdisjoint(entry.target.kind)
        for end, side in zip(entry.ends, sides, strict=True):
            self.kinds.add(end.kind[0], side.ids)
            if (
                table.rows_from is not None
                and end.rows_from is None
                and self._are_rows(entry, end, side, table.rows_from)
            ):
                end.rows_from = table.rows_from

    def _are_rows(self, entry: EdgeSchema, end: End, side: Mentions, first: int) -> bool:
        """Whether a matrix has one row for each row of a node table whose ids are no such numbers."""
        _, tables = self._sources.tables(entry.file[0], entry)
        ids, rows = self._ids.get(end.kind[0], ()), numbered(len(tables.get("nodes", ())), first)
        if len(ids) != len(rows) or are_known(rows, ids).all() or not are_known(side.own, rows).all():
            return False
        if are_known(shifted := numbered(len(ids), 1 - first), ids).all() and loose(ids) != shifted:
            raise InputError(
                f"{entry.file[0]} numbers its rows from {first}, but the ids run from {1 - first}, "
                f"unsorted. If the first row is the id {1 - first}, sort the table by id. If the rows are in "
                f"the table's order, give both ends rows_from = {first} in a schema."
            )
        return True

    def _find_weight_and_type(self, entry: EdgeSchema, strict: bool) -> None:
        table = self._sources.table(entry)

        def free() -> list[int]:
            taken = {*map(table.find, [*entry.parts(), *entry.columns])}
            return [at for at in range(len(table.names)) if at not in taken]

        if entry.weight is None and (at := weight_column(table, free(), strict)) is not None:
            entry.weight = table.names[at]
        if entry.type is None and (at := type_column(table, free())) is not None:
            entry.type = table.names[at]


def _seems_inner(entry: EdgeSchema) -> bool:
    return name_one_kind(entry.source.column[0], entry.target.column[0]) is True
