"""What a model is given, and what it must give back."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from whichnode.arrays import Array
from whichnode.graph import Graph
from whichnode.models.order import fixed_order


@dataclass(frozen=True)
class Labels:
    """The answers in hand, oldest first but for bulk imports. No model or strategy sees any other label.

    Attributes:
        nodes: Positions in the graph.
        values: Class numbers from 0 to `n_classes` − 1, each of which occurs; or numbers, in regression.
        n_classes: How many classes have been seen; 0 in regression.
        regression: Whether the values are quantities.
        weights: How far each answer is to be believed, from 0 to 1; None for all alike. With weights, a node
            may occur once for each class that it could have.
        picked: Whether the strategy chose each node itself; None for none of them.
    """

    nodes: Array
    values: Array
    n_classes: int
    regression: bool = False
    weights: Array | None = None
    picked: Array | None = None

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def beliefs(self) -> Array:
        """The weights, or ones."""
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def picks(self) -> Array:
        """`picked`, or all false."""
        return np.zeros(len(self), bool) if self.picked is None else self.picked

    @property
    def history(self) -> Array:
        """The answers' numbers in an order in which only the picks' places carry meaning."""
        return fixed_order(self.nodes, self.picks)


class Fit(Protocol):
    def probabilities(self, nodes: Array) -> Array:
        """One row for each position in `nodes` and one column a class; rows sum to one."""


@dataclass(frozen=True)
class Table:
    """A fit that holds the probabilities of all nodes (n × classes)."""

    rows: Array

    def probabilities(self, nodes: Array) -> Array:
        return np.asarray(self.rows[nodes])


@runtime_checkable
class Model(Protocol):
    def fit(self, graph: Graph, labels: Labels, seed: int) -> Fit:
        """Train on labels of at least two classes."""


class RegressionFit(Protocol):
    def moments(self, nodes: Array) -> tuple[Array, Array]:
        """The predicted value and its standard deviation for each position in `nodes`."""


@runtime_checkable
class Regressor(Protocol):
    def regress(self, graph: Graph, labels: Labels, seed: int) -> RegressionFit:
        """Train on at least one number."""
