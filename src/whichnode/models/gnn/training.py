"""The one training loop: a fixed number of full-batch epochs, so that no validation label is needed."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import torch

from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.models.base import Table
from whichnode.models.options import check_option
from whichnode.models.teaching import Lesson, soft_targets
from whichnode.progress import track
from whichnode.tasks import Labels

Tensor: TypeAlias = Any  # torch is optional, so its types are not checked

TAUGHT_EPOCHS = 3  # times the usual. A lesson has more to learn, and little noise that needs a penalty.


@dataclass(frozen=True)
class Network:
    """A fresh network: its parameters, the labelled nodes' logits in training, and all logits afterwards.

    `exported` gives it as a module that takes `x` and `edge_index`, and that `x`.
    """

    parameters: list[Tensor]
    labelled: Callable[[], Tensor]
    everyone: Callable[[], Tensor]
    exported: Callable[[], tuple[Any, Tensor]]


@dataclass(frozen=True)
class NetworkFit(Table):
    exported: Callable[[], tuple[Any, Tensor]]


@dataclass(frozen=True, kw_only=True)
class Trained(ABC):
    """Adam on the cross-entropy, from a fresh start in each fit. `device` is any that torch knows."""

    epochs: int = 50
    rate: float = 0.02
    weight_decay: float = 1e-3
    device: str = "cpu"

    def __post_init__(self) -> None:
        check_option("epochs", self.epochs, 1, whole=True)
        check_option("rate", self.rate, 0)
        check_option("weight_decay", self.weight_decay, 0)
        try:
            torch.empty(0, device=self.device)
        except (RuntimeError, AssertionError, ImportError) as error:
            reason = str(error).partition("\n")[0]
            raise InputError(f"torch cannot use the device {self.device!r} ({reason}). Try 'cpu'.") from error

    @abstractmethod
    def network(self, graph: Graph, labels: Labels) -> Network: ...

    def tensor(self, array: Any, dtype: Any = None) -> Tensor:
        return torch.tensor(array, dtype=dtype, device=self.device)

    def fit(self, graph: Graph, labels: Labels, seed: int) -> NetworkFit:
        device = torch.device(self.device)
        others = [] if device.type == "cpu" else [device]
        # The caller's own random streams are left as they were.
        with torch.random.fork_rng(others, device_type=device.type), torch.enable_grad():
            (torch.manual_seed if others else torch.default_generator.manual_seed)(seed % 2**64)
            network = self.network(graph, labels)
            taught = isinstance(labels, Lesson)
            epochs, decay = (TAUGHT_EPOCHS * self.epochs, 0) if taught else (self.epochs, self.weight_decay)
            optimiser = torch.optim.Adam(network.parameters, self.rate, weight_decay=decay, fused=True)
            soft = soft_targets(labels)
            targets = self.tensor(soft / soft.sum(), torch.float32)
            for _ in track(range(epochs), "Training the network, epoch"):
                optimiser.zero_grad()
                torch.nn.functional.cross_entropy(network.labelled(), targets, reduction="sum").backward()
                optimiser.step()
            with torch.no_grad():
                return NetworkFit(network.everyone().softmax(dim=1).cpu().numpy(), network.exported)
