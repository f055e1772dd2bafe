import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import load_digits

from whichnode.fitted import flattened, restored
from whichnode.graph.axes import principal_axes
from whichnode.graph.scaling import AsGiven, Counts, Standard, scaler_for

RNG = np.random.default_rng(0)


@given(
    arrays(
        float, st.tuples(st.integers(1, 40), st.just(3)), elements=st.floats(-1e300, 1e300) | st.just(np.nan)
    )
)
def test_any_numbers_become_bounded_ones_in_the_same_order(columns):
    scaled = Standard.fit(columns)(columns)
    assert np.abs(scaled).max() <= 5 and not scaled[np.isnan(columns)].any()
    for before, after in zip(columns.T, scaled.T, strict=True):
        assert (np.diff(after[np.argsort(before)][: np.isfinite(before).sum()]) >= -1e-6).all()


def test_a_long_tail_is_drawn_in_and_other_columns_are_standardised():
    columns = np.column_stack([RNG.normal(7, 3, 2000), RNG.lognormal(0, 3, 2000)])
    scaled = Standard.fit(columns)(columns)
    np.testing.assert_allclose(
        scaled[:, 0], (columns[:, 0] - columns[:, 0].mean()) / columns[:, 0].std(), atol=1e-5
    )
    assert np.ptp(np.quantile(scaled[:, 1], [0.25, 0.75])) > 0.6


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        (RNG.normal(size=(50, 5)), Standard),
        (RNG.normal(size=(50, 40)), AsGiven),
        (RNG.normal(size=(50, 40)) * np.logspace(0, 4, 40), Standard),
        (load_digits().data, AsGiven),
        (RNG.poisson(0.1, (50, 40)).astype("f"), Counts),
    ],
)
def test_the_values_choose_the_scaler_and_it_can_be_stored(sample, expected):
    scaler, stored = scaler_for(sp.csr_array(sample)), {}
    again = restored(flattened(scaler, stored), stored)
    assert type(scaler) is type(again) is type(scaler_for(sample)) is expected
    assert abs(again(sample) - scaler(sample)).max() == 0


def test_principal_axes_match_a_dense_svd():
    rows = sp.csr_array((RNG.random((300, 80)) < np.geomspace(0.5, 0.005, 80)).astype(np.float32))
    centre = rows.mean(axis=0)
    exact = np.linalg.svd(rows.toarray() - centre)[2][:4]
    assert np.abs(np.diag(exact @ principal_axes(rows, 4, centre))).min() > 0.99
