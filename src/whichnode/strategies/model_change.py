"""Model change (Miller and Bertozzi 2021, "Model-Change Active Learning in Graph-Based Semi-Supervised
Learning"), with their Gaussian regression model: how far the predicted label would move the coefficients.

The defaults are those of the authors' script for networks. Departure: at most `sample` candidates are scored.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from whichnode.arrays import Array, squared_norms
from whichnode.bayes.lookahead import LookAhead, greedy_batch
from whichnode.bayes.posterior import Posterior
from whichnode.models.options import check_choice, check_option
from whichnode.strategies.base import Round
from whichnode.strategies.vopt import VOpt


@dataclass(frozen=True, kw_only=True)
class ModelChange(VOpt):
    """
    Args:
        share: The part of the pool that is drawn as candidates in a round.
        batch: "top" takes the best scores; "greedy" updates the covariance after each pick.
    """

    needs_classes: ClassVar[bool] = True
    eigenvectors: int = 50
    shift: float = 0.01**2
    components: str = "smallest"
    share: float = 0.1
    batch: str = "top"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_option("share", self.share, 0, 1)
        check_choice("batch", self.batch, "greedy", "top")

    def select(self, round: Round, size: int) -> Array:
        labels, pending = round.labels, len(round.pending)
        nodes = self.candidates(round, size)[: pending + max(int(self.share * len(round.pool)), 2 * size)]
        probes, labelled, rows = self.project(round.graph, labels.nodes, nodes)
        posterior, one_hot = Posterior(labelled, self.noise), np.eye(max(labels.n_classes, 1))
        outputs = rows @ posterior.mean(one_hot[labels.values])
        surprise = np.sqrt(squared_norms(outputs - one_hot[outputs.argmax(axis=1)]))
        ahead = LookAhead(posterior, rows, probes, self.noise)

        def change() -> Array:
            return np.asarray(surprise * np.sqrt(ahead.reach) / ahead.spread)

        def observe(candidate: int) -> None:
            if candidate < pending or self.batch == "greedy":
                ahead.observe(candidate)

        return np.asarray(nodes[greedy_batch(change, observe, size, pending)])
