"""The fitted sources that the answers trust, as tables of their guesses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.fitted import storable
from whichnode.graph.newcomers import Newcomers
from whichnode.graph.stacking import Patched


@storable
@dataclass(frozen=True)
class Blend:
    """
    Attributes:
        shares: Of each source by name. The rest is the posterior's.
        tables: Each source's guess for every node, as the chance of each class or as an amount. The row of an
            answer that it was fitted to comes from a fit without that answer.
        columns: The model's columns that the tables have. The others rest on the posterior alone.
        error: The mean squared error on held-out answers, as a part of the posterior's own.
        guess: Gives the tables' rows for nodes that came later. It is not stored.
    """

    shares: dict[str, float] = field(default_factory=dict)
    tables: dict[str, Any] = field(default_factory=dict)
    columns: Array = field(default_factory=lambda: np.empty(0, np.int64))
    error: float = 1.0
    guess: Callable[[Newcomers], dict[str, Array]] | None = None

    def patched(self, nodes: Array, rows: Mapping[str, Array]) -> "Blend":
        return replace(
            self, tables={name: Patched(table, nodes, rows[name]) for name, table in self.tables.items()}
        )

    @property
    def rest(self) -> float:
        return 1 - sum(self.shares.values())
