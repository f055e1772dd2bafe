import time
from collections import Counter

import pytest
from scipy.stats import chisquare

from tests.graphs import from_edges, ring
from whichnode import InputError, Learner, Project


def test_a_project_asks_what_a_learner_asks(tmp_path, graph, truth):
    project, learner = Project.create(tmp_path / "p", graph, seed=3), Learner(graph, seed=3)
    for answered in (6, 2, 6, 0, 6):
        batch = Project(project.folder).ask(6)
        assert batch == learner.ask(6) == project.ask(6)
        answers = {node: truth[node] for node in batch[:answered]}
        project.tell(answers)
        learner.tell(answers)
    held = project.ask(6)
    volunteered = {next(node for node in graph.ids if node not in [*held, *learner.answers]): "a"}
    project.tell(volunteered)
    learner.tell(volunteered)
    assert project.ask(6) == learner.ask(6)
    assert list(project.predict().labels) == list(learner.predict().labels)


def test_a_batch_is_chosen_round_the_others_and_stays_while_they_work(project, graph, truth):
    anns, bobs = project.ask(5, who="ann"), project.ask(5, who="bob")
    assert bobs == Learner(graph).ask(5, pending=anns)
    project.tell({node: truth[node] for node in bobs}, who="bob")
    written = len(project.history(questions=True))
    assert project.ask(5, who=" ANN") == anns
    assert len(project.history(questions=True)) == written


def test_keep_tops_a_batch_up(project):
    first, second = project.ask(2, who="ann")
    project.tell({first: "a"}, who="ann")
    batch = project.ask(2, who="ann", keep=True)
    assert batch[0] == second and batch[1] not in (first, second)
    assert [ask.node for ask in project.reservations()] == batch


def test_abandoned_reservations_expire_and_can_be_given_back(project, monkeypatch):
    anns = project.ask(5, who="ann", hours=1)
    later = time.time() + 3601
    monkeypatch.setattr(time, "time", lambda: later)
    assert project.reservations() == []
    assert project.ask(5, who="bob") == anns
    project.release(who="bob")
    assert project.ask(5, who="cat") == anns
    project.tell({anns[0]: "a"}, who="ann")
    assert project.answers()[0].reason == "strategy"


def test_no_labels_or_one_class_still_gives_a_batch_and_claims_nothing(tmp_path):
    edges = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)]
    project = Project.create(tmp_path / "p", from_edges(6, edges, ids="abcdef"), classes=["shop", "bot"])
    assert {node in "abc" for node in project.ask(2)} == {True, False}
    project.tell({"a": "shop", "b": "shop"})
    assert project.ask(1)[0] in "def"
    prediction = project.predict()
    assert "one class" in prediction.warning
    assert prediction.confidence[prediction.sources == "model"].max() < 1
    assert project.status()["accuracy"] is None


def test_the_pool_runs_out(tmp_path):
    project = Project.create(tmp_path / "p", ring(4, ids="abcd"), labels={"a": "x", "b": "y"})
    assert sorted(project.ask(10)) == ["c", "d"]
    project.tell({"c": "x", "d": "y"})
    assert project.ask(10) == project.audit(10) == []


def test_a_skipped_node_stays_out_until_restored_and_is_still_predicted(project):
    project.tell({"n0": "a", "n1": "b"})
    (top,) = project.ask(1)
    project.skip(top)
    reopened = Project(project.folder)
    assert top not in reopened.ask(120)
    assert reopened.classes == ["a", "b"] and reopened.status()["labelled"] == 2
    assert reopened.predict([top]).labels[0] in ("a", "b")
    assert reopened.restore() == [top]
    assert reopened.ask(1) == [top]


@pytest.mark.parametrize("options", [{"n": -1}, {"n": 2.5}, {"hours": 0}, {"who": " "}])
def test_a_senseless_request_is_refused(project, options):
    for method in (project.ask, project.audit):
        with pytest.raises(InputError):
            method(**options)


def test_an_audit_is_uniform_over_unanswered_nodes_skipped_and_reserved_ones_too(tmp_path):
    graph, seen = ring(8, ids="abcdefgh"), Counter()
    for seed in range(40):
        with Project.create(
            tmp_path / str(seed), graph, labels={"a": "x"}, strategy="random", seed=seed
        ) as project:
            project.skip("b")
            project.ask(2, who="bob")
            seen.update(project.audit(3))
    assert set(seen) == set("bcdefgh")
    assert chisquare(list(seen.values())).pvalue > 0.01


def test_an_audit_records_its_draw_and_what_came_before(project, graph, truth):
    before = {node: truth[node] for node in project.ask(9)}
    project.tell(before)
    guess = project.predict()
    drawn = project.audit(10)
    project.tell({node: truth[node] for node in drawn[:4] + project.ask(3)})
    (audit,) = Project(project.folder).audits()
    assert audit.nodes == drawn and audit.population == 111
    assert set(graph.ids.at(project.population(audit))) == set(graph.ids) - set(before)
    assert project.learner(before=audit.id).answers == before
    assert [draw.predicted for draw in audit.draws] == list(guess.labels[graph.ids.positions(drawn)])
    assert {answer.reason for answer in project.answers(drawn)} == {"audit"}


def test_audit_nodes_are_never_taken_by_the_strategy_and_pass_on_when_abandoned(project, monkeypatch):
    anns = project.audit(10, who="ann", hours=1)
    assert project.audit(10, who="ann", hours=1) == anns
    bobs = project.audit(10, who="bob")
    assert not set(anns) & set(bobs)
    later = time.time() + 3601
    monkeypatch.setattr(time, "time", lambda: later)
    assert not set(project.ask(120, who="cat")) & {*anns, *bobs}
    assert project.audit(12, who="dan")[:10] == anns
    assert [len(audit.nodes) for audit in project.audits()] == [10, 10, 2]


def test_an_audit_asks_again_for_a_node_that_was_skipped_before_the_draw(tmp_path):
    project = Project.create(tmp_path / "p", ring(3, ids="abc"))
    project.skip("a")
    assert sorted(project.audit(3)) == sorted(project.audit(3)) == ["a", "b", "c"]
    project.skip("a")
    assert sorted(project.audit(3)) == ["b", "c"]
