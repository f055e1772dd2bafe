"""Any feature matrix, reduced to a few dense columns in which angles mean similarity."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Matrix, unit_rows
from whichnode.graph.blocks import Workshop
from whichnode.graph.operators import scaled

WIDTH = 128
FEW_COLUMNS = 32
WAVES = 48
RARITY_POWER = 1.6


def embed(shop: Workshop, features: Matrix, sample: Array, rng: np.random.Generator, ready: bool) -> Array:
    """Unit rows of at most WIDTH centred columns. All statistics come from the sampled rows."""
    prepare = _preparation(features[sample], rng, ready)
    rows = prepare(features[sample])
    centre = np.asarray(rows.mean(axis=0, dtype=np.float64), np.float32)
    axes = _principal_axes(rows, centre, rng) if rows.shape[1] > WIDTH else None

    def reduce(block: slice) -> Array:
        rows = prepare(features[block])
        offsets = _dense(rows) - centre if axes is None else rows @ axes - centre @ axes
        return unit_rows(offsets)

    return shop.fill(shop.empty(min(rows.shape[1], WIDTH)), reduce)


def _principal_axes(rows: Matrix, centre: Array, rng: np.random.Generator) -> Array:
    """The WIDTH leading directions by subspace iteration, without ever centring a sparse matrix."""
    axes = rng.standard_normal((rows.shape[1], min(WIDTH + 32, rows.shape[1])), np.float32)
    for _ in range(5):
        scores = rows @ axes - centre @ axes
        axes = rows.T @ scores
        energy, rotation = np.linalg.eigh(axes.T.astype(float) @ axes)
        kept = energy > 1e-12 * energy[-1]
        axes = axes @ (rotation * np.where(kept, energy, np.inf) ** -0.5).astype(np.float32)
    return np.ascontiguousarray(axes[:, : -WIDTH - 1 : -1])


def _preparation(sample: Matrix, rng: np.random.Generator, ready: bool) -> Callable[[Matrix], Matrix]:
    """The scaling that suits these values, whether they are stored dense or sparse."""
    n_rows, width = sample.shape
    if width <= FEW_COLUMNS:
        standardise = _dense if ready else _standardiser(_dense(sample))
        return _with_waves(standardise, _dense(sample), rng)
    if ready:
        return lambda rows: rows
    used = np.asarray((sample != 0).sum(axis=0))
    if used.sum() < 0.5 * n_rows * width:
        values = sample.data if sp.issparse(sample) else sample
        counts = (values == values.round()).all()  # anything else has been weighted already
        rarity = (1 + np.log((1 + n_rows) / (1 + used), dtype=np.float32)) ** (RARITY_POWER if counts else 0)
        return lambda rows: _tf_idf(rows, rarity)
    spread = _dense(sample).std(axis=0)
    spread = spread[spread > 0]
    in_one_unit = not len(spread) or spread.max() < 10 * np.quantile(spread, 0.1)
    return _dense if in_one_unit else _standardiser(_dense(sample))


def _dense(rows: Matrix) -> Array:
    return np.asarray(rows.toarray() if sp.issparse(rows) else rows)


def _tf_idf(rows: Matrix, rarity: Array) -> Matrix:
    rows = sp.csr_array(rows, copy=True)
    rows.data = np.sign(rows.data) * np.sqrt(np.abs(rows.data)) * rarity[rows.indices]
    lengths = np.sqrt((rows * rows).sum(axis=1))
    return scaled(rows, 1 / np.maximum(lengths, 1e-30), np.broadcast_to(np.float32(1), rows.shape[1]))


def _standardiser(sample: Array) -> Callable[[Matrix], Array]:
    """Columns in units of their own spread, with outliers drawn in."""
    centre, spread = sample.mean(axis=0, dtype=float), sample.std(axis=0, dtype=float)
    spread[spread == 0] = np.inf
    return lambda rows: np.arcsinh((_dense(rows) - centre) / spread).astype(np.float32)


def _with_waves(
    scale: Callable[[Matrix], Array], sample: Array, rng: np.random.Generator
) -> Callable[[Matrix], Array]:
    """Add random Fourier features, since few columns give few angles and only straight boundaries."""
    size = float(np.sqrt(scale(sample).var(axis=0).sum())) or 1.0
    frequencies = rng.standard_normal((sample.shape[1], WAVES), np.float32) * np.geomspace(
        0.5, 3, WAVES, dtype="f"
    )

    def lift(rows: Matrix) -> Array:
        rows = scale(rows) / size
        phases = rows @ frequencies
        return np.hstack([0.5 * rows, np.cos(phases) / WAVES**0.5, np.sin(phases) / WAVES**0.5])

    return lift
