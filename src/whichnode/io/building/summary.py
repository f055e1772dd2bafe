"""What was understood of the input, for the user to check."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from whichnode.graph import Graph
from whichnode.graph.edge_list import Tally
from whichnode.io.table import counted, listed
from whichnode.tasks.multilabel import names_in


@dataclass
class Summary:
    """`isolated`, `merged` and `self_loops` are counted for a plain graph only.

    Attributes:
        merged: Edge rows that repeated or reversed another.
        unknown: Edge ends that a node table lacks, which became nodes without features.
        structure: A line for each kind and each relation, unless the graph is plain.
        roles: For each input, {role: the names of its columns in that role}.
        leaks: The names of the columns whose values give the labels away, at this reading or an earlier one.
        notices: Whatever was guessed, filled in or left out.
    """

    nodes: int = 0
    edges: int = 0
    features: int = 0
    labelled: int = 0
    classes: int = 0
    unknown: int = 0
    isolated: int = 0
    merged: int = 0
    self_loops: int = 0
    structure: list[str] = field(default_factory=list)
    roles: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    leaks: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    graph: Graph | None = field(default=None, repr=False)

    @property
    def components(self) -> int:
        """Counted when asked for, since a project counts them anyway as it prepares its model."""
        return 0 if self.graph is None else int(self.graph.components.max()) + 1

    def note_role(self, source: str, role: str, column: str) -> None:
        self.roles.setdefault(source, {}).setdefault(role, []).append(column)

    def count(self, graph: Graph, tallies: Iterable[Tally], labels: Collection[Any]) -> None:
        """`tallies` are of the relation that a plain graph was made of."""
        self.graph = graph
        self.nodes, self.edges, self.features = graph.n_nodes, graph.n_edges, graph.n_features
        self.labelled, self.classes = (
            len(labels),
            len({name for label in labels if not isinstance(label, float) for name in names_in(label)}),
        )
        if not graph.n_edges:
            rest = (
                "predictions rest on the features alone" if graph.n_features else "nothing can be predicted"
            )
            self.notices.append(f"There are no edges, so {rest}.")
        if not graph.is_plain:
            self.structure = _structure(graph)
            return
        self.isolated = int(np.count_nonzero(np.diff(graph.adjacency.indptr) == 0))
        for rows, self.self_loops, weightless in tallies:
            self.merged = rows - self.self_loops - weightless - graph.n_edges
            if weightless:
                self.notices.append(
                    f"{counted(weightless, 'edge')} of weight zero left out. To keep them, pass "
                    "--weight-column none."
                )

    def lines(self) -> list[str]:
        counts = {"node": self.nodes, "edge": self.edges, "feature": self.features}
        sizes = ", ".join(counted(count, noun) for noun, count in counts.items())
        lines = [
            sizes + f"; {counted(self.isolated, 'isolated node')}" * bool(self.isolated),
            *self.structure,
        ]
        if self.merged or self.self_loops:
            merged = f"{counted(self.merged, 'repeated or reversed edge')} merged"
            loops = f"{counted(self.self_loops, 'self loop')} dropped"
            lines.append(", ".join([merged] * bool(self.merged) + [loops] * bool(self.self_loops)))
        if self.labelled:
            classes = f" in {self.classes:,} class{'es' * (self.classes > 1)}" if self.classes else ""
            lines.append(f"{counted(self.labelled, 'known label')}{classes}")
        for source, roles in self.roles.items():
            lines += [source, *(f"  {role}: {listed(names)}" for role, names in roles.items())]
        return lines + [f"Notice: {notice}" for notice in dict.fromkeys(self.notices)]

    def __str__(self) -> str:
        return "\n".join(self.lines())


def _structure(graph: Graph) -> list[str]:
    lines = ["Kinds"]
    for name, kind in graph.kinds.items():
        labelled = ", which get the labels" * (kind is graph.kind)
        lines.append(f"  {name}: {counted(len(kind), 'node')}{labelled}")
    lines.append("Relations")
    for each in graph.relations:
        way = (
            f"from {each.source} to {each.target}"
            if each.directed
            else f"between {each.source} and {each.target}"
        )
        lines.append(f"  {each.name}: {counted(len(each), 'edge')} {way}")
    return lines
