"""Audits: random draws, which answers count as theirs, and which nodes they stand for."""

import json
import time
from itertools import compress

import numpy as np

from whichnode.arrays import Array
from whichnode.assess.audit import FEWEST
from whichnode.assess.searching import scored_sample
from whichnode.graph import Graph
from whichnode.learner import Learner
from whichnode.project.asking import check_request, lasting, live
from whichnode.project.candidates import allowed
from whichnode.project.folder import open_graph
from whichnode.project.ledger import Ledger, guesses
from whichnode.project.log import Event, StorageError
from whichnode.project.spelling import sought_class
from whichnode.project.state import Audit, State
from whichnode.strategies import Pool

ID_FILES = ("ids.utf8.npy", "ids.offsets.npy")
AUDIT_STREAM = 0xA0D17  # keeps the audit's random numbers apart from the strategy's


def audit(
    ledger: Ledger,
    n: int,
    who: str,
    hours: float,
    find: object = None,
    fitted: tuple[Learner, int] | None = None,
) -> list[str]:
    """`fitted` is a learner that is at hand, with the number of events that it knows."""
    check_request(n, hours)
    with ledger.drawing:
        while True:
            with ledger.reading() as state:
                basis = len(state.events)
                learner, seen = fitted or (ledger.learner(state), basis)
                earlier = waiting(state, learner.graph, who)[:n]
                pool, sought = population(state, learner.graph), sought_class(state, find)
                rng = np.random.default_rng([learner.seed, len(state.audits), AUDIT_STREAM])
            details = _draws(learner, pool, n - len(earlier), sought, rng)
            drawn = list(details)
            guess = guesses(learner, drawn)
            with ledger.writing() as (state, events):
                if not state.only_answers_since(seen):
                    fitted = None
                    continue
                # If answers have only taken other nodes out meanwhile, this is a fair draw from the rest.
                unfair = any(event.kind in ("audit", "undo") for event in state.events[basis:])
                if unfair or state.votes.keys() & drawn or waiting(state, learner.graph, who)[:n] != earlier:
                    continue
                if drawn:
                    size = len(population(state, learner.graph))
                    events.append(Event("audit", who, None, sought, detail=json.dumps({"population": size})))
                    events += [
                        Event("draw", who, node, reason="audit", detail=details[node], **guess[node])
                        for node in drawn
                    ]
                held, until = live(state.auditing, learner.graph), time.time() + 3600 * hours
                events += [
                    Event("ask", who, node, reason="audit", expires=until)
                    for node in earlier + drawn
                    if node not in held or not lasting([held[node]], hours)
                ]
            return earlier + drawn


def _draws(
    learner: Learner, pool: Pool, n: int, sought: str | None, rng: np.random.Generator
) -> dict[str, str | None]:
    """{node: the `detail` of its draw}."""
    if sought is None:
        return dict.fromkeys(learner.graph.ids.at(pool.sample(n, rng)))
    drawn = scored_sample(learner, pool, n, sought, rng)
    return {node: json.dumps({"chance": chance}) for node, chance in drawn.items()}


def population(state: State, graph: Graph) -> Pool:
    """What an audit draws from. Skipped and reserved nodes are in it, or the sample would not be fair."""
    closed = {*graph.ids.found([*state.votes, *state.drawn])} - {None}
    mask = allowed(graph, state.limit)
    return Pool(
        graph.n_nodes,
        None if mask is None else np.flatnonzero(mask),
        np.sort(np.fromiter(closed, np.int64)),
    )


def unanswered_draws(state: State, graph: Graph) -> list[str]:
    """Drawn nodes still to be answered, in the order drawn. A skip from before the draw does not count."""
    mask = allowed(graph, state.limit)
    return [
        node
        for node, draw in state.drawn.items()
        if node not in state.votes
        and all(skip.id < draw.id for skip in state.skips.get(node, {}).values())
        and (at := graph.ids.find(node)) is not None
        and (mask is None or mask[at])
    ]


def waiting(state: State, graph: Graph, who: str) -> list[str]:
    """The open draws that this person holds, or that nobody does any more."""
    held = live(state.auditing, graph)
    return [node for node in unanswered_draws(state, graph) if node not in held or held[node].who == who]


def audited(state: State, graph: Graph) -> list[str]:
    """The answered nodes of the uniform audits."""
    return [node for audit in state.audits if audit.sought is None for node in _answered(state, graph, audit)]


def scored(state: State, graph: Graph) -> dict[str, float]:
    """{answered node: its chance}, of the audits that drew by score from today's candidates."""
    found: dict[str, float] = {}
    for audit in state.audits:
        if audit.sought is not None and (audit.graph, audit.limit) == (state.settings["graph"], state.limit):
            chances = audit.chances
            found |= {node: chances[node] for node in _answered(state, graph, audit)}
    return found


def _answered(state: State, graph: Graph, audit: Audit) -> list[str]:
    """An imported label may be a guess, and does not count."""
    return [
        node
        for node in audit.nodes
        if any(vote.reason != "imported" for vote in state.votes.get(node, {}).values()) and node in graph.ids
    ]


def chances(ledger: Ledger, state: State) -> Array | None:
    """Each node's chance of being among the audits' answers; None if that is the same for all.

    It is 0 for a node that was not there to be drawn, or only by audits with too few answers to tell.
    """
    graph = ledger.graph(state)
    answered = set(audited(state, graph))
    counts = {audit.id: len(answered.intersection(audit.nodes)) for audit in state.audits}
    audits = [audit for audit in state.audits if counts[audit.id]]
    reopened = _reopened(state, graph, [audit.id for audit in audits])
    frames = [(audit.graph, audit.limit) for audit in audits]
    if not reopened and set(frames) <= {(state.settings["graph"], state.limit)}:
        return None
    gains = np.array([(counts[audit.id] / audit.population, counts[audit.id]) for audit in audits])
    drawable = {frame: _drawable(ledger, state, *frame) for frame in dict.fromkeys(frames)}
    totals = np.zeros((graph.n_nodes, 2))  # the chance, and the answers behind it
    for frame, there in drawable.items():
        totals[there] += gains[[each == frame for each in frames]].sum(axis=0)
    for position, missed in reopened.items():
        totals[position] -= gains[missed & [drawable[frame][position] for frame in frames]].sum(axis=0)
    return np.where(totals[:, 1] >= FEWEST, totals[:, 0], 0)


def _reopened(state: State, graph: Graph, moments: list[int]) -> dict[int, Array]:
    """For each unlabelled node that had an answer during some audits, which ones those are."""
    found = {}
    for node, said in state.said.items():
        if node not in state.votes and node not in state.drawn and (at := graph.ids.find(node)) is not None:
            first = next((event.id for event in said if event.label is not None), said[-1].id)
            if (missed := (np.array(moments) > first) & (np.array(moments) < said[-1].id)).any():
                found[at] = missed
    return found


def _drawable(ledger: Ledger, state: State, version: str, limit: Event | None) -> Array:
    """Whether each of today's nodes was a candidate in that graph. If the graph is gone, none counts."""
    graph = ledger.graph(state)
    current = state.settings["graph"]
    if version == current or (limit is None and _same_ids(state.graphs[version], state.graphs[current])):
        mask = allowed(graph, limit)
        return np.ones(graph.n_nodes, bool) if mask is None else mask

    layers = [layer["graph"] for layer in state.layers()]
    if version in layers:  # its nodes come first
        later = sum(layer["nodes"] for layer in state.layers()[layers.index(version) + 1 :])
        mask, there = allowed(graph, limit), np.arange(graph.n_nodes) < graph.n_nodes - later
        return there if mask is None else there & mask

    def compare() -> dict[str, Array]:
        earlier = open_graph(ledger.folder, *state.layers(version))
        mask = allowed(earlier, limit)
        candidates = set(earlier.ids if mask is None else compress(earlier.ids, mask))
        return {"nodes": np.fromiter((node in candidates for node in graph.ids), bool, graph.n_nodes)}

    try:
        return graph.cache.arrays(f"drawable-{version}-{limit and limit.id}", compare)["nodes"]
    except StorageError:
        return np.zeros(graph.n_nodes, bool)


def _same_ids(*stored: Event) -> bool:
    """By their checksums, which are known even of a graph that is damaged."""
    first, second = (event.details["checksums"] for event in stored)
    built = not any("onto" in event.details for event in stored)
    return built and all(name in first and first[name] == second.get(name) for name in ID_FILES)
