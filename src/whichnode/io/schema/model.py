"""The schema: which tables hold which kinds of node and which relations. It is plain data.

Whatever is None is still to be inferred. docs/schema.md describes each key.
"""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer

Role: TypeAlias = Literal["numbers", "dates", "times", "categories", "text", "vectors", "show", "ignore"]

NONE = "none"  # in place of a column's name: there is no such column
UNSAVED = "-"  # in place of a file's name: a pipe or an object in memory, which cannot be read again


def _several(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple) else [value]


# One name stands for a list of one, in the file as in the constructors.
Names = Annotated[
    list[str],
    BeforeValidator(_several),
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


Link = Annotated[End, BeforeValidator(lambda link: {"kind": link} if isinstance(link, str) else link)]


class Source(_Keys):
    """Where a table is, and what its other columns hold."""

    file: Names = []
    table: str | None = None
    format: str | None = None
    header: bool | None = None
    columns: dict[str, Role] = {}


class Nodes(Source):
    id: Names | None = None
    label: str | None = None
    features: str | None = None
    links: dict[str, Link] = {}


class Edges(Source):
    source: End = End()
    target: End = End()
    directed: bool = True
    weight: str | None = None
    type: str | None = None

    @property
    def ends(self) -> tuple[End, End]:
        return self.source, self.target


class Schema(_Keys):
    label: str = ""
    database: str | None = None
    unlabelled: Names = []
    keep: Names = []
    leaks: Names = []
    neighbours: int = Field(10, ge=0, le=1_000)
    text_model: str | None = None
    day_first: bool | None = None
    encoding: str | None = None
    nodes: dict[str, Nodes] = {}
    edges: dict[str, Edges] = {}
