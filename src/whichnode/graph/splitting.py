"""Parts of a relation: some of its edges, or one relation for each type of edge."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.graph.relations import Relation

MOST_TYPES, OTHER_TYPES = 32, "other types"


def edges_at(relation: Relation, rows: Array) -> Relation:
    """The edges in these rows, or under this mask. Any readable columns must have a `take`, as arrays do."""
    columns: dict[str, Any] = dict(relation.columns)
    return replace(
        relation,
        ends=relation.ends[:, rows],
        weights=None if relation.weights is None else relation.weights[rows],
        values={name: values[rows] for name, values in relation.values.items()},
        columns={name: cells.take(rows) for name, cells in columns.items()},
    )


def by_type(relation: Relation, numbers: Array, types: Sequence[str]) -> list[Relation]:
    """`numbers` has each edge's place among the `types`. Past MOST_TYPES, the rarest share one relation."""
    counts = np.bincount(numbers, minlength=len(types))
    names = [name or relation.name for name in types]
    if np.count_nonzero(counts) > MOST_TYPES:
        for rare in np.argsort(-counts, kind="stable")[MOST_TYPES - 1 :]:
            names[rare] = OTHER_TYPES
    distinct, places = np.unique(np.array(names, object), return_inverse=True)
    groups = places.astype(np.int32)[numbers]
    parts = []
    for at in np.unique(places[counts > 0]):
        part = edges_at(relation, np.flatnonzero(groups == at))
        # A column of one type is empty for the others.
        values = {name: each for name, each in part.values.items() if not np.isnan(each).all()}
        times = [name for name in part.times if name in values]
        parts.append(replace(part, name=distinct[at], values=values, times=times))
    return parts or [relation]
