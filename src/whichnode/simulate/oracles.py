"""Stand-ins for the person who answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.learner import Learner


@dataclass(frozen=True)
class Oracle:
    """`accuracy` is the chance that an answer is right, which strategies such as RIM are told."""

    accuracy: float = field(default=1.0, init=False, repr=False)

    def beliefs(self, truth: Array, rng: np.random.Generator) -> Array:
        """What it takes each node's label to be. Drawn before the run, so all strategies meet the same."""
        return truth

    def answer(self, learner: Learner, beliefs: Mapping[Any, Any]) -> None:
        """Answer one question about each of these nodes."""
        learner.tell(beliefs)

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
    """Says only whether the learner's guess is right: the setting of IGP. A node may be asked again."""

    def answer(self, learner: Learner, beliefs: Mapping[Any, Any]) -> None:
        guesses = {node: learner.guess(node) for node in beliefs}
        learner.rule_out({node: guess for node, guess in guesses.items() if guess != beliefs[node]})
        learner.tell({node: guess for node, guess in guesses.items() if guess == beliefs[node]})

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
