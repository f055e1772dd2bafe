"""The default: the largest expected change of the predictions, counted where a prediction could flip."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from whichnode.arrays import Array, sample_of
from whichnode.bayes.lookahead import LookAhead, greedy_batch
from whichnode.bayes.posterior import Posterior
from whichnode.models.bayes import BayesFit
from whichnode.strategies.base import Round
from whichnode.threads import one_blas_thread

SAMPLE, SHORTLIST, PROBES = 2000, 300, 400  # nodes that a stage touches, whatever the graph's size
STAGE = 60  # picks from one shortlist
MOST_PLANNED = 3000  # so many rows leave the basis nothing to tell apart; further picks are random
SHARPNESS = 8
GUESS_NOISE = 30  # times that of an answer


@dataclass(frozen=True, kw_only=True)
class DoctorPlus:
    """With `teaches`, any other classifier learns from the default model's predictions too."""

    model: ClassVar[str] = "bayes"
    teaches: bool = True

    def select(self, round: Round, size: int) -> Array:
        return _planned(round, size, round.default_fit().noise)


def worth_a_guess(round: Round, size: int) -> Array:
    """As for answers that are far noisier, so typical nodes count for more. Those guessed at are pending."""
    some = round.pending[sample_of(len(round.pending), MOST_PLANNED)]
    return _planned(replace(round, pending=some), size, GUESS_NOISE * round.default_fit().noise)


def _planned(round: Round, size: int, noise: float) -> Array:
    fit = round.default_fit()
    # Today's doubts say less about a batch that is large beside the labels in hand.
    sharpness = SHARPNESS * (len(round.labels) + 1) / (len(round.taken) + 1 + size)
    picks = np.empty(0, np.int64)
    while (left := size - len(picks)) > 0:
        if len(picks) < MOST_PLANNED:
            batch = _stage(fit, round, min(left, STAGE), sharpness, noise)
        else:
            batch = round.pool.sample(left, round.rng)
        picks = np.concatenate([picks, batch])
        round = round.after(batch)
    return picks


@one_blas_thread()
def _stage(fit: BayesFit, round: Round, size: int, sharpness: float, noise: float) -> Array:
    nodes = round.pool.sample(SAMPLE, round.rng)
    doubt = fit.doubt(nodes, sharpness)
    shortlist = np.argsort(round.rng.exponential(size=len(nodes)) / doubt**2)[:SHORTLIST]
    # The probes are an importance sample of the sum of doubt · φφᵀ.
    chance = np.minimum(doubt * (PROBES / doubt.sum()), 1)
    probed = np.flatnonzero(round.rng.random(len(nodes)) < chance)
    probes = fit.rows(nodes[probed]) * np.sqrt(doubt[probed] / chance[probed])[:, None]
    ahead = LookAhead(_once_answered(fit, round, noise), fit.rows(nodes[shortlist]), probes, noise)
    picks = greedy_batch(lambda: doubt[shortlist] * ahead.reach / ahead.spread, ahead.observe, size)
    return np.asarray(nodes[shortlist[picks]])


def _once_answered(fit: BayesFit, round: Round, noise: float) -> Posterior:
    """The posterior with the pending nodes seen too."""
    if len(round.pending) > fit.seen.shape[1]:  # so many are quicker from the start
        noises = np.repeat([fit.noise, noise], [len(round.labels), len(round.pending)])
        return Posterior(fit.rows(round.taken), noises)
    return fit.posterior.after(fit.rows(round.pending), noise) if len(round.pending) else fit.posterior
