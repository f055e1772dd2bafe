import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.graphs import planted
from whichnode.graph import blocks
from whichnode.graph.diffusion import Diffusion


@given(st.integers(1, 4), st.sampled_from([0, 0.1]), st.sampled_from([7, 2048]), st.sampled_from([1e-30, 1]))
def test_products_match_dense_ones_in_memory_and_on_disk(steps, restart, block_rows, memory_share):
    adjacency, rng = planted(40)[0].adjacency, np.random.default_rng(0)
    left, right, stay = rng.random((3, 40)) / 2
    rows = rng.standard_normal((40, 5), np.float32)
    dense = left[:, None] * adjacency.toarray() * right + np.diag(stay)
    expected = start = rows.copy()
    for _ in range(steps):
        expected = (1 - restart) * dense @ expected + restart * start
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_ROWS", block_rows)
        patch.setattr(blocks, "MEMORY_SHARE", memory_share)
        with blocks.workers_for(40) as workers:
            result = Diffusion(workers, adjacency, left, right, stay).run(rows, steps, restart)
    np.testing.assert_allclose(result, expected, atol=1e-5)
    np.testing.assert_array_equal(rows, start)
