import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from torch_geometric import nn

from tests.graphs import awkward, planted
from whichnode import Graph, InputError, Learner
from whichnode.models import MODELS, Labels
from whichnode.models.features import dense, inputs
from whichnode.models.gnn.module import Module

GRAPH, TRUTH = planted()
NAMES = ["gcn", "appnp", "graphsage"]
ANSWERS = dict(enumerate(TRUTH[:15]))


@pytest.fixture(autouse=True)
def one_thread():
    torch.set_num_threads(1)


def stock_layer(name, weights, bias, x, edges):
    """PyTorch Geometric's own layer, run with these parameters."""
    if name == "appnp":
        return x @ weights + bias
    if name == "gcn":
        layer, parameters = nn.GCNConv(len(weights), len(bias)), {"lin.weight": weights.T, "bias": bias}
    else:
        own, passed = weights.T.chunk(2)
        layer = nn.SAGEConv(len(weights), len(bias))
        parameters = {"lin_l.weight": passed, "lin_l.bias": bias, "lin_r.weight": own}
    return torch.func.functional_call(layer, parameters, (x, edges))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("features", [GRAPH.features, sp.random_array((120, 60), density=0.1, rng=0)])
def test_outputs_and_gradients_are_those_of_the_stock_layers(name, features):
    graph, nodes = Graph(GRAPH.adjacency, features), np.array([50, 4])
    network = MODELS.create(name, dropout=0).network(graph, Labels(nodes, np.arange(2), 2))
    first, first_bias, second, second_bias = network.parameters
    torch.nn.init.constant_(first_bias, 0.1)
    x, edges = torch.tensor(dense(inputs(graph))), torch.tensor(np.array(graph.adjacency.nonzero())).long()
    slow = stock_layer(
        name, second, second_bias, stock_layer(name, first, first_bias, x, edges).relu(), edges
    )
    slow = nn.APPNP(10, 0.1)(slow, edges) if name == "appnp" else slow
    torch.testing.assert_close(network.everyone(), slow)
    gradients = [
        torch.autograd.grad(each.square().sum(), network.parameters)
        for each in (network.labelled(), slow[nodes])
    ]
    torch.testing.assert_close(*gradients)


class TakesData(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.GCNConv(-1, 5)

    def forward(self, data):
        return self.layer(data.x, data.edge_index, data.edge_weight).log_softmax(dim=1)


@pytest.mark.parametrize(
    "model",
    [
        *NAMES,
        nn.GAT(-1, 8, num_layers=2, out_channels=3),
        TakesData(),
        Module(lambda n_inputs, n_classes: nn.GCNConv(n_inputs, n_classes), epochs=30, rate=0.1),
    ],
    ids=[*NAMES, "module", "module that takes data", "factory"],
)
def test_it_learns_repeatably_and_leaves_torch_alone(model):
    state, results = torch.get_rng_state(), []
    for _ in range(2):
        learner = Learner(GRAPH, "doctor", model)
        learner.tell(ANSWERS)
        results.append((learner.ask(3), learner.predict().probabilities.tolist()))
    assert results[0] == results[1]
    assert (learner.predict().labels == TRUTH).mean() > 0.85
    assert torch.equal(state, torch.get_rng_state())


def test_a_module_is_not_changed_and_one_too_narrow_is_named():
    module = nn.GCNConv(8, 2)
    before, learner = module.lin.weight.clone(), Learner(GRAPH, model=module)
    learner.tell({0: "a", 1: "b"})
    learner.predict()
    assert torch.equal(before, module.lin.weight)
    learner.tell({2: "c"})
    with pytest.raises(InputError, match="3 classes have been seen"):
        learner.predict()


@pytest.mark.parametrize("name", NAMES)
def test_awkward_graphs(name):
    for graph in awkward().values():
        learner = Learner(graph, "random", MODELS.create(name, epochs=2))
        learner.tell(dict(zip(learner.ask(2), "ab", strict=False)))
        np.testing.assert_allclose(learner.predict().probabilities.sum(axis=1), 1, atol=1e-5)


def test_weights_reach_the_loss():
    for weights, expected in ([1, 1, 0.01, 0.99], 1), ([1, 1, 0.99, 0.01], 0):
        labels = Labels(np.array([0, 1, 2, 2]), np.array([0, 1, 0, 1]), 2, weights=np.array(weights))
        assert MODELS.create("gcn").fit(GRAPH, labels, 0).probabilities(np.array([2])).argmax() == expected


@pytest.mark.parametrize("device", ["gpu", "cuda:99"])
def test_a_device_that_is_not_there_is_refused(device):
    with pytest.raises(InputError, match="cannot use the device"):
        MODELS.create("gcn", device=device)


def test_without_the_extra_sgc_works_and_the_message_says_how_to_install():
    script = """
import sys
sys.modules["torch"] = sys.modules["torch_geometric"] = None
import whichnode as wn
try:
    wn.Learner(wn.Graph([[0]]), model="gcn")
except wn.InputError as error:
    print(error)
del sys.modules["torch"]
learner = wn.Learner(wn.Graph([[0, 1, 0], [1, 0, 1], [0, 1, 0]]), "doctor")
learner.tell({0: "a", 1: "b"})
print(learner.ask(), "torch" in sys.modules)
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.endswith('pip install ".[gnn]"\n[2] False\n')
