"""The weights of the basis's blocks, and the noise, that best explain the labels in hand."""

import numpy as np

from whichnode.arrays import Array
from whichnode.bayes.posterior import lower_inverse

STEPS = 4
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
    for _ in range(steps):  # Fisher scoring
        weights = np.exp(logs).astype(np.float32)
        root = lower_inverse(np.linalg.cholesky(np.tensordot(weights, kernels, 1).astype(float)))
        root = root.astype(np.float32)
        inverse = root.T @ root
        duals = inverse @ targets.astype(np.float32)
        shares = (kernels.reshape(-1, size) @ inverse).reshape(kernels.shape)
        used = weights * np.einsum("bii->b", shares)
        needed = weights * (kernels.reshape(count, -1) @ (duals @ duals.T).ravel())
        slope = outputs / 2 * (size * needed / needed.sum() - used) - precision @ (logs - centre)
        overlap = shares.reshape(count, -1) @ shares.transpose(0, 2, 1).reshape(count, -1).T
        fisher = outputs / 2 * (overlap * np.outer(weights, weights) - np.outer(used, used) / size)
        step = np.linalg.solve(fisher + precision, slope)
        logs += step / max(1, np.abs(step).max() / LONGEST_STEP)
    return np.asarray(np.exp(logs))
