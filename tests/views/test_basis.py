import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.csgraph import shortest_path
from threadpoolctl import threadpool_limits

from tests.graphs import awkward, from_edges, library, planted, ring, star
from whichnode import Graph, Learner
from whichnode.graph import blocks, executors
from whichnode.views import default_basis, structure
from whichnode.views.base import Context
from whichnode.views.embedding import WIDTH, Embedding


def kernels(graph):
    return default_basis(graph).kernels(np.arange(graph.n_nodes))


@pytest.mark.parametrize("name", awkward())
@pytest.mark.filterwarnings("error")
def test_each_blocks_rows_have_length_one_or_zero(name):
    lengths = np.einsum("bii->bi", kernels(awkward()[name]))
    assert np.minimum(lengths, np.abs(lengths - 1)).max() < 0.03


def test_the_basis_ignores_the_unit_of_the_weights_and_how_features_are_stored():
    graph = planted()[0]
    counts = np.random.default_rng(0).poisson(0.2, (graph.n_nodes, 50))
    plain = Graph(graph.adjacency, counts)
    np.testing.assert_allclose(
        kernels(Graph(graph.adjacency * 1e-4, sp.csr_array(counts))), kernels(plain), atol=0.03
    )


def test_the_basis_ignores_the_units_of_numeric_columns():
    graph = planted()[0]
    rescaled = Graph(graph.adjacency, graph.features * np.logspace(-4, 6, 8) + np.logspace(-3, 7, 8))
    np.testing.assert_allclose(kernels(rescaled), kernels(graph), atol=0.03)


# A ring and a star have no one basis.
@pytest.mark.parametrize("name", sorted({*awkward(), "library"} - {"ring", "star"}))
@pytest.mark.filterwarnings("error")
def test_packed_rows_give_the_same_likenesses(monkeypatch, name):
    def likenesses():
        graph = library()[0] if name == "library" else awkward()[name]
        rows = default_basis(graph).rows(np.arange(graph.n_nodes))
        return rows @ rows.T

    expected = likenesses()
    monkeypatch.setattr(blocks, "LARGE", 0)
    assert np.abs(likenesses() - expected).mean() < 0.01


def test_threads_and_a_lack_of_memory_change_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(blocks, "BLOCK_ROWS", 32)
    with threadpool_limits(1):
        expected = default_basis(planted()[0]).codes
    monkeypatch.setattr(executors, "MEMORY_SHARE", 1e-30)
    graph = planted()[0]
    graph.cache.folder = tmp_path
    with threadpool_limits(2):
        np.testing.assert_array_equal(default_basis(graph).codes, expected)


@pytest.mark.parametrize("block_rows", [2, 2048])
def test_each_cell_belongs_to_a_nearest_centre(monkeypatch, block_rows):
    monkeypatch.setattr(blocks, "BLOCK_ROWS", block_rows)
    monkeypatch.setattr(structure, "CELLS", 6)
    adjacency = sp.block_diag([planted(60)[0].adjacency, sp.csr_array((3, 3))], format="csr")
    linked = np.flatnonzero(np.diff(adjacency.indptr))
    hops = shortest_path(adjacency, indices=np.random.default_rng(1).choice(linked, 6, replace=False))
    with blocks.workers_for(63) as workers:
        cell = structure.cells(workers, adjacency, np.random.default_rng(1))
    reached = np.isfinite(hops.min(axis=0))
    np.testing.assert_array_equal(cell >= 0, reached)
    np.testing.assert_array_equal(hops[cell[reached], reached], hops.min(axis=0)[reached])


def test_communities_hold_the_leading_eigenvectors_of_a_dense_solve():
    graph = planted(1500, features=0)[0]
    root = (graph.degrees + structure.SLACK * graph.degrees.mean()) ** -0.5
    exact = np.linalg.eigh(root[:, None] * graph.adjacency.toarray() * root)[1][:, -3:]
    with blocks.workers_for(graph.n_nodes) as workers:
        found = structure.communities(Context(graph, workers))
    assert np.linalg.svd(np.linalg.qr(found[:, :3])[0].T @ exact)[1].min() > 0.98


def test_faint_communities_are_found_with_few_cells_and_products(monkeypatch):
    monkeypatch.setattr(structure, "CELLS", 30)
    monkeypatch.setattr(structure, "ENTRIES", 0)
    rng, sources = np.random.default_rng(0), np.arange(20_000).repeat(20)
    sides = np.where(rng.random(len(sources)) < 0.3, sources, rng.integers(2, size=len(sources))) % 2
    graph = from_edges(
        20_000, np.column_stack([sources, 2 * rng.integers(10_000, size=len(sources)) + sides])
    )
    with blocks.workers_for(graph.n_nodes) as workers:
        second = structure.communities(Context(graph, workers))[:, 1]
    assert abs(np.corrcoef(second, np.arange(20_000) % 2)[0, 1]) > 0.6


def test_wide_features_keep_the_angles_of_an_exact_pca():
    rng = np.random.default_rng(0)
    x = (rng.normal(size=(400, 20)) @ rng.normal(size=(20, 300)) + rng.normal(size=(400, 300)) + 5).astype(
        "f"
    )
    found = Embedding.fit(x, False)(x)
    left, spread, _ = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    exact = (left * spread)[:, :WIDTH]
    exact /= np.linalg.norm(exact, axis=1, keepdims=True)
    np.testing.assert_allclose(found @ found.T, exact @ exact.T, atol=0.02)


@pytest.mark.parametrize("shape", [ring, star])
def test_a_large_graph_takes_linear_memory(shape):
    graph = shape(30_000)
    tracemalloc.start()
    batch = Learner(graph).ask(20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(set(batch)) == 20
    assert peak < 5_000 * graph.n_nodes
