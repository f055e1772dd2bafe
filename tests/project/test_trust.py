import csv
import json
import subprocess
import sys

import pytest

from tests.graphs import planted
from whichnode import Learner, Project
from whichnode.assess import Assessment
from whichnode.cli import main
from whichnode.project import trust


@pytest.fixture
def run(project, capsys):
    def run(command, *arguments, folder=project.folder):
        with pytest.raises(SystemExit) as ending:
            main([command, str(folder), *arguments])
        return ending.value.code or capsys.readouterr().out

    return run


def answer(project, truth, nodes):
    project.tell({node: truth[node] for node in nodes}, who="ann")
    return nodes


def test_status_gives_no_figure_until_an_audit_is_answered(project, truth, run):
    picks = answer(project, truth, project.ask(30))
    audit = project.audit(25)
    assert json.loads(run("status", "--json"))["accuracy"] is None
    assert "No audit yet" in run("status")

    answer(project, truth, audit)
    learner = Learner(project.graph)
    learner.tell(project.labels(), picked=picks)
    expected = Assessment(learner, audit).accuracy
    found = json.loads(run("status", "--json"))["accuracy"]
    assert found == pytest.approx({name: getattr(expected, name) for name in ("estimate", "low", "high")})
    assert f"({expected.low:.0%} to " in run("status") and "from 25 audit answers" in run("status")
    baseline = json.loads(run("status", "--json"))["baseline"]
    assert baseline == {
        "label": baseline["label"],
        "accuracy": pytest.approx(1 / 3, abs=0.15),
        "beaten": True,
    }
    assert f"{baseline['accuracy']:.0%} by always answering '{baseline['label']}'" in run("status")


def test_an_audit_with_gaps_is_flagged(project, truth):
    answer(project, truth, project.ask(20))
    audit = project.audit(20)
    answer(project, truth, audit[3:])
    assert project.status()["notes"] == []
    project.skip(audit[:3])
    (gaps,) = project.status()["notes"]
    assert "3 of the 20" in gaps


def test_the_figure_leaves_out_the_nodes_of_an_update_until_they_are_audited(project, truth, run):
    answer(project, truth, project.audit(30))
    graph, classes = planted(240, ids=[f"n{number}" for number in range(240)])
    project.update(graph)
    assert project.status()["left_out"] == 120
    assert "The figure leaves out 120 nodes" in run("status")
    project.tell({node: "abc"[classes[int(node[1:])]] for node in project.audit(20)})
    assert (project.status()["left_out"], project.status()["audited"]) == (0, 50)


def test_suspects_lists_a_mistake_first(project, truth, run):
    assert run("suspects") == "id,label,suggested,chance\n"
    answer(project, truth, list(truth)[:60])
    project.tell({"n3": "b"}, who="ann")
    (first,) = csv.DictReader(run("suspects", "-n", "1").splitlines())
    assert (first["id"], first["label"], first["suggested"]) == ("n3", "b", "a")
    assert "1 doubtful answer;" in run("status")
    project.confirm(["n3"])
    assert "n3," not in run("suspects") and project.status()["suspects"] == 0


def test_explain_names_the_answers_and_keeps_quiet_on_audit_nodes(project, truth, run):
    assert "Few answers" in run("explain", "n99")
    answer(project, truth, list(truth)[:30])
    heaviest = trust.assess(project).why_predicted("n99")[0]
    assert run("explain", "n99").startswith("n99 is a, ")
    assert f"{heaviest.node}  a" in run("explain", "n99")
    assert "no node 'stranger'" in run("explain", "stranger")
    hidden = json.loads(run("explain", project.audit(1)[0], "--json"))
    assert (hidden["prediction"], hidden["influences"]) == (None, [])


def test_a_regression_project_reports_its_error(tmp_path, run):
    graph, truth = planted()
    with Project.create(tmp_path / "amounts", graph, task="regression") as project:
        project.tell({node: 10.0 * truth[int(node)] for node in project.audit(40)})
        status, (node,) = project.status(), project.ask(1)
    assert status["accuracy"] is None and 0 < status["error"]["low"] < status["error"]["high"] < 10
    assert status["baseline"] == {"label": 10, "error": pytest.approx(20 / 3, abs=1.5), "beaten": True}
    assert "by always answering 10" in run("status", folder=project.folder)
    assert "on average" in run("status", folder=project.folder)
    assert "±" in run("explain", node, folder=project.folder)


def test_the_trust_figures_load_no_heavy_library(project, truth):
    answer(project, truth, project.audit(40))
    script = "import sys, whichnode; whichnode.Project(sys.argv[1]).status(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, project.folder], text=True).split()
    assert not {"sklearn", "pandas", "duckdb"} & set(loaded)
