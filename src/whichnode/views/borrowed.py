"""The features of another kind, averaged over the nodes of that kind that a path reaches."""

from collections.abc import Iterator

from whichnode.arrays import sample_of
from whichnode.graph.blocks import workshop
from whichnode.graph.features import combined
from whichnode.graph.paths import Path
from whichnode.views.base import Aspect, Bench, Block
from whichnode.views.columns import embedded
from whichnode.views.embedding import Embedding
from whichnode.views.sharing import Walk


class Borrowed:
    def __init__(self, path: Path, share: float) -> None:
        self._path, source = path, f"features along {path.name}"
        self.blocks = [
            Block("mean", source, "both", 64, 0.0, 0.1 * share, path.shares),
            Block("mean", source, "both", 24, 1.5, 0.3 * share, path.shares),
        ]

    def fit(self, bench: Bench) -> Iterator[Aspect]:
        kind = bench.graph.kinds[self._path.end]
        matrix, ready = combined(kind.features.values())
        embed = Embedding.fit(matrix[sample_of(len(kind))], ready)
        with workshop(len(kind), bench.graph.cache.folder) as theirs:
            rows = embedded(theirs, embed, matrix)
        yield Aspect(Walk(bench.shop, self._path.links).mean(rows).__getitem__)
