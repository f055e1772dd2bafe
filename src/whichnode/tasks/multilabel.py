"""Each node has any number of classes, which are then called tags."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from itertools import compress
from typing import Any, Self

import numpy as np

from whichnode.arrays import Array, row_blocks
from whichnode.errors import InputError
from whichnode.graph.ids import plain
from whichnode.tasks.base import Facts, Guesses, Labels, average_precision
from whichnode.tasks.classification import is_class, numbered

NO_TAG, SEPARATOR = "none", "|"
SEPARATORS = re.compile(r"[|;]")
UNKNOWN = -1
SCORED = 0.01  # the share of the nodes that a tag must be on to count in a mean over tags


class Tags(tuple[Any, ...]):
    """An answer's tags, in alphabetical order. It equals any list, tuple or set of the same tags.

    Attributes:
        judged: The tags that it speaks of. Any other is unknown, not absent. None if it speaks of all.
    """

    judged: frozenset[Any] | None

    def __new__(cls, tags: Iterable[Any] = (), judged: frozenset[Any] | None = None) -> Self:
        made = super().__new__(cls, sorted(set(tags), key=str))
        made.judged = judged
        return made

    def __eq__(self, other: object) -> bool:
        is_same_size = isinstance(other, list | tuple | Set) and len(other) == len(self)
        return is_same_size and all(tag in other for tag in self)  # type: ignore[operator]

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(frozenset(self))

    def __repr__(self) -> str:
        return repr(list(self))

    def __str__(self) -> str:
        return SEPARATOR.join(map(str, self)) or NO_TAG

    def judges(self, tag: Any) -> bool:
        return self.judged is None or tag in self.judged


def as_cell(value: Any) -> Any:
    """Tags as text, for a table or a file that holds no lists. Any other value stays as it is."""
    return str(value) if isinstance(value, Tags) else value


def names_in(label: Any) -> Sequence[Any]:
    """The tags, or the one class."""
    return label if isinstance(label, Tags) else (label,)


class Multilabel:
    name, has_classes, exclusive, measure, trainer = "multilabel", True, False, "f1", "tag"

    def checked(self, label: Any) -> Any:
        if not isinstance(tags := self.read(label), Tags) or not all(map(is_class, tags)):
            raise InputError(f"is {label!r}. Give a list of tags, which may be empty, or skip that node.")
        return tags

    def read(self, text: Any) -> Any:
        """From "a|b", "a; b", "none", a collection or one tag."""
        if isinstance(text, Tags | Mapping):
            return text
        if isinstance(text, str):
            if not (tags := [tag.strip() for tag in SEPARATORS.split(text) if tag.strip()]):
                return text
            return Tags(() if [tag.casefold() for tag in tags] == [NO_TAG] else tags)
        tags = [plain(tag) for tag in text] if isinstance(text, Collection) else [text]
        return Tags(tags) if all(map(is_class, tags)) else text

    def written(self, label: Any) -> str:
        return str(label)

    def classes_of(self, label: Any) -> Sequence[Any]:
        return tuple(label)

    def renamed(self, label: Any, rename: Callable[[Any], Any]) -> Any:
        return Tags(map(rename, label)) if isinstance(label, Tags) else label

    def among(self, label: Any, classes: frozenset[Any]) -> Any:
        return Tags(label, classes) if label.judged is None else label

    def combined(self, labels: Sequence[Any]) -> Any:
        """Tag by tag, the majority of those who judged it. A tie leaves that tag unknown."""
        leads = {tag: 2 * votes - sum(label.judges(tag) for label in labels) for tag, votes in _votes(labels)}
        judged = frozenset[Any]().union(*(label.judged or label for label in labels))
        return Tags(
            (tag for tag, lead in leads.items() if lead > 0), judged - {t for t in leads if not leads[t]}
        )

    def agree(self, labels: Sequence[Any]) -> bool:
        return all(votes == sum(label.judges(tag) for label in labels) for tag, votes in _votes(labels))

    def encoded(self, labels: Sequence[Any], classes: Sequence[Any]) -> Array:
        """The `memberships` themselves."""
        blanks = {
            judged: [0 if judged is None or name in judged else UNKNOWN for name in classes]
            for judged in {label.judged for label in labels}
        }
        kinds = numbered([label.judged for label in labels], list(blanks))
        values = np.array(list(blanks.values()), np.int8).reshape(len(blanks), len(classes))[kinds]
        rows = np.arange(len(labels)).repeat([len(label) for label in labels])
        values[rows, numbered([tag for label in labels for tag in label], classes)] = 1
        return np.asarray(values)

    def decoded(self, value: Any, classes: Sequence[Any]) -> Any:
        present, known = ([*compress(classes, mask)] for mask in (value == 1, value >= 0))
        return Tags(present, None if len(known) == len(value) else frozenset(known))

    def memberships(self, values: Array, n_classes: int) -> Array:
        return values

    def chosen(self, probabilities: Array) -> Array:
        return probabilities > 0.5

    def confidence(self, probabilities: Array) -> Array:
        """The chance that every tag is right."""
        return np.asarray(np.maximum(probabilities, 1 - probabilities).prod(axis=1))

    def outputs(self, fit: Callable[[], Any], labels: Labels, nodes: Array) -> Array:
        """The chance of each tag seen."""
        probabilities = np.empty((len(nodes), labels.n_classes), np.float32)
        for block in row_blocks(len(nodes) * (labels.n_classes > 0)):
            probabilities[block] = fit().probabilities(nodes[block])
        return probabilities

    def guesses(self, outputs: Array, facts: Facts) -> Guesses:
        classes, rows = facts.classes, list(facts.given)
        probabilities = np.full((len(outputs), len(classes)), 0.5 / (facts.n_answers + 1), np.float32)
        probabilities[:, numbered(facts.seen, classes)] = outputs
        answers = self.encoded(list(facts.given.values()), classes)
        probabilities[rows] = np.where(answers == UNKNOWN, probabilities[rows], answers)
        chosen = self.chosen(probabilities)
        chosen[rows] = answers == 1
        return Guesses(_tags_of(chosen, classes), probabilities)

    def scores(self, guesses: Guesses, classes: Sequence[Any], truth: Array) -> dict[str, float]:
        true = [Tags(label) for label in truth.tolist()]
        common = [tag for tag, count in _votes(true) if count >= SCORED * len(true)]
        chances = dict(zip(classes, guesses.probabilities.T, strict=True))
        precisions = [
            average_precision(
                np.array([tag in label for label in true]), chances.get(tag, np.zeros(len(true)))
            )
            for tag in common
        ]
        pairs = [
            (set(guess or ()), label) for guess, label in zip(guesses.labels.tolist(), true, strict=True)
        ]
        shared = sum(len(guess.intersection(label)) for guess, label in pairs)
        return {
            "mean_average_precision": float(np.mean(precisions or np.nan)),
            "micro_f1": 2 * shared / (sum(len(guess) + len(label) for guess, label in pairs) or np.nan),
        }


def _votes(labels: Iterable[Tags]) -> Iterable[tuple[Any, int]]:
    return Counter(tag for label in labels for tag in label).items()


def _tags_of(chosen: Array, classes: Sequence[Any]) -> Array:
    """One object for each distinct row."""
    rows = [row.tobytes() for row in np.packbits(chosen, axis=1)]
    examples = dict(zip(rows, range(len(rows)), strict=True))
    tags = {row: Tags(compress(classes, chosen[at].tolist())) for row, at in examples.items()}
    return np.fromiter(map(tags.__getitem__, rows), object, len(rows))
