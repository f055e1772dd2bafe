"""Groups of features as one matrix, for the models that take only one."""

from collections.abc import Collection

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Matrix
from whichnode.graph.kinds import Features
from whichnode.graph.scaling import comparable


def combined(groups: Collection[Features]) -> Features:
    """A group's variance is its number of independent directions, counted up to 64, to the power ¾.

    So a text of thousands of words outweighs one number, but each of its main topics does not.
    """
    if len(groups) == 1:
        return next(iter(groups))
    parts = []
    for matrix, scaled in groups:
        matrix = comparable(matrix, scaled)
        variances = _variances(matrix)
        directions = variances.sum() ** 2 / max((variances**2).sum(), 1e-30)
        parts.append(matrix * np.float32((min(directions, 64) ** 0.75 / max(variances.sum(), 1e-30)) ** 0.5))
    if sum(part.shape[1] for part in parts if sp.issparse(part)) > 256:
        return Features(
            sp.hstack([sp.csr_array(part) for part in parts], format="csr", dtype=np.float32), True
        )
    return Features(
        np.hstack([part.toarray() if sp.issparse(part) else part for part in parts], dtype="f"), True
    )


def _variances(matrix: Matrix) -> Array:
    return np.asarray(
        np.maximum((matrix * matrix).mean(axis=0, dtype=float) - matrix.mean(axis=0, dtype=float) ** 2, 0)
    )
