"""The Python interface of a project folder. The command line and the page only call this."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from whichnode.arrays import Array
from whichnode.assess import Assessment
from whichnode.assess.searching import RECALL
from whichnode.graph import Graph, Id
from whichnode.io.files import Location
from whichnode.io.sheets import write_sheet
from whichnode.learner import Learner
from whichnode.llm import Chat
from whichnode.notices import notify
from whichnode.prediction import Prediction
from whichnode.project import (
    adding,
    asking,
    auditing,
    building,
    consulting,
    exchange,
    finding,
    hinting,
    reporting,
    revising,
    schemas,
    status,
    telling,
    trust,
    undoing,
    updating,
)
from whichnode.project.actions import Action
from whichnode.project.candidates import rule
from whichnode.project.classes import Class
from whichnode.project.folder import log_file
from whichnode.project.hands import AUDIT_SHARE, Hands
from whichnode.project.hinting import HintReceipt
from whichnode.project.ledger import Ledger, checked_name, learner_for
from whichnode.project.log import Event
from whichnode.project.migration import open_log
from whichnode.project.outputs import room_for
from whichnode.project.predictions import write_predictions
from whichnode.project.search import search
from whichnode.project.spelling import sought_class
from whichnode.project.state import QUESTIONS, Answer, Audit, State
from whichnode.project.telling import Receipt, Reply
from whichnode.tasks.multilabel import as_cell


class Project:
    """An open project. Any number of threads and processes may use one folder, and each call sees them all.

    Ids and classes are kept as text. `who` is a person's name, and the login name if left out.
    A change that is given an `Action` raises `Repeated` if it was made already, and `Stale` if what it rests
    on has changed.
    """

    def __init__(self, folder: Location) -> None:
        self.folder = Path(folder).absolute()
        self.opening = Receipt()  # what `create` made of the labels and classes it was given
        self._ledger = Ledger(self.folder, open_log(log_file(self.folder)))

    @classmethod
    def create(
        cls,
        folder: Location,
        graph: Graph,
        *,
        labels: Mapping[Any, Any] | None = None,
        labels_file: Any = None,
        classes: Iterable[Any] = (),
        candidates: Iterable[Id] | None = None,
        strategy: str = "doctor-plus",
        model: str | None = None,
        task: str = "classification",
        seed: int = 0,
        reading: Mapping[str, Any] | None = None,
        who: str | None = None,
    ) -> Self:
        """Start a project in a new or empty folder, with any labels held, as {id: label} or in a file.

        `update_from_files` uses the schema of a graph from `read_graph`, or else the options in `reading`.
        """
        cls.check(folder, strategy=strategy, model=model, task=task, seed=seed)
        settings = {
            "strategy": strategy,
            "model": model,
            "task": task,
            "seed": int(seed),
            "reading": dict(reading or {}),
        }
        person, held = checked_name(who, "person"), {} if labels is None else labels
        if candidates is not None:
            candidates = _texts(rule(graph, candidates, None)["nodes"])
        opening = building.create(Path(folder), graph, settings, _texts(classes), held, labels_file, person)
        project = cls(folder)
        project.opening = opening
        if candidates is not None:
            project.limit(candidates, who=person)
        return project

    @staticmethod
    def check(folder: Location, **method: Any) -> None:
        """Raise what `create` would for this folder, strategy, model, task and seed, before slow reading."""
        building.check(Path(folder), method)

    def update(
        self, graph: Graph, *, labels: Mapping[Any, Any] | None = None, who: str | None = None
    ) -> list[str]:
        """Replace the graph. Every answer is kept, and counts whenever its node is in the graph.

        `labels` are taken only for nodes that never had an answer. Returns an account.
        """
        held = {} if labels is None else labels
        return updating.update(self._ledger, graph, held, self._ledger.person(who))

    def update_from_files(
        self,
        edges: Any = None,
        nodes: Any = None,
        *,
        features: Any = None,
        force: bool = False,
        who: str | None = None,
        **reading: Any,
    ) -> list[str]:
        """As `update`, from the arguments of `read_dataset`. What is left out stays. Returns an account."""
        sources = {"edges": edges, "nodes": nodes, "features": features}
        return updating.update_from_files(self._ledger, sources | reading, force, self._ledger.person(who))

    def score(self, *, nodes: Any = None, edges: Any = None, features: Any = None) -> Prediction:
        """A label for each new node. Nothing is stored.

        The rows are files, frames or lists of {column: value}; a mapping of those names kinds or relations.
        """
        prediction, notices = self.score_quietly(nodes=nodes, edges=edges, features=features)
        for notice in notices:
            notify(notice)
        return prediction

    def score_quietly(self, **rows: Any) -> tuple[Prediction, list[str]]:
        """As `score`, with its notices returned."""
        return adding.score(self._ledger, rows)

    def add(
        self, *, nodes: Any = None, edges: Any = None, features: Any = None, who: str | None = None
    ) -> list[str]:
        """Add rows, given as to `score`, without building the graph again. Returns an account."""
        rows = {"nodes": nodes, "edges": edges, "features": features}
        return adding.add(self._ledger, rows, self._ledger.person(who))

    def rebuild(self, *, who: str | None = None) -> list[str]:
        """Build the graph again with the rows that were added. Returns an account."""
        return updating.rebuild(self._ledger, self._ledger.person(who))

    def ask(
        self,
        n: int = 10,
        *,
        who: str | None = None,
        hours: float = asking.HOURS,
        keep: bool = False,
        find: Any = None,
    ) -> list[str]:
        """The next `n` nodes, reserved for this person, or fewer if the pool runs out.

        Asking again gives the same batch. Once the person has answered, a new batch replaces what is left
        of the old one; with `keep`, what is left comes first and is only topped up to `n`.
        With `find`, they are the nodes likeliest to be of that class.
        """
        return asking.ask(self._ledger, n, self._ledger.person(who), hours, keep, find)

    def audit(
        self, n: int = 40, *, who: str | None = None, hours: float = asking.HOURS, find: Any = None
    ) -> list[str]:
        """`n` nodes of a random sample: those drawn before and still open, then new draws.

        These are uniform or, with `find`, favour the likely members of that class.
        """
        return auditing.audit(self._ledger, n, self._ledger.person(who), hours, find)

    def hands(self, audit_share: float = AUDIT_SHARE) -> Hands:
        """Small batches that are topped up as people answer, with this share of audit nodes."""
        return Hands(self._ledger, audit_share)

    def limit(
        self,
        nodes: Iterable[Id] | None = None,
        *,
        where: Mapping[str, Any] | None = None,
        who: str | None = None,
    ) -> None:
        """Ask and audit only these nodes, or those whose columns have these values. With neither, all again.

        `where` is {column: a value or several}, and also holds for the nodes of later updates.
        """
        revising.limit(
            self._ledger, None if nodes is None else _texts(nodes), where, self._ledger.person(who)
        )

    def release(self, *, who: str | None = None) -> int:
        """Give back the batch that this person holds. Returns its size."""
        person = self._ledger.person(who)
        with self._ledger.writing() as (state, events):
            if held := sum(ask.who == person for ask in state.reserved.values()):
                events.append(Event("release", person))
        return held

    def tell(
        self,
        answers: Mapping[Any, Any] | Iterable[Reply],
        *,
        who: str | None = None,
        imported: bool = False,
        action: Action | None = None,
    ) -> Receipt:
        """Save {id: label} for any nodes: all of them or none. Repeating it changes nothing.

        A person's second answer replaces their first. Another person's stands beside it.
        """
        replies, person = telling.replies_of(answers), self._ledger.person(who)
        return telling.tell(self._ledger, replies, person, imported=imported, action=action)

    def tell_file(
        self, source: Any, *, who: str | None = None, imported: bool = False, **reading: Any
    ) -> Receipt:
        """As `tell`, from a table or a Label Studio export; `reading` goes to `io.answers.read_answers`."""
        return exchange.tell_file(self._ledger, source, self._ledger.person(who), imported, reading)

    def hint(
        self,
        guesses: Any,
        source: str = "hints",
        *,
        classes: Iterable[Any] | None = None,
        new_classes: bool = False,
        who: str | None = None,
    ) -> HintReceipt:
        """Save guesses, as `Learner.hint` takes them, in place of the source's earlier ones. `{}` removes it.

        A class that the project lacks is a mistake, unless it has none yet or `new_classes` declares it.
        """
        return hinting.hint(self._ledger, guesses, source, classes, new_classes, self._ledger.person(who))

    def hint_file(
        self,
        file: Any,
        source: str | None = None,
        *,
        new_classes: bool = False,
        who: str | None = None,
        **reading: Any,
    ) -> HintReceipt:
        """As `hint`, from a table; `reading` goes to `io.hints.read_hint_sheet`."""
        return hinting.hint_file(self._ledger, file, source, new_classes, self._ledger.person(who), reading)

    def consult(
        self,
        model: Chat,
        n: int = consulting.CALLS,
        *,
        source: str | None = None,
        about: str = "",
        dry_run: bool = False,
        who: str | None = None,
    ) -> consulting.Consultation:
        """Ask a language model until it has replied for `n` nodes in all, and save its guesses as hints.

        The source is the model's name unless one is given. `about` tells it what is to be judged.
        """
        return consulting.consult(self._ledger, model, n, source, about, dry_run, self._ledger.person(who))

    def describe(
        self, texts: Mapping[Any, str | None], *, new_classes: bool = False, who: str | None = None
    ) -> list[str]:
        """Save {class: what it means}; an empty text removes one. Returns the classes whose texts changed."""
        return hinting.describe(self._ledger, texts, new_classes, self._ledger.person(who))

    def correct(
        self, answers: Mapping[Any, Any], *, who: str | None = None, action: Action | None = None
    ) -> Receipt:
        """As `tell`, but in place of everyone's earlier answers. This settles a conflict."""
        replies = telling.replies_of(answers)
        return telling.tell(self._ledger, replies, self._ledger.person(who), kind="correct", action=action)

    def confirm(self, nodes: Iterable[Id], *, who: str | None = None, action: Action | None = None) -> None:
        """Say that these nodes' labels are right. They are not suspects for as long as the labels stay."""
        revising.confirm(self._ledger, _texts(nodes), self._ledger.person(who), action)

    def skip(self, nodes: Iterable[Id], *, who: str | None = None, action: Action | None = None) -> Receipt:
        """Keep nodes out of everyone's batches until they are restored. They are still predicted."""
        return self.tell([Reply(node, None) for node in _texts(nodes)], who=who, action=action)

    def restore(
        self,
        nodes: Iterable[Id] | None = None,
        *,
        who: str | None = None,
        hours: float = 0,
        action: Action | None = None,
    ) -> list[str]:
        """Undo the skips of these nodes, or of all. With `hours`, they are reserved for this person."""
        wanted = None if nodes is None else _texts(nodes)
        return undoing.restore(self._ledger, wanted, self._ledger.person(who), hours, action)

    def undo(
        self,
        *,
        who: str | None = None,
        node: Id = None,
        change: int | None = None,
        action: Action | None = None,
    ) -> list[Event]:
        """Take back this person's last change, or anyone's by its number; with `node`, only that part."""
        part = None if node is None else str(node)
        undone = undoing.undo(self._ledger, self._ledger.person(who), part, change, action)
        schemas.show_current(self._ledger)
        return undone

    def undo_action(
        self, target: str, *, who: str | None = None, action: Action | None = None
    ) -> list[Event]:
        """Take back what the action with this id did. If it has yet to come, it will not count."""
        return undoing.undo_action(self._ledger, self._ledger.person(who), target, action)

    def withdraw(self, node: Id, label: Any, *, who: str | None = None, action: Action | None = None) -> bool:
        """Take back this person's answer if it is still `label`, or with None the node's skips."""
        return undoing.withdraw(self._ledger, str(node), label, self._ledger.person(who), action)

    def add_classes(self, names: Iterable[Any], *, who: str | None = None) -> Receipt:
        return revising.add_classes(self._ledger, _texts(names), self._ledger.person(who))

    def rename_class(
        self, old: Any, new: Any, *, who: str | None = None, action: Action | None = None
    ) -> None:
        revising.rename_class(self._ledger, old, new, self._ledger.person(who), action)

    def merge_classes(
        self, old: Any, into: Any, *, who: str | None = None, action: Action | None = None
    ) -> None:
        revising.merge_classes(self._ledger, old, into, self._ledger.person(who), action)

    def predict(self, nodes: Iterable[Id] | None = None) -> Prediction:
        """A label for every node, or for just these."""
        with self._ledger.reading() as state:
            learner = self._ledger.learner(state)
        return learner.predict(None if nodes is None else _texts(nodes))

    def ranking(self, name: Any, n: int | None = None, *, precision: float | None = None) -> list[str]:
        """The unlabelled candidates, from the likeliest member of a class down.

        The list ends after `n`, or where the audits put its share of members at `precision`.
        """
        return finding.ranking(self._ledger, name, n, precision)

    def search(self, query: str) -> Array:
        """The positions in the graph of the nodes whose id and text hold every word of the query."""
        return search(self.graph, query)

    def write_batch(self, nodes: Iterable[Id], path: Location | None = None) -> list[str]:
        """Write a sheet to fill in, or Label Studio tasks if `path` ends in .json. Returns any notices."""
        return exchange.write_batch(self._ledger, _texts(nodes), path)

    def write_predictions(
        self,
        path: Location | None = None,
        *,
        probabilities: bool | str = False,
        nodes: Iterable[Id] | None = None,
    ) -> Prediction:
        """`probabilities` adds a column for each class, or for the one that it names."""
        if isinstance(probabilities, str):
            with self._ledger.reading() as state:
                probabilities = str(sought_class(state, probabilities))
        return self.write_prediction(self.predict(nodes), path, probabilities=probabilities)

    def write_prediction(
        self, prediction: Prediction, path: Location | None = None, *, probabilities: bool | str = False
    ) -> Prediction:
        """Any, such as one from `score`."""
        with room_for(self._ledger, path) as notices:
            write_predictions(prediction, path, probabilities)
        for notice in notices:
            notify(notice)
        return prediction

    def write_answers(self, path: Location | None = None) -> int:
        """Write every standing answer and skip, in a form that `tell_file` reads back. Returns how many."""
        with self._ledger.reading() as state:
            rows = exchange.answer_rows(state)
            notices = exchange.export_notices(state)
        self.write_table(exchange.ANSWER_COLUMNS, rows, path)
        for notice in notices:
            notify(notice)
        return len(rows)

    def write_report(self, path: Location, *, find: Any = None, recall: float = RECALL) -> None:
        """Write one HTML file that shows the work so far, and how good it is. The options are `status`'s."""
        reporting.write_report(self.folder, path, find, recall)

    def write_table(
        self, header: Sequence[str], rows: Iterable[Sequence[Any]], path: Location | None
    ) -> None:
        """Write any rows. As with every output, a sheet with untold answers is first moved aside."""
        with room_for(self._ledger, path) as notices:
            write_sheet(header, ([*map(as_cell, row)] for row in rows), path)
        for notice in notices:
            notify(notice)

    @staticmethod
    def rescue(folder: Location, path: Location | None = None) -> int:
        """As `write_answers`, from a damaged log. A notice says what could not be read."""
        return exchange.rescue(log_file(Path(folder)), path)

    def learner(self, *, before: int | None = None) -> Learner:
        """A learner that knows today's answers, or those before an event. Nothing told to it is saved."""
        with self._ledger.reading() as state:
            if before is None:
                return self._ledger.learner(state).copy()
            return learner_for(self.folder, self._ledger.graph(state), State(state.events[: before - 1]))

    @property
    def graph(self) -> Graph:
        with self._ledger.reading() as state:
            return self._ledger.graph(state)

    @property
    def settings(self) -> dict[str, Any]:
        """strategy, model, task, seed, reading, and the version of the graph."""
        with self._ledger.reading() as state:
            return dict(state.settings)

    @property
    def identity(self) -> str:
        """A short text that tells this project and its copies from all others."""
        with self._ledger.reading() as state:
            start = state.events[0].details
        return str(start.get("identity", start["graph"]))

    @property
    def revision(self) -> int:
        """A number that grows whenever the answers, the classes or the graph change."""
        with self._ledger.reading() as state:
            return state.revision

    @property
    def classes(self) -> list[str]:
        with self._ledger.reading() as state:
            return state.classes.names

    @property
    def descriptions(self) -> dict[str, str]:
        """{class: what it means}, for the classes that have a description."""
        with self._ledger.reading() as state:
            return state.descriptions

    def class_list(self) -> list[Class]:
        """The classes with their identities and keys."""
        with self._ledger.reading() as state:
            return state.classes.listing()

    def count_labelled(self) -> int:
        """How many of the graph's nodes have an answer."""
        with self._ledger.reading() as state:
            return status.count_labelled(state, self._ledger.graph(state))

    def class_counts(self) -> dict[str, int]:
        """How many of the graph's nodes are labelled with each class."""
        with self._ledger.reading() as state:
            return status.class_counts(state, self._ledger.graph(state))

    def labels(self) -> dict[str, Any]:
        """{id: the majority's label, or None in a tie}, oldest first, with those of removed nodes."""
        with self._ledger.reading() as state:
            return dict(state.labels)

    def answers(self, nodes: Iterable[Id] | None = None) -> list[Answer]:
        """Each person's standing answer for each node, or for just these."""
        with self._ledger.reading() as state:
            wanted = state.labels if nodes is None else _texts(nodes)
            return [answer for node in wanted for answer in state.answers(node)]

    def conflicts(self) -> dict[str, list[Answer]]:
        """The nodes whose answers differ."""
        with self._ledger.reading() as state:
            return {node: state.answers(node) for node in state.votes if state.disputed(node)}

    def confirmed(self) -> set[str]:
        with self._ledger.reading() as state:
            return state.confirmations()

    def skipped(self) -> list[str]:
        with self._ledger.reading() as state:
            return state.skipped()

    def reservations(self) -> list[Event]:
        """The questions that are out and have not expired."""
        with self._ledger.reading() as state:
            return asking.reservations(state, self._ledger.graph(state))

    def history(self, *, questions: bool = False) -> list[Event]:
        """The log as it was written, oldest first; with `questions`, what was handed out too."""
        hidden = set() if questions else {*QUESTIONS} - {"audit"}
        with self._ledger.reading() as state:
            return [event for event in state.events if event.kind not in hidden]

    def undone(self) -> set[int]:
        """The ids of the events that were taken back."""
        with self._ledger.reading() as state:
            return set(state.undone)

    def audits(self) -> list[Audit]:
        """The random draws so far, their predictions under today's class names."""
        with self._ledger.reading() as state:
            return [
                replace(audit, draws=[d._replace(predicted=state.guess(d)) for d in audit.draws])
                for audit in state.audits
            ]

    def audited(self) -> list[str]:
        """The uniformly drawn nodes whose answers measure the accuracy."""
        with self._ledger.reading() as state:
            return auditing.audited(state, self._ledger.graph(state))

    def audit_chances(self) -> Array | None:
        """Each node's chance of being among `audited`; None if that is the same for all."""
        with self._ledger.reading() as state:
            return auditing.chances(self._ledger, state)

    def population(self, audit: Audit) -> Array:
        """The positions, in today's graph, of the nodes that an audit could have drawn."""
        with self._ledger.reading() as state:
            return auditing.population(State(state.events[: audit.id - 1]), self._ledger.graph(state)).nodes

    def status(self, *, find: Any = None, recall: float = RECALL) -> dict[str, Any]:
        """Where the project stands, as plain values; docs/commands.md lists them.

        `recall` is the share to find, of the class `find` and of each that has been sought.
        """
        return status.status(self._ledger, find, recall)

    def assess(self) -> Assessment:
        """How far to trust the project as it is now."""
        with self._ledger.reading() as state:
            return trust.assessment(self._ledger, state)

    def explain(self, nodes: Iterable[Id], n: int = 5) -> list[dict[str, Any]]:
        """What the model makes of each node and why. Of an audit node, nothing that could sway an answer."""
        return trust.explanations(self._ledger, _texts(nodes), n)

    def drawn(self) -> set[str]:
        """The nodes that an audit has drawn. Nobody who may answer one should see its prediction."""
        with self._ledger.reading() as state:
            return set(state.drawn)

    def close(self) -> None:
        self._ledger.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Project({str(self.folder)!r})"


def _texts(values: Iterable[Any]) -> list[str]:
    """One string counts as one value, not as its letters."""
    return [values] if isinstance(values, str) else [str(value) for value in values]
