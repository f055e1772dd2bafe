"""One direction of a relation within a kind: whom a node points to, or who points to it."""

from collections.abc import Iterator

from whichnode.graph import Relation
from whichnode.graph.relations import Side, incidence
from whichnode.views.base import Aspect, Block, Context
from whichnode.views.profiles import profiles
from whichnode.views.sharing import Walk


class Direction:
    def __init__(self, context: Context, relation: Relation, side: Side, share: float) -> None:
        self._relation, self._side = relation, side
        source, shares = f"{relation.name}, {side.direction}", {relation.name: 1.0}
        self.blocks = [Block("partners", source, "edges", 32, 1.0, 0.01 * share, shares)]
        if context.graph.n_features:
            self.blocks.append(Block("their features", source, "both", 32, 0.5, 0.03 * share, shares))

    def fit(self, context: Context) -> Iterator[Aspect]:
        workers, side = context.workers, self._side
        links = incidence(side.nodes, side.partners, self._relation.weights, (workers.n_rows,) * 2)
        yield Aspect(profiles(workers, links, self.blocks[0].width))
        yield Aspect(Walk(workers, links).mean(context.leading_features(self.blocks[1].width)))
