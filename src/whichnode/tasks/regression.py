"""Each node has a quantity."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from numbers import Real
from statistics import median
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.bayes.scale import Z_90
from whichnode.errors import InputError
from whichnode.tasks.base import Facts, Guesses, Labels

LARGEST = 1e30  # a quantity must fit single precision, with room to spare


class Regression:
    name, has_classes, exclusive, measure, trainer = "regression", False, False, "error", "regress"

    def checked(self, label: Any) -> Any:
        number: Any = label if isinstance(label, Real | Decimal) and label == label else np.inf
        if abs(number) > LARGEST:
            raise InputError(f"must be a finite number within ±{LARGEST:g}, not {label!r}.")
        return label

    def read(self, text: Any) -> Any:
        try:
            return float(text)
        except (TypeError, ValueError, OverflowError):
            return text

    def written(self, label: Any) -> str:
        return repr(float(label))

    def classes_of(self, label: Any) -> Sequence[Any]:
        return ()

    def renamed(self, label: Any, rename: Callable[[Any], Any]) -> Any:
        return label

    def combined(self, labels: Sequence[Any]) -> Any:
        return median(labels)

    def agree(self, labels: Sequence[Any]) -> bool:
        return len(set(labels)) == 1

    def among(self, label: Any, classes: frozenset[Any]) -> Any:
        return label

    def encoded(self, labels: Sequence[Any], classes: Sequence[Any]) -> Array:
        return np.fromiter(labels, float, len(labels))

    def decoded(self, value: Any, classes: Sequence[Any]) -> Any:
        return float(value)

    def memberships(self, values: Array, n_classes: int) -> Array:
        return np.empty((len(values), 0), np.int8)

    def chosen(self, probabilities: Array) -> Array:
        return np.empty((len(probabilities), 0), bool)

    def confidence(self, probabilities: Array) -> Array:
        return np.zeros(len(probabilities), np.float32)

    def outputs(self, fit: Callable[[], Any], labels: Labels, nodes: Array) -> Array:
        """Two columns: the value and its spread."""
        return np.column_stack(fit().moments(nodes))

    def guesses(self, outputs: Array, facts: Facts) -> Guesses:
        values, spread = outputs.T.copy()
        values[list(facts.given)], spread[list(facts.given)] = list(facts.given.values()), 0
        return Guesses(values, np.empty((len(values), 0), np.float32), spread)

    def scores(self, guesses: Guesses, classes: Sequence[Any], truth: Array) -> dict[str, float]:
        assert guesses.spread is not None
        errors = guesses.labels.astype(float) - truth.astype(float)
        return {
            "rmse": float(np.sqrt(np.mean(errors**2))),
            "r2": float(1 - np.mean(errors**2) / (truth.astype(float).var() or np.nan)),
            "coverage": float(np.mean(np.abs(errors) <= Z_90 * guesses.spread)),
        }
