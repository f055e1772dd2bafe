"""Any scikit-learn classifier as the model."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from whichnode.arrays import Array, dense, row_blocks, sample_of, softmax
from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.graph.scaling import FEW_COLUMNS, Standard
from whichnode.models.features import Smoothed, inputs
from whichnode.models.sgc import STRENGTH
from whichnode.models.teaching import Lesson
from whichnode.sources.columns import RawColumns
from whichnode.tasks import Labels

SCALE = STRENGTH**0.5  # rows of Z are short, and scikit-learn's default penalties would flatten the fit
OWN_WORDS = 0.5  # beside Z: a node's own are the noisier
MOST_TAUGHT = 3_000  # nodes beside the answers, since some classifiers take time in their square
SLIGHT = 0.02  # a teacher's smaller probabilities are not worth a row


class Estimator:
    """Trains a fresh copy of `classifier` on each node's `Description`, so the one given never changes."""

    def __init__(self, classifier: Any, *, hops: int = 2) -> None:
        kind = get_tags(classifier).estimator_type if hasattr(classifier, "__sklearn_tags__") else None
        if kind not in ("classifier", None) or not hasattr(classifier, "predict"):
            raise InputError(
                f"{type(classifier).__name__} is no classifier ({kind or 'transformer'}), "
                "and only a classifier can be the model. "
                "For regression use model='bayes' or model='sgc'."
            )
        self.classifier, self.hops = classifier, hops

    def fit(self, graph: Graph, labels: Labels, seed: int) -> "EstimatorFit":
        copy = clone(self.classifier, safe=False)
        described = graph.cache.get(f"description {self.hops}", lambda: Description(graph, self.hops))
        labels = _shortened(labels, has_fit_parameter(copy, "sample_weight"))
        settings = copy.get_params() if hasattr(copy, "get_params") else {}
        for name, value in settings.items():
            if name.endswith("random_state") and value is None:
                copy.set_params(**{name: seed % 2**32})
            if name.endswith("n_neighbors") and value is not None:  # early rounds hold very few labels
                copy.set_params(**{name: min(value, len(np.unique(labels.nodes)))})
        if labels.weights is not None and has_fit_parameter(copy, "sample_weight"):
            kept = np.arange(len(labels))
            copy.fit(described.rows(labels.nodes), labels.values, sample_weight=labels.weights)
        else:
            by_belief = np.argsort(-labels.beliefs, kind="stable")
            kept = np.sort(by_belief[np.unique(labels.nodes[by_belief], return_index=True)[1]])
            copy.fit(described.rows(labels.nodes[kept]), labels.values[kept])
        return EstimatorFit(copy, described, np.unique(labels.values[kept]), labels.n_classes)


def _shortened(labels: Labels, weighs: bool) -> Labels:
    """Of a lesson, the start. If the classifier takes weights, a node has a row for each likely class."""
    if not isinstance(labels, Lesson):
        return labels
    chances = labels.chances[: labels.n_answers + MOST_TAUGHT]
    rows, values = np.nonzero(chances >= (SLIGHT if weighs else 1) * chances.max(axis=1, keepdims=True))
    return Labels(labels.nodes[rows], values, labels.n_classes, weights=chances[rows, values])


class Description:
    """Z = Â^hops X, then a node's own words, and then its own and its neighbours' columns, standardised.

    A few measurements have no Z, which would blur them with the degrees.
    """

    def __init__(self, graph: Graph, hops: int) -> None:
        self.n_nodes = graph.n_nodes
        self._smoothed = None if 0 < graph.n_features <= FEW_COLUMNS else Smoothed(graph, hops)
        columns, sample = RawColumns(graph, graph.adjacency), sample_of(graph.n_nodes, 5_000)
        self._words = inputs(graph) if columns.words else None
        self._columns = (columns, Standard.fit(columns.rows(sample))) if columns.has_rows else None

    def rows(self, nodes: Array) -> Array:
        parts = [] if self._smoothed is None else [self._smoothed.rows(nodes)]
        if self._words is not None:
            parts.append(OWN_WORDS * dense(self._words[nodes]))
        if self._columns is not None:
            columns, standard = self._columns
            parts.append(standard(columns.rows(nodes)) / len(standard.centre) ** 0.5)
        return np.asarray(SCALE * np.hstack(parts))


@dataclass(frozen=True)
class EstimatorFit:
    """`known` are the classes that it was trained on."""

    classifier: Any
    described: Description
    known: Array
    n_classes: int

    def probabilities(self, nodes: Array) -> Array:
        probabilities = np.zeros((len(nodes), self.n_classes), np.float32)
        for block in row_blocks(len(nodes), 2048):
            probabilities[block, self.known] = self._of(self.described.rows(nodes[block]))
        return probabilities

    def exported(self) -> tuple[Any, Array]:
        return deepcopy(self.classifier), self.described.rows(np.arange(self.described.n_nodes))

    def _of(self, rows: Array) -> Array:
        if hasattr(self.classifier, "predict_proba"):
            return np.asarray(self.classifier.predict_proba(rows))
        if hasattr(self.classifier, "decision_function"):
            scores = self.classifier.decision_function(rows)
            return softmax(scores if scores.ndim == 2 else np.column_stack([np.zeros_like(scores), scores]))
        return np.asarray(self.classifier.predict(rows)[:, None] == self.known)
