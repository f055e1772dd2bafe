"""The evidence that a column gives the labels away. A column holds floats, with NaN for a gap.

Evidence is measured as surprise: minus the log of the chance that shuffled rows would agree as well.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy
import scipy.sparse as sp

from whichnode.arrays import Array, Matrix, row_blocks

Place: TypeAlias = tuple[int, int]  # which matrix, and which of its columns

SURPRISE = math.log(1e3)  # enough for a column that says little about unlabelled nodes, and so is no loss
GREAT_SURPRISE = math.log(1e9)  # needed for one that mostly describes unlabelled nodes
FEWEST_UNLABELLED = 10
FINE_STEPS = 50  # amounts rounded to this many values are still those amounts, and not bands


@dataclass(frozen=True)
class Known:
    """
    Attributes:
        values: For each row its class's number or its amount, or NaN.
        fewest: How many labels must agree with a column that mostly describes unlabelled rows.
    """

    values: Array
    amounts: bool = False
    fewest: int = 0


class Match(NamedTuple):
    """A column follows the labels on `shared` rows, and is filled on `filled`."""

    surprise: float
    shared: int
    filled: int


def copies(matrices: Sequence[Matrix], known: Known) -> dict[Place, bool]:
    """The columns that follow the labels one to one beyond chance, and whether each is surely a copy."""
    rows = np.argsort(known.values)[: np.count_nonzero(~np.isnan(known.values))]
    labels = known.values[rows]
    n_classes = len(np.unique(labels))
    repeating = 2 * n_classes <= len(labels)  # as classes do, and names do not
    if n_classes < 2 or not (repeating or known.amounts):
        return {}
    tries = math.log(max(sum(matrix.shape[1] for matrix in matrices), 1))
    matches: list[tuple[Place, Match]] = []
    indicators: dict[Place, tuple[Match, float]] = {}
    for place, column in _candidates(matrices, rows, labels, repeating, known.amounts):
        # A gap may stand for a class, as beside "yes", or for nothing.
        for cells in (column, np.where(np.isnan(column), np.inf, column)):
            shared = ~np.isnan(cells[rows])
            own, theirs = cells[rows[shared]], labels[shared]
            match = Match(0, len(own), int(np.count_nonzero(~np.isnan(cells))))
            if _one_to_one(own, theirs) and (known.amounts or np.isin(labels, theirs).mean() > 0.8):
                matches.append((place, match._replace(surprise=_pairing_surprise(theirs) - tries)))
            if known.amounts and _same_order(own, theirs):
                matches.append((place, match._replace(surprise=_order_surprise(own, theirs) - tries)))
            if (marked := _marked_class(own, theirs)) is not None:
                surprise = _pairing_surprise(theirs) - (n_classes - 1) * tries
                indicators[place] = match._replace(surprise=surprise), marked
    if len({marked for _, marked in indicators.values()}) >= n_classes - 1:  # the last class needs none
        weakest = min(match for match, _ in indicators.values())
        matches += [(place, weakest) for place in indicators]
    beyond_chance = [(place, match) for place, match in matches if match.surprise > SURPRISE]
    sure = [place for place, match in beyond_chance if _is_sure(match, known)]
    return {place: place in sure for place, _ in beyond_chance}


def confined(matrices: Sequence[Matrix], labelled: Array) -> list[Place]:
    """The columns that are filled on labelled rows alone, beyond chance."""
    n_rows, n_labelled = len(labelled), int(labelled.sum())
    if not n_labelled or n_rows - n_labelled < FEWEST_UNLABELLED:
        return []
    width = sum(matrix.shape[1] for matrix in matrices)
    places: list[Place] = []
    for number, matrix in enumerate(matrices):
        filled = _filled(matrix, labelled)
        if filled is not None:
            counts = np.where(filled[~labelled].sum(axis=0) == 0, filled.sum(axis=0), 0)
            surprise = _log_choices(n_rows, counts) - _log_choices(n_labelled, counts)
            places += [(number, int(at)) for at in np.flatnonzero(surprise > SURPRISE + math.log(width))]
    rows_are_bare = n_labelled > 0.9 * n_rows and len(places) > max(width / 2, 1)
    return [] if rows_are_bare else places


def _is_sure(match: Match, known: Known) -> bool:
    """A strong honest column agrees with a few labels too, and it is a loss if it describes other nodes."""
    mostly_labelled = match.filled <= 2 * match.shared
    return mostly_labelled or (match.surprise > GREAT_SURPRISE and match.shared >= known.fewest)


def _candidates(
    matrices: Sequence[Matrix], rows: Array, labels: Array, classes: bool, amounts: bool
) -> Iterator[tuple[Place, Array]]:
    for number, matrix in enumerate(matrices):
        steady = _steady_columns(matrix, rows, labels, classes, amounts)
        columns = matrix[:, steady].tocsc() if sp.issparse(matrix) else None
        for index, at in enumerate(steady.tolist()):
            yield (number, at), matrix[:, at] if columns is None else columns[:, [index]].toarray()[:, 0]


def _steady_columns(matrix: Matrix, rows: Array, labels: Array, classes: bool, amounts: bool) -> Array:
    """A quick sieve. Along sorted labels, a copy stands still within a class, or only ever moves one way."""
    columns = np.arange(matrix.shape[1])
    if sp.issparse(matrix):
        columns = np.unique(matrix[rows].indices)
    # Whether each column has moved within a class, risen between classes, and fallen between them.
    seen = np.zeros((3, len(columns)), bool)
    for block in row_blocks(len(rows) - 1, 4096):
        if not len(columns):
            break
        cells = matrix[rows[block.start : block.stop + 1]][:, columns]
        rises, falls = cells[1:] > cells[:-1], cells[1:] < cells[:-1]
        within = labels[block] == labels[block.start + 1 : block.stop + 1]
        seen |= [each.sum(axis=0) > 0 for each in ((rises + falls)[within], rises[~within], falls[~within])]
        moved, risen, fallen = seen
        steady = (~moved & classes) | (~(risen & fallen) & amounts)
        columns, seen = columns[steady], seen[:, steady]
    return columns


def _one_to_one(cells: Array, labels: Array) -> bool:
    """`labels` are sorted, here and below."""
    same_steps = np.array_equal(cells[1:] != cells[:-1], labels[1:] != labels[:-1])
    return same_steps and len(np.unique(cells)) == len(np.unique(labels))


def _same_order(cells: Array, labels: Array) -> bool:
    """Whether the cells are the amounts on another scale. Either may have been rounded."""
    fewer, more = sorted((len(np.unique(cells)), len(np.unique(labels))))
    ordered = (signed[np.lexsort((signed, labels))] for signed in (cells, -cells))
    return fewer >= min(0.9 * more, FINE_STEPS) and any((each[1:] >= each[:-1]).all() for each in ordered)


def _marked_class(cells: Array, labels: Array) -> float | None:
    """The class that a column of two values sets apart from all the others."""
    values = np.unique(cells)
    for value in values if len(values) == 2 else ():
        marked = labels[cells == value][0]
        if np.array_equal(cells == value, labels == marked):
            return float(marked)
    return None


def _filled(matrix: Matrix, labelled: Array) -> Matrix | None:
    """Where most rows have no label, a value that all of them share, such as 0 or "TBD", is a gap too."""
    few_labels = labelled.mean() <= 0.5
    if sp.issparse(matrix):
        return matrix != 0 if few_labels else None
    filler = (
        np.fmax.reduce(matrix, axis=0, where=~labelled[:, None], initial=np.nan) if few_labels else np.nan
    )
    return ~np.isnan(matrix) & (matrix != filler)


def _pairing_surprise(labels: Array) -> float:
    """Classes of one size can swap their values, and still be paired one to one."""
    sizes = np.unique(labels, return_counts=True)[1]
    return _log_orders(labels) - float(scipy.special.gammaln(np.bincount(sizes) + 1).sum())


def _order_surprise(cells: Array, labels: Array) -> float:
    return min(_log_orders(cells), _log_orders(labels)) - math.log(2)


def _log_orders(values: Array) -> float:
    """The log of the number of different orders that the values can stand in."""
    ties = np.unique(values, return_counts=True)[1]
    return float(scipy.special.gammaln(len(values) + 1) - scipy.special.gammaln(ties + 1).sum())


def _log_choices(total: int, chosen: Array) -> Array:
    """The log of the number of ways to choose rows in order."""
    return np.asarray(scipy.special.gammaln(total + 1) - scipy.special.gammaln(total - chosen + 1))
