"""Whether to go on labelling. The advice to stop comes only when nothing speaks against it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.assess.audit import AuditSample, Baseline
from whichnode.assess.judges import JUDGES
from whichnode.assess.progress import FEWEST_A_CLASS, HORIZON, Progress, later_picks
from whichnode.assess.snapshot import Snapshot

WORTH = 0.003  # the least gain from the next labels that is worth their while
LIKELY = 0.25  # the chance of a new class from which labelling should go on
EARLIEST = 40  # fewer picks show too little of the learning curve to stop on
PATIENCE = 150  # picks after which a model that has not learnt is said not to
YIELD = 0.15  # picks help while this share of them is of a class that the model cannot find
SMALLEST_AUDIT = 20  # that can vouch for imported answers
LEFT_OUT = 0.2  # the share of the unlabelled nodes that an audit may leave out, and still vouch for all

GO_ON, STOP, NO_USE = "Keep labelling", "You can stop", "Labelling is not helping"
_BETTER_DATA = "other features or edges"


@dataclass(frozen=True)
class Advice:
    """Whether to go on labelling.

    Attributes:
        gain: What 20 more labels are likely to add to the accuracy (0.01 is one point), or in regression
            the share of the error they are likely to remove. None while it is too early to say.
        new_class_chance: The chance that they hold a class not seen so far. None in regression.
        unseen: The declared classes that no answer has yet.
        reason: "Verdict: details."
    """

    stop: bool
    gain: float | None
    new_class_chance: float | None
    unseen: list[Any]
    reason: str


Verdict = tuple[str, str]


def advise(snapshot: Snapshot, audit: AuditSample, baseline: Baseline | None, worth: float = WORTH) -> Advice:
    labels = snapshot.labels
    unseen = [name for name in snapshot.learner.classes if name not in snapshot.classes]
    if snapshot.askable == 0:
        return Advice(
            True, None, None, unseen, "No node is left to ask about: all are answered or set aside."
        )
    chance = new_class_chance(snapshot, len(unseen)) if snapshot.task.has_classes else None
    if too_soon := _too_soon(snapshot):
        return Advice(False, None, chance, unseen, too_soon)

    made = JUDGES[labels.task].progress(snapshot)
    outlook, doubt = _outlook(made), _unfound(snapshot) or _unsettled(made, chance or 0)
    if made.gain >= worth:
        doubt = GO_ON, outlook
    doubt = doubt or _early(snapshot, outlook) or _unbeaten(snapshot, baseline) or _unaudited(snapshot, audit)
    verdict, details = doubt or (STOP, outlook)
    if not doubt and baseline is None:
        details += " Only an audit can show how good the predictions are."
    if unseen:
        details += f" No answer yet is {named(unseen)}."
    return Advice(not doubt, made.gain, chance, unseen, f"{verdict}: {details}")


def new_class_chance(snapshot: Snapshot, declared_unseen: int) -> float:
    """The chance that the next 20 answers hold a new class.

    Good and Turing take its rate from the classes seen once. A strategy soon finds more of a new class, so
    classes that only the later picks found count too, as do those declared and not yet seen.
    """
    counts, late = _counts(snapshot)
    fresh = np.count_nonzero((counts == 1) | (counts == late))
    tries = np.count_nonzero(~snapshot.labels.finds)  # a find looks for no new class
    rate = (fresh + declared_unseen + 0.25) / (tries + 1)
    return float(1 - np.exp(-HORIZON * rate))


def named(labels: list[Any], joint: str = "or") -> str:
    """A few labels, for a sentence."""
    names = [f"{label:.6g}" if isinstance(label, float) else repr(label) for label in labels[:5]]
    names += [f"{len(labels) - 5} more"] if labels[5:] else []
    return f" {joint} ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def _outlook(made: Progress) -> str:
    size = f"about {100 * made.gain:.1f}" if made.gain >= 0.001 else "less than 0.1"
    return f"{HORIZON} more labels are likely to {made.effect.format(size)}."


def _too_soon(snapshot: Snapshot) -> str | None:
    answers, picks = len(snapshot.labels), _picks(snapshot)
    if answers == 0:
        return "Start labelling: there are no answers yet."
    if snapshot.all_alike:
        return f"{GO_ON}: all answers so far are the same."
    if picks < HORIZON:
        return (
            f"{GO_ON}: whichnode picked {picks or 'none'} of the answered nodes, "
            f"and it takes {HORIZON} of its own picks to tell what more would buy."
            f"{' Finds are no such picks.' * bool(snapshot.labels.finds.any())}"
        )
    return None


def _unfound(snapshot: Snapshot) -> Verdict | None:
    """A class that was answered, and is predicted nowhere."""
    if not snapshot.unpredicted:
        return None
    numbers = [snapshot.classes.index(name) for name in snapshot.unpredicted]
    counts, late = (each[numbers] for each in _counts(snapshot))
    picks, recent = _picks(snapshot), len(later_picks(snapshot))
    fact = f"the model finds no {named(snapshot.unpredicted)} among the unlabelled nodes"
    found = f"Picks turned up {late.sum() or 'none'} in the last {recent}."
    if (
        picks < PATIENCE
        or late.sum() >= YIELD * recent
        or (counts == late).any()
        or counts.min() < FEWEST_A_CLASS
    ):
        return GO_ON, f"so far {fact}. {found}"
    return NO_USE, f"after {picks:,} picks {fact}. {found} Unless none is left, try {_BETTER_DATA}."


def _unsettled(made: Progress, new_class_chance: float) -> Verdict | None:
    if made.learning:
        return GO_ON, f"the model is still learning {named(made.learning, 'and')}."
    if new_class_chance >= LIKELY:
        return GO_ON, f"a class not seen so far is still likely among the next {HORIZON} labels."
    return None


def _early(snapshot: Snapshot, outlook: str) -> Verdict | None:
    if _picks(snapshot) >= max(EARLIEST, FEWEST_A_CLASS * snapshot.labels.n_classes):
        return None
    return GO_ON, f"{outlook} But it is early to rely on that."


def _unbeaten(snapshot: Snapshot, baseline: Baseline | None) -> Verdict | None:
    if baseline is None or baseline.beaten:
        return None
    constant, picks = f"always answering {named([baseline.label])}", _picks(snapshot)
    if baseline.behind:
        return GO_ON, f"the model may be no better than {constant}. A larger audit would tell."
    if picks < PATIENCE:
        return GO_ON, f"so far the model is no better than {constant}."
    return NO_USE, f"after {picks:,} picks the model is no better than {constant}. Try {_BETTER_DATA}."


def _unaudited(snapshot: Snapshot, audit: AuditSample) -> Verdict | None:
    """Nodes or answers for which the picks alone cannot vouch."""
    left_out, picks = len(snapshot.pool) - len(audit.population), _picks(snapshot)
    if left_out > LEFT_OUT * len(snapshot.pool):
        return GO_ON, f"the audit says nothing of {left_out:,} unlabelled nodes. Audit again."
    if len(snapshot.labels) - len(audit) > 2 * picks and len(audit) < SMALLEST_AUDIT:
        return GO_ON, (
            "most answers are for nodes that whichnode did not pick, and may leave a class out. "
            f"Audit {SMALLEST_AUDIT} nodes or more."
        )
    return None


def _picks(snapshot: Snapshot) -> int:
    return int(snapshot.labels.picks.sum())


def _counts(snapshot: Snapshot) -> tuple[Array, Array]:
    """Each class's answers, and how many of them are among the later picks."""
    return snapshot.counts, snapshot.count(snapshot.labels.values[later_picks(snapshot)])
