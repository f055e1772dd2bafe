"""Sources fitted to the answers: what they add, when they are refitted, and what they may see."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from tests.graphs import from_edges, library, planted, star
from whichnode import Assessment, Graph, Learner, Project
from whichnode.graph.cache import MOST, Cache
from whichnode.models.bayes import blending
from whichnode.sources.columns import RawColumns
from whichnode.sources.propagation import Propagation
from whichnode.sources.settled import settled
from whichnode.sources.trees import Boosting
from whichnode.tasks import Labels

X = np.random.default_rng(0).normal(size=(1500, 100))
THRESHOLD = X[:, 17] > 0.3


def table(features=X):
    return from_edges(features.shape[0], [], features=features)


def told(graph, truth, count, **options):
    learner = Learner(graph, **options)
    learner.tell(dict(enumerate(truth[:count].tolist())))
    return learner


def accuracy(learner, truth):
    left = learner.pool().nodes
    return np.mean(learner.predict(left).labels == truth[left])


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture(scope="module")
def thresholded():
    return told(table(), THRESHOLD, 400)


@pytest.fixture
def fits(monkeypatch):
    """The answered nodes of each refit of the sources."""
    seen, real = [], blending._blend

    def spy(graph, labels, *others):
        seen.append(set(labels.nodes.tolist()))
        return real(graph, labels, *others)

    monkeypatch.setattr(blending, "_blend", spy)
    return seen


def test_trees_find_a_threshold_on_one_column_of_many(thresholded):
    found = Assessment(thresholded)
    assert accuracy(thresholded, THRESHOLD) > 0.97 and "boosted trees" in found.relies_on
    assert found.reliance["boosting"] + found.reliance.get("forest", 0) > 0.4
    assert sum(found.reliance.values()) == pytest.approx(1)


def test_trees_find_two_columns_that_matter_only_together():
    truth = X[:, 3] * X[:, 71] > 0
    assert accuracy(told(table(), truth, 500), truth) > 0.9


def test_trees_read_the_neighbours_columns():
    graph = from_edges(1500, [(node, node + 750) for node in range(750)], features=X)
    truth = np.roll(THRESHOLD, 750)
    assert accuracy(told(graph, truth, 300), truth) > 0.96


def test_the_linear_model_learns_a_category_of_many_values(rng):
    category = np.arange(3000) % 300
    truth = rng.integers(3, size=300)[category]
    learner = told(table(sp.csr_array(np.eye(300)[category])), truth, 1500)
    assert accuracy(learner, truth) > 0.99 and Assessment(learner).reliance["linear"] > 0.3


def test_propagation_resolves_more_communities_than_the_basis_has_columns(rng):
    groups = np.arange(4000) % 400
    inside = [(node, (node + 400 * step) % 4000) for node in range(4000) for step in (1, 2)]
    truth = rng.integers(2, size=400)[groups]
    learner = told(from_edges(4000, [*inside, *rng.integers(4000, size=(1500, 2))]), truth, 800)
    assert accuracy(learner, truth) > 0.9 and Assessment(learner).reliance["propagation"] > 0.2


def test_amounts_are_learnt_too_and_their_spread_follows(rng):
    truth = np.exp(2.0 * THRESHOLD + rng.normal(0, 0.2, 1500))
    found = told(table(), truth, 400, task="regression").predict(range(400, 1500))
    errors = np.abs(found.labels - truth[400:])
    assert np.median(errors / truth[400:]) < 0.2 and 0.85 < np.mean(errors < 1.645 * found.spread) < 0.98


def test_picks_confidence_suspects_and_explanations_follow_the_trees(thresholded):
    assert np.abs(X[thresholded.ask(10), 17] - 0.3).mean() < 0.15
    assert thresholded.predict(range(400, 1500)).confidence.mean() > 0.95
    node, sure = 1400, int(X[:400, 17].argmax())
    found, fit = Assessment(thresholded), thresholded.default_fit()
    assert {each.source: each.label for each in found.opinions(node)}["boosting"] == THRESHOLD[node]
    numbers = {position: number for number, position in enumerate(fit.labels.nodes.tolist())}
    total = sum(each.weight * fit.targets[numbers[each.node]] for each in found.why_predicted(node, 400))
    total += sum(fit.blend.shares[name] * each[0] for name, each in fit.opinions(np.array([node])).items())
    np.testing.assert_allclose(total, fit.scores(np.array([node]))[0], atol=1e-3)
    mistaken = thresholded.copy()
    mistaken.tell({sure: False})
    assert Assessment(mistaken).suspects[0].node == sure


def test_labels_that_follow_nothing_give_no_confidence(rng):
    truth = rng.integers(2, size=1500)
    learner = told(table(), truth, 400)
    assert learner.predict(range(400, 1500)).confidence.mean() < 0.6
    assert Assessment(learner, range(60)).accuracy.estimate < 0.6


def test_a_class_with_few_answers_is_left_to_the_posterior():
    truth = np.where(np.arange(1500) % 100 == 0, 2, THRESHOLD)
    fit = told(table(), truth, 400).default_fit()
    assert fit.blend.shares and np.bincount(fit.labels.values)[fit.blend.columns].sum() == 396


def test_no_audit_answer_reaches_the_sources_that_score_it(fits, monkeypatch):
    learner, audit, scored = told(table(), THRESHOLD, 200), set(range(30)), []
    outputs = Learner.outputs

    def spy(self, nodes):
        found = outputs(self, nodes)
        if audit.issuperset(nodes.tolist()):
            scored.extend(nodes.tolist())
            assert self.default_fit().blend.shares and fits[-1].isdisjoint(nodes.tolist())
        return found

    monkeypatch.setattr(Learner, "outputs", spy)
    assert Assessment(learner, audit).accuracy and sorted(scored) == sorted(audit)


def test_rounds_and_audit_answers_after_an_import_refit_nothing(fits):
    learner = told(table(), THRESHOLD, 400)
    for node in range(1000, 1010):
        learner.tell({each: THRESHOLD[each] for each in [node, *learner.ask(4)]})
        assert Assessment(learner, range(1000, node + 1)).notes is not None
    assert fits == [set(range(400))]


def test_a_project_keeps_its_import_apart_from_later_answers(tmp_path, fits):
    project = Project.create(tmp_path / "p", from_edges(1500, [], features=X, ids=map(str, range(1500))))
    project.tell({str(node): str(THRESHOLD[node]) for node in range(200)})
    for node in range(1000, 1003):
        project.tell({str(node): str(THRESHOLD[node])})
        with Project(tmp_path / "p") as reopened:
            assert "trees" in reopened.status()["relies_on"]
    assert fits == [set(range(200))]


def test_the_result_is_the_same_from_disk_and_in_any_order(tmp_path, thresholded, fits):
    for order in range(400), range(399, -1, -1):
        graph = table()
        graph.cache = Cache(tmp_path)
        learner = Learner(graph)
        learner.tell({node: THRESHOLD[node] for node in order})
        found, expected = learner.predict(), thresholded.predict()
        assert np.array_equal(found.labels, expected.labels)
        np.testing.assert_allclose(found.confidence, expected.confidence, atol=1e-6)
    assert len(fits) == 1


def test_the_cache_drops_what_was_used_longest_ago(tmp_path):
    made = []

    def recall(number):
        def compute():
            made.append(number)
            return {"value": np.array([number])}

        return Cache(tmp_path).recent("kind", f"key{number}", compute, needed=1)["value"]

    for number in range(3 * MOST):
        assert (recall(number), recall(0)) == (number, 0)
    assert made == list(range(3 * MOST)) and len(list((tmp_path / "kind").glob("*.json"))) == MOST


@given(st.integers(0, 300), st.floats(0, 1), st.integers(0, 1000))
def test_most_answers_are_settled_and_seldom_change(imported, share_picked, seed):
    rng, count = np.random.default_rng(seed), 1500
    turns = np.arange(1, count + 1) * (np.arange(count) >= imported)
    nodes, picked = rng.permutation(5000)[:count], (rng.random(count) < share_picked) & (turns > 0)
    whole, sets = Labels(nodes, nodes % 2, 2), set()
    for size in range(500, count, 10):
        labels = replace(whole, nodes=nodes[:size], picked=picked[:size], turns=turns[:size])
        numbers = settled(labels, 5000)
        assert len(numbers) > 0.6 * size and set(numbers) >= set(range(imported))
        sets.add(numbers.tobytes())
    assert len(sets) <= 18


def test_a_large_graph_waits_for_more_answers():
    labels = Labels(np.arange(400), np.arange(400) % 2, 2)
    assert len(settled(labels, 100_000)) == 400 and not len(settled(labels, 1_000_000))


def test_raw_columns_match_a_plain_computation():
    graph, _ = library()
    links, nodes = graph.adjacency.toarray(), np.array([5, 0, 77])
    rows = RawColumns(graph, graph.adjacency).rows(np.arange(graph.n_nodes))
    own, near = np.split(rows[:, 1:], 2, axis=1)
    np.testing.assert_allclose(rows[:, 0], links.sum(axis=1), rtol=1e-5)
    np.testing.assert_array_equal(own[:, :3], graph.features)
    np.testing.assert_allclose(near, links @ own / links.sum(axis=1, keepdims=True), rtol=1e-4, atol=1e-5)
    assert own.shape[1] == 3 + 2 + 8
    np.testing.assert_array_equal(RawColumns(graph, graph.adjacency).rows(nodes), rows[nodes])


def test_trees_leave_words_out_but_not_an_amount_among_them():
    words = sp.random_array((200, 400), density=0.02, rng=0)
    for features, width in (words, 0), (sp.hstack([words, X[:200, :1]]), 1):
        graph = Graph(planted(200)[0].adjacency, features)
        columns = RawColumns(graph, graph.adjacency)
        assert (
            Boosting(columns).suits(200, 2) == bool(width)
            and columns.rows(np.arange(3)).shape[1] == 1 + 2 * width
        )


def test_propagation_matches_dense_steps(rng):
    links = planted(60)[0].adjacency
    nodes, targets, degrees = np.arange(9), rng.normal(size=(9, 2)), links.sum(axis=1).clip(min=1e-9)
    step = degrees[:, None] ** -0.4 * links.toarray() * degrees**-0.6
    values, strength = np.zeros((60, 2)), np.zeros(60)
    for _ in range(15):
        values[nodes], strength[nodes] = targets - targets.mean(axis=0), 1
        values, strength = step @ values, step @ strength
    expected = targets.mean(axis=0) + values / (strength + 0.1 * np.median(strength[strength > 0]))[:, None]
    np.testing.assert_allclose(Propagation(links).fit(nodes, targets)(np.arange(60)), expected, atol=1e-5)


def test_sources_and_hints_each_add_what_the_other_lacks(rng):
    secret = rng.random(1500) < 0.3
    truth = np.where(secret, "secret", np.where(THRESHOLD, "high", "low"))
    learner = told(table(), truth, 400)
    learner.hint(dict.fromkeys(np.flatnonzero(secret).tolist(), "secret") | {0: "never answered"})
    assert accuracy(learner, truth) > 0.97


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize(
    "graph",
    [
        library(300)[0],
        star(300),
        from_edges(300, [], features=np.ones((300, 3))),
        from_edges(300, [(0, 1)], features=X[:300, :2] * [1e30, 1e-30]),
    ],
    ids=["relations", "star", "equal rows", "extreme columns"],
)
def test_awkward_graphs_and_answers_give_finite_predictions(graph, task):
    for values in np.arange(280) % 3, np.arange(280) < 5, np.zeros(280):
        learner = Learner(graph, task=task)
        learner.tell(dict(zip(graph.ids[:280], values.tolist(), strict=True)))
        found = learner.predict()
        assert np.isfinite(found.labels.astype(float)).all() and np.isfinite(found.probabilities).all()
