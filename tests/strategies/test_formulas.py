"""Each published formula, worked out densely or by hand. The spectral methods are in test_doctor.py."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.stats import entropy
from sklearn.linear_model import LogisticRegression

from tests.graphs import from_edges, planted, star
from tests.strategies.rounds import dense_transition, random_probabilities, round_of
from whichnode import Graph, Learner
from whichnode.models.features import embedding
from whichnode.models.sgc import design
from whichnode.strategies import STRATEGIES, age, alg, geem, igp, rim
from whichnode.strategies.centrality import pagerank

N = 45
_rng = np.random.default_rng(0)
GRAPH = Graph(np.triu(_rng.random((N, N)) < 0.05, 1) * _rng.uniform(1, 2, (N, N)), _rng.normal(size=(N, 3)))
TABLE = random_probabilities(N, 3)
ANSWERS = {node: node % 3 for node in range(6)}
OPEN = np.arange(6, N)
TWO_STEPS = np.linalg.matrix_power(dense_transition(GRAPH), 2)


def picks(name, size, round=None, **options):
    return STRATEGIES.create(name, **options).select(round or round_of(GRAPH, ANSWERS, TABLE), size).tolist()


def assert_greedy(chosen, objective, start=ANSWERS):
    """Each pick raises the objective of the set as far as any node could."""
    known = list(start)
    for pick in chosen:
        best = max(objective([*known, node]) for node in range(N) if node not in known)
        known.append(pick)
        assert objective(known) == pytest.approx(best, rel=1e-5)


def blobs(sizes):
    """Unlinked nodes on a line, in evenly spaced groups far apart."""
    places = [100 * group + np.arange(size) - size // 2 for group, size in enumerate(sizes)]
    return from_edges(sum(sizes), [], features=np.concatenate(places))


def test_random_is_uniform():
    firsts = [picks("random", 1, round_of(star(4), {1: 0}, seed=seed))[0] for seed in range(600)]
    assert_allclose(np.bincount(firsts), [200, 0, 200, 200], atol=40)


def test_simple_scores():
    ranks = np.array(
        list(nx.pagerank(nx.from_scipy_sparse_array(GRAPH.adjacency), tol=1e-10, max_iter=500).values())
    )
    assert_allclose(pagerank(GRAPH), ranks, atol=1e-5)
    ordered = np.sort(TABLE)
    for name, scores in {
        "degree": GRAPH.adjacency.toarray().sum(axis=1),
        "pagerank": ranks,
        "entropy": entropy(TABLE, axis=1),
        "margin": ordered[:, 1] - ordered[:, 2],
    }.items():
        assert picks(name, 5) == OPEN[np.argsort(-scores[OPEN])[:5]].tolist()


def test_age_criteria():
    table = np.array([[0.9, 0.1], [0.8, 0.2], [0.7, 0.3], [0.1, 0.9], [0.3, 0.7]])
    doubt, _, density = age.criteria(round_of(star(5), {0: 0, 3: 1}, table))
    assert_allclose(doubt, entropy(table, axis=1))
    assert_allclose(density, 1 / (1 + 2**0.5 * np.array([0.1, 0, 0.1, 0.1, 0.1])), atol=1e-6)
    assert age.percentiles(np.array([5, 1, 5, 9])).tolist() == [0.25, 0, 0.25, 0.75]


@pytest.mark.parametrize("decay", [0.995, 0.5])
def test_age_mixes_percentiles_with_a_beta_draw(decay):
    round = round_of(GRAPH, ANSWERS, TABLE)
    doubt, centrality, density = ((scores[:, None] > scores).mean(axis=1) for scores in age.criteria(round))
    weight = round.rng.beta(1, 1.005 - decay**6)
    scores = weight * centrality + (1 - weight) / 2 * (doubt + density)
    assert picks("age", 1, decay=decay) == [OPEN[scores[OPEN].argmax()]]


def test_anrmab_updates_its_arms_by_exp4():
    bandit, budget = STRATEGIES.create("anrmab", budget=10), 10
    advice = np.array(age.criteria(round_of(GRAPH, ANSWERS, TABLE)))[:, OPEN]
    advice /= advice.sum(axis=1, keepdims=True)
    (node,) = bandit.select(round_of(GRAPH, ANSWERS, TABLE), 1)
    advice = advice[:, node - 6]
    floor, odds = np.sqrt(np.log(3) / (3 * budget)), advice.mean()
    for label in range(3):
        reward = (label == TABLE[node].argmax()) / odds / (budget * (N - budget))
        weights = np.exp(floor / 2 * (reward * advice / odds + 3 * np.sqrt(np.log(N / 0.3))))
        mixture = bandit.mixture(round_of(GRAPH, ANSWERS | {node: label}, TABLE))
        assert_allclose(mixture, (1 - 3 * floor) * weights / weights.sum() + floor)


def test_alg_weighs_typical_nodes_first_and_disputed_ones_later():
    points, first = embedding(blobs([5, 5])), round_of(blobs([5, 5]), {0: 0, 9: 1}).labels
    weights, predicted = alg.appraise(points, first)
    assert_allclose(weights, [0, 0.5, 1, 0.5, 0] * 2, atol=1e-2)
    assert predicted.tolist() == [0] * 5 + [1] * 5

    points, labels = embedding(GRAPH), round_of(GRAPH, {node: node % 3 for node in range(9)}).labels
    early, late = (
        LogisticRegression(fit_intercept=False, tol=1e-8)
        .fit(design(points[:end]), labels.values[:end])
        .predict_proba(design(points))
        for end in (6, 9)
    )
    weights, predicted = alg.appraise(points, labels)
    assert np.array_equal(predicted, (early + late).argmax(axis=1))
    pace, dispute = np.cos(np.pi / 38), np.linalg.norm(early - late, axis=1)
    informative = (weights - pace * alg._typicality(points, labels)) / (1 - pace)
    for members in (predicted == value for value in range(3)):
        assert_allclose(
            informative[members],
            (dispute - dispute[members].min())[members] / np.ptp(dispute[members]),
            atol=0.01,
        )


def test_alg_covers_the_most_weight_within_the_class_quotas():
    weights, predicted = alg.appraise(embedding(GRAPH), round_of(GRAPH, ANSWERS).labels)
    known, wanted = list(ANSWERS), {0, 1, 2}

    def covered(nodes):
        return weights[TWO_STEPS[nodes].any(axis=0)].sum()

    for pick in picks("alg", 3):
        best = max(covered([*known, node]) for node in OPEN if predicted[node] in wanted)
        known.append(pick)
        wanted.remove(predicted[pick])
        assert covered(known) == pytest.approx(best)


def test_grain_objectives():
    distances = cdist(embedding(GRAPH), embedding(GRAPH))
    distances /= distances.max()

    def ball(nodes):
        return (distances[TWO_STEPS[nodes].any(axis=0)] <= 0.05).any(axis=0).sum()

    def near(nodes):
        return TWO_STEPS[nodes].any(axis=0).sum() + (1 - distances[nodes].min(axis=0)).sum()

    assert (distances <= 0.05).sum() > N
    assert_greedy(picks("grain", 6, round_of(GRAPH)), ball, start=[])
    assert_greedy(picks("grain", 6, round_of(GRAPH), diversity="nearest"), near, start=[])
    assert_greedy(picks("grain", 4, diversity="nearest"), near)


@pytest.mark.parametrize("accuracy", [1, 0.6])
@pytest.mark.parametrize(("influence", "steps"), [("code", TWO_STEPS.T), ("propagation", TWO_STEPS)])
def test_rim_activates_the_most_nodes(accuracy, influence, steps):
    trust = np.full(N, float(accuracy))
    trust[:6] = rim.RIM(accuracy=accuracy).teach(round_of(GRAPH, ANSWERS)).beliefs
    assert_allclose(rim.influence(GRAPH, 0.05, False).toarray(), TWO_STEPS * (TWO_STEPS > 0.05), atol=1e-6)
    assert_greedy(
        picks("rim", 6, accuracy=accuracy, influence=influence),
        lambda nodes: ((trust * steps)[:, nodes] > 0.05).any(axis=1).sum(),
    )


def test_rim_reliability_is_the_weighted_support_of_like_labels():
    graph, truth = planted()
    answers = dict(enumerate(truth[:18].tolist())) | {0: 1}
    trust = rim.RIM(accuracy=0.7).teach(round_of(graph, answers)).weights
    similarity = 1 - cdist(embedding(graph), embedding(graph), "cosine")
    s = ((similarity - similarity.min()) / np.ptp(similarity))[:18, :18]
    values = np.array(list(answers.values()))
    votes = (values[:, None] == values) * trust
    assert_allclose(
        trust, (votes * 0.7 * s / (0.7 * s + 0.3 * (1 - s) / 2)).sum(axis=1) / votes.sum(axis=1), atol=1e-4
    )
    assert trust.argmin() == 0


def test_igp_picks_the_largest_propagated_fall_in_entropy():
    known, table = np.full((N, 3), 1 / 3), TABLE.copy()
    known[:6] = np.eye(3)[list(ANSWERS.values())]
    table[20] = known[20] = TABLE[20] * [1, 0, 1] / (1 - TABLE[20, 1])

    def fall(node):
        after = [np.where(np.arange(N)[:, None] == node, one_hot, known) for one_hot in np.eye(3)]
        return entropy(TWO_STEPS @ known, axis=1).sum() - table[node] @ entropy(
            TWO_STEPS @ after, axis=2
        ).sum(axis=1)

    assert igp.gain(TWO_STEPS @ known, TWO_STEPS[:, [20]], known[20], table[20]) == pytest.approx(fall(20))
    left = set(OPEN)
    for pick in picks("igp", 8, round_of(GRAPH, ANSWERS, TABLE, ruled_out={20: [1]})):
        assert fall(pick) == pytest.approx(max(map(fall, left)), rel=1e-4)
        known[pick] = table[pick]
        left.remove(pick)


def test_igp_keeps_to_its_window_and_trains_on_soft_labels():
    assert set(picks("igp", 3, window=3)) == set(picks("degree", 3))
    labels = igp.IGP().teach(round_of(GRAPH, ANSWERS, TABLE, ruled_out={20: [1]}))
    assert (labels.nodes[6:].tolist(), labels.values[6:].tolist()) == ([20, 20], [0, 2])
    assert_allclose(labels.weights, [1] * 6 + list(TABLE[20, ::2] / TABLE[20, ::2].sum()))


def test_featprop_asks_for_the_middle_of_each_cluster_that_has_no_label():
    graph = blobs([3, 7, 5])
    assert picks("featprop", 3, round_of(graph)) == [6, 12, 1]
    assert picks("featprop", 2, round_of(graph, {7: 0})) == [12, 1]


def test_a_budget_fixes_one_plan_whatever_the_batches():
    learner = Learner(blobs([3, 7, 5]), STRATEGIES.create("featprop", budget=3))
    for expected in [6, 12, 1]:
        assert learner.ask(1) == [expected]
        learner.tell({expected: "a"})


def test_graphpart_gives_equal_shares_and_the_remainder_to_the_largest():
    cliques = nx.disjoint_union_all([nx.complete_graph(size) for size in (5, 12, 8)])
    cliques.add_edges_from([(0, 5), (6, 17)])
    part = np.repeat([2, 0, 1], [5, 12, 8])
    graph = Graph(nx.to_numpy_array(cliques), np.random.default_rng(0).normal(size=(25, 2)))
    assert np.array_equal(STRATEGIES.create("graphpart", parts=3).partition(graph), part)
    assert part[picks("graphpart", 7, round_of(graph), parts=3)].tolist() == [0, 1, 2, 0, 1, 2, 0]
    assert part[picks("graphpart", 2, round_of(graph, {6: 0}), parts=3)].tolist() == [1, 2]


def test_graphpart_far_leans_away_from_earlier_picks():
    graph = from_edges(
        8, [], features=[[0, 0], [1, 0], [-1, 0], [0, 0.1], [0, -0.1], [9, 1], [9, -1], [10, 0]]
    )
    points = embedding(graph)
    first, second = picks("graphpart", 2, round_of(graph), parts=2, far=True)
    scores = cdist(points[5:], [points[5:].mean(axis=0)]) - cdist(points[5:], points[[first]])
    assert (first, second) == (0, 5 + scores.argmin())


def test_geem_risk_is_that_of_retraining_with_scikit_learn():
    rows, values = design(embedding(GRAPH)), list(ANSWERS.values())

    def probabilities(nodes, labels):
        fits = [
            LogisticRegression(fit_intercept=False, tol=1e-6).fit(rows[nodes], np.equal(labels, y))
            for y in range(3)
        ]
        chances = np.column_stack([fit.predict_proba(rows)[:, 1] for fit in fits])
        return chances / chances.sum(axis=1, keepdims=True)

    now = probabilities(list(ANSWERS), values)
    slow = [
        now[node]
        @ [1 - probabilities([*ANSWERS, node], [*values, y])[OPEN].max(axis=1).mean() for y in range(3)]
        for node in OPEN[:8]
    ]
    fast = geem.risks(rows[:6], np.eye(3, dtype=np.float32)[values], rows[OPEN], rows[OPEN])
    assert_allclose(fast[:8], slow, atol=1e-3)
    first, second = picks("geem", 2, sample=None)
    assert first == OPEN[fast.argmin()]
    presumed = np.eye(3, dtype=np.float32)[[*values, now[first].argmax()]]
    others = OPEN[first != OPEN]
    assert second == others[geem.risks(rows[[*ANSWERS, first]], presumed, rows[others], rows[OPEN]).argmin()]
