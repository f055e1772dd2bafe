"""Requests that may come twice, late or out of order, as a page's do. The log decides whether each counts."""

from collections.abc import Collection
from dataclasses import dataclass

from whichnode.errors import InputError
from whichnode.project.log import Event
from whichnode.project.state import State


class Repeated(Exception):
    """An action with this id has been dealt with, and counts once."""


class Stale(InputError):
    """The action rests on something that has changed since, so nothing was saved."""


@dataclass(frozen=True)
class Action:
    """What a request says of itself. Any part may be left out, and is then not checked.

    Attributes:
        id: Its own, never used for another request.
        seen: The project's revision when the person was shown what they act on.
        after: The ids of their own actions since, which they know of.
    """

    id: str | None = None
    seen: int | None = None
    after: Collection[str] = ()

    def check_node(self, state: State, node: str, who: str | None) -> None:
        """Refuse if the node's answers have changed; with `who`, only if that person's have."""
        if self.seen is None:
            return
        for event in reversed(state.said.get(node, [])):
            subject = state.subject(event)
            unseen = event.id > self.seen and event.action not in self.after and subject.kind != "confirm"
            if unseen and (who in (None, subject.who) or _overruled(state, subject, who)):
                raise changed(state, event)

    def check_class(self, state: State, identity: int) -> None:
        if self.seen is not None and (last := state.classes.changed_at.get(identity, 0)) > self.seen:
            event = state.events[last - 1]
            if event.action not in self.after:
                raise changed(state, event)


def changed(state: State, event: Event) -> Stale:
    return Stale(f"Meanwhile {event.who} {described(state, event)}. Nothing was changed.")


def described(state: State, event: Event) -> str:
    """What someone did, to follow their name."""
    if event.target:
        subject = state.subject(event)
        verb = "took back" if subject.id in state.undone else "brought back"
        noun = {"correct": "correction", "rename": "renaming"}.get(subject.kind, subject.kind)
        return f"{verb} {subject.who}'s {noun} of {subject.node or subject.label!r}"
    if event.kind in ("rename", "merge"):
        joined = "renamed {!r} to {!r}" if event.kind == "rename" else "merged {!r} into {!r}"
        return joined.format(event.label, event.details["to"])
    if event.kind == "skip":
        return f"skipped {event.node!r}"
    verb = "set {!r} to {!r}" if event.kind == "correct" else "answered {!r} with {!r}"
    return verb.format(event.node, state.label(event))


def _overruled(state: State, event: Event, who: str | None) -> bool:
    """Whether the event is a correction that replaced an answer of this person."""
    earlier = (each for each in state.standing(str(event.node)) if each.id < event.id)
    return event.kind == "correct" and any(each.who == who and each.label is not None for each in earlier)
