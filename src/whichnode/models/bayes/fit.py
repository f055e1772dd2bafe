"""The posterior that all tasks share. Each task says what its targets are, and what the scores mean."""

from abc import ABC, abstractmethod
from collections import defaultdict
from copy import copy
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from whichnode.arrays import Array, row_blocks
from whichnode.bayes.evidence import likeliest_weights
from whichnode.bayes.nearby import Nearby
from whichnode.bayes.posterior import Posterior
from whichnode.bayes.stacking import SLIGHT, squared_misfit
from whichnode.graph import Graph
from whichnode.graph.newcomers import Newcomers
from whichnode.sources.blend import Blend
from whichnode.sources.hints import Hinting
from whichnode.sources.hints.prior import HintPrior
from whichnode.tasks import Labels
from whichnode.views import Basis, sketch
from whichnode.views.basis import basis_for

FEWEST, GROWTH, MOST = 8, 1.25, 300  # labels that the weights are fitted to


class BayesFit(ABC):
    """The posterior after the labels in hand, which may be none.

    Attributes:
        noise: The variance of a label around its node's score.
        seen: The answered nodes' `rows`.
        posterior: Over the coefficients of `rows`.
        nearby: Passes the answers' residuals on, as far as the model relies on the edges alone.
        hinted: The prior mean, and `unhinted` the targets less that.
        width: The number of scores: one for each class that answers or hints name, or one for an amount.
        blend: The fitted sources that share the scores with the posterior.
    """

    misfit = staticmethod(squared_misfit)
    exclusive = False  # whether a node has one class, so that its targets sum to zero

    def __init__(
        self, graph: Graph, labels: Labels, hinting: Hinting | None = None, blend: Blend | None = None
    ) -> None:
        self._basis, self.labels, self.blend = basis_for(graph, labels.nodes), labels, blend or Blend()
        self.hinting = Hinting() if hinting is None else hinting
        self.width = max(labels.n_classes, len(self.hinting.classes), 1)
        self.hinted = HintPrior(graph, self.hinting, self.exclusive)
        self._weights = self._likeliest_weights(graph)
        self._scales = self._basis.scales(self._weights)
        self.noise = float(self._weights[-1])
        self.seen = self.rows(labels.nodes)
        self.noises = self.noise / np.maximum(labels.beliefs, 1e-3)
        self.posterior = Posterior(self.seen, self.noises)
        self.hinted.weigh(labels.nodes, self.targets, self.posterior, self.noises)
        self.nearby = Nearby(self._basis.links, graph.components, labels.nodes, self._rests.get("edges", 0))
        self._solve()

    @cached_property
    @abstractmethod
    def targets(self) -> Array:
        """One row for each label, and one column a score."""

    @staticmethod
    @abstractmethod
    def evidence(values: Array, covariance: Array) -> tuple[Array, float]:
        """Targets to weigh the blocks by, given the prior covariance, and how many columns they are worth."""

    @abstractmethod
    def doubt(self, nodes: Array, sharpness: float) -> Array:
        """From 0 to 1, how much a change of each node's scores would matter."""

    def as_values(self, scores: Array, columns: Array) -> Array:
        """Some columns of scores, in terms that later answers do not change: as the chance of each class."""
        return np.asarray(scores + 1 - self._tops[columns])

    def as_scores(self, values: Array, columns: Array) -> Array:
        """The reverse."""
        return np.asarray(values - 1 + self._tops[columns])

    def torn_between(self, nodes: Array) -> list[list[int]]:
        """For each node, the classes that the model cannot tell apart there, if there are such."""
        return [[] for _ in nodes]

    def beside(self, newcomers: Newcomers) -> Self:
        """The same fit, for predicting just these nodes, which are not in its graph."""
        from whichnode.views.folding import fold

        twin, nodes, links = copy(self), newcomers.nodes, newcomers.links(self._basis.gains)
        twin._basis = self._basis.patched(nodes, fold(newcomers.graph)(newcomers))
        twin.nearby = self.nearby.beside(nodes, nodes[links.owners], links.nodes)
        twin.hinted = self.hinted.reaching(twin._basis)
        if self.blend.guess:
            twin.blend = self.blend.patched(nodes, self.blend.guess(newcomers))
        return twin

    def deaf_to(self, source: str) -> Self:
        """The same fit, in which that source's hints have no weight."""
        if source not in self.hinted.trust:
            return self
        twin = copy(self)
        twin.hinted = copy(self.hinted)
        twin.hinted.weights = self.hinted.weights * np.array([[name != source] for name in self.hinted.trust])
        twin._solve()
        return twin

    def rows(self, nodes: Array) -> Array:
        """The nodes' rows φ of the weighted basis. Their inner products are the prior covariance."""
        rows = np.empty((len(nodes), len(self._scales)), np.float32)
        for block in row_blocks(len(nodes), 256):  # each stays in the processor's cache
            rows[block] = self._basis.codes[nodes[block]]
            rows[block] *= self._scales
        return rows

    def everywhere(self, graph: Graph, coefficients: Array) -> Array:
        """`rows` of all nodes, times one column of coefficients. Only the highest need be exact."""
        return sketch.times(graph, (coefficients * self._scales).astype(np.float32))

    def scores(self, nodes: Array) -> Array:
        """The posterior mean, hints included, plus the residuals of the answers nearby, `blended`."""
        scores = np.empty((len(nodes), self.targets.shape[1]), np.float32)
        for block in row_blocks(len(nodes), 512):  # converted rows stay in the processor's cache
            scores[block] = self._basis.codes[nodes[block]].astype(np.float32) @ self._coefficients
        for block in row_blocks(len(nodes)):
            scores[block] += self.nearby.times(self.residuals, nodes[block]) + self.hinted.mean(nodes[block])
            scores[block] = self.blended(scores[block], nodes[block])
        return scores

    def blended(self, scores: Array, nodes: Array) -> Array:
        """The posterior's scores for these nodes, mixed with the fitted sources' guesses."""
        if not self.blend.shares:
            return scores
        mixed, columns = scores.copy(), self.blend.columns
        opinions = sum(self.blend.shares[name] * each for name, each in self.opinions(nodes).items())
        mixed[:, columns] = self.blend.rest * scores[:, columns] + opinions
        return mixed

    def opinions(self, nodes: Array) -> dict[str, Array]:
        """What each fitted source that is trusted says of the nodes, as scores in the blend's columns."""
        tables, columns = self.blend.tables, self.blend.columns
        return {name: self.as_scores(tables[name][nodes].astype(np.float32), columns) for name in tables}

    def said_of(self, node: int) -> list[tuple[str, Any, float]]:
        """For each source that counts: its name, the value that it favours at a node, and its weight."""
        at, blend, said = np.array([node]), self.blend, []
        for name, scores in self.opinions(at).items():
            whole = np.full((1, self.width), -np.inf)
            whole[:, blend.columns] = scores
            said.append((name, self.favoured(whole[0]), blend.shares[name]))
        for (name, trust), part in zip(self.hinted.trust.items(), self.hinted.parts(at), strict=True):
            if trust >= SLIGHT:
                said.append((name, self.favoured(part[0] / trust), blend.rest * trust))
        return said

    def favoured(self, scores: Array) -> Any:
        """The value, as in the labels, that one row of scores stands for."""
        return int(scores.argmax())

    @property
    def reliance(self) -> dict[str, float]:
        """The share of each fitted source, and of "features", "edges" and "both" together in the prior."""
        return {name: self.blend.rest * share for name, share in self._rests.items()} | self.blend.shares

    @property
    def relations(self) -> dict[str, float]:
        """The share of the prior that rests on each relation."""
        return self._shares([dict(block.relations) for block in self._basis.blocks])

    @property
    def _rests(self) -> dict[str, float]:
        return self._shares([{block.rests_on: 1.0} for block in self._basis.blocks])

    @cached_property
    def _tops(self) -> Array:
        """Each column's target for a node that has its class."""
        return np.asarray(self.targets.max(axis=0), np.float32)

    def _solve(self) -> None:
        self.unhinted = self.targets - self.hinted.mean(self.labels.nodes)
        coefficients = self.posterior.mean(self.unhinted)
        self.residuals = self.posterior.unexplained(self.unhinted, coefficients)
        self._coefficients = (coefficients * self._scales[:, None]).astype(np.float32)

    def _shares(self, parts_of_blocks: list[dict[str, float]]) -> dict[str, float]:
        shares: dict[str, float] = defaultdict(float)
        for parts, weight in zip(parts_of_blocks, self._weights[:-2].tolist(), strict=True):
            for name, part in parts.items():
                shares[name] += part * weight
        return dict(shares)

    def _likeliest_weights(self, graph: Graph) -> Array:
        """Of the kernels. They are fitted again each time the labels have grown by a quarter."""
        labels, known, due = self.labels, 0, FEWEST
        while due <= len(labels):
            known, due = due, int(due * GROWTH) + 1
        used = np.linspace(0, known - 1, min(known, MOST), dtype=int)
        remembered = graph.cache.get("weights", lambda: lru_cache(32)(_weights))
        values = tuple(
            tuple(each) if isinstance(each, list) else each for each in labels.values[used].tolist()
        )
        return remembered(self._basis, type(self), tuple(labels.nodes[used].tolist()), values)


def _weights(basis: Basis, kind: type[BayesFit], nodes: tuple[int, ...], values: tuple[Any, ...]) -> Array:
    weights = np.exp(basis.prior[0])
    if len(set(values)) > 1:
        kernels = basis.kernels(np.array(nodes))
        targets, outputs = kind.evidence(
            np.array(values), np.tensordot(weights.astype(np.float32), kernels, 1)
        )
        weights = likeliest_weights(kernels, targets, outputs, basis.prior)
    return np.asarray(weights / (weights[:-2].sum() or 1))
