"""Blocks of features, one for each kind of column, and the one matrix in which none drowns the others."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Matrix, Sparse
from whichnode.graph.scaling import comparable

WIDE = 32
MOST_CATEGORIES = 2_000


class Block(NamedTuple):
    """`scaled` blocks have columns of about unit variance. The others are as the user gave them."""

    matrix: Matrix
    scaled: bool = False


def number_blocks(columns: Sequence[Array]) -> list[Block]:
    """Many columns that are mostly zero, or all of one scale, stay as they are. Others are standardised."""
    block, kept = _wide_block(columns) if len(columns) >= WIDE else (None, np.zeros(len(columns), bool))
    varying = [column for column in compress(columns, ~kept) if np.nanmin(column) < np.nanmax(column)]
    standard = [part for column in varying for part in _standardised(column)]
    return ([block] if block else []) + ([Block(_stacked(standard), scaled=True)] if standard else [])


def _wide_block(columns: Sequence[Array]) -> tuple[Block | None, Array]:
    """The columns that are counts, or else those that are one vector, and which they are."""
    low, high, density, spread = np.array([_profile(column) for column in columns]).T
    counts = (low >= 0) & ((density < 0.9) | (high <= 10 * np.median(high)))
    if counts.sum() >= WIDE and density[counts].mean() < 0.5:
        return Block(_sparse([*compress(columns, counts)])), counts
    vector = spread <= 10 * np.median(spread)
    if vector.sum() >= 2 * WIDE and np.quantile(spread, 0.25) >= np.median(spread) / 10:
        return Block(_stacked([*compress(columns, vector)])), vector
    return None, np.zeros(len(columns), bool)


def category_block(columns: Sequence[Array]) -> Block:
    """One indicator for each of a column's commonest values."""
    parts = []
    for numbers in columns:
        rows = np.flatnonzero(numbers >= 0)
        indicators = sp.csr_array(
            (np.ones(len(rows), np.float32), (rows, numbers[rows])), shape=(len(numbers), numbers.max() + 1)
        )
        counts = np.bincount(numbers[rows])
        commonest = np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]
        parts.append(indicators[:, np.sort(commonest[counts[commonest] > (len(counts) > 50)])])
    return Block(sp.hstack(parts, format="csr"), scaled=True)


def combine(blocks: Sequence[Block]) -> tuple[Matrix | None, bool]:
    """One matrix, and whether its columns are already on the scale at which a model should take them.

    A block's variance is its number of independent directions, counted up to 64, to the power ¾. So a text
    of thousands of words outweighs one number, but each of its main topics does not.
    """
    blocks = [block for block in blocks if block.matrix.shape[1]]
    if not blocks:
        return None, False
    if len(blocks) == 1:
        return blocks[0]
    parts = []
    for matrix, scaled in blocks:
        matrix = comparable(matrix, scaled)
        variances = _variances(matrix)
        directions = variances.sum() ** 2 / max((variances**2).sum(), 1e-30)
        parts.append(matrix * np.float32((min(directions, 64) ** 0.75 / max(variances.sum(), 1e-30)) ** 0.5))
    if sum(part.shape[1] for part in parts if sp.issparse(part)) > 256:
        return sp.hstack([sp.csr_array(part) for part in parts], format="csr"), True
    return np.hstack([part.toarray() if sp.issparse(part) else part for part in parts]), True


def in_rows(matrix: Matrix, positions: Array, n_nodes: int) -> Matrix:
    """Each row moved to its position, and zeros for the other nodes. Position −1 drops a row."""
    rows = np.flatnonzero(positions >= 0)
    if np.array_equal(positions, np.arange(n_nodes)):
        return matrix
    ones = np.ones(len(rows), np.float32)
    return sp.csr_array((ones, (positions[rows], rows)), shape=(n_nodes, len(positions))) @ matrix


def _profile(column: Array) -> tuple[float, float, float, float]:
    known = column[~np.isnan(column)]
    return known.min(), known.max(), np.count_nonzero(known) / len(known), known.std()


def _sparse(columns: Sequence[Array]) -> Sparse:
    """A gap among counts is a zero."""
    rows = [np.flatnonzero(column > 0) for column in columns]
    values = np.concatenate([column[at] for column, at in zip(columns, rows, strict=True)], dtype=np.float32)
    starts = np.cumsum([0, *map(len, rows)])
    return sp.csc_array((values, np.concatenate(rows), starts), shape=(len(columns[0]), len(columns))).tocsr()


def _stacked(columns: Sequence[Array]) -> Array:
    return np.array(columns, np.float32).T


def _standardised(column: Array) -> list[Array]:
    """Mean zero and variance one, by rank if the tails are long. A gap is 0; many gaps add a column."""
    from scipy.special import ndtri

    gaps = np.isnan(column)
    known = _z(column[~gaps])
    if abs(np.mean(known**3)) > 2 or np.abs(known).max() > 8:
        _, numbers, counts = np.unique(known, return_inverse=True, return_counts=True)
        known = _z(ndtri((counts.cumsum() - counts / 2) / len(known))[numbers])
    values = np.zeros(len(column), np.float32)
    values[~gaps] = known.clip(-5, 5)
    return [values, gaps - gaps.mean()] if gaps.sum() >= max(10, len(gaps) / 100) else [values]


def _z(values: Array) -> Array:
    values = values / np.abs(values).max()  # squares of huge values would overflow
    return np.asarray((values - values.mean()) / values.std())


def _variances(matrix: Matrix) -> Array:
    return np.asarray(
        np.maximum((matrix * matrix).mean(axis=0, dtype=float) - matrix.mean(axis=0, dtype=float) ** 2, 0)
    )
