"""The one path from a complete schema to a graph."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from whichnode.errors import InputError
from whichnode.graph import Graph, Kind, Relation
from whichnode.graph.edge_list import Tally
from whichnode.graph.features import combined
from whichnode.graph.knn import knn_graph
from whichnode.graph.leaks import Screen
from whichnode.io.arrow import first_row
from whichnode.io.building.earlier import Kept
from whichnode.io.building.edges import Linked, edge_table, of_edges, of_links
from whichnode.io.building.kinds import KeptKind, KindDraft, ReadKind
from whichnode.io.building.leaks import by_position, leak_notices, screen_for, screened_relations
from whichnode.io.building.summary import Summary
from whichnode.io.labels import LabelReader
from whichnode.io.schema.model import NONE, Schema, unused
from whichnode.io.schema.sources import Sources
from whichnode.io.table import listed


class Assembly:
    """Builds the graph, and writes into the schema what its columns turned out to hold.

    Attributes:
        labels: Those of the label column, by position.
        headings: For each relation, its entry in the schema.
    """

    def __init__(self, schema: Schema, sources: Sources, kept: Kept) -> None:
        self.schema, self._sources, self._kept = schema, sources, kept
        edges = {name: entry for name, entry in schema.edges.items() if f"edges.{name}" not in kept.headings}
        self._edge_tables = {name: edge_table(entry, sources) for name, entry in edges.items()}
        self._edge_roles: dict[str, dict[int, str]] = {}
        self.kinds = {name: self._draft(name) for name in schema.kinds()}
        self.summary = Summary(notices=sources.notices)
        self.labels: dict[int, Any] = {}
        self.headings: dict[str, str] = {}

    def graph(self, reader: LabelReader, known: Mapping[Any, Any]) -> Graph:
        schema, summary, linked = self.schema, self.summary, self._linked()
        sizes = {name: len(kind.roster.ids) for name, kind in self.kinds.items()}
        if not sizes[schema.label]:
            name = next((table.name for table in self._edge_tables.values()), "The input")
            raise InputError(f"{name} has no rows, so the graph has no nodes. Export it again.")
        screen = self._screen(reader, known)
        staying, sieves = screened_relations([each.relation for each in linked], schema.label, sizes, screen)
        kinds = [kind.finished(sieves[name], summary) for name, kind in self.kinds.items() if name in sieves]
        relations = [
            self._named(part, linked[at].heading)
            for at, relation in staying.items()
            for part in replace(linked[at], relation=relation).finished()
        ]
        schema.leaks = summary.leaks = list(dict.fromkeys([*schema.leaks, *screen.left_out]))
        summary.notices += leak_notices(screen)
        if apart := [kind for kind in schema.nodes if kind not in sieves]:
            summary.notices.append(f"Left out, as nothing links it to {schema.label!r}: {listed(apart)}.")
        graph, tallies = self._joined(kinds, relations)
        summary.count(graph, tallies, self.labels.values())
        self._note_roles(graph, screen)
        self._note_text_model()
        return graph

    def _joined(self, kinds: Sequence[Kind], relations: Sequence[Relation]) -> tuple[Graph, Iterable[Tally]]:
        graph = Graph.from_relations(
            kinds, relations or similar(kinds[0], self.schema.neighbours, self.summary.notices)
        )
        return graph, (Tally.of(each.ends, each.weights) for each in relations)

    def _draft(self, name: str) -> KindDraft:
        if f"nodes.{name}" in self._kept.headings:
            return KeptKind(name, self._kept.kinds[name], self._kept.featurisers.get(name))
        if name in self.schema.nodes:
            return ReadKind(
                name, self.schema, self._sources, self._is_linked, self._kept.featurisers.get(name)
            )
        return KindDraft(name)

    def _is_linked(self, node: str) -> bool:
        tables, entries = self._edge_tables, self.schema.edges
        sides = (self._sources.mentions(table, entries[name].ends)[0] for name, table in tables.items())
        return any(first_row(side.ids, node) >= 0 for side in sides)

    def _linked(self) -> list[Linked]:
        """Every relation, in the schema's order."""
        rosters = {name: kind.roster for name, kind in self.kinds.items()}
        linked: list[Linked] = []
        for name, kind in self.kinds.items():
            linked += of_links(name, kind.links(), self._sources, rosters)
        for name, table in self._edge_tables.items():
            found, self._edge_roles[name] = of_edges(name, table, self.schema, self._sources, rosters)
            linked += found
        linked += self._kept.linked(rosters)
        order = list(self.schema.entries())
        return sorted(linked, key=lambda each: order.index(each.heading))

    def _screen(self, reader: LabelReader, known: Mapping[Any, Any]) -> Screen:
        """Reads the label column, and gives a screen that knows every label."""
        kind = self.kinds[self.schema.label]
        self.labels, ids = kind.labels(reader), kind.roster.ids
        screen = screen_for(
            len(ids), self.labels, by_position(known, ids), kind.label_like(), reader.regression
        )
        return replace(screen, earlier=frozenset(self.schema.leaks), keep=self.schema.keep)

    def _named(self, relation: Relation, heading: str) -> Relation:
        """Under a name that no other relation has."""
        name = relation.name
        if name in self.headings:
            name = unused(f"{name} ({relation.source} to {relation.target})", self.headings)
        self.headings[name] = heading
        return replace(relation, name=name)

    def _note_text_model(self) -> None:
        if any(kind.featuriser and kind.featuriser.sentences for kind in self.kinds.values()):
            self.summary.roles[f"Text model: {self.schema.text_model}"] = {}
        elif self.schema.text_model not in (None, NONE):
            self.summary.notices.append("There is no column of text, so the text model was not used.")

    def _note_roles(self, graph: Graph, screen: Screen) -> None:
        kinds = [kind for name, kind in self.kinds.items() if name in graph.kinds]
        tables = [("Nodes", kind.name, kind.roster.table, kind.roles) for kind in kinds]
        tables += [
            ("Edges", name, table, self._edge_roles[name]) for name, table in self._edge_tables.items()
        ]
        files, self.summary.roles = self.summary.roles, {}
        for part, name, table, roles in tables:
            if table is None:
                continue
            title = f"{part}: {table.name}" + ("" if graph.is_plain else f", as {name!r}")
            for at, role in sorted(roles.items()):
                column = table.names[at]
                reason = screen.left_out.get(column if role.startswith("link") else f"{name}.{column}")
                self.summary.note_role(title, f"left out, {reason}" if reason else role, column)
        self.summary.roles |= files
        self.summary.unknown = sum(kind.roster.unknown for kind in kinds)


def similar(kind: Kind, count: int, notices: list[str]) -> list[Relation]:
    """Links between the nodes that are most alike, for a graph with no edges of its own."""
    if not count or not kind.features:
        return []
    notices.append(f"With no edges given, each node is linked to the {count} most like it.")
    matrix, scaled = combined(kind.features.values())
    order = kind.ids.ordered  # so that the order of the rows breaks no ties
    ends = order[np.array(sp.coo_array(knn_graph(matrix[order], count, scaled=scaled)).coords)]
    return [Relation("similar", kind.name, kind.name, ends, directed=False)]
