"""Names of classes and people. Those that differ only in case or spacing are one name."""

from collections import Counter
from functools import lru_cache

from whichnode.io.labels import label_key

key = lru_cache(maxsize=4096)(label_key)


class Classes:
    """The classes that are declared or in use, and the names they used to have."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._former: dict[str, str] = {}
        self._declared: set[str] = set()
        self._uses: Counter[str] = Counter()

    @property
    def names(self) -> list[str]:
        return list(self._names.values())

    def named(self, name: str) -> str | None:
        """The class that has this name now."""
        return self._names.get(key(name))

    def resolve(self, label: str) -> str:
        """The class that a label stands for, so that a sheet from before a renaming still reads right."""
        label = self._former.get(key(label), label)
        return self.named(label) or label

    def declared(self, name: str) -> bool:
        return self.named(name) in self._declared

    def declare(self, name: str) -> None:
        self._former.pop(key(name), None)
        self._declared.add(self._names.setdefault(key(name), name))

    def use(self, label: str) -> str:
        name = self.resolve(label)
        self._names[key(name)] = name
        self._uses[name] += 1
        return name

    def release(self, name: str) -> None:
        """A class that was never declared goes with its last answer, as a typing slip should."""
        self._uses[name] -= 1
        if not self._uses[name] and name not in self._declared:
            del self._names[key(name)]

    def move(self, old: str, new: str) -> None:
        """Rename `old`, or merge it if `new` is a class already."""
        self._names = {
            key(name): name for name in (new if name == old else name for name in self._names.values())
        }
        self._former = {was: new if name == old else name for was, name in self._former.items()}
        self._former[key(old)] = new
        self._former.pop(key(new), None)
        uses = self._uses.pop(old, 0)
        self._uses[new] += uses
        if old in self._declared:
            self._declared = self._declared - {old} | {new}

    def forget_former(self, name: str) -> None:
        self._former.pop(key(name), None)


def lookalike(name: str, others: list[str]) -> str | None:
    """Another class that `name` may be a slip for. Names that differ in their digits are meant to differ."""
    from difflib import get_close_matches

    def digits(text: str) -> list[str]:
        return [character for character in text if character.isdigit()]

    rivals = {key(other): other for other in others if other != name and digits(other) == digits(name)}
    reordered = [rival for rival in rivals if len(rival) > 2 and sorted(rival) == sorted(key(name))]
    close = get_close_matches(key(name), rivals, 1, 0.8) or reordered
    return rivals[close[0]] if close else None
