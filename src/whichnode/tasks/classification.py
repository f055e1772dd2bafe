"""Each node has one class."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from whichnode.arrays import Array, row_blocks
from whichnode.errors import InputError
from whichnode.tasks.base import Facts, Guesses, Labels

ONE_CLASS = "All answers so far are of one class, so every node is given that class."
CALIBRATION_BINS = 15


class Classification:
    name, has_classes, exclusive, measure, trainer = "classification", True, True, "accuracy", "fit"

    def checked(self, label: Any) -> Any:
        if isinstance(label, list | set):
            raise InputError(f"is {label!r}, which is no class. For several a node, use task='multilabel'.")
        if not is_class(label):
            raise InputError(f"is {label!r}, which is no class. Leave out or skip that node.")
        return label

    def read(self, text: Any) -> Any:
        return text

    def written(self, label: Any) -> str:
        return str(label)

    def classes_of(self, label: Any) -> Sequence[Any]:
        return (label,)

    def renamed(self, label: Any, rename: Callable[[Any], Any]) -> Any:
        return rename(label)

    def combined(self, labels: Sequence[Any]) -> Any:
        """The majority's."""
        (first, most), *rest = Counter(labels).most_common(2)
        return None if rest and rest[0][1] == most else first

    def agree(self, labels: Sequence[Any]) -> bool:
        return len(set(labels)) == 1

    def among(self, label: Any, classes: frozenset[Any]) -> Any:
        return label

    def encoded(self, labels: Sequence[Any], classes: Sequence[Any]) -> Array:
        return numbered(labels, classes)

    def decoded(self, value: Any, classes: Sequence[Any]) -> Any:
        return classes[value]

    def memberships(self, values: Array, n_classes: int) -> Array:
        return np.asarray(values[:, None] == np.arange(n_classes), np.int8)

    def chosen(self, probabilities: Array) -> Array:
        return np.asarray(self.memberships(probabilities.argmax(axis=1), probabilities.shape[1]), bool)

    def confidence(self, probabilities: Array) -> Array:
        return np.asarray(probabilities.max(axis=1, initial=0))

    def outputs(self, fit: Callable[[], Any], labels: Labels, nodes: Array) -> Array:
        """A probability for each class seen; one column of ones until there are two."""
        probabilities = np.ones((len(nodes), max(labels.n_classes, 1)), np.float32)
        for block in row_blocks(len(nodes) * (labels.n_classes > 1)):
            probabilities[block] = fit().probabilities(nodes[block])
        return probabilities

    def guesses(self, outputs: Array, facts: Facts) -> Guesses:
        classes, probabilities = facts.classes, _with_unseen(outputs, facts)
        for row, denied in facts.denied.items():
            if any(allowed := [name not in denied for name in classes]):
                left = (probabilities[row] + 1e-12) * allowed
                probabilities[row] = left / left.sum()
        probabilities[list(facts.given)] = 0
        probabilities[list(facts.given), numbered(list(facts.given.values()), classes)] = 1
        labels = np.fromiter(classes, object)[probabilities.argmax(axis=1)]
        return Guesses(labels, probabilities, warning=ONE_CLASS if len(facts.seen) == 1 else None)

    def scores(self, guesses: Guesses, classes: Sequence[Any], truth: Array) -> dict[str, float]:
        right = np.asarray(guesses.labels == truth, bool)
        return {
            "accuracy": float(right.mean()),
            "macro_f1": macro_f1(guesses.labels, truth),
            "calibration_error": calibration_error(self.confidence(guesses.probabilities), right),
        }


def is_class(label: Any) -> bool:
    """A gap is None, an empty string, or a value such as NaN or pandas' NA that does not equal itself."""
    return isinstance(label, Hashable) and (label == label) is True and label not in (None, "")


def numbered(names: Sequence[Any], classes: Sequence[Any]) -> Array:
    numbers = {name: number for number, name in enumerate(classes)}
    return np.fromiter(map(numbers.__getitem__, names), np.int64, len(names))


def macro_f1(guesses: Array, truth: Array) -> float:
    """The mean F1 of the classes that occur in the truth."""
    number = {label: at for at, label in enumerate(dict.fromkeys(truth.tolist()))}
    size = len(number)
    true, guessed = (np.array([number.get(x, size) for x in side.tolist()]) for side in (truth, guesses))
    hits = np.bincount(true[true == guessed], minlength=size)
    return float(np.mean(2 * hits / (np.bincount(true) + np.bincount(guessed, minlength=size)[:size])))


def calibration_error(confidence: Array, right: Array) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width."""
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def _with_unseen(of_seen: Array, facts: Facts) -> Array:
    """The model knows only the classes seen; those just declared share one answer's worth of doubt."""
    if facts.classes == facts.seen:
        return of_seen
    unseen = len(facts.classes) - len(facts.seen)
    doubt = 1 / (facts.n_answers + len(facts.classes) + 1) if unseen else 0
    probabilities = np.full((len(of_seen), len(facts.classes)), doubt / max(unseen, 1), np.float32)
    of_seen *= 1 - doubt
    probabilities[:, numbered(facts.seen, facts.classes)] = of_seen
    return probabilities
