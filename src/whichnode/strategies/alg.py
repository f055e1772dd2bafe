"""ALG (Zhang et al. 2021, "ALG: Fast and Accurate Active Learning Framework for Graph Convolutional
Networks").

It covers two-hop neighbourhoods, weighing nodes first by how typical they are and later by how much a
committee of earlier models disagrees on them, and it keeps the predicted classes in balance.

Departures: the authors weigh the committee by validation labels, and here its members count alike; they are
logistic models on Z cut to 128 axes, not an MLP; and a batch may have any size.
"""

from itertools import combinations

import numpy as np

from whichnode.arrays import Array, row_blocks, softmax, squared_norms
from whichnode.bayes.logistic import fit_softmax
from whichnode.graph import Graph
from whichnode.models import Labels
from whichnode.models.features import embedding
from whichnode.models.sgc import design
from whichnode.strategies.base import Round
from whichnode.strategies.parts.clusters import STEPS, group_means, nearest
from whichnode.strategies.parts.picking import shortlist
from whichnode.strategies.parts.two_hops import Coverage

STAGES = 18


class ALG:
    model, needs_classes = "sgc", True

    def __init__(self) -> None:
        self._stage: tuple[object, tuple[Array, Array]] | None = None

    def select(self, round: Round, size: int) -> Array:
        labels, nodes = round.labels, shortlist(round, None, size)
        weights, predicted = self._appraised(round.graph, labels)
        counts = np.bincount(
            np.append(labels.values, predicted[round.pending]), minlength=predicted.max() + 1
        )
        share = (len(round.taken) + size) / max(labels.n_classes, 1)
        coverage, picks = Coverage(round.graph, weights, round.taken), np.empty(size, np.int64)
        for number in range(size):
            wanted = nodes[(counts < share)[predicted[nodes]]]
            wanted = wanted if len(wanted) else nodes
            picks[number] = pick = wanted[coverage.best(wanted)]
            coverage.cover(picks[number, None])
            counts[predicted[pick]] += 1
            nodes = nodes[nodes != pick]
        return picks

    def _appraised(self, graph: Graph, labels: Labels) -> tuple[Array, Array]:
        """A stage lasts for c labels, and its appraisal is kept until the next."""
        c = labels.n_classes
        if c < 2:
            return np.ones(graph.n_nodes), np.zeros(graph.n_nodes, np.int64)
        end = max(len(labels) // c * c, np.unique(labels.values, return_index=True)[1].max() + 1)
        nodes, values = labels.nodes[:end], labels.values[:end]
        key = graph, nodes.tobytes(), values.tobytes()
        if self._stage is None or self._stage[0] != key:
            self._stage = key, appraise(embedding(graph), Labels(nodes, values, c))
        return self._stage[1]


def appraise(points: Array, labels: Labels) -> tuple[Array, Array]:
    """Each node's weight and predicted class, by a committee that gains a model with every c labels."""
    c, count = labels.n_classes, len(labels)
    ends = [*range(2 * c, count - c + 1, c), count][-STAGES - 1 :]
    pace = np.cos(np.pi * np.arange(len(ends)) / (2 * STAGES + 2))
    rows, targets = design(points[labels.nodes]), np.eye(c)[labels.values]
    committee = np.array([fit_softmax(rows[:end], targets[:end]) for end in ends], np.float32)
    predicted, disagreement = np.empty(len(points), np.int64), np.zeros(len(points))
    for block in row_blocks(len(points), 4096):
        votes = softmax(design(points[block]) @ committee)
        predicted[block] = votes.sum(axis=0).argmax(axis=1)
        for one, other in combinations(range(len(ends)), 2):
            disagreement[block] += pace[one] * pace[other] * np.sqrt(squared_norms(votes[one] - votes[other]))
    informative = _scaled_within(disagreement, predicted)
    return pace[-1] * _typicality(points, labels) + (1 - pace[-1]) * informative, predicted


def _typicality(points: Array, labels: Labels) -> Array:
    """Closeness to the centres of a c-means that starts from the labels and keeps them in their class."""
    centres = group_means(points[labels.nodes], labels.values, labels.n_classes)[0]
    for _ in range(STEPS // 2):
        clusters = nearest(points, centres)[0]
        clusters[labels.nodes] = labels.values
        centres = group_means(points, clusters, labels.n_classes)[0]
    return _scaled_within(-np.sqrt(squared_norms(points - centres[clusters])), clusters)


def _scaled_within(scores: Array, groups: Array) -> Array:
    """Scores moved to span 0 to 1 within each group."""
    low, high = np.full(groups.max() + 1, np.inf), np.full(groups.max() + 1, -np.inf)
    np.minimum.at(low, groups, scores.astype(float))
    np.maximum.at(high, groups, scores.astype(float))
    return np.asarray((scores - low[groups]) / np.maximum(high - low, 1e-12)[groups])
