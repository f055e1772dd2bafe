"""Where tasks run, and where their arrays are kept: this machine's threads, unless a cluster is in use."""

import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
from threadpoolctl import threadpool_info

from whichnode.arrays import Array, row_blocks
from whichnode.threads import one_blas_thread

T = TypeVar("T")

MEMORY_SHARE = 1 / 8  # of the machine's memory, the most that one working array may take
CACHE_LINE = 64


class Executor(Protocol):
    """A task may run twice, so it never writes to what it reads.

    Attributes:
        threads: How many tasks run at once.
        grain: Tasks that write to one array part its rows at multiples of this.
    """

    threads: int
    grain: int

    def map(self, work: Callable[[Any], T], items: Sequence[Any]) -> Iterator[T]:
        """The results, in order."""

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Array:
        """An array that tasks can write to."""


cluster: ContextVar[Executor | None] = ContextVar("cluster", default=None)


class Threads:
    grain = 1

    def __init__(self, pool: ThreadPoolExecutor, threads: int, folder: Path | None) -> None:
        import psutil

        self._pool, self.threads, self._folder = pool, threads, folder
        self._allowance = int(psutil.virtual_memory().total * MEMORY_SHARE)

    def map(self, work: Callable[[Any], T], items: Sequence[Any]) -> Iterator[T]:
        return self._pool.map(work, items) if len(items) > 1 else map(work, items)

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Array:
        """In memory or, if it is too large for that, in a nameless file."""
        size = math.prod(shape) * np.dtype(dtype).itemsize
        if size <= self._allowance:
            room = np.empty(size + CACHE_LINE, np.uint8)  # so that no row takes a line more than it needs
            return np.ndarray(shape, dtype, room, -room.ctypes.data % CACHE_LINE)
        if self._folder is not None:
            self._folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=self._folder) as file:
            # Writing the zeros makes a full disk an error now; in a mapped file it would be a crash later.
            file.writelines(bytes(part.stop - part.start) for part in row_blocks(size, 2**20))
            return np.asarray(np.memmap(file, dtype, "r+", shape=shape))


@contextmanager
def executor(folder: Path | None = None) -> Iterator[Executor]:
    """Uses as many threads as BLAS would, while BLAS runs on one, so that their number changes no result."""
    count = max((pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"), default=4)
    with one_blas_thread(), ThreadPoolExecutor(count) as pool:
        yield cluster.get() or Threads(pool, count, folder)
