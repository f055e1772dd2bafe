"""What a model is given, and what it must give back."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from whichnode.arrays import Array
from whichnode.graph import Graph
from whichnode.tasks import Labels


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
