"""Hints as people give them: labels, ranked lists, probabilities or an array, for some nodes or all."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import scipy

from whichnode.arrays import Array, dense, softmax
from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.graph.ids import plain
from whichnode.sources.hints.given import Hints
from whichnode.tasks import Task
from whichnode.tasks.classification import is_class

MOST_CLASSES = 1_000
NEXT_BEST = 0.25  # each class in a ranked list is so much as likely as the one before it
CONTRAST = 1.5  # the log-odds that one standard deviation of a score is worth


def read_hints(graph: Graph, task: Task, name: Any, guesses: Any, classes: Iterable[Any]) -> Hints:
    """All of them or, after a mistake, an InputError. `classes` names the columns of an array."""
    if isinstance(guesses, Hints):  # a project's, which were read when they came
        return guesses
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"Name the source with some text, such as 'rules', not {name!r}.")
    if hasattr(guesses, "columns") and hasattr(guesses, "index"):
        nodes, found = graph.ids.positions(guesses.index), _of_table(task, guesses, list(guesses.columns))
    elif hasattr(guesses, "items") and not hasattr(guesses, "tocsr"):
        given = dict(guesses.items())
        nodes, found = graph.ids.positions(given), _of_values(task, given)
    else:
        nodes, found = np.arange(graph.n_nodes), _of_array(graph, task, guesses, classes)
    rows, named = found
    known = np.flatnonzero(~np.isnan(rows).any(axis=1))
    kept = known[np.unique(nodes[known], return_index=True)[1]]
    return Hints(name, nodes[kept], rows[kept].astype(np.float32 if named else float), named)


def _of_array(graph: Graph, task: Task, guesses: Any, classes: Iterable[Any]) -> tuple[Array, list[Any]]:
    array = dense(guesses) if hasattr(guesses, "shape") else np.empty(())
    if array.ndim not in (1, 2) or len(array) != graph.n_nodes:
        raise InputError(
            "Give the hints as a mapping from id to guess, such as {node: 'shop'}, or as an array with one "
            f"row for each of the {graph.n_nodes:,} nodes."
        )
    if array.ndim == 1:
        return _of_values(task, dict(zip(graph.ids, array, strict=True)))
    return _of_table(task, array, list(classes))


def _of_table(task: Task, table: Any, classes: list[Any]) -> tuple[Array, list[Any]]:
    """One column a class. Numbers that are no probabilities are scores, which count by how they vary."""
    try:
        rows = np.array(table, float)
    except (TypeError, ValueError):
        raise InputError("A table of hints must hold numbers. Give labels as {id: label}.") from None
    if np.isinf(rows).any():
        raise InputError("A table of hints must hold finite numbers, or NaN for a node without a guess.")
    if not task.has_classes:
        if rows.shape[1] != 1:
            raise InputError(f"In {task.name} a hint is one number, and these have {rows.shape[1]}.")
        return _of_values(task, dict(enumerate(rows[:, 0].tolist())))
    classes = list(map(plain, classes))
    if (
        not 0 < rows.shape[1] == len(classes)
        or not all(map(is_class, classes))
        or len({*classes}) < len(classes)
    ):
        raise InputError(
            f"Name the hints' {rows.shape[1]} columns with as many different classes: classes=[...]."
        )
    _check_count(classes)
    exclusive = task.exclusive and len(classes) > 1
    if exclusive:
        rows[~rows.any(axis=1)] = np.nan
    known = rows[~np.isnan(rows).any(axis=1)]
    if ((known >= 0) & (known <= 1)).all() and (
        not exclusive or np.allclose(known.sum(axis=1), 1, atol=0.02)
    ):
        return rows, classes
    scores = CONTRAST * (rows - known.mean(axis=0)) / (known.std(axis=0) + 1e-12)
    return softmax(scores) if exclusive else scipy.special.expit(scores - CONTRAST), classes


def _of_values(task: Task, given: Mapping[Any, Any]) -> tuple[Array, list[Any]]:
    read = []
    for node, guess in given.items():
        try:
            read.append(_value(task, guess.tolist() if hasattr(guess, "tolist") else guess))
        except InputError as error:
            raise InputError(f"The hint for {node!r} {error}") from None
    classes = list(dict.fromkeys(name for chances in read for name in chances or ()))
    _check_count(classes)
    column = {name: at for at, name in enumerate(classes)}
    rows = np.zeros((len(read), max(len(classes), 1)), np.float32 if task.has_classes else float)
    for row, chances in zip(rows, read, strict=True):
        if chances is None or not classes:
            row[:] = np.nan
            continue
        row[[column[name] for name in chances]] = list(chances.values())
        if task.exclusive and len(classes) > 1 and (rest := 1 - sum(chances.values())) > 1e-6:
            row += rest * (row == 0) / max(np.sum(row == 0), 1)  # it belongs to the classes that go unnamed
            row /= row.sum()
    return rows, classes if task.has_classes else []


def _value(task: Task, guess: Any) -> dict[Any, float] | None:
    """{class: chance}, or {None: amount}; None where the source has no guess."""
    several = isinstance(guess, list | tuple | set | frozenset)
    if not several and not isinstance(guess, Mapping) and not is_class(guess):
        return None
    if not task.has_classes:
        return {None: float(task.checked(guess))}
    exclusive = task.exclusive
    if isinstance(guess, Mapping):
        chances = _checked(guess, exclusive)
    else:
        names = _names(list(guess if several else task.classes_of(task.read(guess))))
        ranked = exclusive and isinstance(guess, Sequence)
        chances = {name: NEXT_BEST**rank if ranked else 1.0 for rank, name in enumerate(names)}
    total = max(sum(chances.values()), 1) if exclusive else 1
    return {name: chance / total for name, chance in chances.items()} if chances or not exclusive else None


def _checked(chances: Mapping[Any, Any], exclusive: bool) -> dict[Any, float]:
    for name, chance in chances.items():
        if not isinstance(plain(chance), Real) or not 0 <= chance <= (1e300 if exclusive else 1):
            raise InputError(f"gives {name!r} the probability {chance!r}. It must be a number from 0 to 1.")
        if not is_class(plain(name)):
            raise InputError(f"names {name!r}, which is no class.")
    return {plain(name): float(chance) for name, chance in chances.items()}


def _names(values: list[Any]) -> list[Any]:
    """Without gaps, which a table of first, second and third guesses has, and without repeats."""
    if nested := [value for value in values if isinstance(value, list | tuple | set | Mapping)]:
        raise InputError(f"holds {nested[0]!r}. Give a class, a list of classes or {{class: probability}}.")
    return list(dict.fromkeys(filter(is_class, map(plain, values))))


def _check_count(classes: list[Any]) -> None:
    if len(classes) > MOST_CLASSES:
        raise InputError(f"The hints name {len(classes):,} classes, and at most {MOST_CLASSES:,} are taken.")
