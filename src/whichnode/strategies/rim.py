"""RIM (Zhang et al. 2021, "RIM: Reliable Influence-based Active Learning on Graphs").

It picks the node that activates most new nodes. A label's influence, and its weight in training, shrink with
its reliability: how like the other nodes with that label it is. With an exact oracle all labels are reliable.

Departures: steps too faint to add a twentieth of the threshold are left out; similarity is measured on Z cut
to 128 axes; and the reliabilities are iterated afresh in each round.
"""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse, unit_rows
from whichnode.graph import Graph
from whichnode.graph.operators import transition
from whichnode.models import Labels
from whichnode.models.features import embedding
from whichnode.models.options import check_choice, check_option
from whichnode.strategies.base import Round
from whichnode.strategies.parts.picking import shortlist
from whichnode.strategies.parts.two_hops import product_rows


@dataclass(frozen=True, kw_only=True)
class RIM:
    """
    Args:
        accuracy: The chance that an answer is right.
        threshold: Influence above this activates a node.
        influence: That of k on j is P²[k, j] in the authors' "code", and P²[j, k] in "propagation".
    """

    model: ClassVar[str] = "sgc"
    accuracy: float = 1.0
    threshold: float = 0.05
    influence: str = "code"

    def __post_init__(self) -> None:
        check_option("accuracy", self.accuracy, 0.01, 1)
        check_option("threshold", self.threshold, 0.001, 1)
        check_choice("influence", self.influence, "code", "propagation")

    def select(self, round: Round, size: int) -> Array:
        reach = influence(round.graph, self.threshold, transposed=self.influence == "propagation")
        nodes = shortlist(round, None, size)
        trust = np.append(self.teach(round).beliefs, np.full(len(round.pending), self.accuracy))
        exerted = reach[round.taken].tocoo()
        inactive = np.ones(round.graph.n_nodes, np.float32)
        inactive[exerted.col[trust[exerted.row] * exerted.data > self.threshold]] = 0
        activates = (self.accuracy * reach[nodes] > self.threshold).astype(np.float32)
        picks: list[int] = []
        for _ in range(size):
            gains = activates @ inactive
            gains[picks] = -1
            picks.append(int(gains.argmax()))
            inactive[activates[picks[-1:]].indices] = 0
        return nodes[picks]

    def teach(self, round: Round) -> Labels:
        """The labels, weighted by their reliability."""
        labels, a = round.labels, self.accuracy
        if a == 1 or labels.n_classes < 2:
            return labels
        points, reliability = embedding(round.graph), np.ones(len(labels))
        sample = unit_rows(points[:: 1 + len(points) // 1000])
        least = min(float((sample @ sample[:200].T).min()), 0.999)
        for value in range(labels.n_classes):
            alike = np.flatnonzero(labels.values == value)
            rows = unit_rows(points[labels.nodes[alike]])
            similarity = ((rows @ rows.T - least) / (1 - least)).clip(0, 1)
            np.fill_diagonal(similarity, 1)
            support = a * similarity / (a * similarity + (1 - a) * (1 - similarity) / (labels.n_classes - 1))
            for _ in range(10):
                reliability[alike] = support @ reliability[alike] / reliability[alike].sum()
        return replace(labels, weights=reliability)


def influence(graph: Graph, threshold: float, transposed: bool) -> Sparse:
    """The entries of P² above the threshold, of which each of its rows has fewer than 1 / threshold."""

    def above(matrix: Sparse, least: float) -> Sparse:
        matrix.data[matrix.data <= least] = 0
        matrix.eliminate_zeros()
        return matrix

    def build() -> Sparse:
        step = transition(graph)
        reachable = step @ step.max(axis=1).toarray().ravel() > threshold
        first = sp.diags_array(reachable.astype(np.float32), format="csr") @ step
        blocks = product_rows(first, above(step.copy(), threshold / 20))
        strong = sp.vstack([above(block, threshold).copy() for block in blocks])
        return (strong.T if transposed else strong).tocsr()

    return graph.cache.sparse(f"influence-3-{threshold}-{transposed}", build)
