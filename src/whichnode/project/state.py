"""What a log amounts to: the answers that stand, the classes, and the nodes that are out."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from whichnode.project.log import Event
from whichnode.project.names import Classes, key

REPLIES = ("answer", "correct", "skip")


class Answer(NamedTuple):
    """One person's standing answer for a node, under today's class names. `id` is that of its event."""

    node: str
    label: Any
    who: str
    at: str
    reason: str
    predicted: Any
    confidence: float | None
    id: int


@dataclass
class Audit:
    """One uniform draw, without replacement, from the nodes that were neither answered nor drawn before.

    Attributes:
        id: Its event. `Project.learner(before=id)` knows just the answers that came before the draw.
        population: How many nodes it was drawn from; `Project.population` lists them.
        graph: The version of the graph at the time.
        draws: The nodes in the order drawn, each with the prediction and confidence of that moment.
    """

    id: int
    at: str
    population: int
    graph: str
    draws: list[Event] = field(default_factory=list)

    @property
    def nodes(self) -> list[str]:
        return [str(draw.node) for draw in self.draws]


class State:
    """The events applied in order, less those that were undone.

    Attributes:
        votes: {node: {person: the answer's event, its label being today's name of the class}}.
        labels: {node: the label that trains the model, or None in a tie}, in the order first answered.
        overruled: {(node, person): their answer that someone else's correction replaced}.
        asked, drawn: The last time that the strategy chose each node, and its draw by an audit.
        reserved, auditing: The open nodes that the strategy and the audits have handed out.
        batches: Each person's last batch, until they do anything else.
        revision: The last event that bears on the model.
    """

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.events: list[Event] = list(events)
        self.undone = {event.target for event in self.events if event.kind == "undo"}
        self.settings: dict[str, Any] = {}
        self.classes = Classes()
        self.people: dict[str, str] = {}
        self.votes: dict[str, dict[str, Event]] = {}
        self.labels: dict[str, Any] = {}
        self.skips: dict[str, dict[str, Event]] = {}
        self.overruled: dict[tuple[str, str], str] = {}
        self.asked: dict[str, Event] = {}
        self.drawn: dict[str, Event] = {}
        self.reserved: dict[str, Event] = {}
        self.auditing: dict[str, Event] = {}
        self.batches: dict[str, list[str]] = {}
        self.audits: list[Audit] = []
        self.revision = 0
        self.regression = False
        for event in self.events:
            self._apply(event)

    def then(self, events: list[Event]) -> "State":
        """The state after more events. Only an undo makes it start again from the first."""
        if any(event.kind == "undo" for event in events):
            return State(self.events + events)
        for event in events:
            self.events.append(event)
            self._apply(event)
        return self

    def is_open(self, node: str) -> bool:
        return node not in self.votes and node not in self.skips

    def knows(self, node: str) -> bool:
        """Whether the node was ever handed out, or has an answer."""
        return node in self.votes or node in self.asked or node in self.drawn

    def question(self, node: str) -> Event | None:
        """The node's draw by an audit, or else the last time that it was asked about."""
        return self.drawn.get(node) or self.asked.get(node)

    def skipped(self) -> list[str]:
        return [node for node in self.skips if node not in self.votes]

    def value(self, text: str | None) -> Any:
        """What a label from the log means today."""
        if text is None:
            return None
        return float(text) if self.regression else self.classes.resolve(text)

    def answers(self, node: str) -> list[Answer]:
        return [
            Answer(
                node,
                self.value(vote.label),
                who,
                vote.at,
                str(vote.reason),
                self.value(vote.predicted),
                vote.confidence,
                vote.id,
            )
            for who, vote in self.votes.get(node, {}).items()
        ]

    def _apply(self, event: Event) -> None:
        kind, who, node = event.kind, event.who, event.node or ""
        self.people.setdefault(key(who), who)
        # A renaming is undone by renaming back, so that answers given under the new name follow.
        if event.id in self.undone and kind != "rename":
            return
        if kind not in ("ask", "release", "audit", "draw"):
            self.revision = event.id
            self.batches.pop(who, None)
        if kind in REPLIES:
            self._reply(event, node)
        elif kind == "ask":
            self._ask(event, node)
        elif kind == "release":
            self.reserved = {node: ask for node, ask in self.reserved.items() if ask.who != who}
            self.batches.pop(who, None)
        elif kind == "audit":
            self.audits.append(Audit(event.id, event.at, event.details["population"], self.settings["graph"]))
        elif kind == "draw":
            self.audits[-1].draws.append(event)
            self.drawn[node] = event
        elif kind == "add":
            self.classes.declare(str(event.label))
        elif kind in ("rename", "merge"):
            self._move(str(event.label), event.details["to"])
        elif kind == "undo" and (target := self.events[(event.target or 0) - 1]).kind == "rename":
            self._move(target.details["to"], str(target.label))
            self.classes.forget_former(target.details["to"])
        elif kind in ("init", "update"):
            self.settings = self.settings | event.details
            self.regression = self.settings["task"] == "regression"
            self.batches.clear()

    def _ask(self, event: Event, node: str) -> None:
        if event.reason == "audit":
            out = self.auditing
        else:
            out = self.reserved
            self.asked[node] = event
            self.batches.setdefault(event.who, []).append(node)
        out.pop(node, None)
        if node not in self.votes:
            out[node] = event

    def _reply(self, event: Event, node: str) -> None:
        self.reserved.pop(node, None)
        self.auditing.pop(node, None)
        votes = self.votes.setdefault(node, {})
        replaced = [votes.pop(who) for who in list(votes) if who == event.who or event.kind == "correct"]
        self.overruled.pop((node, event.who), None)
        self.overruled |= {(node, vote.who): str(vote.label) for vote in replaced if vote.who != event.who}
        if event.kind == "skip":
            self.skips.setdefault(node, {})[event.who] = event
        else:
            label = str(event.label) if self.regression else self.classes.use(str(event.label))
            votes[event.who] = event if label == event.label else event._replace(label=label)
            if skips := {who: skip for who, skip in self.skips.pop(node, {}).items() if who != event.who}:
                self.skips[node] = skips
        for vote in [] if self.regression else replaced:
            self.classes.release(str(vote.label))
        self._count(node)

    def _count(self, node: str) -> None:
        given = [str(vote.label) for vote in self.votes[node].values()]
        if not given:
            del self.votes[node]
            self.labels.pop(node, None)
        elif len(given) == 1:
            self.labels[node] = float(given[0]) if self.regression else given[0]
        elif self.regression:
            self.labels[node] = float(np.median([float(label) for label in given]))
        else:
            (first, most), *rest = Counter(given).most_common(2)
            self.labels[node] = None if rest and rest[0][1] == most else first

    def _move(self, old: str, new: str) -> None:
        old = self.classes.named(old) or old
        if key(old) != key(new):
            new = self.classes.named(new) or new
        self.classes.move(old, new)
        for node, votes in self.votes.items():
            if moved := {who: vote._replace(label=new) for who, vote in votes.items() if vote.label == old}:
                votes |= moved
                self._count(node)
