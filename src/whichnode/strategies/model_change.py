"""Model change (Miller and Bertozzi 2021, "Model-Change Active Learning in Graph-Based Semi-Supervised
Learning"), with their Gaussian regression model: how far the predicted label would move the coefficients.

Departures: the eigenbasis, its defaults and the candidate sample are those of `doctor`, and the covariance is
updated between the picks of a batch, where the authors take the top scores.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from whichnode.arrays import Array, squared_norms
from whichnode.bayes.lookahead import LookAhead, greedy_batch
from whichnode.bayes.posterior import Posterior
from whichnode.strategies.base import Round
from whichnode.strategies.vopt import VOpt


@dataclass(frozen=True, kw_only=True)
class ModelChange(VOpt):
    needs_classes: ClassVar[bool] = True

    def select(self, round: Round, size: int) -> Array:
        labels, nodes = round.labels, self.candidates(round, size)
        probes, labelled, rows = self.project(round.graph, labels.nodes, nodes)
        posterior, one_hot = Posterior(labelled, self.noise), np.eye(max(labels.n_classes, 1))
        outputs = rows @ posterior.mean(one_hot[labels.values])
        surprise = np.sqrt(squared_norms(outputs - one_hot[outputs.argmax(axis=1)]))
        ahead = LookAhead(posterior, rows, probes, self.noise)

        def change() -> Array:
            return np.asarray(surprise * np.sqrt(ahead.reach) / ahead.spread)

        return np.asarray(nodes[greedy_batch(change, ahead.observe, size, len(round.pending))])
