"""The default model's predictions as labels, from which any other model can learn what it knows."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from whichnode.arrays import Array, Matrix
from whichnode.errors import InputError
from whichnode.models.bayes import BayesFit, ClassFit
from whichnode.tasks import Labels

MOST_TAUGHT = 20_000  # nodes beside the answers


@dataclass(frozen=True)
class Lesson(Labels):
    """The answers, then other nodes in random order, each with its predicted class and that one's chance.

    A class that only hints name may not occur in `values`.

    Attributes:
        chances: The teacher's probabilities, for models that can learn from all of them.
    """

    chances: Array = field(default_factory=lambda: np.empty((0, 0)))
    n_answers: int = 0


class SoftLabels(NamedTuple):
    """To train a model of your own on, in graph order.

    Attributes:
        probabilities: One row a node and one column for each of `classes`.
        weights: 1 for an answer, and otherwise the largest probability. A loss on hard labels needs them.
    """

    probabilities: Array
    weights: Array
    classes: list[Any]


class Trained(NamedTuple):
    """A scikit-learn estimator or a PyTorch module, with the row of `inputs` that it takes for each node.

    Its class k is `classes[k]`.
    """

    model: Any
    inputs: Matrix
    classes: list[Any]


def lesson(teacher: BayesFit, n_nodes: int, seed: int) -> Lesson:
    answered = teacher.labels.nodes
    drawn = np.random.default_rng(seed).choice(
        n_nodes, min(n_nodes, MOST_TAUGHT + len(answered)), replace=False
    )
    nodes = np.concatenate([answered, drawn[~np.isin(drawn, answered)][:MOST_TAUGHT]])
    chances = _chances(teacher, nodes)
    values, weights = chances.argmax(axis=1), chances.max(axis=1)
    return Lesson(nodes, values, teacher.width, weights=weights, chances=chances, n_answers=len(answered))


def soft_labels(teacher: BayesFit, n_nodes: int) -> SoftLabels:
    if not isinstance(teacher, ClassFit):
        raise InputError(f"Soft labels are for classification. In {teacher.labels.task}, use predict().")
    if len(teacher.hinting.classes) < 2:
        raise InputError("There is nothing to teach until answers or hints name two classes.")
    chances = _chances(teacher, np.arange(n_nodes))
    return SoftLabels(chances, chances.max(axis=1), list(teacher.hinting.classes))


def soft_targets(labels: Labels) -> Array:
    """One row a label and one column a class. A row's sum is how far it is to be believed."""
    if isinstance(labels, Lesson):
        return labels.chances
    return np.asarray(np.eye(labels.n_classes)[labels.values] * labels.beliefs[:, None])


def _chances(teacher: BayesFit, nodes: Array) -> Array:
    assert isinstance(teacher, ClassFit)
    chances, labels = teacher.probabilities(nodes), teacher.labels
    _, rows, numbers = np.intersect1d(nodes, labels.nodes, return_indices=True)
    chances[rows] = np.eye(teacher.width)[labels.values[numbers]]
    return chances
