"""Labels as people type them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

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
    """One spelling for each class: that of the known classes, or else the first one met."""

    def __init__(self, classes: Iterable[str] = ()) -> None:
        self._by_key = {label_key(name): name for name in reversed(list(classes))}

    def learn(self, counts: Mapping[str, int]) -> None:
        """Give each new class its commonest spelling, or the plainest of those that tie."""
        best: dict[str, str] = {}
        for label in sorted(
            counts, key=lambda label: (-counts[label], label.isupper(), len(tidy_label(label)))
        ):
            best.setdefault(label_key(label), tidy_label(label))
        self._by_key = best | self._by_key

    def __call__(self, label: str) -> str:
        return self._by_key.setdefault(label_key(label), tidy_label(label))

    def __contains__(self, label: str) -> bool:
        return label_key(label) in self._by_key

    def __len__(self) -> int:
        return len(self._by_key)
