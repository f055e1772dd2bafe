"""Hints on the disk. They hang on ids and on the classes' identities, and outlast updates and renamings."""

import os
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.graph import Graph, checksums
from whichnode.graph.texts import Texts
from whichnode.project.folder import CACHE, HINTS, sync
from whichnode.project.log import Event, StorageError
from whichnode.project.state import State
from whichnode.sources.hints import Hints

PARTS = ("ids.utf8", "ids.offsets", "rows")


def store(folder: Path, state: State, ids: Texts, hints: Hints) -> dict[str, Any]:
    """The `detail` of their event. The caller holds the log's lock, so folders it doesn't name are litter."""
    named = {event.details.get("hints") for event in state.hint_events}
    for home in folder.glob(f"{HINTS}/*"):
        if home.name not in named:
            shutil.rmtree(home, ignore_errors=True)
    home = folder / HINTS / os.urandom(6).hex()
    home.mkdir(parents=True)
    for part, array in zip(PARTS, (ids.utf8, ids.offsets, hints.rows), strict=True):
        np.save(home / f"{part}.npy", array, allow_pickle=False)
    sync(*home.iterdir(), home, home.parent, folder)
    sums = {part: checksums.checksum(home / f"{part}.npy") for part in PARTS}
    return {"hints": home.name, "nodes": len(ids), "classes": hints.classes, "checksums": sums}


def load(folder: Path, graph: Graph, state: State, event: Event) -> Hints:
    """One source's hints for the nodes of this graph, under today's class names."""
    version, classes = event.details["hints"], event.details["classes"]
    names = [state.classes.today(name, event.id) for name in classes]

    def make() -> Hints:
        utf8, offsets, rows = verified(folder, event)
        at = graph.cache.arrays(f"hinted-{version}", lambda: _placed(graph, Texts(utf8, offsets)))
        rows = rows if np.array_equal(at["rows"], np.arange(len(rows))) else rows[at["rows"]]
        return renamed(Hints(str(event.label), at["nodes"], rows, classes), names)

    return graph.cache.get(f"hints {version} {names}", make)


def renamed(hints: Hints, names: list[str]) -> Hints:
    """Classes that get the same name are joined."""
    classes, rows = list(dict.fromkeys(names)), hints.rows
    if len(classes) < len(names):
        rows = (rows @ (np.array(names)[:, None] == np.array(classes))).clip(max=1)
    return Hints(hints.name, hints.nodes, rows, classes)


def verified(folder: Path, event: Event) -> list[Array]:
    version, sums = event.details["hints"], event.details["checksums"]
    files = {part: folder / HINTS / version / f"{part}.npy" for part in PARTS}
    try:
        if not version.isalnum():
            raise ValueError("the log names no folder")
        for part, file in files.items():
            checksums.verify(file, sums[part], folder / CACHE / HINTS / version)
        return [*map(checksums.load, files.values())]
    except (OSError, ValueError) as error:
        raise StorageError(
            f"The hints from {event.label!r} are damaged ({error}). The answers are safe: give that source "
            "again with `whichnode hint`, or take it away with --remove."
        ) from error


def _placed(graph: Graph, ids: Texts) -> dict[str, Array]:
    """The positions of the ids that the graph has, in order, and the row of each."""
    found = np.fromiter((-1 if at is None else at for at in map(graph.ids.find, ids)), np.int64, len(ids))
    rows = np.argsort(found)[np.sum(found < 0) :]
    return {"nodes": found[rows], "rows": rows}
