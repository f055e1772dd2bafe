"""A label for every node, with where it came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.markup import ROWS, card, listed, shortened, table, tallied
from whichnode.tasks import Task
from whichnode.tasks.classification import Classification
from whichnode.tasks.multilabel import as_cell


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """Everything is in graph order.

    Attributes:
        labels: The answer where there is one, else the best guess; None before the first answer.
            In regression, the answer or the predicted median. With tags, those above an even chance.
        sources: "human", "model", "hint" where the guess rests on hints alone, or "none" where on nothing.
        probabilities: One row a node and one column for each of `classes`.
        spread: In regression, how far off a label may be: ± 1.645 of it holds about nine values in ten.
        warning: Why the prediction as a whole should not be trusted yet, if there is a reason.
    """

    ids: Sequence[Any]
    labels: Array
    sources: Array
    probabilities: Array
    classes: list[Any]
    spread: Array | None = None
    warning: str | None = None
    task: Task = field(default_factory=Classification)

    @classmethod
    def without_answers(cls, ids: Sequence[Any], classes: list[Any], task: Task) -> "Prediction":
        uniform = np.full((len(ids), len(classes)), 1 / max(len(classes), 1), np.float32)
        sources = np.full(len(ids), "none", "U5")
        return cls(
            ids, np.full(len(ids), None), sources, uniform, classes, warning="No answers yet.", task=task
        )

    @property
    def confidence(self) -> Array:
        """The probability of each node's label."""
        return self.task.confidence(self.probabilities)

    def first(self, n: int | None) -> "Prediction":
        """Of the first `n` nodes, or of all."""
        parts = ("ids", "labels", "sources", "probabilities", "spread")
        return replace(
            self, **{name: each[:n] for name in parts if (each := getattr(self, name)) is not None}
        )

    def columns(self, probabilities: bool = False) -> dict[str, Any]:
        """id, label, confidence (spread in regression) and source; and p(class) for each class, if asked."""
        trust = {"confidence": self.confidence} if self.spread is None else {"spread": self.spread}
        columns = {"id": list(self.ids), "label": self.labels, **trust, "source": self.sources}
        if probabilities:
            columns |= {f"p({name})": self.probabilities[:, at] for at, name in enumerate(self.classes)}
        return columns

    def to_frame(self, probabilities: bool = False) -> Any:
        """The `columns` as a pandas frame."""
        import pandas as pd

        return pd.DataFrame(self.columns(probabilities)).infer_objects()

    def to_polars(self, probabilities: bool = False) -> Any:
        """The `columns` as a Polars frame."""
        import polars as pl

        columns = self.columns(probabilities) | {"label": self.labels.tolist()}
        return pl.DataFrame(columns, strict=False)

    def to_networkx(self, graph: Any, prefix: str = "predicted_") -> Any:
        """Give the NetworkX graph's nodes predicted_label, predicted_confidence and predicted_source."""
        columns = self.columns()
        ids = columns.pop("id")
        # A graph that was read from a file has the text of the nodes' ids.
        nodes = {str(node): node for node in graph} | {node: node for node in graph}
        if missing := [node for node in ids if node not in nodes]:
            raise InputError(f"The graph has no node {missing[0]!r}. Pass the graph that was labelled.")
        for name, column in columns.items():
            for node, value in zip(ids, column.tolist(), strict=True):
                if value is not None:  # GraphML and GEXF cannot hold None
                    graph.nodes[nodes[node]][prefix + name] = as_cell(value)
        return graph

    def to_pyg(self, data: Any, prefix: str = "predicted_", label: str | None = None) -> Any:
        """Give a PyG `Data` the tensors predicted_y, predicted_probabilities and predicted_mask.

        The mask is false for the nodes that a person labelled. `predicted_y` holds the classes if they are
        whole numbers, else their positions in `predicted_classes`, and −1 for no label. In regression it
        holds the values, and `predicted_spread` takes the probabilities' place. With tags it has a 0 or 1 for
        each of `predicted_classes`.

        In a `HeteroData` they go to the node type `label`, which is needed only if several could be meant.
        """
        import torch

        from whichnode.graph.pyg.stores import predicted_store

        store = predicted_store(data, len(self.ids), label)
        tensors = {"mask": self.sources != "human"}
        if self.spread is None:
            tensors |= {"y": self._targets(), "probabilities": self.probabilities}
            store[prefix + "classes"] = list(self.classes)
        else:
            tensors |= {"y": self.labels.astype(np.float32), "spread": self.spread.astype(np.float32)}
        for name, values in tensors.items():
            store[prefix + name] = torch.tensor(values)
        return data

    def _targets(self) -> Array:
        if not self.task.exclusive:
            return np.array(
                [[name in (tags or ()) for name in self.classes] for tags in self.labels], np.float32
            )
        numbered = all(isinstance(name, int) for name in self.classes)
        number = {name: int(name) if numbered else at for at, name in enumerate(self.classes)}
        return np.array([number.get(label, -1) for label in self.labels], np.int64)

    def __repr__(self) -> str:
        return f"Prediction({len(self.ids):,} nodes, {len(self.classes)} classes)"

    def _repr_html_(self) -> str:
        rows = {name: getattr(self, name) for name in ("labels", "sources", "probabilities", "spread")}
        first = {name: None if column is None else column[:ROWS] for name, column in rows.items()}
        ids = [self.ids[at] for at in range(min(ROWS, len(self.ids)))]
        columns = replace(self, ids=ids, **first).columns()  # type: ignore[arg-type]
        counts = {
            source: int((self.sources == source).sum()) for source in ("human", "model", "hint", "none")
        }
        facts = {
            "Nodes": f"{len(self.ids):,}" + f"; the first {ROWS} are below" * (len(self.ids) > ROWS),
            "Sources": tallied({source: count for source, count in counts.items() if count}),
            "Classes": listed(self.classes, len(self.classes)),
            "Warning": self.warning,
        }
        cells = (map(_cell, row) for row in zip(*columns.values(), strict=True))
        return card("Prediction", facts, table(list(columns), map(list, cells)))


def _cell(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:,.0f}" if 1e3 <= abs(float(value)) < 1e15 else f"{value:.4g}"
    return "" if value is None else shortened(value)
