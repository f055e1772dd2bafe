"""FeatProp (Wu et al. 2019, "Active Learning for Graph Neural Networks via Node Feature Propagation").

It clusters the propagated features and asks about the node nearest each centre: the authors' k-means variant.

Departures: Z is cut to its 128 leading axes, and a large graph is clustered from a sample.
"""

import numpy as np

from whichnode.arrays import Array
from whichnode.models.features import embedding
from whichnode.strategies.base import Round
from whichnode.strategies.parts.clusters import k_means, representatives
from whichnode.strategies.parts.one_shot import CANDIDATES, OneShot
from whichnode.strategies.parts.picking import shortlist


class FeatProp(OneShot):
    def plan(self, round: Round, size: int) -> Array:
        points, nodes = embedding(round.graph), shortlist(round, CANDIDATES, size)
        centres = k_means(points, size, round.rng, fixed=points[round.taken])
        return np.asarray(nodes[representatives(points[nodes], centres)])
