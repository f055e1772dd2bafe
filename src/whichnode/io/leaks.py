"""The readers' labels and columns, in the form that the screen for leaks takes."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph.copies import Known
from whichnode.graph.leaks import Screen, coded, coded_numbers, held_labels
from whichnode.io.arrow import as_text, distinct, plain_numbers, positions_in
from whichnode.io.labels import tidy_label
from whichnode.io.numbers import is_gap
from whichnode.io.table import Column, listed

# A column that is right for 95% of nodes agrees with this many answers less than once in 100 times.
FEWEST_ANSWERS = 100


class Hints(NamedTuple):
    """What the caller knows beyond the files: `read_dataset`'s arguments of these names."""

    known: Mapping[Any, Any]
    leaks: Sequence[str]
    keep: Sequence[str]
    classes: Sequence[str]


def screen_for(
    ids: Column, own: Mapping[int, Any], others: Sequence[Array], hints: Hints, regression: bool
) -> Screen:
    """`own` has the files' labels by position. Without any, the `others` serve: columns named like labels."""
    size = len(ids)
    labels = [_known(own, size, regression)] if own else [held_labels(_padded(each, size)) for each in others]
    every = {**own, **by_position(hints.known, ids)}
    if hints.known and every:
        labels.append(_known(every, size, regression, FEWEST_ANSWERS))
    labelled = np.zeros(size, bool)
    labelled[list(every)] = True
    return Screen(labels, labelled, frozenset(hints.leaks), hints.keep)


def by_position(labels: Mapping[Any, Any], ids: Column) -> dict[int, Any]:
    """Labels of nodes that the graph lacks are dropped, and so are None and NaN."""
    if not labels:
        return {}
    positions = positions_in(ids, as_text([str(node) for node in labels])).tolist()
    pairs = zip(positions, labels.values(), strict=True)
    return {at: label for at, label in pairs if at >= 0 and label is not None and label == label}


def coded_cells(cells: Column) -> Array:
    """A column of text as floats, with NaN for a gap."""
    if (numbers := plain_numbers(cells, "")) is not None:
        return coded_numbers(numbers)
    rows, values = distinct(cells)
    return np.asarray(coded(map(_key, values.to_pylist()))[rows])


def leak_notices(screen: Screen) -> list[str]:
    notices = []
    for reason in dict.fromkeys(screen.left_out.values()):
        names = [name for name, why in screen.left_out.items() if why == reason]
        notices.append(f"Left out as {reason}: {listed(names)}. To use such a column, pass --keep-columns.")
    if screen.doubtful:
        notices.append(
            f"Kept, though in step with all known labels, which are too few to show a copy: "
            f"{listed(screen.doubtful)}. Remove any column that was made from the labels."
        )
    return notices


def _key(text: str) -> str | None:
    key = text.strip().casefold()
    return None if key == "unknown" or is_gap(key) else key


def _known(labels: Mapping[int, Any], size: int, regression: bool, fewest: int = 0) -> Known:
    values = np.full(size, np.nan)
    amounts = regression or any(isinstance(label, float) and label % 1 for label in labels.values())
    try:
        values[list(labels)] = [*labels.values()] if amounts else coded(map(cache(_class), labels.values()))
    except (TypeError, ValueError) as error:
        raise InputError(f"Known labels must be all classes or all numbers ({error}).") from error
    return Known(values, amounts, fewest)


def _class(label: Any) -> str:
    return tidy_label(str(label))


def _padded(values: Array, size: int) -> Array:
    return np.pad(values, (0, size - len(values)), constant_values=np.nan)
