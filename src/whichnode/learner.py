"""Ask, tell, predict: the one loop that live work and simulation both run."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np

from whichnode import predicting
from whichnode.answers import Answers
from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph import Graph, Id
from whichnode.graph.ids import plain
from whichnode.models import Labels, Model, Regressor, as_model
from whichnode.prediction import Prediction
from whichnode.strategies import Pool, Round, Strategy, as_strategy
from whichnode.strategies.base import checked_batch

Task = Literal["classification", "regression"]


@dataclass
class _Slot:
    """Holds a Fit or a RegressionFit once one is needed, for a learner and all its untouched copies."""

    fit: Any = None


class Learner:
    """Chooses nodes to label, takes the answers, and labels the rest.

    Wherever nodes are given, one id or a boolean mask in graph order will do as well as a list of ids.

    Args:
        strategy: A name or an object that chooses the nodes.
        model: A name, a scikit-learn classifier, a PyTorch Geometric module or another object that labels
            the rest; None for the strategy's own.
        classes: The classes known beforehand. A new one may turn up in any answer.
        candidates: The ids that may be asked about; all by default.
        seed: The same graph, seed and answers give the same batch.
        task: "regression" if the answers are quantities.
    """

    def __init__(
        self,
        graph: Graph,
        strategy: str | Strategy = "doctor-plus",
        model: Any = None,
        classes: Iterable[Hashable] | None = None,
        candidates: Iterable[Id] | None = None,
        seed: int = 0,
        *,
        task: Task = "classification",
    ) -> None:
        if not isinstance(graph, Graph):
            raise InputError(
                f"A learner needs a whichnode.Graph, not {type(graph).__name__}. Make one with "
                "Graph(adjacency), Graph.from_networkx, Graph.from_pyg, Graph.from_features or read_graph."
            )
        if task not in ("classification", "regression"):
            raise InputError(f"The task must be 'classification' or 'regression', not {task!r}.")
        if not isinstance(seed, Integral) or seed < 0:
            raise InputError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
        self.graph: Graph = graph
        self.seed: int = int(seed)
        self.task: Task = task
        self.strategy: Strategy = as_strategy(strategy)
        if task == "regression" and getattr(self.strategy, "needs_classes", False):
            raise self._no_regression()
        self.model: Model = as_model(getattr(self.strategy, "model", "bayes") if model is None else model)
        if task == "regression" and not isinstance(self.model, Regressor):
            raise InputError(f"{type(self.model).__name__} cannot do regression. Use model='bayes'.")
        self._candidates: Array | None = (
            None if candidates is None else np.unique(_positions(graph, candidates))
        )
        self._told: Answers = Answers(graph, classes, regression=task == "regression")
        self._slot: _Slot = _Slot()

    def ask(self, n: int = 1, *, pending: Iterable[Id] = ()) -> list[Any]:
        """The ids of the next `n` nodes to label, or of fewer if the pool runs out.

        The batch neither holds nor repeats the information of `pending`, the nodes that others are labelling.
        """
        if not isinstance(n, Integral) or n < 0:
            raise InputError(f"Ask for a whole number of nodes, 0 or more, not {n!r}.")
        out = sorted(set(_positions(self.graph, pending).tolist()) - self._told.given.keys())
        round = self._round(out, self.probabilities)
        size = min(int(n), len(round.pool))
        batch = checked_batch(self.strategy, round, size).tolist() if size else []
        self._told.picks.update(batch)
        return self.graph.ids.at(batch)

    def tell(self, answers: Mapping[Any, Any], *, picked: Iterable[Id] = ()) -> None:
        """Take {id: label} for any nodes, asked or not. A new label for a node replaces its old one.

        The nodes that `ask` returned count as the strategy's own picks. `picked` names more such nodes,
        for answers that were asked for by an earlier learner.
        """
        if self._told.add(answers, _positions(self.graph, picked)):
            self._slot = _Slot()

    def rule_out(self, denials: Mapping[Any, Any]) -> None:
        """Take {id: class} for each "no" to "is this node of that class?". A "yes" is a `tell`.

        The node stays in the pool, and is no longer predicted to be of that class. An answer overrides this.
        """
        self._told.rule_out(denials)
        if hasattr(self.strategy, "teach"):
            self._slot = _Slot()

    def guess(self, node: Id) -> Any:
        """The node's answer, or else its likeliest class that is not ruled out; None if there is none."""
        if self.task == "regression":
            return plain(self.predict([node]).labels[0])
        told, at, classes = self._told, self.graph.ids.positions([node]), self.classes
        if at[0] in told.given:
            return told.given[at[0]]
        if told.given:
            (chances,) = predicting.class_probabilities(told, at, self.probabilities)
            classes = [classes[number] for number in np.argsort(-chances, kind="stable")]
        return next((name for name in classes if name not in told.ruled_out.get(at[0], ())), None)

    def skip(self, nodes: Iterable[Id]) -> None:
        """Keep nodes out of later batches. They are still predicted."""
        self._told.skipped.update(_positions(self.graph, nodes).tolist())

    def forget(self, nodes: Iterable[Id]) -> None:
        """Take back the nodes' answers, skips and ruled-out classes."""
        self._told.forget(_positions(self.graph, nodes))
        self._slot = _Slot()

    def copy(self) -> Self:
        """An independent learner with the same answers. The two share one fit until either is told more."""
        twin = copy(self)
        twin._told = self._told.copy()
        return twin

    def predict(self, nodes: Iterable[Id] | None = None) -> Prediction:
        """A label for every node, or for just these."""
        at = np.arange(self.graph.n_nodes) if nodes is None else _positions(self.graph, nodes)
        ids = self.graph.ids if nodes is None else self.graph.ids.at(at)
        if not self._told.given:
            return predicting.without_answers(self._told, at, ids)
        if self.task == "regression":
            return predicting.of_quantities(self._told, at, ids, self.moments)
        return predicting.of_classes(self._told, at, ids, self.probabilities)

    @property
    def answers(self) -> dict[Any, Any]:
        """{id: label}, oldest first."""
        return dict(zip(self.graph.ids.at(self._told.given), self._told.given.values(), strict=True))

    @property
    def seen_classes(self) -> list[Any]:
        """The classes that occur in the answers, in the order of their numbers in `labels`."""
        return list(self._told.seen)

    @property
    def classes(self) -> list[Any]:
        """The declared classes, then those that turned up."""
        return list(self._told.classes)

    @property
    def labels(self) -> Labels:
        """The answers as models and strategies see them."""
        return self._told.labels

    def pool(self, without: Iterable[int] = ()) -> Pool:
        """The candidates that are neither answered, skipped nor among the positions `without`."""
        closed = np.fromiter({*self._told.given, *self._told.skipped, *without}, np.int64)
        return Pool(self.graph.n_nodes, self._candidates, np.sort(closed))

    def probabilities(self, positions: Array) -> Array:
        """The model's own output at these positions, with a column for each of `seen_classes`."""
        if self.task == "regression":
            raise self._no_regression()
        if self.labels.n_classes < 2:
            return np.ones((len(positions), 1), np.float32)
        return np.asarray(self._fitted().probabilities(positions))

    def moments(self, positions: Array) -> tuple[Array, Array]:
        """In regression, the model's own value and spread at these positions."""
        value, spread = self._fitted().moments(positions)
        return np.asarray(value), np.asarray(spread)

    def __repr__(self) -> str:
        method = f"{type(self.strategy).__name__}, {type(self.model).__name__}"
        return f"Learner({method}, {len(self.labels):,} of {self.graph.n_nodes:,} nodes labelled)"

    def _round(self, pending: list[int], probabilities: Callable[[Array], Array]) -> Round:
        told = self._told
        return Round(
            graph=self.graph,
            labels=told.labels,
            pool=self.pool(pending),
            pending=np.array(pending, np.int64),
            probabilities=probabilities,
            seed=self.seed,
            rng=np.random.default_rng([self.seed, len(told.given), sum(map(len, told.ruled_out.values()))]),
            ruled_out=told.open_denials(),
            n_unseen=len(told.classes) - len(told.seen),
        )

    def _fitted(self) -> Any:
        slot = self._slot
        if slot.fit is None:
            if self.task == "regression" and isinstance(self.model, Regressor):
                slot.fit = self.model.regress(self.graph, self.labels, self.seed)
            else:
                slot.fit = self.model.fit(self.graph, self._taught(), self.seed)
        return slot.fit

    def _taught(self) -> Labels:
        """The labels as the strategy weighs them, if it does. It judges by a fit to the plain ones."""

        def plainly(nodes: Array) -> Array:
            return self.model.fit(self.graph, self.labels, self.seed).probabilities(nodes)

        teach = getattr(self.strategy, "teach", None)
        return teach(self._round([], plainly)) if teach else self.labels

    def _no_regression(self) -> InputError:
        return InputError(
            f"{type(self.strategy).__name__} chooses by classes, so it cannot do regression. "
            "Use strategy='doctor-plus', 'doctor' or 'vopt'."
        )


def _positions(graph: Graph, nodes: Any) -> Array:
    """The positions that some ids, one id or a boolean mask stand for."""
    nodes = nodes.tolist() if hasattr(nodes, "tolist") else nodes
    several = isinstance(nodes, Iterable) and not isinstance(nodes, str | bytes)
    if not several or (isinstance(nodes, tuple) and nodes in graph.ids):
        return graph.ids.positions([nodes])
    nodes = list(nodes)
    is_mask = nodes and all(isinstance(node, bool | np.bool_) for node in nodes)
    if not is_mask or isinstance(graph.ids[0], bool):
        return graph.ids.positions(nodes)
    if len(nodes) != graph.n_nodes:
        raise InputError(f"The mask has {len(nodes):,} values for {graph.n_nodes:,} nodes. Give one a node.")
    return np.flatnonzero(nodes)
