"""Work on arrays with a row for every node: block by block, on all cores, and on disk if need be."""

import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_info

from whichnode.arrays import Array, row_blocks
from whichnode.threads import one_blas_thread

T = TypeVar("T")

BLOCK_ROWS = 2048  # a block of 128 float32 columns stays in a core's own cache
MEMORY_SHARE = 1 / 8  # of the machine's memory, the most that one working array may take


class Workers:
    """Threads and working arrays for one computation over `n_rows` rows."""

    def __init__(self, n_rows: int, threads: ThreadPoolExecutor, folder: Path | None) -> None:
        import psutil

        self.n_rows, self.blocks = n_rows, list(row_blocks(n_rows, BLOCK_ROWS))
        self._threads, self._folder = threads, folder
        self._allowance = int(psutil.virtual_memory().total * MEMORY_SHARE)

    def map(self, work: Callable[..., T], *others: Sequence[Any]) -> list[T]:
        """`work(block, *other)` for each block of rows."""
        return list(self._threads.map(work, self.blocks, *others))

    def empty(self, width: int, dtype: Any = np.float32) -> Array:
        """An array in memory or, if it is too large for that, in a nameless file."""
        shape = (self.n_rows, width)
        if math.prod(shape) * np.dtype(dtype).itemsize <= self._allowance:
            return np.empty(shape, dtype)
        if self._folder is not None:
            self._folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=self._folder) as file:
            # Writing the zeros makes a full disk an error now; in a mapped file it would be a crash later.
            file.writelines(np.zeros((rows.stop - rows.start, width), dtype).data for rows in self.blocks)
            return np.asarray(np.memmap(file, dtype, "r+", shape=shape))

    def fill(self, out: Array, rows_of: Callable[[slice], Array]) -> Array:
        self.map(lambda block: np.copyto(out[block], rows_of(block), casting="unsafe"))
        return out

    def strips(self, width: int) -> list[slice]:
        """Ranges of float32 columns that are narrow enough to be held in memory."""
        return list(row_blocks(width, max(1, self._allowance // (4 * self.n_rows))))


@contextmanager
def workers_for(n_rows: int, folder: Path | None = None) -> Iterator[Workers]:
    """Uses as many threads as BLAS would, while BLAS runs on one, so that their number changes no result."""
    count = max(
        (pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"), default=None
    )
    with one_blas_thread(), ThreadPoolExecutor(count) as threads:
        yield Workers(n_rows, threads, folder)
