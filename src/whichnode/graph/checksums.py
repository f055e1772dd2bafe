"""Noticing damage to stored arrays, without reading large ones through on every use."""

import time
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from whichnode.arrays import Array

SMALL_BYTES = 1 << 20
TRUST_SECONDS = 7 * 24 * 3600  # a failing disk changes a file without touching its times


def checksum(file: Path) -> int:
    crc = 0
    with file.open("rb") as stream:
        while chunk := stream.read(1 << 22):
            crc = zlib.crc32(chunk, crc)
    return crc


def sealed(file: Path, notes: Path | None) -> int:
    """The checksum of a file that was just written. `notes` is a folder that remembers what was checked."""
    crc = checksum(file)
    _note(file, crc, notes)
    return crc


def verify(file: Path, expected: int, notes: Path | None) -> None:
    """Raise ValueError if the file has changed. A large one is read only if it was touched, and weekly."""
    if notes and (note := notes / f"{file.name}.checked").is_file():
        recent = time.time() - note.stat().st_mtime < TRUST_SECONDS
        if recent and note.read_bytes() == _stamp(file, expected):
            return
    if checksum(file) != expected:
        raise ValueError(f"{file.name} does not match its checksum")
    _note(file, expected, notes)


def load(file: Path) -> Array:
    """A large array is mapped. A small one is read, since Windows cannot move or delete a mapped file."""
    array = np.asarray(np.load(file, mmap_mode="r" if file.stat().st_size > SMALL_BYTES else None))
    array.flags.writeable = False
    return array


def _note(file: Path, crc: int, notes: Path | None) -> None:
    with suppress(OSError):  # a full or read-only disk costs only the time to check again
        if notes and file.stat().st_size > SMALL_BYTES:
            notes.mkdir(parents=True, exist_ok=True)
            (notes / f"{file.name}.checked").write_bytes(_stamp(file, crc))


def _stamp(file: Path, crc: int) -> bytes:
    status = file.stat()
    return f"{crc} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode()
