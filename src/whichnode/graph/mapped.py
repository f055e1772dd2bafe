"""Arrays that are mapped from files, and how to pass through one without keeping it in memory."""

import mmap
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from whichnode.arrays import Array


def mapping_of(array: Any) -> Any:
    """The `np.memmap` that it is a view of, or None. One with private changes does not count."""
    while isinstance(array, np.ndarray):
        if isinstance(array, np.memmap) and isinstance(array.base, mmap.mmap):
            return None if array.mode == "c" else array
        array = array.base
    return None


def let_go(*arrays: Array | None) -> None:
    """Leave their pages to the file, so that this process no longer holds them."""
    for mapping in map(mapping_of, arrays):
        if mapping is not None:
            mapping.flush()
            if hasattr(mmap, "MADV_DONTNEED"):
                mapping.base.madvise(mmap.MADV_DONTNEED)


def save(file: Path, array: Array) -> None:
    """As `np.save`, which hands anything but a real file a few megabytes at a time."""

    def write(data: bytes) -> None:
        stream.write(data)
        let_go(array)

    with file.open("wb") as stream:
        np.save(stream if mapping_of(array) is None else SimpleNamespace(write=write), array, False)
