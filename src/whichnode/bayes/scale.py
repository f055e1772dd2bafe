"""The scale on which quantities are modelled: their own, or one that draws in a long tail."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from whichnode.arrays import Array

KNEES = 6  # bent scales to choose from
RELUCTANCE = 5.0  # the log-likelihood by which a bent scale must beat the answers' own
WIDEST = 1e12  # the largest answer over the lowest knee, so that nothing overflows
Z_90 = 1.6449


@dataclass(frozen=True)
class Scale:
    """asinh(x / knee), standardised: straight below the knee, and a logarithm above it, for either sign.

    Attributes:
        floor: The least value to predict.
    """

    knee: float
    centre: float = 0.0
    unit: float = 1.0
    floor: float = -np.inf

    @classmethod
    def of(cls, values: Array, knee: float) -> "Scale":
        bent = cls(knee).scores(values)
        unit = bent.std() if np.ptp(bent) else abs(bent[0])
        floor = values.min() / 2 if values.min() >= 0 else -np.inf
        return cls(knee, float(bent.mean()), float(unit or 1), float(floor))

    def scores(self, values: Array) -> Array:
        bent = np.arcsinh(values / self.knee) if self.knee < np.inf else values
        return np.asarray((bent - self.centre) / self.unit)

    def values(self, scores: Array) -> Array:
        return np.asarray(np.maximum(self._unbent(scores), self.floor))

    def moments(self, mean: Array, deviation: Array) -> tuple[Array, Array]:
        """The median for normal scores, and a spread of which ± 1.645 hold about nine values in ten."""
        low, high = (self._unbent(mean + sign * Z_90 * deviation) for sign in (-1, 1))
        return self.values(mean), (high - low) / (2 * Z_90)

    def slopes(self, values: Array) -> Array:
        """Of `scores`."""
        slopes = 1 / np.hypot(values, self.knee) if self.knee < np.inf else np.ones(len(values))
        return np.asarray(slopes / self.unit)

    def _unbent(self, scores: Array) -> Array:
        bent = self.centre + self.unit * scores.astype(float)
        return np.asarray(self.knee * np.sinh(bent) if self.knee < np.inf else bent)


def likeliest_scale(values: Array, solve: Callable[[Array], Array]) -> Scale:
    """The scale on which the values are likeliest to be Gaussian with a covariance s²K, for the best s.

    Args:
        solve: Gives K⁻¹ times some columns, or any fixed multiple of that.
    """
    if len(np.unique(values)) < 3:  # every scale fits two values alike
        return Scale.of(values, np.inf) if len(values) else Scale(np.inf)
    sizes = np.abs(values[values != 0])
    knees = np.geomspace(sizes.max(), max(sizes.min(), sizes.max() / WIDEST), KNEES)
    scales = [Scale.of(values, knee) for knee in [np.inf, *knees]]
    scores = np.column_stack([scale.scores(values) for scale in scales])
    misfit = (scores * solve(scores)).sum(axis=0).clip(min=1e-30)
    likelihood = np.log([scale.slopes(values) for scale in scales]).sum(axis=1) - len(values) / 2 * np.log(
        misfit
    )
    likelihood[0] += RELUCTANCE
    return scales[int(likelihood.argmax())]
