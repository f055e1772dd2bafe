"""Taking changes back. An undo is one more event in the log, and can be undone in turn."""

import json
import time
from collections.abc import Iterable

from whichnode.errors import InputError
from whichnode.project.actions import Action, Stale, changed
from whichnode.project.folder import open_graph
from whichnode.project.ledger import Ledger
from whichnode.project.log import Event, StorageError
from whichnode.project.spelling import Speller
from whichnode.project.state import QUESTIONS, REMARKS, State


def undo(
    ledger: Ledger, who: str, node: str | None, change: int | None, action: Action | None
) -> list[Event]:
    with ledger.writing(action) as (state, events):
        standing = [event for event in _standing(state, state.events) if node in (None, event.node)]
        if change is None:
            mine = [event for event in standing if event.who == who and _is_next(event, node)]
            if not mine:
                raise InputError(
                    f"{who} has nothing to undo{f' for {node!r}' if node else ''}. "
                    "`whichnode history` lists everyone's changes by number."
                )
            change = mine[-1].change
        undone = [event for event in standing if event.change == change]
        if not undone:
            raise InputError(f"Change {change} holds nothing that can be undone. See `whichnode history`.")
        events += _undos(ledger, state, undone, who)
    return undone


def undo_action(ledger: Ledger, who: str, target: str, action: Action | None) -> list[Event]:
    """Take back what one request did, unless something has been built on it."""
    with ledger.writing(action) as (state, events):
        if target not in state.actions:  # it may still be on its way, and must then not count
            events.append(Event("nothing", who, detail=json.dumps({"cancels": target})))
            return []
        undone = _standing(state, state.actions[target])
        for event in undone:
            if event.node is not None and (later := _replacement(state, event)):
                raise changed(state, later)
        events += _undos(ledger, state, undone, who)
    return undone


def withdraw(ledger: Ledger, node: str, label: object, who: str, action: Action | None) -> bool:
    with ledger.writing(action) as (state, events):
        if label is None:
            events += _restoring(state, node, who) if node not in state.votes else []
        elif (vote := state.votes.get(node, {}).get(who)) and state.label(vote) == state.meaning(
            Speller(state)(label)
        ):
            events.append(Event("undo", who, node, target=vote.id))
    return bool(events)


def restore(
    ledger: Ledger, nodes: Iterable[str] | None, who: str, hours: float, action: Action | None
) -> list[str]:
    with ledger.writing(action) as (state, events):
        restored = list(dict.fromkeys(state.skipped() if nodes is None else nodes))
        for node in restored:
            if action:
                action.check_node(state, node, None)
            if node not in state.skips:
                raise InputError(f"{node!r} is not skipped. `whichnode skip PROJECT` lists those that are.")
            events += _restoring(state, node, who)
            if hours:
                asked = state.question(node)
                why = (state.sought(asked), asked.reason) if asked else (None, "volunteered")
                events.append(Event("ask", who, node, *why, expires=time.time() + 3600 * hours))
    return restored


def _restoring(state: State, node: str, who: str) -> list[Event]:
    skips = [event for event in state.standing(node) if event.kind == "skip"] if node in state.skips else []
    return [Event("undo", who, node, reason="restore", target=skip.id) for skip in skips]


def _standing(state: State, events: list[Event]) -> list[Event]:
    return [
        event for event in events if event.kind not in (*QUESTIONS, "init") and event.id not in state.undone
    ]


def _is_next(event: Event, node: str | None) -> bool:
    """Repeated undos walk back through a person's own work: past earlier undos, and never into imports."""
    return event.reason == "restore" if event.kind == "undo" else bool(node) or event.reason != "imported"


def _replacement(state: State, event: Event) -> Event | None:
    """The later remark that has taken this one's place, if there is one."""
    later = [
        each for each in state.standing(str(event.node)) if each.id > event.id and each.kind != "confirm"
    ]
    return next((each for each in later if each.who == event.who or each.kind == "correct"), None)


def _undos(ledger: Ledger, state: State, undone: list[Event], who: str) -> list[Event]:
    for event in undone:
        subject = state.subject(event)
        if event.target and not _is_last_word(state, event):
            raise Stale(f"Change {event.change} has been overtaken by a later undo. See `whichnode history`.")
        stands_again = subject.id in state.undone
        if subject.kind in ("rename", "merge") and not state.classes.allows(subject, stands_again):
            old, new = subject.label, subject.details["to"]
            raise Stale(f"{old!r} or {new!r} has been changed since. Undo that first, or rename it again.")
        if subject.kind == "update":
            _check_graph(ledger, state, subject)
    return [Event("undo", who, event.node, target=event.id) for event in undone]


def _is_last_word(state: State, undo: Event) -> bool:
    subject = state.subject(undo)
    later = state.said[str(undo.node)] if subject.kind in REMARKS else state.events[undo.id :]
    return not any(event.id > undo.id and state.subject(event).id == subject.id for event in later)


def _check_graph(ledger: Ledger, state: State, update: Event) -> None:
    """The graph that would be in use afterwards must still open."""
    standing = [event for event in state.graphs.values() if event.id not in state.undone]
    if standing[-1].id > update.id:
        raise InputError(f"Change {standing[-1].change} has updated the graph since. Undo that first.")
    wanted = update if update.id in state.undone else standing[-2]
    if (
        (onto := state.graphs.get(wanted.details.get("onto", "")))
        and wanted is update
        and onto is not standing[-1]
    ):
        raise InputError(
            f"Those rows were added to the graph of change {onto.change}. Bring that back first."
        )
    try:
        open_graph(ledger.folder, *state.layers(wanted.details["graph"]))
    except StorageError as error:
        raise InputError(
            f"The graph of change {wanted.change} is deleted or damaged, so it cannot be brought back. "
            "Give its files to `whichnode update` instead."
        ) from error
