"""All that can be said of a learner's answers at one moment."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.assess import explain, learning, searching, stopping, suspects
from whichnode.assess.audit import FEWEST, AuditSample, Baseline, Estimate
from whichnode.assess.census import Census
from whichnode.assess.judges import JUDGES
from whichnode.assess.snapshot import SAMPLE, Snapshot
from whichnode.assess.stopping import named
from whichnode.assess.wording import MEASURES, shown, spelled
from whichnode.graph import Id
from whichnode.learner import Learner
from whichnode.markup import card

SLIGHT = 0.005  # a smaller share is not worth naming
RELIANCE = {
    "features": "the nodes' own features",
    "edges": "the edges alone",
    "both": "features spread along the edges",
    "boosting": "boosted trees on the columns",
    "forest": "a forest on the columns",
    "linear": "a linear model on all features",
    "propagation": "answers passed along the edges",
}


class Assessment:
    """How far to trust a learner, as it is now. Later answers do not change it.

    Args:
        audited: The nodes that were drawn at random, as by `draw_audit`, and answered without a look at
            the prediction. Those that have no answer yet are left out.
        chances: One value a node, in graph order, in proportion to its chance of having been drawn; 0 for a
            node that no audit could have drawn. None if all had the same chance.
        scored: {id: chance} for the nodes of `draw_by_score`. They count for the `census` alone.
        confirmed: The nodes whose answers someone has checked. They are never suspects.
        worth: The least gain in accuracy for which 20 more labels are worth giving.
    """

    def __init__(
        self,
        learner: Learner,
        audited: Iterable[Id] = (),
        *,
        chances: Array | None = None,
        scored: Mapping[Any, float] | None = None,
        confirmed: Iterable[Id] = (),
        worth: float = stopping.WORTH,
    ) -> None:
        self._snapshot, self._worth = Snapshot(learner), worth
        self._judge = JUDGES[learner.task.name]
        scored = scored or {}
        drawn, by_score, sure = map(learner.graph.ids.positions, (audited, scored, confirmed))
        self._audit = AuditSample.of(self._snapshot, drawn, chances)
        self._spared = np.isin(learner.labels.nodes, np.concatenate([drawn, by_score, sure]))
        self.census = Census(
            self._snapshot, self._audit, dict(zip(by_score.tolist(), scored.values(), strict=True))
        )

    @property
    def learner(self) -> Learner:
        """A copy of the learner as it was assessed."""
        return self._snapshot.learner.copy()

    @property
    def audited(self) -> int:
        """The number of audit answers."""
        return len(self._audit)

    @property
    def left_out(self) -> int:
        """The number of unlabelled nodes that the audit, and so any figure, does not stand for."""
        return len(self._snapshot.pool) - len(self._audit.population)

    @property
    def no_estimate(self) -> str | None:
        """Why there is no `accuracy` or `error`, if there is none."""
        if len(self._snapshot.pool) == 0:
            return "No node is left to predict."
        if self.audited == 0 and self.census.audited:
            return "Audits by score measure each class. This figure takes answers for an even random sample."
        if self.audited == 0:
            return "No audit yet. It takes answers for a random sample to measure this."
        if len(self._audit.population) == 0:
            return "No audit could have drawn any node that is unlabelled now. Audit again."
        if self.audited < FEWEST:
            return f"Only {self.audited} of the {FEWEST} audit answers that it takes to give a figure."
        if self._snapshot.all_alike:
            return "All answers so far are the same, so there is nothing to measure yet."
        return None

    @property
    def accuracy(self) -> Estimate | None:
        """The share of the unlabelled nodes that is predicted right, with its 90% interval."""
        return self._figure("accuracy")

    @property
    def error(self) -> Estimate | None:
        """In regression, the mean absolute error on the unlabelled nodes, with its 90% interval."""
        return self._figure("error")

    @property
    def f1(self) -> Estimate | None:
        """With tags, F1 over all tags of the unlabelled nodes, with its 90% interval."""
        return self._figure("f1")

    @property
    def baseline(self) -> Baseline | None:
        """The same figure for giving all those nodes one label."""
        return self._figures[1]

    @property
    def notes(self) -> list[str]:
        """Why there is no figure, or what to read beside it, in full sentences."""
        notes = [self.no_estimate or self._beside_baseline(), self._on_unpredicted(), self._on_left_out()]
        return [note for note in notes if note]

    @cached_property
    def advice(self) -> stopping.Advice:
        return stopping.advise(self._snapshot, self._audit, self.baseline, self._worth)

    def learning_curve(self) -> dict[int, Estimate]:
        """{answers: the audit's figure, had labelling ended there}, up to today's. It fits many models."""
        if (today := self._figures[0]) is None:
            return {}
        return dict(learning.earlier_figures(self._snapshot, self._audit)) | {
            len(self._snapshot.labels): today
        }

    def search(self, name: Any, recall: float = searching.RECALL) -> searching.Search:
        """Whether this share of a class's members is found."""
        return searching.advise(self._snapshot, self.census, name, recall)

    @cached_property
    def suspects(self) -> list[suspects.Suspect]:
        """The answers that the others speak against, the least believable first.

        Audit answers are never listed: fixing only those that the model disputes would flatter it.
        """
        return suspects.suspects(self._snapshot, self._judge.mistakes, self._spared)

    @property
    def reliance(self) -> dict[str, float]:
        """The share of the default model that rests on "features", on "edges" and on "both" together.

        "boosting", "forest", "linear" and "propagation" are there too, once they have earned a share.
        """
        return self._snapshot.default.fit.reliance

    @property
    def hints(self) -> dict[str, float]:
        """How far the answers trust each source of hints, from 0 to 1."""
        return self._snapshot.default.fit.hinted.trust

    @property
    def relations(self) -> dict[str, float]:
        """The share of the default model that rests on each relation, the largest first."""
        return dict(sorted(self._snapshot.default.fit.relations.items(), key=lambda item: -item[1]))

    @property
    def relies_on(self) -> str:
        """The `reliance`, the `relations` and the `hints` in words."""
        sources = _in_words({RELIANCE[source]: share for source, share in self.reliance.items()})
        parts = [sources or "the answers alone, since the graph has neither edges nor features"]
        if sources and (relations := _in_words(self.relations)):
            parts.append(f"by relation, {relations}")
        parts += [f"hints from {name!r} (trusted {trust:.0%})" for name, trust in self.hints.items()]
        return "; ".join(parts)

    def why_asked(self, node: Id) -> explain.Worth:
        """What an answer for this node would bring."""
        return self.why_each_asked([node])[0]

    def why_each_asked(self, nodes: Iterable[Id]) -> list[explain.Worth]:
        return explain.why_asked(self._snapshot, self._snapshot.graph.ids.positions(nodes))

    def why_predicted(self, node: Id, n: int = 5) -> list[explain.Influence]:
        """The `n` answers for other nodes that weigh most on this one, the heaviest first."""
        return explain.why_predicted(self._snapshot, self._position(node), n)

    def opinions(self, node: Id) -> list[explain.Opinion]:
        """What the sources beside the answers say of this node, the heaviest first."""
        return explain.opinions(self._snapshot, self._position(node))

    def _repr_html_(self) -> str:
        (title, show), (found, baseline) = MEASURES[self._snapshot.task.measure], self._figures
        facts = {
            title: found
            and "{} on the unlabelled nodes ({}, a 90% interval from {:,} audit answers)".format(
                *spelled(found.interval, show), self.audited
            ),
            "Baseline": baseline and f"{show(baseline.estimate)} by always answering {shown(baseline.label)}",
            "Notes": " ".join(self.notes),
            "Advice": self.advice.reason,
            "Relies on": len(self._snapshot.labels) and self.relies_on,
        }
        return card("Assessment", facts)

    def _position(self, node: Id) -> int:
        return int(self._snapshot.graph.ids.positions([node])[0])

    @cached_property
    def _figures(self) -> tuple[Estimate | None, Baseline | None]:
        if self.no_estimate:
            return None, None
        return self._judge.figures(self._snapshot, self._audit)

    def _figure(self, measure: str) -> Estimate | None:
        return self._figures[0] if self._snapshot.task.measure == measure else None

    def _beside_baseline(self) -> str | None:
        if (baseline := self.baseline) is None or baseline.beaten:
            return None
        claim = "may be no better" if baseline.behind else "is no better"
        return f"This {claim} than always answering {named([baseline.label])}."

    def _on_unpredicted(self) -> str | None:
        if not (classes := self._snapshot.unpredicted):
            return None
        among = "" if len(self._snapshot.pool) <= SAMPLE else f" in a sample of {SAMPLE:,}"
        return f"No unlabelled node{among} is predicted {named(classes)}."

    def _on_left_out(self) -> str | None:
        if self.no_estimate or not self.left_out:
            return None
        nodes = "1 node" if self.left_out == 1 else f"{self.left_out:,} nodes"
        return f"The figure leaves out {nodes} that the audits had little or no chance to draw. Audit again."


def _in_words(shares: dict[str, float]) -> str:
    largest_first = sorted(shares, key=lambda name: -shares[name])
    return ", ".join(f"{name} ({shares[name]:.0%})" for name in largest_first if shares[name] >= SLIGHT)
