"""The most probable coefficients of a logistic model under the prior α ~ N(0, I)."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from whichnode.arrays import Array, Matrix
from whichnode.threads import one_blas_thread

Loss: TypeAlias = Callable[[Array], tuple[float, Array]]  # of logits: its value and its gradient

EXACT, ROUGH = {"gtol": 1e-5, "ftol": 1e-12}, {"ftol": 1e-6, "maxiter": 200}


def sigmoid(logits: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))


def fit_softmax(rows: Matrix, targets: Array) -> Array:
    """The α (m × classes) that minimises ½‖α‖² − Σ targets · log softmax(rows · α), for weighted targets.

    `rows` is an array, or a LinearOperator if they are too many to hold.
    """
    mass = targets.sum(axis=1, keepdims=True)

    def loss(logits: Array) -> tuple[float, Array]:
        logits = logits - logits.max(axis=1, keepdims=True)
        odds = np.exp(logits)
        total = odds.sum(axis=1, keepdims=True)
        return float(np.vdot(mass, np.log(total)) - np.vdot(targets, logits)), odds * (mass / total) - targets

    return _minimise(rows, targets.shape[1], loss)


def fit_sigmoids(rows: Array, targets: Array) -> Array:
    """The same for one binary model a column of 0/1 targets."""

    def loss(logits: Array) -> tuple[float, Array]:
        return float(np.logaddexp(0, logits).sum() - np.vdot(targets, logits)), sigmoid(logits) - targets

    return _minimise(rows, targets.shape[1], loss)


def _minimise(rows: Matrix, outputs: int, loss: Loss) -> Array:
    """The α that minimises ½‖α‖² + loss(rows · α)."""
    if not isinstance(rows, np.ndarray):
        return _descend(rows, np.ones(rows.shape[1]), outputs, loss, ROUGH)
    # The answer lies in the span of the rows. Its axes, scaled by a typical curvature, make the search short.
    rows = rows.astype(float)
    wide = len(rows) < rows.shape[1]
    energies, axes = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    kept = energies > 1e-10 * energies.max(initial=0)
    energies, axes = energies[kept], axes[:, kept]
    prior = 1 / (1 + energies * 0.25 / outputs)
    design = axes * np.sqrt(energies * prior) if wide else rows @ (axes * np.sqrt(prior))
    point = _descend(design, prior, outputs, loss, EXACT) * np.sqrt(prior)[:, None]
    return np.asarray(rows.T @ (axes @ (point / np.sqrt(energies)[:, None])) if wide else axes @ point)


def _descend(design: Matrix, penalties: Array, outputs: int, loss: Loss, options: dict[str, float]) -> Array:
    from scipy.optimize import minimize

    def objective(flat: Array) -> tuple[float, Array]:
        point = flat.reshape(-1, outputs)
        value, slope = loss(design @ point)
        pull = penalties[:, None] * point
        return value + float(np.vdot(pull, point)) / 2, (pull + design.T @ slope).ravel()

    flat = np.zeros(len(penalties) * outputs)
    if flat.size:
        # The search alternates between NumPy's BLAS and SciPy's, whose idle threads fight for the cores.
        with one_blas_thread():
            flat = minimize(objective, flat, jac=True, method="L-BFGS-B", options=options).x
    return flat.reshape(-1, outputs)
