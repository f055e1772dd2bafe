"""The features of another kind, averaged over the nodes of that kind that a path reaches."""

from collections.abc import Iterator

from whichnode.arrays import sample_of
from whichnode.graph.features import combined
from whichnode.graph.paths import RelationPath
from whichnode.views.base import Aspect, Block, Context
from whichnode.views.columns import embedded
from whichnode.views.embedding import Embedding
from whichnode.views.sharing import Walk


class Borrowed:
    def __init__(self, path: RelationPath, share: float) -> None:
        self._path, source = path, f"features along {path.name}"
        self.blocks = [
            Block("mean", source, "both", 64, 0.0, 0.1 * share, path.shares),
            Block("mean", source, "both", 24, 1.5, 0.3 * share, path.shares),
        ]

    def fit(self, context: Context) -> Iterator[Aspect]:
        kind = context.graph.kinds[self._path.end]
        matrix, ready = combined(kind.features.values())
        embed = Embedding.fit(matrix[sample_of(len(kind))], ready)
        rows = embedded(context.workers.over(len(kind)), embed, matrix)
        yield Aspect(Walk(context.workers, self._path.links).mean(rows))
