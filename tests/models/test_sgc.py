import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from sklearn.linear_model import LogisticRegression, Ridge

from tests.graphs import awkward, planted
from tests.strategies.rounds import dense_hat
from whichnode import Graph, Learner
from whichnode.bayes.logistic import fit_sigmoids
from whichnode.models import Labels
from whichnode.models.features import Smoothed, dense, embedding, inputs
from whichnode.models.sgc import INTERCEPT, SGC

BASE, TRUTH = planted()
EVERYONE = np.arange(120)
_rng = np.random.default_rng(0)
FEATURES = {
    "wide and sparse": sp.csr_array(_rng.poisson(0.05, (120, 300))),
    "wide and dense": _rng.normal(size=(120, 50)),
    "narrow": BASE.features,
    "none": None,
}


@pytest.fixture(params=FEATURES)
def graph(request):
    return Graph(BASE.adjacency, FEATURES[request.param])


def smoothed(graph):
    return dense_hat(graph) @ dense_hat(graph) @ dense(inputs(graph))


def centred_with_intercept(graph):
    return np.column_stack([smoothed(graph) - smoothed(graph).mean(axis=0), np.full(120, INTERCEPT)])


def test_smoothed_rows_and_distances_match_dense_products(graph):
    assert_allclose(Smoothed(graph).rows(np.array([7, 3, 7])), smoothed(graph)[[7, 3, 7]], atol=1e-6)
    assert_allclose(pdist(embedding(graph)), pdist(smoothed(graph)), atol=5e-3)  # a float32 randomised SVD


@pytest.mark.parametrize("weights", [None, np.linspace(0.1, 1, 30)])
def test_it_is_logistic_regression_on_them(graph, weights):
    rows, labels = centred_with_intercept(graph), Labels(EVERYONE[:30], TRUTH[:30], 3, weights=weights)
    slow = LogisticRegression(C=30, fit_intercept=False, tol=1e-8).fit(rows[:30], TRUTH[:30], weights)
    assert_allclose(SGC().fit(graph, labels, 0).probabilities(EVERYONE), slow.predict_proba(rows), atol=1e-3)


def test_regression_is_ridge_regression(graph):
    rows, values = centred_with_intercept(graph), 100 + 5.0 * TRUTH[:30]
    mean, spread = SGC().regress(graph, Labels(EVERYONE[:30], values, 0, "regression"), 0).moments(EVERYONE)
    slow = Ridge(1 / 30, fit_intercept=False).fit(rows[:30], values - values.mean())
    assert_allclose(mean, values.mean() + slow.predict(rows), atol=1e-3)
    assert (np.abs(mean - 100 - 5 * TRUTH) < 2 * spread).mean() > 0.85


@pytest.mark.parametrize("shape", [(5, 20), (40, 3)])
def test_binary_fits_match_scikit_learn(shape):
    rows, targets = np.random.default_rng(0).normal(size=shape), np.arange(shape[0]) % 2
    slow = LogisticRegression(fit_intercept=False, tol=1e-8).fit(rows, targets)
    assert_allclose(fit_sigmoids(rows, targets[:, None]), slow.coef_.T, atol=1e-4)


def test_the_storage_and_the_units_of_features_do_not_matter():
    for x in FEATURES["wide and sparse"].toarray(), BASE.features:
        assert_allclose(
            dense(inputs(Graph(BASE.adjacency, x))), dense(inputs(Graph(BASE.adjacency, sp.csr_array(x))))
        )
    assert_allclose(
        inputs(Graph(BASE.adjacency, 2000 + BASE.features * np.arange(1, 9))), inputs(BASE), atol=1e-3
    )


def test_columns_that_are_already_scaled_keep_their_proportions():
    x = BASE.features * np.arange(1, 9)
    assert np.ptp(inputs(Graph(BASE.adjacency, x, scaled=True)).std(axis=0) / x.std(axis=0)) < 1e-6


@pytest.mark.parametrize("name", awkward())
def test_regression_on_awkward_graphs(name):
    learner = Learner(awkward()[name], "doctor", task="regression")
    for value in 3.0, 3.0, 8.0:
        learner.tell(dict.fromkeys(learner.ask(1), value))
        prediction = learner.predict()
        assert np.isfinite([prediction.labels, prediction.spread]).all()
