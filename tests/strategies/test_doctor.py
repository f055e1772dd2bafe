"""The paper's equations and theorems, in its own variables, with dense matrices."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import multivariate_normal

from tests.graphs import planted
from tests.strategies.rounds import dense_hat, random_probabilities, round_of
from whichnode.bayes.laplace import LaplaceLookAhead, most_probable
from whichnode.models.features import Smoothed, inputs
from whichnode.strategies.doctor import Doctor
from whichnode.strategies.model_change import ModelChange
from whichnode.strategies.vopt import VOpt

N, M, SHIFT = 40, 12, 0.05
GRAPH = planted(N, seed=1)[0]
LAPLACIAN = np.eye(N) - dense_hat(GRAPH)
VALUES, VECTORS = np.linalg.eigh(LAPLACIAN)
V, PRIOR = VECTORS[:, :M], np.diag(VALUES[:M] + SHIFT)
OPTIONS = {"eigenvectors": M, "shift": SHIFT, "components": "smallest"}
SEEN, OPEN = np.arange(9), np.arange(9, N)


def answers(classes):
    return {node: node % classes for node in SEEN}


def newton_step(alpha, nodes, targets):
    """One step on ½αᵀΛα + Σ cross-entropy, which is Eq. 8."""
    p = expit(V[nodes] @ alpha)
    hessian = PRIOR + V[nodes].T * (p * (1 - p)) @ V[nodes]
    return -np.linalg.solve(hessian, PRIOR @ alpha + V[nodes].T @ (p - targets))


def solved(nodes, targets):
    alpha = np.zeros(M)
    for _ in range(25):
        alpha = alpha + newton_step(alpha, nodes, targets)
    return alpha


def expected_changes(classes, look_ahead):
    """Eq. 7, where `look_ahead(α, nodes, targets)` is one binary model's move."""
    models = [1] if classes == 2 else range(classes)
    alphas = {model: solved(SEEN, SEEN % classes == model) for model in models}
    for node in OPEN:
        chances = np.array([expit(V[node] @ alphas[model]) for model in models])
        chances = np.append(1 - chances, chances) if classes == 2 else chances / chances.sum()
        moves = [
            [
                look_ahead(alphas[model], [*SEEN, node], np.append(SEEN % classes, y) == model)
                for model in models
            ]
            for y in range(classes)
        ]
        yield chances @ np.linalg.norm(moves, axis=(1, 2))


def test_theorem_3_1_gradient_steps_on_the_smoothness_are_sgc():
    weights = np.random.default_rng(0).normal(size=(GRAPH.n_features, 3))
    u = inputs(GRAPH) @ weights
    for hops in range(1, 4):
        u = u - 0.5 * (LAPLACIAN + LAPLACIAN.T) @ u  # half the gradient of Tr(UᵀLU)
        assert_allclose(Smoothed(GRAPH, hops).times(weights), u, atol=1e-5)


def test_theorem_3_2_the_fit_is_the_mode_of_the_posterior():
    prior, y = multivariate_normal(cov=np.linalg.inv(LAPLACIAN + SHIFT * np.eye(N))), SEEN % 2

    def surprise(u):
        return -prior.logpdf(u) - np.log(np.where(y, expit(u[SEEN]), expit(-u[SEEN]))).sum()

    _, rows = Doctor(eigenvectors=N, shift=SHIFT).project(GRAPH, np.arange(N))
    assert_allclose(
        rows @ most_probable(rows[SEEN], y, 2)[:, 0], minimize(surprise, np.zeros(N)).x, atol=1e-3
    )


def test_eq_10_is_an_explicit_newton_step():
    alpha = solved(SEEN, SEEN % 2)
    probes, labelled, rows = Doctor(**OPTIONS).project(GRAPH, SEEN, OPEN)
    changes = LaplaceLookAhead(labelled, rows, expit(V @ alpha)[:, None], probes).changes()
    steps = [[newton_step(alpha, [*SEEN, node], np.append(SEEN % 2, y)) for y in (0, 1)] for node in OPEN]
    assert_allclose(changes, np.linalg.norm(steps, axis=2), rtol=1e-4)


@pytest.mark.parametrize("classes", [2, 3])
def test_eq_11_is_the_expected_newton_step_and_the_best_node_is_asked(classes):
    doctor, round = Doctor(probabilities="spectral", **OPTIONS), round_of(GRAPH, answers(classes))
    slow = np.array(list(expected_changes(classes, newton_step)))
    assert_allclose(doctor.approximate_change(GRAPH, round.labels, OPEN), slow, rtol=1e-3)
    assert doctor.select(round, 1) == OPEN[slow.argmax()]
    top = Doctor(probabilities="spectral", batch="top", **OPTIONS).select(round, 4)
    assert top.tolist() == OPEN[np.argsort(-slow)[:4]].tolist()


@pytest.mark.parametrize("classes", [2, 3])
def test_eq_7_retrains_and_eq_11_is_close_to_it(classes):
    doctor, labels = Doctor(**OPTIONS), round_of(GRAPH, answers(classes)).labels
    slow = list(expected_changes(classes, lambda alpha, nodes, targets: solved(nodes, targets) - alpha))
    assert_allclose(doctor.exact_change(GRAPH, labels, OPEN), slow, rtol=1e-3)
    assert np.corrcoef(doctor.approximate_change(GRAPH, labels, OPEN), slow)[0, 1] > 0.99


def test_backbone_probabilities_set_the_score_and_the_covariance_through_a_greedy_batch():
    table = random_probabilities(N, 2)
    curvature, known = table.prod(axis=1), list(SEEN)
    for _ in range(4):
        moves = V @ np.linalg.inv(PRIOR + V[known].T * curvature[known] @ V[known])
        scores = 2 * curvature * np.linalg.norm(moves, axis=1) / (1 + curvature * (moves * V).sum(axis=1))
        scores[known] = -1
        known.append(scores.argmax())
    assert (
        Doctor(batch="greedy", **OPTIONS).select(round_of(GRAPH, answers(2), table), 4).tolist() == known[-4:]
    )


def test_a_sampled_batch_follows_the_cube_of_the_score():
    doctor = Doctor(probabilities="spectral", **OPTIONS)
    cubes = np.array(list(expected_changes(2, newton_step))) ** 3
    firsts = [doctor.select(round_of(GRAPH, answers(2), seed=seed), 2)[0] for seed in range(300)]
    upper = cubes > np.median(cubes)
    assert np.isin(firsts, OPEN[upper]).mean() == pytest.approx(cubes[upper].sum() / cubes.sum(), abs=0.06)


def expected_error(nodes, noise):
    """The squared error over all nodes, averaged over the prior and the noise, of the fit to these labels."""
    kernel = V @ np.linalg.inv(PRIOR) @ V.T
    fit = kernel[:, nodes] @ np.linalg.inv(kernel[np.ix_(nodes, nodes)] + noise * np.eye(len(nodes)))
    miss = np.eye(N) - fit @ np.eye(N)[nodes]
    return np.trace(miss @ kernel @ miss.T) + noise * (fit**2).sum()


@pytest.mark.parametrize(("strategy", "noise"), [(Doctor(**OPTIONS), 1), (VOpt(**OPTIONS), 0.01)])
def test_theorem_3_5_each_pick_has_the_least_expected_error(strategy, noise):
    known = list(SEEN)
    for pick in strategy.select(round_of(GRAPH, answers(3), regression=True), 6):
        assert pick == min(set(OPEN) - set(known), key=lambda node: expected_error([*known, node], noise))
        known.append(pick)


def test_theorem_3_5_eq_12_is_the_fall_in_expected_error():
    moves = V @ np.linalg.inv(PRIOR + V[SEEN].T @ V[SEEN])
    falls = [expected_error(list(SEEN), 1) - expected_error([*SEEN, node], 1) for node in OPEN]
    assert_allclose(((moves**2).sum(axis=1) / (1 + (moves * V).sum(axis=1)))[OPEN], falls)


def test_model_change_is_the_move_of_a_refit_with_the_predicted_label():
    def ridge(nodes, values):
        return np.linalg.solve(0.01 * PRIOR + V[nodes].T @ V[nodes], V[nodes].T @ np.eye(3)[values])

    now = ridge(SEEN, SEEN % 3)
    moves = [ridge([*SEEN, node], [*SEEN % 3, (V[node] @ now).argmax()]) - now for node in OPEN]
    ranked = OPEN[np.argsort(-np.linalg.norm(moves, axis=(1, 2)))].tolist()

    def picks(size, seed=0, **options):
        return ModelChange(**OPTIONS, **options).select(round_of(GRAPH, answers(3), seed=seed), size).tolist()

    greedy = picks(8, share=1, batch="greedy")
    assert picks(8, share=1) == ranked[:8] != greedy and greedy[0] == ranked[0]
    # The best of a tenth of the pool, which is three nodes, lies a quarter of the way down on average.
    assert np.mean([ranked.index(*picks(1, seed)) for seed in range(100)]) == pytest.approx(7, abs=2)
