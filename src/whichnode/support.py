"""Where each node's prediction comes from."""

import numpy as np

from whichnode.arrays import Array
from whichnode.graph import Graph

SOURCES = np.array(["none", "model", "human"])


def sources(graph: Graph, answered: Array, nodes: Array) -> Array:
    """A guess is the model's if a path, or features at both ends, connect its node with an answer."""
    known, components = graph.components[answered], graph.components[nodes]
    supported, described = np.isin(components, known), _described_components(graph)
    if described[known].any():
        supported |= described[components]
    return np.asarray(SOURCES[supported.view(np.uint8) + np.isin(nodes, answered)])


def _described_components(graph: Graph) -> Array:
    """Whether each component holds a node with features."""

    def scan() -> dict[str, Array]:
        return {"components": np.bincount(graph.components, graph.described) > 0}

    return graph.cache.arrays("described-components", scan)["components"]
