"""All that can be said of a learner's answers at one moment."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from whichnode.arrays import Array
from whichnode.assess import accuracy, explain, stopping, suspects
from whichnode.assess.accuracy import FEWEST, Estimate
from whichnode.assess.evidence import Evidence, unlabelled
from whichnode.errors import InputError
from whichnode.graph import Id
from whichnode.learner import Learner

_RELIANCE = {
    "features": "the nodes' own features",
    "edges": "the edges alone",
    "both": "features spread along the edges",
}


def draw_audit(learner: Learner, n: int, *, pending: Iterable[Id] = ()) -> list[Id]:
    """The ids of `n` unlabelled candidates drawn at random, none of them among `pending`."""
    if not isinstance(n, int | np.integer) or n < 0:
        raise InputError(f"Audit a whole number of nodes, 0 or more, not {n!r}.")
    pool = unlabelled(learner, learner.graph.ids.positions(pending).tolist())
    rng = np.random.default_rng([learner.seed, len(pool), 1])  # a stream that no strategy draws from
    return learner.graph.ids.at(pool.sample(n, rng))


class Assessment:
    """How far to trust a learner, as it is now. Make a new one after more answers.

    Args:
        audited: The nodes that were drawn at random, as by `draw_audit`, and answered without a look at
            the prediction. Those that have no answer yet are left out.
        chances: One value a node, in graph order, in proportion to its chance of having been drawn; 0 for a
            node that no audit could have drawn. None if all had the same chance.
        worth: The least gain in accuracy for which 20 more labels are worth giving.
    """

    def __init__(
        self,
        learner: Learner,
        audited: Iterable[Id] = (),
        *,
        chances: Array | None = None,
        worth: float = stopping.WORTH,
    ) -> None:
        self._evidence = Evidence(learner)
        self._unseen = [name for name in learner.classes if name not in self._evidence.classes]
        self._chances, self._worth = chances, worth
        drawn = set(learner.graph.ids.positions(audited).tolist())
        self._audit: Array = np.flatnonzero([node in drawn for node in self._evidence.labels.nodes.tolist()])

    @property
    def audited(self) -> int:
        """The number of audit answers."""
        return len(self._audit)

    @property
    def no_estimate(self) -> str | None:
        """Why there is no `accuracy` or `error`, if there is none."""
        evidence = self._evidence
        if len(evidence.pool) == 0:
            return "No node is left to predict."
        if self.audited == 0:
            return "No audit yet. It takes answers for a random sample to measure this."
        if self.audited < FEWEST:
            return f"Only {self.audited} of the {FEWEST} audit answers that it takes to give a figure."
        if evidence.labels.values.min() == evidence.labels.values.max():
            return "All answers so far are the same, so there is nothing to measure yet."
        return None

    @cached_property
    def accuracy(self) -> Estimate | None:
        """The share of the unlabelled nodes that is predicted right, with its 90% interval."""
        if self.no_estimate or self._evidence.labels.regression:
            return None
        return accuracy.accuracy(self._evidence, self._audit)

    @cached_property
    def error(self) -> Estimate | None:
        """In regression, the mean absolute error on the unlabelled nodes, with its 90% interval."""
        if self.no_estimate or not self._evidence.labels.regression:
            return None
        return accuracy.error(self._evidence, self._audit)

    @cached_property
    def advice(self) -> stopping.Advice:
        return stopping.advise(self._evidence, self._unseen, self._worth)

    @cached_property
    def suspects(self) -> list[suspects.Suspect]:
        """The answers that the others speak against, the least believable first.

        Audit answers are never listed: mending only those that the model disputes would flatter it.
        """
        return suspects.suspects(self._evidence, spared=self._audit)

    @property
    def reliance(self) -> dict[str, float]:
        """The share of the default model that rests on "features", on "edges" and on "both" together."""
        return {source: float(share) for source, share in self._evidence.fit.reliance.items()}

    @property
    def relies_on(self) -> str:
        """The `reliance` in words."""
        shares = sorted(self.reliance.items(), key=lambda item: -item[1])
        parts = [f"{_RELIANCE[source]} ({share:.0%})" for source, share in shares if share >= 0.005]
        return ", ".join(parts) or "the answers alone, since the graph has neither edges nor features"

    def why_asked(self, node: Id) -> explain.Worth:
        """What an answer for this node would bring."""
        return explain.why_asked(self._evidence, self._position(node))

    def why_predicted(self, node: Id, n: int = 5) -> list[explain.Influence]:
        """The `n` answers for other nodes that weigh most on this one, the heaviest first."""
        return explain.why_predicted(self._evidence, self._position(node), n)

    def _position(self, node: Id) -> int:
        return int(self._evidence.graph.ids.positions([node])[0])
