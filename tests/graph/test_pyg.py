"""PyTorch Geometric's graphs in, and predictions back."""

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
import torch
from torch_geometric.data import Data, HeteroData

from tests.graph.test_converters import predicted
from whichnode import Graph, InputError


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
    with pytest.raises(InputError, match="to_homogeneous"):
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
