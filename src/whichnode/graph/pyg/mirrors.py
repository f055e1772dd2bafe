"""PyG stores an edge twice so that messages pass both ways. A relation holds it once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from whichnode.arrays import Array
from whichnode.graph.relations import Relation
from whichnode.graph.splitting import edges_at

REVERSE = "rev_"  # as PyG's ToUndirected names the types that it adds


def each_edge_once(relations: Sequence[Relation]) -> list[Relation]:
    """Without the reverse of an earlier relation, and with a symmetric one as undirected."""
    kept: dict[int, Relation] = {}
    # Of a type and its reverse, the one that says more of the edges stays.
    for at, relation in sorted(enumerate(relations), key=lambda entry: _precedence(entry[1])):
        rest = relation
        for other in kept.values():
            if len(rest) and other.kinds == rest.kinds[::-1]:
                rest = _less_reverse_of(other, rest)
        if len(rest) or not len(relation):
            kept[at] = rest
    return [_folded(kept[at]) for at in sorted(kept)]


def _precedence(relation: Relation) -> tuple[int, bool]:
    return -len(_described(relation)), relation.name.startswith(REVERSE)


def _less_reverse_of(other: Relation, relation: Relation) -> Relation:
    if REVERSE + other.name == relation.name or REVERSE + relation.name == other.name:
        # Sampling or a split may have left it edges that the other lacks.
        return edges_at(relation, ~np.isin(_hashes(relation.ends), _hashes(other.ends[::-1])))
    return edges_at(relation, np.zeros(len(relation), bool)) if _mirrors(relation, other) else relation


def _folded(relation: Relation) -> Relation:
    if not (relation.is_inner and _mirrors(relation, relation)):
        return relation
    return replace(edges_at(relation, relation.ends[0] <= relation.ends[1]), directed=False)


def _mirrors(relation: Relation, other: Relation) -> bool:
    """Whether it has just the other's edges, turned around, and says nothing else of them."""
    own, others = _described(relation), _described(other)
    if len(relation) != len(other) or not own.keys() <= others.keys():
        return False
    turned = _hashes(other.ends[::-1], *(others[name] for name in own))
    return np.array_equal(np.sort(_hashes(relation.ends, *own.values())), np.sort(turned))


def _described(relation: Relation) -> dict[str | None, Array]:
    weights = [] if relation.weights is None else [(None, relation.weights)]
    return dict([*relation.values.items(), *weights])


def _hashes(ends: Array, *columns: Array) -> Array:
    """One number an edge, equal where the ends and the columns are."""
    edges = pd.DataFrame(dict(enumerate([*ends, *columns])), copy=False)
    return np.asarray(pd.util.hash_pandas_object(edges, index=False))
