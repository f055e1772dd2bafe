"""A label for every node, with where it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from whichnode.arrays import Array


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """Everything is in graph order.

    Attributes:
        labels: The answer where there is one, else the best guess; None before the first answer.
            In regression, the answer or the predicted mean.
        sources: "human", "model", or "none" where nothing supports the guess.
        probabilities: One row a node and one column for each of `classes`.
        spread: In regression, the predicted standard deviation.
        warning: Why the prediction as a whole should not be trusted yet, if there is a reason.
    """

    ids: Sequence[Any]
    labels: Array
    sources: Array
    probabilities: Array
    classes: list[Any]
    spread: Array | None = None
    warning: str | None = None

    @property
    def confidence(self) -> Array:
        """The probability of each node's label."""
        return np.asarray(self.probabilities.max(axis=1, initial=0))

    def columns(self) -> dict[str, Any]:
        """id, label, confidence (spread in regression) and source."""
        trust = {"confidence": self.confidence} if self.spread is None else {"spread": self.spread}
        return {"id": list(self.ids), "label": self.labels, **trust, "source": self.sources}

    def to_frame(self) -> Any:
        """The `columns` as a pandas frame."""
        import pandas as pd

        return pd.DataFrame(self.columns())

    def __repr__(self) -> str:
        return f"Prediction({len(self.ids):,} nodes, {len(self.classes)} classes)"
