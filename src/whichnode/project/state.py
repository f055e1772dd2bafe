"""What a log amounts to: the answers that stand, the classes, the graph, and the nodes that are out."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from whichnode.project.classes import Classes, key
from whichnode.project.log import Event
from whichnode.tasks import task_named

REMARKS = ("answer", "correct", "skip", "confirm")  # what people say of a node
CLASS_CHANGES = ("add", "rename", "merge")
QUESTIONS = ("ask", "release", "audit", "draw", "nothing")  # these change no label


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
    """One random draw, without replacement, from the nodes that were neither answered nor drawn before.

    Attributes:
        id: Its event. `Project.learner(before=id)` knows just the answers that came before the draw.
        population: How many nodes it was drawn from; `Project.population` lists them.
        graph: The version of the graph at the time, and `limit` the event that limited the questions then.
        draws: The nodes in the order drawn, each with the prediction and confidence of that moment.
        sought: The class whose likely members it favoured, under its name then; None for a uniform draw.
    """

    id: int
    at: str
    population: int
    graph: str
    limit: Event | None
    draws: list[Event] = field(default_factory=list)
    sought: str | None = None

    @property
    def nodes(self) -> list[str]:
        return [str(draw.node) for draw in self.draws]

    @property
    def chances(self) -> dict[str, float]:
        """For each of its nodes, the chance that any one of its draws had of falling on it."""
        return {str(draw.node): draw.details.get("chance", 1 / self.population) for draw in self.draws}


class State:
    """The events applied in order. An undo works out again just what its target touched.

    Attributes:
        said: {node: every remark on it and every undo of one}, whether or not they stand.
        votes, skips: {node: {person: their standing event}}.
        asked, drawn: The last time that each node was picked or found, and its draw by an audit.
        reserved, auditing: The open nodes that the strategy and the audits have handed out.
        batches: Each person's last batch, until they do anything else.
        graphs: {version: the event that brought it}.
        actions: {a request's id: the events that it saved}.
        revision: The last event that bears on the model.
    """

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.events: list[Event] = []
        self.undone: set[int] = set()
        self.settings: dict[str, Any] = {}
        self.classes = Classes()
        self.people: dict[str, str] = {}
        self.said: dict[str, list[Event]] = {}
        self.votes: dict[str, dict[str, Event]] = {}
        self.skips: dict[str, dict[str, Event]] = {}
        self.asked: dict[str, Event] = {}
        self.drawn: dict[str, Event] = {}
        self.reserved: dict[str, Event] = {}
        self.auditing: dict[str, Event] = {}
        self.batches: dict[str, list[str]] = {}
        self.audits: list[Audit] = []
        self.graphs: dict[str, Event] = {}
        self.actions: dict[str, list[Event]] = {}
        self.hint_events: list[Event] = []
        self._limits: list[Event] = []
        self._meanings: list[Event] = []  # descriptions, and the merges that join them
        self.revision = 0
        self.task = task_named("classification")
        self._values: dict[int, Any] = {}  # each answer's label, with identities for its classes
        self._read: dict[str | None, Any] = {}  # the same by text, while only answers come
        self._labels: dict[str, Any] | None = None
        self._since: dict[str, int] = {}  # the event since which each node has had an answer
        self._last_audit_ask: dict[str, Event] = {}
        self._released: dict[str, int] = {}
        self.extend(events)

    def extend(self, events: Iterable[Event]) -> None:
        for _, change in groupby(events, attrgetter("change")):
            for event in change:
                self.events.append(event)
                self._apply(event)
            if self.classes.unsettled:
                self.classes.deal_keys()

    @property
    def labels(self) -> dict[str, Any]:
        """{node: the label that trains the model, or None in a tie}, in the order first answered."""
        if self._labels is None:
            alike: dict[Any, Any] = {}  # most nodes have one answer, which many others have too
            self._labels = {}
            for node in sorted(self.votes, key=self._since.__getitem__):
                vote, *others = self.votes[node].values()
                if (case := node if others else (vote.label, vote.change)) not in alike:
                    alike[case] = self._combined(node)
                self._labels[node] = alike[case]
        return self._labels

    @property
    def limit(self) -> Event | None:
        """The event that says which nodes may be asked about."""
        return next((event for event in reversed(self._limits) if event.id not in self.undone), None)

    @property
    def hints(self) -> dict[str, Event]:
        """{source: the event that brought its hints}."""
        return {name: event for name, event in self._latest_hints.items() if event.detail}

    @property
    def removed_hints(self) -> list[str]:
        """An event with no `detail` removes a source."""
        return [name for name, event in self._latest_hints.items() if not event.detail]

    @property
    def _latest_hints(self) -> dict[str, Event]:
        return {str(event.label): event for event in self.hint_events if event.id not in self.undone}

    @property
    def descriptions(self) -> dict[str, str]:
        """{class: what it means}. A merged class has both texts, until it is described anew."""
        classes, texts = self.classes, dict[int | None, str]()
        for event in self._meanings:
            own = classes.identity(str(event.label), event.id)
            if event.id not in self.undone and event.kind == "describe":
                texts[own] = event.details["to"]
            elif event.id not in self.undone:
                into = classes.identity(event.details["to"], event.id)
                texts[into] = "; ".join(filter(None, [texts.get(into), texts.pop(own, None)]))
        return {name: texts[identity] for name, identity in classes.existing.items() if texts.get(identity)}

    def layers(self, version: str | None = None) -> list[dict[str, Any]]:
        """What was stored of a graph, or of today's: the one that was built, then each addition to it."""
        layers = [self.graphs[version or self.settings["graph"]].details]
        while "onto" in layers[-1]:
            layers.append(self.graphs[layers[-1]["onto"]].details)
        return layers[::-1]

    def first_change(self, node: str) -> int | None:
        """The change since which a node has had an answer."""
        return self.events[self._since[node] - 1].change

    def label(self, event: Event) -> Any:
        """What an answer means today; None for a skip."""
        value = self._values.get(event.id)
        return None if value is None else self.task.renamed(value, self.classes.name)

    def meaning(self, label: str | None, at: float = float("inf")) -> Any:
        """What a label means today, as the log wrote it at an event or would write it now."""
        if label is None:
            return None
        return self.task.renamed(self.task.read(label), lambda name: self.classes.today(name, at))

    def guess(self, event: Event) -> Any:
        return self.meaning(event.predicted, event.id)

    def sought(self, ask: Event) -> str | None:
        """The class that a node was asked about to find, under today's name."""
        return ask.label and self.classes.today(ask.label, ask.id)

    def finds(self) -> dict[str, str]:
        """{node: the class sought}, since the graph or the limit last changed. Older ones say little."""
        changes = [*self.graphs.values(), *self._limits]
        since = max(event.id for event in changes if event.id not in self.undone)
        return {
            node: name for node, ask in self.asked.items() if ask.id > since and (name := self.sought(ask))
        }

    def answers(self, node: str) -> list[Answer]:
        return [
            Answer(
                node,
                self.label(vote),
                who,
                vote.at,
                str(vote.reason),
                self.guess(vote),
                vote.confidence,
                vote.id,
            )
            for who, vote in self.votes.get(node, {}).items()
        ]

    def standing(self, node: str) -> list[Event]:
        """The remarks on a node that were not undone, oldest first."""
        said = self.said.get(node, [])
        return [event for event in said if event.kind != "undo" and event.id not in self.undone]

    def is_open(self, node: str) -> bool:
        return node not in self.votes and node not in self.skips

    def knows(self, node: str) -> bool:
        """Whether the node was ever handed out, or has an answer."""
        return node in self.votes or node in self.asked or node in self.drawn

    def disputed(self, node: str) -> bool:
        votes = self.votes.get(node, {})
        return len(votes) > 1 and not self.task.agree(self._given(node))

    def is_outdated(self, vote: Event) -> bool:
        """Whether an answer leaves open a tag that was added since."""
        return not (
            self.task.exclusive or self.classes.offered(vote.change).issuperset(self.classes.existing)
        )

    def confirmations(self) -> set[str]:
        return {node for node, said in self.said.items() if len(said) > 1 and self.confirmed(node)}

    def confirmed(self, node: str) -> bool:
        """Whether someone has looked at the node's label again, and it has not changed since."""
        checks = [self.label(event) for event in self.standing(node) if event.kind == "confirm"]
        return bool(checks) and self.labels.get(node) in checks

    def question(self, node: str) -> Event | None:
        """The node's draw by an audit, or else the last time that it was asked about."""
        return self.drawn.get(node) or self.asked.get(node)

    def skipped(self) -> list[str]:
        return [node for node in self.skips if node not in self.votes]

    def subject(self, event: Event) -> Event:
        """The event itself or, through any undos of undos, the one that it is about."""
        return self.subject(self.events[event.target - 1]) if event.target else event

    def only_answers_since(self, seen: int) -> bool:
        """Whether all but the first `seen` events are questions, remarks on nodes, or undos of those."""
        return all(self.subject(event).kind in (*QUESTIONS, *REMARKS) for event in self.events[seen:])

    def _apply(self, event: Event) -> None:
        kind, who = event.kind, event.who
        self.people.setdefault(key(who), who)
        if event.action:
            self.actions.setdefault(event.action, []).append(event)
        if kind in QUESTIONS:
            self._hand_out(event)
            return
        self.revision = event.id
        self.batches.pop(who, None)
        if kind != "answer":
            self._read.clear()
        elif event.label in self._read and event.node not in self.said:
            self._take_first(event, self._read[event.label])
            return
        subject = self.subject(event)
        if kind == "undo":
            self._flip(self.events[(event.target or 0) - 1])
            self._labels = None
        elif kind in ("init", "update"):
            self.graphs[event.details["graph"]] = event
        elif kind == "limit":
            self._limits.append(event)
            self.reserved.clear()
        elif kind == "hint":
            self.hint_events.append(event)
        elif kind in ("describe", "merge"):
            self._meanings.append(event)
        elif kind == "add":
            self.classes.register(str(event.label), event)
        elif event.label is not None and kind in REMARKS:
            label = self.task.read(event.label)
            if any(self.classes.identity(name) is None for name in self.task.classes_of(label)):
                self._labels = None  # the other answers of this change could have had the new class too
            value = self.task.renamed(label, lambda name: self.classes.register(name, event))
            self._values[event.id] = self._read[event.label] = value

        if subject.kind in REMARKS:
            self.said.setdefault(str(subject.node), []).append(event)
            self._recount(str(subject.node))
        elif subject.kind in CLASS_CHANGES:
            self.classes.change(subject, subject.id not in self.undone, event.id)
            self._labels = None
        elif subject.kind in ("init", "update"):
            self._choose_graph()

    def _flip(self, target: Event) -> None:
        """Undoing an undo makes its own target stand again."""
        self.undone ^= {target.id}
        if target.target:
            self._flip(self.events[target.target - 1])

    def _choose_graph(self) -> None:
        self.settings = {}
        for event in self.graphs.values():
            if event.id not in self.undone:
                self.settings |= event.details
        for name in ("checksums", "identity", "onto", "nodes", "edges"):
            self.settings.pop(name, None)
        self.task = task_named(self.settings["task"])
        self.batches.clear()

    def _hand_out(self, event: Event) -> None:
        node = str(event.node)
        if event.kind == "ask":
            if event.reason == "audit":
                out, self._last_audit_ask[node] = self.auditing, event
            else:
                out, self.asked[node] = self.reserved, event
                self.batches.setdefault(event.who, []).append(node)
            out.pop(node, None)
            if node not in self.votes:
                out[node] = event
        elif event.kind == "release":
            self._released[event.who] = event.id
            self.reserved = {node: ask for node, ask in self.reserved.items() if ask.who != event.who}
            self.batches.pop(event.who, None)
        elif event.kind == "audit":
            frame = event.details["population"], self.settings["graph"], self.limit
            self.audits.append(Audit(event.id, event.at, *frame, sought=event.label))
        elif event.kind == "draw":
            self.audits[-1].draws.append(event)
            self.drawn[node] = event
        elif cancelled := event.details.get("cancels"):
            self.actions.setdefault(cancelled, [])

    def _take_first(self, answer: Event, value: Any) -> None:
        """A short cut for most of a long log: a node's first remark, which names only known classes."""
        node = str(answer.node)
        self.said[node], self.votes[node] = [answer], {answer.who: answer}
        self._values[answer.id], self._since[node] = value, answer.id
        for identity in self.task.classes_of(value):
            self.classes.count(identity, 1)
        if self._labels is not None:
            self._labels[node] = self._combined(node)
        self.reserved.pop(node, None)
        self.auditing.pop(node, None)

    def _recount(self, node: str) -> None:
        """Work out a node's votes, skips, label and reservation from the remarks that stand."""
        votes: dict[str, Event] = {}
        skips: dict[str, Event] = {}
        replies = [event for event in self.standing(node) if event.kind != "confirm"]
        for event in replies:
            if not votes:
                self._since[node] = event.id
            if event.kind == "correct":
                votes.clear()
            votes.pop(event.who, None)
            skips.pop(event.who, None)
            (skips if event.kind == "skip" else votes)[event.who] = event
        for step, counted in ((1, votes), (-1, self.votes.get(node, {}))):
            for vote in counted.values():
                for identity in self.task.classes_of(self._values[vote.id]):
                    self.classes.count(identity, step)
        _put(self.votes, node, votes)
        _put(self.skips, node, skips)
        if self._labels is not None:
            if votes:
                self._labels[node] = self._combined(node)
            else:
                self._labels.pop(node, None)
        self.reserved.pop(node, None)
        self.auditing.pop(node, None)
        if not votes:
            self._hand_back(node, replies[-1].id if replies else 0)

    def _hand_back(self, node: str, last_reply: int) -> None:
        """A node whose answer was undone is with whoever held it."""
        if (ask := self.asked.get(node)) and ask.id > max(last_reply, self._released.get(ask.who, 0)):
            self.reserved[node] = ask
        if (ask := self._last_audit_ask.get(node)) and ask.id > last_reply:
            self.auditing[node] = ask

    def _given(self, node: str) -> list[Any]:
        """The node's standing answers, each among the classes that there were to choose from."""
        offered = self.classes.offered
        return [self.task.among(self.label(vote), offered(vote.change)) for vote in self.votes[node].values()]

    def _combined(self, node: str) -> Any:
        given = self._given(node)
        return given[0] if len(given) == 1 else self.task.combined(given)


def _put(by_node: dict[str, dict[str, Event]], node: str, events: dict[str, Event]) -> None:
    if events:
        by_node[node] = events
    else:
        by_node.pop(node, None)
