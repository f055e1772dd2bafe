"""Class names as a source of hints: how near each node's text is to each class's name and description."""

from collections.abc import Mapping
from hashlib import blake2b
from itertools import pairwise
from typing import Any
from unicodedata import category

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.graph.kinds import SENTENCES
from whichnode.notices import notify
from whichnode.sources.hints.given import VERSION, Hints
from whichnode.sources.hints.reading import MOST_CLASSES, read_hints
from whichnode.tasks import Task

NAMES = "class names"
_EMPTY = {"yes", "no", "true", "false"}


def named(graph: Graph, task: Task, classes: Mapping[Any, str]) -> Hints | None:
    """`classes` maps each to its description. None if the nodes have no encoded text, or names no meaning."""
    if SENTENCES not in graph.kind.features or not graph.recipe or not 1 < len(classes) <= MOST_CLASSES:
        return None
    texts = [_text(name, description) for name, description in classes.items()]
    if not _have_meaning(texts):
        return None
    key = blake2b(repr([VERSION, task.exclusive, texts]).encode(), digest_size=12).hexdigest()

    def compute() -> dict[str, Array]:
        hints = read_hints(graph, task, NAMES, _nearness(graph, texts), range(len(texts)))
        return {"nodes": hints.nodes, "rows": hints.rows}

    latest: dict[str, Hints | None] = graph.cache.get(NAMES, dict)
    if (found := latest.get(own := repr([key, *classes]), ...)) is ...:
        try:
            found = Hints(NAMES, classes=[*classes], **graph.cache.recent("names", key, compute, needed=2))
        except InputError as error:
            notify(f"{str(error).rstrip('.')}. So the names of the classes give no hints.")
            found = None
        latest.clear()
        latest[own] = found
    return found


def _text(name: Any, description: str) -> str:
    words = " ".join(_words(name)) if isinstance(name, str) else ""
    return ": ".join(filter(None, [words, description]))


def _words(text: str) -> list[str]:
    """Also the parts of SmallShop and small_shop. An accent or a vowel sign stays with its letter."""
    letters = (
        " " * (before.islower() and each.isupper()) + each if category(each)[0] in "LM" else " "
        for before, each in pairwise(f" {text}")
    )
    return "".join(letters).split()


def _have_meaning(texts: list[str]) -> bool:
    """Unlike "class 1" and "class 2", "A" and "B", or "yes" and "no"."""
    words = [{*_words(text.casefold())} - _EMPTY for text in texts]
    shared = set.intersection(*words)
    telling = [any(len(word.encode()) > 1 for word in each - shared) for each in words]
    return 2 * sum(telling) > len(texts)


def _nearness(graph: Graph, texts: list[str]) -> Array:
    """Cosines, but for a constant in each column; NaN for a node without text."""
    from whichnode.io.building.recipe import Recipe

    recipe = Recipe.of(graph)
    sentences = recipe and recipe.featurisers[graph.kind.name].sentences
    assert sentences
    rows = graph.kind.features[SENTENCES].matrix
    cosines = rows @ sentences.probes(texts)
    return np.where(rows.any(axis=1, keepdims=True), cosines, np.nan)
