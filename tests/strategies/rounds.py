"""Rounds built by hand, so that a test decides what the model says."""

import numpy as np

from whichnode.models import Labels
from whichnode.models.bayes import Bayes
from whichnode.strategies import Pool, Round


def round_of(graph, answers=None, probabilities=None, *, seed=0, regression=False, ruled_out=None):
    answers = answers or {}
    nodes, values = (
        np.array(list(answers), int),
        np.array(list(answers.values()), float if regression else int),
    )
    labels = Labels(
        nodes,
        values,
        0 if regression else len(set(answers.values())),
        "regression" if regression else "classification",
    )
    table = np.ones((graph.n_nodes, 1)) if probabilities is None else np.asarray(probabilities)
    pool, rng = Pool(graph.n_nodes, None, np.sort(nodes)), np.random.default_rng(seed)
    return Round(
        graph,
        labels,
        pool,
        np.empty(0, int),
        table.__getitem__,
        lambda: Bayes().fit(graph, labels),
        seed,
        rng,
        ruled_out or {},
    )


def random_probabilities(n, classes, seed=0):
    return np.random.default_rng(seed).dirichlet(np.ones(classes), n)


def with_loops(graph):
    return graph.adjacency.toarray().astype(float) + np.eye(graph.n_nodes)


def dense_hat(graph):
    root = with_loops(graph).sum(axis=1) ** -0.5
    return root[:, None] * with_loops(graph) * root


def dense_transition(graph):
    return with_loops(graph) / with_loops(graph).sum(axis=1, keepdims=True)
