"""The models' fits to one set of answers. A learner owns them, and passes them to whoever needs one."""

from collections.abc import Callable
from typing import Any

from whichnode.graph import Graph
from whichnode.models.bayes import Bayes, BayesFit
from whichnode.sources.hints import Hinting
from whichnode.tasks import Labels, task_named


class Fits:
    """Each is made on first use. A learner and its untouched copies share one of these."""

    def __init__(self, graph: Graph, labels: Labels, hinting: Hinting, model: Any, seed: int) -> None:
        self._graph, self.labels, self.hinting, self._model, self._seed = graph, labels, hinting, model, seed
        self._default: BayesFit | None = None
        self._own: Any = None

    def default(self) -> BayesFit:
        """The default model's, whichever model the learner has."""
        if self._default is None:
            self._default = Bayes().fit(self._graph, self.labels, hinting=self.hinting)
        return self._default

    def own(self, taught: Callable[[], Labels]) -> Any:
        """The learner's model's, to the labels as its strategy teaches them."""
        if self._own is None:
            self._own = self.to(taught())
        return self._own

    def to(self, labels: Labels) -> Any:
        """The learner's model's, to any labels."""
        if isinstance(self._model, Bayes) and labels is self.labels:
            return self.default()
        if isinstance(self._model, Bayes):
            return self._model.fit(self._graph, labels, hinting=self.hinting)
        return getattr(self._model, task_named(labels.task).trainer)(self._graph, labels, self._seed)
