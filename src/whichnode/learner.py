"""Ask, tell, predict: the one loop that live work and simulation both run."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph import Graph, Id
from whichnode.graph.ids import plain
from whichnode.models import Fit, Labels, Model, Regressor, as_model
from whichnode.prediction import Prediction
from whichnode.strategies import STRATEGIES, Pool, Round, Strategy

Task = Literal["classification", "regression"]


class Learner:
    """Chooses nodes to label, takes the answers, and labels the rest.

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
        if task not in ("classification", "regression"):
            raise InputError(f"The task must be 'classification' or 'regression', not {task!r}.")
        if not isinstance(seed, Integral) or seed < 0:
            raise InputError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
        self.graph: Graph = graph
        self.seed: int = int(seed)
        self.task: Task = task
        self.strategy: Strategy = STRATEGIES.create(strategy) if isinstance(strategy, str) else strategy
        if isinstance(self.strategy, type) or not isinstance(self.strategy, Strategy):
            raise InputError(
                f"{strategy!r} is no strategy. Give an instance with select(round, size), "
                f"or one of: {', '.join(STRATEGIES.names())}."
            )
        if task == "regression" and getattr(self.strategy, "needs_classes", False):
            raise self._no_regression()
        self.model: Model = as_model(getattr(self.strategy, "model", "bayes") if model is None else model)
        if task == "regression" and not isinstance(self.model, Regressor):
            raise InputError(f"{type(self.model).__name__} cannot do regression. Use model='bayes'.")
        self._declared: list[Any] = [] if classes is None else [plain(name) for name in classes]
        self._candidates: Array | None = (
            None if candidates is None else np.unique(graph.ids.positions(candidates))
        )
        self._answers: dict[int, Any] = {}
        self._skipped: set[int] = set()
        self._ruled_out: dict[int, set[Any]] = {}
        self._fit: Fit | None = None

    def ask(self, n: int = 1, *, pending: Iterable[Id] = ()) -> list[Any]:
        """The ids of the next `n` nodes to label, or of fewer if the pool runs out.

        The batch neither holds nor repeats the information of `pending`, the nodes that others are labelling.
        """
        if not isinstance(n, Integral) or n < 0:
            raise InputError(f"Ask for a whole number of nodes, 0 or more, not {n!r}.")
        out = sorted(set(self.graph.ids.positions(pending).tolist()) - self._answers.keys())
        round = self._round(out, self._seen_probabilities)
        size = min(int(n), len(round.pool))
        if size == 0:
            return []
        batch = np.asarray(self.strategy.select(round, size))
        if fault := _fault(batch, size, round.pool):
            raise InputError(
                f"{type(self.strategy).__name__}.select returned {fault}. "
                f"It must return {size} distinct positions from round.pool."
            )
        return self.graph.ids.at(batch)

    def tell(self, answers: Mapping[Any, Any]) -> None:
        """Take {id: label} for any nodes, asked or not. A new label for a node replaces its old one."""
        by_position = self._by_position(answers)
        if not by_position.items() <= self._answers.items():
            self._answers |= by_position
            self._skipped -= by_position.keys()
            self._fit = None

    def rule_out(self, denials: Mapping[Any, Any]) -> None:
        """Take {id: class} for each "no" to "is this node of that class?". A "yes" is a `tell`.

        The node stays in the pool, and is no longer predicted to be of that class. An answer overrides this.
        """
        if self.task == "regression":
            raise InputError("Only a class can be ruled out, and this learner does regression.")
        for position, label in self._by_position(denials).items():
            self._ruled_out.setdefault(position, set()).add(label)
        if hasattr(self.strategy, "teach"):
            self._fit = None

    def guess(self, node: Id) -> Any:
        """The node's answer, or else its likeliest class that is not ruled out; None if there is none."""
        if self.task == "regression":
            return plain(self.predict([node]).labels[0])
        at = self.graph.ids.positions([node])
        if at[0] in self._answers:
            return self._answers[at[0]]
        classes, denied = self.classes, self._ruled_out.get(at[0], ())
        order = (
            np.argsort(-self._probabilities(at)[0], kind="stable") if self._answers else range(len(classes))
        )
        return next((classes[number] for number in order if classes[number] not in denied), None)

    def skip(self, nodes: Iterable[Id]) -> None:
        """Keep nodes out of later batches. They are still predicted."""
        self._skipped.update(self.graph.ids.positions(nodes).tolist())

    def forget(self, nodes: Iterable[Id]) -> None:
        """Take back the nodes' answers, skips and ruled-out classes."""
        for position in self.graph.ids.positions(nodes).tolist():
            self._answers.pop(position, None)
            self._ruled_out.pop(position, None)
            self._skipped.discard(position)
        self._fit = None

    def predict(self, nodes: Iterable[Id] | None = None) -> Prediction:
        """A label for every node, or for just these."""
        at = np.arange(self.graph.n_nodes) if nodes is None else self.graph.ids.positions(nodes)
        ids = self.graph.ids if nodes is None else self.graph.ids.at(at)
        answered = np.flatnonzero(np.isin(at, list(self._answers)))
        answers = [self._answers[position] for position in at[answered].tolist()]
        sources = np.where(self._supported(at), "model", "none")
        sources[answered] = "human"
        classes = self.classes
        if not self._answers:
            uniform = np.full((len(at), len(classes)), 1 / max(len(classes), 1), np.float32)
            return Prediction(
                ids, np.full(len(at), None), sources, uniform, classes, warning="No answers yet."
            )
        if self.task == "regression":
            assert isinstance(self.model, Regressor)
            mean, spread = self.model.regress(self.graph, self.labels, self.seed).moments(at)
            mean[answered], spread[answered] = answers, 0
            return Prediction(ids, mean, sources, np.empty((len(at), 0), np.float32), [], spread)
        probabilities = self._probabilities(at)
        column = {name: number for number, name in enumerate(classes)}
        for row in np.flatnonzero(np.isin(at, list(self._ruled_out))):
            allowed = [name not in self._ruled_out[at[row]] for name in classes]
            if any(allowed):
                left = (probabilities[row] + 1e-12) * allowed
                probabilities[row] = left / left.sum()
        probabilities[answered] = 0
        probabilities[answered, [column[answer] for answer in answers]] = 1
        names = np.fromiter(classes, object, len(classes))
        alone = len(self.seen_classes) == 1
        warning = "All answers so far are of one class, so every node is given that class." if alone else None
        return Prediction(
            ids, names[probabilities.argmax(axis=1)], sources, probabilities, classes, None, warning
        )

    @property
    def answers(self) -> dict[Any, Any]:
        """{id: label}, oldest first."""
        return dict(zip(self.graph.ids.at(self._answers), self._answers.values(), strict=True))

    @property
    def seen_classes(self) -> list[Any]:
        """The classes that occur in the answers, in the order of their numbers in `labels`."""
        return [] if self.task == "regression" else list(dict.fromkeys(self._answers.values()))

    @property
    def classes(self) -> list[Any]:
        """The declared classes, then those that turned up."""
        return list(dict.fromkeys(self._declared + self.seen_classes))

    @property
    def labels(self) -> Labels:
        """The answers as models and strategies see them."""
        nodes = np.fromiter(self._answers, np.int64, len(self._answers))
        if self.task == "regression":
            return Labels(nodes, np.array(list(self._answers.values()), float), 0, regression=True)
        number = {name: position for position, name in enumerate(self.seen_classes)}
        return Labels(
            nodes, np.array([number[label] for label in self._answers.values()], np.int64), len(number)
        )

    def pool(self, without: Iterable[int] = ()) -> Pool:
        """The candidates that are neither answered, skipped nor among the positions `without`."""
        closed = sorted({*self._answers, *self._skipped, *without})
        return Pool(self.graph.n_nodes, self._candidates, np.array(closed, np.int64))

    def _round(self, pending: list[int], probabilities: Callable[[Array], Array]) -> Round:
        labels, seen, classes = self.labels, self.seen_classes, self.classes
        ruled_out = {
            position: [number for number, name in enumerate(seen) if name in denied]
            for position, denied in self._ruled_out.items()
            if position not in self._answers and not denied.issuperset(classes)
        }
        rng = np.random.default_rng([self.seed, len(labels), sum(map(len, self._ruled_out.values()))])
        out, unseen = np.array(pending, np.int64), len(classes) - len(seen)
        return Round(
            self.graph, labels, self.pool(pending), out, probabilities, self.seed, rng, ruled_out, unseen
        )

    def _no_regression(self) -> InputError:
        return InputError(
            f"{type(self.strategy).__name__} chooses by classes, so it cannot do regression. "
            "Use strategy='doctor-plus', 'doctor' or 'vopt'."
        )

    def _by_position(self, answers: Mapping[Any, Any]) -> dict[int, Any]:
        if not hasattr(answers, "items"):
            raise InputError("Give the answers as a mapping from id to label, such as {node: 'shop'}.")
        checked = {node: self._checked(node, plain(label)) for node, label in answers.items()}
        return dict(zip(self.graph.ids.positions(checked).tolist(), checked.values(), strict=True))

    def _checked(self, node: Id, label: Any) -> Any:
        if self.task == "regression":
            if not isinstance(label, Real) or not math.isfinite(label):
                raise InputError(f"The answer for {node!r} must be a finite number, not {label!r}.")
        elif label is None or not isinstance(label, Hashable) or (label == label) is not True:
            raise InputError(
                f"The answer for {node!r} is {label!r}, which is no class. Skip the node instead."
            )
        return label

    def _seen_probabilities(self, nodes: Array) -> Array:
        if self.task == "regression":
            raise self._no_regression()
        if self._fit is None:
            labels = plainly = self.labels
            if labels.n_classes < 2:
                return np.ones((len(nodes), 1), np.float32)
            if teach := getattr(self.strategy, "teach", None):
                labels = teach(
                    self._round(
                        [], lambda at: self.model.fit(self.graph, plainly, self.seed).probabilities(at)
                    )
                )
            self._fit = self.model.fit(self.graph, labels, self.seed)
        return self._fit.probabilities(nodes)

    def _probabilities(self, nodes: Array) -> Array:
        """The model knows only the classes seen; those just declared share one answer's worth of doubt."""
        classes, seen = self.classes, self.seen_classes
        unseen = len(classes) - len(seen)
        doubt = 1 / (len(self._answers) + len(classes) + 1) if unseen else 0
        probabilities = np.full((len(nodes), len(classes)), doubt / max(unseen, 1), np.float32)
        probabilities[:, [classes.index(name) for name in seen]] = (1 - doubt) * self._seen_probabilities(
            nodes
        )
        return probabilities

    def _supported(self, nodes: Array) -> Array:
        """Whether a path, or features at both ends, connect each node with an answer."""
        components = self.graph.components
        answered, described = np.zeros((2, components.max() + 1), bool)
        answered[components[list(self._answers)]] = True
        described[components[self.graph.described]] = True
        return np.asarray((answered | (described & (answered & described).any()))[components[nodes]])


def _fault(batch: Array, size: int, pool: Pool) -> str | None:
    """What is wrong with a strategy's batch, if anything."""
    if batch.shape != (size,):
        return f"an array of shape {batch.shape}"
    if batch.dtype.kind not in "iu":
        return f"values of type {batch.dtype}"
    if len(set(batch.tolist())) < size:
        return "a node twice"
    if not (held := pool.holds(batch)).all():
        return f"position {batch[held.argmin()]}, which is not in the pool"
    return None
