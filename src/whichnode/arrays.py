"""Array types and the few row operations that every layer uses."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Sparse: TypeAlias = Any  # a scipy.sparse.csr_array; SciPy ships no types
Matrix: TypeAlias = Any  # an Array or a Sparse
Rows: TypeAlias = Any  # a float32 Array, or the Packed rows that stand for one on a large graph

CSR_PARTS = ("data", "indices", "indptr")


def row_blocks(n_rows: int, size: int = 16_384) -> Iterator[slice]:
    """Slices that cover the rows, so that temporaries stay small however large the graph is."""
    return (slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size))


def sample_of(n_rows: int, size: int = 20_000) -> Array:
    """Rows whose statistics stand for all, in order. They are the same each time."""
    return np.sort(np.random.default_rng(0).choice(n_rows, min(size, n_rows), replace=False))


def squared_norms(rows: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def csr_parts(matrix: Sparse) -> dict[str, Array]:
    return {name: np.asarray(getattr(matrix, name)) for name in (*CSR_PARTS, "shape")}


def csr_of(parts: Mapping[str, Array]) -> Sparse:
    return sp.csr_array(tuple(parts[name] for name in CSR_PARTS), shape=tuple(parts["shape"]))


def dense(matrix: Matrix) -> Array:
    return np.asarray(matrix.toarray() if sp.issparse(matrix) else matrix)


def unit_rows(rows: Matrix) -> Matrix:
    """Rows scaled to length one; rows of zeros stay as they are."""
    if sp.issparse(rows):
        return scaled(rows, np.maximum(rows.multiply(rows).sum(axis=1), 1e-30) ** -0.5)
    return rows / np.sqrt(np.maximum(squared_norms(rows), 1e-30))[:, None]


def row_means(matrix: Sparse) -> Sparse:
    """The matrix with rows that sum to one, or to zero if they are empty."""
    return scaled(matrix, 1 / np.maximum(matrix @ np.ones(matrix.shape[1], np.float32), 1e-30))


def scaled(matrix: Sparse, left: Array, right: Array | None = None) -> Sparse:
    """diag(left) · matrix · diag(right), in float32, sharing the matrix's index arrays."""
    data = left.astype(np.float32).repeat(np.diff(matrix.indptr))
    data *= matrix.data
    if right is not None:
        data *= right.astype(np.float32, copy=False)[matrix.indices]
    return sp.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def of_first(probabilities: Array, count: int) -> Array:
    """Given that the outcome is among the first `count`, or is the first."""
    if probabilities.shape[1] <= max(count, 1):
        return probabilities
    first = probabilities[:, : max(count, 1)] + np.float32(1e-30)
    return np.asarray(first / first.sum(axis=1, keepdims=True))


def margin(probabilities: Array) -> Array:
    """Each row's largest value less its second largest; zero with fewer than two columns."""
    if probabilities.shape[1] < 2:
        return np.zeros(len(probabilities), probabilities.dtype)
    ordered = np.sort(probabilities, axis=1)
    return np.asarray(ordered[:, -1] - ordered[:, -2])
