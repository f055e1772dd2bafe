"""DOCTOR (Song, Zhang and King 2023, "No Change, No Gain"): the largest expected change of the model.

The paper's appendices were not available, so these choices are ours: m and λ, sharing the eigenvectors among
components, one binary model a class, and the batch rule. The loss is differentiated by the logit, and the
penalty is ½αᵀΛα, as the paper's covariance implies.
"""

from dataclasses import dataclass

import numpy as np

from whichnode.arrays import Array, row_blocks
from whichnode.bayes.laplace import LaplaceLookAhead, binary_columns, most_probable, retrained_change
from whichnode.bayes.logistic import sigmoid
from whichnode.bayes.lookahead import greedy_batch
from whichnode.graph import Graph
from whichnode.models import Labels
from whichnode.models.options import check_choice
from whichnode.strategies.base import Round
from whichnode.strategies.parts.picking import drawn, largest, shortlist
from whichnode.strategies.parts.spectral import Spectral
from whichnode.tasks import task_named

BLOCK = 8192  # candidates scored at a time, since each holds m numbers for every class


@dataclass(frozen=True, kw_only=True)
class Doctor(Spectral):
    """Eq. 11 for classes, and Eq. 12 for quantities.

    Args:
        probabilities: From the "backbone", which is the learner's model, or from the "spectral" fit of Eq. 8.
        batch: "sample" draws in proportion to the score cubed; "top" takes the best scores; "greedy" takes
            the best, updates the covariance as its label would, and repeats. A batch of one is the best node.
    """

    probabilities: str = "backbone"
    batch: str = "sample"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("probabilities", self.probabilities, "backbone", "spectral")
        check_choice("batch", self.batch, "greedy", "sample", "top")

    def select(self, round: Round, size: int) -> Array:
        if not task_named(round.labels.task).exclusive:
            return self.least_variance(round, size, noise=1)
        pending, nodes = round.pending, shortlist(round, self.sample, size)
        if self.batch == "greedy":
            nodes = np.concatenate([pending, nodes])
            ahead = self._ahead_of(round, nodes)
            return np.asarray(nodes[greedy_batch(ahead.expected_change, ahead.observe, size, len(pending))])
        scores = np.empty(len(nodes))
        for block in row_blocks(len(nodes), BLOCK):
            ahead = self._ahead_of(round, np.concatenate([pending, nodes[block]]))
            for candidate in range(len(pending)):
                ahead.observe(candidate)
            scores[block] = ahead.expected_change()[len(pending) :]
        top = self.batch == "top" or size == 1
        return np.asarray(nodes[largest(scores, size) if top else drawn(scores**3, size, round.rng)])

    def approximate_change(self, graph: Graph, labels: Labels, nodes: Array) -> Array:
        """The expected change of the spectral fit for each position in `nodes`, by Eq. 11."""
        return self._look_ahead(graph, labels, nodes, None).expected_change()

    def exact_change(self, graph: Graph, labels: Labels, nodes: Array) -> Array:
        """The same by Eq. 7, refitting for every node and class."""
        probes, labelled, rows = self.project(graph, labels.nodes, nodes)
        return retrained_change(labelled, labels.values, max(labels.n_classes, 2), rows, probes)

    def _ahead_of(self, round: Round, nodes: Array) -> LaplaceLookAhead:
        chances = None
        if self.probabilities == "backbone" and round.labels.n_classes > 1:
            chances = binary_columns(round.probabilities(np.concatenate([round.labels.nodes, nodes])))
        return self._look_ahead(round.graph, round.labels, nodes, chances)

    def _look_ahead(
        self, graph: Graph, labels: Labels, nodes: Array, chances: Array | None
    ) -> LaplaceLookAhead:
        probes, labelled, rows = (
            part.astype(np.float32) for part in self.project(graph, labels.nodes, nodes)
        )
        if chances is None:
            coefficients = most_probable(labelled, labels.values, max(labels.n_classes, 2))
            chances = sigmoid(np.vstack([labelled, rows]) @ coefficients)
        return LaplaceLookAhead(labelled, rows, chances, probes)
