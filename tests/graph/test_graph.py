import os
import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.graphs import awkward, ring
from whichnode import Graph, InputError
from whichnode.graph.cache import Cache
from whichnode.graph.storage import load_graph, save_graph
from whichnode.graph.texts import Texts

weights = st.sampled_from([0.0, 0.0, 1.0, 2.5])


@given(st.integers(1, 7).flatmap(lambda n: arrays(float, (n, n), elements=weights)), st.booleans())
def test_a_pair_weighs_the_larger_of_its_directions(matrix, sparse):
    expected = np.maximum(matrix, matrix.T) * (1 - np.eye(len(matrix)))
    given_matrix = sp.csr_array(matrix) if sparse else matrix.copy()
    graph = Graph(given_matrix)
    np.testing.assert_array_equal(graph.adjacency.toarray(), expected)
    assert graph.n_edges == np.count_nonzero(expected) // 2
    np.testing.assert_array_equal(sp.csr_array(given_matrix).toarray(), matrix)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.ones((2, 3)),), "square"),
        ((np.ones((0, 0)),), "no nodes"),
        (([[0, -3], [0, 0]],), "row 0 to column 1 weighs -3"),
        (([[0, np.nan], [0, 0]],), "weighs nan"),
        (("edges.csv",), "read_graph"),
        ((np.eye(2), np.ones((3, 1))), "one row for each of 2"),
        ((np.eye(2), [[1], [np.inf]]), "infinite"),
        ((np.eye(2), None, ["a"]), "1 ids for 2"),
        ((np.eye(2), None, ["a", "a"]), "'a' is given to more than one"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        Graph(*arguments)


@pytest.mark.parametrize("form", [np.array, sp.csr_array])
def test_a_gap_takes_its_columns_mean(form):
    features = Graph(np.eye(3), form(np.array([[1, np.nan], [np.nan, np.nan], [5, np.nan]]))).features
    np.testing.assert_array_equal(sp.csr_array(features).toarray(), [[1, 0], [3, 0], [5, 0]])


@given(st.lists(st.text(st.characters(codec="utf-8"), max_size=4), min_size=1, max_size=12))
def test_packed_texts_read_like_a_list(strings):
    texts = Texts.pack(strings)
    assert (list(texts), texts[-1], texts[1:3]) == (strings, strings[-1], strings[1:3])


@pytest.mark.parametrize("name", awkward())
def test_a_stored_graph_is_the_same_graph(name, tmp_path):
    graph = awkward()[name]
    save_graph(graph, tmp_path / "graph")
    stored = load_graph(tmp_path / "graph")
    assert (stored.adjacency != graph.adjacency).nnz == 0
    assert stored.n_features == graph.n_features
    if graph.n_features:
        assert (sp.csr_array(stored.features) != sp.csr_array(graph.features)).nnz == 0
    assert [stored.ids.find(str(node)) for node in graph.ids] == list(range(graph.n_nodes))
    assert stored.ids.find("007") is None
    np.testing.assert_array_equal(stored.described, graph.described)


def test_times_stay_times_as_ids():
    days = np.array(["2024-01-01", "2024-01-02"], "datetime64[ns]")
    ids = Graph(np.eye(2), ids=days).ids
    assert isinstance(ids[0], np.datetime64)
    assert ids.find(days[1]) == 1


def test_a_graph_reaches_a_worker_without_its_cache():
    graph = ring(5)
    graph.cache.get("key", lambda: "first")
    assert pickle.loads(pickle.dumps(graph)).cache.get("key", lambda: "second") == "second"


def flip_a_byte(file):
    data = bytearray(file.read_bytes())
    data[-1] ^= 1
    file.write_bytes(data)
    os.utime(file, ns=(1, 1))


@pytest.mark.parametrize(
    ("change", "rebuilt"),
    [
        (lambda file: None, False),
        (lambda file: os.utime(file, ns=(1, 1)), False),
        (flip_a_byte, True),
        (lambda file: file.write_bytes(b""), True),
        (lambda file: file.unlink(), True),
        (lambda file: file.with_name("key.json").write_text("[1"), True),
    ],
)
def test_the_cache_computes_again_only_after_damage(change, rebuilt, tmp_path):
    Cache(tmp_path).arrays("key", lambda: {"rows": np.zeros(9)})
    change(tmp_path / "key.rows.npy")
    rows = Cache(tmp_path).arrays("key", lambda: {"rows": np.ones(9)})["rows"]
    np.testing.assert_array_equal(rows, np.full(9, float(rebuilt)))
