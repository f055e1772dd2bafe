"""Which kind of node each end of an edge table names. Where two readings fit, it asks."""

from collections.abc import Sequence

import numpy as np

from whichnode.errors import InputError
from whichnode.io.arrow import Column, is_among, matching
from whichnode.io.schema.mentions import Mentions, are_known
from whichnode.io.schema.model import PLAIN_KIND
from whichnode.io.schema.words import NOUNS, ROLES, are_alike, id_space, name_one_kind, noun_of
from whichnode.io.table import Table, listed


class Kinds:
    """The kinds met so far, with their ids. `plain_noun` is what the edges call a table that has no name."""

    def __init__(self) -> None:
        self._ids: dict[str, Column] = {}
        self._nouns: dict[str, str] = {}
        self.plain_noun = ""

    def add(self, kind: str, ids: Column, *nouns: str) -> None:
        self._ids.setdefault(kind, ids)
        self._nouns = dict.fromkeys(filter(None, nouns), kind) | self._nouns | {kind: kind}

    def named(self, noun: str) -> str | None:
        alike = (kind for word, kind in self._nouns.items() if are_alike(word, noun))
        return self._nouns.get(noun, next(alike, None))

    def of_ends(self, table: Table, sides: Sequence[Mentions], told: Sequence[str]) -> list[list[str]]:
        """For each side its kind, or several where it mixes them. `told` has any names that the user gave."""
        names = [side.name for side in sides]
        if not told and all(map(id_space, names)):
            told = [*map(id_space, names)]
        nouns = told or [*map(noun_of, names)]
        same = told[0] == told[1] if told else name_one_kind(*names)
        if not (told or same or all(map(self.named, nouns))):
            same = self._are_one_kind(table, sides, same)
        if same and len(self._ids) < 2 and not (told and self._ids.keys() - {PLAIN_KIND}):
            own_name = nouns[0] if told or nouns[0] in NOUNS else PLAIN_KIND
            self.add(kind := next(iter(self._ids), own_name), sides[0].ids, *nouns)
            if table.header == "none" and not told:
                _note_unlike_ranges(table, sides)
            return [[kind], [kind]]
        homes = self._known_kinds(table, sides, nouns, same)
        if same and not all(homes):
            homes = [homes[0] or homes[1] or [nouns[0] if told else next(iter(self._ids))]] * 2
        homes = [kinds or [noun or side.name] for kinds, noun, side in zip(homes, nouns, sides, strict=True)]
        for (kind, *others), noun, side in zip(homes, nouns, sides, strict=True):
            self.add(kind, side.own, "" if others else noun)
            if kind == PLAIN_KIND and not same:
                self.plain_noun = noun
        return homes

    def _known_kinds(
        self, table: Table, sides: Sequence[Mentions], nouns: Sequence[str], same: bool | None
    ) -> list[list[str]]:
        """By name, or else by the ids. A table that fits both ends of two kinds goes to the better one."""
        named = [self.named(noun) for noun in nouns]
        homes = [
            [kind] if kind else self._homes(table, side, noun, taken=[] if same else named)
            for side, noun, kind in zip(sides, nouns, named, strict=True)
        ]
        if same is False and homes[0] == homes[1] and len(homes[0]) == 1 and not all(named):
            homes[self._worse_side(table, sides, homes[0][0])] = []
        return homes

    def of_link(self, table: Table, side: Mentions) -> list[str]:
        """The kind that a link column names. Numbers fit any table, so only its name can place those."""
        noun = noun_of(side.name)
        if kind := self.named(noun):
            return [kind]
        placed = not _are_counters(side.own) or not noun or noun in ROLES
        return (self._homes(table, side, noun, []) if placed else []) or [noun or side.name]

    def holds(self, kind: str, side: Mentions) -> bool:
        return 2 * self._shared(kind, side) > len(side.own)

    def _are_one_kind(self, table: Table, sides: Sequence[Mentions], by_name: bool | None) -> bool | None:
        """By the ids, where the names say no or nothing. None leaves it to the node tables."""
        first, second = (side.own for side in sides)
        shared, fewer = int(is_among(first, second).sum()), min(len(first), len(second))
        numbers = _are_counters(first) or _are_counters(second)
        holding = [{kind for kind in self._ids if self.holds(kind, side)} for side in sides]
        if not (numbers and shared):  # other ids do not coincide by chance
            if 5 * shared > fewer or holding[0] & holding[1]:
                return True
            if by_name is None and not any(holding) and not shared:
                table.notices.append(
                    f"{table.name}: no id is in both {sides[0].name!r} and {sides[1].name!r}. If they are "
                    f"two kinds of node, pass --kinds {_suggested(sides)}."
                )
            return by_name is None and not any(holding)
        if by_name is False or (len(self._ids) == 1 and holding[0] != holding[1]):
            return False
        if len(self._ids) > 1:
            return None
        if fewer >= 20 and shared > 0.8 * max(len(first), len(second)):
            return True
        raise InputError(
            f"In {table.name}, {sides[0].name!r} and {sides[1].name!r} have numbers in common. If a number "
            f"means the same node in both, pass --kinds {PLAIN_KIND}. If they are two kinds of node, pass "
            f"--kinds {_suggested(sides)}."
        )

    def _homes(self, table: Table, side: Mentions, noun: str, taken: Sequence[str | None]) -> list[str]:
        """The kind whose ids fit best, or all of those that each have a part of the ids; maybe none."""
        numbers = _are_counters(side.own)
        kinds = [
            kind
            for kind in self._ids
            if kind not in taken and not (numbers and name_one_kind(noun, kind) is False)
        ]
        held = {kind: found for kind in kinds if (found := are_known(side.own, self._ids[kind])).any()}
        if len(held) > 1 and np.sum([*held.values()], axis=0).max() == 1:
            return list(held)
        most = max((found.sum() for found in held.values()), default=0)
        fits = {
            kind: self._fit(kind, side)
            for kind, found in held.items()
            if found.sum() >= 0.95 * most and 2 * found.sum() > min(len(side.own), len(self._ids[kind]))
        }
        if len(best := [kind for kind, fit in fits.items() if 1.5 * fit > max(fits.values())]) > 1:
            raise InputError(
                f"The ids in {side.name!r} of {table.name} fit the kinds {listed(best)} alike. Name the "
                f"kinds of its two ends, as in --edges {best[0]}:{best[1]}={table.name}."
            )
        return best

    def _worse_side(self, table: Table, sides: Sequence[Mentions], kind: str) -> int:
        fits = [self._fit(kind, side) for side in sides]
        if 1.5 * min(fits) > max(fits):
            first, second = _suggested(sides).split(",")
            raise InputError(
                f"{table.name} links two kinds of node, and the node table's ids fit both. Say which it "
                f"describes, with --nodes {first}=FILE or --nodes {second}=FILE."
            )
        return fits.index(min(fits))

    def _shared(self, kind: str, side: Mentions) -> int:
        return int(are_known(side.own, self._ids[kind]).sum())

    def _fit(self, kind: str, side: Mentions) -> float:
        return self._shared(kind, side) / max(len(side.own), len(self._ids[kind]))


def _note_unlike_ranges(table: Table, sides: Sequence[Mentions]) -> None:
    """With no header, the one sign of users and items is that one column's numbers stop far short."""
    lower, higher = sorted(int(side.codes.max(initial=0)) for side in sides)
    if 1.5 * lower < higher > 100 and _are_counters(sides[0].ids):
        table.notices.append(
            f"{table.name}: a number was taken for the same node at both ends, though their ranges differ. "
            "If they are two kinds of node, name them, as in --kinds user,item."
        )


def _suggested(sides: Sequence[Mentions]) -> str:
    return ",".join(noun_of(side.name) or usual for side, usual in zip(sides, "ab", strict=True))


def _are_counters(ids: Column) -> bool:
    """Whether sorted ids are whole numbers so close together that two kinds would have some in common."""
    if not len(ids) or not all(matching(part, r"^\d{1,18}(\.0)?$").all() for part in (ids[:9], ids)):
        return False
    return 100 * len(ids) > float(ids[-1].as_py()) - float(ids[0].as_py())
