import numpy as np
import pytest
import scipy.sparse as sp
from joblib import Parallel
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from whichnode import Graph, InputError
from whichnode.graph import knn


def clustered(size, width=32):
    rng = np.random.default_rng(0)
    return (
        rng.normal(size=(20, width))[rng.integers(20, size=size)] + rng.normal(size=(size, width))
    ).astype(np.float32)


def test_few_points_get_exactly_their_nearest():
    points = clustered(300, 5)
    assert (np.sort(knn.nearest(points, 4)) == np.sort(KDTree(points).query(points, 5)[1][:, 1:])).all()


def test_many_points_get_nearly_all_of_their_nearest(monkeypatch):
    monkeypatch.setattr(knn, "BLOCK_ROWS", 5_000)
    points = clustered(12_000)
    found, true = knn.nearest(points, 10), np.argsort(cdist(points[::40], points), axis=1)[:, 1:11]
    assert np.mean([np.isin(row, own).mean() for row, own in zip(true, found[::40], strict=True)]) > 0.95
    assert (found != np.arange(len(points))[:, None]).all()


@pytest.mark.parametrize(
    "points",
    [lambda size: clustered(size, 8), lambda size: np.ones((size, 2), np.float32)],
    ids=["clustered", "equal"],
)
def test_four_times_the_points_take_far_less_than_sixteen_times_the_distances(monkeypatch, points):
    counts, distances = [], knn._distances

    def counting(some, others):
        counts[-1] += len(some) * len(others)
        return distances(some, others)

    monkeypatch.setattr(knn, "EXACT_ROWS", 100)
    monkeypatch.setattr(knn, "_distances", counting)
    for size in (2_000, 8_000):
        counts.append(0)
        assert (knn.nearest(points(size), 5) >= 0).all()
    assert counts[1] < 10 * counts[0]


@pytest.mark.parametrize("sparse", [False, True])
def test_the_graph_is_the_same_whatever_the_threads(monkeypatch, sparse):
    features = (clustered(3_000, 200) > 1).astype(np.float32)  # whole numbers give many ties
    features = sp.csr_array(features) if sparse else features + 1
    monkeypatch.setattr(knn, "EXACT_ROWS", 1_000)
    monkeypatch.setattr(knn, "BLOCK_ROWS", 700)
    graphs = []
    for threads in (1, 4):
        monkeypatch.setattr(knn, "Parallel", lambda _, count=threads, **options: Parallel(count, **options))
        with threadpool_limits(threads):
            graphs.append(knn.knn_graph(features))
    assert graphs[0].nnz == 30_000 and (graphs[0] != graphs[1]).nnz == 0


def test_a_column_on_a_huge_scale_does_not_decide_alone():
    rng, side = np.random.default_rng(0), np.arange(200) % 2
    edges = Graph.from_features(np.c_[side, 1e6 * rng.random(200)], k=5).adjacency.tocoo()
    assert (side[edges.row] == side[edges.col]).all()


def test_counts_are_compared_by_angle_and_empty_rows_stay_alone():
    counts = sp.lil_array((5, 300))
    counts[0, 1], counts[1, 1], counts[2, 2], counts[3, 2] = 1, 50, 1, 50
    assert sp.triu(Graph.from_features(counts.tocsr(), k=1).adjacency).nonzero()[1].tolist() == [1, 3]


def test_tiny_and_bad_input():
    assert [Graph.from_features(np.arange(size)).n_edges for size in (1, 2, 3)] == [0, 1, 3]
    assert Graph.from_features([[1, np.nan], [2, 3]], ids="ab").n_edges == 1
    with pytest.raises(InputError, match="neighbours"):
        Graph.from_features([[1], [2]], k=0)
