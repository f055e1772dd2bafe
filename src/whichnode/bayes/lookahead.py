"""What one more label would change, in closed form, and the batch rules that act on it."""

from collections.abc import Callable

import numpy as np

from whichnode.arrays import Array, squared_norms
from whichnode.bayes.posterior import Posterior


class LookAhead:
    """The effect of labelling each candidate row φ, as measured by the probes T (any rows × m).

    A label with residual r and noise variance σ² moves the coefficients by r · Cφ / (σ² + φᵀCφ), so the
    probes move by |r| · √`reach` / `spread`. The expected square of that move is `reach` / `spread`.

    Attributes:
        reach: ‖T C φ‖² for each candidate.
        spread: σ² + φᵀCφ for each candidate.
    """

    def __init__(self, posterior: Posterior, candidates: Array, probes: Array, noise: float | Array) -> None:
        self._candidates = candidates
        self._directions = posterior.times(candidates)
        self._effects = self._directions @ probes.T
        self._updates = np.empty((0, len(candidates)), self._effects.dtype)
        self._updated_effects = np.empty((0, len(probes)), self._effects.dtype)
        self.reach: Array = squared_norms(self._effects)
        self.spread: Array = noise + np.einsum("ij,ij->i", self._directions, candidates).clip(min=0)
        self._noise = noise

    def observe(self, candidate: int) -> None:
        """Apply the rank-one update of C for labelling this candidate, which needs no label."""
        earlier = self._updates[:, candidate]
        root = float(np.sqrt(self.spread[candidate]))
        update = (self._directions @ self._candidates[candidate] - earlier @ self._updates) / root
        effect = (self._effects[candidate] - earlier @ self._updated_effects) / root
        overlap = self._effects @ effect - (self._updated_effects @ effect) @ self._updates
        self.reach = (self.reach - 2 * update * overlap + update**2 * (effect @ effect)).clip(min=0)
        self.spread = np.maximum(self.spread - update**2, self._noise)
        self._updates = np.vstack([self._updates, update])
        self._updated_effects = np.vstack([self._updated_effects, effect])


def greedy_batch(
    score: Callable[[], Array], observe: Callable[[int], None], size: int, taken: int = 0
) -> Array:
    """Take the best candidate, observe it, score again, and repeat.

    The first `taken` candidates are already out with someone: they are observed, and not picked.
    """
    picks = list(range(taken))
    for candidate in picks:
        observe(candidate)
    for _ in range(size):
        scores = np.array(score())
        scores[picks] = -np.inf
        picks.append(int(scores.argmax()))
        observe(picks[-1])
    return np.array(picks[taken:], np.int64)
