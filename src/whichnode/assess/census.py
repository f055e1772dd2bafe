"""For each class: how many members are left among the unlabelled nodes, and how well they are predicted."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from whichnode.arrays import Array
from whichnode.assess.audit import FEWEST, AuditSample, Estimate
from whichnode.assess.ranks import Evidence, members_by_depth
from whichnode.assess.snapshot import Snapshot
from whichnode.errors import InputError
from whichnode.models.bayes.members import Members

VAGUE = 0.5  # an interval for a share that is wider than this tells next to nothing
OUTDATED = "Some nodes came after the audit. Figures for each class need one that could draw them too."


@dataclass(frozen=True)
class Tally:
    """One class. A figure is None without an audit, or if it would be a share of no nodes.

    Attributes:
        found: The answers that have the class.
        left: Its members among the unlabelled nodes.
        share_found: found / (found + left), which is the recall of the search.
        precision: Of the unlabelled nodes that are predicted to be members, the share that are.
        recall: Of the members that are left, the share that are predicted to be.
        note: Why there are no figures, or why some say little.
        vague: The names of the figures whose intervals are so wide that their estimates mean nothing.
    """

    found: int
    left: Estimate | None = None
    share_found: Estimate | None = None
    precision: Estimate | None = None
    recall: Estimate | None = None
    note: str | None = None
    vague: tuple[str, ...] = ()


class _Fold(NamedTuple):
    """What one model makes of the `size` audit nodes that it never saw, and then of the sample."""

    size: int
    scores: Array
    predicted: Array

    def ahead(self, number: int, predicted_first: bool) -> Array:
        """For each of those audit nodes, the share of the sample that ranks above it."""
        scores = self.scores[:, number].astype(float)
        scores += predicted_first * self.predicted[:, number] * (np.ptp(scores) + 1)
        sample = np.sort(scores[self.size :])
        return np.asarray(1 - np.searchsorted(sample, scores[: self.size], side="right") / len(sample))


class Census:
    """`scored` is {position: its chance at each draw}, for the audits that drew by score."""

    def __init__(self, snapshot: Snapshot, uniform: AuditSample, scored: Mapping[int, float]) -> None:
        self._snapshot, self._audit = snapshot, uniform.joined(snapshot, scored)
        self._is_outdated = len(uniform) > 0 and len(uniform.population) < len(snapshot.pool)
        self._tallies: dict[Any, Tally] = {}

    @property
    def audited(self) -> int:
        """The audit answers of both kinds that the figures rest on."""
        return len(self._audit)

    def tally(self, name: Any) -> Tally:
        if name not in self._tallies:
            self._tallies[name] = self._tally(name)
        return self._tallies[name]

    def cut(self, name: Any, precision: float) -> tuple[int, Estimate | None]:
        """How many nodes of `Learner.ranking` can be taken at this precision, and its interval there."""
        if not 0 < precision <= 1:
            raise InputError(f"A precision lies above 0 and at most at 1, as 0.9 does, not at {precision:g}.")
        if lack := self._lack(name):
            raise InputError(f"The list cannot be cut at a precision. {lack}")
        depths, members = members_by_depth(self._evidence(name, predicted_first=False))
        counts = np.unique(np.geomspace(1, depths[-1], 500).round().astype(int))
        shares = np.array([np.interp(counts, [0, *depths], [0, *draw]) for draw in members]) / counts
        if not len(enough := np.flatnonzero(np.median(shares, axis=0) >= precision)):
            return 0, None
        return int(counts[enough[-1]]), self._estimate(shares[:, enough[-1]])

    def _tally(self, name: Any) -> Tally:
        lack, snapshot = self._lack(name), self._snapshot
        found = int(snapshot.counts[snapshot.classes.index(name)]) if name in snapshot.classes else 0
        if lack:
            return Tally(found, note=lack)
        evidence = self._evidence(name, predicted_first=True)
        depths, members = members_by_depth(evidence)
        left, precision, recall = members[:, -1], None, None
        if evidence.predicted:
            right = members[:, np.searchsorted(depths, evidence.predicted)]
            precision = self._estimate(right / evidence.predicted)
            if evidence.members[evidence.ranks < evidence.predicted].all():
                precision = replace(precision, high=1.0)  # an audit without a miss cannot rule that out
            recall = self._estimate(right[left > 0] / left[left > 0]) if left.any() else None
        shares = {
            "share_found": self._estimate(found / (found + left)),
            "precision": precision,
            "recall": recall,
        }
        vague = [name for name, share in shares.items() if share and share.high - share.low > VAGUE]
        titles = " or ".join(vague).replace("share_found", "the share found")
        note = f"The audit is too small to tell {titles}." if vague else None
        vague += ["left"] * ("share_found" in vague)
        return Tally(found, self._estimate(left), **shares, note=note, vague=tuple(vague))

    def _lack(self, name: Any) -> str | None:
        snapshot = self._snapshot
        number = snapshot.learner.class_number(name)
        if not len(snapshot.pool):
            return "No node is left to predict."
        if number is None:
            return "No answer has this class yet."
        if snapshot.all_alike:
            return "All answers so far are the same."
        if (judged := int((self._belonging[:, number] >= 0).sum())) < FEWEST:
            return (
                OUTDATED
                if self._is_outdated
                else f"It takes {FEWEST} audit answers to tell, and there are {judged}."
            )
        return None

    def _evidence(self, name: Any, predicted_first: bool) -> Evidence:
        number, size = self._snapshot.classes.index(name), len(self._snapshot.pool)
        ahead = np.concatenate([fold.ahead(number, predicted_first) for fold in self._folds])
        finds, belonging = np.array(self._snapshot.learner.hits(name), bool), self._belonging[:, number]
        # An audit node that beats all that are left is of the kind that the finds have taken out.
        kept = (belonging >= 0) & ((ahead > 0) | (len(finds) == 0))
        predicted = predicted_first * round(float(self._predicted[number]) * size)
        ranks = (ahead[kept] * size).astype(int)
        return Evidence(size, predicted, ranks, belonging[kept] == 1, self._audit.weights[kept], finds)

    @cached_property
    def _belonging(self) -> Array:
        labels = self._snapshot.labels
        return self._snapshot.task.memberships(labels.values[self._audit.numbers], labels.n_classes)

    @cached_property
    def _predicted(self) -> Array:
        """The share of the unlabelled nodes that is given each class."""
        return np.asarray(self._snapshot.task.chosen(self._snapshot.sample_odds).mean(axis=0))

    @cached_property
    def _folds(self) -> list[_Fold]:
        snapshot, folds = self._snapshot, []
        for learner, held_out in self._audit.folds(snapshot):
            nodes = np.concatenate([held_out, snapshot.sample()])
            scores = snapshot.by_class(learner, Members(snapshot.graph, learner.default_fit()).scores(nodes))
            folds.append(_Fold(len(held_out), scores, snapshot.task.chosen(snapshot.odds(learner, nodes))))
        return folds

    def _estimate(self, draws: Array) -> Estimate:
        return Estimate.of(draws, self.audited)
