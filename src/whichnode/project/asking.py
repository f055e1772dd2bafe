"""Handing out batches of picks or finds, each reserved for one person."""

import time
from itertools import count
from numbers import Integral
from typing import Any

from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.project.ledger import Ledger, guesses
from whichnode.project.log import Event
from whichnode.project.spelling import sought_class
from whichnode.project.state import State

HOURS = 24.0
FRESH_TRIES = 3


def live(asks: dict[str, Event], graph: Graph) -> dict[str, Event]:
    """The reservations that have not expired."""
    now = time.time()
    return {node: ask for node, ask in asks.items() if (ask.expires or 0) > now and node in graph.ids}


def reservations(state: State, graph: Graph) -> list[Event]:
    return [ask for out in (state.reserved, state.auditing) for ask in live(out, graph).values()]


def ask(ledger: Ledger, n: int, who: str, hours: float, keep: bool, find: object = None) -> list[str]:
    check_request(n, hours)
    with ledger.choosing:
        for attempt in count(1):
            with ledger.reading() as state:
                learner, version = ledger.learner(state), state.settings["graph"]
                out = live(state.reserved, learner.graph)
                mine = [node for node, ask in out.items() if ask.who == who]
                sought = sought_class(state, find)
                fitting = [node for node in mine if state.sought(out[node]) == sought]
                untouched = len(mine) == n and fitting == state.batches.get(who)
            kept = fitting[:n] if keep or untouched else []
            if kept == mine and len(kept) == n and lasting([out[node] for node in kept], hours):
                return kept
            others = {node for node, ask in out.items() if ask.who != who}
            batch = kept + learner.ask(n - len(kept), pending=[*others, *kept], find=sought)
            guess = guesses(learner, batch)
            with ledger.writing() as (state, events):
                taken = {node for node, ask in live(state.reserved, learner.graph).items() if ask.who != who}
                clash = any(node in taken or not state.is_open(node) for node in batch)
                audited = any(node in state.drawn for node in batch[len(kept) :])
                # A batch that missed someone's new reservation may repeat its information: worth a few tries.
                stale = bool(taken - others) and attempt < FRESH_TRIES
                if clash or audited or stale or state.settings["graph"] != version:
                    continue
                events += [Event("release", who)] if mine or who in state.batches else []
                events += [question(who, node, sought, hours, guess[node]) for node in batch]
            return batch
    raise AssertionError("unreachable")


def question(who: str, node: str, sought: str | None, hours: float, guess: dict[str, Any]) -> Event:
    reason = "strategy" if sought is None else "find"
    return Event("ask", who, node, sought, reason, expires=time.time() + 3600 * hours, **guess)


def lasting(asks: list[Event], hours: float) -> bool:
    """Whether reservations have half their time left, and so need no renewing."""
    return all((ask.expires or 0) - time.time() > 1800 * hours for ask in asks)


def check_request(n: int, hours: float) -> None:
    if not isinstance(n, Integral) or n < 0:
        raise InputError(f"Ask for a whole number of nodes, 0 or more, not {n!r}.")
    if not hours > 0:
        raise InputError(f"A reservation must last more than 0 hours, not {hours!r}.")
