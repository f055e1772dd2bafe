"""Work on arrays with a row for every node, block by block."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from whichnode.arrays import Array, Rows, row_blocks
from whichnode.graph.executors import Executor, executor

T = TypeVar("T")

BLOCK_ROWS = 2048  # a block of 128 float32 columns stays in a core's own cache
SPANS = 32, 256  # the fewest and the most tasks for one pass over many rows
LARGE = 1_500_000  # rows and entries of the adjacency, from which compiled code repays the time to load it


class Workers:
    """One computation over `n_rows` rows. What it is given to run may be sent to another machine.

    Attributes:
        spans: The rows of each task, in whole blocks.
        large: Whether working rows are packed into whole numbers, and multiplied by compiled code.
    """

    def __init__(self, n_rows: int, executor: Executor, large: bool) -> None:
        self.n_rows, self.executor, self.large = n_rows, executor, large
        grain = math.lcm(BLOCK_ROWS, executor.grain)
        grains = math.ceil(n_rows / grain / np.clip(4 * executor.threads, *SPANS))
        self.spans = list(row_blocks(n_rows, max(grains, 1) * grain))

    def over(self, n_rows: int) -> "Workers":
        """The same workers, for the nodes of another kind."""
        return Workers(n_rows, self.executor, self.large)

    def map(self, work: Callable[[slice], T]) -> list[T]:
        """The result for each block of rows."""
        spans = self.executor.map(lambda span: [*map(work, blocks_of(span))], self.spans)
        return [result for results in spans for result in results]

    def sum(self, work: Callable[[slice], Array]) -> Array:
        return np.asarray(sum(self.executor.map(lambda span: sum(map(work, blocks_of(span))), self.spans)))

    def among(self, nodes: Array, work: Callable[[Array], T]) -> Iterator[T]:
        """The results for some ascending nodes, taken span by span unless they are few."""
        if len(nodes) <= BLOCK_ROWS:
            return iter([work(nodes)])
        parts = np.split(nodes, np.searchsorted(nodes, [span.start for span in self.spans]))
        return self.executor.map(work, [*filter(len, parts)])

    def empty(self, width: int, dtype: Any = np.float32) -> Array:
        return self.executor.empty((self.n_rows, width), dtype)

    def fill(self, out: Rows, rows_of: Callable[[slice], Array]) -> Rows:
        self.map(lambda block: out.__setitem__(block, rows_of(block)))
        return out

    def rows(self, width: int, rows_of: Callable[[slice], Array], dtype: Any = np.int8) -> Rows:
        """Working rows, which read as float32. A large graph keeps them as bytes, unless told float32."""
        if not self.large or dtype == np.float32:
            return self.fill(self.empty(width), rows_of)
        from whichnode.graph.packed import Packed

        return self.fill(Packed.empty(self.empty, width), rows_of)


@dataclass(frozen=True, eq=False)
class Turned:
    """rows · matrix, worked out as it is read."""

    rows: Rows
    matrix: Array

    def __getitem__(self, nodes: slice | Array) -> Array:
        return np.asarray(self.rows[nodes] @ self.matrix)

    def kept(self, workers: Workers) -> Rows:
        return workers.rows(self.matrix.shape[1], self.__getitem__, self.rows.dtype)


def blocks_of(span: slice) -> Iterator[slice]:
    return (slice(at, min(at + BLOCK_ROWS, span.stop)) for at in range(span.start, span.stop, BLOCK_ROWS))


@contextmanager
def workers_for(n_rows: int, folder: Path | None = None, entries: int = 0) -> Iterator[Workers]:
    with executor(folder) as chosen:
        yield Workers(n_rows, chosen, n_rows + entries >= LARGE)
