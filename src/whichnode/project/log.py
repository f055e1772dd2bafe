"""The log: one SQLite table of events, which is only ever added to, with a checksum on every row."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from whichnode.errors import InputError

FORMAT = 2
APPLICATION_ID = 0x57484E44  # "WHND"
PATIENCE_SECONDS = 60
UNSEALED = -1  # a row's checksum, until the end of the statement that follows its insertion

SCHEMA = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
    """CREATE TABLE events (
    kind TEXT NOT NULL, who TEXT NOT NULL, node TEXT, label TEXT, reason TEXT, predicted TEXT,
    confidence REAL, expires REAL, target INTEGER, detail TEXT, action TEXT,
    id INTEGER PRIMARY KEY, change INTEGER NOT NULL, at TEXT NOT NULL, checksum INTEGER NOT NULL
)""",
    f"""CREATE TRIGGER never_changed BEFORE UPDATE ON events WHEN OLD.checksum != {UNSEALED}
BEGIN SELECT RAISE(ABORT, 'append-only'); END""",
    "CREATE TRIGGER never_deleted BEFORE DELETE ON events BEGIN SELECT RAISE(ABORT, 'append-only'); END",
    "CREATE TABLE size AS SELECT 0 AS events",  # shows the loss of the last rows, which no checksum can
)
# A rollback journal, unlike WAL, leaves one file at rest, and reads on a full or read-only disk.
# On macOS only fullfsync reaches the disk.
_WRITING = "PRAGMA trusted_schema = OFF; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON"
_RESCUING = (
    "PRAGMA trusted_schema = OFF; PRAGMA writable_schema = ON; PRAGMA query_only = ON"  # past a bad trigger
)
_DISK_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")


class StorageError(InputError):
    """The project could not be read or written. It is as it was before."""


class Event(NamedTuple):
    """One row of the log; docs/project.md lists the kinds and the fields that each uses.

    Attributes:
        label: A number, or a class under the name that it had at the time. In a question, the one sought.
        reason: Why the node was asked: "strategy", "find", "audit", "imported" or "volunteered".
        predicted: The model's guess before the answer, with its `confidence` (its spread, in regression).
        expires: When a reservation ends, in seconds since 1970.
        target: The id of the event that this one undoes.
        action: The id that a page or a program gave to its request.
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
    action: str | None = None
    id: int = 0
    change: int = 0
    at: str = ""

    @property
    def details(self) -> dict[str, Any]:
        return dict(json.loads(self.detail or "{}"))


_COLUMNS = ", ".join(Event._fields)


@contextmanager
def storing(folder: Path) -> Iterator[None]:
    """Turn a failure of the disk into a message."""
    try:
        yield
    except (OSError, sqlite3.DatabaseError) as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            remedy = "Try again when the other program has let go of it."
        elif isinstance(error, OSError) or code.startswith(_DISK_FAULTS):
            remedy = "Check that the disk has room and that the folder may be written to, then try again."
        else:
            raise _damaged(folder, error) from error
        cause = getattr(error, "strerror", None) or error
        raise StorageError(f"Could not save to {folder}: {cause}. Nothing was changed. {remedy}") from error


class Log:
    """Not safe for threads by itself: `Ledger` holds the lock."""

    def __init__(self, file: Path, *, damaged: bool = False) -> None:
        self._file, self._folder = file, file.parent
        with self._checked():
            self._db = _connect(file)
            if damaged:  # the checksum judges bad bytes
                self._db.text_factory = lambda data: data.decode(errors="surrogateescape")
            self._db.executescript(_RESCUING if damaged else _WRITING)

    def start(self) -> None:
        """Make the tables of a new log."""
        with self.transaction():
            self._create()

    @property
    def format(self) -> int:
        with self._checked():
            (owner,), (format,) = (
                self._db.execute(f"PRAGMA {name}").fetchone() for name in ("application_id", "user_version")
            )
        if owner != APPLICATION_ID or format < 1:
            raise _damaged(self._folder, "it is no whichnode log")
        if format > FORMAT:
            raise InputError(
                f"{self._folder} has project format {format}, and this whichnode reads up to format "
                f"{FORMAT}. Upgrade whichnode to open it."
            )
        return int(format)

    def after(self, id: int) -> list[Event]:
        """The events that follow this one. Any that is changed or missing is an error."""
        with self._checked():
            sizes = self._db.execute("SELECT events, (SELECT max(id) FROM events) FROM size").fetchall()
            if len(sizes) != 1 or sizes[0][0] != (sizes[0][1] or 0) or sizes[0][0] < id:
                raise _damaged(self._folder, "its last events are missing")
            size = sizes[0][0]
            events = self._whole(id, size) if size > id else []
        if [event.id for event in events] != list(range(id + 1, size + 1)):
            lost = min(set(range(id + 1, size + 1)).difference(event.id for event in events), default=id + 1)
            raise _damaged(self._folder, f"event {lost:,} does not match its checksum")
        return events

    def rescued(self) -> list[Event]:
        """All events of a damaged log. One that is not whole has the kind "lost", and its node if that shows.

        Rows are read one by one, since a damaged page ends any scan that meets it.
        """
        try:
            size = max(self._rows("SELECT events FROM size") + self._rows("SELECT max(id) FROM events"))[0]
            size = min(size, self._file.stat().st_size // 20)  # no row is smaller
        except (sqlite3.Error, TypeError, ValueError) as error:
            raise StorageError(f"Nothing in {self._file} can be read. Restore it from a copy.") from error
        return [self._rescued(id) for id in range(1, size + 1)]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Hold the write lock. What is appended is on the disk when this ends, or none of it is."""
        with self._checked():
            self._db.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._db.execute("COMMIT")
            finally:
                self._db.rollback()

    def append(self, events: Iterable[Event], last: Event | None) -> None:
        """Save the events as the change that follows the `last` event."""
        start, change = (last.id + 1, last.change + 1) if last else (1, 1)
        at = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        self._insert([(*event[:-3], id, change, at) for id, event in enumerate(events, start)])

    def rewrite(self, upgraded: Callable[[list[Event]], list[Event]]) -> None:
        """Bring a log of an older format to today's, in one step."""
        with self.transaction():
            if self.format < FORMAT:  # another process may have been first
                rows = self._db.execute("SELECT * FROM events ORDER BY id")
                names = [column[0] for column in rows.description]
                if not set(names) <= set(Event._fields):
                    raise _damaged(self._folder, "its columns are not those of its format")
                events = upgraded([Event(**dict(zip(names, row, strict=True))) for row in rows])
                self._db.execute("DROP TABLE events")
                self._create()
                self._insert(events)

    @contextmanager
    def in_memory(self) -> Iterator[None]:
        """Work on a private copy, which is read-only afterwards."""
        with self._checked():
            stored, self._db = self._db, _connect(":memory:")
            stored.backup(self._db)
            stored.close()
        yield
        self._db.execute("PRAGMA query_only = ON")

    def close(self) -> None:
        self._db.close()

    def _create(self) -> None:
        for statement in SCHEMA:
            self._db.execute(statement)

    def _insert(self, rows: list[Any]) -> None:
        if rows:
            places, first, last = "?, " * len(Event._fields), rows[0][-3], rows[-1][-3]
            self._db.executemany(
                f"INSERT INTO events ({_COLUMNS}, checksum) VALUES ({places}{UNSEALED})", rows
            )
            # Summed from the stored values, which are what a reader gets: SQLite turns 1 into 1.0.
            self._db.execute(f"UPDATE events SET checksum = checksum({_COLUMNS}) WHERE id >= ?", (first,))
            self._db.execute("UPDATE size SET events = ?", (last,))

    def _rescued(self, id: int) -> Event:
        (*values, sum), *_ = self._rows(f"SELECT * FROM events WHERE id = {id}") or [(None,) * 4]
        if _checksum(*values) == sum and (event := Event._make(values)).id == id:
            return event
        node = values[2] if isinstance(values[2], str) and values[2].isprintable() else None
        return Event("lost", "", node, id=id)

    def _rows(self, query: str) -> list[Any]:
        """None, if they cannot be read."""
        try:
            return self._db.execute(query).fetchall()
        except (sqlite3.DatabaseError, UnicodeDecodeError):
            return []

    def _whole(self, after: int, last: int) -> list[Event]:
        query = f"SELECT {_COLUMNS}, checksum FROM events WHERE id > ? AND id <= ? ORDER BY id"
        rows = self._db.execute(query, (after, last))
        return [Event._make(values) for row in rows if _checksum(*(values := row[:-1])) == row[-1]]

    @contextmanager
    def _checked(self) -> Iterator[None]:
        try:
            with storing(self._folder):
                yield
        except UnicodeDecodeError as error:  # SQLite's own message quotes the damaged bytes
            raise _damaged(self._folder, "its tables cannot be read") from error


def _connect(file: Path | str) -> sqlite3.Connection:
    """By path, since SQLite refuses the URI of a Windows network share."""
    db = sqlite3.connect(file, timeout=PATIENCE_SECONDS, isolation_level=None, check_same_thread=False)
    db.create_function("checksum", -1, _checksum)
    return db


def _checksum(*values: Any) -> int:
    return zlib.crc32(ascii(values).encode())


def _damaged(folder: Path, cause: object) -> StorageError:
    return StorageError(
        f"The log in {folder} is damaged ({cause}). Restore it from a copy, or save the answers that are "
        "whole with `whichnode export --rescue`."
    )
