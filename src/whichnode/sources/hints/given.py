"""One source's hints, and all sources' under the model's numbering of the classes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from typing import Any

import numpy as np

from whichnode.arrays import Array, sample_of
from whichnode.bayes.scale import Scale, likeliest_scale

VERSION = 3  # part of the cache keys: raise it with any change to how hints are corrected or weighed


@dataclass(frozen=True, eq=False)
class Hints:
    """
    Attributes:
        nodes: The positions that it has a guess for, in order.
        rows: For each of them, the chance of each of `classes`, or one amount.
    """

    name: str
    nodes: Array
    rows: Array
    classes: list[Any]

    @cached_property
    def digest(self) -> str:
        digest = blake2b(np.ascontiguousarray(self.nodes).data, digest_size=12)
        digest.update(np.ascontiguousarray(self.rows).data)
        return digest.hexdigest()

    @cached_property
    def scale(self) -> Scale:
        """The one that suits its amounts."""
        return likeliest_scale(self.rows[sample_of(len(self.rows), 2_000), 0], lambda columns: columns)


class Hinting:
    """All the hints that a model gets.

    Attributes:
        classes: The model's columns: the classes in the answers, then those that only hints name.
        columns: For each of `sources`, where its classes stand among those.
    """

    def __init__(
        self, sources: Iterable[Hints] = (), seen: Sequence[Any] = (), declared: Sequence[Any] = ()
    ) -> None:
        self.sources = list(sources)
        self.classes = list(dict.fromkeys([*seen, *(name for each in self.sources for name in each.classes)]))
        if self.sources and len(self.classes) == 1:  # hints of one class say that other nodes are of another
            self.classes = list(dict.fromkeys([*self.classes, *declared]))
        number = {name: at for at, name in enumerate(self.classes)}
        self.columns = [[number[name] for name in each.classes] or [0] for each in self.sources]

    @cached_property
    def key(self) -> str:
        """It differs between any two that give a model different scores."""
        return repr([VERSION, [each.digest for each in self.sources], self.columns]) if self else ""

    def __bool__(self) -> bool:
        return bool(self.sources)

    def before(self, size: int) -> "Hinting":
        """Just those for the first so many nodes."""
        parts = ((each, each.nodes < size) for each in self.sources)
        cut = (
            each if old.all() else replace(each, nodes=each.nodes[old], rows=each.rows[old])
            for each, old in parts
        )
        return Hinting([each for each in cut if len(each.nodes)], self.classes)

    def renumbered(self, seen: Iterable[int]) -> "Hinting":
        """For answers that have just these of the classes, in this order."""
        return Hinting(self.sources, [self.classes[number] for number in seen] if self else [])
