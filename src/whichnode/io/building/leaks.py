"""Keeping the labels out of every table, however far along the relations it lies."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph import Relation
from whichnode.graph.copies import Known
from whichnode.graph.leaks import Part, Screen, coded, coded_numbers, held_labels
from whichnode.io.arrow import Column, as_text, distinct, plain_numbers, positions_in
from whichnode.io.labels import UNKNOWN, tidy_label
from whichnode.io.numbers import is_gap
from whichnode.io.table import cell_text, listed
from whichnode.io.tags import facets

# A column that is right for 95% of nodes agrees with this many answers less than once in 100 times.
FEWEST_ANSWERS = 100


def screen_for(
    size: int, own: Mapping[int, Any], known: Mapping[int, Any], others: Iterable[Array], regression: bool
) -> Screen:
    """`own` has the files' labels by position. Without any, the `others` serve: columns named like labels."""
    labels = (
        [_known(each, size, regression) for each in facets(own)]
        if own
        else [held_labels(each) for each in others]
    )
    every = {**own, **known}
    if known:
        labels += [_known(each, size, regression, FEWEST_ANSWERS) for each in facets(every)]
    labelled = np.zeros(size, bool)
    labelled[list(every)] = True
    return Screen(labels, labelled)


def by_position(labels: Mapping[Any, Any], ids: Column) -> dict[int, Any]:
    """Labels of nodes that the graph lacks are dropped, and so are None and NaN."""
    positions = positions_in(ids, as_text([*map(cell_text, labels)])).tolist() if labels else []
    pairs = zip(positions, labels.values(), strict=True)
    return {at: label for at, label in pairs if at >= 0 and label is not None and label == label}


@dataclass(frozen=True)
class Sieve:
    """The screen, for the columns of one kind.

    Attributes:
        partners: For each way from the labelled kind to this one, the node that each of its nodes reaches,
            or −1. A copy of the labels agrees with them through any. The labelled kind itself needs none.
    """

    screen: Screen
    prefix: str = ""
    partners: Sequence[Array] = ()

    @property
    def is_idle(self) -> bool:
        return not (self.screen.labels or self.screen.earlier)

    def __call__(self, parts: Sequence[Part], nodes: Array) -> list[Array]:
        """For each part, whether each column stays. `nodes` has each row's node, or −1 for none."""
        parts = [part._replace(name=self.prefix + part.name) for part in parts]
        if self.is_idle:
            return [np.ones(part.matrix.shape[1], bool) for part in parts]
        if not self.partners:
            return self.screen.sift(parts, nodes)
        stays = []
        for partners in self.partners:
            row_of = np.full(max(partners.max(), nodes.max(initial=0)) + 2, -1)  # the last stands for −1
            row_of[nodes[nodes >= 0]] = np.flatnonzero(nodes >= 0)
            reaching = np.flatnonzero(row_of[partners] >= 0)
            rows = row_of[partners[reaching]]
            stays.append(
                self.screen.sift([part._replace(matrix=part.matrix[rows]) for part in parts], reaching)
            )
        return [np.logical_and.reduce(each) for each in zip(*stays, strict=True)]


def screened_relations(
    relations: Sequence[Relation], label: str, sizes: Mapping[str, int], screen: Screen
) -> tuple[dict[int, Relation], dict[str, Sieve]]:
    """The relations that stay, by their places and less what leaks; and a sieve for each kind reached."""
    sieves, kinds = {label: Sieve(screen)}, [label]
    kept, left = {}, dict(enumerate(relations))
    for kind in kinds:  # grows as it is read
        sieve = sieves[kind]
        for at in [at for at, relation in left.items() if kind in relation.kinds]:
            relation = left.pop(at)
            side = relation.kinds.index(kind)
            other = relation.kinds[1 - side]
            if other != kind:
                if (partners := _partners(relation, side, sizes[kind], sieve)) is None:
                    continue
                earlier = sieves[other].partners if other in sieves else ()
                sieves[other] = Sieve(screen, f"{other}.", [*earlier, partners])
                kinds += [] if earlier else [other]
            for end in (0, 1) if other == kind else (side,):
                relation = _without_leaks(relation, end, sizes[kind], sieve)
            kept[at] = relation
    return dict(sorted(kept.items())), sieves


def coded_cells(cells: Column) -> Array:
    """A column of text as floats, with NaN for a gap."""
    if (numbers := plain_numbers(cells, "")) is not None:
        return coded_numbers(numbers)
    rows, values = distinct(cells)
    texts = [text.strip() for text in values.to_pylist()]
    # Letter case counts only where nothing else differs, as in AA, Aa and aa.
    keys = texts if len({*map(str.casefold, texts)} - {""}) == 1 else [*map(str.casefold, texts)]
    return np.asarray(coded(None if key in UNKNOWN or is_gap(key) else key for key in keys)[rows])


def leak_notices(screen: Screen) -> list[str]:
    notices = []
    for reason in dict.fromkeys(screen.left_out.values()):
        names = [name for name, why in screen.left_out.items() if why == reason]
        notices.append(f"Left out as {reason}: {listed(names)}. To use such a column, pass --keep-columns.")
    if doubtful := [name for name in dict.fromkeys(screen.doubtful) if name not in screen.left_out]:
        notices.append(
            f"Kept, though in step with all known labels, which are too few to show a copy: "
            f"{listed(doubtful)}. Remove any column that was made from the labels."
        )
    return notices


def _partners(relation: Relation, side: int, size: int, sieve: Sieve) -> Array | None:
    """The node at its other end that each labelled-kind node reaches. None if that gives the label away."""
    if sieve.is_idle:
        return np.empty(0, int)
    highest = _highest(relation.ends[side], relation.ends[1 - side], size)
    if not replace(sieve, prefix="")([Part(relation.name, highest)], np.arange(size))[0].all():
        return None
    partners = np.append(np.nan_to_num(highest, nan=-1), -1).astype(int)
    return np.asarray(partners[sieve.partners[0]]) if sieve.partners else partners[:size]


def _without_leaks(relation: Relation, side: int, size: int, sieve: Sieve) -> Relation:
    """A node's highest value stands for its edges, so a flag on any one edge of each fraud is caught too."""
    if sieve.is_idle or not len(relation):
        return relation
    texts = {name: cells for name, cells in relation.columns.items() if name not in relation.values}
    columns = {**relation.values, **{name: coded_cells(cells) for name, cells in texts.items()}}
    parts = [Part(name, _highest(relation.ends[side], values, size)) for name, values in columns.items()]
    stays = replace(sieve, prefix=f"{relation.name}.")(parts, np.arange(size)) if parts else []
    kept = {name for name, each in zip(columns, stays, strict=True) if each.all()}
    return replace(
        relation,
        values={name: each for name, each in relation.values.items() if name in kept},
        times=[name for name in relation.times if name in kept],
        columns={name: each for name, each in relation.columns.items() if name in kept},
    )


def _highest(nodes: Array, values: Array, size: int) -> Array:
    """One column, with NaN for a node that has no value."""
    highest = np.full(size, -np.inf)
    np.maximum.at(highest, nodes, np.where(np.isnan(values), -np.inf, values))
    return np.where(np.isinf(highest), np.nan, highest)[:, None]


def _known(labels: Mapping[int, Any], size: int, regression: bool, fewest: int = 0) -> Known:
    values, classes = np.full(size, np.nan), map(cache(tidy_label), map(str, labels.values()))
    amounts = regression or any(isinstance(label, float) and label % 1 for label in labels.values())
    try:
        values[list(labels)] = [*labels.values()] if amounts else coded(classes)
    except (TypeError, ValueError) as error:
        raise InputError(f"Known labels must be all classes or all numbers ({error}).") from error
    return Known(values, amounts, fewest)
