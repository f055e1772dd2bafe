"""How much each node looks like a member of each class, for ranking the nodes by one of them."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from whichnode.arrays import Array, row_blocks, sample_of
from whichnode.graph import Graph
from whichnode.models.bayes.fit import BayesFit
from whichnode.sources.hints import Hints
from whichnode.sources.hints.names import NAMES
from whichnode.threads import one_blas_thread

NOISE = 2.0  # times the fit's: answers that were chosen for being alike say less than as many others
PRESUMED, PRESUMED_WEIGHT = 300, 0.3  # random nodes that count a little as members of no class
TIES = 0.1
SHORTLIST = (
    2_000  # nodes that are scored in full, of the best by a rough score and again of members' neighbours
)


class Members:
    """The fit's scores, moved to those of a regression on 1 for a member and 0 for any other node.

    Finding answers few nodes outside the class, so the fit alone would take what is unlike them for a member.
    """

    @one_blas_thread()
    def __init__(self, graph: Graph, fit: BayesFit) -> None:
        fit = fit.deaf_to(NAMES)  # they take all classes to be common, and would drown a rare one's members
        self._graph, self._fit = graph, fit
        self._belonging = fit.as_values(fit.targets, np.arange(fit.width))
        random = sample_of(graph.n_nodes, min(PRESUMED, graph.n_nodes // 5))
        presumed = fit.rows(np.setdiff1d(random, fit.labels.nodes))
        gram = fit.seen.T @ fit.seen + PRESUMED_WEIGHT * (presumed.T @ presumed)
        factor = cho_factor(gram + NOISE * fit.noise * np.eye(len(gram)), check_finite=False)
        self._coefficients = cho_solve(factor, fit.seen.T @ self._belonging.astype(np.float32))
        self._shift = np.asarray(
            fit.blend.rest * (self._coefficients - fit.posterior.mean(fit.targets)), np.float32
        )

    @one_blas_thread()
    def scores(self, nodes: Array) -> Array:
        """One row a node and one column a class. Only the order within a column means anything."""
        scores = self._fit.scores(nodes)
        for block in row_blocks(len(nodes), 512):
            scores[block] += self._fit.rows(nodes[block]) @ self._shift
            if self._fit.hinting:  # hints can be equally sure of hundreds of nodes
                scores[block] += TIES * self._fit.hinted.given(nodes[block])
        return scores

    def count(self, number: int) -> int:
        """The known members of a class."""
        return int(self._are_members(number).sum())

    def only_named(self, number: int) -> Hints | None:
        """The class names' hints, if nothing else is known of this class."""
        hinting = self._fit.hinting
        naming = [each for each, own in zip(hinting.sources, hinting.columns, strict=True) if number in own]
        return naming[0] if [each.name for each in naming] == [NAMES] and not self.count(number) else None

    def ranking(self, number: int, allowed: Array) -> Array:
        """All nodes of a mask: the `leading` ones, then the others by their rough scores."""
        first, rest = self.leading(number, allowed, SHORTLIST), allowed.copy()
        rest[first] = False
        others = np.flatnonzero(rest)
        return np.concatenate([first, others[np.argsort(-self._rough(number)[others])]])

    def leading(self, number: int, allowed: Array, count: int) -> Array:
        """The `count` likeliest members of a class among the nodes of a mask, the likeliest first."""
        nodes = np.flatnonzero(allowed)
        if named := self.only_named(number):
            chances = np.zeros(len(allowed), np.float32)
            chances[named.nodes] = named.rows[:, named.classes.index(self._fit.hinting.classes[number])]
            return np.asarray(nodes[np.argsort(-chances[nodes], kind="stable")[:count]])
        if len(nodes) > 2 * SHORTLIST + count:
            # Members' answers are passed on to their neighbours, which the rough scores may rank too low.
            rough, beside = self._rough(number), self._fit.nearby.reached(self._are_members(number))
            groups = nodes, beside[allowed[beside]]
            nodes = np.union1d(*(_best(group, rough[group], SHORTLIST + count) for group in groups))
        blocks = row_blocks(len(nodes))
        scores = np.concatenate(
            [np.empty(0), *(self.scores(nodes[block])[:, number].copy() for block in blocks)]
        )
        return np.asarray(nodes[np.argsort(-scores, kind="stable")[:count]])

    @one_blas_thread()
    def _rough(self, number: int) -> Array:
        """Every node's score, but for the answers nearby."""
        fit, blend = self._fit, self._fit.blend
        from_hints = fit.posterior.mean((fit.targets - fit.unhinted)[:, [number]])[:, 0]
        scores = fit.everywhere(self._graph, self._coefficients[:, number] - from_hints)
        if fit.hinting:
            for block in row_blocks(len(scores)):
                scores[block] += sum(part[:, number] for part in fit.hinted.parts(np.r_[block]))
        for column in np.flatnonzero(blend.columns == number):
            scores *= blend.rest
            for name, share in blend.shares.items():
                scores += share * blend.tables[name][:, column].astype(np.float32)
        return scores

    def _are_members(self, number: int) -> Array:
        return np.asarray(self._belonging[:, number] > 0.999)


def _best(nodes: Array, scores: Array, count: int) -> Array:
    return nodes if len(nodes) <= count else nodes[np.argpartition(scores, -count)[-count:]]
