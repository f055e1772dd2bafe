"""The posterior of a rate that mostly falls from each bin of a ranking to the next.

Its log-odds are a hidden Markov chain on a grid, so that draws from the posterior are exact. The chain has a
pace, from nearly flat to steep. It falls by gamma-distributed steps, which make both slopes and cliffs, and
may level off for good at any bin: some members of a class look like any other node.
"""

from functools import cache

import numpy as np
import scipy

from whichnode.arrays import Array, softmax

WIDTH = 0.3  # of a bin, in the log-odds of the rank
DRAWS = 1_000
# These three are per unit of that axis.
PACES = 0.05, 0.6, 1.5, 4.0
WOBBLE = 0.3  # the standard deviation of a move either way
LEVELLING = 0.08  # the chance of going over to the first pace

AFRESH, CLIFF = 0.03, 0.5
START_MEAN, START_SD = 1.0, 3.0
_STEP = 0.3
_LEVELS = np.arange(-12, 8, _STEP)


def falling_rates(tried: Array, hits: Array, seam: int, edge: int, rng: np.random.Generator) -> Array:
    """Draws × bins, from each bin's trials and hits, which need not be whole.

    The bins before `seam` were measured otherwise than the rest, so the chain may start afresh there.
    The bin `edge`, if it is not 0, is the first past the predicted members. A good model has a cliff there.
    """
    levels = np.tile(_LEVELS, len(PACES))
    start = np.exp(-(((levels - START_MEAN) / START_SD) ** 2) / 2)
    moves = [_moves()] * len(tried)  # into each bin
    moves[seam] = (1 - AFRESH) * _moves() + AFRESH * start / start.sum()
    if 0 < edge < len(moves):
        lower = (levels[:, None] >= levels) * 1.0
        moves[edge] = (1 - CLIFF) * _moves() + CLIFF * lower / lower.sum(axis=1, keepdims=True)
    log_likelihood = hits[:, None] * levels - tried[:, None] * np.logaddexp(0, levels)
    beliefs: list[Array] = []
    for move, likelihood in zip(moves, softmax(log_likelihood), strict=True):
        belief = (beliefs[-1] @ move if beliefs else start) * likelihood + 1e-300
        beliefs.append(belief / belief.sum())
    path = [rng.choice(len(levels), DRAWS, p=beliefs.pop())]
    while beliefs:
        path.append(_before(path[-1], beliefs.pop()[:, None] * moves.pop(), rng))
    return np.asarray(scipy.special.expit(levels[np.array(path[::-1]).T]))


def _before(states: Array, joint: Array, rng: np.random.Generator) -> Array:
    """For each state a draw of the one before it, given their joint chances as earlier × later."""
    distinct, rows = np.unique(states, return_inverse=True)
    sums = joint.T[distinct].cumsum(axis=1)
    stacked = sums / sums[:, -1:] + np.arange(len(distinct))[:, None]  # one rising list serves all searches
    return np.asarray(np.searchsorted(stacked.ravel(), rows + rng.random(len(states))) % len(joint))


@cache
def _moves() -> Array:
    """The chances from state (row) to state (column). A state is a pace and a level."""
    drops = _LEVELS[:, None] - _LEVELS
    wobbles = np.exp(-((drops / WOBBLE) ** 2) / (2 * WIDTH))
    wobbles /= wobbles.sum(axis=1, keepdims=True)
    moves = np.zeros((len(PACES), len(_LEVELS)) * 2)
    for number, pace in enumerate(PACES):
        at_most = scipy.special.gammainc(WIDTH, (drops + _STEP / 2).clip(min=0) / pace)
        at_most[:, 0] = 1
        falls = -np.diff(at_most, append=0) @ wobbles
        moves[number, :, number] += (1 - LEVELLING * WIDTH) * falls
        moves[number, :, 0] += LEVELLING * WIDTH * falls
    return moves.reshape(len(PACES) * len(_LEVELS), -1)
