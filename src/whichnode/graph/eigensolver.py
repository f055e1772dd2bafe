"""An operator's leading eigenvectors, by Chebyshev-filtered subspace iteration (Zhou and others, 2006)."""

import math
from typing import NamedTuple

import numpy as np

from whichnode.arrays import Array, Rows
from whichnode.graph.blocks import Turned
from whichnode.graph.diffusion import Diffusion
from whichnode.progress import track

GROWTH = 1000  # how far a filter may pull columns apart before float32 loses the weaker ones


class Pairs(NamedTuple):
    """Descending eigenvalues, their vectors, and for each the length of Mv − λv."""

    values: Array
    vectors: Rows
    errors: Array


def leading_pairs(
    operator: Diffusion,
    vectors: Rows,
    *,
    products: int,
    damped: tuple[float, float],
    wanted: int,
    tolerance: float = 0,
) -> Pairs:
    """Improve the vectors until the first `wanted` pairs are within the tolerance, or the products are spent.

    The eigenvalues lie from −1 to 1. The first filter damps those in the range `damped`, and later ones
    choose their own upper end.
    """
    floor, cut = damped
    for _ in track(range(products), "Finding eigenvectors, pass", total=0):
        steepness = math.acosh((2 - cut - floor) / (cut - floor))
        degree = min(products - 1, math.ceil(math.acosh(GROWTH) / steepness))
        vectors = operator.chebyshev(vectors, floor, cut, degree)
        values, rotation, errors = rayleigh_ritz(operator, vectors, precise=tolerance > 0)
        products -= degree + 1
        if products < 2 or errors[:wanted].max() < tolerance:
            break
        vectors = Turned(vectors, rotation).kept(operator.workers)
        cut = float(np.clip(min(values[-1], 1 - 1.1 * (1 - values[:wanted][-1])), 0.9 * floor, 1 - 1e-6))
    return Pairs(values, Turned(vectors, rotation), errors)


def rayleigh_ritz(operator: Diffusion, vectors: Rows, *, precise: bool = False) -> Pairs:
    """The best pairs within the vectors' span. In place of vectors it gives the rotation that leads to them.

    Their errors take double precision, and are infinite without it.
    """
    roughness = operator.times(vectors, -1, shift=-1)

    def products(block: slice) -> Array:
        piece = vectors[block].astype(float if precise else np.float32, copy=False)
        # It is small for the leading vectors, so it keeps their digits.
        rough = roughness(block).astype(piece.dtype, copy=False)
        return np.array([piece.T @ piece, piece.T @ rough, *([rough.T @ rough] if precise else [])], float)

    gram, energy, *power = operator.workers.sum(products)
    sizes, axes = np.linalg.eigh(gram)
    kept = sizes > (1e-13 if precise else 1e-6) * sizes[-1]
    whiten = axes[:, kept] / np.sqrt(sizes[kept])
    gaps, turn = np.linalg.eigh(whiten.T @ (energy + energy.T) / 2 @ whiten)
    rotation, errors = whiten @ turn, np.full(len(gaps), np.inf)
    if power:
        errors = np.sqrt(np.abs(((power[0] @ rotation) * rotation).sum(axis=0) - gaps**2))
    return Pairs(1 - gaps, rotation.astype(np.float32), errors)
