"""The Gaussian posterior over the coefficients α of a basis, under the prior α ~ N(0, I)."""

import numpy as np

from whichnode.arrays import Array, squared_norms


class Posterior:
    """The covariance C = (I + Φᵀ N⁻¹ Φ)⁻¹ after seeing rows Φ (labels × m) with noise variances N.

    It is kept as C = I − RᵀR, where R has min(labels, m) rows: few labels on a wide basis are cheap, and so
    are many labels on a narrow one.
    """

    def __init__(self, rows: Array, noise: float | Array) -> None:
        self._precision_root = np.broadcast_to(np.asarray(noise, np.float64) ** -0.5, len(rows))[:, None]
        self._whitened = whitened = rows * self._precision_root
        if len(rows) <= rows.shape[1]:
            factor = np.linalg.cholesky(whitened @ whitened.T + np.eye(len(rows)))
            self._explained = lower_inverse(factor) @ whitened
        else:
            information, directions = np.linalg.eigh(whitened.T @ whitened)
            information = information.clip(min=0)
            self._explained = (directions * np.sqrt(information / (1 + information))).T
        self._narrow = self._explained.astype(rows.dtype, copy=False)

    def times(self, rows: Array) -> Array:
        """rows · C."""
        explained = self._explained if rows.dtype == np.float64 else self._narrow
        return np.asarray(rows - (rows @ explained.T) @ explained)

    def variance(self, rows: Array) -> Array:
        """φᵀCφ for each row φ."""
        return np.asarray(np.maximum(squared_norms(rows) - squared_norms(rows @ self._narrow.T), 0))

    def mean(self, targets: Array) -> Array:
        """The coefficients C Φᵀ N⁻¹ Y (m × outputs) for targets Y (labels × outputs)."""
        return self.times((targets * self._precision_root).T @ self._whitened).T


def lower_inverse(factor: Array) -> Array:
    """The inverse of a lower triangular matrix, by halves. NumPy has none, and SciPy is slow to import."""
    if len(factor) <= 32:
        return np.asarray(np.linalg.inv(factor))
    half = len(factor) // 2
    inverse = np.zeros_like(factor)
    inverse[:half, :half] = upper_left = lower_inverse(factor[:half, :half])
    inverse[half:, half:] = lower_right = lower_inverse(factor[half:, half:])
    inverse[half:, :half] = -lower_right @ (factor[half:, :half] @ upper_left)
    return inverse
