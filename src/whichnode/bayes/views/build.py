"""Builds the default basis: each view of the nodes becomes blocks of unit rows, stored as bytes."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from whichnode.arrays import Array, unit_rows
from whichnode.bayes.basis import BLOCKS, BYTE, Block
from whichnode.bayes.views import features, structure
from whichnode.bayes.views.agreement import Agreement
from whichnode.graph import Graph
from whichnode.graph.blocks import Workshop, workshop
from whichnode.graph.diffusion import Diffusion
from whichnode.progress import track

SAMPLE = 20_000  # nodes whose statistics stand for all
RESTART = 0.1
PLACE_STEPS, FEATURE_STEPS = 3, 5

View: TypeAlias = Callable[[slice | Array], Array]


def build(graph: Graph) -> dict[str, Array]:
    present = {"features": graph.n_features > 0, "edges": graph.adjacency.nnz > 0}
    present["both"] = all(present.values())
    blocks = [block for block in BLOCKS if present[block.source]]
    starts = np.cumsum([0, *(block.width for block in blocks)])
    with workshop(graph.n_nodes, graph.cache.folder) as shop:
        codes = shop.empty(int(starts[-1]) + 1, np.int8)
        codes[:, -1] = BYTE
        views = Views(shop, graph)
        for name, view in track(views, "Building the basis", len({block.view for block in blocks})):
            own = [block for block in blocks if block.view == name]
            first = blocks.index(own[0])
            _store(shop, view, views.sample, own, codes[:, starts[first] : starts[first + len(own)]])
    widths = np.array([block.width * present[block.source] for block in BLOCKS])
    return {"codes": codes, "all_widths": widths, "agreement": np.array([views.agreement])}


class Views:
    """Yields each view's name and rows in turn. A view is valid until the next is asked for."""

    def __init__(self, shop: Workshop, graph: Graph) -> None:
        self._shop, self._graph, self._rng = shop, graph, np.random.default_rng(0)
        self.sample = np.sort(self._rng.choice(graph.n_nodes, min(SAMPLE, graph.n_nodes), replace=False))
        self.agreement = 1.0

    def __iter__(self) -> Iterator[tuple[str, View]]:
        shop, graph = self._shop, self._graph
        if graph.adjacency.nnz:
            rows = structure.communities(shop, graph.adjacency, graph.degrees, self._rng)
            loop = graph.degrees.sum() / graph.adjacency.nnz  # a self loop weighs as much as the average edge
            root = (graph.degrees + loop) ** -0.5
            stay = (loop * root**2).astype(np.float32)
            hop = Diffusion(shop, graph.adjacency, root, root, stay)
            rows = hop.run(rows, PLACE_STEPS, RESTART)
            yield "communities", lambda nodes: rows[nodes]
            slow = structure.slowest_first(shop, rows, hop)
            yield "regions", lambda nodes: rows[nodes] @ slow
            rows = structure.roles(graph.adjacency, graph.degrees, loop)
            yield "roles", lambda nodes: rows[nodes]
        if graph.features is not None:
            own = features.embed(shop, graph.features, self.sample, self._rng, graph.scaled)
            yield "own", lambda nodes: own[nodes]
        if graph.adjacency.nnz and graph.features is not None:
            agreement = Agreement(graph, own, self.sample)
            self.agreement, shorten = agreement.overall, agreement.filter()
            shop.fill(own, lambda block: unit_rows(own[block] @ shorten))
            rows = hop.run(own, 1)
            yield "near", lambda nodes: rows[nodes] - stay[nodes, None] * own[nodes]
            rows = own  # frees the memory for the next products
            rows = hop.run(own, FEATURE_STEPS, RESTART)
            yield "far", lambda nodes: rows[nodes]


def _store(shop: Workshop, view: View, sample: Array, blocks: list[Block], out: Array) -> None:
    """Scale the view's rows to length one, centre them, turn to their principal axes, and cut the blocks."""
    seen = unit_rows(view(sample))
    centre = seen.mean(axis=0, dtype=float).astype(np.float32)
    seen -= centre
    variances, axes = np.linalg.eigh((seen.T @ seen).astype(float) / len(seen))
    widest = max(block.width for block in blocks)
    kept = np.flatnonzero(variances > 1e-5)[::-1][:widest]
    axes = np.pad(axes[:, kept], ((0, 0), (0, widest - len(kept)))).astype(np.float32)
    spread = np.pad(np.sqrt(variances[kept]), (0, widest - len(kept))).astype(np.float32)

    def codes(nodes: slice) -> Array:
        turned = (unit_rows(view(nodes)) - centre) @ axes
        cut = np.hstack(
            [unit_rows(turned[:, : each.width] * spread[: each.width] ** each.power) for each in blocks]
        )
        cut *= BYTE
        return np.asarray(np.rint(cut, out=cut))

    shop.fill(out, codes)
