"""The most probable coefficients of a logistic model under the prior α ~ N(0, I)."""

import numpy as np

from whichnode.arrays import Array


def sigmoid(logits: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))


def fit_softmax(rows: Array, targets: Array) -> Array:
    """The α (m × classes) that minimises ½‖α‖² − Σ targets · log softmax(rows · α). Targets may be weighted."""
    from scipy.optimize import minimize

    rows = rows.astype(float)
    mass = targets.sum(axis=1, keepdims=True)
    # The answer lies in the span of the rows. Its axes, scaled by a typical curvature, make the search short.
    wide = len(rows) < rows.shape[1]
    energies, axes = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    kept = energies > 1e-10 * energies.max(initial=0)
    energies, axes = energies[kept], axes[:, kept]
    prior = 1 / (1 + energies * 0.25 * mass.mean() / targets.shape[1])
    design = axes * np.sqrt(energies * prior) if wide else rows @ (axes * np.sqrt(prior))
    shape = len(energies), targets.shape[1]

    def loss(flat: Array) -> tuple[float, Array]:
        point = flat.reshape(shape)
        logits, pull = design @ point, prior[:, None] * point
        logits -= logits.max(axis=1, keepdims=True)
        odds = np.exp(logits)
        total = odds.sum(axis=1, keepdims=True)
        value = np.vdot(pull, point) / 2 + np.vdot(mass, np.log(total)) - np.vdot(targets, logits)
        return float(value), (pull + design.T @ (odds * (mass / total) - targets)).ravel()

    point = np.zeros(shape)
    if point.size:
        options = {"gtol": 1e-5, "ftol": 1e-10}
        point = minimize(loss, point.ravel(), jac=True, method="L-BFGS-B", options=options).x.reshape(shape)
    point = point * np.sqrt(prior)[:, None]
    return np.asarray(rows.T @ (axes @ (point / np.sqrt(energies)[:, None])) if wide else axes @ point)
