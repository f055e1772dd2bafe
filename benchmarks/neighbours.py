"""The neighbour search beside libraries: time, true neighbours found, and the default's accuracy."""

import time
from dataclasses import replace
from functools import cache
from importlib.util import find_spec

import numpy as np
import scipy.sparse as sp
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from benchmarks.protocol import case, means, measure, run_parts
from benchmarks.publish import table
from whichnode import Graph
from whichnode.graph import knn

K = 10
PUBLIC = ["pubmed", "facebook", "coauthor_cs"]
GENERATED = [(100_000, 8), (100_000, 128), (1_000_000, 128)]
EXACT_ROWS = 100_000  # scikit-learn's exact search is not tried on more


def faiss_search(points, index):
    index.train(points)
    index.add(points)
    return index.search(points, K + 1)[1]


def faiss_inverted_file(points):
    import faiss

    index = faiss.index_factory(points.shape[1], f"IVF{int(2 * len(points) ** 0.5)},Flat")
    index.nprobe, index.cp.niter = knn.PROBES, 5
    index.cp.min_points_per_centroid, index.cp.max_points_per_centroid = 1, 30
    return faiss_search(points, index)


def hnswlib_index(points):
    import hnswlib

    index = hnswlib.Index("l2", points.shape[1])
    index.init_index(len(points), M=16, ef_construction=40)
    index.add_items(points, num_threads=1)
    index.set_ef(32)
    return index.knn_query(points, K + 1, num_threads=1)[0]


def usearch_index(points):
    from usearch.index import Index

    index = Index(ndim=points.shape[1], metric="l2sq", dtype="f32", expansion_add=40, expansion_search=32)
    index.add(np.arange(len(points)), points, threads=1)
    return index.search(points, K + 1, threads=1).keys


def descent(points):
    from pynndescent import NNDescent

    return NNDescent(points, n_neighbors=16, random_state=0, n_jobs=1).neighbor_graph[0][:, : K + 1]


def exact(points):
    return NearestNeighbors(n_neighbors=K).fit(points).kneighbors(return_distance=False)


def searches():
    """Those that are installed. Each gives a point's nearest, perhaps with the point itself."""
    known = {
        "whichnode": ("whichnode", lambda points: knn.nearest(points, K)),
        "Faiss, inverted file": ("faiss", faiss_inverted_file),
        "hnswlib": ("hnswlib", hnswlib_index),
        "USearch": ("usearch", usearch_index),
        "PyNNDescent, once compiled": ("pynndescent", descent),
        "scikit-learn, exact": ("sklearn", exact),
    }
    return {name: search for name, (package, search) in known.items() if find_spec(package)}


def generated(size, width):
    """Fifty clusters in at most 16 dimensions, bent into `width`, with noise."""
    rng, inner = np.random.default_rng(0), min(width, 16)
    points = rng.normal(size=(50, inner))[rng.integers(50, size=size)] + rng.normal(size=(size, inner))
    if width > inner:
        points = np.tanh(points @ rng.normal(size=(inner, width)) / inner**0.5)
    return (points + 0.1 * rng.normal(size=(size, width))).astype(np.float32)


@cache
def public(name):
    return knn.as_points(case(name).graph.features)


def recall(points, found):
    """For 500 points, the share of their K nearest that was found. One as near as the last counts."""
    some = np.random.default_rng(0).choice(len(points), 500, replace=False)
    reach = NearestNeighbors(n_neighbors=K + 1, algorithm="brute").fit(points).kneighbors(points[some])[0]
    found = found[some].astype(int)
    near = np.linalg.norm(points[found] - points[some, None], axis=2) <= reach[:, -1:] + 1e-4
    return (near & (found != some[:, None]) & (found >= 0)).sum(axis=1).clip(max=K).mean() / K


def timed(search, points):
    if search is exact and len(points) > EXACT_ROWS:
        return ""
    with threadpool_limits(1):
        start = time.process_time()
        found = search(points)
        seconds = time.process_time() - start
    return f"{seconds:.1f} s, {recall(points, found):.0%}"


def speed():
    for search in searches().values():  # loads and compiles
        search(generated(6_000, 8))
    inputs = {name: public(name) for name in PUBLIC}
    inputs |= {f"{size:,} × {width}": generated(size, width) for size, width in GENERATED}
    lines = [
        [name, *(timed(each, points) for each in searches().values())] for name, points in inputs.items()
    ]
    return {"neighbours-speed": table(["Points", *searches()], lines)}


def linked(name, search):
    """The graph with its edges replaced by those that the search finds."""
    whole, found = case(name), search(public(name)).astype(int)
    sources, ranks = np.nonzero(found >= 0)
    edges = sp.coo_array((np.ones(len(sources)), (sources, found[sources, ranks])), (len(found),) * 2)
    return replace(whole, graph=Graph(edges, whole.graph.features))


def accuracy():
    columns = [means(measure([linked(name, search) for name in PUBLIC])) for search in searches().values()]
    lines = [[name, *(f"{column[name]:.1f}" for column in columns)] for name in PUBLIC]
    return {"neighbours-accuracy": table(["Features of", *searches()], lines)}


def main():
    run_parts(__doc__, "neighbours.md", [speed, accuracy])
