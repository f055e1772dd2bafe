"""What was understood of the input, for the user to check."""

from dataclasses import dataclass, field

from whichnode.io.table import counted, listed


@dataclass
class Summary:
    """
    Attributes:
        merged: Edge rows that repeated or reversed another.
        unknown: Edge ends that the node table lacks, which became nodes without features.
        roles: For each input, {role: the names of its columns in that role}.
        leaks: The names of the columns whose values give the labels away, at this reading or an earlier one.
        notices: Whatever was guessed, filled in or left out.
    """

    nodes: int = 0
    edges: int = 0
    features: int = 0
    components: int = 0
    isolated: int = 0
    labelled: int = 0
    classes: int = 0
    merged: int = 0
    self_loops: int = 0
    unknown: int = 0
    roles: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    leaks: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def note_role(self, source: str, role: str, column: str) -> None:
        self.roles.setdefault(source, {}).setdefault(role, []).append(column)

    def lines(self) -> list[str]:
        lines = [
            f"{counted(self.nodes, 'node')}, {counted(self.edges, 'edge')}, "
            f"{counted(self.features, 'feature')}; "
            f"{counted(self.components, 'component')}, {counted(self.isolated, 'isolated node')}"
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
