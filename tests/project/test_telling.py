import random
import sqlite3

import numpy as np
import pytest

from tests.graphs import ring
from whichnode import InputError, Project
from whichnode.project import Reply
from whichnode.project.classes import lookalike
from whichnode.project.state import State


def test_the_log_records_who_when_why_and_the_prediction_before(tmp_path, graph, truth):
    project = Project.create(tmp_path / "p", graph, labels={"n0": "a", "n1": "b"}, who="ann")
    (asked,), (drawn,) = project.ask(1, who="bob"), project.audit(1, who="bob")
    other = next(node for node in list(graph.ids)[2:] if node not in (asked, drawn))
    guess = project.predict([asked, drawn, other])
    project.tell(dict.fromkeys([asked, drawn, other], "c"), who="bob")
    held, _, *answers = Project(project.folder).answers()
    assert (held.who, held.reason, held.predicted) == ("ann", "imported", None)
    assert [answer.reason for answer in answers] == ["strategy", "audit", "volunteered"]
    assert [answer.predicted for answer in answers] == list(guess.labels)
    assert np.allclose([answer.confidence for answer in answers], guess.confidence, atol=1e-5)
    assert all(answer.who == "bob" and answer.at.endswith("Z") for answer in answers)


def test_the_log_cannot_be_rewritten(project):
    log = sqlite3.connect(project.folder / "project.sqlite")
    for statement in ("DELETE FROM events", "UPDATE events SET who = 'x'"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            log.execute(statement)


@pytest.mark.parametrize(
    "bad", [{"nobody": "a"}, {"n2": None}, {"n2": float("nan")}, {"n2": " "}, {"n2": "x" * 201}]
)
def test_a_tell_is_all_or_nothing(project, bad):
    with pytest.raises(InputError):
        project.tell({"n1": "a"} | bad)
    assert len(project.history()) == 1


def test_two_labels_for_a_node_in_one_file_are_refused_with_both_lines(project):
    with pytest.raises(InputError, match=r"line 5.*line 2"):
        project.tell([Reply("n1", "a", where="line 2"), Reply("n1", "b", where="line 5")])
    assert project.tell([Reply("n1", "a"), Reply("n1", " A")]).answered == 1


def test_repeating_a_tell_changes_nothing_even_after_a_merge(project):
    answers = {"n1": "shop", "n2": "shops"}
    project.tell(answers)
    project.merge_classes("shops", "shop")
    history = project.history()
    assert project.tell(answers).unchanged == 2
    assert project.history() == history


def test_case_and_spacing_make_no_new_class(project):
    project.tell({"n1": "Pet  shop", "n2": " pet shop ", "n3": "café", "n4": "CAFE\u0301"})
    assert project.status()["classes"] == {"Pet shop": 2, "café": 2}


def test_a_second_answer_corrects_and_another_persons_is_a_conflict(project):
    project.tell({"n0": "a", "n1": "b", "n2": "typo"}, who="ann")
    assert project.tell({"n2": "a"}, who="Ann").corrected == 1
    assert project.classes == ["a", "b"] and not project.conflicts()

    assert project.tell({"n2": "b"}, who="bob").conflicts == ["n2"]
    assert [(answer.who, answer.label) for answer in project.conflicts()["n2"]] == [
        ("ann", "a"),
        ("bob", "b"),
    ]
    assert "n2" not in project.learner().answers and "n2" not in project.ask(120)
    assert project.status()["labelled"] == 3

    project.tell({"n2": "b"}, who="cat")
    assert project.learner().answers["n2"] == "b" and "n2" in project.conflicts()

    project.correct({"n2": "a"}, who="dan")
    assert project.learner().answers["n2"] == "a" and not project.conflicts()
    assert "correction stands" in project.tell({"n2": "b"}, who="bob").warnings[0]
    assert not project.conflicts()
    project.undo(who="dan")
    assert len(project.conflicts()["n2"]) == 3


def test_a_class_appears_draws_a_warning_is_merged_and_the_merge_is_undone(project):
    project.tell({"n0": "shop", "n1": "bot"})
    receipt = project.tell({"n2": "agency", "n3": "shops"})
    assert receipt.new_classes == ["agency", "shops"]
    assert len(receipt.warnings) == 1 and "'shops' looks like 'shop'" in receipt.warnings[0]
    assert project.predict().classes == ["shop", "bot", "agency", "shops"]
    project.merge_classes("shops", "shop")
    assert project.predict().probabilities.shape == (120, 3) and project.labels()["n3"] == "shop"
    project.undo()
    assert project.labels() == {"n0": "shop", "n1": "bot", "n2": "agency", "n3": "shops"}


@pytest.mark.parametrize(
    ("name", "expected"), [("gardn", "garden"), ("bto", "bot"), ("topic 12", None), ("cat", None)]
)
def test_lookalikes(name, expected):
    assert lookalike(name, ["garden", "bot", "topic 11", "car"]) == expected


def test_undoing_a_renaming_takes_later_answers_along(project):
    project.tell({"n0": "shop"})
    project.rename_class("SHOP", "store")
    renaming = project.history()[-1].change
    project.tell({"n1": "store", "n2": "shop"})
    assert project.status()["classes"] == {"store": 3}
    project.undo(change=renaming)
    assert project.status()["classes"] == {"shop": 3}
    project.rename_class("shop", "Shop")
    assert project.status()["classes"] == {"Shop": 3}


def test_class_changes_that_make_no_sense_are_refused(project):
    project.add_classes(["a", "b"])
    for change, names, message in [
        (project.rename_class, ("a", "B"), "merge"),
        (project.rename_class, ("z", "y"), "classes are: a, b"),
        (project.merge_classes, ("a", "A"), "one class already"),
    ]:
        with pytest.raises(InputError, match=message):
            change(*names)
    with pytest.raises(InputError, match="limit"):
        project.add_classes(range(1001))


def test_undo_takes_back_ones_own_last_change_and_spares_held_labels(tmp_path, graph):
    project = Project.create(tmp_path / "p", graph, labels={"n0": "a"}, classes=["z"], who="ann")
    project.tell({"n1": "a", "n2": "b"}, who="ann")
    project.tell({"n1": "b"}, who="ann")
    project.tell({"n3": "c"}, who="bob")
    project.undo(who="ann")
    assert project.labels() == {"n0": "a", "n1": "a", "n2": "b", "n3": "c"}
    project.undo(who="ann", node="n1")
    project.undo(who="ann")
    assert project.labels() == {"n0": "a", "n3": "c"}
    with pytest.raises(InputError, match="nothing to undo"):
        project.undo(who="ann")


def test_regression_gives_a_mean_and_a_spread(tmp_path):
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    truth = 100 + 10 * np.sin(angles)
    graph = ring(60, features=np.c_[np.sin(angles), np.cos(angles)])
    project = Project.create(tmp_path / "p", graph, task="regression")
    project.tell({node: truth[int(node)] for node in project.ask(12)})
    prediction = Project(project.folder).predict()
    guessed = prediction.sources == "model"
    assert np.abs(prediction.labels - truth)[guessed].mean() < 0.5 * truth.std()
    assert (prediction.spread[guessed] > 0).all()
    with pytest.raises(InputError, match="a finite number"):
        project.tell({"0": "high"})
    with pytest.raises(InputError, match="no classes"):
        project.add_classes(["a"])
    for who, value in {"ann": 1, "bob": "2", "cat": 9.0}.items():
        project.tell({prediction.ids[guessed.argmax()]: value}, who=who)
    assert list(project.labels().values())[-1] == 2


@pytest.mark.parametrize("task", ["classification", "multilabel"])
@pytest.mark.parametrize("seed", range(3))
def test_the_short_cut_for_first_answers_gives_the_same_state(tmp_path, graph, task, seed):
    class Forgetful(dict):
        def __contains__(self, _):
            return False

    rng = random.Random(seed)
    with Project.create(tmp_path / "project", graph, task=task) as project:
        for step in range(30):
            who = rng.choice(["ann", "bob"])
            nodes = rng.sample(list(graph.ids), 4) + project.ask(2, who=who)
            project.tell({node: rng.choice("abc") for node in nodes}, who=who)
            if step % 7 == 6:
                project.rename_class(project.classes[0], f"name {step}", who=who)
            if step % 5 == 4:
                project.undo(who=who)
        events = project.history(questions=True)
    quick, slow = State(events), State()
    slow._read = Forgetful()
    slow.extend(events)
    for name in ("said", "votes", "reserved", "_values", "_since"):
        assert getattr(quick, name) == getattr(slow, name)
    assert quick.classes.listing() == slow.classes.listing()
    assert quick.labels == {node: slow._combined(node) for node in slow.votes}
