"""The Laplace posterior of a logistic model, and its look-ahead by one Newton step (DOCTOR's Eq. 9 to 11).

A label whose probability is p counts as a Gaussian observation of variance 1 / (p(1 − p)), so `Posterior` and
`LookAhead` do the algebra. Two classes make one binary model, and more make one a class against the rest.
Arrays of `chances` hold the binary models' probabilities, one column each.
"""

import numpy as np

from whichnode.arrays import Array
from whichnode.bayes.logistic import fit_sigmoids, sigmoid
from whichnode.bayes.lookahead import LookAhead
from whichnode.bayes.posterior import Posterior


def binary_columns(per_class: Array) -> Array:
    """The columns that need a model: with two classes, the first mirrors the second."""
    return per_class[:, 1:] if per_class.shape[1] == 2 else per_class


def class_probabilities(chances: Array) -> Array:
    if chances.shape[1] == 1:
        return np.hstack([1 - chances, chances])
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def most_probable(labelled: Array, values: Array, n_classes: int) -> Array:
    """The MAP coefficients of Eq. 8, one column a binary model."""
    return fit_sigmoids(labelled, binary_columns(np.eye(n_classes)[values]))


class LaplaceLookAhead:
    """How far a label for each candidate would move the probes.

    `chances` has a row for each of `labelled`, then for each of `candidates`.
    """

    def __init__(self, labelled: Array, candidates: Array, chances: Array, probes: Array) -> None:
        chances = chances.astype(float).clip(1e-6, 1 - 1e-6)
        seen, self._noise = np.split(1 / (chances * (1 - chances)), [len(labelled)])
        self._chances = chances[len(labelled) :]
        self._models = [
            LookAhead(Posterior(labelled, seen[:, model]), candidates, probes, self._noise[:, model])
            for model in range(chances.shape[1])
        ]

    def changes(self) -> Array:
        """The length of the Newton step (Eq. 10) for each candidate and each label that it could get."""
        # A binary model moves by (p − y) · Cφ / (1 + p(1 − p) φᵀCφ).
        gains = np.column_stack([model.reach / model.spread**2 for model in self._models]) * self._noise**2
        if_no, if_yes = gains * self._chances**2, gains * (1 - self._chances) ** 2
        if len(self._models) == 1:
            return np.asarray(np.sqrt(np.hstack([if_no, if_yes])))
        return np.asarray(np.sqrt((if_no.sum(axis=1, keepdims=True) - if_no).clip(min=0) + if_yes))

    def expected_change(self) -> Array:
        """Eq. 11."""
        return np.asarray((class_probabilities(self._chances) * self.changes()).sum(axis=1))

    def observe(self, candidate: int) -> None:
        for model in self._models:
            model.observe(candidate)


def retrained_change(
    labelled: Array, values: Array, n_classes: int, candidates: Array, probes: Array
) -> Array:
    """Eq. 7: the expected change with no approximation, by one refit for each candidate and label."""
    now = most_probable(labelled, values, n_classes)
    changes = [
        [
            np.linalg.norm(
                probes @ (most_probable(np.vstack([labelled, row]), np.append(values, y), n_classes) - now)
            )
            for y in range(n_classes)
        ]
        for row in candidates
    ]
    return np.asarray((class_probabilities(sigmoid(candidates @ now)) * changes).sum(axis=1))
