"""What a person needs to judge a node: its caption, and its edges relation by relation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array
from whichnode.graph.graph import Graph
from whichnode.graph.kinds import Kind
from whichnode.graph.relations import Relation

COLUMNS, CAPTION, DETAIL = 60, 160, 60
MOST_TOTALS, MOST_DETAILS = 2, 4


@dataclass(frozen=True)
class Edges:
    """One node's edges in one relation and direction.

    Attributes:
        title: The relation, with the direction or the partners' kind.
        rows: Where they stand in the relation's table, and `partners` among the nodes of `kind`.
    """

    title: str
    relation: Relation
    kind: Kind
    rows: Array
    partners: Array

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def totals(self) -> dict[str, float]:
        amounts = self.relation.amounts[:MOST_TOTALS]
        return {
            name: float(np.nansum(self.relation.values[name][self.rows], dtype=float)) for name in amounts
        }

    def leading(self, n: int) -> list[tuple[int, dict[str, str]]]:
        """The partners and columns of `n` edges: the largest, or else the latest, or else the first."""
        relation, order = self.relation, np.arange(min(n, len(self)))
        if by := [*relation.amounts, *relation.times]:
            order = np.argsort(-np.abs(relation.values[by[0]][self.rows]), kind="stable")[:n]
        return [(int(self.partners[at]), self._details(int(self.rows[at]))) for at in order]

    def in_words(self, n: int = 5) -> str:
        """As one cell of a sheet."""
        if not len(self):
            return ""
        totals = "".join(f", {name} {number(total)} in all" for name, total in self.totals.items())
        parts = [self._partner(at, details) for at, details in self.leading(n)] + ["…"] * (len(self) > n)
        return f"{len(self):,}{totals}: " * (len(self) > 1) + " | ".join(parts)

    def _partner(self, position: int, details: dict[str, str]) -> str:
        name = caption(self.kind, position)
        name = shortened(name, DETAIL) if any(map(str.isalpha, name)) else str(self.kind.ids[position])
        listed = ", ".join(f"{column} {text}" for column, text in details.items())
        return f"{name} ({listed})" if listed else name

    def _details(self, row: int) -> dict[str, str]:
        texts = {name: column[row] for name, column in self.relation.columns.items()}
        texts = texts or {name: number(values[row]) for name, values in self.relation.values.items()}
        return {name: shortened(text, DETAIL) for name, text in list(texts.items())[:MOST_DETAILS] if text}


def edges_of(graph: Graph, position: int) -> list[Edges]:
    """One group for each relation of the labelled kind, and two for a directed one within it."""
    groups = []
    for relation in graph.relations:
        for title, sides in _directions(relation, graph.kind.name).items():
            rows = [_rows(graph, relation, side, position) for side in sides]
            partners = [relation.ends[1 - side, each] for side, each in zip(sides, rows, strict=True)]
            kind = graph.kinds[relation.kinds[1 - sides[0]]]
            groups.append(Edges(title, relation, kind, np.concatenate(rows), np.concatenate(partners)))
    return groups


def sharing(graph: Graph, edges: Edges, partner: int) -> Array:
    """The nodes of the labelled kind that have this partner of another kind, in the same relation."""
    side = edges.relation.kinds.index(edges.kind.name)
    return np.asarray(edges.relation.ends[1 - side, _rows(graph, edges.relation, side, partner)])


def caption(kind: Kind, position: int) -> str:
    """The node's title, which is its wordiest short cell, and then the wordiest of the others."""
    named = ((name, text[position]) for name, text in list(kind.columns.items())[:COLUMNS])
    names = {cell: name for name, cell in named}
    cells = list(names)
    cells.sort(key=lambda cell: -sum(map(str.isalpha, cell[:CAPTION])))
    titles = [cell for cell in cells if len(cell) <= CAPTION and any(map(str.isalpha, cell))]
    cells.sort(key=lambda cell: cell not in titles[:1])
    # A bare number says nothing without its column's name.
    shown = [
        cell if any(map(str.isalpha, cell)) or not titles else f"{names[cell]} {cell}"
        for cell in cells[:3]
        if cell
    ]
    return shortened(" · ".join(shown), CAPTION)


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}…"


def number(value: float) -> str:
    if value != value:
        return ""
    return f"{value:,.2f}".removesuffix(".00") if 1 <= abs(value) < 1e15 else f"{value:.3g}"


def _directions(relation: Relation, kind: str) -> dict[str, list[int]]:
    """{title: the sides at which the kind's nodes stand}."""
    if kind not in relation.kinds:
        return {}
    if not relation.is_inner:
        side = relation.kinds.index(kind)
        return {f"{relation.name} ({relation.kinds[1 - side]})": [side]}
    if relation.directed:
        return {f"{relation.name} (out)": [0], f"{relation.name} (in)": [1]}
    return {f"{relation.name} (both ways)": [0, 1]}


def _rows(graph: Graph, relation: Relation, side: int, position: int) -> Array:
    """The rows of the relation that have the node at this side."""
    starts, rows = edge_index(graph, relation, side)
    return rows[starts[position] : starts[position + 1]]


def edge_index(graph: Graph, relation: Relation, side: int) -> tuple[Array, Array]:
    """Where each node's rows start, among the relation's rows in the order of their nodes at this side."""

    def index() -> dict[str, Array]:
        rows, size = np.arange(len(relation), dtype=np.int32), len(graph.kinds[relation.kinds[side]])
        by_node = sp.csr_array((np.ones(len(rows), bool), (relation.ends[side], rows)), (size, len(rows) + 1))
        return {"starts": by_node.indptr, "rows": by_node.indices}

    stored = graph.cache.arrays(f"rows-{graph.relations.index(relation)}-{side}", index)
    return stored["starts"], stored["rows"]
