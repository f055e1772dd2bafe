"""Keeping labels out of the features, whatever their columns are called."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from whichnode.arrays import Array, Matrix
from whichnode.graph.copies import Known, Place, confined, copies
from whichnode.graph.names import name_key
from whichnode.notices import notify

COPY = "a copy of the labels"
CONFINED = "filled only where the label is known"
EARLIER = "found earlier to give the labels away"


class Part(NamedTuple):
    """Columns under one name. `keys` tell them apart; without keys, their numbers do."""

    name: str
    matrix: Matrix
    keys: Sequence[object] | None = None

    def column_name(self, at: int) -> str:
        """With the width in it, a name never means another column in a file that has gained or lost one."""
        if self.keys is not None:
            return f"{self.name} {self.keys[at]}"
        width = self.matrix.shape[1]
        return self.name if width == 1 else f"{self.name} {at + 1} of {width}"


@dataclass
class Screen:
    """Decides which columns stay, and remembers the others by name.

    Attributes:
        labels: Each set of labels to look for, with one value a node.
        labelled: Whether each node's label is known. Without it, only copies are looked for.
        earlier: Names to leave out whatever their values, and `keep` names to keep.
        left_out: {name: reason}.
        doubtful: The columns that agree with all the labels, of which there are too few to tell.
    """

    labels: Sequence[Known]
    labelled: Array | None = None
    earlier: Collection[str] = ()
    keep: Collection[str] = ()
    left_out: dict[str, str] = field(default_factory=dict)
    doubtful: list[str] = field(default_factory=list)

    def sift(self, parts: Sequence[Part], nodes: Array) -> list[Array]:
        """For each part, whether each column stays. `nodes` has each row's node, or −1 for none."""
        matrices = [part.matrix for part in parts]
        reasons = {}
        if self.labelled is not None:
            reasons = dict.fromkeys(confined(matrices, self.labelled[nodes] & (nodes >= 0)), CONFINED)
        agreeing: list[Place] = []
        for known in self.labels:
            found = copies(matrices, replace(known, values=np.where(nodes >= 0, known.values[nodes], np.nan)))
            reasons |= {place: COPY for place, sure in found.items() if sure}
            agreeing += found
        for number, part in enumerate(parts if self.earlier else ()):
            for at in range(part.matrix.shape[1]):
                if part.column_name(at) in self.earlier:
                    reasons.setdefault((number, at), EARLIER)

        kept = {name_key(name) for name in self.keep}
        stays = [np.ones(matrix.shape[1], bool) for matrix in matrices]
        for number, at in sorted({*reasons, *agreeing}):
            name = parts[number].column_name(at)
            if kept & {name_key(name), name_key(parts[number].name)}:
                continue
            if (number, at) in reasons:
                stays[number][at], self.left_out[name] = False, reasons[number, at]
            else:
                self.doubtful.append(name)
        return stays


def coded(values: Iterable[Hashable | None]) -> Array:
    """A number for each distinct value, and NaN for None."""
    numbers: dict[Hashable, int] = {}
    codes = [np.nan if value is None else numbers.setdefault(value, len(numbers)) for value in values]
    return np.array(codes, float)


def coded_numbers(numbers: Array) -> Array:
    """The numbers, with NaN for a −1 that is their lowest, as class numbers mark an unknown class."""
    return np.where(numbers == -1, np.nan, numbers) if np.fmin.reduce(numbers) == -1 else numbers


def held_labels(values: Array) -> Known:
    """Labels of an unknown task. Fractions make them amounts."""
    return Known(values, amounts=bool((np.nan_to_num(values) % 1).any()))


def kept_columns(matrix: Matrix, stays: Array) -> Matrix:
    return matrix if stays.all() else matrix[:, stays]


def without_copies(parts: Sequence[Part], labels: Sequence[Known]) -> list[Array]:
    """As `Screen.sift` for parts in the nodes' order, with a warning for what it leaves out."""
    screen = Screen(labels)
    stays = screen.sift(parts, np.arange(parts[0].matrix.shape[0])) if parts else []
    if screen.left_out:
        notify(f"Left out as {COPY}: {', '.join(map(repr, screen.left_out))}.")
    return stays


def features_without_copies(features: Matrix, labels: Known) -> Matrix:
    """The same object, unless some of its columns copy the labels."""
    return kept_columns(features, *without_copies([Part("feature", features)], [labels]))
