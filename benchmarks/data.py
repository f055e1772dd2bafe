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
