import shutil
import sqlite3

import numpy as np
import pytest

from tests.graphs import awkward, from_edges, planted, ring
from whichnode import InputError, Learner, Project


def files(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_newer_format_is_refused_by_name(project):
    sqlite3.connect(project.folder / "project.sqlite").execute("PRAGMA user_version = 7")
    before = files(project.folder)
    with pytest.raises(InputError, match=r"format 7.*Upgrade"):
        Project(project.folder)
    assert files(project.folder) == before


def test_init_overwrites_nothing(project, tmp_path):
    project.tell({"n0": "a"})
    (tmp_path / "file").write_text("mine")
    before = files(tmp_path)
    for folder in (project.folder, tmp_path / "file", tmp_path):
        with pytest.raises(InputError, match=r"Choose a"):
            Project.create(folder, ring(4))
    assert files(tmp_path) == before


@pytest.mark.parametrize(
    "mistake",
    [
        {"strategy": "best"},
        {"model": "best"},
        {"seed": -1},
        {"labels": {9: "a"}},
        {"task": "regression", "classes": ["a"]},
    ],
)
def test_a_refused_init_leaves_nothing(tmp_path, mistake):
    with pytest.raises(InputError):
        Project.create(tmp_path / "p", ring(4), **mistake)
    assert not list(tmp_path.iterdir())


def test_only_init_builds_the_cache(project, truth):
    before = files(project.folder / "cache")
    reopened = Project(project.folder)
    for _ in range(3):
        reopened.tell({node: truth[node] for node in reopened.ask(8) + reopened.audit(3)})
    reopened.predict(), reopened.status()
    assert before and files(project.folder / "cache") == before


@pytest.mark.parametrize("harm", ["deleted", "cut short", "scrambled", "moved"])
def test_a_project_outlives_its_cache_and_its_place(project, truth, harm):
    project.tell({node: truth[node] for node in project.ask(9)})
    expected, folder = project.predict().probabilities.copy(), project.folder
    project.close()
    if harm == "moved":
        folder = folder.rename(folder.with_name("else where?#%20é"))
    elif harm == "deleted":
        shutil.rmtree(folder / "cache")
    else:
        for file in (folder / "cache").rglob("*.npy"):
            data = file.read_bytes()
            file.write_bytes(data[:128] + (b"" if harm == "cut short" else data[:127:-1]))
    assert np.allclose(Project(folder).predict().probabilities, expected, atol=1e-4)
    assert list((folder / "cache").rglob("*.npy"))


def test_an_update_keeps_every_answer_and_reaches_a_project_that_is_open(project, graph):
    project.tell({"n0": "a", "n1": "b", "n119": "c"})
    project.ask(100, who="bob"), project.audit(30)
    smaller = planted(60, ids=["new", *(f"n{number}" for number in range(58, -1, -1))])[0]
    Project(project.folder).update(smaller)
    status = project.status()
    assert (status["nodes"], status["labelled"], status["removed"]) == (60, 2, 1)
    assert set(project.ask(60) + project.audit(60)) <= set(smaller.ids)
    assert list(project.predict(["n0", "n1"]).labels) == ["a", "b"]
    assert project.tell({"n119": "a"}).corrected == 1
    project.update(graph)
    assert project.learner().answers == {"n0": "a", "n1": "b", "n119": "a"}
    assert [len(list((project.folder / part).iterdir())) for part in ("graphs", "cache")] == [3, 1]


@pytest.mark.parametrize("name", awkward())
def test_awkward_graphs_make_working_projects(tmp_path, name):
    graph = awkward()[name]
    project = Project.create(tmp_path / "p", graph)
    batch = project.ask(3)
    assert batch == [str(node) for node in Learner(graph).ask(3)]
    project.tell(dict(zip(batch, "aba", strict=False)))
    assert np.isfinite(project.predict().probabilities).all()


def test_ids_that_read_alike_as_text_are_refused(tmp_path):
    with pytest.raises(InputError, match="read alike"):
        Project.create(tmp_path / "p", from_edges(2, [], ids=["1", 1]))
