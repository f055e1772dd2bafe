"""What a source is."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

from whichnode.arrays import Array
from whichnode.graph.newcomers import Newcomers

Nodes: TypeAlias = Array | Newcomers  # positions in the graph, or nodes that came later
Guess: TypeAlias = Callable[[Nodes], Array]  # one row of scores for each of some nodes


class Source(Protocol):
    """A guess for some or all nodes, which the answers weigh.

    It knows nothing of tasks. *Targets* have a row for each answer, and either one column of standardised
    amounts, or for each class a column that is higher by one where the node has it.

    Attributes:
        odds: The trust that it is expected to earn, beside one for the posterior on the default basis.
    """

    name: str
    odds: float

    def suits(self, answers: int, columns: int) -> bool:
        """Whether so many answers could teach it something, in a time that they are worth."""

    def fit(self, nodes: Array, targets: Array) -> Guess:
        """What it makes of these answers, and of no others."""
