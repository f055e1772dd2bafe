import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from whichnode.arrays import softmax
from whichnode.bayes import calibration
from whichnode.bayes.evidence import likeliest_weights
from whichnode.bayes.posterior import Posterior


@given(st.integers(0, 1000))
def test_the_weights_match_a_general_optimiser(seed):
    rng = np.random.default_rng(seed)
    parts = [rng.normal(size=(30, width)) / width**0.5 for width in (2, 5, 40)]
    kernels = np.array([*(part @ part.T for part in parts), np.eye(30)], np.float32)
    targets = parts[1] @ rng.normal(size=(5, 3)) + 0.7 * rng.normal(size=(30, 3))
    centre, covariance = np.log([0.5, 0.2, 0.3, 0.6]), np.eye(4) + 0.3

    def surprise(logs):
        kernel = np.tensordot(np.exp(logs), kernels, 1)
        fit = 30 * np.log(np.vdot(targets, np.linalg.solve(kernel, targets))) + np.linalg.slogdet(kernel)[1]
        return 3 / 2 * fit + (logs - centre) @ np.linalg.solve(covariance, logs - centre) / 2

    found = np.log(likeliest_weights(kernels, targets, 3, (centre, covariance), steps=40))
    assert surprise(found) < minimize(surprise, centre).fun + 0.01


def forecasts(rows, targets, noise, count):
    posterior = Posterior(rows, noise)
    residuals, noises = posterior.residuals(targets)[-count:], np.full(count, noise)
    return targets[-count:] - calibration.forecast_errors(posterior, rows[-count:], residuals, noises)


@given(st.integers(1, 12), st.integers(0, 12), st.integers(1, 8))
def test_forecasts_match_a_fresh_fit_before_each_label(count, earlier, width):
    rng = np.random.default_rng(0)
    rows, targets = rng.normal(size=(earlier + count, width)), rng.normal(size=(earlier + count, 2))
    expected = [
        rows[k] @ np.linalg.solve(rows[:k].T @ rows[:k] + 0.6 * np.eye(width), rows[:k].T @ targets[:k])
        for k in range(earlier, earlier + count)
    ]
    np.testing.assert_allclose(forecasts(rows, targets, 0.6, count), expected, atol=1e-8)


def test_confidence_follows_how_predictable_the_labels_are():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(3400, 6))
    for clarity in (0, 1, 4):
        answers = np.array([rng.choice(3, p=chances) for chances in softmax(clarity * rows[:, :3])])
        seen, targets = rows[:400], np.eye(3)[answers[:400]] - 1 / 3
        scores = rows[400:] @ np.linalg.lstsq(seen, targets)[0]
        scores = calibration.balanced(scores, np.bincount(answers[:400]))
        sharpness = calibration.fitted_sharpness(forecasts(seen, targets, 1.0, 360), answers[40:400])
        odds = calibration.probabilities(scores, sharpness)
        assert abs(odds.max(axis=1).mean() - np.mean(odds.argmax(axis=1) == answers[400:])) < 0.06


def test_balance_breaks_a_tie_for_the_rarer_class_and_leaves_equal_classes_alone():
    tied = np.zeros((1, 2))
    assert calibration.balanced(tied, np.array([30, 3])).argmax() == 1
    np.testing.assert_array_equal(calibration.balanced(tied, np.array([5, 5])), tied)


def test_many_labels_are_taken_in_blocks_to_the_same_effect():
    rng = np.random.default_rng(0)
    rows, targets, noise = (
        rng.normal(size=(9000, 5)),
        rng.normal(size=(9000, 2)),
        rng.uniform(1, 9, (9000, 1)),
    )
    mean = np.linalg.solve(rows.T @ (rows / noise) + np.eye(5), rows.T @ (targets / noise))
    np.testing.assert_allclose(
        Posterior(rows, noise[:, 0]).residuals(targets), targets - rows @ mean, atol=1e-8
    )
