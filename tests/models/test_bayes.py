"""What the default must get right. These floors catch a broken method; benchmarks hold the targets."""

import numpy as np
import pytest

from tests.graphs import from_edges, planted, ring
from whichnode import Graph, Learner
from whichnode.models.bayes import Bayes


def labelled(graph, truth, rounds, **options):
    learner = Learner(graph, **options)
    for _ in range(rounds):
        learner.tell({node: truth[node] for node in learner.ask(5)})
    return learner


def accuracy(learner, truth):
    return np.mean(learner.predict().labels == truth)


@pytest.mark.parametrize("useful", ["features", "edges"])
def test_it_relies_on_the_source_that_follows_the_classes(useful):
    graph, truth = planted(600)
    order = np.random.default_rng(0).permutation(600)
    if useful == "features":
        mixed = Graph(graph.adjacency[order][:, order], graph.features)
        alone = Graph(graph.adjacency * 0, graph.features)
    else:
        mixed, alone = Graph(graph.adjacency, graph.features[order]), Graph(graph.adjacency)
    learner = labelled(mixed, truth, 12)
    assert Bayes().fit(mixed, learner.labels).reliance[useful] > 0.7
    assert accuracy(learner, truth) > accuracy(labelled(alone, truth, 12), truth) - 0.03


def test_loud_columns_that_neighbours_do_not_share_cost_little():
    graph, truth = planted(900, features=40)
    noise = 15 * np.random.default_rng(1).normal(size=(900, 6))
    noisy = Graph(graph.adjacency, np.hstack([graph.features, noise]), scaled=True)
    assert accuracy(labelled(noisy, truth, 3), truth) > accuracy(labelled(graph, truth, 3), truth) - 0.03


def test_it_learns_from_neighbours_of_the_other_class():
    rng, truth = np.random.default_rng(0), np.arange(600) % 2
    edges = [(node, (node + 1 + 2 * rng.integers(299)) % 600) for node in range(600) for _ in range(8)]
    graph = from_edges(600, edges, features=rng.normal(size=(600, 40)) + 0.2 * truth[:, None])
    assert accuracy(labelled(graph, truth, 8), truth) > 0.93


def test_it_finds_the_borders_on_a_long_ring():
    truth = np.arange(5000) < 2000
    assert accuracy(labelled(ring(5000), truth, 6), truth) > 0.97


def test_one_feature_column_can_give_a_class_in_its_middle():
    x = np.linspace(0, 1, 300)
    truth = np.abs(x - 0.5) < 0.2
    assert accuracy(labelled(from_edges(300, [], features=x), truth, 6), truth) > 0.95


def test_an_answer_reaches_its_own_component_among_thousands():
    graph = from_edges(
        9000, [(3 * path + step, 3 * path + step + 1) for path in range(3000) for step in (0, 1)]
    )
    answers = {3 * path: "abc"[path % 3] for path in range(60)}
    learner = Learner(graph)
    learner.tell(answers)
    assert list(learner.predict([node + 2 for node in answers]).labels) == list(answers.values())


def test_the_batch_does_not_depend_on_how_the_answers_were_grouped():
    graph, truth = planted(300)
    stepwise, at_once = labelled(graph, truth, 9), Learner(planted(300)[0])
    at_once.tell(stepwise.answers)
    assert at_once.ask(7) == stepwise.ask(7)


def test_a_batch_larger_than_the_plan_is_still_distinct():
    assert len(set(Learner(ring(4000)).ask(3500, pending=[1, 2])) - {1, 2}) == 3500


def test_the_spread_of_a_regression_covers_about_what_it_should():
    graph, _ = planted(600)
    truth = 100 + 30 * graph.features[:, 0].astype(float) + 10 * np.random.default_rng(0).normal(size=600)
    prediction = labelled(graph, truth, 20, task="regression").predict()
    errors = np.abs(prediction.labels - truth)[prediction.sources == "model"]
    assert errors.mean() < 0.5 * truth.std()
    assert 0.8 < np.mean(errors < 1.645 * prediction.spread[prediction.sources == "model"]) < 0.98
