"""Picks that are chosen ahead, for when many people want a hand at once.

One hand at a time, each after its own fit, would make each person wait for all the others. Here one thread
keeps picks in stock and another refits, so the picks and their explanations lag a few hands behind.
"""

import threading
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from whichnode.assess import Assessment
from whichnode.errors import InputError
from whichnode.learner import Learner
from whichnode.project import asking, trust
from whichnode.project.ledger import Ledger, guesses
from whichnode.project.state import State

Guess = dict[str, Any]


class Stock:
    """`model` knows the first `_seen` events. It and the picks change only while the ledger is held."""

    def __init__(self, ledger: Ledger, state: State) -> None:
        self._ledger = ledger
        self.model, self._seen, self._classes = self._as_of(state)
        self._picks: defaultdict[str | None, deque[tuple[str, Guess]]] = defaultdict(deque)  # by class sought
        self._choosing, self._fitting = threading.Lock(), threading.Lock()

    def stands(self, state: State) -> bool:
        """Whether nothing but questions and answers has come since the fit, and its classes still exist."""
        return state.only_answers_since(self._seen) and self._classes <= state.classes.existing.keys()

    @property
    def fitted(self) -> tuple[Learner, int]:
        with self._ledger.reading():
            return self.model.learner, self._seen

    def deal(self, who: str, n: int, sought: str | None, hours: float, size: int) -> list[str]:
        """Reserve `n` more nodes, or fewer if no more are in sight. About `size` stay in stock."""
        picks, dealt = self._picks[sought], list[str]()
        while sought is None or sought in self._classes:
            if len(picks) < n - len(dealt):
                with self._choosing:
                    if len(picks) < n - len(dealt) and not self._restock(sought, size):
                        return dealt
            with self._ledger.writing() as (state, events):
                if not self.stands(state):
                    return dealt
                out = asking.live(state.reserved, self._ledger.graph(state))
                while picks and len(dealt) < n:
                    node, guess = picks.popleft()
                    if state.is_open(node) and node not in out and node not in state.drawn:
                        dealt.append(node)
                        events.append(asking.question(who, node, sought, hours, guess))
            if len(picks) < size:
                _in_background(self._choosing, lambda: self._restock(sought, size))
            if len(dealt) == n:
                break
        return dealt

    def _as_of(self, state: State) -> tuple[Assessment, int, set[str]]:
        return trust.assessment(self._ledger, state), len(state.events), {*state.classes.names}

    def _restock(self, sought: str | None, size: int) -> int:
        with self._ledger.reading() as state:
            learner = self.model.learner
            out = asking.live(state.reserved, learner.graph)
            since = (event.node for event in state.events[self._seen :] if event.node in learner.graph.ids)
            pending = {*out, *since, *(node for picks in list(self._picks.values()) for node, _ in picks)}
        batch = learner.ask(size, pending=pending, find=sought)
        guessed = guesses(learner, batch)
        with self._ledger.reading():
            self._picks[sought].extend(guessed.items())
        _in_background(self._fitting, self._refit)
        return len(batch)

    def _refit(self) -> None:
        with self._ledger.reading() as state:
            if not self.stands(state):
                return
            model, seen, classes = self._as_of(state)
        trust.explained(model, [model.learner.graph.ids[0]], 1, set(), {})  # so that no card waits for a fit
        with self._ledger.reading():
            self.model, self._seen, self._classes = model, seen, classes


def _in_background(lock: threading.Lock, work: Callable[[], object]) -> None:
    """Unless it is running. Whoever runs short does the same work, and gets to see its mistakes."""

    def run() -> None:
        try:
            with suppress(InputError):
                work()
        finally:
            lock.release()

    if lock.acquire(blocking=False):
        threading.Thread(target=run, daemon=True).start()
