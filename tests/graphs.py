"""Small graphs that all tests share."""

from functools import cache
from itertools import compress

import numpy as np
import scipy.sparse as sp

from whichnode import Graph
from whichnode.graph import Features, Ids, Kind, Relation


def from_edges(n, edges, **options):
    rows, columns = np.array(edges, int).reshape(-1, 2).T
    return Graph(sp.coo_array((np.ones(len(rows)), (rows, columns)), shape=(n, n)), **options)


def ring(n, **options):
    return from_edges(n, [(i, (i + 1) % n) for i in range(n)], **options)


def star(n, **options):
    return from_edges(n, [(0, i) for i in range(1, n)], **options)


def planted(n=120, classes=3, features=8, seed=0, **options):
    """A graph whose edges and features both follow the classes, and those classes."""
    rng = np.random.default_rng(seed)
    truth = np.arange(n) % classes
    chance = np.where(truth[:, None] == truth, 6 * classes / n, 0.6 / n)
    adjacency = np.triu(rng.random((n, n)) < chance, 1)
    x = rng.normal(size=(classes, features))[truth] + rng.normal(size=(n, features)) if features else None
    return Graph(adjacency, x, **options), truth


def awkward():
    """{name: graph} of the shapes that break graph code."""
    rng = np.random.default_rng(0)
    paths = [(3 * i + j, 3 * i + j + 1) for i in range(10) for j in range(2)]
    return {
        "planted": planted()[0],
        "no features": planted(features=0)[0],
        "no edges": from_edges(20, [], features=rng.normal(size=(20, 3))),
        "nothing": from_edges(12, []),
        "one edge": from_edges(2, [(0, 1)]),
        "one node": from_edges(1, []),
        "ring": ring(12),
        "star": star(30),
        "components and isolated nodes": from_edges(34, paths),
        "weighted": Graph(sp.random_array((30, 30), density=0.1, rng=rng) * 1000, rng.random((30, 2))),
        "one feature with a gap": ring(10, features=[[np.nan], *rng.random((9, 1)).tolist()]),
        "equal rows": ring(10, features=np.ones((10, 4))),
        "sparse counts": ring(25, features=sp.csr_array(rng.poisson(0.2, (25, 40)))),
    }


def library(n=150, seed=0):
    """Papers of three topics, their authors, the authors' institutes, and citations. Gives the topics too."""
    rng, topics = np.random.default_rng(seed), np.arange(n) % 3

    def alike(sources, size):
        """A node among `size` for each source, mostly one of the source's topic."""
        stray = rng.integers(3, size=len(sources)) * (rng.random(len(sources)) < 0.1)
        return np.stack([sources, 3 * rng.integers(size // 3, size=len(sources)) + (sources + stray) % 3])

    def kind(name, size, **more):
        titles = {"name": [f"{name.title()} {number}" for number in range(size)]}
        return Kind(name, Ids([str(number) for number in range(size)]), columns=titles, **more)

    words = (np.eye(3)[topics] + rng.normal(0, 1.5, (n, 3))).astype(np.float32)
    kinds = [
        kind("paper", n, features={"words": Features(words)}),
        kind("author", n // 2),
        kind("institute", 9),
    ]
    years = {"year": rng.integers(1990, 2020, n).astype(np.float32)}
    relations = [
        Relation("wrote", "author", "paper", alike(np.arange(n).repeat(2), n // 2)[::-1]),
        Relation("works at", "author", "institute", alike(np.arange(n // 2), 9)),
        Relation("cites", "paper", "paper", alike(np.arange(n), n), values=years, times=["year"]),
    ]
    return Graph.from_relations(kinds, relations), topics


@cache
def rare(n=2000, members=60, distance=4, seed=0):
    """A graph with a few nodes of class 1, whose features stand `distance` apart. Gives the classes too."""
    rng = np.random.default_rng(seed)
    truth = (rng.permutation(n) < members) * 1
    features = rng.normal(size=(n, 8)) + distance / 8**0.5 * truth[:, None]
    return from_edges(n, rng.integers(n, size=(2 * n, 2)), features=features), truth


@cache
def tagged(n=600, seed=0):
    """A graph whose nodes have any of the tags a to d, each shown by a feature. Gives their lists too."""
    rng = np.random.default_rng(seed)
    has = rng.random((n, 4)) < [0.4, 0.3, 0.3, 0.15]
    graph = from_edges(n, rng.integers(n, size=(n, 2)), features=3.5 * has + rng.normal(size=(n, 4)))
    return graph, np.fromiter(([*compress("abcd", row)] for row in has), object, n)
