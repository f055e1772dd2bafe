"""A list of edges as an adjacency matrix, whatever their order."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse, row_blocks
from whichnode.errors import InputError


def checked_weights(ends: Array, weights: Array, ids: Sequence[Any]) -> Array | None:
    """None if they are all one."""
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        source, target = (ids[end] for end in ends[:, bad.argmax()])
        raise InputError(
            f"The edge from {source!r} to {target!r} weighs {weights[bad.argmax()]:g}. "
            "Weights must be finite and not negative; zero means no edge."
        )
    return None if (weights == 1).all() else weights


def edge_matrix(ends: Array, weights: Array | None, n_nodes: int) -> Sparse:
    """The symmetric matrix of two rows of positions, without self loops.

    A pair that occurs more than once, in either direction, takes its largest weight.
    """
    return sp.csr_array(matrix_rows(Entries.of(ends, weights), slice(0, n_nodes)), shape=(n_nodes, n_nodes))


class Entries(NamedTuple):
    """Ascending. Each is a row and a column in one 64-bit word, so that one sort puts a matrix in order."""

    words: Array
    weights: Array | None

    @classmethod
    def of(cls, ends: Array, weights: Array | None) -> Self:
        """Each edge in both directions, unless it is a loop or weighs nothing."""
        sources, targets = ends
        pairs = np.empty((2, len(sources), 2), "<i4")
        for rows in row_blocks(len(sources)):
            pairs[0, rows, 1] = pairs[1, rows, 0] = sources[rows]
            pairs[0, rows, 0] = pairs[1, rows, 1] = targets[rows]
        dropped = np.flatnonzero(
            (sources == targets) if weights is None else (sources == targets) | (weights == 0)
        )
        pairs[:, dropped] = -1  # these sort first
        both = None if weights is None else np.tile(weights.astype(np.float32), 2)
        return cls._sorted(pairs.reshape(-1).view("<i8"), both)._at(slice(2 * len(dropped), None))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        weights = [part.weights for part in parts if part.weights is not None]
        return cls._sorted(
            np.concatenate([part.words for part in parts]), np.hstack(weights) if weights else None
        )

    def within(self, rows: slice) -> Self:
        return self._at(slice(*np.searchsorted(self.words, [rows.start << 32, rows.stop << 32])))

    def _at(self, entries: slice | Array) -> Self:
        return type(self)(self.words[entries], None if self.weights is None else self.weights[entries])

    @classmethod
    def _sorted(cls, words: Array, weights: Array | None) -> Self:
        if weights is not None:
            return cls(words, weights)._at(words.argsort())
        words.sort()
        return cls(words, None)


def matrix_rows(entries: Entries, rows: slice) -> tuple[Array, Array, Array]:
    """The values, columns and starts of these rows, which hold all the entries."""
    words, weights = entries
    first = np.ones(len(words), bool)
    np.not_equal(words[1:], words[:-1], out=first[1:])
    starts = np.searchsorted(words, np.arange(rows.start, rows.stop + 1, dtype=np.int64) << 32)
    starts -= np.searchsorted(np.flatnonzero(~first), starts)
    columns = words.view("<i4")[::2][first]
    if weights is None:
        return np.ones(len(columns), np.float32), columns, starts.astype(np.int32)
    return np.maximum.reduceat(weights, np.flatnonzero(first)), columns, starts.astype(np.int32)


class Tally(NamedTuple):
    """How many edges were given, and how many of them the matrix leaves out, for either reason."""

    rows: int
    loops: int
    weightless: int

    @classmethod
    def of(cls, ends: Array, weights: Array | None) -> Self:
        loops = ends[0] == ends[1]
        weightless = 0 if weights is None else np.count_nonzero((weights == 0) & ~loops)
        return cls(len(loops), int(np.count_nonzero(loops)), int(weightless))
