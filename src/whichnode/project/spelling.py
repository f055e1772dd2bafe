"""From a label as someone gave it to the text that the log keeps."""

import ast
import json
import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from whichnode.errors import InputError
from whichnode.graph.ids import plain
from whichnode.io.limits import LIMITS
from whichnode.io.table import listed
from whichnode.project.actions import Stale
from whichnode.project.classes import key, lookalike
from whichnode.project.ledger import MAX_NAME, checked_name
from whichnode.project.state import State
from whichnode.tasks.base import check_class

MULTILABEL = "For several to a node, start a project with `--task multilabel`, and put | between them."
DECLARE = "If it is one class, declare it with --classes or `whichnode classes --add`."


class ClassId(NamedTuple):
    """A label that names a class by its identity, which no renaming changes."""

    id: int


class Speller:
    """Spells the labels of one change, and notes the classes that they add and the names that they bend."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._spelt: dict[str, str] = {}
        self._fresh: dict[str, str] = {}

    def __call__(self, label: Any) -> str:
        task = self._state.task
        label = task.renamed(task.read(label), self._class)
        try:
            return task.written(task.checked(label))
        except InputError as error:
            raise InputError(f"The answer {error}") from None

    def _class(self, label: Any) -> str:
        classes = self._state.classes
        if isinstance(label, ClassId):
            if not classes.exists(label.id):
                raise Stale("That class is gone: its last answer was taken back.")
            return classes.name(label.id)
        if not isinstance(label, str) or label not in classes.existing:
            label = _single(plain(label))
        if (typed := str(label)) not in self._spelt:
            name = classes.spelling(checked_name(typed, "class"))
            if classes.today(name) not in classes.existing:
                _check_is_one(self._state, name)
                name = self._fresh.setdefault(key(name), name)
            self._spelt[typed] = name
        return self._spelt[typed]

    @property
    def new_classes(self) -> list[str]:
        return list(self._fresh.values())

    def check_limit(self) -> None:
        check_room(self._state, self.new_classes)

    @property
    def warnings(self) -> list[str]:
        meant = {typed.strip(): self._state.classes.today(name) for typed, name in self._spelt.items()}
        bent = [
            f"{typed!r} as {name!r}" for typed, name in meant.items() if checked_name(typed, "class") != name
        ]
        saved = [f"Saved {', '.join(bent[:5])}{' and more' * (len(bent) > 5)}."] if bent else []
        return saved + lookalike_warnings(self._state, self.new_classes)


def sought_class(state: State, find: object) -> str | None:
    """Today's name of the class that someone wants to find, if they want one."""
    if find is None:
        return None
    classes = state.classes
    if isinstance(find, ClassId) and classes.exists(find.id):
        return classes.name(find.id)
    name = classes.today(classes.spelling(str(find).strip()))
    check_class(state.task, name, classes.names)
    return name


def check_writable(state: State, name: str) -> None:
    """A class must read back as itself from a sheet."""
    if tuple(state.task.classes_of(state.task.read(name))) != (name,):
        raise InputError(f"{name!r} cannot name a tag: | and ; stand between tags, and none for no tag.")


def check_room(state: State, fresh: Collection[str]) -> None:
    if fresh and (total := len(state.classes.existing) + len(fresh)) > LIMITS["classes"]:
        raise InputError(
            f"That would make {total:,} classes, and the limit is {LIMITS['classes']:,}. "
            "Check the label column; for quantities, start a project with `--task regression`."
        )


def lookalike_warnings(state: State, fresh: list[str]) -> list[str]:
    known, warnings = state.classes.names, []
    for name in fresh:
        if other := lookalike(name, known):
            warnings.append(f"The new class {name!r} looks like {other!r}. If they are one, merge them.")
        known.append(name)
    return warnings


def _check_is_one(state: State, name: str) -> None:
    """A new class that nobody declared must not look like several."""
    check_writable(state, name)
    marks = ["[;,]"] if state.task.exclusive else [r"[,/&+]|\band\b", " "]
    readings = ([part.strip() for part in re.split(mark, name)] for mark in marks)
    if "|" in name or any(len(parts) > 1 and all(map(state.classes.named, parts)) for parts in readings):
        remedy = MULTILABEL if state.task.exclusive else "Put | between tags."
        raise InputError(f"{name!r} looks like several classes. {remedy} {DECLARE}")


def _single(label: Any) -> Any:
    """A list or a record of one label is that label, also as the text of a cell. Several are refused."""
    value = _parsed(label) if isinstance(label, str) else label
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, str | bytes) or not isinstance(value, Collection):
        return label
    if len(value) == 1:
        return _single(next(iter(value)))
    raise InputError(f"{listed([label])} is a list where one class belongs. {MULTILABEL} {DECLARE}")


def _parsed(text: str) -> Any:
    """The list or record that JSON or Python wrote as this text; else the text."""
    if text.strip()[:1] in ("[", "{") and len(text) <= MAX_NAME:
        for parse in (json.loads, ast.literal_eval):
            try:
                return parse(text.strip())
            except (ValueError, SyntaxError, TypeError):
                continue
    return text
