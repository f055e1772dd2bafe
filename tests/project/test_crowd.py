"""Hands for many people at once."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from whichnode import Learner
from whichnode.project import hands, stock

PEOPLE = ["ann", "bob", "cy", "di"]


@pytest.fixture
def crowded(project, truth, monkeypatch):
    """Hands that deal from a stock, which is refilled only when it runs out and is never refitted."""
    monkeypatch.setattr(hands, "SECONDS", 1e9)
    monkeypatch.setattr(stock, "_in_background", lambda *_: None)
    project.tell({node: truth[node] for node in list(truth)[:9]})
    dealer = project.hands(0.2)
    dealer.of("ann"), dealer.of("bob")
    assert dealer._stock is None
    with project._ledger.choosing:  # as if somebody's hand were being chosen
        dealer.of("cy")
    assert dealer._stock
    return dealer


def test_a_crowd_gets_full_hands_and_their_explanations_without_a_fit(project, truth, crowded, monkeypatch):
    monkeypatch.setattr("whichnode.project.ledger.learner_for", None)
    for who in PEOPLE * 2:
        nodes = crowded.of(who)
        assert len(nodes) >= hands.HAND - 1  # a draw may fall on a node in another's hand
        assert crowded.of(who) == nodes
        cards = crowded.explain(nodes, 3)
        assert [bool(card["prediction"]) for card in cards] == [n not in project.drawn() for n in nodes]
        assert project.tell({node: truth[node] for node in nodes}, who=who).answered == len(nodes)
    assert not project.conflicts()
    asked = [answer for answer in project.answers() if answer.who in PEOPLE]
    assert {answer.reason for answer in asked} == {"strategy", "audit"}
    assert all(answer.predicted for answer in asked)


def test_nodes_in_stock_that_were_taken_meanwhile_are_not_dealt(project, truth, crowded):
    stocked = [node for node, _ in crowded._stock._picks[None]]
    project.tell({stocked[0]: truth[stocked[0]]}, imported=True)
    project.skip(stocked[1:2])
    assert not {*crowded.of("di")} - project.drawn() & {*stocked[:2]}


def test_a_stock_does_not_outlive_a_renaming_or_a_limit(project, truth, crowded):
    for name in "abc":
        project.rename_class(name, name.upper())
    predictions = [card["prediction"] for card in crowded.explain(crowded.of("di"), 3) if not card["audit"]]
    assert {each["label"] for each in predictions} <= {*"ABC"}
    with project._ledger.choosing:
        crowded.of("ed")
    project.limit(allowed := list(truth)[-40:])
    assert {*crowded.of("flo")} <= {*allowed}


def test_a_class_that_is_newer_than_the_stock_can_be_sought(project, truth, crowded):
    project.tell({list(truth)[-1]: "new"}, imported=True)
    assert crowded.of("di", "new")


def test_someone_left_alone_gets_todays_model_again(project, truth, crowded, monkeypatch):
    project.tell({node: truth[node] for node in list(truth)[9:40]})
    monkeypatch.setattr(hands, "SECONDS", 0)
    nodes = crowded.of("di")
    assert crowded.explain(nodes, 3) == project.explain(nodes, 3)


@pytest.mark.parametrize("on_the_draw", [False, True])
def test_an_answer_during_a_draw_repeats_it_only_if_it_falls_on_it(project, monkeypatch, on_the_draw):
    project.tell({"n0": "a", "n1": "b"})
    predict, first = Learner.predict, []

    def overtaken(learner, nodes):
        monkeypatch.undo()
        first.extend(nodes)
        other = next(node for node in project.graph.ids[2:] if (node in nodes) == on_the_draw)
        project.tell({other: "a"}, imported=True)
        return predict(learner, nodes)

    monkeypatch.setattr(Learner, "predict", overtaken)
    drawn = project.audit(10)
    assert (drawn == first) != on_the_draw
    assert not {*drawn} & project.labels().keys()
    assert project.audits()[0].population == 117


@pytest.mark.parametrize("find", [None, "b"])
def test_threads_label_every_node_once(project, truth, find):
    project.add_classes(list("abc"))
    dealer = project.hands()

    def work(who):
        given = []
        while nodes := dealer.of(who, find):
            dealer.explain(nodes, 3)
            for node in nodes:
                project.tell({node: truth[node]}, who=who)
            given += nodes
        return given

    with ThreadPoolExecutor(6) as pool:
        given = [node for nodes in pool.map(work, "uvwxyz") for node in nodes]
    assert sorted(given) == sorted(truth)
