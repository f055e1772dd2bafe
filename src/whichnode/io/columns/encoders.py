"""Encoders: each makes one group of features from some columns' values.

`fit` decides on the rows that it is given, and the encoder treats all later rows the same way.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, Protocol, Self

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse, sample_of
from whichnode.errors import InputError
from whichnode.fitted import storable
from whichnode.graph import Features
from whichnode.graph.leaks import Part
from whichnode.graph.scaling import Standard

Values = Mapping[str, Any]  # each column's `Reading.values`

WIDE = 32
MOST_CATEGORIES, MOST_WORDS = 2_000, 30_000
_FITTING_ROWS = 500_000


class Encoder(Protocol):
    @property
    def columns(self) -> list[str]: ...

    def __call__(self, values: Values) -> Features: ...


@storable
@dataclass(frozen=True)
class Measures:
    """Numbers and dates, standardised. A column with many gaps also gives one that marks them."""

    columns: list[str]
    scaler: Standard
    gaps: dict[str, float]

    @classmethod
    def fit(cls, values: Values) -> Self:
        size = len(next(iter(values.values())))
        gaps = {name: float(np.isnan(column).mean()) for name, column in values.items()}
        gaps = {name: share for name, share in gaps.items() if max(9.5 / size, 0.01) <= share < 1}
        columns = [name for name, column in values.items() if name in gaps or _varies(column)]
        rows = sample_of(size, _FITTING_ROWS)
        return cls(
            columns,
            Standard.fit(np.array([values[name][rows] for name in columns]).reshape(-1, len(rows)).T),
            gaps,
        )

    def __call__(self, values: Values) -> Features:
        standard = self.scaler(np.array([values[name] for name in self.columns]).T)
        marks = [np.isnan(values[name]) - share for name, share in self.gaps.items()]
        return Features(np.column_stack([standard, *marks]).astype(np.float32), scaled=True)


@storable
@dataclass(frozen=True)
class Wide:
    """Many columns of one scale stay one matrix: sparse counts, or a vector with these `means`."""

    columns: list[str]
    means: Array | None

    @classmethod
    def fit(cls, values: Values) -> Self:
        """With those of the columns that belong together, which may be none."""
        known = {name: column[~np.isnan(column)] for name, column in values.items()}
        known = {name: column for name, column in known.items() if len(column)}
        if len(known) < WIDE:
            return cls([], None)
        profiles = [
            (each.min(), each.max(), np.count_nonzero(each) / len(each), each.mean(), each.std())
            for each in known.values()
        ]
        low, high, density, means, spread = np.array(profiles).T
        counts = (low >= 0) & ((density < 0.9) | (high <= 10 * np.median(high)))
        if counts.sum() >= WIDE and density[counts].mean() < 0.5:
            return cls([*compress(known, counts)], None)
        vector = spread <= 10 * np.median(spread)
        if vector.sum() >= 2 * WIDE and np.quantile(spread, 0.25) >= np.median(spread) / 10:
            return cls([*compress(known, vector)], means[vector])
        return cls([], None)

    def __call__(self, values: Values) -> Features:
        columns = [values[name] for name in self.columns]
        if self.means is not None:
            return Features(_filled(np.array(columns, np.float32).T, self.means))
        rows = [np.flatnonzero(column > 0) for column in columns]  # a gap among counts is a zero
        counts = np.concatenate(
            [column[at] for column, at in zip(columns, rows, strict=True)], dtype=np.float32
        )
        starts = np.cumsum([0, *map(len, rows)])
        return Features(
            sp.csc_array((counts, np.concatenate(rows), starts), (len(columns[0]), len(columns))).tocsr()
        )


@storable
@dataclass(frozen=True)
class Indicators:
    """One for each of a column's commonest categories."""

    keys: dict[str, list[str]]

    @property
    def columns(self) -> list[str]:
        return list(self.keys)

    @classmethod
    def fit(cls, values: Values) -> Self:
        kept = {}
        for name, (_, keys) in values.items():
            keys = sorted({*keys} - {""})
            counts = cls({name: keys})(values).matrix.sum(axis=0)
            kept[name] = _commonest(keys, counts, MOST_CATEGORIES, least=1 + (len(keys) > 50))
        return cls(kept)

    def __call__(self, values: Values) -> Features:
        parts = [
            _placing(values[name].keys, places)[values[name].rows] for name, places in self._places.items()
        ]
        return Features(sp.hstack(parts, format="csr"), scaled=True)

    @cached_property
    def _places(self) -> dict[str, dict[str, int]]:
        return {name: _numbered(keys) for name, keys in self.keys.items()}


@storable
@dataclass(frozen=True)
class Words:
    """How often a row's texts have each of the commonest terms. A term in one row only links nothing."""

    columns: list[str]
    terms: list[str]

    @classmethod
    def fit(cls, values: Values) -> Self:
        terms = sorted({term for prose in values.values() for term in prose.counts.keys})
        spread = np.bincount(cls(list(values), terms)(values).matrix.indices, minlength=len(terms))
        return cls(list(values), _commonest(terms, spread, MOST_WORDS, least=1 + ((spread > 1).sum() >= 50)))

    def __call__(self, values: Values) -> Features:
        first, *rest = (_picked(values[name].counts, self._places) for name in self.columns)
        return Features(sp.csr_array(sum(rest, first)).sorted_indices())

    @cached_property
    def _places(self) -> dict[str, int]:
        return _numbered(self.terms)


@storable
@dataclass(frozen=True)
class Vector:
    """A column of lists or a feature matrix, as it is but for its gaps and the columns that are not `kept`.

    Attributes:
        kept: Keys of its columns; or, if they have none, their numbers among `width`.
    """

    columns: list[str]
    kept: list[Any]
    width: int
    means: Array | None

    @classmethod
    def fit(cls, name: str, part: Part, stays: Array | None) -> Self:
        matrix, means = part.matrix, None
        stays = np.ones(matrix.shape[1], bool) if stays is None else stays
        if sp.issparse(matrix):  # later work follows the width, so mostly empty columns go
            used = np.bincount(matrix.indices, minlength=len(stays)) > 0
            stays = stays & used if 2 * used.sum() < len(used) else stays
        else:
            known = ~np.isnan(matrix)
            means = (matrix.sum(axis=0, where=known, dtype=float) / np.maximum(known.sum(axis=0), 1))[stays]
        kept = np.flatnonzero(stays).tolist()
        return cls([name], kept if part.keys is None else [part.keys[at] for at in kept], len(stays), means)

    def __call__(self, values: Values) -> Features:
        part = values[self.columns[0]]
        if part.keys is None and part.matrix.shape[1] not in (0, self.width):
            raise InputError(
                f"{self.columns[0]!r} must have {self.width:,} numbers in each row, as it had before."
            )
        matrix = part.matrix
        if part.keys is not None:
            matrix = _picked(part, _numbered(self.kept)).sorted_indices()
        elif not matrix.shape[1]:
            matrix = np.full((matrix.shape[0], len(self.kept)), np.nan, np.float32)
        elif len(self.kept) < self.width:
            matrix = matrix[:, self.kept]
        if not sp.issparse(matrix):
            return Features(_filled(matrix, 0 if self.means is None else self.means))
        return Features(
            sp.csr_array((np.nan_to_num(matrix.data), matrix.indices, matrix.indptr), matrix.shape)
        )


def _varies(column: Array) -> bool:
    return bool(np.fmin.reduce(column) < np.fmax.reduce(column))


def _filled(matrix: Array, means: Any) -> Array:
    gaps = np.isnan(matrix)
    return np.ascontiguousarray(np.where(gaps, means, matrix) if gaps.any() else matrix, np.float32)


def _commonest(keys: Sequence[str], counts: Array, most: int, least: int) -> list[str]:
    return [keys[at] for at in np.sort(np.argsort(-counts, kind="stable")[:most]) if counts[at] >= least]


def _numbered(keys: Sequence[Any]) -> dict[Any, int]:
    return dict(zip(keys, range(len(keys)), strict=True))


def _placing(keys: Sequence[Any], places: Mapping[Any, int]) -> Sparse:
    """For each key a row, with a one at its place. An unknown key has none."""
    found = np.array([places.get(key, -1) for key in keys], np.int32)
    known, starts = found[found >= 0], np.append(0, np.cumsum(found >= 0)).astype(np.int32)
    return sp.csr_array((np.ones(len(known), np.float32), known, starts), (len(keys), len(places)))


def _picked(part: Part, places: Mapping[Any, int]) -> Sparse:
    return sp.csr_array(part.matrix @ _placing(part.keys or [], places))
