"""A language model's replies, each on the disk as soon as it comes, so that none is paid for twice."""

import hashlib
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from whichnode.errors import InputError
from whichnode.project.folder import REPLIES
from whichnode.project.log import StorageError

Entry = tuple[str | None, int]  # a label as the log would write it after that event, or None for no guess


class Journal:
    """One run at a time holds a source's journal. The lock ends with its process."""

    def __init__(self, folder: Path, source: str, model: str) -> None:
        self._file = (
            folder / REPLIES / f"{hashlib.sha256(ascii([source, model]).encode()).hexdigest()[:16]}.sqlite"
        )
        self._lock = threading.Lock()
        self.entries: dict[str, Entry] = {}

    @contextmanager
    def opened(self, *, create: bool) -> Iterator[None]:
        if create:
            self._file.parent.mkdir(exist_ok=True)
        file = self._file if create or self._file.exists() else ":memory:"
        try:
            with closing(
                sqlite3.connect(file, timeout=0, isolation_level=None, check_same_thread=False)
            ) as db:
                db.executescript(
                    "PRAGMA trusted_schema = OFF; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"
                    "CREATE TABLE IF NOT EXISTS replies (node TEXT PRIMARY KEY, label TEXT, event INTEGER);"
                    "COMMIT"
                )
                rows = db.execute("SELECT node, label, event FROM replies ORDER BY rowid")
                self._db, self.entries = db, {node: (label, event) for node, label, event in rows}
                yield
        except sqlite3.Error as error:
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise InputError("Another run is asking this model for this source. Wait for it.") from error
            raise StorageError(
                f"Could not use the replies in {self._file}: {error}. Check that the disk has room. "
                "If the file is damaged, delete it, and those calls are made again."
            ) from error

    def add(self, node: str, entry: Entry) -> None:
        with self._lock:
            self._db.execute("INSERT INTO replies VALUES (?, ?, ?)", (node, *entry))
            self.entries[node] = entry
