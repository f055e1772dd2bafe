"""Tries sources on answers that they have not seen, and keeps those that earn a share of the trust."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from whichnode.arrays import Array
from whichnode.graph import Graph
from whichnode.progress import track
from whichnode.sources.base import Source
from whichnode.sources.columns import RawColumns
from whichnode.sources.linear import Linear
from whichnode.sources.propagation import Propagation
from whichnode.sources.trees import Boosting, Forest
from whichnode.views import default_basis

FOLDS = 4
DECISIVE = 500  # a source that earns nothing on so many answers is tried no further


class Verdict(NamedTuple):
    """`held_out` has a guess for each answer, made without it."""

    source: Source
    share: float
    held_out: Array


def fitted_sources(graph: Graph, hinted: list[Array]) -> list[Source]:
    basis = default_basis(graph)
    columns = RawColumns(graph, links := basis.links.whole, hinted)
    return [Boosting(columns), Forest(columns), Linear(columns), Propagation(links, basis.gains)]


def tried(
    sources: list[Source], nodes: Array, targets: Array, weigh: Callable[[list[Verdict], Array], Array]
) -> list[Verdict]:
    """`weigh(verdicts, numbers)` gives the sources' shares, judging by the answers with those numbers."""
    folds = np.arange(len(nodes)) % FOLDS
    verdicts = [Verdict(source, 0, np.zeros_like(targets)) for source in sources]
    for fold in track(range(FOLDS), "Trying sources on the answers, part"):
        out, scored = folds == fold, np.flatnonzero(folds <= fold)
        for source, _, held_out in verdicts:
            held_out[out] = source.fit(nodes[~out], targets[~out])(nodes[out])
        if verdicts and len(scored) >= min(DECISIVE, len(nodes)):
            shares = weigh(verdicts, scored).tolist()
            verdicts = [
                each._replace(share=share) for each, share in zip(verdicts, shares, strict=True) if share
            ]
    return verdicts
