"""The posterior and the picks of docs/method.md, worked out densely with that page's constants."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import softmax

from tests.graphs import planted
from tests.strategies.rounds import dense_hat, round_of
from whichnode import Graph
from whichnode.bayes.lookahead import LookAhead
from whichnode.models.bayes import fit as fitting
from whichnode.strategies import doctor_plus
from whichnode.views import default_basis

N = 150
_BASE, TRUTH = planted(N)
GRAPH = Graph(_BASE.adjacency, _BASE.features + np.random.default_rng(0).normal(0, 2, (N, 8)))
SEEN = np.array([*range(9), *range(9, 27, 3), 10, 13])  # 9, 5 and 3 answers a class
ANSWERS = {node: TRUTH[node] for node in SEEN}
ALL, ONE_HOT = np.arange(N), np.eye(3)[TRUTH[SEEN]] - 1 / 3
KERNELS = default_basis(GRAPH).kernels(ALL).astype(float)
FIT = round_of(GRAPH, ANSWERS).default_fit()


def covariance(fit, known):
    """Of all nodes' scores, once these are labelled."""
    prior = fit.rows(ALL).astype(float) @ fit.rows(ALL).T
    return prior - prior[:, known] @ np.linalg.solve(observed(fit, known), prior[known])


def observed(fit, known):
    return fit.rows(known).astype(float) @ fit.rows(known).T + fit.noise * np.eye(len(known))


def mean(fit, known, targets):
    return fit.rows(ALL) @ fit.rows(known).T @ np.linalg.solve(observed(fit, known), targets)


def balanced(scores):
    counts = np.bincount(TRUTH[SEEN])
    return (scores + 1 / 3) * (counts.mean() / counts) ** 0.25 - 1 / 3


def doubt(sharpness):
    ordered = np.sort(softmax(sharpness * balanced(FIT.scores(ALL)), axis=1))
    return (1 - ordered[:, -1] + ordered[:, -2]) ** 1.3


def test_the_weights_are_the_likeliest_under_their_prior():
    (centre, spread), kernels = default_basis(GRAPH).prior, KERNELS[:, SEEN[:14, None], SEEN[:14]]

    def surprise(logs):
        kernel, targets = np.tensordot(np.exp(logs), kernels, 1), ONE_HOT[:14]
        misfit = (
            14 * np.log(np.vdot(targets, np.linalg.solve(kernel, targets))) + np.linalg.slogdet(kernel)[1]
        )
        return (misfit + (logs - centre) @ np.linalg.solve(spread, logs - centre)) / 2

    weights = np.exp(minimize(surprise, centre).x)
    weights /= weights[:-2].sum()
    assert_allclose(FIT.rows(ALL) @ FIT.rows(ALL).T, np.tensordot(weights[:-1], KERNELS[:-1], 1), atol=0.005)
    assert FIT.noise == pytest.approx(weights[-1], rel=0.01)


def test_the_weights_are_fitted_again_after_each_quarter_and_to_300_labels_at_most(monkeypatch):
    graph, truth = planted(500, features=0)
    sizes, real = [], fitting.likeliest_weights
    monkeypatch.setattr(
        fitting, "likeliest_weights", lambda *given: sizes.append(len(given[1])) or real(*given)
    )
    for count in [*range(30), 500]:
        round_of(graph, dict(enumerate(truth[:count]))).default_fit()
    assert sizes[:7] == [8, 11, 14, 18, 23, 29, 300]


def test_scores_are_the_posterior_mean_and_the_residuals_nearby():
    fitted, together = mean(FIT, SEEN, ONE_HOT), GRAPH.components[:, None] == GRAPH.components[SEEN]
    links = (dense_hat(GRAPH) * (1 - np.eye(N)))[:, SEEN]
    passed = (links + together / (together.sum(axis=1, keepdims=True) + 0.5)) @ (ONE_HOT - fitted[SEEN])
    assert_allclose(FIT.scores(ALL), fitted + FIT.reliance["edges"] * passed, atol=1e-4)


def test_probabilities_are_as_sharp_as_the_forecasts_bear_out():
    def chances(scores, sharpness):
        scores = balanced(scores)
        return softmax(sharpness * scores / (np.linalg.norm(scores, axis=1)[:, None] + 0.2) ** 0.4, axis=1)

    order = FIT.labels.history
    nodes, steps = SEEN[order], range(1, len(order))
    forecasts = np.array([mean(FIT, nodes[:at], ONE_HOT[order[:at]])[nodes[at]] for at in steps])
    offsets = np.linspace(-2.5, 2.5, 201)
    grid = (1.7 + 2.6 * np.log(3)) * np.exp(offsets)
    right = np.array([chances(forecasts, each)[np.arange(len(steps)), TRUTH[nodes[1:]]] for each in grid])
    belief = softmax(np.log(right).sum(axis=1) - (offsets / 0.5) ** 2 / 2)
    assert_allclose(
        FIT.probabilities(ALL), chances(FIT.scores(ALL), np.exp(belief @ np.log(grid))), atol=2e-3
    )


def test_an_amount_has_the_spread_of_the_posterior_at_its_likeliest_size():
    amounts = GRAPH.features[SEEN, 0].astype(float)
    fit = round_of(GRAPH, dict(zip(SEEN, amounts, strict=True)), regression=True).default_fit()
    targets = (amounts - amounts.mean()) / amounts.std()
    size = (1 + targets @ np.linalg.solve(observed(fit, SEEN), targets)) / len(SEEN)
    middle, spread = fit.moments(ALL)
    assert_allclose(middle, amounts.mean() + amounts.std() * fit.scores(ALL)[:, 0], atol=1e-4)
    assert_allclose(
        spread**2, amounts.var() * size * (fit.noise + covariance(fit, SEEN).diagonal()), rtol=1e-3
    )


@pytest.mark.parametrize("pending", [[], [40, 41, 42, 43, 44, 45]])
@pytest.mark.parametrize("size", [3, 25])
def test_each_pick_has_the_largest_expected_change_where_predictions_could_flip(size, pending, monkeypatch):
    monkeypatch.setattr(doctor_plus, "PROBES", 1e30)  # every node stands for itself
    known = [*SEEN, *pending]
    weights = doubt(8 * (len(SEEN) + 1) / (len(known) + 1 + size)) * ~np.isin(ALL, known)
    for pick in doctor_plus.DoctorPlus().select(round_of(GRAPH, ANSWERS).after(np.array(pending, int)), size):
        left = covariance(FIT, np.array(known))
        scores = weights * (weights @ left**2) / (FIT.noise + left.diagonal())
        assert scores[pick] == pytest.approx(np.delete(scores, known).max(), rel=1e-3)
        known.append(pick)


def test_candidates_are_drawn_by_doubt_and_the_probes_stand_for_the_whole_sum(monkeypatch):
    drawn, round = [], replace(round_of(GRAPH, ANSWERS), default_fit=lambda: FIT)
    monkeypatch.setattr(doctor_plus, "SHORTLIST", 1)
    monkeypatch.setattr(doctor_plus, "PROBES", 30)
    monkeypatch.setattr(doctor_plus, "LookAhead", lambda *given: drawn.append(given[2]) or LookAhead(*given))
    picks = [doctor_plus.DoctorPlus().select(round, 1)[0] for _ in range(300)]
    weights, rows = doubt(8 * 18 / 19) * ~np.isin(ALL, SEEN), FIT.rows(ALL)
    assert weights[picks].mean() == pytest.approx(np.average(weights, weights=weights**2), abs=0.04)
    whole, probes = rows.T * weights @ rows, np.vstack(drawn)
    assert np.linalg.norm(probes.T @ probes / 300 - whole) < 0.1 * np.linalg.norm(whole)
