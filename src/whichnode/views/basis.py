"""The default basis: several views of each node side by side, and the prior over their weights."""

import json
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from whichnode.arrays import Array, csr_of, csr_parts
from whichnode.fitted import restored
from whichnode.graph import Graph
from whichnode.graph.grown import Grown
from whichnode.graph.layered import Layered
from whichnode.graph.stacking import Patched
from whichnode.views.base import Block
from whichnode.views.cutting import BYTE, Cut
from whichnode.views.embedding import Embedding

VERSION = 5  # part of the cache keys: raise it with any change to what is stored
CONSTANT, NOISE = 0.2, 0.6  # beside blocks whose weights sum to one
SD_BLOCK, SD_SOURCE, SD_NOISE = 1.0, 1.0, 0.35  # of the logarithms


class Basis:
    """The blocks that one graph has.

    Attributes:
        codes: One row of bytes a node: the blocks, then a constant column.
        widths: Of the blocks, then of the constant.
        links: The graph on the labelled kind that the blocks were spread over.
        gains: What each path was multiplied by in `links`.
    """

    def __init__(self, graph: Graph, stored: dict[str, Array]) -> None:
        self._stored, self._summary = stored, json.loads(stored["summary"].tobytes())
        self.codes: Any = stored["codes"]
        self.gains: list[float] = self._summary["gains"]
        self.links = graph.links if graph.is_plain else Layered(csr_of(stored))
        self.blocks: list[Block] = restored(self._summary["blocks"], stored)
        self.widths: Array = np.array([*(block.width for block in self.blocks), 1])

    @cached_property
    def fitted(self) -> list[tuple[Embedding | None, Cut]]:
        """For each aspect in turn, its transform and its cut."""
        return [(transform, cut) for transform, cut in restored(self._summary["fitted"], self._stored)]

    def patched(self, nodes: Array, codes: Array) -> Self:
        """With other codes for these nodes, which may be new."""
        twin = copy(self)
        twin.codes = Patched(self.codes, nodes, codes)
        return twin

    def kernels(self, nodes: Array) -> Array:
        """The nodes' inner products in each block, in the constant, and in the noise."""
        parts = np.split(self.codes[nodes] * np.float32(1 / BYTE), self.widths.cumsum()[:-1], axis=1)
        return np.array([*(part @ part.T for part in parts), np.eye(len(nodes), dtype=np.float32)])

    def rows(self, nodes: Array) -> Array:
        """The nodes' rows under the prior's weights."""
        return np.asarray(self.codes[nodes] * self.scales(np.exp(self.prior[0])))

    def scales(self, weights: Array) -> Array:
        """What to multiply each column of `codes` by, for these weights of the kernels."""
        return (np.sqrt(weights[:-1]) / BYTE).repeat(self.widths).astype(np.float32)

    @cached_property
    def prior(self) -> tuple[Array, Array]:
        """The mean and covariance of the kernels' log weights.

        Where features and edges are unrelated, the labels are given more room to choose between them.
        """
        weights = np.array([block.weight for block in self.blocks])
        sources = np.array([block.source for block in self.blocks])
        covariance = np.diag(np.square([SD_BLOCK] * len(self.widths) + [SD_NOISE]))
        covariance[:-2, :-2] += (SD_SOURCE + self._summary["apart"]) ** 2 * (sources[:, None] == sources)
        return np.log([*weights / weights.sum(), CONSTANT, NOISE]), covariance


def default_basis(graph: Graph) -> Basis:
    def build() -> dict[str, Array]:
        from whichnode.views.build import build  # a round needs none of the views' code

        return build(graph)

    if isinstance(graph, Grown):
        return graph.cache.get("basis", lambda: _extended(graph))
    return graph.cache.get("basis", lambda: Basis(graph, graph.cache.arrays(f"basis-{VERSION}", build)))


def basis_for(graph: Graph, answered: Array) -> Basis:
    """The default, in which old nodes with an answer keep their rows, so that an addition moves no fit."""
    basis = default_basis(graph)
    if graph is graph.base:
        return basis
    codes, kept = basis.codes, np.isin(basis.codes.nodes, answered[answered < graph.base.n_nodes])

    def as_before() -> Basis:
        return basis.patched(codes.nodes[kept], codes.old[codes.nodes[kept]])

    return graph.cache.get(f"basis keeping {codes.nodes[kept].tolist()}", as_before) if kept.any() else basis


def _extended(graph: Grown) -> Basis:
    """The base's, in which only the newcomers have new rows."""

    def folded() -> dict[str, Array]:
        from whichnode.views.folding import fold

        links = {} if graph.is_plain else csr_parts(graph.new_links(old.gains))
        return {"nodes": graph.newcomers.nodes, "codes": fold(graph)(graph.newcomers), **links}

    old = default_basis(graph.base)
    stored = graph.cache.arrays(f"folded-2-{VERSION}", folded)
    basis = old.patched(stored["nodes"], stored["codes"])
    basis.links = graph.links if graph.is_plain else old.links.under(csr_of(stored))
    return basis
