"""IGP (Zhang et al. 2022, "Information Gain Propagation: a New Way to Graph Active Learning with Soft
Labels").

It picks the node whose label, once propagated, is expected to remove most entropy from its two-hop
neighbourhood. It takes exact labels, or yes/no answers through `Learner.guess` and `Learner.rule_out`.

Departures: this is the formula that the authors' code sets out to compute, without its indexing faults; a
gain is summed over the 1,000 nodes that a candidate influences most; and the soft label after a "no" follows
the present model. The authors start with every class in hand; here, while a declared class is missing, nodes
that drew a "no" are followed up first.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from whichnode.arrays import Array
from whichnode.graph import Graph
from whichnode.graph.operators import transition
from whichnode.models import Labels
from whichnode.models.options import check_option
from whichnode.strategies.base import Round
from whichnode.strategies.parts.picking import largest
from whichnode.strategies.parts.two_hops import product_rows
from whichnode.strategies.uncertainty import entropy_terms

REACH = 1000


@dataclass(frozen=True, kw_only=True)
class IGP:
    """The candidates are the `window` open nodes of highest degree."""

    model: ClassVar[str] = "sgc"
    needs_classes: ClassVar[bool] = True
    window: int = 100

    def __post_init__(self) -> None:
        check_option("window", self.window, 1, whole=True)

    def select(self, round: Round, size: int) -> Array:
        graph, labels, pool = round.graph, round.labels, round.pool.nodes
        novel = np.array(list(round.ruled_out) if round.n_unseen else [], np.int64)
        novel = novel[round.pool.holds(novel)][:size]
        nodes = pool[largest(graph.degrees[pool], max(self.window, size))]
        nodes = np.concatenate([novel, nodes[~np.isin(nodes, novel)]])
        if labels.n_classes < 2:
            return np.asarray(nodes[:size])
        known = np.full((graph.n_nodes, labels.n_classes), 1 / labels.n_classes, np.float32)
        known[labels.nodes] = np.eye(labels.n_classes)[labels.values]
        soft = np.array([*round.ruled_out, *round.pending], np.int64)
        known[soft] = _allowed_probabilities(round, soft)
        spread = transition(graph) @ (transition(graph) @ known)
        probabilities, reach = _allowed_probabilities(round, nodes), list(_influences(graph, nodes))
        gains, moved = np.zeros(len(nodes)), np.ones(graph.n_nodes, bool)
        picks = list(range(len(novel)))
        gains[picks] = -np.inf
        while len(picks) < size:
            for place, (near, weights) in enumerate(reach):
                if place not in picks and moved[near].any():
                    gains[place] = gain(spread[near], weights, known[nodes[place]], probabilities[place])
            picks.append(pick := int(gains.argmax()))
            near, weights = reach[pick]
            spread[near] += weights * (probabilities[pick] - known[nodes[pick]])
            gains[pick], moved[:] = -np.inf, False
            moved[near] = True
        return nodes[picks]

    def teach(self, round: Round) -> Labels:
        """The labels, and for each node that drew a "no" a soft label over the classes left."""
        labels = round.labels
        soft = np.array(
            [node for node, denied in round.ruled_out.items() if 0 < len(denied) < labels.n_classes]
        )
        if not len(soft):
            return labels
        probabilities = _allowed_probabilities(round, soft)
        rows, classes = probabilities.nonzero()
        weights = np.append(labels.beliefs, probabilities[rows, classes])
        nodes, values = np.append(labels.nodes, soft[rows]), np.append(labels.values, classes)
        return Labels(nodes, values, labels.n_classes, weights=weights)


def gain(spread: Array, weights: Array, known: Array, probabilities: Array) -> float:
    """Σ_y p(y) Σ_j [H(S_j) − H(S_j + w_j (e_y − known))].

    Only entry y differs between the labels, so all c of them cost no more than one.
    """
    without = spread - weights * known
    base = entropy_terms(without)
    raised = (entropy_terms(without + weights) - base) @ probabilities
    return float((entropy_terms(spread) - base).sum(dtype=float) - raised.sum(dtype=float))


def _allowed_probabilities(round: Round, nodes: Array) -> Array:
    probabilities = round.probabilities(nodes) + np.float32(1e-12)
    for row, node in zip(probabilities, nodes.tolist(), strict=True):
        if len(denied := round.ruled_out.get(node, [])) < len(row):
            row[denied] = 0
    return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))


def _influences(graph: Graph, nodes: Array) -> Iterator[tuple[Array, Array]]:
    """For each node k, the nodes j that it influences and P²[j, k], which is P²[k, j] · d_k / d_j."""
    step, degrees, sources = transition(graph), (graph.degrees + 1).astype(np.float32), iter(nodes)
    for block in product_rows(step[nodes], step):
        cuts = block.indptr[1:-1]
        for near, entries in zip(np.split(block.indices, cuts), np.split(block.data, cuts), strict=True):
            weights = entries * degrees[next(sources)] / degrees[near]
            strongest = largest(weights, REACH)
            yield near[strongest], weights[strongest, None]
