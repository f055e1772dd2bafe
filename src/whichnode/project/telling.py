"""Taking answers in: every one is checked, and then all are saved as one change or none is."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.graph.ids import plain
from whichnode.io.labels import Spellings
from whichnode.io.table import listed
from whichnode.project.actions import Action
from whichnode.project.ledger import Ledger, checked_name, guesses
from whichnode.project.log import Event
from whichnode.project.spelling import Speller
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
        if label is None or not (
            isinstance(plain(label), Collection) or (plain(label) == plain(label)) is True
        ):
            raise InputError(
                f"The answer for {node!r} is {label!r}, which is no label. Skip the node instead."
            )
    return [Reply(node, label) for node, label in answers.items()]


def tell(
    ledger: Ledger,
    replies: list[Reply],
    who: str,
    *,
    kind: str = "answer",
    imported: bool = False,
    action: Action | None = None,
) -> Receipt:
    replies = [reply._replace(node=str(plain(reply.node))) for reply in replies]
    guess = {} if imported else _guesses_for_unasked(ledger, replies)
    receipt, settled = Receipt(), []
    deliberate = kind == "correct" or (action is not None and action.seen is not None)
    with ledger.writing(action) as (state, events):
        spell = Speller(state)
        for node, label, person, _ in _checked(replies, state, ledger.graph(state), spell, who):
            assert person is not None
            if _repeats(state, node, label, person, kind) and not (
                deliberate and _adds_a_tag(state, node, person)
            ):
                receipt.unchanged += 1
                continue
            if action and action.seen is not None:
                action.check_node(state, node, None if kind == "correct" else person)
            elif kind == "answer" and _was_overruled(state, node, label, person):
                settled.append(node)
                continue
            known = state.votes.get(node, {})
            receipt.skipped += label is None
            receipt.corrected += label is not None and bool(person in known or (known and kind == "correct"))
            about = {"reason": "imported"} if imported else _origin(state, node, guess)
            events.append(Event("skip" if label is None else kind, person, node, label, **about))
        spell.check_limit()
        receipt.new_classes, receipt.warnings = spell.new_classes, spell.warnings
    if settled:  # a sheet or an export that grows is told again and again, and must not undo a settlement
        receipt.unchanged += len(settled)
        receipt.warnings.append(
            f"The answer for {listed(settled)} is one that was corrected since, and the correction stands. "
            "To change it back, use `correct`."
        )
    receipt.answered = len(events) - receipt.skipped - receipt.corrected
    with ledger.reading() as state:
        receipt.conflicts = list(filter(state.disputed, dict.fromkeys(str(event.node) for event in events)))
    return receipt


def _guesses_for_unasked(ledger: Ledger, replies: list[Reply]) -> dict[str, dict[str, Any]]:
    with ledger.reading() as state:
        ids = ledger.graph(state).ids
        answered = (reply.node for reply in replies if reply.label is not None)
        unasked = [node for node in answered if not state.knows(node) and node in ids]
        learner = ledger.learner(state) if unasked else None
    return guesses(learner, unasked) if learner else {}


def _origin(state: State, node: str, guess: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """Why the node was asked about, and what the model made of it then."""
    if (question := state.question(node)) is None:
        return {"reason": "volunteered", **guess.get(node, {})}
    predicted = question.predicted and state.task.written(state.guess(question))
    return {"reason": question.reason, "predicted": predicted, "confidence": question.confidence}


def _repeats(state: State, node: str, label: str | None, who: str, kind: str) -> bool:
    votes = state.votes.get(node, {})
    if label is None:
        skip, draw = state.skips.get(node, {}).get(who), state.drawn.get(node)
        return skip is not None and (draw is None or draw.id < skip.id)
    rivals = list(votes) if kind == "correct" else [who] if who in votes else []
    return {state.label(votes[person]) for person in rivals} == {state.meaning(label)}


def _adds_a_tag(state: State, node: str, who: str) -> bool:
    """Whether the same answer would speak of a newer tag. An old sheet that is told again does not."""
    votes = state.votes.get(node, {})
    return any(map(state.is_outdated, [votes[who]] if who in votes else votes.values()))


def _was_overruled(state: State, node: str, label: str | None, who: str) -> bool:
    """Whether this is the person's last answer again, which someone else's correction has replaced."""
    own = [event for event in state.standing(node) if event.who == who and event.kind != "confirm"]
    return bool(label and own) and state.label(own[-1]) == state.meaning(label)


def _checked(replies: list[Reply], state: State, graph: Graph, spell: Speller, who: str) -> list[Reply]:
    """The replies with labels and names as the log keeps them, one for each node and person."""
    spell_person = Spellings(state.people.values())
    people = {
        name: spell_person(checked_name(name, "person")) for name in {r.who: 0 for r in replies} if name
    }
    checked: dict[tuple[str, str | None], Reply] = {}
    for node, label, name, where in replies:
        try:
            if node not in graph.ids and not state.knows(node):
                raise InputError(f"The graph has no node {node!r}. Its ids look like {graph.ids[0]!r}.")
            reply = Reply(node, None if label is None else spell(label), people[name] if name else who, where)
            first = checked.setdefault((node, reply.who), reply)
            if first is not reply and state.meaning(first.label) != state.meaning(reply.label):
                raise InputError(
                    f"{node!r} is {reply.label or 'skipped'!r} here and {first.label or 'skipped'!r} "
                    f"at {first.where or 'an earlier place'}. Keep one of the two."
                )
        except InputError as error:
            raise type(error)(f"{where + ': ' if where else ''}{error} No answer was saved.") from None
    return list(checked.values())
