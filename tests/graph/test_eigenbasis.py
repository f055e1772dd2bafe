import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp

from tests.graphs import awkward, from_edges, planted, ring, star
from whichnode import Graph
from whichnode.graph import eigenbasis as spectral
from whichnode.graph.cache import Cache
from whichnode.graph.eigenbasis import eigenbasis, regularised_eigenbasis
from whichnode.graph.operators import normalised_adjacency
from whichnode.notices import Notice


def laplacian(graph):
    loops = graph.adjacency.toarray().astype(float) + np.eye(graph.n_nodes)
    root = loops.sum(axis=1) ** -0.5
    return np.eye(graph.n_nodes) - root[:, None] * loops * root


def assert_eigenpairs(graph, basis, tolerance=2e-4):
    vectors = basis.vectors.astype(float)
    residuals = vectors - normalised_adjacency(graph) @ vectors - vectors * basis.values
    assert np.linalg.norm(residuals, axis=0).max() < tolerance
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(len(basis.values)), atol=1e-4)


def with_paths(n):
    """A connected graph of n nodes and 30 separate paths of three."""
    core = planted(n)[0].adjacency + ring(n).adjacency
    return Graph(sp.block_diag([core] + [from_edges(3, [(0, 1), (1, 2)]).adjacency] * 30))


@pytest.mark.parametrize("n", [400, 800])
def test_the_smallest_pairs_match_a_dense_solve_despite_repeated_zeros(n):
    graph = with_paths(n)
    basis = eigenbasis(graph, 40, by_size=False)
    assert (basis.values < 1e-6).sum() == 31
    np.testing.assert_allclose(basis.values, np.linalg.eigvalsh(laplacian(graph))[:40], atol=1e-5)
    assert_eigenpairs(graph, basis)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("solve", [eigenbasis, regularised_eigenbasis])
def test_a_search_that_stops_short_says_so(solve, monkeypatch):
    solve(with_paths(800), 40)
    monkeypatch.setattr(spectral, "PRODUCTS", (4, 4))
    with pytest.warns(Notice, match="40 eigenvectors .* stopped at its limit") as caught:
        solve(with_paths(800), 40)
    assert caught[0].filename == __file__


def test_tiny_components_do_not_use_up_the_basis():
    graph = with_paths(800)
    basis = eigenbasis(graph, 40)
    assert not basis.vectors[800:].any()
    np.testing.assert_allclose(basis.values, np.linalg.eigvalsh(laplacian(graph)[:800, :800])[:40], atol=1e-5)


def test_components_share_the_basis_by_size():
    graph = Graph(sp.block_diag([ring(300).adjacency, ring(100).adjacency, sp.csr_array((500, 500))]))
    used = eigenbasis(graph, 20).vectors != 0
    assert [used[nodes].any(axis=0).sum() for nodes in np.split(np.arange(900), [300, 400])] == [15, 5, 0]


@pytest.mark.parametrize("by_size", [True, False])
@pytest.mark.parametrize("name", awkward())
def test_a_small_graph_gives_all_its_pairs(name, by_size):
    graph = awkward()[name]
    basis = eigenbasis(graph, 128, by_size=by_size)
    np.testing.assert_allclose(basis.values, np.linalg.eigvalsh(laplacian(graph)), atol=1e-5)
    assert_eigenpairs(graph, basis)


def test_a_long_path_converges():
    graph = from_edges(5000, [(i, i + 1) for i in range(4999)])
    basis = eigenbasis(graph, 128)
    np.testing.assert_allclose(basis.values, 2 / 3 * (1 - np.cos(np.pi * np.arange(128) / 5000)), atol=3e-6)
    assert_eigenpairs(graph, basis)


def test_a_ring_keeps_both_copies_of_each_eigenvalue():
    exact = np.sort(2 / 3 * (1 - np.cos(2 * np.pi * np.arange(700) / 700)))
    np.testing.assert_allclose(eigenbasis(ring(700), 41).values, exact[:41], atol=1e-6)


@pytest.mark.parametrize("shape", [ring, star])
def test_a_large_graph_takes_linear_memory(shape, monkeypatch):
    monkeypatch.setattr("whichnode.graph.eigenbasis.WORK", 1e9)
    graph = shape(200_000)
    tracemalloc.start()
    basis = eigenbasis(graph, 4)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert_eigenpairs(graph, basis, tolerance=5e-3)


def test_a_complete_graph_has_one_eigenvalue_many_times_over():
    graph = Graph(np.ones((650, 650)))
    basis = eigenbasis(graph, 10)
    np.testing.assert_allclose(basis.values, [0] + [1] * 9, atol=1e-4)
    assert_eigenpairs(graph, basis)


def test_the_basis_is_the_same_each_time_and_read_back_from_the_cache(tmp_path, monkeypatch):
    first, second, third = (with_paths(700) for _ in range(3))
    first.cache, third.cache = Cache(tmp_path), Cache(tmp_path)
    vectors = eigenbasis(first, 20).vectors
    assert np.array_equal(vectors, eigenbasis(second, 20).vectors)
    monkeypatch.delattr("whichnode.graph.eigenbasis._assemble")
    assert np.array_equal(vectors, eigenbasis(third, 20).vectors)


def test_regularised_pairs_match_a_dense_solve():
    graph = with_paths(700)
    root = (graph.degrees + graph.degrees.mean()) ** -0.5
    exact = np.linalg.eigvalsh(np.eye(graph.n_nodes) - root[:, None] * graph.adjacency.toarray() * root)
    np.testing.assert_allclose(regularised_eigenbasis(graph, 16).values, exact[:16], atol=1e-5)
