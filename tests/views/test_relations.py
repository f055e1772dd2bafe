"""Each graph here hides its classes in one thing alone, which the default must find with few labels."""

import numpy as np
import pytest
from scipy.sparse.linalg import svds

from tests.graphs import library
from whichnode import Graph, Learner
from whichnode.arrays import unit_rows
from whichnode.graph import Features, Ids, Kind, Relation, blocks
from whichnode.graph.blocks import workers_for
from whichnode.graph.relations import incidence
from whichnode.strategies import STRATEGIES
from whichnode.views import default_basis, profiles
from whichnode.views.mixing import MUTED, Mixture
from whichnode.views.sharing import Walk
from whichnode.views.summaries import summaries

N = 900
TRUTH = np.arange(N) % 2


def kind(name, size, matrix=None):
    return Kind(name, Ids(range(size)), {} if matrix is None else {"x": Features(matrix.astype(np.float32))})


def at_random(rng, each, size):
    return np.stack([np.arange(N).repeat(each), rng.integers(size, size=N * each)])


def second_table(rng):
    """Every paper has one author, and the venues are split by class."""
    papers = np.arange(3 * N)
    venues = 2 * rng.integers(10, size=3 * N) + TRUTH[papers // 3]
    wrote = Relation("wrote", "own", "paper", np.stack([papers // 3, papers]))
    return [kind("paper", 3 * N), kind("venue", 20)], [
        wrote,
        Relation("in", "paper", "venue", np.stack([papers, venues])),
    ]


def features_of_another_kind(rng):
    papers = np.arange(3 * N)
    words = rng.normal(size=(3 * N, 6)) + 1.2 * TRUTH[papers // 3, None]
    return [kind("paper", 3 * N, words)], [Relation("wrote", "own", "paper", np.stack([papers // 3, papers]))]


def ratings(rng):
    ends = at_random(rng, 20, 200)
    stars = np.where(ends[0] % 2 == ends[1] % 2, 1, -1) + rng.normal(0, 0.7, 20 * N)
    return [kind("film", 200)], [Relation("rated", "own", "film", ends, values={"stars": stars})]


def trust(rng):
    ends = at_random(rng, 8, N)
    signs = np.where(ends[0] % 2 == ends[1] % 2, 1.0, -1.0)
    return [], [Relation("trusts", "own", "own", ends, values={"sign": signs})]


def amounts(rng):
    ends = at_random(rng, 6, N)
    paid = rng.lognormal(3 + 2 * TRUTH[ends[0]], 1)
    return [], [Relation("paid", "own", "own", ends, values={"amount": paid})]


def direction(rng):
    """Most edges between the classes point from the second to the first."""
    ends = at_random(rng, 10, N)
    backward = (TRUTH[ends[0]] < TRUTH[ends[1]]) & (rng.random(10 * N) < 0.9)
    return [], [Relation("follows", "own", "own", np.where(backward, ends[::-1], ends))]


def one_type_of_many(rng):
    useful = at_random(rng, 4, N // 2) * [[1], [2]]
    useful[1] += useful[0] % 2
    others = [Relation(f"type {at}", "own", "own", at_random(rng, 3, N), False) for at in range(7)]
    return [], [Relation("useful", "own", "own", np.hstack([useful, at_random(rng, 1, N)]), False), *others]


def taught(graph, truth, labels=40):
    learner = Learner(graph)
    for _ in range(labels // 5):
        learner.tell({node: truth[graph.ids.find(node)] for node in learner.ask(5)})
    return learner


@pytest.mark.parametrize(
    "make", [second_table, features_of_another_kind, ratings, trust, amounts, direction, one_type_of_many]
)
@pytest.mark.filterwarnings("error")
def test_the_classes_are_found(make):
    others, relations = make(np.random.default_rng(0))
    learner = taught(Graph.from_relations([kind("own", N), *others], relations), TRUTH)
    assert np.mean(learner.predict().labels == TRUTH) > 0.9


def test_a_random_relation_is_muted_and_not_relied_on():
    graph, topics = library(N)
    noise = Relation("noise", "paper", "paper", at_random(np.random.default_rng(0), 10, N), directed=False)
    noisy = Graph.from_relations(list(graph.kinds.values()), [*graph.relations, noise])
    gains = dict(zip((path.name for path in noisy.paths), Mixture(noisy).gains, strict=True))
    assert gains.pop("noise") == MUTED and min(gains.values()) > 0.5
    learner = taught(noisy, topics)
    shares = learner.model.fit(noisy, learner.labels, 0).relations
    assert shares["noise"] < 0.05 and min(shares["wrote"], shares["cites"]) > 0.15


def test_the_basis_stays_narrow_with_many_relations():
    rng = np.random.default_rng(0)
    many = [
        Relation(f"r{at}", "own", "own", at_random(rng, 1, N), values={"v": rng.random(N)})
        for at in range(12)
    ]
    graph = Graph.from_relations([kind("own", N, rng.random((N, 5)))], many)
    assert default_basis(graph).codes.shape[1] < 1800


@pytest.mark.parametrize("size", [1, 2, 7])
@pytest.mark.parametrize("edges", [0, 1, 9])
@pytest.mark.filterwarnings("error")
def test_tiny_and_empty_relations_work(size, edges):
    rng = np.random.default_rng(edges)
    values = {"gaps": np.full(edges, np.nan), "same": np.ones(edges), "when": np.arange(edges, dtype=float)}
    relations = [
        Relation(other, "own", other, rng.integers(size, size=(2, edges)), values=values, times=["when"])
        for other in ("own", "other")
    ]
    for features in (None, np.ones((size, 2))):
        graph = Graph.from_relations([kind("own", size, features), kind("other", size, features)], relations)
        assert np.isfinite(taught(graph, TRUTH, 5).predict().probabilities).all()


def test_a_walk_is_the_mean_over_links_of_the_mean_over_members():
    rng = np.random.default_rng(0)
    links, rows = incidence(*rng.integers(8, size=(2, 20)), None, (8, 8)), rng.random((8, 3), np.float32)
    held = links.toarray() > 0
    expected = [
        np.mean([rows[held[:, link]].mean(axis=0) for link in np.flatnonzero(own)] or [np.zeros(3)], axis=0)
        for own in held
    ]
    with workers_for(8) as workers:
        np.testing.assert_allclose(Walk(workers, links, links.T.tocsr()).mean(rows), expected, atol=1e-6)


def test_summaries_go_by_direction():
    ends, nan = np.array([[0, 0, 0, 1], [1, 1, 2, 0]]), np.nan
    values = {"amount": np.array([5, -1, nan, 7]), "day": np.array([3.0, 10, 4, 8])}
    table = summaries(Relation("paid", "a", "a", ends, values=values, times=["day"]), "a", 3)
    np.testing.assert_array_equal(table[0], [3, 2, 4, 2, -1, 5, 3, 7, 1, 1, 7, 7, 7, 7, 8, 0])
    np.testing.assert_array_equal(table[2], [0, 0, 0, nan, nan, nan, nan, nan, 1, 1, 0, nan, nan, nan, 4, 0])


def test_saved_transforms_give_the_stored_codes_again(tmp_path):
    graph = library()[0]
    graph.cache.folder = tmp_path
    default_basis(graph)
    again = library()[0]
    again.cache.folder = tmp_path
    basis = default_basis(again)
    embed, cut = basis.fitted[3]
    start = basis.widths[:3].sum()
    np.testing.assert_allclose(cut(embed(graph.features[:5])), basis.codes[:5, start : start + 120], atol=1)


@pytest.mark.parametrize("strategy", STRATEGIES.names())
def test_every_strategy_works_on_the_projection(strategy):
    graph, topics = library()
    learner = Learner(graph, strategy)
    learner.tell({str(node): topics[node] for node in range(30)})
    assert len(learner.ask(4)) == 4 and np.mean(learner.predict().labels == topics) > 0.6


@pytest.mark.parametrize("large", [0, np.inf])
def test_profiles_find_the_classes_among_many_columns(monkeypatch, large):
    monkeypatch.setattr(blocks, "LARGE", large)
    monkeypatch.setattr(profiles, "COLUMNS", 100)
    rng, nodes = np.random.default_rng(0), np.arange(12_000).repeat(4)
    kinds = np.where(rng.random(len(nodes)) < 0.7, nodes, rng.integers(3, size=len(nodes))) % 3
    links = incidence(nodes, 3 * rng.integers(1_000, size=len(nodes)) + kinds, None, (12_000, 3_000))
    exact = unit_rows(links @ svds(unit_rows(links), 3, rng=rng)[2].T)
    with workers_for(12_000) as workers:
        found = profiles.profiles(workers, links, 3)[:]
    assert np.abs(found[:500] @ found[:500].T - exact[:500] @ exact[:500].T).mean() < 0.1
