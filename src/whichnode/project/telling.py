"""Taking answers in: every one is checked, and then all are saved as one change or none is."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.graph.ids import plain
from whichnode.io.labels import Spellings
from whichnode.io.limits import LIMITS
from whichnode.io.table import listed
from whichnode.project.ledger import Ledger, checked_name, guesses
from whichnode.project.log import Event
from whichnode.project.names import key, lookalike
from whichnode.project.state import State


class Reply(NamedTuple):
    """What someone says of a node: a label, or None for a skip. `where` names its file and line."""

    node: Any
    label: Any
    who: str | None = None
    where: str = ""


@dataclass
class Receipt:
    """What a change did. It is on the disk by the time anyone sees this."""

    answered: int = 0
    corrected: int = 0
    skipped: int = 0
    unchanged: int = 0
    left_open: int = 0
    conflicts: list[str] = field(default_factory=list)
    new_classes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __add__(self, other: "Receipt") -> "Receipt":
        return Receipt(**{name: value + getattr(other, name) for name, value in vars(self).items()})


def replies_of(answers: Mapping[Any, Any] | Iterable[Reply]) -> list[Reply]:
    if not hasattr(answers, "items"):
        replies = list(answers)
        if not all(isinstance(reply, Reply) for reply in replies):
            raise InputError("Give the answers as a mapping from id to label, such as {node: 'shop'}.")
        return replies
    for node, label in answers.items():
        if label is None or (plain(label) == plain(label)) is not True:
            raise InputError(
                f"The answer for {node!r} is {label!r}, which is no label. Skip the node instead."
            )
    return [Reply(node, label) for node, label in answers.items()]


def tell(
    ledger: Ledger, replies: list[Reply], who: str, *, kind: str = "answer", imported: bool = False
) -> Receipt:
    with ledger.reading() as state:
        graph = ledger.graph(state)
        names = dict.fromkeys(reply.who for reply in replies)
        spell = Spellings(state.people.values())
        people = {name: spell(checked_name(name, "person")) for name in names if name}
        replies = _checked(replies, state, graph, people, who)
        answered = [] if imported else [reply.node for reply in replies if reply.label is not None]
        unasked = [node for node in answered if not state.knows(node) and node in graph.ids]
        learner = ledger.learner(state) if unasked else None
    guess = guesses(learner, unasked) if learner else {}

    receipt, settled = Receipt(), []
    with ledger.writing() as (state, events):
        receipt.new_classes, receipt.warnings = new_classes(state, [reply.label for reply in replies])
        for node, label, person, _ in replies:
            assert person is not None
            if _repeats(state, node, label, person, kind):
                receipt.unchanged += 1
                continue
            overruled = state.overruled.get((node, person))
            if kind == "answer" and label and state.value(overruled) == state.value(label):
                settled.append(node)
                continue
            known = state.votes.get(node, {})
            receipt.skipped += label is None
            receipt.corrected += label is not None and bool(person in known or (known and kind == "correct"))
            about = {"reason": "imported" if imported else "volunteered", **guess.get(node, {})}
            if question := state.question(node):
                about = {name: getattr(question, name) for name in ("reason", "predicted", "confidence")}
            events.append(Event("skip" if label is None else kind, person, node, label, **about))
    if settled:  # a sheet or an export that grows is told again and again, and must not undo a settlement
        receipt.unchanged += len(settled)
        receipt.warnings.append(
            f"The answer for {listed(settled)} is one that was corrected since, and the correction stands. "
            "To change it back, use `correct`."
        )
    receipt.answered = len(events) - receipt.skipped - receipt.corrected
    with ledger.reading() as state:
        told = dict.fromkeys(str(event.node) for event in events)
        receipt.conflicts = [node for node in told if disputed(state, node)]
    return receipt


def disputed(state: State, node: str) -> bool:
    votes = state.votes.get(node, {})
    return len(votes) > 1 and len({vote.label for vote in votes.values()}) > 1


def new_classes(state: State, labels: Iterable[str | None]) -> tuple[list[str], list[str]]:
    """The classes that these labels would add, and a warning for each that looks like another."""
    if state.regression:
        return [], []
    fresh: dict[str, str] = {}
    for name in map(state.classes.resolve, dict.fromkeys(filter(None, labels))):
        if not state.classes.named(name):
            fresh.setdefault(key(name), name)
    known, warnings = state.classes.names, []
    if len(known) + len(fresh) > LIMITS["classes"]:
        raise InputError(
            f"That would make {len(known) + len(fresh):,} classes, and the limit is {LIMITS['classes']:,}. "
            "Check the label column; for quantities, start a project with `--task regression`."
        )
    for name in fresh.values():
        if other := lookalike(name, known):
            warnings.append(f"The new class {name!r} looks like {other!r}. If they are one, merge them.")
        known.append(name)
    return list(fresh.values()), warnings


def _repeats(state: State, node: str, label: str | None, who: str, kind: str) -> bool:
    votes = state.votes.get(node, {})
    if label is None:
        skip, draw = state.skips.get(node, {}).get(who), state.drawn.get(node)
        return skip is not None and (draw is None or draw.id < skip.id)
    rivals = list(votes) if kind == "correct" else [who] if who in votes else []
    return {state.value(votes[person].label) for person in rivals} == {state.value(label)}


def _checked(
    replies: list[Reply], state: State, graph: Graph, people: dict[str, str], who: str
) -> list[Reply]:
    """The replies with ids, labels and names as the log keeps them, one for each node and person."""
    checked: dict[tuple[str, str], Reply] = {}
    for node, label, name, where in replies:
        reply = Reply(str(plain(node)), None, people[name] if name else who, where)
        try:
            if reply.node not in graph.ids and not state.knows(reply.node):
                raise InputError(f"The graph has no node {reply.node!r}. Its ids look like {graph.ids[0]!r}.")
            if label is not None:
                reply = reply._replace(label=checked_label(label, state))
            first = checked.setdefault((reply.node, str(reply.who)), reply)
            if first is not reply and len({key(str(state.value(each.label))) for each in (first, reply)}) > 1:
                raise InputError(
                    f"{reply.node!r} is {reply.label or 'skipped'!r} here and {first.label or 'skipped'!r} "
                    f"at {first.where or 'an earlier place'}. Keep one of the two."
                )
        except InputError as error:
            raise InputError(f"{where + ': ' if where else ''}{error} No answer was saved.") from None
    return list(checked.values())


def checked_label(label: Any, state: State) -> str:
    if not state.regression:
        return checked_name(label, "class")
    try:
        if math.isfinite(number := float(label)):
            return repr(number)
    except (TypeError, ValueError):
        pass
    raise InputError(f"This project predicts a quantity, and {label!r} is no finite number. Correct it.")
