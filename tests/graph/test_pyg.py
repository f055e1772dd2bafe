"""PyTorch Geometric's graphs in, and predictions back."""

import re
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Data, HeteroData
from torch_geometric.transforms import ToSparseTensor, ToUndirected

from tests.graph.test_converters import predicted
from whichnode import Graph, InputError, Learner, Notice
from whichnode.graph import Features, Ids, Kind, Relation

WRITES, CITES = ("author", "writes", "paper"), ("paper", "cites", "paper")


def library():
    """As many authors as papers, so that only `y` tells them apart."""
    data = HeteroData()
    data["author"].x = torch.eye(4)
    data["paper"].update({"x": torch.arange(8.0).reshape(4, 2), "y": torch.tensor([0, 0, 1, 1])})
    data[WRITES].edge_index = torch.tensor([[0, 0, 1, 3], [0, 1, 2, 2]])
    data[WRITES].edge_attr = torch.tensor([[1.0, 5], [2, 6], [3, 7], [4, 8]])
    data[WRITES].time = torch.tensor([1_700_000_001, 1_700_000_002, 3, 4])
    data[CITES].edge_index = torch.tensor([[1, 3], [0, 2]])
    return data


def edges(relation):
    """Each edge with all that describes it, in a form that does not depend on their order."""
    ends = relation.ends if relation.directed else np.sort(relation.ends, axis=0)
    weights = np.ones(len(relation)) if relation.weights is None else relation.weights
    return sorted(zip(*ends.tolist(), weights.tolist(), *map(list, relation.values.values()), strict=True))


def outline(graph):
    return {each.name: (each.kinds, each.directed, edges(each)) for each in graph.relations}


def test_pyg_counts_an_edge_once_and_keeps_isolated_nodes():
    ends, x = torch.tensor([[0, 1, 1], [1, 0, 0]]), torch.eye(3, requires_grad=True)
    for data in (
        Data(x, ends),
        Data(x.detach().to_sparse(), ends),
        Data(x, adj_t=torch.sparse_coo_tensor(ends[:, :2], torch.ones(2), (3, 3), check_invariants=True)),
    ):
        graph = Graph.from_pyg(data)
        assert graph.adjacency.toarray().tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
        assert (sp.csr_array(graph.features).toarray() == np.eye(3)).all()
    graph = Graph.from_pyg(
        Data(edge_index=ends, edge_weight=torch.tensor([1, 5, 2]), num_nodes=4), ids="abcd"
    )
    assert (graph.adjacency.max(), graph.ids[3], graph.features) == (5, "d", None)


def test_pyg_refusals():
    with pytest.raises(InputError, match="no nodes"):
        Graph.from_pyg(HeteroData())
    with pytest.raises(InputError, match="from 0 to 1"):
        Graph.from_pyg(Data(torch.eye(2), torch.tensor([[0], [2]])))


def test_predictions_go_back_into_pyg():
    data = Data(edge_index=torch.tensor([[0, 2], [1, 3]]), num_nodes=4)
    graph = Graph.from_pyg(data)
    predicted(graph, {0: torch.tensor(5), 2: 3}).to_pyg(data)
    assert (data.predicted_y.tolist(), data.predicted_mask.tolist()) == (
        [5, 5, 3, 3],
        [False, True, False, True],
    )
    predicted(graph, {0: "shop", 2: "bot"}).to_pyg(data)
    assert [data.predicted_classes[at] for at in data.predicted_y] == ["shop", "shop", "bot", "bot"]
    assert predicted(graph, {}).to_pyg(data).predicted_y.tolist() == [-1] * 4
    assert predicted(graph, {0: 1.5, 2: 3.0}, task="regression").to_pyg(data).predicted_y[0] == 1.5


def test_a_networkx_attribute_may_be_a_tensor():
    network = nx.Graph()
    network.add_nodes_from([("a", {"x": torch.tensor([5, 6])}), ("b", {"x": [1, 2]})])
    assert Graph.from_networkx(network).features.tolist() == [[5, 6], [1, 2]]


def test_hetero_data_gives_kinds_relations_and_values():
    graph = Graph.from_pyg(library(), ids="abcd")
    assert {name: kind.n_features for name, kind in graph.kinds.items()} == {"paper": 2, "author": 4}
    assert (graph.kind.name, list(graph.ids), graph.n_edges) == ("paper", list("abcd"), 6)
    writes, cites = graph.relations
    assert (list(writes.values), writes.times) == (["edge_attr 1", "edge_attr 2", "time"], ["time"])
    assert edges(writes)[:2] == [(0, 0, 1, 1, 5, 1_700_000_001), (0, 1, 1, 2, 6, 1_700_000_002)]
    assert (cites.directed, edges(cites)) == (True, [(1, 0, 1), (3, 2, 1)])


def test_the_labelled_type_is_inferred_only_where_one_fits():
    data = library()
    assert Graph.from_pyg(data, label="author").kind.name == "author"
    with pytest.raises(InputError, match=r"no node type 'papers'.*'author', 'paper'"):
        Graph.from_pyg(data, label="papers")
    data["author"].y = torch.zeros(4)
    with pytest.raises(InputError, match=r"\['author', 'paper'\].*label="):
        Graph.from_pyg(data)
    assert data.node_types == ["author", "paper"]


def test_edges_that_pyg_doubles_count_once():
    once = outline(Graph.from_pyg(library()))
    assert outline(Graph.from_pyg(ToUndirected(merge=False)(library()))) == once
    merged = outline(Graph.from_pyg(ToUndirected()(library())))
    assert merged == once | {"cites": (("paper", "paper"), False, [(0, 1, 1), (2, 3, 1)])}


def test_an_exact_mirror_goes_whatever_its_name_and_order():
    data = HeteroData()
    data["paper", "to", "author"].edge_index = library()[WRITES].edge_index.flip(0, 1)
    data.update(library())
    data["paper", "cited by", "paper"].edge_index = torch.tensor([[2, 0], [3, 1]])
    assert outline(Graph.from_pyg(data)) == outline(Graph.from_pyg(library()))


def test_what_only_looks_like_a_mirror_stays():
    data = library()
    data["paper", "pays", "author"].update(
        {"edge_index": data[WRITES].edge_index.flip(0), "time": torch.ones(4)}
    )
    data["paper", "rev_writes", "author"].edge_index = torch.tensor([[0, 3], [0, 2]])
    data[CITES].update({"edge_index": torch.tensor([[0, 1], [1, 0]]), "edge_attr": torch.tensor([5, 9])})
    found = outline(Graph.from_pyg(data))
    assert (len(found["pays"][2]), found["rev_writes"][2]) == (4, [(3, 2, 1)])
    assert found["cites"][1:] == (True, [(0, 1, 1, 5), (1, 0, 1, 9)])


def test_bare_types_shared_names_signed_weights_and_transposed_matrices():
    data = HeteroData()
    data["paper"].y = torch.tensor([0, 1, 0])
    data["paper", "to", "venue"].update(
        {"edge_index": torch.tensor([[0], [4]]), "edge_weight": torch.tensor([-1])}
    )
    data["paper", "to", "term"].edge_index = torch.tensor([[1], [1]])
    graph = Graph.from_pyg(data)
    assert {name: len(kind) for name, kind in graph.kinds.items()} == {"paper": 3, "venue": 5, "term": 2}
    assert [(each.name, list(each.values)) for each in graph.relations] == [
        ("paper_to_venue", ["edge_weight"]),
        ("paper_to_term", []),
    ]
    assert data.node_types == ["paper"]
    transposed = Graph.from_pyg(ToSparseTensor(layout=torch.sparse_coo)(library()))
    assert outline(transposed)["cites"] == outline(Graph.from_pyg(library()))["cites"]


def test_an_embedding_on_the_edges_is_narrowed_and_its_reverse_still_goes():
    data, rng = library(), np.random.default_rng(0)
    data[WRITES].edge_attr = torch.tensor(rng.normal(size=(4, 200)))
    writes, _ = Graph.from_pyg(ToUndirected()(data)).relations
    assert len(writes.values) == 32 + 1


def test_y_is_never_a_feature_of_hetero_data():
    data, rng = library(), np.random.default_rng(0)
    y, noise = rng.integers(3, size=300), rng.normal(size=(300, 2)).astype(np.float32)
    data["paper"].update({"x": torch.tensor(np.c_[noise, y]), "y": torch.tensor(y)})
    with pytest.warns(Notice, match="copy of the labels"):
        assert np.array_equal(Graph.from_pyg(data).features, noise)


def test_predictions_go_to_the_labelled_type():
    data = library()
    prediction = predicted(Graph.from_pyg(data), {0: 7, 2: 9})
    assert prediction.to_pyg(data) is data and "predicted_y" not in data["author"]
    assert data["paper"].predicted_y.tolist() == prediction.labels.tolist()
    assert "predicted_y" in prediction.to_pyg(library(), label="author")["author"]

    data["author"].x = torch.eye(5)
    assert (
        len(predicted(Graph.from_pyg(data, label="author"), {0: 1}).to_pyg(data)["author"].predicted_y) == 5
    )
    with pytest.raises(InputError, match="5 nodes and the prediction 4"):
        prediction.to_pyg(data, label="author")


@pytest.mark.parametrize("features", [None, np.eye(3), sp.eye_array(3)])
def test_a_plain_graph_reads_back_the_same(features):
    graph = Graph([[0, 2, 0], [2, 0, 0], [0, 0, 0]], features, "abc", scaled=True)
    data = graph.to_pyg()
    assert isinstance(data, Data) and data.validate() and data.is_undirected()
    back = Graph.from_pyg(data)
    assert (back.ids, back.scaled, type(back.features)) == (graph.ids, graph.scaled, type(graph.features))
    assert (back.adjacency != graph.adjacency).nnz == 0
    assert features is None or not (back.features != graph.features).sum()


@given(st.integers(0, 2**32), st.booleans())
def test_a_graph_with_relations_reads_back_the_same(seed, directed):
    rng = np.random.default_rng(seed)
    groups = {name: Features(rng.random((6, 2), np.float32)) for name in ("a", "b")}
    kinds = [Kind("shop", Ids(list("uvwxyz")), groups), Kind("buyer", Ids(range(6)))]
    values = {"amount": rng.integers(-9, 9, 20).astype(float), "day": 20_000 + rng.random(20)}
    graph = Graph.from_relations(
        kinds,
        [
            Relation("bought", "buyer", "shop", rng.integers(6, size=(2, 20)), weights=np.arange(20.0)),
            Relation("paid", "shop", "shop", rng.integers(6, size=(2, 20)), directed, None, values, ["day"]),
        ],
    )
    data = graph.to_pyg()
    back = Graph.from_pyg(data)
    assert data.validate() and outline(back) == outline(graph)
    assert (list(back.relations[1].values), back.relations[1].times) == (["amount", "day"], ["day"])
    assert (back.kind.name, back.ids, back.scaled) == ("shop", graph.ids, True)
    assert np.array_equal(back.features, graph.features)


def test_the_labels_follow_a_relation_through_another_type():
    data, rng = HeteroData(), np.random.default_rng(0)
    y = np.arange(200) % 2
    data["paper"].y = torch.tensor(y)
    papers = np.arange(200).repeat(3)
    data[WRITES].edge_index = torch.tensor(np.array([2 * rng.integers(20, size=600) + y[papers], papers]))
    learner = Learner(Graph.from_pyg(ToUndirected(merge=False)(data)))
    learner.tell({node: y[node] for node in learner.ask(10)})
    assert (learner.predict().to_pyg(data)["paper"].predicted_y.numpy() == y).mean() > 0.95


def test_the_docs_example_runs():
    page = (Path(__file__).parents[2] / "docs/pyg.md").read_text("utf-8")
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], names := {})
    assert names["data"]["v0"].predicted_mask.logical_not().sum() == 20
