"""Further rows for a graph that was read from tables. They are read as its own were, and decide nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph import Features, Graph, Ids, Kind, Relation
from whichnode.graph.addition import Addition, joined_edges
from whichnode.graph.kinds import shapes_of
from whichnode.graph.splitting import OTHER_TYPES, edges_at
from whichnode.io.arrow import numbered, positions_in
from whichnode.io.building.edges import Linked, edge_table, link_name, of_edges, of_links
from whichnode.io.building.features import in_rows
from whichnode.io.building.late_roster import LateRoster
from whichnode.io.building.nodes import node_rows, read_labels
from whichnode.io.building.recipe import Recipe
from whichnode.io.formats.matrices import read_features
from whichnode.io.labels import LabelReader
from whichnode.io.schema.further import further, require
from whichnode.io.schema.model import NodeSchema, Schema
from whichnode.io.schema.sources import Sources
from whichnode.io.table import Table, counted, listed


@dataclass(frozen=True)
class NewRows:
    """
    Attributes:
        listed: How many of the new nodes of the labelled kind are from a table. They come first.
        labels: Those in its label column, by id.
        similar: To how many similar nodes each is still to be linked, in a graph with no edges of its own.
    """

    addition: Addition
    listed: int
    labels: dict[str, Any]
    similar: int
    notices: list[str]


def read_new_rows(
    graph: Graph,
    nodes: Any = None,
    edges: Any = None,
    features: Any = None,
    labels: LabelReader | None = None,
) -> NewRows:
    """Each input is as for `read_dataset`, or a list of {column: value}. Without `labels`, none are read."""
    recipe, schema = graph.base.cache.get("recipe", lambda: _recipe(graph))
    with Sources(schema.encoding) as sources:
        reading = _Reading(graph, recipe, further(schema, sources, nodes, edges, features), sources)
        addition, roster = reading.addition(), reading.rosters[graph.kind.name]
        held, table, column = {}, roster.table, schema.label_column
        if labels and table and column and (at := table.position(column)) is not None:
            found = read_labels(table, at, replace(labels, unlabelled=schema.unlabelled))
            held = {roster.ids[row].as_py(): label for row, label in found.items()}
    similar = 0 if recipe.headings or not graph.n_edges else schema.neighbours
    return NewRows(addition, len(roster.ids), held, similar, list(dict.fromkeys(sources.notices)))


def _recipe(graph: Graph) -> tuple[Recipe, Schema]:
    recipe = Recipe.of(graph)
    if recipe is None or any(
        kind.features and name not in recipe.featurisers for name, kind in graph.kinds.items()
    ):
        raise InputError(
            "This project does not know how its files were read, as it is from release 0.1.0 or from a Graph "
            "made in Python. Run `whichnode update` once with all its source files. Then it takes new rows."
        )
    return recipe, Schema(**recipe.schema)


class _Reading:
    def __init__(self, graph: Graph, recipe: Recipe, schema: Schema, sources: Sources) -> None:
        self._graph, self._recipe, self._schema, self._sources = graph, recipe, schema, sources
        self._empty = graph.base.cache.get("no addition", lambda: Addition.empty(graph))
        self.rosters = _Rosters({name: LateRoster(kind) for name, kind in graph.kinds.items()})

    def addition(self) -> Addition:
        entries = {name: entry for name, entry in self._schema.nodes.items() if name in self._graph.kinds}
        if left := [name for name in self._schema.nodes if name not in entries]:
            self._sources.notices.append(f"Left out, as the graph does not use it: {listed(left)}.")
        groups = {name: self._enrol(name, entry) for name, entry in entries.items()}
        listed_now = {name: entry for name, entry in entries.items() if len(self.rosters[name].ids)}
        linked = [each for name, entry in listed_now.items() for each in self._links(name, entry)]
        linked += [each for name in self._schema.edges for each in self._edges(name)]
        parts = {relation.name: [relation] for relation in self._empty.relations}
        for each in linked:
            for part in each.finished():
                if (like := self._relation(each.heading, part)) is not None:
                    parts[like.name].append(_conformed(part, like))
                elif len(part):
                    self._sources.notices.append(
                        f"{counted(len(part), 'edge')} left out, as the graph has no relation {part.name!r} "
                        f"from {part.source} to {part.target}. `whichnode update` would add it."
                    )
        kinds = [self._kind(name, groups.get(name, {})) for name in self._graph.kinds]
        return Addition(kinds, [joined_edges(each) for each in parts.values()])

    def _enrol(self, name: str, entry: NodeSchema) -> dict[str, Features]:
        """The features of the kind's rows, whose ids go to its roster."""
        roster, featuriser = self.rosters[name], self._recipe.featurisers.get(name)
        files = [read_features(self._sources.open(file)) for file in entry.features]
        if entry.has_table:
            table = roster.table = self._sources.table(entry)
            links = (column for end in self._link_ends(name, entry).values() for column in end.column)
            require(table, entry, [*links, *(featuriser.styles if featuriser else ())])
        if roster.table is None and files[0].ids is not None:
            roster.ids = files[0].ids
        elif not entry.id:  # the rows go on being numbered
            roster.ids = numbered(files[0].n_rows if roster.table is None else len(table), len(roster.kind))
        elif roster.table is None:
            raise InputError(f"{files[0].name} has no ids. Give the rows of the new nodes too, with --nodes.")
        elif len(table):
            roster.table, roster.ids = node_rows(table, entry, lambda _: False)
        self._check_new(roster, roster.enrol(roster.ids) < len(roster.kind))
        if not (featuriser and len(roster.ids)):
            return {}
        if len(files) != len(featuriser.matrices):
            raise InputError(
                f"Each {name} was read with {counted(len(featuriser.matrices), 'feature file')}. "
                "Give as many, with --features."
            )
        parts = []
        for rows in files:
            if rows.ids is None and rows.n_rows != len(roster.ids):
                raise InputError(
                    f"{rows.name} has {counted(rows.n_rows, 'row')} for "
                    f"{counted(len(roster.ids), 'new node')}. Give one row a node, in their order."
                )
            order = np.arange(rows.n_rows) if rows.ids is None else positions_in(roster.ids, rows.ids)
            parts.append(rows.part._replace(matrix=in_rows(rows.part.matrix, order, len(roster.ids))))
        return featuriser(roster.table or Table("The input", [], []), parts)

    def _check_new(self, roster: LateRoster, known: Array) -> None:
        if not known.any():
            return
        first = roster.ids[int(known.argmax())].as_py()
        some = f"The project already has {counted(int(known.sum()), 'id')} of these, such as {first!r}"
        if roster.kind is self._graph.kind:
            raise InputError(
                f"{some}. Give only new nodes: `whichnode predict` has the others' labels, and "
                "`whichnode update` changes their rows."
            )
        self._sources.notices.append(f"{some} of the kind {roster.kind.name!r}. Those stay as they are.")

    def _link_ends(self, kind: str, entry: NodeSchema) -> dict[str, Any]:
        """Less those that gave no relation, as a copy of the labels does not."""
        names = {
            name.partition(" (")[0]
            for name, heading in self._recipe.headings.items()
            if heading == f"nodes.{kind}"
        }
        return {
            name: end
            for name, end in entry.link_ends().items()
            if link_name(name).partition(" (")[0] in names
        }

    def _links(self, kind: str, entry: NodeSchema) -> Iterator[Linked]:
        roster = self.rosters[kind]
        for each in of_links(kind, self._link_ends(kind, entry), self._sources, self.rosters):
            ends = each.relation.ends
            ends[0] = roster.exact(roster.ids)[ends[0]]
            yield replace(each, relation=edges_at(each.relation, ends[0] >= len(roster.kind)))

    def _edges(self, name: str) -> list[Linked]:
        """Of the table's other columns, only those that the graph has are read."""
        entry, heading = self._schema.edges[name], f"edges.{name}"
        own = [each for each in self._graph.relations if self._recipe.headings.get(each.name) == heading]
        if [each.name for each in own] == [name]:  # not split, so any type column was a copy of the labels
            entry.type = None
        values, shown = (
            [column for each in own for column in getattr(each, part)] for part in ("values", "columns")
        )
        require(self._sources.table(entry), entry, values)
        table = edge_table(entry, self._sources)
        roles = {
            column: entry.columns.get(column, "numbers") if column in values else "show"
            for column in [*values, *shown]
        }
        entry.describe(
            {column: roles.get(column, "ignore") for column in table.names if column not in entry.parts()}
        )
        if not len(table):
            return []
        return of_edges(name, table, self._schema, self._sources, self.rosters, ends_are_known=True)[0]

    def _relation(self, heading: str, part: Relation) -> Relation | None:
        """The one of the graph's that these edges belong to."""
        if self._graph.is_plain:
            only = self._empty.relations[0]
            return only if heading in self._recipe.headings.values() and part.kinds == only.kinds else None
        own = {
            each.name.partition(f" ({part.source} to {part.target})")[0]: each
            for each in self._empty.relations
            if self._recipe.headings.get(each.name) == heading and each.kinds == part.kinds
        }
        return next((own[name] for name in (part.name, OTHER_TYPES) if name in own), None)

    def _kind(self, name: str, groups: dict[str, Features]) -> Kind:
        """Nodes that only edges name have zeros and empty cells."""
        roster = self.rosters[name]
        old, size, table = roster.kind, len(roster.new), roster.table
        places = roster.exact(roster.ids) - len(old)
        features = {
            group: Features(
                in_rows(groups[group].matrix, places, size)
                if groups
                else sp.csr_array((size, width), dtype=np.float32)
            )
            for group, (_, width) in shapes_of(old.features).items()
        }
        columns = {column: [""] * size for column in old.columns}
        for column in columns.keys() & (table.names if table else ()):
            assert table is not None
            for place, cell in zip(places.tolist(), table.texts(table.find(column)), strict=True):
                if place >= 0:
                    columns[column][place] = cell
        return Kind(name, Ids([*roster.new]), features, columns)


class _Rosters(dict[str, LateRoster]):
    def __missing__(self, kind: str) -> LateRoster:
        """For a kind that the schema names and the graph does not use."""
        return self.setdefault(kind, LateRoster(Kind(kind, Ids([]))))


def _conformed(part: Relation, like: Relation) -> Relation:
    """With just the other's values and columns."""
    values = {name: part.values.get(name, np.full(len(part), np.nan)) for name in like.values}
    columns = {name: part.columns.get(name, [""] * len(part)) for name in like.columns}
    return replace(like, ends=part.ends, weights=part.weights, values=values, columns=columns)
