"""The Gaussian posterior over the coefficients α of a basis, under the prior α ~ N(0, I)."""

from copy import copy
from typing import Any

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.linalg.lapack import dtrtri

from whichnode.arrays import Array, row_blocks, squared_norms
from whichnode.threads import one_blas_thread

BLOCK = 4096  # rows at a time. Several blocks keep the rows' precision within each, and are summed in double.


class Posterior:
    """The covariance C = (I + Φᵀ N⁻¹ Φ)⁻¹ after seeing rows Φ (labels × m) with noise variances N.

    It is kept as C = SᵀS − RᵀR. With few labels S is the identity, and R has a row for each. With more labels
    than columns, S is the inverse of a Cholesky factor, and R is empty. So the smaller size sets the cost.
    """

    def __init__(self, rows: Array, noise: float | Array) -> None:
        self._rows = rows
        self._dtype: Any = rows.dtype if len(rows) > BLOCK else np.dtype(float)
        self._precision_root = np.broadcast_to(np.asarray(noise, self._dtype) ** -0.5, len(rows))[:, None]
        self._roots: dict[bool, Array] = {}  # S, by whether it is in double precision
        if len(rows) <= rows.shape[1]:
            whitened = self._whitened(slice(None))
            with one_blas_thread():
                factor = np.linalg.cholesky(whitened @ whitened.T + np.eye(len(rows)))
                self._explained = solve_triangular(factor, whitened, lower=True, check_finite=False)
        else:
            parts = map(self._whitened, row_blocks(len(rows), BLOCK))
            information = np.asarray(sum((part.T @ part).astype(float, copy=False) for part in parts))
            rounding = np.finfo(self._dtype).eps * np.trace(information)  # it could be negative by so much
            information[np.diag_indices_from(information)] += max(1, 2 * rounding)
            with one_blas_thread():
                root = dtrtri(cholesky(information.T, lower=True, check_finite=False), lower=True)[0]
            self._explained, self._roots = root[:0], {True: root, False: root.astype(rows.dtype, copy=False)}
        self._narrow = self._explained.astype(rows.dtype, copy=False)

    def after(self, rows: Array, noise: float) -> "Posterior":
        """The covariance once these rows are seen too, however many came before. It has no `mean`."""
        moves, later = self.times(rows.astype(float)), copy(self)
        factor = np.linalg.cholesky(moves @ rows.T + noise * np.eye(len(rows)))
        more = solve_triangular(factor, moves, lower=True, check_finite=False)
        later._explained = np.vstack([self._explained, more])
        later._narrow = later._explained.astype(self._narrow.dtype)
        del later._rows
        return later

    def times(self, rows: Array) -> Array:
        """rows · C."""
        explained = self._explained if (double := rows.dtype == np.float64) else self._narrow
        whole = self._rooted(rows, double) @ self._roots[double] if self._roots else rows
        return np.asarray(whole - (rows @ explained.T) @ explained)

    def variance(self, rows: Array) -> Array:
        """φᵀCφ for each row φ."""
        whole, explained = self._rooted(rows, double=False), rows @ self._narrow.T
        return np.asarray(np.maximum(squared_norms(whole) - squared_norms(explained), 0))

    def covariance(self, rows: Array) -> Array:
        """rows · C · rowsᵀ."""
        whole, explained = self._rooted(rows, double=True), rows @ self._explained.T
        return np.asarray(whole @ whole.T - explained @ explained.T)

    def mean(self, targets: Array) -> Array:
        """The coefficients C Φᵀ N⁻¹ Y (m × outputs) for targets Y (labels × outputs)."""
        weighted, total = targets * self._precision_root**2, np.zeros((targets.shape[1], self._rows.shape[1]))
        for block in row_blocks(len(targets), BLOCK):
            total += weighted[block].T.astype(self._dtype) @ self._rows[block]
        return self.times(total).T

    def residuals(self, targets: Array) -> Array:
        """Y − Φ · mean(Y), which is N (ΦΦᵀ + N)⁻¹ Y."""
        return self.unexplained(targets, self.mean(targets))

    def completed(self, targets: Array, unknown: Array) -> Array:
        """The targets with each unknown entry at its posterior mean, given the known ones of its column.

        There its residual is zero, if all labels have the same noise.
        Conjugate gradients find that for all columns at once.
        """
        if not len(columns := np.flatnonzero(unknown.any(axis=0))):
            return targets
        from scipy.sparse.linalg import LinearOperator, cg

        rows, gaps = self._rows, unknown[:, columns]
        weights = self.times(rows) * (self._precision_root**2).astype(rows.dtype)

        def residuals(whole: Array) -> Array:
            return np.asarray((whole - weights @ (rows.T @ whole))[gaps])

        def placed(values: Array) -> Array:
            whole = np.zeros(gaps.shape, rows.dtype)
            whole[gaps] = values
            return whole

        known, size = np.where(gaps, 0, targets[:, columns]).astype(rows.dtype), int(gaps.sum())
        operator = LinearOperator((size, size), lambda values: residuals(placed(values)), dtype=rows.dtype)
        completed = targets.astype(float)
        completed[:, columns] = known + placed(cg(operator, -residuals(known), rtol=1e-3, maxiter=50)[0])
        return completed

    def unexplained(self, targets: Array, coefficients: Array) -> Array:
        """Y − Φ · coefficients."""
        residuals = targets.astype(float)
        for block in row_blocks(len(targets), BLOCK):
            residuals[block] -= self._rows[block] @ coefficients.astype(self._dtype)
        return residuals

    def _whitened(self, block: slice) -> Array:
        return np.asarray(self._rows[block] * self._precision_root[block])

    def _rooted(self, rows: Array, double: bool) -> Array:
        """rows · Sᵀ."""
        return rows @ self._roots[double].T if self._roots else rows
