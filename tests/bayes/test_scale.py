import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from tests.graphs import planted
from whichnode import Learner
from whichnode.bayes.scale import KNEES, Scale, likeliest_scale

GRAPH, GROUPS = planted(600)
NOISE = np.random.default_rng(0).normal(size=600)


@pytest.mark.parametrize("power", [1, 1.7, 3, 4, 8])
def test_it_is_the_likeliest_by_the_plain_density(power):
    values = (4 + GROUPS + NOISE)[:90] ** power
    covariance = (GROUPS[:90, None] == GROUPS[:90]) + np.eye(90)

    def density(knee):
        scale = Scale.of(values, knee)
        scores, slopes = (
            scale.scores(values),
            (scale.scores(values * 1.00001) - scale.scores(values)) / values,
        )
        size = scores @ np.linalg.solve(covariance, scores) / 90
        bonus = 5 * (knee == np.inf)
        return multivariate_normal(cov=size * covariance).logpdf(scores) + np.log(slopes).sum() + bonus

    best = max([np.inf, *np.geomspace(values.max(), values.min(), KNEES)], key=density)
    assert likeliest_scale(values, lambda columns: np.linalg.solve(covariance, columns)).knee == best
    assert (best == np.inf) == (power < 2)


@pytest.mark.filterwarnings("error")
@given(st.lists(st.floats(-1e30, 1e30), min_size=1, max_size=12))
def test_any_quantities_give_finite_predictions(values):
    learner = Learner(GRAPH, task="regression")
    learner.tell(dict(enumerate(values)))
    prediction = learner.predict(range(20, 40))
    assert np.isfinite([prediction.labels, prediction.spread]).all()


@pytest.mark.parametrize("model", ["bayes", "sgc"])
@pytest.mark.parametrize("sigma", [1, 2])
def test_a_skewed_amount_is_predicted_positive_and_better_than_by_a_constant(sigma, model):
    truth, learner = np.exp(sigma * (GROUPS + 0.6 * NOISE)), Learner(GRAPH, model=model, task="regression")
    learner.tell(dict(enumerate(truth[:100])))
    prediction, truth = learner.predict(range(100, 600)), truth[100:]
    errors = np.abs(prediction.labels - truth)
    assert prediction.labels.min() > 0
    assert errors.mean() < np.abs(truth - np.median(truth)).mean()
    assert 0.85 < np.mean(errors < 1.645 * prediction.spread) < 0.95


def test_a_positive_amount_stays_positive_on_its_own_scale_too():
    assert Scale.of(np.array([2.0, 4, 6]), np.inf).values(np.array([-9.0, 0])).tolist() == [1, 4]
