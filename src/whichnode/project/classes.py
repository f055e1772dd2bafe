"""A project's classes. Each keeps one identity and one key, whatever it is called."""

from bisect import bisect_right
from collections import Counter
from typing import NamedTuple

from whichnode.io.labels import Spellings, label_key
from whichnode.project.log import Event

KEYS = "1234567890"

key = label_key


class Class(NamedTuple):
    """`id` lasts through renamings, and so does `key`, the digit that answers it on the page."""

    id: int
    name: str
    key: str | None


class Classes:
    """Every class that the log ever named. One *exists* while it is declared or has an answer.

    The log writes a class by its name at the time, so a name and an event's id give its identity.
    """

    def __init__(self) -> None:
        self._names: list[str] = []  # by identity
        self._births: list[int] = []  # the change that first named each
        self._offers: dict[int, frozenset[str]] = {}
        self._holders: dict[str, list[tuple[int, int | None]]] = {}  # name: (since which event, identity)
        self._merged: dict[int, int] = {}
        self._uses: Counter[int] = Counter()
        self._declared: Counter[int] = Counter()
        self._keys: dict[str, int] = {}
        self._existing: dict[str, int] | None = {}
        self.changed_at: dict[int, int] = {}  # the last event that renamed or merged each

    @property
    def names(self) -> list[str]:
        return list(self.existing)

    @property
    def existing(self) -> dict[str, int]:
        """{name: identity}, oldest first."""
        if self._existing is None:
            roots = sorted({self.root(identity) for identity in self._uses + self._declared})
            self._existing = {self._names[identity]: identity for identity in roots}
        return self._existing

    def listing(self) -> list[Class]:
        keys = {identity: digit for digit, identity in self._keys.items()}
        return [Class(identity, name, keys.get(identity)) for name, identity in self.existing.items()]

    def root(self, identity: int) -> int:
        while identity in self._merged:
            identity = self._merged[identity]
        return identity

    def name(self, identity: int) -> str:
        """What it is called today; after a merge, that is the other class's name."""
        return self._names[self.root(identity)]

    def exists(self, identity: int) -> bool:
        return 0 <= identity < len(self._names) and self.name(identity) in self.existing

    def declared(self, name: str) -> bool:
        return any(self.name(identity) == name for identity in +self._declared)

    def identity(self, name: str, at: float = float("inf")) -> int | None:
        """The class that last had exactly this name, as of an event."""
        return next((held for since, held in reversed(self._holders.get(name, [])) if since <= at), None)

    def offered(self, change: int) -> frozenset[str]:
        """Today's names of the classes that had been named by the end of a change."""
        if (count := bisect_right(self._births, change)) not in self._offers:
            self._offers[count] = frozenset(map(self.name, range(count)))
        return self._offers[count]

    def named(self, label: str) -> str | None:
        """The existing class of this name, or the only one that differs in case or spacing."""
        if label in self.existing:
            return label
        known = Spellings(self.existing)
        return known(label) if label in known else None

    def spelling(self, label: str) -> str:
        """How the log writes a typed label. A former name still counts, so that sheets stay good."""
        if name := self.named(label):
            return name
        for former in [label, *(name for name in self._holders if key(name) == key(label))]:
            if (identity := self.identity(former)) is not None and self.name(identity) != former:
                own = self._names[identity]  # if it was merged, so that undoing that takes this answer along
                return own if self.identity(own) == identity else self.name(identity)
        return label

    def today(self, name: str, at: float = float("inf")) -> str:
        """What a name that the log wrote at an event stands for now."""
        identity = self.identity(name, at)
        return name if identity is None else self.name(identity)

    def register(self, name: str, event: Event) -> int:
        """The class of an answer or a declaration that has just come in, which may be a new one."""
        identity = self.identity(name)
        if identity is None or (event.kind == "add" and self.name(identity) != name):
            identity = len(self._names)
            self._names.append(name)
            self._births.append(event.change)
            self._rename(identity, name, event.id)
        return identity

    def count(self, identity: int, step: int) -> None:
        """One more or one less standing answer."""
        self._uses[identity] += step
        if self._uses[identity] == (step > 0):
            self._existing = None

    def change(self, event: Event, stands: bool, at: int) -> None:
        """Carry out a declaration, a renaming or a merge at the event `at`, or take it back."""
        source, self._existing = self._source(event), None
        if event.kind == "add":
            self._declared[source] += 1 if stands else -1
            return
        self.changed_at[source], self._offers = at, {}
        if event.kind == "rename":
            if not stands:  # a name that was taken back is free for a new class
                self._holders[event.details["to"]].append((at, None))
            self._rename(source, event.details["to"] if stands else str(event.label), at)
        elif stands:
            self._merged[source] = self._target(event)
        else:
            del self._merged[source]
            self._rename(source, self._names[source], at)

    def allows(self, event: Event, stands: bool) -> bool:
        """Whether later changes leave room to take a renaming or a merge back, or to make it again."""
        source = self._source(event)
        if event.kind == "rename":
            old, new = (event.label, event.details["to"])[:: 1 if stands else -1]
            return self._names[source] == old and new not in self.existing
        if stands:
            return source not in self._merged and self.root(self._target(event)) != source
        return self._names[source] not in self.existing

    def deal_keys(self) -> None:
        """A class named by a digit gets that key. The others take unused keys before those set free."""
        held = set(self.existing.values())
        waiting = [identity for identity in self.existing.values() if identity not in self._keys.values()]
        free = [digit for digit in KEYS if self._keys.get(digit) not in held]
        free.sort(key=lambda digit: digit in self._keys)
        for identity in sorted(waiting, key=lambda identity: self._names[identity] not in free):
            name = self._names[identity]
            if name in free or (free and name not in list(KEYS)):
                self._keys[free.pop(free.index(name) if name in free else 0)] = identity

    @property
    def unsettled(self) -> bool:
        """Whether a class may have come or gone since they were last listed."""
        return self._existing is None

    def _rename(self, identity: int, name: str, at: int) -> None:
        self._names[identity] = name
        self._holders.setdefault(name, []).append((at, identity))

    def _source(self, event: Event) -> int:
        identity = self.identity(str(event.label), event.id)
        return self.register(str(event.label), event) if identity is None else identity

    def _target(self, merge: Event) -> int:
        return self._source(merge._replace(label=merge.details["to"]))


def lookalike(name: str, others: list[str]) -> str | None:
    """Another class that `name` may be a typo for. Names that differ in their digits are meant to differ."""
    from difflib import get_close_matches

    def digits(text: str) -> list[str]:
        return [character for character in text if character.isdigit()]

    rivals = {key(other): other for other in others if other != name and digits(other) == digits(name)}
    reordered = [rival for rival in rivals if len(rival) > 2 and sorted(rival) == sorted(key(name))]
    close = get_close_matches(key(name), rivals, 1, 0.8) or reordered
    return rivals[close[0]] if close else None
