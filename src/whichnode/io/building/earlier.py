"""The graph before an update, whose parts stay where no new file takes their place."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from whichnode.errors import InputError
from whichnode.graph import Graph, Kind, Relation
from whichnode.graph.splitting import edges_at
from whichnode.io.arrow import Column, positions_in, unpacked
from whichnode.io.building.edges import Linked
from whichnode.io.building.recipe import Recipe
from whichnode.io.building.roster import Roster
from whichnode.io.columns.featuriser import Featuriser
from whichnode.io.schema.model import UNSAVED, EdgeSchema, End, NodeSchema, Schema


@dataclass(frozen=True)
class Kept:
    """The entries that are not read again, by their `headings`, and what the earlier graph has for them."""

    headings: Collection[str] = ()
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    featurisers: Mapping[str, Featuriser] = field(default_factory=dict)
    relations: Sequence[Linked] = ()

    def ids(self, schema: Schema) -> dict[str, Column]:
        """Of the kinds for which no table is read."""
        read = {kind for kind in schema.nodes if f"nodes.{kind}" not in self.headings}
        return {name: unpacked(kind.ids.texts) for name, kind in self.kinds.items() if name not in read}

    def linked(self, rosters: Mapping[str, Roster]) -> Iterator[Linked]:
        """The relations between today's nodes. They lose the edges of nodes that a new table lacks."""
        for each in self.relations:
            ends = each.relation.ends.copy()
            for kind, side in zip(each.relation.kinds, ends, strict=True):
                roster, ids = rosters[kind], unpacked(self.kinds[kind].ids.texts)
                positions = positions_in(roster.ids, ids)
                if not roster.described:
                    roster.extend(ids, positions, (positions < 0) & (np.bincount(side, None, len(ids)) > 0))
                side[:] = positions[side]
            staying = np.flatnonzero(ends.min(axis=0) >= 0)
            yield replace(each, relation=edges_at(replace(each.relation, ends=ends), staying))


@dataclass(frozen=True)
class Earlier:
    """`schema` is what the graph was read by. `force` lets a kind lose its table or its feature files."""

    graph: Graph
    schema: Schema
    force: bool = False

    def kept(self, schema: Schema, given: Collection[str], featured: Collection[str]) -> Kept:
        """With new files, the other entries that nobody has edited; else just those that have no file.

        `given` has the headings of the entries with a new table, and `featured` the kinds with new features.
        """
        for kind in schema.nodes:
            self._check_together(schema, kind, f"nodes.{kind}" in given, kind in featured)
        kinds = {self._called(name): kind for name, kind in self.graph.kinds.items()}
        new = {*given, *(f"nodes.{kind}" for kind in featured)}
        unedited = _without_folders(self.schema).entries() if new else {}
        headings = {
            heading
            for heading, entry in _without_folders(schema).entries().items()
            if heading not in new and (UNSAVED in entry.paths or entry == unedited.get(heading))
        }
        headings -= {f"nodes.{kind}" for kind in schema.nodes if kind not in kinds}
        recipe = Recipe.of(self.graph)
        if not headings:
            return Kept(featurisers=recipe.featurisers if recipe else {})
        if headings == schema.entries().keys():
            raise InputError("This project does not know its files. Give --edges, --nodes or --schema.")
        relations = [each for each in self._relations(recipe) if each.heading in headings]
        return Kept(headings, kinds, recipe.featurisers if recipe else {}, relations)

    def _relations(self, recipe: Recipe | None) -> Iterator[Linked]:
        label, graph = self.schema.label, self.graph
        names = [each.name for each in graph.relations] or list(self.schema.edges)[:1]
        headings = recipe.headings if recipe else {name: f"edges.{name}" for name in names}
        if graph.is_plain and headings:
            ((name, heading),), entries = headings.items(), sp.triu(graph.adjacency, format="coo")
            yield Linked(heading, Relation(name, label, label, np.array(entries.coords), False, entries.data))
        for relation in graph.relations:
            source, target = map(self._called, relation.kinds)
            columns = {name: unpacked(texts) for name, texts in relation.columns.items()}
            yield Linked(
                headings.get(relation.name, ""),
                replace(relation, source=source, target=target, columns=columns),
            )

    def _called(self, kind: str) -> str:
        return self.schema.label if kind == self.graph.kind.name else kind

    def _check_together(self, schema: Schema, kind: str, new_table: bool, new_features: bool) -> None:
        entry = schema.nodes[kind]
        if new_table == new_features or not (entry.has_table and entry.features):
            return
        if not self.force:
            raise InputError(
                f"This project was made with --{'features' if new_table else 'nodes'} too, and nodes and "
                "features are read together. Give both files, or pass --force to do without one."
            )
        if new_table:
            entry.features = []
        else:
            schema.nodes[kind] = NodeSchema(features=entry.features)


def outline(graph: Graph | None, files: Collection[str]) -> Schema:
    """A schema for a graph that has none. `files` says which of "edges", "nodes" and "features" it had."""
    graph = Graph(np.zeros((1, 1))) if graph is None else graph  # a damaged one is taken to have been plain
    schema = Schema(label=graph.kind.name)
    for name, kind in graph.kinds.items():
        has_features = "features" in files
        has_table = "nodes" in files or (not has_features and bool(kind.features or kind.columns))
        if has_table or has_features:
            schema.nodes[name] = NodeSchema(file=[UNSAVED] * has_table, features=[UNSAVED] * has_features)
    shapes = {each.name: (each.kinds, each.directed) for each in graph.relations}
    if graph.is_plain and "edges" in files:
        shapes = {"edges": ((schema.label, schema.label), False)}
    for name, (kinds, directed) in shapes.items():
        source, target = (End(kind=[kind]) for kind in kinds)
        schema.edges[name] = EdgeSchema(file=[UNSAVED], source=source, target=target, directed=directed)
    return schema


def _without_folders(schema: Schema) -> Schema:
    """A project may have been moved."""
    return schema.with_paths(lambda path: Path(path).name)
