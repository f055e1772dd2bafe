"""Results that are computed once for a graph, and shared by all its learners."""

import json
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from whichnode.arrays import Array, Sparse, csr_of, csr_parts
from whichnode.graph import checksums, mapped

T = TypeVar("T")

MOST, ROOM = 24, 2**28  # `recent` results of one kind are kept up to this number, and these bytes


class Cache:
    """A keyed store in memory. With a folder, `arrays` results also outlive the process.

    `owner` is a fingerprint of the graph. Files that were written for another graph are not used.
    """

    def __init__(self, folder: Path | None = None, owner: str = "") -> None:
        self.folder, self._owner = folder, owner
        self._held: dict[str, Any] = {}
        self._locks: dict[str, threading.Lock] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Cache, (self.folder, self._owner)  # a worker process builds its own

    def get(self, key: str, compute: Callable[[], T]) -> T:
        if key not in self._held:
            with self._locks.setdefault(key, threading.Lock()):
                if key not in self._held:
                    self._held[key] = compute()
        return cast(T, self._held[key])

    def arrays(self, key: str, compute: Callable[[], dict[str, Array]]) -> dict[str, Array]:
        """Named arrays, from the folder if they are there and whole. The key names their files."""
        if (folder := self.folder) is None:
            return self.get(key, compute)
        return self.get(key, lambda: self._read(folder, key) or self._write(folder, key, compute()))

    def sparse(self, key: str, compute: Callable[[], Sparse]) -> Sparse:
        """As `arrays`, for a CSR matrix."""
        return self.get(f"{key} matrix", lambda: csr_of(self.arrays(key, lambda: csr_parts(compute()))))

    def recent(
        self, kind: str, key: str, compute: Callable[[], dict[str, Array]], needed: int
    ) -> dict[str, Array]:
        """As `arrays`, for results that follow the answers. The `needed` most recently used always stay."""
        held: dict[str, dict[str, Array]] = self.get(kind, dict)
        with self._locks.setdefault(f"recent {kind}", threading.Lock()):
            held[key] = held.pop(key) if key in held else self._recall(kind, key, compute, needed)
            sizes = {name: sum(array.nbytes for array in each.values()) for name, each in held.items()}
            for old in _surplus(sizes, needed):
                del held[old]
            return held[key]

    def _recall(
        self, kind: str, key: str, compute: Callable[[], dict[str, Array]], needed: int
    ) -> dict[str, Array]:
        if self.folder is None:
            return compute()
        folder = self.folder / kind
        if arrays := self._read(folder, key):
            with suppress(OSError):
                (folder / f"{key}.json").touch()
            return arrays
        arrays = self._write(folder, key, compute())
        with suppress(OSError):  # another process may be at the same files, and a later write tidies up
            _trim(folder, needed)
        return arrays

    def _read(self, folder: Path, key: str) -> dict[str, Array] | None:
        try:
            manifest = json.loads((folder / f"{key}.json").read_bytes())
            if manifest["graph"] != self._owner:
                return None
            files = {name: folder / f"{key}.{name}.npy" for name in manifest["checksums"]}
            for name, file in files.items():
                checksums.verify(file, manifest["checksums"][name], folder)
            return {name: checksums.load(file) for name, file in files.items()}
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def _write(self, folder: Path, key: str, arrays: dict[str, Array]) -> dict[str, Array]:
        draft, sums = folder / f"{key}.{os.getpid()}.draft.npy", {}
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for name, array in arrays.items():
                mapped.save(draft, array)
                sums[name] = checksums.sealed(draft.replace(folder / f"{key}.{name}.npy"), folder)
            draft.write_text(json.dumps({"graph": self._owner, "checksums": sums}), "utf-8")
            draft.replace(folder / f"{key}.json")
        except OSError:  # a full or read-only disk costs only the time to compute again
            with suppress(OSError):
                draft.unlink()
        return arrays


def _trim(folder: Path, needed: int) -> None:
    sizes: dict[str, int] = {}
    for file in sorted(folder.iterdir(), key=lambda file: file.stat().st_mtime_ns):
        key = file.name.partition(".")[0]
        sizes[key] = sizes.pop(key, 0) + file.stat().st_size
    for key in _surplus(sizes, needed):
        for file in folder.glob(f"{key}.*"):
            file.unlink()


def _surplus(sizes: dict[str, int], needed: int) -> list[str]:
    """The keys to drop, of some that are given oldest first."""
    fitting = int(np.sum(np.cumsum([*sizes.values()][::-1]) <= ROOM))
    return [*sizes][: -max(min(fitting, MOST), needed)]
