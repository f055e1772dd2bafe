"""The schema: which tables hold which kinds of node and which relations. It is plain data.

What is None or empty is still to be inferred. docs/schema.md describes each key.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import chain, count
from typing import Annotated, Any, Literal, Self, TypeAlias, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer

Role: TypeAlias = Literal["numbers", "dates", "times", "categories", "text", "vectors", "show", "ignore"]

NONE = "none"  # in place of a column's name: there is no such column
UNSAVED = "-"  # in place of a file's name: a pipe or an object in memory, which cannot be read again
PLAIN_KIND = "node"

# One name stands for a list of one.
Names = Annotated[
    list[str],
    BeforeValidator(lambda names: list(names) if isinstance(names, list | tuple) else [names]),
    PlainSerializer(lambda names: names[0] if len(names) == 1 else names),
]


class _Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class End(_Keys):
    """Cells that name nodes: one end of an edge table, or a link column of a node table."""

    column: Names = []
    kind: Names = []
    separator: str | None = None
    matches: Names = []
    rows_from: int | None = None


class TableSchema(_Keys):
    """Where a table is, and what its other columns hold."""

    file: Names = []
    table: str | None = None
    format: str | None = None
    header: bool | None = None
    columns: dict[str, Role] = {}

    @property
    def has_table(self) -> bool:
        return bool(self.file or self.table)

    @property
    def paths(self) -> list[str]:
        return self.file

    def describe(self, roles: Mapping[str, str]) -> None:
        self.columns = cast(dict[str, Role], dict(roles))


class NodeSchema(TableSchema):
    id: Names | None = None
    label: str | None = None
    features: Names = []
    links: dict[
        str, Annotated[End, BeforeValidator(lambda to: {"kind": to} if isinstance(to, str) else to)]
    ] = {}

    @property
    def paths(self) -> list[str]:
        return self.file + self.features

    def link_ends(self) -> dict[str, End]:
        """A link is called after its column, unless it names its own."""
        return {
            name: end.model_copy(update={"column": end.column or [name]}) for name, end in self.links.items()
        }


class EdgeSchema(TableSchema):
    source: End = End()
    target: End = End()
    directed: bool = True
    weight: str | None = None
    type: str | None = None

    @property
    def ends(self) -> tuple[End, End]:
        return self.source, self.target

    def parts(self) -> dict[str, str]:
        """{column: role} for the ends, the weight and the type."""
        roles = dict.fromkeys(self.source.column, "source") | dict.fromkeys(self.target.column, "target")
        named = {self.weight: "weight", self.type: "type"}
        return roles | {column: role for column, role in named.items() if column and column != NONE}


class Schema(_Keys):
    label: str = ""
    database: str | None = None
    unlabelled: Names = []
    keep: Names = []
    leaks: Names = []
    neighbours: Annotated[int, Field(ge=0, le=1_000)] = 10
    text_model: str | None = None
    text_budget: Annotated[int, Field(ge=1)] | None = None
    day_first: bool | None = None
    encoding: str | None = None
    nodes: dict[str, NodeSchema] = {}
    edges: dict[str, EdgeSchema] = {}

    @property
    def label_column(self) -> str | None:
        return self.nodes[self.label].label if self.label in self.nodes else None

    def kinds(self) -> list[str]:
        """With or without a table. The one that gets labels comes first."""
        kinds = dict.fromkeys([*self.nodes, *(kind for _, joined in self.joins() for kind in joined)])
        return sorted(kinds, key=lambda kind: kind != self.label)

    def entries(self) -> dict[str, TableSchema]:
        """By their headings in the file, such as nodes.paper."""
        edges = {f"edges.{name}": entry for name, entry in self.edges.items()}
        return edges | {f"nodes.{kind}": entry for kind, entry in self.nodes.items()}

    def joins(self) -> Iterator[tuple[str, list[str]]]:
        """For each edge table and each link, its entry's heading and the kinds that it joins."""
        for name, edges in self.edges.items():
            yield f"edges.{name}", edges.source.kind + edges.target.kind
        for kind, nodes in self.nodes.items():
            yield from ((f"nodes.{kind}", [kind, *link.kind]) for link in nodes.links.values())

    def rename_kind(self, old: str, new: str) -> None:
        self.nodes = {new if kind == old else kind: entry for kind, entry in self.nodes.items()}
        self.label = new if self.label == old else self.label
        links = [link for entry in self.nodes.values() for link in entry.links.values()]
        for end in [*links, *(end for entry in self.edges.values() for end in entry.ends)]:
            end.kind = [new if kind == old else kind for kind in end.kind]

    def with_paths(self, move: Callable[[str], str]) -> Self:
        """A copy in which each file's path is rewritten."""
        copy = self.model_copy(deep=True)
        for entry in copy.entries().values():
            for paths in (entry.file, entry.features) if isinstance(entry, NodeSchema) else (entry.file,):
                paths[:] = [path if path == UNSAVED else move(path) for path in paths]
        return copy

    def plain(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)


def reached_from(kind: str, joins: Collection[Collection[str]]) -> set[str]:
    """The kinds to which a chain of joins leads."""
    reached = {kind}
    for _ in joins:
        reached = reached.union(*(joined for joined in joins if not reached.isdisjoint(joined)))
    return reached


def unused(name: str, taken: Collection[str]) -> str:
    """The name, with a number if it is taken."""
    numbered = (f"{name}_{number}" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)
