"""A goal says what a question is for: a label for every node, or the members of one class."""

from dataclasses import dataclass
from typing import Any, Protocol

from whichnode.arrays import Array
from whichnode.goals.finding import Find
from whichnode.strategies import Round, Strategy
from whichnode.strategies.base import checked_batch


class Goal(Protocol):
    @property
    def sought(self) -> Any:
        """The class that its picks are likely to be of. None if they show what the model has to learn."""

    def select(self, round: Round, size: int) -> Array:
        """`size` distinct nodes of the pool, best first."""


@dataclass(frozen=True)
class LabelAll:
    """The best predictions for all nodes, which is what strategies choose for."""

    strategy: Strategy
    sought = None

    def select(self, round: Round, size: int) -> Array:
        return checked_batch(self.strategy, round, size)


__all__ = ["Find", "Goal", "LabelAll"]
