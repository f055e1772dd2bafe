"""ANRMAB (Gao et al. 2018, "Active Discriminative Network Representation Learning").

A bandit (EXP4.P) learns how to mix AGE's three criteria, and nodes are drawn from the mixture.

Departures: a batch is drawn from one mixture, and all rewards are judged by the present model. The odds that
a node was drawn with are kept in this object, so in a project, which makes a new one after each
answer, the weights stay equal.
"""

import math

import numpy as np

from whichnode.arrays import Array, softmax
from whichnode.models.options import check_counts
from whichnode.strategies.age import criteria
from whichnode.strategies.base import Round
from whichnode.strategies.parts.picking import drawn


class ANRMAB:
    """`budget` is B, which sets how fast the bandit learns; by default 20 labels for each class seen."""

    model, needs_classes = "sgc", True

    def __init__(self, *, budget: int | None = None) -> None:
        check_counts(budget=budget)
        self.budget = budget
        self._draws: dict[tuple[int, int, int], tuple[Array, float]] = {}

    def select(self, round: Round, size: int) -> Array:
        nodes = round.pool.nodes
        advice = np.array([scores[nodes] for scores in criteria(round)], float) + 1e-12
        advice /= advice.sum(axis=1, keepdims=True)
        odds = self.mixture(round) @ advice
        picks = drawn(odds, size, round.rng)
        for pick in picks:
            self._draws[_key(round, nodes[pick])] = advice[:, pick].copy(), odds[pick]
        return np.asarray(nodes[picks])

    def mixture(self, round: Round) -> Array:
        """π, the weights of entropy, PageRank and density after the answered draws."""
        labels, n = round.labels, round.graph.n_nodes
        budget = self.budget or 20 * max(labels.n_classes, 2)
        floor = min(math.sqrt(math.log(3) / (3 * budget)), 1 / 3)
        right = round.probabilities(labels.nodes).argmax(axis=1) == labels.values
        log_weights, mixture, reward, time = np.zeros(3), np.full(3, 1 / 3), 0.0, 0
        for node, hit in zip(labels.nodes, right, strict=True):
            if draw := self._draws.get(_key(round, node)):
                advice, odds = draw
                time += 1
                reward += hit / odds / (budget * max(n - budget, 1))
                bonus = math.sqrt(math.log(n / (0.3 * time)))
                log_weights += floor / 2 * (reward * advice / odds + bonus / mixture)
                mixture = (1 - 3 * floor) * softmax(log_weights) + floor
        return mixture


def _key(round: Round, node: int) -> tuple[int, int, int]:
    """One object may serve several graphs and seeds."""
    return id(round.graph), round.seed, int(node)
