"""A square sparse matrix with later entries laid over it, so that adding a few copies none of the rest."""

from collections.abc import Iterable
from functools import cached_property, reduce

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse


class Layered:
    """Each entry is the largest that any of its `layers` has there."""

    def __init__(self, *layers: Sparse) -> None:
        self.layers = layers

    def under(self, top: Sparse) -> "Layered":
        """With one more layer, which may have more nodes."""

        def widened(old: Sparse) -> Sparse:
            starts = np.pad(old.indptr, (0, top.shape[0] - old.shape[0]), "edge")
            return sp.csr_array((old.data, old.indices, starts), top.shape)

        return Layered(*map(widened, self.layers), top)

    def __getitem__(self, nodes: Array) -> Sparse:
        return _largest(layer[nodes] for layer in self.layers)

    def counts(self, nodes: Array) -> Array:
        """The entries in each of these rows. One that two layers have counts twice."""
        return np.asarray(sum(layer.indptr[nodes + 1] - layer.indptr[nodes] for layer in self.layers))

    @cached_property
    def whole(self) -> Sparse:
        return _largest(self.layers)


def _largest(matrices: Iterable[Sparse]) -> Sparse:
    return reduce(lambda first, second: first.maximum(second), matrices)
