"""Where each node's prediction comes from."""

from collections.abc import Sequence

import numpy as np

from whichnode.arrays import Array
from whichnode.graph import Graph
from whichnode.graph.newcomers import Newcomers, Trail
from whichnode.sources.base import Nodes
from whichnode.sources.hints import Hints
from whichnode.tasks import Labels, task_named

SOURCES = np.array(["none", "hint", "model", "human"])


def sources(graph: Graph, labels: Labels, nodes: Nodes, hints: Sequence[Hints], outputs: Array) -> Array:
    """A guess is the model's if an answer reaches its node, and a hint's if only hints reach it.

    So it is too where the model's `outputs` favour a class that no answer has.
    """
    level = np.zeros(len(nodes), np.uint8)
    for each in hints:
        level[_reached(graph, each.nodes, nodes)] = 1
    named = {name for each in hints for name in each.classes}
    one_known = len(named) == 1 and labels.n_classes <= 1
    if one_known and outputs.shape[1] > 2 and task_named(labels.task).exclusive:
        level[outputs.argmax(axis=1) > 0] = 0  # a rule for one class cannot tell the others apart
    unanswered = bool(hints and labels.n_classes) and outputs.argmax(axis=1) >= labels.n_classes
    level[_reached(graph, labels.nodes, nodes) & ~(unanswered & (level == 1))] = 2
    level[np.isin(nodes.nodes if isinstance(nodes, Newcomers) else nodes, labels.nodes)] = 3
    return np.asarray(SOURCES[level])


def _reached(graph: Graph, known: Array, nodes: Nodes) -> Array:
    """Whether a path, or features at both ends, connect each node with one of those known."""
    described = _described_components(graph)
    reached = np.zeros(len(described), bool)
    reached[graph.components[known]] = True
    if by_features := (reached & described).any():
        reached |= described
    if not isinstance(nodes, Newcomers):
        return np.asarray(reached[graph.components[nodes]])
    links = Trail.of(nodes.peers)
    old, new = links.where(links.nodes < graph.n_nodes), links.where(links.nodes >= graph.n_nodes)
    found = np.bincount(old.owners, reached[graph.components[old.nodes]], len(nodes)) > 0
    found = found if found.all() else found | (nodes.described & by_features)
    while (further := found[new.nodes - graph.n_nodes] & ~found[new.owners]).any():
        found[new.owners[further]] = True
    return np.asarray(found)


def _described_components(graph: Graph) -> Array:
    """Whether each component holds a node with features."""

    def scan() -> dict[str, Array]:
        return {"components": np.bincount(graph.components, graph.described) > 0}

    return graph.cache.arrays("described-components", scan)["components"]
