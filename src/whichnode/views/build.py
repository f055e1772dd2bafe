"""Builds the default basis: chooses the views that a graph has, fits each, and cuts its blocks."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from whichnode.arrays import Array, csr_parts
from whichnode.fitted import flattened
from whichnode.graph import Graph
from whichnode.graph.blocks import workers_for
from whichnode.graph.ordering import inverse
from whichnode.graph.renumbering import in_id_order, permuted
from whichnode.progress import track
from whichnode.views.base import Aspect, Block, Context, View
from whichnode.views.borrowed import Borrowed
from whichnode.views.columns import Columns
from whichnode.views.cutting import BYTE, Cut
from whichnode.views.direction import Direction
from whichnode.views.embedding import Embedding
from whichnode.views.ratings import Ratings
from whichnode.views.sharing import Sharing
from whichnode.views.structure import Structure
from whichnode.views.summaries import Summaries

RELATION_COLUMNS, NARROWEST = 800, 8  # the blocks of many relations are narrowed to about so many in all
MOST_RATINGS = 2  # columns of one relation


def build(given: Graph) -> dict[str, Array]:
    with workers_for(given.n_nodes, given.cache.folder, entries=2 * given.n_edges) as workers:
        context = Context(graph := in_id_order(given, workers), workers)
        ranks = None if graph is given else inverse(given.ids.ordered)
        views = [*_of_the_whole(context), *_narrowed([*_of_paths(context), *_of_relations(context)])]
        codes = workers.empty(sum(block.width for view in views for block in view.blocks) + 1, np.int8)
        fitted, free = [], codes
        for view in track(views, "Building the basis"):
            aspects = view.fit(context)
            for blocks in [list(each) for _, each in groupby(view.blocks, lambda block: block.aspect)]:
                out, free = np.split(free, [sum(block.width for block in blocks)], axis=1)
                fitted.append(_stored(context, next(aspects), blocks, out, ranks))
        workers.fill(free, lambda _: np.array(BYTE))
    arrays = {"codes": codes}
    if not graph.is_plain:
        arrays |= csr_parts(context.links if ranks is None else permuted(context.links, ranks))
    blocks = [block for view in views for block in view.blocks]
    summary = {
        "blocks": flattened(blocks, arrays),
        "fitted": flattened(fitted, arrays),
        "apart": context.apart,
        "gains": [1.0] if graph.is_plain else context.mixture.gains,
    }
    return arrays | {"summary": np.frombuffer(json.dumps(summary).encode(), np.uint8)}


def _stored(
    context: Context, aspect: Aspect, blocks: list[Block], out: Array, ranks: Array | None
) -> tuple[Embedding | None, Cut]:
    """`ranks` has the aspect's row for each row of `out`."""
    rows, cut = aspect.rows, Cut.fit(aspect.rows[context.sample], blocks)
    context.workers.fill(out, lambda block: cut(rows[block if ranks is None else ranks[block]]))
    return aspect.transform, cut


def _of_the_whole(context: Context) -> Iterator[View]:
    if context.links.nnz:
        yield Structure(context)
    if context.graph.n_features:
        yield Columns(context)


def _of_paths(context: Context) -> Iterator[View]:
    paths, gains = context.graph.paths, context.mixture.gains
    described = [path for path in paths if not path.direct and context.graph.kinds[path.end].features]
    for path, gain in zip(paths, gains, strict=True):
        if path.projection.nnz and not (path.direct and len(paths) == 1):
            yield Sharing(context, path, (gain + 0.05) / sum(gains))
        if path in described:
            yield Borrowed(path, 1 / len(described))


def _of_relations(context: Context) -> Iterator[View]:
    kind = context.graph.kind.name
    relations = [relation for relation in context.graph.relations if kind in relation.kinds and len(relation)]
    with_values = sum(bool(relation.values) for relation in relations)
    for relation in relations:
        yield Summaries(context, relation, 2 / with_values if relation.values else 0.002)
        yield from (Ratings(relation, name) for name in relation.amounts[:MOST_RATINGS])
        if relation.is_inner and relation.directed and context.links.nnz:
            yield from (
                Direction(context, relation, side, 1 / len(relations)) for side in relation.sides(kind)
            )


def _narrowed(views: list[View]) -> list[View]:
    factor = min(RELATION_COLUMNS / max(sum(block.width for view in views for block in view.blocks), 1), 1)
    for view in views:
        view.blocks = [
            replace(block, width=max(int(block.width * factor), NARROWEST)) for block in view.blocks
        ]
    return views
