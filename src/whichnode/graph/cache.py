"""Label-independent results, computed once for a graph and shared by all its learners."""

import json
import os
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from whichnode.arrays import Array

T = TypeVar("T")


class Cache:
    """A keyed store in memory. With a folder, `arrays` results also outlive the process."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._held: dict[str, Any] = {}
        self._locks: dict[str, threading.Lock] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Cache, (self.folder,)  # a worker process builds its own

    def get(self, key: str, compute: Callable[[], T]) -> T:
        if key not in self._held:
            with self._locks.setdefault(key, threading.Lock()):
                if key not in self._held:
                    self._held[key] = compute()
        return cast(T, self._held[key])

    def arrays(self, key: str, compute: Callable[[], dict[str, Array]]) -> dict[str, Array]:
        """Named arrays, mapped from the folder if they are there and whole. The key names their files."""
        return self.get(key, lambda: self._read(key) or self._write(key, compute()))

    def _read(self, key: str) -> dict[str, Array] | None:
        if self.folder is None:
            return None
        try:
            seals = json.loads((self.folder / f"{key}.json").read_bytes())
            files = {name: self.folder / f"{key}.{name}.npy" for name in seals}
            # Only a file that was touched since it was sealed, by a copy or by damage, is read through.
            if any(_stamp(file) != seals[name]["stamp"] for name, file in files.items()):
                if any(_checksum(file) != seals[name]["crc32"] for name, file in files.items()):
                    return None
                with suppress(OSError):
                    _seal(self.folder / f"{key}.json", files)
            return {name: np.asarray(np.load(file, mmap_mode="r")) for name, file in files.items()}
        except (OSError, ValueError, KeyError, TypeError, EOFError):
            return None

    def _write(self, key: str, arrays: dict[str, Array]) -> dict[str, Array]:
        if self.folder is None:
            return arrays
        files = {name: self.folder / f"{key}.{name}.npy" for name in arrays}
        draft = self.folder / f"{key}.{os.getpid()}.draft.npy"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            for name, file in files.items():
                np.save(draft, arrays[name], allow_pickle=False)
                draft.replace(file)
            _seal(self.folder / f"{key}.json", files)
        except OSError:  # a full or read-only disk costs only the time to compute again
            with suppress(OSError):
                draft.unlink()
        return arrays


def _stamp(file: Path) -> list[int]:
    status = file.stat()
    return [status.st_size, status.st_mtime_ns]


def _checksum(file: Path) -> int:
    crc = 0
    with file.open("rb") as stream:
        while chunk := stream.read(1 << 24):
            crc = zlib.crc32(chunk, crc)
    return crc


def _seal(manifest: Path, files: dict[str, Path]) -> None:
    seals = {name: {"stamp": _stamp(file), "crc32": _checksum(file)} for name, file in files.items()}
    draft = manifest.with_suffix(f".{os.getpid()}.draft")
    draft.write_text(json.dumps(seals))
    draft.replace(manifest)
