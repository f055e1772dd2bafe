"""A user's own PyTorch Geometric module as the model."""

from copy import deepcopy
from dataclasses import KW_ONLY, dataclass
from inspect import signature
from typing import Any

import numpy as np
import torch
from torch_geometric.data import Data

from whichnode.arrays import dense
from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.models.features import inputs
from whichnode.models.gnn.training import Network, Tensor, Trained
from whichnode.tasks import Labels


@dataclass(frozen=True)
class Module(Trained):
    """Trains a copy of `module` with its parameters reset, or else what `module(n_inputs, n_classes)` builds.

    The module is called as `module(x, edge_index)`, with `edge_weight` if it takes one and the graph has
    weights, or as `module(data)` if it takes one argument. It gives logits, one column a class or more.
    """

    module: Any
    _: KW_ONLY
    epochs: int = 100
    rate: float = 0.01

    def network(self, graph: Graph, labels: Labels) -> Network:
        x, edges = self.tensor(dense(inputs(graph))), graph.adjacency.tocoo()
        module = self._fresh(x.shape[1], labels.n_classes).to(self.device)
        given = {"x": x, "edge_index": self.tensor(np.array(edges.coords), torch.long)}
        takes = signature(module.forward).parameters
        if ("edge_weight" in takes or len(takes) == 1) and (edges.data != 1).any():
            given["edge_weight"] = self.tensor(edges.data)
        arguments = [Data(**given)] if len(takes) == 1 else [given.pop("x"), given.pop("edge_index")]

        def logits(training: bool) -> Tensor:
            outputs = module.train(training)(*arguments, **({} if len(takes) == 1 else given))
            if outputs.ndim != 2 or outputs.shape[1] < labels.n_classes:
                raise InputError(
                    f"{type(module).__name__} gives outputs of shape {tuple(outputs.shape)}, and "
                    f"{labels.n_classes} classes have been seen. Give it one output column a class."
                )
            return outputs[:, : labels.n_classes]

        with torch.no_grad():
            logits(training=False)  # lazy layers take their sizes here
        places = self.tensor(labels.nodes)
        return Network(
            list(module.parameters()),
            lambda: logits(True)[places],
            lambda: logits(False),
            lambda: (deepcopy(module).eval(), x.clone()),
        )

    def _fresh(self, n_inputs: int, n_classes: int) -> Any:
        if not isinstance(self.module, torch.nn.Module):
            return self.module(n_inputs, n_classes)
        module = deepcopy(self.module)
        for layer in module.modules():
            if hasattr(layer, "reset_parameters"):
                layer.reset_parameters()
        return module
