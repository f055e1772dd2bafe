"""Asking for the members of one class."""

import numpy as np
import pytest
import scipy.sparse as sp

from tests.graphs import awkward, planted, rare
from whichnode import Graph, InputError, Learner
from whichnode.models.bayes import members
from whichnode.models.bayes.members import Members
from whichnode.views import default_basis, sketch


def search(learner, truth, rounds, name=1):
    for _ in range(rounds):
        learner.tell({node: truth[node] for node in learner.ask(10, find=name)})
    return sum(label == name for label in learner.answers.values())


def test_it_finds_most_members_from_nothing_and_more_than_picks_do():
    graph, truth = rare()
    finder, labeller = (Learner(graph, classes=[0, 1]) for _ in range(2))
    labeller.tell({node: truth[node] for node in labeller.ask(90)})
    assert search(finder, truth, 9) >= 0.65 * truth.sum() > 2 * sum(labeller.answers.values())


def test_it_leaves_a_used_up_cluster_for_another():
    rng, clusters = np.random.default_rng(0), np.repeat(np.arange(12), [25, 25, *[150] * 10])
    features = 3 * rng.normal(size=(12, 40))[clusters] + rng.normal(size=(len(clusters), 40))
    learner = Learner(Graph(sp.csr_array((len(clusters),) * 2), features))
    learner.tell({0: 1, 100: 0})
    assert search(learner, (clusters < 2) * 1, 14) == 50


def test_finds_are_no_picks_and_keep_their_order():
    graph, truth = rare()
    learner = Learner(graph, classes=[0, 1])
    learner.tell({node: truth[node] for node in learner.ask(5)})
    search(learner, truth, 11)
    labels = learner.labels
    assert labels.picks.tolist() == [True] * 5 + [False] * 110 == (~labels.finds).tolist()
    assert labels.nodes.tolist() == list(learner.answers)
    assert learner.hits(1) == (truth[labels.nodes[5:]] == 1).tolist() and learner.hits(0) == []


def test_a_batch_is_the_top_of_the_ranking_less_what_may_not_be_asked():
    graph, truth = planted()
    learner = Learner(graph, "random", candidates=range(100))
    learner.tell({node: truth[node] for node in range(12)})
    ranking = learner.ranking(2)
    assert sorted(ranking) == list(range(12, 100)) and learner.ranking(2, 7) == ranking[:7]
    learner.skip(ranking[:2])
    assert learner.ask(5, find=2, pending=ranking[2:4]) == ranking[4:9]


def test_the_shortlist_gives_what_scoring_every_node_would(monkeypatch):
    graph, truth = rare()
    learner = Learner(graph, classes=[0, 1])
    search(learner, truth, 8)
    found, allowed = Members(graph, learner.default_fit()), learner.pool().mask
    nodes = np.flatnonzero(allowed)
    monkeypatch.setattr(members, "SHORTLIST", 50)
    number = learner.class_number(1)
    assert (
        found.leading(number, allowed, 10).tolist()
        == nodes[np.argsort(-found.scores(nodes)[:, number])[:10]].tolist()
    )
    assert sorted(found.ranking(number, allowed)) == nodes.tolist()


@pytest.mark.parametrize("name", awkward())
def test_any_graph_can_be_searched_to_its_end(name):
    graph = awkward()[name]
    learner, truth = Learner(graph, classes=[1]), (np.arange(graph.n_nodes) % 7 == 0) * 1
    assert search(learner, truth, graph.n_nodes // 10 + 2) == truth.sum()
    assert learner.ranking(1) == []


def test_exploring_fills_a_batch_of_any_size():
    assert len(set(Learner(rare()[0], classes=[1]).ask(1800, find=1))) == 1800


def test_a_class_that_cannot_be_found_gets_one_message():
    graph = planted()[0]
    with pytest.raises(InputError, match=r"no class 'frud'\. The classes are: 'fraud', 'ok'"):
        Learner(graph, classes=["fraud", "ok"]).ask(1, find="frud")
    with pytest.raises(InputError, match="in regression the answers are numbers"):
        Learner(graph, task="regression").ask(1, find="fraud")
    with pytest.raises(InputError, match="No answer is 'fraud' yet"):
        Learner(graph, classes=["fraud"]).ranking("fraud")


def test_the_sketch_of_a_large_graph_loses_few_of_the_likeliest(monkeypatch):
    graph, truth = rare()
    learner = Learner(graph, classes=[0, 1])
    search(learner, truth, 4)
    exact = learner.ask(10, find=1)
    monkeypatch.setattr(members, "SHORTLIST", 20)
    monkeypatch.setattr(sketch, "LARGE", 0)
    monkeypatch.setattr(sketch, "REFINED", 0.1)
    assert len({*learner.ask(10, find=1)} & {*exact}) >= 8
    vector = np.random.default_rng(0).normal(size=default_basis(graph).codes.shape[1]).astype(np.float32)
    assert np.corrcoef(sketch.times(graph, vector), default_basis(graph).codes @ vector)[0, 1] > 0.7
