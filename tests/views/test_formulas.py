"""The basis of docs/method.md, worked out densely with that page's constants."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from scipy.stats import norm, rankdata
from sklearn.preprocessing import normalize, scale

from tests.graphs import planted
from tests.strategies.rounds import dense_hat
from whichnode import Graph
from whichnode.graph import Features, Ids, Kind, Relation
from whichnode.graph.scaling import comparable
from whichnode.views import default_basis

N = 100  # so few that every eigenvector is found
_BASE = planted(N, features=40)[0]
X = _BASE.features + np.random.default_rng(0).normal(size=(N, 40)) * np.linspace(0, 4, 40)
GRAPH = Graph(_BASE.adjacency, X, scaled=True)
A, HAT, DEGREES = GRAPH.adjacency.toarray().astype(float), dense_hat(GRAPH), GRAPH.degrees
Z = normalize(X - X.mean(axis=0))


def ppr(rows, steps):
    spread = rows
    for _ in range(steps):
        spread = 0.9 * HAT @ spread + 0.1 * rows
    return spread


def communities():
    root = (DEGREES + 0.6 * DEGREES.mean()) ** -0.5
    values, vectors = np.linalg.eigh(root[:, None] * A * root)
    return ppr(vectors * np.maximum(values, 0.05) ** 2, 3)


def regions():
    values, vectors = np.linalg.eigh(np.eye(N) - HAT)
    return vectors / (values + values[3])


def roles():
    levels = scale(np.log1p([DEGREES, A @ DEGREES]).T)
    return np.exp(-((levels[:, :, None] - np.linspace(-2, 2, 7)) ** 2)).reshape(N, -1)


def filtered(rows=Z):
    own, near = scale(rows, with_std=False), scale(A @ rows / DEGREES[:, None], with_std=False)
    variances, axes = np.linalg.eigh(own.T @ own)
    whitening = axes / np.sqrt(variances + 0.1 * variances.mean())
    rho, directions = np.linalg.eigh(whitening.T @ (own.T @ near + near.T @ own) / 2 @ whitening)
    strength = rho**2 + 0.6**2 * rows.shape[1] * np.sum(1 / DEGREES) / N**2
    kept = strength / (strength + (0.3 * np.abs(rho).max()) ** 2)
    return normalize(rows @ whitening @ directions * kept @ np.linalg.inv(whitening @ directions))


def kernel(view, width, power):
    left, spread, _ = np.linalg.svd(scale(normalize(view), with_std=False), full_matrices=False)
    rows = normalize((left * spread ** (1 + power))[:, :width])
    return rows @ rows.T


BLOCKS = {
    "communities": (communities, 128, 0.2, 0.06),
    "regions": (regions, 32, 0, 0.05),
    "roles": (roles, 12, 0, 0.025),
    "own, wide": (lambda: Z, 96, 0, 0.03),
    "own, narrow": (lambda: Z, 24, 1.5, 0.08),
    "near": (lambda: (HAT - np.diag(HAT.diagonal())) @ filtered(), 48, 0.3, 0.12),
    "far, wide": (lambda: ppr(filtered(), 5), 128, 0, 0.22),
    "far, narrow": (lambda: ppr(filtered(), 5), 32, 1.5, 0.5),
}


@pytest.mark.parametrize(("number", "name"), list(enumerate(BLOCKS)))
def test_a_block_is_its_view_on_stretched_principal_axes(number, name):
    view, width, power, _ = BLOCKS[name]
    rounding = 0.15 if name == "regions" else 0.03  # single precision blurs the faintest of the span
    assert_allclose(
        default_basis(GRAPH).kernels(np.arange(N))[number], kernel(view(), width, power), atol=rounding
    )


def test_the_prior_centres_on_the_table_and_ties_the_blocks_of_a_source():
    centre, covariance = default_basis(GRAPH).prior
    weights, sources = np.array([block[-1] for block in BLOCKS.values()]), np.repeat([0, 1, 2], [3, 2, 3])
    assert_allclose(np.exp(centre), [*weights / weights.sum(), 0.2, 0.6], rtol=0.2)
    assert_allclose(covariance[:8, :8], np.eye(8) + (sources[:, None] == sources), atol=0.1)


def test_features_that_are_unrelated_to_the_edges_start_with_almost_no_far():
    edges = planted(1500, features=0)[0].adjacency
    basis = default_basis(Graph(edges, np.random.default_rng(0).normal(size=(1500, 40))))
    assert np.exp(basis.prior[0][6:8]).sum() < 0.2


def test_counts_become_square_roots_weighted_by_rarity():
    counts = np.random.default_rng(0).poisson(np.geomspace(0.01, 2, 40), (N, 40)).astype("f")
    idf = 1 + np.log((1 + N) / (1 + (counts > 0).sum(axis=0)))
    assert_allclose(comparable(counts).toarray(), normalize(counts**0.5 * idf**1.6), atol=1e-5)
    assert_allclose(comparable(counts / 3).toarray(), normalize(counts**0.5), atol=1e-5)


def test_a_long_tail_becomes_its_normal_scores_plus_its_asinh():
    column = np.random.default_rng(0).lognormal(0, 2, (60, 1))
    expected = norm.ppf((rankdata(column, axis=0) - 0.5) / 60) + scale(np.arcsinh(scale(column)))
    assert_allclose(comparable(column), scale(expected), atol=0.03)


def test_groups_of_features_count_by_their_directions():
    narrow = np.outer(np.arange(N) % 3 == 0, np.ones(40))
    groups = {"wide": Features(X.astype("f"), True), "narrow": Features(narrow.astype("f"), True)}
    links = Relation("links", "node", "node", np.array(sp.triu(A).coords), directed=False)
    basis = default_basis(Graph.from_relations([Kind("node", Ids(range(N)), features=groups)], [links]))
    directions = np.trace(Z.T @ Z) ** 2 / np.square(Z.T @ Z).sum()
    own = [block.weight for block in basis.blocks if block.rests_on == "features"]
    assert own[0] / own[2] == pytest.approx(directions, rel=0.01)
    joined = np.hstack([Z * directions**0.5, normalize(scale(narrow))]) / (directions + 1) ** 0.5
    assert_allclose(basis.kernels(np.arange(N))[9], kernel(ppr(filtered(joined), 5), 32, 1.5), atol=0.03)
