import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial import Chebyshev

from tests.graphs import planted
from whichnode.graph import blocks, executors
from whichnode.graph.diffusion import Diffusion

ADJACENCY, RNG = planted(40)[0].adjacency, np.random.default_rng(0)
LEFT, RIGHT, STAY = RNG.random((3, 40)) / 2
ROWS = RNG.standard_normal((40, 37), np.float32)
KINDS = {"scipy": (np.inf, np.float32, 1e-5), "compiled": (0, np.float32, 1e-5), "bytes": (0, np.int8, 0.02)}


def check(kind, stays, work, expected, block_rows=7, memory_share=1):
    large, dtype, tolerance = KINDS[kind]
    matrix = LEFT[:, None] * ADJACENCY.toarray() * RIGHT + np.diag(STAY * stays)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_ROWS", block_rows)
        patch.setattr(blocks, "LARGE", large)
        patch.setattr(executors, "MEMORY_SHARE", memory_share)
        with blocks.workers_for(40) as workers:
            rows = workers.rows(37, ROWS.__getitem__, dtype)
            before = rows[:].copy()
            result = work(Diffusion(workers, ADJACENCY, LEFT, RIGHT, STAY if stays else None), rows)[:]
    wanted = expected(matrix)
    np.testing.assert_allclose(result, wanted, atol=tolerance * np.abs(wanted).max())
    np.testing.assert_array_equal(rows[:], before)  # or a task could not run twice


@pytest.mark.parametrize("kind", KINDS)
@given(st.integers(1, 4), st.sampled_from([0, 0.1]), st.booleans(), st.sampled_from([7, 2048]), st.booleans())
def test_products_match_dense_ones_in_memory_and_on_disk(kind, steps, restart, stays, block_rows, fits):
    def expected(matrix):
        rows = ROWS
        for _ in range(steps):
            rows = (1 - restart) * matrix @ rows + restart * ROWS
        return rows

    check(kind, stays, lambda each, rows: each.run(rows, steps, restart), expected, block_rows, fits or 1e-30)


@pytest.mark.parametrize("kind", KINDS)
@given(st.integers(1, 4), st.sampled_from([-0.2, 0.3]), st.booleans())
def test_the_filter_is_a_chebyshev_polynomial(kind, degree, cut, stays):
    def expected(matrix):
        terms = enumerate(Chebyshev.basis(degree, [-0.8, cut]).convert(kind=np.polynomial.Polynomial).coef)
        return sum(factor * np.linalg.matrix_power(matrix, power) for power, factor in terms) @ ROWS

    check(kind, stays, lambda each, rows: each.chebyshev(rows, -0.8, cut, degree), expected)


@given(st.integers(1, 70), st.integers(0, 9))
def test_packed_rows_are_off_by_half_a_step_whatever_their_size(width, seed):
    rng = np.random.default_rng(seed)
    rows = (rng.normal(size=(30, width)) * 10.0 ** rng.integers(-25, 25, (30, 1))).astype(np.float32)
    rows[3] = 0
    with blocks.workers_for(30, entries=blocks.LARGE) as workers:
        packed = workers.rows(width, rows.__getitem__)
    some = rng.permutation(30)
    assert packed.codes.dtype == np.int8
    assert (abs(packed[some] - rows[some]) <= 0.501 / 127 * abs(rows[some]).max(axis=1, keepdims=True)).all()
