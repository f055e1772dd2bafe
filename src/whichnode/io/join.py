"""From the ids at the ends of edges to node positions."""

import numpy as np
import pyarrow.compute as pc

from whichnode.arrays import Array
from whichnode.io.arrow import distinct, joined
from whichnode.io.table import Column


def number_ends(sources: Column, targets: Column) -> tuple[Array, Column]:
    """Two rows of numbers for the ends, and the distinct ids that they stand for."""
    numbers, ids = distinct(joined(sources, targets))
    return numbers.reshape(2, -1), ids


def place(known: Column, others: Column) -> tuple[Column, Array]:
    """All ids, and the positions of the distinct `others` among them.

    Those that are not known come last, shorter ones first, so that 9 is before 10 whatever the rows' order.
    """
    positions = np.array(pc.index_in(others, known.combine_chunks()).fill_null(-1))
    new = np.flatnonzero(positions < 0)
    new = new[np.asarray(pc.sort_indices(others.take(new)))]
    new = new[np.argsort(np.asarray(pc.binary_length(others))[new], kind="stable")]
    positions[new] = np.arange(len(known), len(known) + len(new))
    return joined(known, others.take(new)), positions
