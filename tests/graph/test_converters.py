"""Other libraries' graphs in, and predictions back into each."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from whichnode import Graph, InputError, Learner
from whichnode.graph.edge_list import edge_matrix


def shops():
    graph = nx.MultiDiGraph()
    graph.add_node("z", size=1, x=np.array([1.0, 2.0]), label=0, name="Zed")
    graph.add_node((1, 2), size=3, x=[3, 4], label=1)
    graph.add_node(7, x=(5, 6))
    graph.add_weighted_edges_from([("z", (1, 2), 2), ("z", (1, 2), 3), ((1, 2), "z", 1), (7, 7, 1)])
    return graph


def predicted(graph, answers, **options):
    learner = Learner(graph, **options)
    learner.tell(answers)
    return learner.predict()


def test_networkx_keeps_ids_order_and_isolated_nodes_and_hides_the_label():
    graph = Graph.from_networkx(shops())
    assert list(graph.ids) == ["z", (1, 2), 7]
    assert graph.adjacency.toarray().tolist() == [[0, 3, 0], [3, 0, 0], [0, 0, 0]]
    assert graph.features.tolist() == [[1, 1, 2], [3, 3, 4], [2, 5, 6]]
    assert graph.columns == {"name": ["Zed", "", ""]}


def test_networkx_options_and_refusals():
    graph = Graph.from_networkx(shops(), features="size", weight=None)
    assert (graph.n_features, graph.adjacency.max()) == (1, 1)
    assert Graph.from_networkx(shops(), features=np.eye(3)).n_features == 3
    with pytest.raises(InputError, match="'name' is missing, or is not numbers"):
        Graph.from_networkx(shops(), features=["name"])
    with pytest.raises(InputError, match="from 'a' to 'b' weighs -3"):
        Graph.from_networkx(nx.Graph([("a", "b", {"weight": -3})]))
    with pytest.raises(InputError, match="no nodes"):
        Graph.from_networkx(nx.Graph())


def test_a_frames_index_names_the_rows():
    assert list(Graph.from_features(pd.DataFrame({"p": [1, 2]}, index=["a", "b"])).ids) == ["a", "b"]


def test_predictions_go_back_into_networkx_pandas_and_polars(tmp_path):
    club = nx.karate_club_graph()
    prediction = predicted(Graph.from_networkx(club), {0: "Mr. Hi", 33: "Officer"})
    prediction.to_networkx(club)
    assert np.mean([data["predicted_label"] == data["club"] for data in club.nodes.values()]) > 0.8
    assert (club.nodes[0]["predicted_source"], club.nodes[0]["predicted_confidence"]) == ("human", 1)
    nx.write_graphml(club, tmp_path / "club.graphml")
    for frame in (prediction.to_frame(probabilities=True), prediction.to_polars(probabilities=True)):
        assert list(frame.columns) == ["id", "label", "confidence", "source", "p(Mr. Hi)", "p(Officer)"]
        assert (frame["id"].to_list(), frame["label"].to_list()) == (list(club), prediction.labels.tolist())
    with pytest.raises(InputError, match="no node 2"):
        prediction.to_networkx(nx.path_graph(2))


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11), st.integers(0, 3))), st.booleans())
def test_an_edge_list_gives_the_matrix_and_components_of_the_plain_way(edges, weighted):
    expected = np.zeros((12, 12))
    for source, target, weight in edges:
        if source != target:
            expected[source, target] = expected[target, source] = max(
                expected[source, target], weight if weighted else 1
            )
    *ends, weights = np.array(edges, int).reshape(-1, 3).T
    matrix = edge_matrix(np.array(ends), weights if weighted else None, 12)
    assert (matrix.toarray() == expected).all() and matrix.nnz == np.count_nonzero(expected)
    found, true = Graph(matrix).components, connected_components(expected)[1]
    assert ((found[:, None] == found) == (true[:, None] == true)).all() and found.max() == true.max()


def test_components_are_numbered_in_the_order_of_their_first_nodes():
    network = nx.ring_of_cliques(6, 7)
    assert Graph.from_networkx(nx.disjoint_union(network, network)).components.tolist() == [0] * 42 + [1] * 42
