"""Handing nodes out: the strategy's batches and the audit's random draws, each reserved for one person."""

import json
import time
from itertools import count
from numbers import Integral

import numpy as np

from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.project.ledger import Ledger, guesses
from whichnode.project.log import Event
from whichnode.project.state import State
from whichnode.strategies import Pool

HOURS = 24.0
AUDIT_STREAM = 0xA0D17  # keeps the audit's random numbers apart from the strategy's
FRESH_TRIES = 3


def live(asks: dict[str, Event], graph: Graph) -> dict[str, Event]:
    """The reservations that have not expired."""
    now = time.time()
    return {node: ask for node, ask in asks.items() if (ask.expires or 0) > now and node in graph.ids}


def ask(ledger: Ledger, n: int, who: str, hours: float, keep: bool) -> list[str]:
    _check(n, hours)
    with ledger.choosing:
        for attempt in count(1):
            with ledger.reading() as state:
                learner, version = ledger.learner(state), state.settings["graph"]
                out = live(state.reserved, learner.graph)
                mine = [node for node, ask in out.items() if ask.who == who]
                untouched = len(mine) == n and mine == state.batches.get(who)
            kept = mine[:n] if keep or untouched else []
            if kept == mine and len(kept) == n and _lasting([out[node] for node in kept], hours):
                return kept
            others = {node for node, ask in out.items() if ask.who != who}
            batch = kept + learner.ask(n - len(kept), pending=[*others, *kept])
            guess = guesses(learner, batch)
            with ledger.writing() as (state, events):
                taken = {node for node, ask in live(state.reserved, learner.graph).items() if ask.who != who}
                clash = any(node in taken or not state.is_open(node) for node in batch)
                audited = any(node in state.drawn for node in batch[len(kept) :])
                # A batch that missed someone's new reservation may repeat its information: worth a few tries.
                stale = bool(taken - others) and attempt < FRESH_TRIES
                if clash or audited or stale or state.settings["graph"] != version:
                    continue
                until = time.time() + 3600 * hours
                events += [Event("release", who)] if mine or who in state.batches else []
                events += [
                    Event("ask", who, node, reason="strategy", expires=until, **guess[node]) for node in batch
                ]
            return batch
    raise AssertionError("unreachable")


def audit(ledger: Ledger, n: int, who: str, hours: float) -> list[str]:
    _check(n, hours)
    with ledger.choosing:
        while True:
            with ledger.reading() as state:
                learner, basis = ledger.learner(state), (state.revision, len(state.drawn))
                waiting = _waiting(state, learner.graph, who)[:n]
                pool = population(state, learner.graph)
                rng = np.random.default_rng([learner.seed, len(state.audits), AUDIT_STREAM])
            drawn = learner.graph.ids.at(pool.sample(n - len(waiting), rng))
            guess = guesses(learner, drawn)
            with ledger.writing() as (state, events):
                if (state.revision, len(state.drawn)) != basis:
                    continue
                if _waiting(state, learner.graph, who)[:n] != waiting:
                    continue
                if drawn:
                    events.append(Event("audit", who, detail=json.dumps({"population": len(pool)})))
                    events += [Event("draw", who, node, reason="audit", **guess[node]) for node in drawn]
                held, until = live(state.auditing, learner.graph), time.time() + 3600 * hours
                events += [
                    Event("ask", who, node, reason="audit", expires=until)
                    for node in waiting + drawn
                    if node not in held or not _lasting([held[node]], hours)
                ]
            return waiting + drawn


def population(state: State, graph: Graph) -> Pool:
    """What an audit draws from. Skipped and reserved nodes are in it, or the sample would not be fair."""
    closed = {graph.ids.find(node) for node in [*state.votes, *state.drawn]}
    return Pool(graph.n_nodes, None, np.array(sorted(at for at in closed if at is not None), np.int64))


def unanswered_draws(state: State, graph: Graph) -> list[str]:
    """Drawn nodes still to be answered, in the order drawn. A skip from before the draw does not count."""
    return [
        node
        for node, draw in state.drawn.items()
        if node not in state.votes
        and all(skip.id < draw.id for skip in state.skips.get(node, {}).values())
        and node in graph.ids
    ]


def _waiting(state: State, graph: Graph, who: str) -> list[str]:
    """The open draws that this person holds, or that nobody does any more."""
    held = live(state.auditing, graph)
    return [node for node in unanswered_draws(state, graph) if node not in held or held[node].who == who]


def _lasting(asks: list[Event], hours: float) -> bool:
    """Whether reservations have half their time left, and so need no renewing."""
    return all((ask.expires or 0) - time.time() > 1800 * hours for ask in asks)


def _check(n: int, hours: float) -> None:
    if not isinstance(n, Integral) or n < 0:
        raise InputError(f"Ask for a whole number of nodes, 0 or more, not {n!r}.")
    if not hours > 0:
        raise InputError(f"A reservation must last more than 0 hours, not {hours!r}.")
