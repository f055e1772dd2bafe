"""Ask, tell, predict: the one loop that live work and simulation both run."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from numbers import Integral
from typing import Any, Self

import numpy as np

from whichnode.arrays import Array, of_first
from whichnode.errors import InputError
from whichnode.fits import Fits
from whichnode.goals import Find, Goal, LabelAll
from whichnode.graph import Graph, Id
from whichnode.graph.addition import Addition
from whichnode.graph.grown import grown
from whichnode.graph.ids import plain
from whichnode.graph.newcomers import Newcomers
from whichnode.markup import card, tallied
from whichnode.models import Model, as_model
from whichnode.models.bayes import Bayes, BayesFit
from whichnode.models.bayes.members import Members
from whichnode.models.teaching import SoftLabels, Trained, lesson, soft_labels
from whichnode.notices import notify
from whichnode.prediction import Prediction
from whichnode.record import Record
from whichnode.sources.base import Nodes
from whichnode.sources.hints import Hinting, Hints
from whichnode.sources.hints.reading import read_hints
from whichnode.strategies import Pool, Round, Strategy, as_strategy
from whichnode.strategies.doctor_plus import worth_a_guess
from whichnode.support import sources
from whichnode.tasks import Labels, Task, task_named
from whichnode.tasks.base import check_class
from whichnode.tasks.classification import Classification
from whichnode.threads import one_blas_thread

ONLY_HINTS = "No answers yet, so the predictions rest on hints alone."
IGNORED = "With this strategy and model, hints change no prediction. Leave either at its default."


class Learner:
    """Chooses nodes to label, takes the answers, and labels the rest.

    Wherever nodes are given, one id or a boolean mask in graph order will do as well as a list of ids.

    Args:
        strategy: A name or an object that chooses the nodes.
        model: A name, a scikit-learn classifier, a PyTorch Geometric module or another object that labels
            the rest; None for the strategy's own.
        classes: The classes known beforehand, or {class: its description}. A new one may turn up in any
            answer. Where the nodes have text, their names and descriptions are a source of hints.
        candidates: The ids that may be asked about; all by default.
        seed: The same graph, seed and answers give the same batch.
        task: "multilabel" if an answer is a list of classes, and "regression" if it is a quantity.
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
        task: str = "classification",
    ) -> None:
        if not isinstance(graph, Graph):
            raise InputError(
                f"A learner needs a whichnode.Graph, not {type(graph).__name__}. Make one with "
                "Graph(adjacency), Graph.from_networkx, Graph.from_pyg, Graph.from_features or read_graph."
            )
        if not isinstance(seed, Integral) or seed < 0:
            raise InputError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
        self.graph: Graph = graph
        self.seed: int = int(seed)
        self.task: Task = task_named(task)
        self.strategy: Strategy = as_strategy(strategy)
        if getattr(self.strategy, "needs_classes", False):
            self._need_classes()
        self.model: Model = as_model(getattr(self.strategy, "model", "bayes") if model is None else model)
        if not hasattr(self.model, self.task.trainer):
            raise InputError(f"{type(self.model).__name__} cannot do {task}. Use model='bayes'.")
        self._candidates: Array | None = (
            None if candidates is None else np.unique(_positions(graph, candidates))
        )
        self._record: Record = Record(graph, self.task, classes)
        self._latest: Fits | None = None

    def ask(self, n: int = 1, *, pending: Iterable[Id] = (), find: Any = None) -> list[Any]:
        """The ids of the next `n` nodes to label, or of fewer if the pool runs out.

        The batch neither holds nor repeats the information of `pending`, the nodes that others are labelling.
        With `find`, it holds the nodes likeliest to be of that class, whatever the strategy.
        """
        out = sorted(set(_positions(self.graph, pending).tolist()) - self._record.given.keys())
        goal, round = self._goal(find), self._round(out, self._fit)
        size = min(_count(n), len(round.pool))
        batch = goal.select(round, size).tolist() if size else []
        self._record.asked |= dict.fromkeys(batch, goal.sought)
        return self.graph.ids.at(batch)

    def tell(
        self,
        answers: Mapping[Any, Any],
        *,
        picked: Iterable[Id] = (),
        sought: Mapping[Any, Any] | None = None,
    ) -> None:
        """Take {id: label} for any nodes, asked or not. A new label for a node replaces its old one.

        The nodes that `ask` returned count as the strategy's own picks. `picked` names more such nodes,
        for answers that were asked for by an earlier learner. `sought` is {id: class} for those of `find`.
        """
        asked = dict.fromkeys(_positions(self.graph, picked).tolist())
        if sought:
            asked |= zip(self.graph.ids.positions(sought).tolist(), sought.values(), strict=True)
        if self._record.add(answers, asked):
            self._latest = None

    def hint(self, guesses: Any, source: str = "hints", *, classes: Iterable[Hashable] | None = None) -> None:
        """Take guesses, which are never answers, in place of the source's earlier ones. `{}` removes it.

        They are {id: a label, a ranked list or {class: probability}}, or an array with a row for each node.
        `classes` names its columns, if they are not the learner's. docs/hints.md has the details.
        """
        columns = self.classes if classes is None else classes
        self._record.hint(hints := read_hints(self.graph, self.task, source, guesses, columns))
        self._latest = None
        if len(hints.nodes) and not self._takes_hints and not isinstance(guesses, Hints):
            notify(IGNORED)

    def worth_a_guess(self, n: int, source: str = "hints") -> list[Any]:
        """The ids of the `n` open nodes for which this source's guesses would help most, and are missing."""
        hinted = self._record.hints[source].nodes.tolist() if source in self._record.hints else []
        round = self._round(sorted({*hinted} - self._record.given.keys()), self._fit)
        return self.graph.ids.at(worth_a_guess(round, min(_count(n), len(round.pool))))

    def rule_out(self, denials: Mapping[Any, Any]) -> None:
        """Take {id: class} for each "no" to "is this node of that class?". A "yes" is a `tell`.

        The node stays in the pool, and is no longer predicted to be of that class. An answer overrides this.
        """
        self._record.rule_out(denials)
        if hasattr(self.strategy, "teach"):
            self._latest = None

    def guess(self, node: Id) -> Any:
        """The node's answer, or else its likeliest class that is not ruled out; None if there is none."""
        (position,) = self.graph.ids.positions([node]).tolist()
        prediction = self.predict([node])
        if position in self._record.given or not self.task.exclusive:
            return self._record.given.get(position, plain(prediction.labels[0]))
        ranked = [prediction.classes[at] for at in np.argsort(-prediction.probabilities[0], kind="stable")]
        return next((name for name in ranked if name not in self._record.ruled_out.get(position, ())), None)

    def skip(self, nodes: Iterable[Id]) -> None:
        """Keep nodes out of later batches. They are still predicted."""
        self._record.skipped.update(_positions(self.graph, nodes).tolist())

    def forget(self, nodes: Iterable[Id]) -> None:
        """Take back the nodes' answers, skips and ruled-out classes."""
        self._record.forget(_positions(self.graph, nodes))
        self._latest = None

    def copy(self) -> Self:
        """An independent learner with the same answers. The two share one fit until either is told more."""
        twin = copy(self)
        twin._latest, twin._record = self._fits, self._record.copy()
        return twin

    def predict(self, nodes: Iterable[Id] | None = None) -> Prediction:
        """A label for every node, or for just these."""
        at = np.arange(self.graph.n_nodes) if nodes is None else _positions(self.graph, nodes)
        return self._prediction(self.graph.ids if nodes is None else self.graph.ids.at(at), at, at, self._fit)

    def score(self, addition: Addition) -> Prediction:
        """A label for each node that the addition would bring. Nothing is changed."""
        new = Newcomers(self.graph, addition, self.graph.n_nodes + np.arange(len(addition.ids)))
        if not isinstance(self.model, Bayes):  # it is trained again, on the graph with the new rows
            twin = self.copy()
            twin.graph, twin._latest = grown(self.graph, addition), None
            return twin.predict(list(addition.ids))
        self.outputs(self.labels.nodes[:1])  # so its calibration is done once, and not for each copy
        with one_blas_thread():
            return self._prediction(
                list(addition.ids), new, new.nodes, cache(lambda: self._fit().beside(new))
            )

    def _prediction(self, ids: Sequence[Any], nodes: Nodes, at: Array, fit: Callable[[], Any]) -> Prediction:
        hints = self.hinting.sources if self._takes_hints else []
        if not self.can_predict:
            return Prediction.without_answers(ids, self.classes, self.task)
        outputs = self._outputs(fit, at)
        facts = self._record.facts(at, self.modelled_classes)
        origins = sources(self.graph, self.labels, nodes, hints, outputs)
        labels, probabilities, spread, warning = self.task.guesses(outputs, facts)
        warning = warning if self._record.given else ONLY_HINTS
        return Prediction(ids, labels, origins, probabilities, facts.classes, spread, warning, self.task)

    def soft_labels(self) -> SoftLabels:
        """The answers and the default model's probabilities for every node, to train another model on."""
        return soft_labels(self.default_fit(), self.graph.n_nodes)

    def trained(self) -> Trained:
        """A copy of the trained scikit-learn estimator or PyTorch module, with the inputs that it takes."""
        if len(classes := self.modelled_classes) < 2 or not hasattr(fit := self._fit(), "exported"):
            raise InputError(
                "There is no estimator or module to take away. That needs two classes, and a model such as "
                "'sgc', 'gcn', a scikit-learn classifier or a PyTorch module."
            )
        model, inputs = fit.exported()
        return Trained(model, inputs, classes)

    def ranking(self, name: Any, n: int | None = None) -> list[Any]:
        """The ids of the unlabelled candidates or the first `n`, the likeliest members of a class first."""
        if (number := self._modelled_number(name)) is None:
            raise InputError(f"No answer is {name!r} yet, so there is nothing to rank by. Find one first.")
        unlabelled = Pool(self.graph.n_nodes, self._candidates, np.sort(self.labels.nodes))
        count = len(unlabelled) if n is None else _count(n)
        ranked = Members(self.graph, self.default_fit()).leading(number, unlabelled.mask, count)
        return self.graph.ids.at(ranked)

    def class_number(self, name: Any) -> int | None:
        """Where one of `classes` stands in `seen_classes`; None if no answer has it."""
        check_class(self.task, name, self._record.classes)
        return self._record.seen.index(name) if name in self._record.seen else None

    def hits(self, name: Any) -> list[bool]:
        """For each answered node that was asked about to `find` this class, whether it is a member."""
        return self._record.hits(name)

    @property
    def can_predict(self) -> bool:
        """Whether there is an answer, or a hint that the model takes."""
        return bool(self._record.given or (self._takes_hints and self.hinting))

    @property
    def answers(self) -> dict[Any, Any]:
        """{id: label}, oldest first."""
        return dict(zip(self.graph.ids.at(self._record.given), self._record.given.values(), strict=True))

    @property
    def seen_classes(self) -> list[Any]:
        """The classes that occur in the answers, in the order of their numbers in `labels`."""
        return list(self._record.seen)

    @property
    def modelled_classes(self) -> list[Any]:
        """Those, then the classes that only hints name."""
        return list(self.hinting.classes) if self._takes_hints else self.seen_classes

    @property
    def classes(self) -> list[Any]:
        """The declared classes, then those that turned up."""
        return list(self._record.classes)

    @property
    def labels(self) -> Labels:
        """The answers as models and strategies see them."""
        return self._fits.labels

    @property
    def hinting(self) -> Hinting:
        """The hints as the default model sees them."""
        return self._fits.hinting

    def pool(self, without: Iterable[int] = ()) -> Pool:
        """The candidates that are neither answered, skipped nor among the positions `without`."""
        closed = np.fromiter({*self._record.given, *self._record.skipped, *without}, np.int64)
        return Pool(self.graph.n_nodes, self._candidates, np.sort(closed))

    def outputs(self, positions: Array) -> Array:
        """The model's own word: a probability for each of `modelled_classes`, or a value and its spread."""
        return self._outputs(self._fit, positions)

    def default_fit(self) -> BayesFit:
        """The default model's fit to the answers, whichever model this learner has."""
        return self._fits.default()

    def __repr__(self) -> str:
        method = f"{type(self.strategy).__name__}, {type(self.model).__name__}"
        return f"Learner({method}, {len(self.labels):,} of {self.graph.n_nodes:,} nodes labelled)"

    def _repr_html_(self) -> str:
        """It fits nothing."""
        record = self._record
        counts = Counter(name for label in record.given.values() for name in self.task.classes_of(label))
        facts = {
            "Labelled": f"{len(record.given):,} of {self.graph.n_nodes:,} nodes",
            "Classes": tallied(dict(counts.most_common()) | {name: counts[name] for name in self.classes}),
            "Skipped": len(record.skipped - record.given.keys()),
            "Hints": tallied(
                {name: len(each.nodes) for name, each in record.hints.items() if len(each.nodes)}
            ),
            "Method": f"{self.task.name}, {type(self.strategy).__name__}, {type(self.model).__name__}",
        }
        return card("Learner", facts)

    @property
    def _fits(self) -> Fits:
        if self._latest is None:
            self._latest = Fits(self.graph, self._record.labels, self._record.hinting, self.model, self.seed)
        return self._latest

    def _outputs(self, fit: Callable[[], Any], positions: Array) -> Array:
        return self.task.outputs(fit, replace(self.labels, n_classes=len(self.modelled_classes)), positions)

    def _goal(self, find: Any) -> Goal:
        if find is None:
            return LabelAll(self.strategy)
        return Find(plain(find), self._modelled_number(find), self.hits(find))

    def _modelled_number(self, name: Any) -> int | None:
        modelled = self.hinting.classes
        return modelled.index(name) if name in modelled else self.class_number(name)

    @property
    def _takes_hints(self) -> bool:
        return isinstance(self.model, Bayes) or self._is_taught

    @property
    def _is_taught(self) -> bool:
        can_learn = isinstance(self.task, Classification) and not isinstance(self.model, Bayes)
        return can_learn and getattr(self.strategy, "teaches", False)

    def _round(self, pending: list[int], fit: Callable[[], Any]) -> Round:
        def probabilities(nodes: Array) -> Array:
            self._need_classes()
            return of_first(self._outputs(fit, nodes), self.labels.n_classes)

        record = self._record
        return Round(
            graph=self.graph,
            labels=self.labels,
            pool=self.pool(pending),
            pending=np.array(pending, np.int64),
            probabilities=probabilities,
            default_fit=self.default_fit,
            seed=self.seed,
            rng=np.random.default_rng(
                [self.seed, len(record.given), sum(map(len, record.ruled_out.values()))]
            ),
            ruled_out=record.open_denials(),
            n_unseen=len(record.classes) - len(record.seen),
        )

    def _fit(self) -> Any:
        return self._fits.own(self._taught)

    def _taught(self) -> Labels:
        """The labels as the strategy weighs them, if it does. It judges by a fit to the plain ones."""
        if self._is_taught:
            return lesson(self.default_fit(), self.graph.n_nodes, self.seed)
        teach: Callable[[Round], Labels] | None = getattr(self.strategy, "teach", None)
        if teach is None or not self.task.exclusive:
            return self.labels
        return teach(self._round([], cache(lambda: self._fits.to(self.labels))))

    def _need_classes(self) -> None:
        if not self.task.exclusive:
            raise InputError(
                f"{type(self.strategy).__name__} chooses by classes, so it cannot do {self.task.name}. "
                "Use strategy='doctor-plus', or model='bayes' with 'doctor' or 'vopt'."
            )


def _count(n: Any) -> int:
    if not isinstance(n, Integral) or n < 0:
        raise InputError(f"Ask for a whole number of nodes, 0 or more, not {n!r}.")
    return int(n)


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
