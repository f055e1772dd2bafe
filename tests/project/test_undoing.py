import shutil

import numpy as np
import pytest

from tests.graphs import planted, ring
from whichnode import InputError, Project


def test_an_update_is_undone_with_its_labels_and_can_be_made_again(project, truth):
    project.tell({node: truth[node] for node in project.ask(9)})
    labels, expected, settings = project.labels(), project.predict().probabilities, project.settings
    smaller = ring(3, ids=["n0", "x", "y"])
    project.update(smaller, labels={"x": "z"})
    project.undo()
    assert (project.labels(), project.settings) == (labels, settings) and "z" not in project.classes
    assert np.allclose(Project(project.folder).predict().probabilities, expected, atol=1e-4)
    project.update(smaller, labels={"x": "z"})
    assert project.labels()["x"] == "z"


def test_updates_are_undone_last_first_and_only_to_a_graph_that_is_there(project):
    first = project.settings["graph"]
    project.update(ring(5)), project.update(ring(6))
    with pytest.raises(InputError, match="Undo that first"):
        project.undo(change=2)
    project.undo()
    shutil.rmtree(project.folder / "graphs" / first)
    with pytest.raises(InputError, match="deleted or damaged"):
        project.undo()
    assert project.graph.n_nodes == 5


@pytest.mark.parametrize(
    "change",
    [
        lambda project: project.tell({"n0": "b", "n5": "c"}),
        lambda project: project.correct({"n1": "c"}),
        lambda project: project.skip(["n0"]),
        lambda project: project.restore(),
        lambda project: project.confirm(["n0"]),
        lambda project: project.add_classes(["z"]),
        lambda project: project.rename_class("a", "z"),
        lambda project: project.merge_classes("a", "b"),
        lambda project: project.update(ring(4)),
    ],
)
def test_every_change_can_be_undone_and_so_can_its_undo(project, change):
    def view():
        fresh = Project(project.folder)
        return fresh.answers(), fresh.class_list(), fresh.skipped(), fresh.confirmed(), fresh.graph.n_nodes

    project.tell({"n0": "a", "n1": "b"}), project.skip(["n2"])
    before = view()
    change(project)
    after = view()
    project.undo()
    assert view() == before != after
    project.undo(change=project.history()[-1].change)
    assert view() == after


def test_a_confirmation_lasts_as_long_as_the_label(project):
    project.tell({"n0": "a"})
    project.confirm(["n0"], who="bob")
    project.rename_class("a", "z")
    assert project.confirmed() == {"n0"}
    project.tell({"n0": "b"})
    assert project.confirmed() == set()
    with pytest.raises(InputError, match="no label"):
        project.confirm(["n1"])


def test_an_undone_answer_puts_the_node_back_in_its_batch(project):
    (node,) = project.ask(1, who="bob")
    project.tell({node: "a"}, who="bob"), project.undo(who="bob")
    assert [(ask.node, ask.who) for ask in project.reservations()] == [(node, "bob")]


def test_telling_a_projects_learner_changes_no_project(project):
    project.tell({"n0": "a", "n1": "b"})
    project.learner().tell({"n2": "c"})
    assert list(project.predict().sources).count("human") == 2 and "n2" not in project.learner().answers


def test_imported_labels_are_no_audit_answers(project):
    first, second = project.audit(2)
    project.tell({first: "a"}, imported=True), project.tell({second: "b"})
    assert project.audited() == [second]


def test_an_audit_stands_only_for_the_nodes_that_it_could_have_drawn(project, truth, graph):
    project.tell({"n0": "a"})
    project.tell({node: truth[node] for node in project.audit(17)})
    assert project.audit_chances() is None
    project.undo(node="n0")
    project.update(planted(150, ids=[*(f"new{number}" for number in range(30)), *graph.ids])[0])
    assert project.audit_chances().tolist() == [0] * 31 + [17 / 119] * 119
    second = project.audit(7)
    project.tell(dict.fromkeys(second[:4], "a"))
    assert not project.audit_chances()[:31].any()
    project.tell(dict.fromkeys(second, "a"))
    assert np.allclose(project.audit_chances()[[0, -1]], [7 / 133, 7 / 133 + 17 / 119])
