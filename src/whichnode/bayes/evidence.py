"""The weights of the basis's blocks, and the noise, that best explain the labels in hand."""

import numpy as np
from scipy.linalg.lapack import strtri

from whichnode.arrays import Array

STEPS = 5
LONGEST_STEP = 2.0


def likeliest_weights(
    kernels: Array, targets: Array, outputs: float, prior: tuple[Array, Array], steps: int = STEPS
) -> Array:
    """The w that maximises N(targets | 0, s² Σ w_b K_b) · N(log w | prior), with s² at its best.

    Args:
        kernels: The K_b, as kernels × labels × labels.
        outputs: How many independent columns the targets are worth.
        prior: The mean and covariance of log w.
    """
    count, size = kernels.shape[:2]
    centre, precision = prior[0], np.linalg.inv(prior[1])
    logs = centre.copy()
    for _ in range(steps):  # Newton steps with the average information (Gilmour, Thompson and Cullis 1995)
        weights = np.exp(logs).astype(np.float32)
        factor = np.linalg.cholesky(np.tensordot(weights, kernels, 1).astype(float))
        root = strtri(factor, lower=True)[0]
        inverse = root.T @ root
        duals = inverse @ targets.astype(np.float32)
        parts = kernels @ duals * weights[:, None, None]  # each kernel's part of the targets
        needed = parts.reshape(count, -1) @ duals.ravel()
        used = weights * (kernels.reshape(count, -1) @ inverse.ravel())
        slope = outputs / 2 * (size * needed / needed.sum() - used)
        whitened = (root @ parts).reshape(count, -1)
        information = (whitened @ whitened.T - np.outer(needed, needed) / needed.sum()) / needed.sum()
        curvature = outputs / 2 * size * information + np.diag(np.maximum(-slope, 0)) + precision
        step = np.linalg.solve(curvature, slope - precision @ (logs - centre))
        logs += step / max(1, np.abs(step).max() / LONGEST_STEP)
    return np.asarray(np.exp(logs))
