"""GPT-3.5's guesses for Cora and ogbn-arxiv, as published by He et al. (2024), with those graphs."""

from functools import cache

import numpy as np
import pandas as pd
import scipy.sparse as sp

from benchmarks.data import Data, folder, load
from whichnode import Graph

RANKS = ["label", "second", "third"]


@cache
def guessed(name):
    """The graph, and {node: its ranked guesses as class numbers}."""
    table = pd.read_csv(folder() / "hints" / f"{name}.csv.gz")
    data, ids, classes = _cora() if name == "cora" else _arxiv()
    ranked = np.column_stack([classes.get_indexer(table[rank]) for rank in RANKS]).tolist()
    lists = [[number for number in row if number >= 0] for row in ranked]
    return data, {
        node: each for node, each in zip(ids.get_indexer(table["id"]).tolist(), lists, strict=True) if each
    }


def _cora():
    """The guesses name the papers as LINQS does, whose files have no split. A random third is the test."""
    raw = folder() / "raw" / "cora_linqs"
    papers, cites = (
        pd.read_csv(raw / file, sep="\t", header=None) for file in ("cora.content.gz", "cora.cites")
    )
    ids, (truth, classes) = pd.Index(papers[0]), pd.factorize(papers.iloc[:, -1])
    edges = sp.coo_array(
        (np.ones(len(cites)), [ids.get_indexer(cites[end]) for end in (0, 1)]), (len(ids),) * 2
    )
    graph = Graph(edges, sp.csr_array(papers.iloc[:, 1:-1].to_numpy(np.float32)))
    test, pool = map(np.sort, np.split(np.random.default_rng(2).permutation(len(ids)), [len(ids) // 3]))
    return Data(graph, truth, pool, test), ids, pd.Index(classes)


def _arxiv():
    data = load("ogbn_arxiv")
    with np.load(folder() / "ogbn_arxiv.npz") as file:
        return data, pd.RangeIndex(data.graph.n_nodes), pd.Index(file["class_names"])
