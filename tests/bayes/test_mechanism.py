"""The posterior and its look-ahead, against explicit inverses."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from whichnode.bayes.lookahead import LookAhead, greedy_batch
from whichnode.bayes.posterior import Posterior


def covariance(rows, noise):
    return np.linalg.inv(np.eye(rows.shape[1]) + (rows.T / noise) @ rows)


@given(st.integers(0, 90), st.integers(1, 80), st.integers(0, 1000))
def test_the_posterior_matches_a_fresh_inverse(count, width, seed):
    rng = np.random.default_rng(seed)
    rows, others = rng.normal(size=(count, width)), rng.normal(size=(5, width))
    noise, targets = rng.uniform(0.1, 3, count), rng.normal(size=(count, 3))
    posterior, exact = Posterior(rows, noise), covariance(rows, noise)
    assert_allclose(posterior.times(others), others @ exact, atol=1e-8)
    assert_allclose(posterior.variance(others), np.diag(others @ exact @ others.T), atol=1e-8)
    assert_allclose(posterior.mean(targets), exact @ (rows.T / noise) @ targets, atol=1e-7)


@given(st.integers(0, 20), st.integers(1, 12), st.integers(0, 1000))
def test_rank_one_updates_match_a_fresh_inverse(count, width, seed):
    rng = np.random.default_rng(seed)
    rows, candidates, probes = (rng.normal(size=(size, width)) for size in (count, 9, 4))
    noise, own = rng.uniform(0.1, 3, count), rng.uniform(0.1, 3, 9)
    ahead = LookAhead(Posterior(rows, noise), candidates, probes, own)
    for pick in rng.permutation(9)[:5]:
        ahead.observe(pick)
        rows, noise = np.vstack([rows, candidates[pick]]), np.append(noise, own[pick])
        moves = candidates @ covariance(rows, noise)
        assert_allclose(ahead.reach, ((moves @ probes.T) ** 2).sum(axis=1), atol=1e-8)
        assert_allclose(ahead.spread, own + (moves * candidates).sum(axis=1), atol=1e-8)


@given(st.integers(0, 30), st.integers(1, 20), st.integers(0, 1000))
def test_further_rows_match_a_fresh_inverse(count, width, seed):
    rng = np.random.default_rng(seed)
    rows, further, others = (rng.normal(size=(size, width)) for size in (count, 7, 5))
    exact = covariance(np.vstack([rows, further]), np.repeat([0.5, 2.0], [count, 7]))
    assert_allclose(Posterior(rows, 0.5).after(further, 2.0).times(others), others @ exact, atol=1e-8)


def test_many_rows_lose_nothing_that_matters_to_single_precision():
    rng = np.random.default_rng(0)
    rows, others = (
        np.float32((1 + rng.normal(size=(n, 60))) * np.geomspace(1, 1e-4, 60)) for n in (20_000, 50)
    )
    targets = rng.normal(size=(20_000, 2)) + rows[:, :2]
    single, double = Posterior(rows, 0.05), Posterior(rows.astype(float), 0.05)
    assert_allclose(others @ single.mean(targets), others @ double.mean(targets), atol=1e-3)
    assert_allclose(single.residuals(targets), double.residuals(targets), atol=1e-3)


def test_a_greedy_batch_passes_over_copies_of_its_picks_and_of_pending_nodes():
    candidates = np.array([[3, 0, 0], [3, 0, 0], [0, 2, 0], [0, 2, 0], [0, 0, 1.0]])
    ahead = LookAhead(Posterior(np.empty((0, 3)), 1.0), candidates, np.eye(3), 1.0)
    assert greedy_batch(lambda: ahead.reach / ahead.spread, ahead.observe, 2, taken=1).tolist() == [2, 4]
