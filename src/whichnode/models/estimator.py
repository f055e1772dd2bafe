"""Any scikit-learn classifier as the model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from whichnode.arrays import Array, row_blocks, softmax
from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.models.features import Smoothed
from whichnode.models.sgc import STRENGTH
from whichnode.tasks import Labels

SCALE = STRENGTH**0.5  # rows of Z are short, and scikit-learn's default penalties would flatten the fit


class Estimator:
    """Trains a fresh copy of `classifier` on Z = Â^hops X, scaled up, so the one given never changes."""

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
        copy, smoothed = clone(self.classifier, safe=False), Smoothed(graph, self.hops)
        settings = copy.get_params() if hasattr(copy, "get_params") else {}
        for name, value in settings.items():
            if name.endswith("random_state") and value is None:
                copy.set_params(**{name: seed % 2**32})
            if name.endswith("n_neighbors") and value is not None:  # early rounds hold very few labels
                copy.set_params(**{name: min(value, len(np.unique(labels.nodes)))})
        if labels.weights is not None and has_fit_parameter(copy, "sample_weight"):
            copy.fit(SCALE * smoothed.rows(labels.nodes), labels.values, sample_weight=labels.weights)
        else:
            by_belief = np.argsort(-labels.beliefs, kind="stable")
            kept = np.sort(by_belief[np.unique(labels.nodes[by_belief], return_index=True)[1]])
            copy.fit(SCALE * smoothed.rows(labels.nodes[kept]), labels.values[kept])
        return EstimatorFit(copy, smoothed, labels.n_classes)


@dataclass(frozen=True)
class EstimatorFit:
    classifier: Any
    smoothed: Smoothed
    n_classes: int

    def probabilities(self, nodes: Array) -> Array:
        probabilities = np.empty((len(nodes), self.n_classes), np.float32)
        for block in row_blocks(len(nodes), 2048):
            probabilities[block] = self._of(SCALE * self.smoothed.rows(nodes[block]))
        return probabilities

    def _of(self, rows: Array) -> Array:
        if hasattr(self.classifier, "predict_proba"):
            return np.asarray(self.classifier.predict_proba(rows))
        if hasattr(self.classifier, "decision_function"):
            scores = self.classifier.decision_function(rows)
            return softmax(scores if scores.ndim == 2 else np.column_stack([np.zeros_like(scores), scores]))
        return np.asarray(np.eye(self.n_classes)[self.classifier.predict(rows)])
