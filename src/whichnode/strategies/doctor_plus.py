"""The default: the largest expected change of the predictions, counted where a prediction could flip."""

import numpy as np

from whichnode.arrays import Array, margin
from whichnode.bayes.lookahead import LookAhead, greedy_batch
from whichnode.models.bayes import BayesFit
from whichnode.strategies.base import Round


class DoctorPlus:
    model = "bayes"

    def select(self, round: Round, size: int) -> Array:
        fit = BayesFit(round.graph, round.labels)
        nodes = np.concatenate([round.pending, round.pool.sample(max(1000, 2 * size), round.rng)])
        doubt = (
            1 - margin(fit.probabilities(nodes)) if round.labels.n_classes > 1 else np.ones(len(nodes), "f")
        )
        rows = fit.rows(nodes)
        ahead = LookAhead(fit.posterior, rows, rows[:1000] * np.sqrt(doubt[:1000, None]), fit.noise)
        picks = greedy_batch(
            lambda: doubt * ahead.reach / ahead.spread, ahead.observe, size, len(round.pending)
        )
        return np.asarray(nodes[picks])
