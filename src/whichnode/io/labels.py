"""Labels as people type them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from whichnode.errors import InputError
from whichnode.io.table import listed

_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F) if chr(code).isalnum()}
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\x00\u200b\ufeff]")  # colour codes, padding and zero-width spaces


def tidy_label(label: str) -> str:
    """Single spaces, composed accents, and 3 for the 3.0 that a numeric column with gaps gives."""
    label = unicodedata.normalize("NFC", _UNSEEN.sub("", label))
    label = " ".join(label.translate(_FULL_WIDTH).split())
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", label)


def label_key(label: str) -> str:
    """Equal for labels that differ only in letter case, spacing or a closing full stop."""
    return re.sub(r"(?<=[^\W\d])\.$", "", tidy_label(unicodedata.normalize("NFKC", label))).casefold()


class Spellings:
    """One spelling for each class: that of the known classes, or else the first one met.

    Known classes that differ only in case stay apart, and must be written exactly.
    """

    def __init__(self, classes: Iterable[str] = ()) -> None:
        self._by_key: dict[str, list[str]] = {}
        for name in classes:
            self._by_key.setdefault(label_key(name), []).append(name)
        self._spelt: dict[str, str] = {}

    def learn(self, counts: Mapping[str, int]) -> None:
        """Give each new class its commonest spelling, or the plainest of those that tie."""
        for label in sorted(
            counts, key=lambda label: (-counts[label], label.isupper(), len(tidy_label(label)))
        ):
            self._by_key.setdefault(label_key(label), [tidy_label(label)])

    def __call__(self, label: str) -> str:
        if label not in self._spelt:
            tidy = tidy_label(label)
            names = self._by_key.setdefault(label_key(label), [tidy])
            if len(names) > 1 and tidy not in names:
                raise InputError(f"{label!r} could be any of the classes {listed(names)}. Write it exactly.")
            self._spelt[label] = tidy if tidy in names else names[0]
        return self._spelt[label]

    def notices(self, where: str) -> list[str]:
        """What was merged by letter case, so that someone for whom the case matters can see it."""
        bent = [f"{label!r} as {name!r}" for label, name in self._spelt.items() if tidy_label(label) != name]
        if not bent:
            return []
        return [
            f"{where}: read {', '.join(bent[:5])}{' and more' * (len(bent) > 5)}. "
            "Classes that differ only in case stay apart if they are declared."
        ]

    def __contains__(self, label: str) -> bool:
        return label_key(label) in self._by_key

    def __len__(self) -> int:
        return len(self._by_key)
