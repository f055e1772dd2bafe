"""New rows: accuracy beside a rebuild, how many old predictions move, and the time to add and to score."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from whichnode import Graph
from whichnode.graph import Features, Ids, Kind, Relation
from whichnode.graph.addition import Addition
from whichnode.graph.splitting import edges_at


def held_back(graph, new):
    """The graph without the nodes at these sorted positions, and an addition of them with their edges."""
    old, label = np.setdiff1d(np.arange(graph.n_nodes), new), graph.kind.name
    places, relations, parts = np.argsort(np.append(old, new)), graph.relations, ([], [])
    if graph.is_plain:
        entries = sp.triu(graph.adjacency, format="coo")
        relations = [Relation("edges", label, label, np.array(entries.coords), False, entries.data)]
    for relation in relations:
        own = (np.array(relation.kinds) == label)[:, None]
        ends = np.where(own, places[relation.ends * own], relation.ends)
        late = (own & (ends >= len(old))).any(axis=0)
        for part, mask in zip(parts, (~late, late), strict=True):
            part.append(edges_at(replace(relation, ends=ends, columns={}), mask))

    def some(kind, at):
        features = {name: Features(matrix[at], scaled) for name, (matrix, scaled) in kind.features.items()}
        return Kind(kind.name, Ids(kind.ids.at(at)), features)

    others = [replace(kind, columns={}) for kind in graph.kinds.values()][1:]
    return (
        Graph.from_relations([some(graph.kind, old), *others], parts[0]),
        Addition([some(graph.kind, new), *(some(kind, new[:0]) for kind in others)], parts[1]),
    )
