import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.cluster import KMeans

from tests.graphs import from_edges, planted, star
from tests.strategies.rounds import with_loops
from whichnode import Graph
from whichnode.strategies import grain
from whichnode.strategies.parts import two_hops
from whichnode.strategies.parts.clusters import k_means, nearest
from whichnode.strategies.parts.communities import communities, merged
from whichnode.strategies.parts.picking import drawn, largest


@given(st.lists(st.integers(0, 5), min_size=1), st.integers(1, 30))
def test_largest_is_a_stable_sort(scores, count):
    assert (
        largest(np.array(scores), count).tolist()
        == sorted(range(len(scores)), key=lambda at: -scores[at])[:count]
    )


def test_draws_follow_their_weights():
    rng = np.random.default_rng(0)
    draws = np.array([drawn(np.array([1.0, 0, 3]), 3, rng) for _ in range(1000)])
    assert (draws[:, 0] == 2).mean() == pytest.approx(0.75, abs=0.04)
    assert (draws[:, 2] == 1).all()


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19)), max_size=40), st.integers(0, 100))
def test_coverage_matches_a_dense_count(edges, seed):
    graph, weights, everyone = from_edges(20, edges), np.random.default_rng(seed).random(20), np.arange(20)
    reach = np.linalg.matrix_power(with_loops(graph), 2) > 0
    coverage, gains = two_hops.Coverage(graph, weights, np.array([3])), reach @ (weights * ~reach[3])
    assert_allclose(coverage.gains(everyone), gains, atol=1e-5)
    assert (coverage.bounds() >= gains - 1e-4).all()
    assert gains[coverage.best(everyone)] == pytest.approx(gains.max(), abs=1e-4)


def test_products_come_in_bounded_blocks(monkeypatch):
    monkeypatch.setattr(two_hops, "ENTRIES", 100)
    matrix = star(40).adjacency
    blocks = list(two_hops.product_rows(matrix, matrix))
    assert max(block.nnz for block in blocks) <= 140
    assert np.array_equal(np.vstack([block.toarray() for block in blocks]), (matrix @ matrix).toarray())


def test_balls_sought_in_cells_hold_only_close_nodes_and_most_of_them(monkeypatch):
    whole = grain.balls(planted()[0], 0.1).toarray()
    monkeypatch.setattr(grain, "CELL", 40)
    cut = grain.balls(planted()[0], 0.1).toarray()
    assert (cut <= whole).all()
    assert cut.sum() - 120 > 0.5 * (whole.sum() - 120)


def test_k_means_is_as_tight_as_scikit_learn():
    points = np.random.default_rng(0).normal(size=(500, 4))
    ours = nearest(points, k_means(points, 12, np.random.default_rng(0)))[1].sum()
    assert ours < 1.05 * KMeans(12, random_state=0).fit(points).inertia_


@pytest.mark.parametrize("graph", [nx.karate_club_graph(), nx.powerlaw_cluster_graph(400, 2, 0.5, seed=0)])
def test_communities_are_about_as_modular_as_those_of_clauset_newman_and_moore(graph):
    member = communities(Graph(nx.to_numpy_array(graph)).adjacency)
    ours = nx.community.modularity(graph, [np.flatnonzero(member == each) for each in set(member)])
    assert ours > 0.93 * nx.community.modularity(
        graph, nx.community.greedy_modularity_communities(graph, "weight")
    )


def test_merging_stops_at_the_elbow():
    points = np.array([0, 1, 2, 100, 101, 102, 200, 201, 202.0])[:, None]
    assert merged(np.arange(9), points, None).tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    many = np.repeat(points, 40, axis=0)
    assert len(set(merged(np.arange(360), many, 2))) == 2
