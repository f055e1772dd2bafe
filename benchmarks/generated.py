"""Generated graphs: long and thin ones, and large ones with planted classes."""

import numpy as np
import scipy.sparse as sp
from scipy.spatial import KDTree
from sklearn.datasets import load_digits, make_moons
from sklearn.neighbors import kneighbors_graph

from whichnode import Graph
from whichnode.arrays import row_blocks, unit_rows

RARE_SHARE = 0.002
HARD = {"homophily": 0.4, "signal": 0.12}  # for `planted`, so that a loss of accuracy shows


def thin_graphs():
    """{name: (adjacency, classes)}."""
    row, column = np.divmod(np.arange(1600), 40)
    path = sp.eye_array(40, k=1)
    moons, digits = make_moons(2000, noise=0.12, random_state=0), load_digits(return_X_y=True)
    return {
        "ring of 1,000": (sp.eye_array(1000, k=1) + sp.eye_array(1000, k=999), (np.arange(1000) >= 400) * 1),
        "grid of 40 × 40": (sp.kronsum(path, path), 2 * (row >= 17) + (column >= 22)),
        "two moons": (kneighbors_graph(moons[0], 10), moons[1]),
        "digits": (kneighbors_graph(digits[0], 10), digits[1]),
    }


def noisy_features(truth, width, rng, signal=0.15):
    """Unit Gaussian noise around a mean for each class."""
    centres = signal * rng.standard_normal((truth.max() + 1, width), np.float32)
    features = rng.standard_normal((len(truth), width), np.float32)
    for block in row_blocks(len(truth)):
        features[block] += centres[truth[block]]
    return features


def planted(n_nodes, n_edges, n_features, n_classes, homophily=0.6, signal=0.15, seed=0):
    """(adjacency, features, classes), with Pareto degrees and nodes in random order. Class 0 is rare."""
    ends, truth, rng = planted_edges(n_nodes, n_edges, n_classes, homophily, seed)
    adjacency = sp.csr_array((np.ones(n_edges, np.float32), tuple(ends)), shape=(n_nodes, n_nodes))
    adjacency = adjacency + adjacency.T
    adjacency.data[:] = 1
    return adjacency, noisy_features(truth, n_features, rng, signal), truth


def planted_edges(n_nodes, n_edges, n_classes, homophily, seed=0):
    """(ends, classes, the generator)."""
    rng = np.random.default_rng(seed)
    shares = rng.uniform(0.5, 1.5, n_classes - 1)
    truth = rng.choice(n_classes, n_nodes, p=[RARE_SHARE, *(1 - RARE_SHARE) * shares / shares.sum()])
    # Each node holds tickets in proportion to its degree, grouped by class; an edge's ends are two tickets.
    order = np.argsort(truth, kind="stable").astype(np.int32)
    tickets = order.repeat(np.minimum(4 * (1 + rng.pareto(2, n_nodes)), n_nodes**0.5).astype(int))
    bounds = np.searchsorted(truth[tickets], np.arange(n_classes + 1))
    ends = np.empty((2, n_edges), np.int32)
    for block in row_blocks(n_edges, 2**20):
        sources = tickets[rng.integers(len(tickets), size=block.stop - block.start)]
        inside, own = rng.random(len(sources)) < homophily, truth[sources]
        low, high = np.where(inside, bounds[own], 0), np.where(inside, bounds[own + 1], len(tickets))
        ends[:, block] = sources, tickets[rng.integers(low, high)]
    return ends, truth, rng


def spatial(n_nodes, neighbours=16, n_classes=8):
    """(adjacency, classes): random points in a square, each linked to its nearest, and regions of it."""
    points = np.random.default_rng(0).random((n_nodes, 2))
    return kneighbors_graph(points, neighbours, n_jobs=-1), KDTree(points[:n_classes]).query(points)[1]


def sparse_classes(truth, inside, distance, rng):
    """A graph of mean degree 8. A share of the edges stay `inside` a class; 16 features tell a little too.

    The classes' mean features are about `distance` standard deviations apart.
    """
    n, sources = len(truth), np.arange(len(truth)).repeat(4)
    targets = rng.integers(n, size=len(sources))
    for number in range(truth.max() + 1):
        loyal = (truth[sources] == number) & (rng.random(len(sources)) < inside)
        targets[loyal] = rng.choice(np.flatnonzero(truth == number), loyal.sum())
    centres = distance / np.sqrt(2) * unit_rows(rng.normal(size=(truth.max() + 1, 16)))
    adjacency = sp.coo_array((np.ones(len(sources)), (sources, targets)), shape=(n, n))
    return Graph(adjacency, centres[truth] + rng.normal(size=(n, 16)))


def rare_positives(seed, inside, distance, n=5000):
    """(graph, classes), where one node in a hundred is of class 1."""
    rng = np.random.default_rng(seed)
    truth = (rng.permutation(n) < n // 100) * 1
    return sparse_classes(truth, inside, distance, rng), truth


def log_normal_amounts(seed, sigma, n=3000):
    """(graph, amounts). Eight groups and one feature explain two thirds of the variance of the logarithms."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(8, size=n)
    graph = sparse_classes(groups, 0.8, 2, rng)
    signal = rng.normal(size=8)[groups] + 0.4 * graph.features[:, 0]
    logs = np.sqrt(2 / 3) * (signal - signal.mean()) / signal.std() + np.sqrt(1 / 3) * rng.normal(size=n)
    return graph, 100 * np.exp(sigma * logs)
