"""From a user's files or frames to a graph, its known labels, and an account of what was understood."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from whichnode.graph import Graph
from whichnode.io.assembly import Assembly
from whichnode.io.leaks import Hints
from whichnode.io.options import Options, name_list
from whichnode.io.relational import read_schema
from whichnode.io.summary import Summary
from whichnode.notices import notify


@dataclass(frozen=True)
class Dataset:
    """`labels` holds the known ones by id, and `test` the ids of an .npz file's test split."""

    graph: Graph
    labels: dict[Any, Any] = field(default_factory=dict)
    test: list[Any] | None = None
    summary: Summary = field(default_factory=Summary)


def read_dataset(
    edges: Any = None,
    nodes: Any = None,
    *,
    features: Any = None,
    known: Mapping[Any, Any] | None = None,
    leaks: Sequence[str] = (),
    keep_columns: Sequence[str] = (),
    classes: Sequence[str] = (),
    **options: Any,
) -> Dataset:
    """Read a graph. Any of the three inputs may be left out; with no edges, similar nodes are linked.

    Args:
        edges: An edge table (a path or a frame); an .npz, GraphML or GEXF file; or a NetworkX graph.
        nodes: A node table (a path or a frame).
        features: An .npy or .npz file or a matrix, in the nodes' order; or a JSON file or a mapping, by id.
        known: {id: label} from elsewhere. It only serves to find the columns that give labels away.
        leaks: The `Summary.leaks` of an earlier reading, to leave out again wherever they still are.
        keep_columns: The names of columns to use although they look like labels or like a drawing.
        classes: Declared classes, which stay apart in the label column even if they differ only in case.
        options: See `whichnode.io.options.Options`.
    """
    hints = Hints({} if known is None else dict(known), name_list(leaks), name_list(keep_columns), classes)
    assembly = Assembly(edges, nodes, features, Options(**options), hints)
    graph, summary = assembly.graph(), assembly.summary
    labels = dict(zip(graph.ids.at(assembly.labels), assembly.labels.values(), strict=True))
    summary.nodes, summary.edges, summary.features = graph.n_nodes, graph.n_edges, graph.n_features
    summary.components = int(graph.components.max()) + 1
    summary.isolated = int(np.count_nonzero(np.diff(graph.adjacency.indptr) == 0))
    summary.labelled = len(labels)
    summary.classes = len({label for label in labels.values() if not isinstance(label, float)})
    if not graph.n_edges:
        rest = "predictions rest on the features alone" if graph.n_features else "nothing can be predicted"
        summary.notices.append(f"There are no edges, so {rest}.")
    return Dataset(graph, labels, None if assembly.test is None else graph.ids.at(assembly.test), summary)


def read_graph(edges: Any = None, nodes: Any = None, *, features: Any = None, **options: Any) -> Graph:
    """The graph of `read_dataset`, which takes the same arguments. Each notice is a `Notice` warning."""
    if "schema" in options:
        return read_schema(options["schema"])
    dataset = read_dataset(edges, nodes, features=features, **options)
    for notice in dict.fromkeys(dataset.summary.notices):
        notify(notice)
    return dataset.graph
