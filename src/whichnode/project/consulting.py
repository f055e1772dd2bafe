"""A language model as a source of hints.

Nodes are chosen and prompts are written as if no audit had been drawn. So an audit node is as likely to get a
guess as any other, no guess rests on an audit answer, and the audit still stands for the unlabelled nodes.
"""

import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from typing import Any

from whichnode.errors import InputError
from whichnode.llm import Chat, Failed, Messages, Prompts, Refused
from whichnode.llm.replies import abstains, label_in
from whichnode.progress import track
from whichnode.project import hinting
from whichnode.project.asking import check_request
from whichnode.project.journal import Journal
from whichnode.project.ledger import Ledger

CALLS = 300
MOST_UNREADABLE = 40  # replies in a row; then a run stops, since it only costs


@dataclass
class Consultation:
    """
    Attributes:
        earlier: The replies that were in hand, and `calls` the calls that were left to make.
        prompt: One of those calls' messages.
        outcomes: How many were "guessed", "abstained", "unreadable" or "failed".
        fault: Why the last of those failed, or the run stopped.
        saved: What came of all replies so far, if any is a guess.
    """

    source: str
    earlier: int
    calls: int
    prompt: Messages
    outcomes: Counter[str] = field(default_factory=Counter)
    fault: str | None = None
    saved: hinting.HintReceipt | None = None


def consult(
    ledger: Ledger, chat: Chat, n: int, source: str | None, about: str, dry_run: bool, who: str
) -> Consultation:
    check_request(n, 1)
    with ledger.reading() as state:
        learner, moment = ledger.learner(state).copy(), len(state.events)
        name, descriptions = hinting.source_name(state, source or chat.name), state.descriptions
        ids, drawn = learner.graph.ids, set(state.drawn)
    classes = learner.classes
    learner.forget([node for node in drawn if node in ids])
    prompts, journal = (
        Prompts(learner, descriptions, about),
        Journal(ledger.folder, name.casefold(), chat.name),
    )

    def prompt(node: str) -> Messages:
        return prompts.about(int(ids.positions([node])[0]))

    def ask(node: str) -> str:
        reply = chat.reply(prompt(node))
        label = label_in(reply, learner.task, classes)
        journal.add(node, (None if label is None else learner.task.written(label), moment))
        return "guessed" if label is not None else "abstained" if abstains(reply) else "unreadable"

    with journal.opened(create=not dry_run):
        earlier = [node for node in journal.entries if node in ids]
        learner.hint(guesses := _guesses(ledger, journal), name)
        learner.skip([node for node in earlier if node not in guesses])
        nodes = learner.worth_a_guess(max(n - len(earlier), 0), name)
        shown = next((prompt(node) for node in nodes if node not in drawn), [])
        done = Consultation(name, len(earlier), len(nodes), shown)
        if dry_run:
            return done
        stopped = _ask_all(chat, ask, nodes, done)
        if guesses := _guesses(ledger, journal):
            done.saved = hinting.hint(ledger, guesses, name, None, False, who)
    if stopped or 0 < done.calls == done.outcomes["failed"]:
        kept = (
            f"The {len(journal.entries):,} replies so far are kept, and the same command goes on from there."
        )
        raise InputError(f"{done.fault} {kept if journal.entries else 'Nothing was saved.'}")
    return done


def _ask_all(chat: Chat, ask: Callable[[str], str], nodes: list[str], done: Consultation) -> bool:
    """Returns whether it stopped early. Calls that are under way then are awaited, as they are paid for."""
    stop, lock, streak = threading.Event(), threading.Lock(), Counter[str]()
    limits = {
        "failed": 2 * max(chat.parallel, 2),
        "unreadable": MOST_UNREADABLE,
    }  # one wave may fail by chance

    def attempt(node: str) -> None:
        if stop.is_set():
            return
        fault = None
        try:
            outcome = ask(node)
        except Failed as error:
            outcome, fault = "failed", error
        with lock:
            done.outcomes[outcome] += 1
            if stop.is_set():
                return
            if outcome not in streak:
                streak.clear()
            streak[outcome] += 1
            done.fault = str(fault) if fault else done.fault
            if isinstance(fault, Refused) or streak[outcome] == limits.get(outcome):
                done.fault = str(
                    fault or f"{streak[outcome]} replies in a row were no label. Try another model."
                )
                stop.set()

    with ThreadPoolExecutor(chat.parallel) as threads, chat.connected():
        try:
            calls = as_completed([threads.submit(attempt, node) for node in nodes])
            for call in track(calls, f"Asking {chat.name}", len(nodes)):
                call.result()
                if stop.is_set():
                    return True
        finally:
            stop.set()
    return False


def _guesses(ledger: Ledger, journal: Journal) -> dict[str, Any]:
    """Under today's class names. Each speaks of every class, since the model could have named any."""
    with ledger.reading() as state:
        ids, task, classes = ledger.graph(state).ids, state.task, state.classes.names
        labels = {node: state.meaning(*entry) for node, entry in journal.entries.items() if node in ids}
    return {
        node: {name: float(name in task.classes_of(label)) for name in classes} if task.has_classes else label
        for node, label in labels.items()
        if label is not None and {*task.classes_of(label)} <= {*classes}
    }
