"""The flags of `init` and the keywords of `read_graph`. All that they do is edit a schema."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from whichnode.errors import InputError
from whichnode.graph.names import name_key
from whichnode.io.schema.model import EdgeSchema, End, Role, Schema
from whichnode.io.table import Table

OneOrMore = str | Sequence[str] | None


@dataclass(frozen=True, kw_only=True)
class Options:
    """docs/input.md describes each. None leaves the schema as it is."""

    label_column: str | None = None
    label_kind: str | None = None
    unlabelled: OneOrMore = None
    id_column: str | None = None
    source_column: str | None = None
    target_column: str | None = None
    weight_column: str | None = None
    type_column: str | None = None
    kinds: OneOrMore = None
    directed: bool | None = None
    link_columns: OneOrMore | Mapping[str, str] = None
    list_separator: str | None = None
    ignore_columns: OneOrMore = None
    keep_columns: OneOrMore = None
    text_columns: OneOrMore = None
    category_columns: OneOrMore = None
    leaks: OneOrMore = None
    text_model: str | None = None
    text_budget: int | None = None
    neighbours: int | None = None
    day_first: bool | None = None
    edge_header: bool | None = None
    node_header: bool | None = None
    edge_sheet: str | None = None
    node_sheet: str | None = None
    edge_format: str | None = None
    encoding: str | None = None

    def apply(self, schema: Schema, given: Mapping[str, Table]) -> None:
        """`given` has the tables that were just named, by their entries' headings. Flags are about those."""
        if self.neighbours is not None and not 0 <= self.neighbours <= 1_000:
            raise InputError(f"The number of neighbours must be from 0 to 1,000, not {self.neighbours!r}.")
        if self.text_budget is not None and self.text_budget < 1:
            raise InputError(f"The text budget must be a number of tokens above 0, not {self.text_budget!r}.")
        plain = "text_model", "text_budget", "neighbours", "day_first", "encoding"
        values = {name: getattr(self, name) for name in plain}
        lists = {"unlabelled": self.unlabelled, "keep": self.keep_columns, "leaks": self.leaks}
        for name, value in (values | lists).items():
            if value is not None:
                setattr(schema, name, name_list(value) if name in lists else value)
        self._to_nodes(schema, given)
        edges = [entry for name, entry in schema.edges.items() if f"edges.{name}" in given]
        for entry in edges or schema.edges.values():
            self._to_edges(entry)

    def _to_nodes(self, schema: Schema, given: Mapping[str, Table]) -> None:
        if self.label_kind in schema.nodes:
            schema.label = self.label_kind
        for column in name_list(self.label_column or None):
            schema.label = _kinds_with(column, schema, given)[0]
            schema.nodes[schema.label].label = column
        for column in name_list(self.id_column or None):
            for kind in _kinds_with(column, schema, given):
                schema.nodes[kind].id = [column]
        for column, other in self._links().items():
            for kind in _kinds_with(column, schema, given):
                schema.nodes[kind].links[column] = End(
                    kind=name_list(other or None), separator=self._separator
                )
        for column, role in self._roles().items():
            edges = [
                entry for name, entry in schema.edges.items() if _has(given.get(f"edges.{name}"), column)
            ]
            edges = edges if role == "ignore" else []
            kinds = _kinds_with(column, schema, given, or_labelled=not edges)
            for entry in [*edges, *(schema.nodes[kind] for kind in kinds)]:
                entry.columns[column] = role

    def _roles(self) -> dict[str, Role]:
        roles: dict[Role, OneOrMore] = {
            "text": self.text_columns,
            "categories": self.category_columns,
            "ignore": self.ignore_columns,
        }
        return {column: role for role, columns in roles.items() for column in name_list(columns)}

    def _to_edges(self, entry: EdgeSchema) -> None:
        for end, column in zip(entry.ends, (self.source_column, self.target_column), strict=True):
            end.column = name_list(column) or end.column
            end.separator = end.separator if self.list_separator is None else self._separator
        entry.weight = str(self.weight_column) if self.weight_column else entry.weight
        entry.type = str(self.type_column) if self.type_column else entry.type
        entry.directed = entry.directed if self.directed is None else self.directed

    def _links(self) -> Mapping[str, str]:
        if isinstance(self.link_columns, Mapping):
            return self.link_columns
        return dict(link.partition("=")[::2] for link in name_list(self.link_columns))

    @property
    def _separator(self) -> str | None:
        return "" if self.list_separator == "none" else self.list_separator


def _kinds_with(
    column: str, schema: Schema, given: Mapping[str, Table], or_labelled: bool = True
) -> list[str]:
    """Those whose new tables have this column, the labelled one first. If none has, it is that one's."""
    kinds = [kind for kind in schema.kinds() if kind in schema.nodes]
    if (found := [kind for kind in kinds if _has(given.get(f"nodes.{kind}"), column)]) or not or_labelled:
        return found
    if not kinds:
        raise InputError(f"The column {column!r} needs a node table. Give one with --nodes.")
    return kinds[:1]


def _has(table: Table | None, column: str) -> bool:
    """By name, since any table has a column of most numbers."""
    return table is not None and name_key(column) in map(name_key, table.names)


def name_list(names: OneOrMore) -> list[str]:
    """One name may stand for a list of them."""
    return [] if names is None else [str(names)] if isinstance(names, str | int) else [*map(str, names)]
