"""Opening a log of any format. Format 1 had no checksums, and kept each class as it was typed."""

import json
import zlib
from pathlib import Path

import numpy as np

from whichnode.graph.storage import StoredGraph
from whichnode.project import folder as files
from whichnode.project.log import FORMAT, Event, Log, StorageError
from whichnode.project.state import State


def open_log(file: Path) -> Log:
    def upgraded(events: list[Event]) -> list[Event]:
        return _from_format_1(events, file.parent)

    log = Log(file)
    if log.format < FORMAT:
        try:
            log.rewrite(upgraded)
        except StorageError:  # a full or read-only disk
            with log.in_memory():
                log.rewrite(upgraded)
    return log


def _from_format_1(events: list[Event], folder: Path) -> list[Event]:
    state = State()
    for event in events:
        if event.kind in ("init", "update"):
            added: dict[str, object] = {"checksums": _checksums(folder, event.details["graph"])}
            if event.kind == "init":  # browsers may hold unsent answers under format 1's identity
                added["identity"] = f"{zlib.crc32(repr(event).replace(', action=None', '').encode()):08x}"
            event = event._replace(detail=json.dumps(event.details | added))
        elif event.kind == "add":
            event = event._replace(label=state.classes.named(str(event.label)) or event.label)
        elif event.kind in ("answer", "correct") and not state.regression:
            event = event._replace(label=state.classes.spelling(str(event.label)))
        state.extend([event])
    return state.events


def _checksums(folder: Path, version: str) -> dict[str, int]:
    """Of the graph's files as they are; none if it is gone, or damaged in a way that shows without them."""
    try:
        graph = StoredGraph(*files.places(folder, version))
        for matrix in (graph.adjacency, graph.features):
            if matrix is not None and not isinstance(matrix, np.ndarray):
                matrix.copy().check_format(full_check=True)
    except (OSError, ValueError, KeyError, EOFError, SyntaxError):
        return {}
    return graph.checksums
