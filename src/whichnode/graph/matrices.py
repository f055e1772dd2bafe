"""Checks that turn whatever matrices a user holds into the forms that a Graph keeps."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Matrix, Sparse
from whichnode.errors import InputError


def undirected(adjacency: Any) -> Sparse:
    """A symmetric float32 CSR matrix without self loops. A pair weighs the larger of its two directions."""
    matrix = _numeric(adjacency, "adjacency matrix")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"The adjacency matrix must be square, and its shape is {matrix.shape}.")
    if matrix.shape[0] == 0:
        raise InputError("The graph has no nodes.")
    matrix = _compact(sp.csr_array(matrix, copy=True))
    if matrix.nnz and not 0 <= matrix.data.min() <= matrix.data.max() < np.inf:
        edges = matrix.tocoo()
        bad = np.flatnonzero(~np.isfinite(edges.data) | (edges.data < 0))[0]
        raise InputError(
            f"The edge from row {edges.row[bad]} to column {edges.col[bad]} weighs {edges.data[bad]:g}. "
            "Weights must be finite and not negative; zero means no edge."
        )
    if len(loops := np.flatnonzero(matrix.diagonal())):
        matrix[loops, loops] = 0
    matrix.eliminate_zeros()
    return matrix if _is_symmetric(matrix) else _compact(matrix.maximum(matrix.T))


def feature_matrix(features: Any, n_nodes: int) -> Matrix | None:
    """Float32 features, dense or CSR, with each gap (NaN) filled by its column's mean."""
    if features is None:
        return None
    matrix = _numeric(features, "features")
    if matrix.ndim == 1:
        matrix = matrix.reshape(-1, 1)
    if matrix.ndim != 2 or matrix.shape[0] != n_nodes:
        raise InputError(
            f"The features' shape is {matrix.shape}. Give one row for each of {n_nodes:,} nodes."
        )
    if matrix.shape[1] == 0:
        return None
    matrix = (
        _compact(sp.csr_array(matrix, copy=True)) if sp.issparse(matrix) else np.ascontiguousarray(matrix)
    )
    values = matrix.data if sp.issparse(matrix) else matrix
    if np.isfinite(np.sum(values, dtype=np.float64)):
        return matrix
    if np.isinf(values).any():
        raise InputError("The features hold an infinite value. Replace it, with NaN if it is unknown.")
    return _filled(matrix)


def from_torch(values: Any) -> Matrix:
    """A tensor as NumPy or SciPy holds it; anything else as it is."""
    if not hasattr(values, "detach"):
        return values
    values = values.detach().cpu()
    values = values.float() if values.is_floating_point() and values.itemsize < 4 else values
    if "sparse" not in str(values.layout):
        return values.numpy()
    entries = values.to_sparse_coo().coalesce()
    return sp.csr_array(
        (entries.values().numpy(), tuple(entries.indices().numpy())), shape=tuple(values.shape)
    )


def _numeric(matrix: Any, name: str) -> Matrix:
    try:
        return (
            matrix.astype(np.float32, copy=False) if sp.issparse(matrix) else np.asarray(matrix, np.float32)
        )
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The {name} must be a NumPy or SciPy matrix of numbers ({error}). For tables, use read_graph."
        ) from error


def _compact(matrix: Sparse) -> Sparse:
    """The same matrix with sorted, distinct indices, of 32 bits where they fit."""
    matrix.sum_duplicates()
    index = np.int32 if max(matrix.nnz, *matrix.shape) < 2**31 else np.int64
    parts = matrix.data, matrix.indices.astype(index, copy=False), matrix.indptr.astype(index, copy=False)
    return sp.csr_array(parts, shape=matrix.shape)


def _is_symmetric(matrix: Sparse) -> bool:
    """Freivalds' test on the weights' bits: exact arithmetic, and far cheaper than a transpose."""
    bits = sp.csr_array((matrix.data.view(np.uint32), matrix.indices, matrix.indptr), shape=matrix.shape)
    probe = np.random.default_rng(0).integers(2**63, size=matrix.shape[0], dtype=np.uint64)
    return bool(np.array_equal(bits @ probe, bits.T @ probe))


def _filled(matrix: Matrix) -> Matrix:
    matrix = matrix.copy()
    sparse = sp.issparse(matrix)
    values = matrix.data if sparse else matrix.reshape(-1)
    gaps = np.flatnonzero(np.isnan(values))
    columns = matrix.indices[gaps] if sparse else gaps % matrix.shape[1]
    values[gaps] = 0
    known = matrix.shape[0] - np.bincount(columns, minlength=matrix.shape[1])
    values[gaps] = (matrix.sum(axis=0, dtype=np.float64) / np.maximum(known, 1))[columns]
    return matrix
