"""Writing a file never destroys answers that were typed into it and not yet told."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from whichnode.errors import InputError
from whichnode.graph.checksums import checksum
from whichnode.io import sheets
from whichnode.io.files import Location
from whichnode.io.labels import labelling
from whichnode.project.folder import CACHE, GRAPHS, HINTS, REPLIES, WRITTEN
from whichnode.project.ledger import Ledger
from whichnode.project.spelling import Speller
from whichnode.project.state import State


@contextmanager
def room_for(ledger: Ledger, location: Location | None) -> Iterator[list[str]]:
    """Move the file out of the way if it may hold untold answers, and give a notice of that."""
    if location is None or location == "-":
        yield []
        return
    sheets.check_format(location)
    path = Path(location).expanduser()
    if any(
        path.resolve().is_relative_to((ledger.folder / part).resolve())
        for part in (GRAPHS, HINTS, REPLIES, CACHE)
    ):
        raise InputError(f"{path} is among the project's own files. Choose another place.")
    notices = []
    if path.is_file() and path.stat().st_size and not _is_known(ledger, path) and _has_untold(ledger, path):
        names = (path.with_name(f"{path.stem}.untold-{number}{path.suffix}") for number in count(1))
        kept = next(name for name in names if not name.exists())
        with sheets.writing(path):
            path.rename(kept)
        notices.append(f"{path} may have held answers that were never told, so it was kept as {kept}.")
    yield notices
    remember(ledger, path)


def remember(ledger: Ledger, path: Path) -> None:
    """Note a file as it was written or told. Only so can predictions be told from answers."""
    with suppress(OSError):
        if path.is_file():
            _memo(ledger, path).parent.mkdir(parents=True, exist_ok=True)
            _memo(ledger, path).write_bytes(b"%d" % checksum(path))


def _is_known(ledger: Ledger, path: Path) -> bool:
    memo = _memo(ledger, path)
    return memo.is_file() and memo.read_bytes() == b"%d" % checksum(path)


def _memo(ledger: Ledger, path: Path) -> Path:
    return ledger.folder / CACHE / WRITTEN / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]


def _has_untold(ledger: Ledger, path: Path) -> bool:
    from whichnode.io.answers import read_answers

    with ledger.reading() as state:
        try:
            rows = read_answers(path, **labelling(state.task, state.classes.names))
            spell = Speller(state)
            # In a sheet that someone changed, an empty label may have its answer in a column of their own.
            return bool(rows.open) or not all(
                _was_told(state, row.node, None if row.skipped else spell(row.label)) for row in rows
            )
        except InputError:
            return True  # a sheet with one bad row may hold many good ones


def _was_told(state: State, node: str, label: str | None) -> bool:
    """Whether it is a standing answer or skip. An older one, typed again, is news."""
    if label is None:
        return node in state.skips
    return state.meaning(label) in map(state.label, state.votes.get(node, {}).values())
