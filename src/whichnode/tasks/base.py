"""What a task must do, and the answers as models and strategies see them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.tasks.order import fixed_order


class Facts(NamedTuple):
    """What a learner knows besides its model, for some rows of a prediction.

    Attributes:
        seen: The classes in the answers, as the model numbers them. `classes` has the declared ones too.
        given: {row: its answer}, and `denied` {row: the classes that it is not}.
    """

    n_answers: int
    seen: list[Any]
    classes: list[Any]
    given: Mapping[int, Any]
    denied: Mapping[int, set[Any]]


class Guesses(NamedTuple):
    """The fields of a `Prediction` that a task fills in."""

    labels: Array
    probabilities: Array
    spread: Array | None = None
    warning: str | None = None


class Task(Protocol):
    """A *label* is an answer as its user gave it, and a *value* the same as a model sees it.

    Attributes:
        exclusive: Whether a label is exactly one class.
        measure: The figure that an audit gives.
        trainer: The method by which a model learns this task.
    """

    name: str
    has_classes: bool
    exclusive: bool
    measure: str
    trainer: str

    def checked(self, label: Any) -> Any:
        """The label, or an InputError that completes "The answer for X …"."""

    def read(self, text: Any) -> Any:
        """The label that a text from the log or a form stands for."""

    def written(self, label: Any) -> str:
        """The text that `read` takes back."""

    def classes_of(self, label: Any) -> Sequence[Any]: ...

    def renamed(self, label: Any, rename: Callable[[Any], Any]) -> Any:
        """The label with each of its classes replaced."""

    def combined(self, labels: Sequence[Any]) -> Any:
        """One label for several people's; None if they leave it open."""

    def agree(self, labels: Sequence[Any]) -> bool:
        """Whether several people's labels are no conflict."""

    def among(self, label: Any, classes: frozenset[Any]) -> Any:
        """The label as given by someone who knew of just these classes."""

    def encoded(self, labels: Sequence[Any], classes: Sequence[Any]) -> Array: ...

    def decoded(self, value: Any, classes: Sequence[Any]) -> Any: ...

    def memberships(self, values: Array, n_classes: int) -> Array:
        """One row a value and one column a class: 1 if it has the class, 0 if not, −1 if that is unknown."""

    def chosen(self, probabilities: Array) -> Array:
        """Whether each row's predicted label has each class."""

    def confidence(self, probabilities: Array) -> Array:
        """The probability of each row's predicted label."""

    def outputs(self, fit: Callable[[], Any], labels: "Labels", nodes: Array) -> Array:
        """What a trained model says of the nodes, one row each. `fit` trains it, if that is needed."""

    def guesses(self, outputs: Array, facts: Facts) -> Guesses:
        """From those rows to labels, in which the answers prevail."""

    def scores(self, guesses: Guesses, classes: Sequence[Any], truth: Array) -> dict[str, float]:
        """How good the guesses are, by name."""


def average_precision(members: Array, scores: Array) -> float:
    """NaN without a member."""
    from sklearn.metrics import average_precision_score

    return float(average_precision_score(members, scores)) if members.any() else np.nan


def check_class(task: Task, name: Any, classes: list[Any]) -> None:
    if not task.has_classes:
        raise InputError(f"There is no class {name!r}: in {task.name} the answers are numbers.")
    if name not in classes:
        known = ", ".join(map(repr, classes[:20])) + ", …" * (len(classes) > 20)
        raise InputError(
            f"There is no class {name!r}. The classes are: {known or 'none'}. "
            "A class that has no answer yet must be declared first."
        )


def classes_in(task: Task, labels: Iterable[Any]) -> list[Any]:
    """In the order in which they first occur."""
    return list(dict.fromkeys(name for label in dict.fromkeys(labels) for name in task.classes_of(label)))


@dataclass(frozen=True)
class Labels:
    """The answers in hand, oldest first but for bulk imports. No model or strategy sees any other label.

    Attributes:
        nodes: Positions in the graph.
        values: Class numbers from 0 to `n_classes` − 1, each of which occurs; or numbers, in regression; or
            for tags a row of `Task.memberships` each.
        n_classes: How many classes have been seen; 0 in regression.
        weights: How far each answer is to be believed, from 0 to 1; None for all alike. With weights, a node
            may occur once for each class that it could have.
        picked: Whether the strategy chose each node itself; None for none of them.
        turns: Numbers that rise with the time of each answer, and are 0 for a bulk import; None for all 0.
        task: The task's name.
        found: Whether each node was chosen as a likely member of some class; None for none of them.
        ranks: The nodes' places in the order of their ids; None if those are their positions.
    """

    nodes: Array
    values: Array
    n_classes: int
    task: str = "classification"
    weights: Array | None = None
    picked: Array | None = None
    turns: Array | None = None
    found: Array | None = None
    ranks: Array | None = None

    def __len__(self) -> int:
        return len(self.nodes)

    def only(self, mask: Array) -> "Labels":
        """Some of the answers, under the same numbers for the classes."""
        arrays: dict[str, Any] = {
            name: each[mask] for name, each in vars(self).items() if isinstance(each, np.ndarray)
        }
        return replace(self, **arrays)

    @property
    def beliefs(self) -> Array:
        """The weights, or ones."""
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def picks(self) -> Array:
        """`picked`, or all false."""
        return np.zeros(len(self), bool) if self.picked is None else self.picked

    @property
    def finds(self) -> Array:
        """`found`, or all false."""
        return np.zeros(len(self), bool) if self.found is None else self.found

    @property
    def keys(self) -> Array:
        """What to shuffle the answers by, so that the order of a table's rows changes nothing."""
        return self.nodes if self.ranks is None else self.ranks

    @property
    def history(self) -> Array:
        """The answers' numbers in an order in which only the places of picks and finds carry meaning."""
        return fixed_order(self.keys, self.picks | self.finds)
