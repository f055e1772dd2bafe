"""Finding a class: an audit that sees its members, and whether enough of them are found."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.assess.audit import audit_stream
from whichnode.assess.census import Census
from whichnode.assess.snapshot import Snapshot, unlabelled
from whichnode.assess.stopping import SMALLEST_AUDIT, STOP
from whichnode.errors import InputError
from whichnode.graph import Id
from whichnode.learner import Learner
from whichnode.models.bayes.members import Members
from whichnode.strategies import Pool

RECALL = 0.9
UNIFORM = 0.5  # the share of the chances that is spread evenly, so that members are seen wherever they hide
TOP = 10  # ranks whose chances are about alike, and one more for each known member
RECENT = 20
GO_ON = "Keep finding"


@dataclass(frozen=True)
class Search:
    """Whether the share `recall` of a class's members is found. `reason` is "Verdict: details."."""

    recall: float
    stop: bool
    reason: str


def draw_by_score(learner: Learner, n: int, name: Any, *, pending: Iterable[Id] = ()) -> dict[Id, float]:
    """An audit that favours the likely members of a class, as {id: its chance at each draw}."""
    pool = unlabelled(learner, learner.graph.ids.positions(pending).tolist())
    return scored_sample(learner, pool, n, name, audit_stream(learner, n, pool))


def scored_sample(
    learner: Learner, pool: Pool, n: int, name: Any, rng: np.random.Generator
) -> dict[Any, float]:
    """A systematic sample in random order. A node is in it with exactly its size times the chance given."""
    number = learner.class_number(name)
    if not (n := min(n, len(pool))):
        return {}
    nodes, chances = pool.nodes, np.full(len(pool), 1 / len(pool))
    if number is not None:
        members = Members(learner.graph, learner.default_fit())
        nodes = members.ranking(number, pool.mask)
        falling = 1 / (np.arange(len(nodes)) + TOP + members.count(number))
        chances = UNIFORM * chances + (1 - UNIFORM) * falling / falling.sum()
    order = rng.permutation(len(nodes))
    nodes, inclusion = nodes[order], _capped(n * chances[order])
    drawn = rng.permutation(np.searchsorted(inclusion.cumsum()[:-1], rng.random() + np.arange(n), "right"))
    return dict(zip(learner.graph.ids.at(nodes[drawn]), (inclusion[drawn] / n).tolist(), strict=True))


def advise(snapshot: Snapshot, census: Census, name: Any, recall: float) -> Search:
    if not 0 < recall <= 1:
        raise InputError(f"A recall lies above 0 and at most at 1, as 0.9 does, not at {recall:g}.")
    tally, wanted = census.tally(name), f"{100 * recall:g}% recall"
    if not snapshot.askable:
        return Search(recall, True, "No node is left to ask about: all are answered or set aside.")
    if not tally.found:
        return Search(recall, False, f"{GO_ON}: no {name!r} is known yet, so the questions explore.")
    hits = snapshot.learner.hits(name)[-RECENT:]
    lately = f" Of the last {len(hits)} finds, {sum(hits)} had the class." if hits else ""
    if (share := tally.share_found) is None or census.audited < SMALLEST_AUDIT:
        lack = f"it takes {SMALLEST_AUDIT} audit answers, on today's nodes, to tell how many are left."
        return Search(recall, False, f"{GO_ON}: {lack}{lately}")
    estimate, low = (int(100 * figure) for figure in (share.estimate, share.low))  # never rounded up
    figures = f"About {estimate}% of the members are found ({low}% to {share.high:.0%})."
    if "share_found" in tally.vague:
        figures = f"Anywhere from {low}% to {share.high:.0%} of the members are found."
    if share.low >= recall:
        return Search(recall, True, f"{STOP}: {wanted} is reached. {figures}")
    state = "is not reached" if share.high < recall else "is not shown, and a larger audit would tell"
    return Search(recall, False, f"{GO_ON}: {wanted} {state}. {figures}{lately}")


def _capped(inclusion: Array) -> Array:
    """No chance above one. What is cut off goes to the others, in proportion."""
    total = inclusion.sum()
    while inclusion.max() > 1 + 1e-9:
        full = inclusion >= 1
        inclusion = np.where(full, 1, inclusion * (total - full.sum()) / (inclusion[~full].sum() or 1))
    return inclusion
