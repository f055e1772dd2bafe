"""Array types and the few row operations that every layer uses."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Sparse: TypeAlias = Any  # a scipy.sparse.csr_array; SciPy ships no types
Matrix: TypeAlias = Any  # an Array or a Sparse

CSR_PARTS = ("data", "indices", "indptr")


def row_blocks(n_rows: int, size: int = 16_384) -> Iterator[slice]:
    """Slices that cover the rows, so that temporaries stay small however large the graph is."""
    return (slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size))


def squared_norms(rows: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def unit_rows(rows: Array) -> Array:
    """Rows scaled to length one; rows of zeros stay as they are."""
    return np.asarray(rows / np.sqrt(np.maximum(squared_norms(rows), 1e-30))[:, None])


def softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def margin(probabilities: Array) -> Array:
    """Each row's largest value less its second largest; zero with fewer than two columns."""
    if probabilities.shape[1] < 2:
        return np.zeros(len(probabilities), probabilities.dtype)
    ordered = np.sort(probabilities, axis=1)
    return np.asarray(ordered[:, -1] - ordered[:, -2])
