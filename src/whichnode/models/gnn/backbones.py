"""GCN (Kipf and Welling 2017), APPNP (Gasteiger et al. 2019) and GraphSAGE (Hamilton et al. 2017).

Each computes what two of PyTorch Geometric's layers would, but through its `EdgeIndex` products, which keep
their transposes between epochs, and only on the nodes that can reach a label.
"""

import warnings
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np
import scipy.sparse as sp
import torch
from torch_geometric import EdgeIndex, nn

from whichnode.arrays import Matrix, Sparse, dense, scaled
from whichnode.graph import Graph
from whichnode.graph.operators import normalised_adjacency
from whichnode.models.features import inputs
from whichnode.models.gnn.training import Network, Tensor, Trained
from whichnode.models.options import check_option
from whichnode.models.teaching import Lesson
from whichnode.tasks import Labels

Layer: TypeAlias = Callable[[Tensor], Tensor]
Step: TypeAlias = tuple[Any, str]  # of a Sequential

ON_GRAPH = "x, edge_index -> x"

warnings.filterwarnings("ignore", "Sparse (CSR tensor support is in beta|invariant checks)", UserWarning)


@dataclass(frozen=True, kw_only=True)
class Backbone(Trained):
    """Two layers with `hidden` units between them, and `dropout` before each."""

    hidden: int = 64
    dropout: float = 0.5
    reach: ClassVar[int | None] = 2  # the hops that a node's output depends on; None for any number
    branches: ClassVar[int] = 1  # the weight matrices in a layer

    def __post_init__(self) -> None:
        super().__post_init__()
        check_option("hidden", self.hidden, 1, whole=True)
        check_option("dropout", self.dropout, 0, 0.99)

    def operator(self, graph: Graph) -> Sparse:
        return normalised_adjacency(graph)

    @abstractmethod
    def mix(self, rows: Tensor, bias: Tensor, propagate: Layer, last: bool) -> Tensor:
        """A layer's output, given its input times its weights."""

    @abstractmethod
    def layer(self, weights: Tensor, bias: Tensor) -> Step:
        """A stock layer with a copy of these parameters."""

    def last_layers(self) -> list[Step]:
        return []

    def network(self, graph: Graph, labels: Labels) -> Network:
        x, operator = inputs(graph), self.operator(graph)
        parameters = []
        for fan_in, fan_out in (x.shape[1], self.hidden), (self.hidden, labels.n_classes):
            bound = (6 / (fan_in + fan_out)) ** 0.5
            weights = torch.empty(fan_in, self.branches * fan_out).uniform_(-bound, bound)
            parameters += [part.to(self.device).requires_grad_() for part in (weights, torch.zeros(fan_out))]
        near = np.zeros(graph.n_nodes, np.float32) if self.reach else np.ones(graph.n_nodes)
        near[labels.nodes] = 1
        for _ in range(self.reach or 0):
            near = np.sign(near + graph.adjacency @ near)
        nodes = np.flatnonzero(near)
        dropout = 0 if isinstance(labels, Lesson) else self.dropout
        train = self._forward(parameters, x[nodes], operator[nodes][:, nodes], dropout)
        places = self.tensor(np.searchsorted(nodes, labels.nodes))
        return Network(
            parameters,
            lambda: train()[places],
            lambda: self._forward(parameters, x, operator, 0)(),
            lambda: (self._stock(parameters), self.tensor(dense(x))),
        )

    def _stock(self, parameters: list[Tensor]) -> Any:
        """The same network of PyTorch Geometric's own layers."""
        with torch.random.fork_rng([]):
            first, second = (
                self.layer(parameters[at].detach().T, parameters[at + 1].detach()) for at in (0, 2)
            )
        dropout = torch.nn.Dropout(self.dropout), "x -> x"
        steps = [dropout, first, torch.nn.ReLU(), dropout, second, *self.last_layers()]
        return nn.Sequential("x, edge_index", steps).to(self.device).eval()

    def _forward(
        self, parameters: list[Tensor], x: Matrix, operator: Sparse, dropout: float
    ) -> Callable[[], Tensor]:
        first, first_bias, second, second_bias = parameters
        project, propagate = self._product(x, dropout), self._product(operator, 0)

        def forward() -> Tensor:
            hidden = self.mix(project(first), first_bias, propagate, last=False).relu()
            return self.mix(_dropped(hidden, dropout) @ second, second_bias, propagate, last=True)

        return forward

    def _product(self, matrix: Matrix, dropout: float) -> Layer:
        if not sp.issparse(matrix):
            whole = self.tensor(matrix)
            return lambda rows: _dropped(whole, dropout) @ rows
        entries = matrix.tocoo()
        values = self.tensor(entries.data)
        index = EdgeIndex(self.tensor(np.array(entries.coords)), sparse_size=matrix.shape, sort_order="row")
        return lambda rows: index.matmul(rows.contiguous(), input_value=_dropped(values, dropout))


def _dropped(values: Tensor, share: float) -> Tensor:
    """Dropout, which torch's own draws several times more slowly on a CPU."""
    return values * torch.rand_like(values).ge_(share).div_(1 - share) if share else values


class GCN(Backbone):
    def mix(self, rows: Tensor, bias: Tensor, propagate: Layer, last: bool) -> Tensor:
        return propagate(rows) + bias

    def layer(self, weights: Tensor, bias: Tensor) -> Step:
        layer = nn.GCNConv(weights.shape[1], len(bias))
        layer.load_state_dict({"lin.weight": weights, "bias": bias})
        return layer, ON_GRAPH


@dataclass(frozen=True, kw_only=True)
class APPNP(Backbone):
    """A perceptron whose outputs take `steps` of personalised PageRank, returning with odds `teleport`."""

    reach: ClassVar[int | None] = None
    steps: int = 10
    teleport: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        check_option("steps", self.steps, 0, whole=True)
        check_option("teleport", self.teleport, 0, 1)

    def mix(self, rows: Tensor, bias: Tensor, propagate: Layer, last: bool) -> Tensor:
        rows = start = rows + bias
        for _ in range(self.steps if last else 0):
            rows = propagate(rows).lerp(start, self.teleport)
        return rows

    def layer(self, weights: Tensor, bias: Tensor) -> Step:
        layer = torch.nn.Linear(weights.shape[1], len(bias))
        layer.load_state_dict({"weight": weights, "bias": bias})
        return layer, "x -> x"

    def last_layers(self) -> list[Step]:
        return [(nn.APPNP(self.steps, self.teleport), ON_GRAPH)]


class GraphSAGE(Backbone):
    """With the mean aggregator, over all neighbours."""

    branches = 2

    def operator(self, graph: Graph) -> Sparse:
        total = np.where(graph.degrees > 0, graph.degrees, 1)
        return graph.cache.get("neighbour mean", lambda: scaled(graph.adjacency, 1 / total, total**0))

    def mix(self, rows: Tensor, bias: Tensor, propagate: Layer, last: bool) -> Tensor:
        own, passed = rows.chunk(2, dim=1)
        return own + propagate(passed) + bias

    def layer(self, weights: Tensor, bias: Tensor) -> Step:
        layer, (own, passed) = nn.SAGEConv(weights.shape[1], len(bias)), weights.chunk(2)
        layer.load_state_dict({"lin_l.weight": passed, "lin_l.bias": bias, "lin_r.weight": own})
        return layer, ON_GRAPH
