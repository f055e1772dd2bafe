"""Labels as people type them, and as files hold them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from whichnode.errors import InputError
from whichnode.io.limits import check_limit
from whichnode.io.numbers import exact_numbers, is_gap
from whichnode.io.table import Table, listed
from whichnode.io.tags import tags_in
from whichnode.tasks import Tags, Task

UNKNOWN = ("unknown", "unlabelled", "unlabeled", "tbd")

_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F) if chr(code).isalnum()}
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\x00\u200b\ufeff]")  # colour codes, padding and zero-width spaces


def tidy_label(label: str) -> str:
    """Single spaces, composed accents, and 3 for the 3.0 that a numeric column with gaps gives."""
    label = unicodedata.normalize("NFC", _UNSEEN.sub("", label))
    label = " ".join(label.translate(_FULL_WIDTH).split())
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", label)


@lru_cache(maxsize=4096)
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

    def __contains__(self, label: object) -> bool:
        return label_key(str(label)) in self._by_key

    def __iter__(self) -> Iterator[str]:
        return (name for names in self._by_key.values() for name in names)

    def __len__(self) -> int:
        return len(self._by_key)


def labelling(task: Task, classes: Sequence[str]) -> dict[str, Any]:
    """What the readers and writers of labels need to be told of a project."""
    return {
        "classes": classes,
        "regression": not task.has_classes,
        "tags": task.has_classes and not task.exclusive,
    }


@dataclass(frozen=True)
class LabelReader:
    """From a table's cells to labels: the one place that knows how each task's labels are written.

    Attributes:
        classes: Declared or known. A label takes their spelling, and none of them means "no label".
        unlabelled: For labels that someone held beforehand, more ways to write "no label" than the usual
            ones. None for answers, in which whatever was typed is a label.
    """

    classes: Collection[str] = ()
    regression: bool = False
    unlabelled: Collection[str] | None = None
    tags: bool = False

    def __call__(self, table: Table, cells: Mapping[int, str]) -> dict[int, Any]:
        """{row: label} for the cells, which are not empty, that hold one."""
        counts = Counter(cells.values())
        first_rows = {text: row for row, text in reversed([*cells.items()])}
        if blanks := self._blanks(table, counts):
            table.notices.append(
                f"{table.name}: {listed(blanks)} was read as no label. If it is a class, name it in "
                "--classes."
            )
        rows = {text: first_rows[text] for text in counts if text not in blanks}
        named = self._tags if self.tags else self._classes
        labels = _quantities(table, rows) if self.regression else named(table, rows, counts)
        return {row: labels[text] for row, text in cells.items() if text in labels}

    def _blanks(self, table: Table, texts: Collection[str]) -> list[str]:
        if self.unlabelled is None:
            return []
        declared, marks = Spellings(self.classes), {*map(label_key, self.unlabelled)}
        if self.regression:
            return [text for text in texts if marks and label_key(text) in marks]
        keys = {text: label_key(text) for text in texts if text not in declared}
        marks |= {key for text, key in keys.items() if key in UNKNOWN or (is_gap(text) and key != "none")}
        others = {*map(label_key, texts)} - marks - {"-1"}
        if "-1" in {*keys.values()} - marks and not any(key.startswith("-") for key in others):
            if len(self.classes) > 1 or not others <= {"0", "1"}:
                marks.add("-1")
            elif "0" in others:
                raise InputError(
                    f"In the labels of {table.name}, -1 may be a class or may mean no label. For a class "
                    f"pass --classes=-1,{','.join(sorted(others))}, and for no label pass --unlabelled=-1."
                )
        return [text for text, key in keys.items() if key in marks]

    def _tags(self, table: Table, rows: Mapping[str, int], counts: Mapping[str, int]) -> dict[str, Any]:
        parts, each = tags_in(table, rows, Spellings(self.classes)), Counter[str]()
        for text, tags in parts.items():
            each.update(dict.fromkeys(tags, counts[text]))
        spelt = self._classes(table, {tag: rows[text] for text in rows for tag in parts[text]}, each)
        return {text: Tags(spelt[tag] for tag in tags) for text, tags in parts.items()}

    def _classes(self, table: Table, rows: Mapping[str, int], counts: Mapping[str, int]) -> dict[str, str]:
        spell = Spellings(self.classes)
        if gaps := [text for text in rows if is_gap(text) and text not in spell and self.unlabelled is None]:
            if error := next((text for text in gaps if text.startswith("#")), None):
                raise InputError(
                    f"{table.where(rows[error])}: {error!r} is a spreadsheet's error. Correct or clear it."
                )
            table.notices.append(
                f"{table.name}: {listed(gaps)} was saved as a class. If it means no answer, undo this and "
                "leave those labels empty, or write ? to skip."
            )
        spell.learn({text: counts[text] for text in rows})
        check_limit("classes", len(spell), f"With {table.name}, the project")
        labels = {}
        for text, row in rows.items():
            try:
                labels[text] = spell(text)
            except InputError as error:
                raise InputError(f"{table.where(row)}: {error}") from None
        table.notices += spell.notices(table.name)
        return labels


def _quantities(table: Table, rows: Mapping[str, int]) -> dict[str, float]:
    texts = list(rows)
    numbers = exact_numbers(texts, table.separator, "label", lambda at: table.where(rows[texts[at]]))
    return {text: number for text, number in zip(texts, numbers, strict=True) if number == number}
