import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from tests.graphs import planted
from whichnode import Assessment, Graph, InputError, Learner, Project, draw_audit, read_graph
from whichnode.assess import atlas
from whichnode.cli import main
from whichnode.graph.ids import Ids
from whichnode.graph.kinds import Kind
from whichnode.graph.relations import Relation

IDS = [f"secret{number}" for number in range(120)]
NASTY = '<script>$x^$</script><img src="a">&amp;'
NAMES = [NASTY, "b", "c"]
GRAPH, CLASSES = planted(ids=IDS)
TRUTHS = {
    "classification": [NAMES[number] for number in CLASSES],
    "multilabel": [
        [NAMES[number].replace(";", "")] + ["even"] * (at % 2) for at, number in enumerate(CLASSES)
    ],
    "regression": (1000.0 * CLASSES + np.arange(120)).tolist(),
}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self.text = html, set(), ""
        self.feed(re.sub(r"<style.*?</style>", "", html, flags=re.DOTALL))
        assert not self.tags & {"script", "img", "link", "a"}
        assert not re.search(r'href="[^#]|url\([^#]|@import', html)
        assert not re.search(r"\b(nan|None|False)\b", self.text)

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_endtag(self, tag):
        self.text += " " * (tag in ("td", "p", "h2", "h3"))

    def handle_data(self, data):
        self.text += data


@pytest.fixture(autouse=True)
def few_points(monkeypatch):
    monkeypatch.setattr(atlas, "POINTS", 5)  # so few need no t-SNE


def worked_on(folder, task="classification", find=None):
    project, truth = Project.create(folder, GRAPH, task=task), dict(zip(IDS, TRUTHS[task], strict=True))
    project.tell({node: truth[node] for node in IDS[::20]}, who="cy", imported=True)
    project.tell({node: truth[node] for node in project.ask(12, who="<b>ann", find=find)}, who="<b>ann")
    project.tell({node: truth[node] for node in project.audit(25, who="bo", find=find)}, who="bo")
    return project


def report_of(project):
    project.write_report(file := project.folder.parent / "report.html")
    return Page(file.read_text("utf-8"))


@pytest.mark.parametrize(
    ("task", "find"), [*((task, None) for task in TRUTHS), ("classification", NASTY)], ids=[*TRUTHS, "find"]
)
def test_its_figures_are_those_that_status_prints(tmp_path, capsys, task, find):
    with worked_on(tmp_path / "project", task, find) as project:
        page = report_of(project)
    with pytest.raises(SystemExit):
        main(["status", str(project.folder)])
    ranges = r"\([\d,.%]+ to [\d,.%]*[\d%]"
    printed = re.findall(ranges, capsys.readouterr().out)
    assert printed
    assert set(re.findall(ranges, page.text)) == set(printed)
    assert ("The search for" in page.text) == bool(find) != ("Learning curve" in page.text)
    assert task == "regression" or NASTY[:-1] in page.text
    assert "secret" not in page.html
    assert "bo 25 – 25 – " in page.text
    assert "<b>ann 12 12 – – " in page.text


@pytest.mark.parametrize("task", TRUTHS)
@pytest.mark.parametrize("answers", [0, 1, 120])
def test_without_an_audit_it_claims_nothing(tmp_path, task, answers):
    labels = dict(zip(IDS[:answers], TRUTHS[task], strict=False))
    with Project.create(tmp_path / "project", GRAPH, task=task, labels=labels) as project:
        page = report_of(project)
    assert f"{answers} of 120" in page.text
    assert "Not measured" in page.text
    assert "% to " not in page.text


def test_it_says_which_classes_and_people_it_leaves_out(tmp_path):
    with Project.create(tmp_path / "project", GRAPH, classes=[f"c{n}" for n in range(105)]) as project:
        for number in range(32):
            project.tell({IDS[number]: f"c{number}"}, who=f"person {number}")
        text = report_of(project).text
    assert "5 classes with fewer answers are left out" in text
    assert "2 others 2 2" in text


def test_it_warns_of_a_limit_and_of_added_rows_as_status_does(tmp_path):
    graph = read_graph(pd.DataFrame({"source": IDS[1:], "target": IDS[:-1]}))
    with Project.create(tmp_path / "project", graph, labels={IDS[0]: "a"}) as project:
        project.add(edges=[{"source": IDS[at], "target": f"new{at}"} for at in range(40)])
        project.limit(IDS[:50])
        text, notes = report_of(project).text, project.status()["added"]["notes"]
    assert "limited to 50 nodes" in text
    assert notes
    assert all(each in text for each in notes)


def relational():
    kinds = [Kind("<img>", Ids([NASTY, "p", "q"]), columns={NASTY: "xyz"}), Kind("<a>", Ids(["u", "v"]))]
    return Graph.from_relations(kinds, [Relation(NASTY, "<img>", "<a>", np.array([[0, 1, 2], [0, 0, 1]]))])


def test_kinds_and_relations_are_listed_as_text(tmp_path):
    with Project.create(tmp_path / "project", relational(), labels={"p": "a", "q": "b"}) as project:
        assert f"{NASTY} <img> to <a> 3" in report_of(project).text


def test_the_command_overwrites_no_sheet_and_no_file_of_the_project(tmp_path):
    Project.create(folder := tmp_path / "project", GRAPH).close()
    for name in ("project/project.sqlite", "batch.csv", "missing/report.html"):
        with pytest.raises(InputError, match=r"ends in \.html"), Project(folder) as project:
            project.write_report(tmp_path / name)
    with pytest.raises(SystemExit) as ended:
        main(["report", str(folder), "-o", str(tmp_path / "shown.html")])
    assert not ended.value.code
    assert "Start labelling" in (tmp_path / "shown.html").read_text("utf-8")


@pytest.mark.parametrize("task", TRUTHS)
def test_each_point_of_the_curve_is_the_assessment_of_a_learner_with_fewer_answers(task):
    truth, learner = dict(zip(IDS, TRUTHS[task], strict=True)), Learner(GRAPH, task=task)
    picks = learner.ask(20)
    learner.tell({node: truth[node] for node in picks})
    audit = draw_audit(learner, 15)
    learner.tell({node: truth[node] for node in audit})
    curve = Assessment(learner, audit).learning_curve()
    assert (min(curve), max(curve), len(curve)) == (15, 35, 6)
    for answers, figure in curve.items():
        earlier = Learner(GRAPH, task=task, candidates=set(IDS) - set(picks))
        earlier.tell({node: truth[node] for node in picks[: answers - 15] + audit}, picked=picks)
        assert figure.interval == pytest.approx(
            getattr(Assessment(earlier, audit), learner.task.measure).interval, rel=1e-3
        )


@pytest.mark.parametrize("task", TRUTHS)
def test_notebooks_show_text_as_text(tmp_path, task):
    with worked_on(tmp_path / "project", task) as project:
        learner, found = project.learner(), project.assess()
    shown = [Page(each._repr_html_()).text for each in (learner, learner.predict(), found)]
    assert "43 of 120 nodes" in shown[0]
    assert "human (43)" in shown[1]
    assert shown[1].count("secret") == 10
    assert "from 25 audit answers" in shown[2]
    assert found.advice.reason in shown[2]
    assert task == "regression" or NASTY[:-1] in shown[0]


def test_a_graph_and_a_learner_show_without_building_a_basis(monkeypatch):
    monkeypatch.setattr("whichnode.models.bayes.default_basis", None)
    learner = Learner(graph := relational())
    assert "No answers yet" in Page(learner.predict()._repr_html_()).text
    learner.tell({"p": "a", "q": "b"})
    assert "a (1), b (1)" in Page(learner._repr_html_()).text
    assert f"{NASTY}: <img> to <a> (3)" in Page(graph._repr_html_()).text
