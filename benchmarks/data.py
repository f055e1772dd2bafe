"""The public graphs in the folder that WHICHNODE_DATA names."""

import os
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from whichnode import Graph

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
def load_table(name):
    """A graph of tables/ with one kind of node. Its classes are numbered from the commonest."""
    import pandas as pd

    tables = folder() / "tables" / name
    known, edges = pd.read_csv(tables / "truth.csv"), pd.read_csv(tables / "edges.csv.gz")
    features = np.load(tables / "features.npy")
    truth = np.full(len(features), -1)
    truth[known["id"]] = pd.Categorical(known["label"], known["label"].value_counts().index).codes
    adjacency = sp.coo_array((np.ones(len(edges)), (edges["source"], edges["target"])), (len(truth),) * 2)
    pool, test = (known["id"][known["split"] == split].to_numpy() for split in ("pool", "test"))
    return Data(Graph(adjacency, features), truth, pool, test)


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
