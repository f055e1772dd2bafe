"""What a view is: a way to describe every node by a few dense columns, which are cut into blocks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

import numpy as np

from whichnode.arrays import Array, Rows, sample_of
from whichnode.fitted import storable
from whichnode.graph import Graph
from whichnode.graph.axes import principal_axes
from whichnode.graph.blocks import Turned, Workers
from whichnode.graph.diffusion import Diffusion
from whichnode.views.embedding import Embedding
from whichnode.views.mixing import Mixture


@storable
@dataclass(frozen=True)
class Block:
    """Unit rows of an aspect's `width` principal axes, each stretched by its spread to the `power`.

    Attributes:
        aspect: Which of its view's descriptions it is cut from.
        source: Blocks of one source are trusted or dropped together.
        rests_on: What `status` counts it as.
        weight: Its share of the prior, before any label.
        relations: The share of it that each relation makes up.
    """

    aspect: str
    source: str
    rests_on: Literal["features", "edges", "both"]
    width: int
    power: float
    weight: float
    relations: Mapping[str, float] = field(default_factory=dict)


class Aspect(NamedTuple):
    """One description of the nodes. `transform` is saved, if the rows come from each node's own columns."""

    rows: Rows
    transform: Embedding | None = None


class View(Protocol):
    """`blocks` is known beforehand, in the order of the aspects. Fitting may change only their weights."""

    blocks: list[Block]

    def fit(self, context: "Context") -> Iterator[Aspect]:
        """Each aspect in turn, so that only one need be in memory."""


class Context:
    """What the views of one graph share while they are fitted.

    Attributes:
        links: The one graph on the labelled kind.
        joint: All feature groups in one embedding, once the view of the columns has been fitted.
        apart: From 0 to 1, how unrelated that view found the features and the edges to be.
    """

    def __init__(self, graph: Graph, workers: Workers) -> None:
        self.graph, self.workers, self.mixture = graph, workers, Mixture(graph)
        self.links, self.sample = self.mixture.links, sample_of(graph.n_nodes)
        self.degrees = self.summed_around(np.ones(graph.n_nodes))
        self.joint: Rows | None = None
        self.apart = 0.0

    def summed_around(self, values: Array) -> Array:
        """links · values."""
        links, workers = self.links, self.workers
        return np.concatenate([*workers.executor.map(lambda span: links[span] @ values, workers.spans)])

    @property
    def loop(self) -> float:
        """The weight of a self loop, which is that of the average edge."""
        return float(self.degrees.sum() / self.links.nnz)

    @cached_property
    def hop(self) -> Diffusion:
        """Â, the normalised adjacency with self loops."""
        return Diffusion(self.workers, self.links, self._root, self._root, self.loop * self._root**2)

    def from_neighbours(self, rows: Rows) -> Rows:
        """Â · rows, less each node's own part."""
        return Diffusion(self.workers, self.links, self._root, self._root).step(rows)

    def leading_features(self, width: int) -> Rows:
        """`joint` on its leading axes."""
        assert self.joint is not None
        return Turned(self.joint, principal_axes(self.joint[self.sample], width, passes=2)).kept(self.workers)

    @cached_property
    def _root(self) -> Array:
        return np.asarray((self.degrees + self.loop) ** -0.5)
