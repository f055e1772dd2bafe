"""The steps that take the edges a part at a time, against those that take them whole."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from tests.graphs import from_edges, ring
from whichnode import Graph
from whichnode.graph import blocks, edge_parts, executors, mapped
from whichnode.graph.edge_list import edge_matrix
from whichnode.graph.renumbering import in_id_order

EDGES = st.lists(st.tuples(st.integers(0, 29), st.integers(0, 29)), max_size=80)


@pytest.fixture(autouse=True, scope="module")
def small_parts():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_ROWS", 4)
        patch.setattr(edge_parts, "PART_EDGES", 5)
        patch.setattr(edge_parts, "MARK", 2)
        yield


@given(EDGES, st.booleans(), st.integers(1, 6))
def test_merged_parts_are_the_matrix_of_all_edges(edges, weighted, count):
    ends = np.array(edges, np.int32).reshape(-1, 2).T
    weights = np.random.default_rng(0).integers(4, size=len(edges)) if weighted else None
    parts = np.array_split(np.arange(len(edges)), count)
    runs = [edge_parts.Run.of(ends[:, part], weights[part] if weighted else None) for part in parts]
    with executors.executor() as threads:
        found, expected = edge_parts.merged(threads, runs, 30), edge_matrix(ends, weights, 30)
    for name in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(found, name), getattr(expected, name))


@given(EDGES, st.permutations(range(30)), st.booleans())
def test_renumbering_moves_rows_and_columns_alike(edges, ids, weighted):
    dense = from_edges(30, edges).adjacency.toarray()
    graph, order = Graph(dense if weighted else dense > 0, ids=ids), np.argsort(ids)
    with blocks.workers_for(30) as workers:
        found = in_id_order(graph, workers).adjacency.toarray()
    np.testing.assert_array_equal(found, graph.adjacency.toarray()[order][:, order])


@given(EDGES.map(lambda edges: from_edges(30, edges[:30])) | st.just(ring(200)), st.integers(0, 5))
def test_components_are_scipys(graph, seed):
    order = np.random.default_rng(seed).permutation(graph.n_nodes)
    adjacency = graph.adjacency[order][:, order]
    found, (count, expected) = Graph(adjacency).components, connected_components(adjacency)
    assert found.max() + 1 == count == len({*zip(found, expected, strict=True)})


@pytest.mark.parametrize("mode", ["r", "r+", "c"])
def test_saving_a_mapped_array_keeps_its_values(tmp_path, mode):
    np.save(tmp_path / "a.npy", expected := np.arange(30_000).reshape(-1, 3))
    array = np.asarray(np.load(tmp_path / "a.npy", mmap_mode=mode))
    if mode != "r":
        array[7] = expected[7] = -1
    mapped.save(tmp_path / "b.npy", array[5:, :2])
    np.testing.assert_array_equal(np.load(tmp_path / "b.npy"), expected[5:, :2])
    np.testing.assert_array_equal(array, expected)
