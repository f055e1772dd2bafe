import pytest

from tests.graphs import planted
from whichnode import InputError, Learner, Project

SOME = [f"n{number}" for number in range(0, 120, 4)]


def by_region(size):
    ids = [f"n{number}" for number in range(size)]
    return planted(size, ids=ids, columns={"Region": ["North", "south ", "east"] * (size // 3)})[0]


def test_only_candidates_are_asked_and_audited_as_in_a_learner(tmp_path, graph):
    project = Project.create(tmp_path / "p", graph, candidates=SOME)
    assert project.ask(5) == Learner(graph, candidates=SOME).ask(5)
    assert sorted(project.audit(99)) == sorted(SOME) and project.status()["candidates"] == 30
    project.tell({"n1": "a", "n2": "b"})
    assert len(project.predict().ids) == 120


def test_a_limit_ends_open_batches_and_can_be_lifted_or_undone(project):
    project.ask(10, who="bob"), project.audit(10, who="bob")
    project.limit(SOME)
    assert set(project.ask(10, who="bob") + project.audit(10, who="bob")) <= set(SOME)
    project.limit()
    assert project.status()["candidates"] == 120
    project.undo()
    assert project.status()["candidates"] == 30


def test_a_rule_holds_for_the_nodes_of_an_update(tmp_path, graph):
    project = Project.create(tmp_path / "p", by_region(30))
    project.limit(where={"region": ["north", "South"]})
    project.update(by_region(60))
    assert {int(node[1:]) % 3 for node in project.ask(60)} == {0, 1} and project.status()["candidates"] == 40
    with pytest.raises(InputError, match="limited by the column 'Region'"):
        project.update(graph)
    assert project.graph.n_nodes == 60


def test_an_audit_under_a_limit_never_speaks_for_other_nodes(project, truth):
    project.limit(SOME)
    project.tell({node: truth[node] for node in project.audit(20)})
    status = project.status()
    assert status["accuracy"] and status["left_out"] == 90 and "limited" in status["notes"][-1]
    project.limit()
    assert project.status()["left_out"] == 90


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"nodes": ["x"]}, "no node 'x'"),
        ({"where": {"size": 1}}, "only 'Region'"),
        ({"where": {"region": "west"}}, "'North'"),
    ],
)
def test_a_limit_that_does_not_fit_is_refused(tmp_path, rule, message):
    with pytest.raises(InputError, match=message):
        Project.create(tmp_path / "p", by_region(30)).limit(**rule)
