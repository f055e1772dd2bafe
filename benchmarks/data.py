"""The public graphs in the folder that WHICHNODE_DATA names."""

import os
import sys
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from whichnode import Graph, read_graph
from whichnode.graph import Ids
from whichnode.tasks import task_named

GRAPHS = [
    "cora",
    "citeseer",
    "pubmed",
    "amazon_photo",
    "coauthor_cs",
    "facebook",
    "lastfm_asia",
    "blogcatalog",
    "chameleon_filtered",
    "actor",
    "airports_usa",
]


@dataclass(frozen=True)
class Data:
    graph: Graph
    truth: np.ndarray
    pool: np.ndarray
    test: np.ndarray

    @property
    def n_classes(self):
        return int(self.truth.max()) + 1


def folder():
    if "WHICHNODE_DATA" not in os.environ:
        sys.exit("Set WHICHNODE_DATA to the folder that holds the benchmark graphs.")
    return Path(os.environ["WHICHNODE_DATA"])


@cache
def load_table(name, tags=False):
    """A folder of tables/, read by its schema. Its classes are numbered from the commonest, or are tags."""
    import pandas as pd

    tables = folder() / "tables" / name
    graph, known = read_graph(schema=tables / "graph.toml"), pd.read_csv(tables / "truth.csv", dtype=str)
    known = known.dropna(subset="labels" if tags else "label")
    positions, truth = graph.ids.positions(known["id"]), np.full(graph.n_nodes, None if tags else -1)
    if tags:
        truth[positions] = known["labels"].map(task_named("multilabel").read)
    else:
        truth[positions] = pd.Categorical(known["label"], known["label"].value_counts().index).codes
    pool, test = (np.sort(positions[known["split"] == split]) for split in ("pool", "test"))
    return Data(graph.with_kind(replace(graph.kind, ids=Ids(range(graph.n_nodes)))), truth, pool, test)


@cache
def load(name):
    with np.load(folder() / f"{name}.npz") as file:

        def matrix(prefix):
            if f"{prefix}_data" not in file:
                return None
            parts = tuple(file[f"{prefix}_{part}"] for part in ("data", "indices", "indptr"))
            return sp.csr_array(parts, shape=tuple(file[f"{prefix}_shape"]))

        truth = file["labels"] if "labels" in file else file["targets"]
        known = np.flatnonzero(truth >= 0 if "labels" in file else np.isfinite(truth))
        test = file["idx_test"]
        return Data(Graph(matrix("adj"), matrix("attr")), truth, np.setdiff1d(known, test), test)
