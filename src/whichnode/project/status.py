"""Where a project stands, as plain values. docs/commands.md and docs/trust.md list them."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from whichnode.assess import Assessment
from whichnode.graph import Graph
from whichnode.io.table import counted
from whichnode.project import asking, auditing, finding, freshness, trust
from whichnode.project.candidates import allowed
from whichnode.project.ledger import METHOD, Ledger
from whichnode.project.state import State

DOUBTFUL = 0.5  # the chance of a mistake from which an answer is counted as suspect


def status(ledger: Ledger, find: object, recall: float) -> dict[str, Any]:
    with ledger.reading() as state:
        graph, found = ledger.graph(state), trust.assessment(ledger, state)
        facts, outside, unanswerable = _progress(state, graph), _outside(state, graph), _unanswerable(state)
        facts["added"] = freshness.added(ledger, state)
        curves = finding.curves(state, graph, find)
    facts |= _trust(found) | finding.status(found, curves, recall)  # the fits, which are slow, hold no lock
    facts["left_out"] += outside
    if facts["baseline"]:
        limited = (
            f"Questions are limited, so the figure says nothing of the {counted(outside, 'other node')}."
        )
        facts["notes"] += unanswerable + [limited] * bool(outside)
    return facts


def class_counts(state: State, graph: Graph) -> dict[str, int]:
    labels = (label for node, label in state.labels.items() if label is not None and node in graph.ids)
    counts = Counter(name for label in labels for name in state.task.classes_of(label))
    return {name: counts[name] for name in state.classes.names}


def count_labelled(state: State, graph: Graph) -> int:
    return len(state.votes) - len(graph.ids.absent(state.votes))


def _progress(state: State, graph: Graph) -> dict[str, Any]:
    labelled, mask = count_labelled(state, graph), allowed(graph, state.limit)
    return {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "features": graph.n_features,
        "kinds": {name: len(kind) for name, kind in graph.kinds.items()},
        "candidates": graph.n_nodes if mask is None else int(mask.sum()),
        "labelled": labelled,
        "skipped": sum(node in graph.ids for node in state.skipped()),
        "conflicts": sum(map(state.disputed, state.votes)),
        "removed": len(state.votes) - labelled,
        "reserved": dict(Counter(ask.who for ask in asking.reservations(state, graph))),
        "audit_open": len(auditing.unanswered_draws(state, graph)),
        "classes": class_counts(state, graph),
        **{name: state.settings[name] for name in METHOD},
    }


def _trust(found: Assessment) -> dict[str, Any]:
    figures = {"accuracy": found.accuracy, "error": found.error, "f1": found.f1}
    baseline, measure = found.baseline, found.learner.task.measure
    return {
        **{name: figure and figure.interval for name, figure in figures.items()},
        "baseline": baseline
        and {"label": baseline.label, measure: baseline.estimate, "beaten": baseline.beaten},
        "audited": found.audited,
        "left_out": found.left_out,
        "notes": found.notes,
        "advice": asdict(found.advice),
        "suspects": sum(suspect.chance >= DOUBTFUL for suspect in found.suspects),
        "reliance": found.reliance,
        "relations": found.relations,
        "relies_on": found.relies_on,
        "hints": {
            each.name: {"nodes": len(each.nodes), "trust": found.hints[each.name]}
            for each in found.learner.hinting.sources
        },
    }


def _outside(state: State, graph: Graph) -> int:
    """The unlabelled nodes that may not be asked about."""
    if (mask := allowed(graph, state.limit)) is None:
        return 0
    answered = [at for at in map(graph.ids.find, state.votes) if at is not None]
    return int((~mask).sum() - (~mask[answered]).sum())


def _unanswerable(state: State) -> list[str]:
    """A note if the audit's answers are no fair sample because some of its nodes got none."""
    labels = state.labels
    missing = sum(labels[node] is None if node in labels else node in state.skips for node in state.drawn)
    note = (
        f"{missing:,} of the {len(state.drawn):,} audit nodes were skipped or are tied. "
        "The figure speaks only for nodes that can be answered."
    )
    return [note] if missing else []
