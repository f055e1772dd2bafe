import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from tests.graphs import library
from whichnode import Graph, InputError
from whichnode.graph import Ids, Kind, Relation, paths
from whichnode.graph.storage import load_graph, save_graph

SIZES = {"a": 7, "b": 5, "c": 4}
KINDS = [Kind(name, Ids(range(size))) for name, size in SIZES.items()]


@st.composite
def relations(draw):
    made = []
    for number in range(draw(st.integers(1, 4))):
        source, target = (draw(st.sampled_from("aabc")) for _ in range(2))
        ends = (st.integers(0, SIZES[kind] - 1) for kind in (source, target))
        rows = np.array(draw(st.lists(st.tuples(*ends, st.integers(0, 3)), max_size=12)), int).reshape(-1, 3)
        weights = rows[:, 2].astype(np.float32) if draw(st.booleans()) else None
        made.append(Relation(f"r{number}", source, target, rows[:, :2].T, weights=weights))
    return made


def edges(relation):
    weights = np.ones(len(relation)) if relation.weights is None else relation.weights
    ends = zip(*relation.ends.tolist(), weights, strict=True)
    return [((relation.source, a), (relation.target, b), weight) for a, b, weight in ends if weight]


@given(relations())
def test_edges_are_the_distinct_pairs_over_all_relations(given):
    pairs = {frozenset((a, b)) for relation in given for a, b, _ in edges(relation) if a != b}
    assert Graph.from_relations(KINDS, given).n_edges == len(pairs)


@given(relations())
def test_a_relations_matrix_holds_each_pairs_largest_weight(given):
    relation, expected = given[0], np.zeros([SIZES[kind] for kind in given[0].kinds])
    for a, b, weight in edges(relation):
        expected[a[1], b[1]] = max(expected[a[1], b[1]], weight * (a != b))
    expected = np.maximum(expected, expected.T) if relation.is_inner else expected
    assert np.array_equal(relation.matrix(SIZES).toarray(), expected)
    assert np.array_equal(relation.matrix(SIZES, 1).toarray(), expected.T)


@given(relations())
def test_the_projection_links_just_those_who_share_a_node(given):
    graph = Graph.from_relations(KINDS, given)
    expected = np.zeros((7, 7), bool)
    for path in graph.paths:
        links = path.links.toarray()
        expected |= (links if path.direct else links @ links.T) > 0
    np.fill_diagonal(expected, False)
    assert np.array_equal(graph.adjacency.toarray() > 0, expected)
    assert (graph.adjacency != graph.adjacency.T).nnz == 0


def test_paths_go_on_through_a_second_table():
    graph = library()[0]
    assert [(path.name, path.end) for path in graph.paths] == [
        ("wrote", "author"),
        ("cites", "paper"),
        ("wrote → works at", "institute"),
    ]
    wrote, works_at = (
        each.matrix({"paper": 150, "author": 75, "institute": 9}) for each in graph.relations[:2]
    )
    assert np.allclose(graph.paths[2].links.toarray(), (wrote.T @ works_at).toarray())


def test_a_shared_hub_costs_no_more_than_its_members_and_keeps_them_connected(monkeypatch):
    monkeypatch.setattr(paths, "ENTRIES", 1000)
    everyone, size = np.arange(5000), 5000
    kinds = [Kind("account", Ids(range(size))), Kind("country", Ids(["x"])), Kind("shop", Ids(range(size)))]
    given = [
        Relation("lives in", "account", "country", np.stack([everyone, 0 * everyone])),
        Relation("trades in", "shop", "country", np.stack([everyone, 0 * everyone])),
    ]
    near, far = Graph.from_relations(kinds, given).paths
    assert near.projection.nnz == 2 * size and far.links.nnz == size
    assert connected_components(near.projection)[0] == 1


def test_one_plain_relation_makes_a_plain_graph():
    graph = Graph.from_relations(
        KINDS[:1], [Relation("knows", "a", "a", np.array([[0], [1]]), directed=False)]
    )
    assert graph.is_plain and graph.adjacency.nnz == 2 and not graph.relations


@pytest.mark.parametrize(
    ("relation", "message"),
    [
        (Relation("r", "a", "z", np.array([[0], [0]])), "kind 'z'"),
        (Relation("r", "a", "b", np.array([[0], [5]])), "outside the 5"),
        (Relation("r", "a", "b", np.array([[0], [0]]), weights=np.array([-1.0])), "as values"),
    ],
)
def test_relations_that_do_not_fit_are_refused(relation, message):
    with pytest.raises(InputError, match=message):
        Graph.from_relations(KINDS, [relation])


def test_a_stored_graph_keeps_its_kinds_and_relations(tmp_path):
    graph = library()[0]
    stored = load_graph(tmp_path / "g", tmp_path / "cache", save_graph(graph, tmp_path / "g"))
    assert repr(stored) == repr(graph) and (stored.adjacency != graph.adjacency).nnz == 0
    assert list(stored.kinds["author"].columns["name"]) == graph.kinds["author"].columns["name"]
    assert np.array_equal(stored.kind.features["words"].matrix, graph.features)
    for ours, theirs in zip(stored.relations, graph.relations, strict=True):
        assert (ours.name, ours.kinds, ours.times) == (theirs.name, theirs.kinds, list(theirs.times))
        assert np.array_equal(ours.ends, theirs.ends)
    assert np.array_equal(stored.relations[2].values["year"], graph.relations[2].values["year"])
