"""Sends functions and their results between machines. Large arrays go by way of a shared folder."""

import errno
import io
import math
import os
import pickle
import shutil
import weakref
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from whichnode.arrays import Array
from whichnode.graph.mapped import mapping_of

SMALL_BYTES = 1 << 16  # an array up to this size goes with the message


@dataclass(frozen=True)
class Shelf:
    """Every machine sees the files under `shared`. Working arrays are files in `scratch`, inside it."""

    shared: Path
    scratch: Path

    def new_file(self, size: int) -> Path:
        if shutil.disk_usage(self.scratch).free < size:  # in a mapped file, a full disk would be a crash
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self.scratch))
        with (file := self.scratch / os.urandom(8).hex()).open("xb") as stream:
            stream.truncate(max(size, 1))
        return file

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Array:
        """Its file lasts as long as it does."""
        file = self.new_file(math.prod(shape) * np.dtype(dtype).itemsize)
        return np.asarray(_owning(np.memmap(file, dtype, "r+", shape=shape)))


class _Place(NamedTuple):
    """Where an array lies. `is_copy` if its file was written only to send it."""

    file: Path
    is_copy: bool
    writeable: bool
    shape: tuple[int, ...]
    dtype: Any
    offset: int
    strides: tuple[int, ...] | None


class Parcel(cloudpickle.Pickler):  # type: ignore[misc]
    """Any object as a short `message`."""

    def __init__(self, content: Any, shelf: Shelf) -> None:
        super().__init__(stream := io.BytesIO())
        self._shelf, self._places = shelf, dict[int, tuple[Array, _Place]]()
        self.dump(content)
        self.message = stream.getvalue()

    def persistent_id(self, array: Any) -> _Place | None:
        if not isinstance(array, np.ndarray) or array.dtype.hasobject or not array.size:
            return None
        if id(array) not in self._places:
            if (place := self._shared(array) or self._copied(array)) is None:
                return None
            self._places[id(array)] = array, place
        return self._places[id(array)][1]

    def _shared(self, array: Array) -> _Place | None:
        if (mapping := mapping_of(array)) is None or mapping.filename is None:
            return None
        if not (file := Path(mapping.filename).resolve()).is_relative_to(self._shelf.shared):
            return None
        offset = mapping.offset + array.ctypes.data - mapping.ctypes.data
        place = _Place(file, False, array.flags.writeable, array.shape, array.dtype, offset, array.strides)
        return place if file.exists() else None

    def _copied(self, array: Array) -> _Place | None:
        if array.nbytes <= SMALL_BYTES:
            return None
        with (file := self._shelf.new_file(array.nbytes)).open("r+b") as stream:
            stream.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        return _Place(file, True, False, array.shape, array.dtype, 0, None)

    def discard(self) -> None:
        """Delete the copies, once nobody will open the message any more."""
        for _, place in self._places.values():
            if place.is_copy:
                _remove(place.file)
        self._places.clear()
        self.clear_memo()


class Opened:
    """A message's `content`. Its only reader `owns` the copies, which then last as long as their arrays."""

    def __init__(self, message: bytes, owns: bool) -> None:
        reader = _Reader(io.BytesIO(message))
        reader.owns, reader.mappings = owns, (mappings := dict[Path, Any]())
        self.content, self._mappings = reader.load(), mappings

    def flush(self) -> None:
        """Other machines see what was written to its arrays only after this."""
        for mapping in self._mappings.values():
            mapping.flush()


class _Reader(pickle.Unpickler):
    owns: bool
    mappings: dict[Path, Any]

    def persistent_load(self, place: _Place) -> Array:
        if place.file not in self.mappings:
            mapping = np.memmap(place.file, np.uint8, "r+" if place.writeable else "r")
            self.mappings[place.file] = _owning(mapping) if self.owns and place.is_copy else mapping
        return np.ndarray(place.shape, place.dtype, self.mappings[place.file], place.offset, place.strides)


def _owning(mapping: Any) -> Any:
    weakref.finalize(mapping.base, _remove, Path(mapping.filename))
    return mapping


def _remove(file: Path) -> None:
    with suppress(OSError):  # the whole folder goes in the end
        file.unlink()
