"""Each answer's part in the default model's scores, in closed form, with the blocks' weights held fixed."""

from functools import cached_property

import numpy as np

from whichnode.arrays import Array, row_blocks
from whichnode.models.bayes.fit import BayesFit


class LeavingOut:
    def __init__(self, fit: BayesFit) -> None:
        self.fit = fit

    @cached_property
    def leverage(self) -> Array:
        """The weight of each answer in its own node's posterior mean."""
        return np.asarray(np.einsum("ij,ij->i", self._directions, self.fit.seen).clip(max=1 - 1e-5), float)

    def scores(self, targets: Array) -> Array:
        """Each answered node's `fit.scores`, had only the other nodes been answered, with these targets."""
        residuals = self.fit.posterior.residuals(targets - self.fit.hinted.mean(self.fit.labels.nodes))
        surprises = residuals / (1 - self.leverage)[:, None]
        # Without an answer, the residuals of the others nearby grow by its weight in them.
        passed = self.fit.nearby.from_others(residuals) + self._weight_in_others[:, None] * surprises
        return self.fit.blended(targets - surprises + passed, self.fit.labels.nodes)

    def weights(self, position: int) -> Array:
        """The weight of each answer in a node's `fit.scores`."""
        shares = self.fit.nearby.row(position).astype(np.float32)
        row = self.fit.rows(np.array([position]))[0] - shares @ self.fit.seen
        return np.asarray(self.fit.blend.rest * (self._directions @ row + shares))

    @cached_property
    def _directions(self) -> Array:
        """How far each answer moves the coefficients."""
        seen, directions = self.fit.seen, np.empty_like(self.fit.seen)
        for block in row_blocks(len(seen), 4096):
            directions[block] = self.fit.posterior.times(seen[block]) / self.fit.noise
        return directions

    @cached_property
    def _weight_in_others(self) -> Array:
        return self.fit.nearby.from_others_along(self.fit.seen, self._directions)
