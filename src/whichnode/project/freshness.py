"""What `status` says of added rows: whether they look like the old, and when a rebuild or an audit is due."""

from typing import Any

import numpy as np

from whichnode.assess.stopping import LEFT_OUT
from whichnode.graph import Graph
from whichnode.io.table import counted, listed
from whichnode.project import auditing
from whichnode.project.ledger import Ledger
from whichnode.project.state import State
from whichnode.views.likeness import unlike

REBUILD = 0.2  # of the nodes, edges or answers that the graph was built with
MOST_ADDS = 100  # each is read whenever the project is opened
FEWEST = 20  # nodes or answers, from which a share means something
LONELY = 0.3  # how far the share of nodes without a link may rise


def added(ledger: Ledger, state: State) -> dict[str, Any] | None:
    """None if no rows were added since the graph was built."""
    graph, adds = ledger.graph(state), state.layers()[1:]
    if not adds:
        return None
    base = graph.base
    nodes, edges = graph.n_nodes - base.n_nodes, graph.n_edges - base.n_edges
    answers = sum((graph.ids.find(node) or 0) >= base.n_nodes for node in state.votes)
    reasons = {
        f"the nodes have grown by {nodes / base.n_nodes:.0%}": nodes > REBUILD * base.n_nodes,
        f"the edges have grown by {edges / max(base.n_edges, 1):.0%}": edges > REBUILD * base.n_edges,
        f"{answers:,} answers are for added nodes": answers > max(REBUILD * len(state.votes), FEWEST),
        f"there have been {len(adds):,} adds": len(adds) > MOST_ADDS,
    }
    why = next((reason for reason, holds in reasons.items() if holds), None)
    different, notes = _unlike(graph, adds[-1]["nodes"]), unlike_lines(graph, adds[-1]["nodes"])
    notes += [f"A rebuild is due, as {why}: run `whichnode rebuild`."] * bool(why)
    unaudited = _unaudited(ledger, state)
    if audit_due := unaudited > (0 if different else LEFT_OUT * graph.n_nodes):
        notes.append(f"A new audit is due, as none stands for {counted(unaudited, 'added node')}.")
    return {
        "nodes": nodes,
        "edges": edges,
        "unlike": different,
        "rebuild_due": bool(why),
        "audit_due": audit_due,
        "notes": notes,
    }


def unlike_lines(graph: Graph, latest: int) -> list[str]:
    """`latest` is the number of nodes in the last add."""
    found = _unlike(graph, latest)
    line = f"The added nodes look unlike the old in their {listed(found)}. The model may do worse on them."
    return [line] if found else []


def _unlike(graph: Graph, latest: int) -> list[str]:
    """All added nodes are judged, and the latest by themselves, since the others would dilute them."""
    found: list[str] = []
    for size in dict.fromkeys([graph.n_nodes - graph.base.n_nodes, latest]):
        if size >= FEWEST:
            nodes = np.arange(graph.n_nodes - size, graph.n_nodes)
            before, now = np.diff(graph.base.adjacency.indptr) == 0, graph.links.counts(nodes) == 0
            found += unlike(graph, nodes) + ["links"] * bool(now.mean() > before.mean() + LONELY)
    return list(dict.fromkeys(found))


def _unaudited(ledger: Ledger, state: State) -> int:
    """The open, added nodes that no audit stands for, if there has been one."""
    graph = ledger.graph(state)
    if (chances := auditing.chances(ledger, state)) is None or not chances.any():
        return 0
    nodes = auditing.population(state, graph).nodes
    return int(np.count_nonzero(chances[nodes[nodes >= graph.base.n_nodes]] == 0))
