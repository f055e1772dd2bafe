"""The log: one SQLite table of events, which is only ever added to."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from whichnode.errors import InputError

FORMAT = 1
APPLICATION_ID = 0x57484E44  # "WHND"
PATIENCE_SECONDS = 60

SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE events (
    kind TEXT NOT NULL, who TEXT NOT NULL, node TEXT, label TEXT, reason TEXT, predicted TEXT,
    confidence REAL, expires REAL, target INTEGER, detail TEXT,
    id INTEGER PRIMARY KEY, change INTEGER NOT NULL, at TEXT NOT NULL
);
CREATE TRIGGER never_changed BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER never_deleted BEFORE DELETE ON events BEGIN SELECT RAISE(ABORT, 'append-only'); END;
COMMIT;
"""


class StorageError(InputError):
    """The project could not be read or written. It is as it was before."""


class Event(NamedTuple):
    """One row of the log; docs/project.md lists the kinds and the fields that each uses.

    Attributes:
        reason: Why the node was asked: "strategy", "audit", "imported" or "volunteered".
        predicted: The model's guess before the answer, with its `confidence` (its spread, in regression).
        expires: When a reservation ends, in seconds since 1970.
        target: The id of the event that this one undoes.
        change: Events that were saved together share this number.
    """

    kind: str
    who: str
    node: str | None = None
    label: str | None = None
    reason: str | None = None
    predicted: str | None = None
    confidence: float | None = None
    expires: float | None = None
    target: int | None = None
    detail: str | None = None
    id: int = 0
    change: int = 0
    at: str = ""

    @property
    def details(self) -> dict[str, Any]:
        return dict(json.loads(self.detail or "{}"))


@contextmanager
def storing(folder: Path) -> Iterator[None]:
    """Turn a failure of the disk into a message."""
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        cause = getattr(error, "strerror", None) or error
        remedy = (
            "Try again when the other program has let go of it."
            if "locked" in str(cause)
            else "Check that the disk has room and that the folder may be written to, then try again."
        )
        raise StorageError(f"Could not save to {folder}: {cause}. Nothing was changed. {remedy}") from error
    except sqlite3.DatabaseError as error:
        raise StorageError(f"The log in {folder} is damaged ({error}). Restore it from a copy.") from error


class Log:
    """Not safe for threads by itself: `Ledger` holds the lock."""

    def __init__(self, file: Path, *, create: bool = False) -> None:
        self._folder = file.parent
        with storing(self._folder):
            address = f"{file.resolve().as_uri()}?mode={'rwc' if create else 'rw'}"
            self._db = sqlite3.connect(
                address, PATIENCE_SECONDS, isolation_level=None, check_same_thread=False, uri=True
            )
            # A rollback journal, unlike WAL, leaves one file at rest, and reads on a full or read-only disk.
            self._db.executescript("PRAGMA synchronous = EXTRA; PRAGMA trusted_schema = OFF;")
            if create:
                self._db.executescript(SCHEMA)
            (owner,), (format,) = (
                self._db.execute(f"PRAGMA {name}").fetchone() for name in ("application_id", "user_version")
            )
        if format > FORMAT:
            raise InputError(
                f"{self._folder} has project format {format}, and this whichnode reads up to format "
                f"{FORMAT}. Upgrade whichnode to open it."
            )
        if owner != APPLICATION_ID:
            raise StorageError(f"{file} is damaged, or is no whichnode log. Restore it from a copy.")

    def after(self, id: int) -> list[Event]:
        with storing(self._folder):
            query = f"SELECT {', '.join(Event._fields)} FROM events WHERE id > ? ORDER BY id"
            return list(map(Event._make, self._db.execute(query, (id,))))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Hold the write lock. What is appended is on the disk when this ends, or none of it is."""
        with storing(self._folder):
            self._db.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._db.execute("COMMIT")
            finally:
                self._db.rollback()

    def append(self, events: Iterable[Event]) -> None:
        last = self._db.execute("SELECT change FROM events ORDER BY id DESC LIMIT 1").fetchone()
        stamp = (None, last[0] + 1 if last else 1, datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))
        self._db.executemany(
            f"INSERT INTO events ({', '.join(Event._fields)}) VALUES ({', '.join('?' * len(Event._fields))})",
            (event[: -len(stamp)] + stamp for event in events),
        )

    def close(self) -> None:
        self._db.close()
