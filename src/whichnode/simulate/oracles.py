"""Stand-ins for the person who answers."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.learner import Learner

Answer = Callable[[list[Any]], None]


@dataclass(frozen=True)
class Oracle:
    """`accuracy` is the chance that an answer is right, which strategies such as RIM are told."""

    accuracy: float = field(default=1.0, init=False, repr=False)

    def beliefs(self, truth: Array, rng: np.random.Generator) -> Array:
        """What it takes each node's label to be. Drawn before the run, so all strategies meet the same."""
        return truth

    def answering(self, learner: Learner, beliefs: Mapping[Any, Any]) -> Answer:
        """A function that answers one question about each of the nodes that it is given."""
        return lambda nodes: learner.tell({node: beliefs[node] for node in nodes})

    def __str__(self) -> str:
        return type(self).__name__


@dataclass(frozen=True)
class Exact(Oracle):
    """Gives the true label."""

    def __str__(self) -> str:
        return "exact"


@dataclass(frozen=True)
class Noisy(Oracle):
    """Right with probability `accuracy`, otherwise uniform over the wrong classes: the setting of RIM."""

    accuracy: float = 0.7

    def __post_init__(self) -> None:
        if not 0 < self.accuracy <= 1:
            raise InputError(f"An oracle's accuracy lies above 0 and at most at 1, not at {self.accuracy:g}.")

    def beliefs(self, truth: Array, rng: np.random.Generator) -> Array:
        classes = list(dict.fromkeys(truth.tolist()))
        numbers = np.array([classes.index(label) for label in truth.tolist()])
        wrong = rng.random(len(truth)) >= self.accuracy
        shifts = wrong * rng.integers(1, max(len(classes), 2), len(truth))
        return np.asarray(np.fromiter(classes, object)[(numbers + shifts) % len(classes)])

    def __str__(self) -> str:
        return f"noisy:{self.accuracy:g}"


@dataclass(frozen=True)
class YesNo(Oracle):
    """Says only whether the learner's guess is right: the setting of IGP.

    A node may be asked about again, and is labelled by a "yes" or once only one class is left for it.
    """

    def answering(self, learner: Learner, beliefs: Mapping[Any, Any]) -> Answer:
        denials: Counter[Any] = Counter()

        def answer(nodes: list[Any]) -> None:
            wrong = {node: guess for node in nodes if (guess := learner.guess(node)) != beliefs[node]}
            learner.rule_out(wrong)
            denials.update(wrong.keys())
            undecided = {node for node in wrong if denials[node] < len(learner.classes) - 1}
            learner.tell({node: beliefs[node] for node in nodes if node not in undecided})

        return answer

    def __str__(self) -> str:
        return "yes-no"


def oracle_named(name: str | Oracle) -> Oracle:
    """The oracle that "exact", "noisy", "noisy:0.9" or "yes-no" stands for."""
    if isinstance(name, Oracle):
        return name
    match name.lower().split(":"):
        case ["exact"]:
            return Exact()
        case ["yes-no" | "yesno" | "yes/no"]:
            return YesNo()
        case ["noisy"]:
            return Noisy()
        case ["noisy", accuracy] if accuracy.replace(".", "", 1).isdecimal():
            return Noisy(float(accuracy))
    raise InputError(f"There is no oracle {name!r}. Choose from: exact, noisy, noisy:0.9, yes-no.")
