"""Labels as people type them."""

import re
import unicodedata
from collections.abc import Iterable


def tidy_label(label: str) -> str:
    """Single spaces, composed accents, and 3 for the 3.0 that a numeric column with gaps gives."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", " ".join(unicodedata.normalize("NFC", label).split()))


def label_key(label: str) -> str:
    """Equal for labels that differ only in letter case or spacing."""
    return tidy_label(unicodedata.normalize("NFKC", label)).casefold()


class Spellings:
    """One spelling for each class: that of the known classes, or else the first one met."""

    def __init__(self, classes: Iterable[str] = ()) -> None:
        self._by_key = {label_key(name): name for name in reversed(list(classes))}

    def __call__(self, label: str) -> str:
        return self._by_key.setdefault(label_key(label), tidy_label(label))

    def __contains__(self, label: str) -> bool:
        return label_key(label) in self._by_key

    def __len__(self) -> int:
        return len(self._by_key)
