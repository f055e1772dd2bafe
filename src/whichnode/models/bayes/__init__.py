"""The default model: Bayesian linear regression on the default basis. docs/method.md has the formulas."""

from contextlib import nullcontext

from whichnode.graph import Graph
from whichnode.models.bayes.blending import blend_for
from whichnode.models.bayes.classes import ClassFit
from whichnode.models.bayes.fit import BayesFit
from whichnode.models.bayes.quantities import QuantityFit
from whichnode.models.bayes.tags import TagFit
from whichnode.sources.hints import Hinting
from whichnode.tasks import Labels
from whichnode.threads import one_blas_thread
from whichnode.views import default_basis

MANY_LABELS = 5_000
FITS: dict[str, type[BayesFit]] = {
    "classification": ClassFit,
    "multilabel": TagFit,
    "regression": QuantityFit,
}


class Bayes:
    def fit(self, graph: Graph, labels: Labels, seed: int = 0, hinting: Hinting | None = None) -> BayesFit:
        """It takes any task, and any number of labels from none up."""
        default_basis(graph)  # built on all cores
        with one_blas_thread() if len(labels) < MANY_LABELS else nullcontext():
            kind, hinting = FITS[labels.task], Hinting() if hinting is None else hinting
            return kind(graph, labels, hinting, blend_for(graph, labels, hinting, kind))

    regress = tag = fit


__all__ = ["Bayes", "BayesFit", "ClassFit", "QuantityFit", "TagFit"]
