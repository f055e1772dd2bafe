"""The hints as the model's prior mean: the scores that it expects before it reads the answers."""

from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np

from whichnode.arrays import Array, sample_of
from whichnode.bayes.posterior import Posterior
from whichnode.bayes.trust import likeliest_trust
from whichnode.graph import Graph
from whichnode.graph.ordering import inverse, ranks
from whichnode.graph.stacking import Patched
from whichnode.sources.hints.given import VERSION, Hinting, Hints
from whichnode.views import Basis, basis, default_basis

READINGS = 3  # a guess as given, as corrected and as foretold
EXPECTED = (
    0.55  # the weight of a useful source's corrected guess at one class. Amounts and tags count in full.
)
FADING = 0.9  # of what the basis could learn by itself, so much is left to the answers once there are some
INDEPENDENCE = 0.5  # of the answers' columns


class HintPrior:
    """
    Attributes:
        weights: One row a source, and one column for each reading of its guesses.
    """

    def __init__(self, graph: Graph, hinting: Hinting, exclusive: bool) -> None:
        """`exclusive` says that a node has one class, so that each row of scores sums to zero."""
        self._hinting, self._exclusive, self._width = hinting, exclusive, max(len(hinting.classes), 1)
        count = len(hinting.sources)
        # Added nodes change nothing for the others, unless they have guesses themselves.
        graphs = [
            graph.base if hints.nodes.max() < graph.base.n_nodes else graph for hints in hinting.sources
        ]
        corrected = [
            _corrected(*each, exclusive, count) for each in zip(graphs, hinting.sources, strict=True)
        ]
        self._tables: list[Any] = [each["scores"] for each in corrected]
        self._forecasts = [each["forecast"] for each in corrected]
        if hinting and graph is not graph.base:
            self._tables = self.reaching(default_basis(graph))._tables
        self._overlaps = np.array([each["overlap"] for each in corrected])
        self._expected = np.tile([0, EXPECTED if exclusive else 1, 0], (count, 1)) / max(count, 1) ** 0.5
        self.weights = self._earned = self._expected

    @property
    def trust(self) -> dict[str, float]:
        """From 0 to 1, how much of each source's guess the answers bear out."""
        names = [hints.name for hints in self._hinting.sources]
        return dict(zip(names, self._earned.sum(axis=1).clip(0, 1).tolist(), strict=True))

    @property
    def as_columns(self) -> list[Array]:
        """Each source's guesses for all nodes, as given and as corrected. No answer has touched them."""
        return [table[:, reading] for table in self._tables for reading in (0, 1)]

    def reaching(self, basis: Basis) -> Self:
        """For all the basis's nodes. Those that are new have no guess, and only what their rows foretell."""
        twin = copy(self)
        twin._tables = []
        for table, forecast in zip(self._tables, self._forecasts, strict=True):
            new = np.arange(len(table), len(basis.codes))
            twin._tables.append(Patched(table, new, np.tensordot(basis.rows(new), forecast, 1)))
        return twin

    def weigh(self, nodes: Array, targets: Array, posterior: Posterior, noises: Array) -> None:
        """Fit the weights to these answers, whose covariance the posterior holds."""
        if not self._tables:
            return
        parts = np.array([*self.guesses(nodes), targets])
        solved = posterior.residuals(np.hstack([*parts])) / noises[:, None]
        products = np.einsum("alc,lbc->ab", parts, solved.reshape(len(nodes), len(parts), self._width))
        columns = self._width - self._exclusive
        self._earned = likeliest_trust(products, len(nodes) * columns * INDEPENDENCE, self._expected)
        self.weights = self._earned.copy()
        if self._exclusive:
            # Least squares likes hints that get most clusters right, but the wrong ones outweigh answers.
            self.weights[:, 1:] *= 1 - FADING * self._overlaps * len(nodes) / (len(nodes) + self._width)

    def guesses(self, nodes: Array) -> list[Array]:
        """Each reading of each source."""
        return [
            self._placed(table[nodes][:, reading], columns)
            for table, columns in zip(self._tables, self._hinting.columns, strict=True)
            for reading in range(READINGS)
        ]

    def parts(self, nodes: Array) -> list[Array]:
        """Each source's part of the prior mean."""
        return [
            self._placed(weights.astype(np.float32) @ table[nodes].astype(np.float32), columns)
            for weights, table, columns in zip(self.weights, self._tables, self._hinting.columns, strict=True)
        ]

    def given(self, nodes: Array) -> Array | int:
        """The guesses as they were given, each by all its source's weight."""
        weights = self.weights.sum(axis=1).clip(min=0).tolist()
        return sum(
            weight * each for weight, each in zip(weights, self.guesses(nodes)[::READINGS], strict=True)
        )

    def mean(self, nodes: Array) -> Array | int:
        return sum(self.parts(nodes))

    def _placed(self, scores: Array, columns: list[int]) -> Array:
        whole = np.zeros((len(scores), self._width), np.float32)
        whole[:, columns] = scores
        return whole - whole.mean(axis=1, keepdims=True) if self._exclusive else whole


def _corrected(graph: Graph, hints: Hints, exclusive: bool, count: int) -> dict[str, Array]:
    def compute() -> dict[str, Array]:
        from whichnode.sources.hints import correcting  # a usual round finds them in the cache

        whole, places = default_basis(graph), ranks(graph, np.arange(graph.n_nodes))
        order, some = np.argsort(places[hints.nodes]), inverse(places)[sample_of(graph.n_nodes, 4_000)]
        scores = correcting.readings(
            whole, replace(hints, nodes=hints.nodes[order], rows=hints.rows[order]), exclusive
        )
        share = np.array([correcting.overlap(whole, scores[:, 1], some)])
        return {"scores": scores, "overlap": share, "forecast": correcting.forecast(whole, scores, some)}

    key = f"{VERSION}-{basis.VERSION}-{exclusive:d}{bool(hints.classes):d}-{hints.digest}"
    return graph.cache.recent("hints", key, compute, needed=count)
