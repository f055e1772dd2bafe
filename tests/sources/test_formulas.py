"""The sources and their trust in docs/sources.md, worked out plainly with that page's constants."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.preprocessing import scale

from tests.graphs import from_edges, planted
from whichnode.bayes import stacking
from whichnode.graph import Features, Graph, Ids, Kind
from whichnode.models.bayes import Bayes, ClassFit, QuantityFit, blending
from whichnode.models.bayes.leaving_out import LeavingOut
from whichnode.sources.blend import Blend
from whichnode.sources.columns import RawColumns
from whichnode.sources.linear import Linear
from whichnode.sources.screening import Screen
from whichnode.sources.settled import settled
from whichnode.sources.trees import Forest, Trees
from whichnode.sources.trial import fitted_sources, tried
from whichnode.tasks import Labels

X = np.random.default_rng(0).normal(size=(600, 100)).astype(np.float32)
TABLE = from_edges(600, [], features=X)
COLUMNS = RawColumns(TABLE, TABLE.adjacency)


def test_each_source_is_tried_within_its_range_of_answers():
    graph = planted()[0]
    sources = {each.name: each for each in fitted_sources(graph, [])}
    for classes, fewest in (2, [60, 60, 200, 256]), (10, [300, 300, 300, 256]):
        suited = [[count for count in range(3000) if each.suits(count, classes)] for each in sources.values()]
        assert [each[0] for each in suited] == fewest
        assert [each[-1] for each in suited] == [2999, 2000, 2999, 2999]
    most = 150_000 * 300 // graph.adjacency.nnz
    assert sources["propagation"].suits(300, most) and not sources["propagation"].suits(300, most + 1)
    assert [each.odds for each in sources.values()] == [0.45, 0.45, 0, 0]


def test_trees_score_a_class_by_its_log_odds_over_eight():
    class FirstColumn(Trees):
        def grown(self, rows, targets):
            return lambda rows: X[: len(rows), :1]

    nodes = np.arange(100)
    scores = FirstColumn(COLUMNS).fit(nodes, np.eye(2)[nodes % 2] - 0.5)(nodes)
    assert_allclose(scores, X[:100, :1] / [8, -8], atol=1e-6)


def test_trees_get_the_columns_with_the_best_split_and_only_the_pairs_beyond_chance():
    alone = Screen.fit(X, X[:, 90:].sum(axis=1, keepdims=True) > 0)
    assert len(alone.kept) == 64 and set(range(90, 100)) <= set(alone.kept) and not len(alone.pairs)
    truth = X[:, 3] * X[:, 71] > 0
    paired = Screen.fit(X + 9, truth[:, None])
    assert paired.pairs.tolist() == [[3, 71]] and np.mean((paired(X + 9)[:, -1] > 0) == truth) > 0.9


def test_the_linear_source_is_ridge_regression_on_groups_of_equal_length():
    words = sp.csr_array(np.eye(300, dtype="f")[np.arange(600) % 300])
    groups = {"numbers": Features(X), "words": Features(3 * words, True)}
    graph = Graph.from_relations([Kind("node", Ids(range(600)), features=groups)], [])
    rows, targets = (
        scale(np.hstack([words.toarray(), scale(X.astype(float)) / 10]), with_std=False),
        X[:, :2] ** 2,
    )
    slopes = np.linalg.solve(rows.T @ rows + np.eye(400), rows.T @ targets)
    found = Linear(RawColumns(graph, graph.adjacency)).fit(np.arange(600), targets)(np.arange(600))
    assert_allclose(found, targets.mean(axis=0) + rows @ slopes, atol=0.03)


def softmax_surprise(scores, targets):
    return -log_softmax(8 * scores, axis=1)[targets > 0].sum()


def squared_surprise(scores, targets):
    return len(targets) / 2 * np.log(np.mean((scores - targets) ** 2, axis=0)).sum()


@pytest.mark.parametrize(
    ("misfit", "surprise"),
    [(stacking.softmax_misfit, softmax_surprise), (stacking.squared_misfit, squared_surprise)],
)
def test_the_shares_are_the_likeliest_under_their_prior_and_slight_ones_are_dropped(misfit, surprise):
    rng, odds = np.random.default_rng(0), np.array([1, 0.45, 0, 0])
    targets = np.eye(3)[rng.integers(3, size=300)] - 1 / 3
    guesses = np.array([0.2 * (targets + rng.normal(0, each, (300, 3))) for each in (1.2, 1.5, 0.8, 3)])
    guesses[:, :, 0] += 0.1

    def objective(point):
        weights, shifts = point[:4], point[4:]
        prior = 30 * np.sum((weights / weights.sum() - odds / odds.sum()) ** 2) + shifts @ shifts
        return surprise(np.tensordot(weights, guesses, 1) + shifts / 8, targets) + prior / 2

    weights = minimize(objective, np.full(7, 0.25)).x[:4]
    assert 0 < weights[3] < 0.07 * weights.sum()
    assert_allclose(
        stacking.shares(guesses, targets, odds, misfit), [*weights[:3] / weights[:3].sum(), 0], atol=2e-3
    )


class Recaller:
    """Says 1 for a node that it was fitted to, and otherwise how many those were."""

    def __init__(self):
        self.fits = 0

    def fit(self, known, targets):
        self.fits += 1
        return lambda nodes: np.where(np.isin(nodes, known), 1, len(known))[:, None]


@pytest.mark.parametrize(("count", "fits"), [(400, 4), (1200, 2), (2000, 1)])
def test_sources_are_judged_in_four_folds_and_dropped_once_500_answers_tell(count, fits):
    useful, useless = Recaller(), Recaller()

    def weigh(verdicts, numbers):
        return np.array([0.5 * (each.source is useful) for each in verdicts])

    (verdict,) = tried([useful, useless], np.arange(count), np.zeros((count, 1)), weigh)
    assert (verdict.source, verdict.share, useless.fits) == (useful, 0.5, fits)
    assert (verdict.held_out == 0.75 * count).all()


@pytest.mark.parametrize(
    ("count", "n_nodes", "expected"),
    [(127, 2000, 0), (159, 2000, 128), (700, 2000, 640), (1535, 2000, 1280), (700, 600_000, 512)],
)
def test_answers_settle_in_whole_steps(count, n_nodes, expected):
    nodes = np.arange(count)
    labels = Labels(nodes, nodes % 2, 2, turns=nodes + 1)
    assert sorted(settled(labels, n_nodes)) == list(range(expected))


def test_a_forest_that_is_sure_has_finite_log_odds():
    rows = np.arange(100)[:, None] % 2
    assert_allclose(Forest(COLUMNS).grown(rows, rows == 1)(rows[:2]), np.log([[1 / 51], [51]]))


class Hunch:
    """Repeats the answers that it was fitted to, and otherwise goes by a node's first column."""

    name, odds = "hunch", 0.45

    def suits(self, answers, columns):
        return True

    def fit(self, known, targets):
        table = np.outer(np.sign(X[:, 0]), [-0.25, 0.25])
        table[known] = targets
        return table.__getitem__


def test_the_mix_and_its_shares_rest_on_guesses_made_without_each_answer(monkeypatch):
    monkeypatch.setattr(blending, "fitted_sources", lambda *_: [Hunch()])
    graph, nodes = from_edges(600, [], features=X), np.arange(600)
    labels = Labels(nodes[:200], 1 * (X[:200, 0] + X[:200, 1] > 0), 2)
    fit, guesses = Bayes().fit(graph, labels), np.outer(np.sign(X[:, 0]), [-0.25, 0.25])
    share, alone = fit.blend.shares["hunch"], ClassFit(graph, labels)
    assert_allclose(fit.scores(nodes), (1 - share) * alone.scores(nodes) + share * guesses, atol=1e-3)
    held_out = np.array([LeavingOut(alone).scores(alone.targets), guesses[:200]])
    expected = stacking.shares(held_out, alone.targets, np.array([1, 0.45]), stacking.softmax_misfit)
    assert share == pytest.approx(expected[1], abs=0.03)


def test_confidence_and_spread_follow_how_well_the_mix_foretold_the_answers():
    nodes, truth = np.arange(600), np.random.default_rng(0).integers(2, size=600)
    faint = Blend({"faint": 1.0}, {"faint": 0.45 + 0.1 * np.eye(2)[truth]}, np.arange(2))
    fit = ClassFit(TABLE, Labels(nodes[:200], truth[:200], 2), blend=faint)
    assert fit.probabilities(nodes).max(axis=1).mean() > 0.9
    amounts = Labels(nodes[:50], X[:50, 0].astype(float), 0, "regression")
    wide, narrow = (
        QuantityFit(TABLE, amounts, blend=Blend(error=each)).moments(nodes)[1] for each in (1, 0.25)
    )
    assert_allclose(narrow, wide / 2)
