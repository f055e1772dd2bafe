"""Each folder of stored/ was written once by its format's release. Never write one again: add another."""

import shutil
import signal
import sqlite3
from pathlib import Path

import numpy as np
import pytest

from tests.project import workers
from whichnode import InputError, Project

FIRST = {"007": "shop", "7": "robot", "café": "shop", "d": None, "gone": "robot"}


@pytest.fixture
def stored(tmp_path):
    return lambda name: shutil.copytree(Path(__file__).with_name("stored") / name, tmp_path / name)


def query(folder, statement):
    return sqlite3.connect(folder / "project.sqlite").execute(statement).fetchall()


def test_a_format_1_project_opens_whole(stored):
    folder = stored("format1")
    columns = "id, change, at, who, kind, node, reason, predicted, confidence, expires, target"
    rows = query(folder, f"SELECT {columns} FROM events")
    project = Project(folder)
    assert query(folder, "PRAGMA user_version") == [(2,)]
    assert query(folder, f"SELECT {columns} FROM events") == rows
    assert project.labels() == FIRST
    assert project.classes == ["shop", "robot"] and project.skipped() == ["e"]
    assert [(each.who, each.label) for each in project.conflicts()["d"]] == [
        ("ann", "shop"),
        ("bob", "robot"),
    ]
    assert [audit.population for audit in project.audits()] == [5]
    assert project.graph.columns["title"][2] == "Title of café"
    assert (project.status()["nodes"], project.status()["edges"], project.status()["removed"]) == (9, 9, 1)
    project.tell(dict.fromkeys(project.ask(1), "shop"))
    assert list(project.predict().sources).count("human") == 4


def test_its_renamings_still_read_old_sheets_and_can_be_undone(stored):
    project = Project(stored("format1-renamed"))
    assert project.labels() == {"a": "store", "b": "bot", "c": "bot", "d": "bot", "e": "store"}
    assert project.classes == ["spare", "store", "bot"] and project.skipped() == ["f"]
    assert project.identity == "4c947295"  # what release 0.1.0 told the page
    project.tell({"g": "SHOP"})
    project.undo(change=7), project.undo(change=5)
    assert project.labels() == {"a": "Shop", "b": "bot", "c": "bot", "d": "robot", "e": "Shop", "g": "Shop"}


def test_labels_that_an_undo_respelt_stay_as_format_1_showed_them(stored):
    project = Project(stored("format1-tangled"))
    assert project.labels() == {"c": "shop", "d": "bot"}
    assert sorted(project.classes) == ["bot", "shop", "spare"]


def test_a_kill_in_the_middle_of_a_migration_loses_nothing(stored):
    folder, formats = stored("format1"), set()
    for step in range(0, 200, 2):
        process, _ = workers.start(workers.die_while_opening, folder, step)
        process.join()
        formats.update(query(folder, "PRAGMA user_version"))
        if process.exitcode != -signal.SIGKILL:
            break
    assert process.exitcode == 0 and step > 10 and formats == {(1,), (2,)}
    assert Project(folder).labels() == FIRST


def test_a_format_1_project_can_be_read_on_a_full_disk(stored):
    folder = stored("format1")
    (status,) = workers.reports(workers.start(workers.on_a_full_disk, folder, "status", 0)[1])
    assert status["labelled"] == 4 and query(folder, "PRAGMA user_version") == [(1,)]


def test_a_format_1_graph_that_would_crash_scipy_is_named(stored):
    folder = stored("format1")
    (file,) = folder.glob("graphs/*/adjacency.indices.npy")
    np.save(file, np.load(file) + 2**30)
    project = Project(folder)
    assert project.labels() == FIRST
    with pytest.raises(InputError, match="damaged"):
        project.ask()


def test_release_1_cannot_write_to_the_new_log(project):
    with pytest.raises(sqlite3.IntegrityError):
        query(project.folder, "INSERT INTO events (kind, who, change, at) VALUES ('answer', 'ann', 2, '')")


def test_a_format_2_project_opens_whole(stored):
    rows = query(folder := stored("format2"), "SELECT * FROM events")
    project = Project(folder)
    answered = {"000": "shop", "001": "robot", "002": "shop", "003": None}
    assert project.labels() == answered | {"019": "robot", "021": "robot", "016": "shop"}
    assert project.classes == ["spare", "shop", "robot"] and project.descriptions == {"robot": "Sends links"}
    assert project.skipped() == ["004"] and project.confirmed() == {"002"}
    assert [(audit.nodes, audit.sought) for audit in project.audits()] == [(["019", "021", "016"], "robot")]
    status = project.status()
    assert (status["kinds"], status["edges"], status["candidates"]) == ({"node": 25, "town": 3}, 50, 17)
    assert status["added"]["nodes"] == 1 and status["hints"]["rules"]["nodes"] == 2
    assert query(folder, "SELECT * FROM events") == rows
    row = {
        "note": "click this link to win",
        "price": 9,
        "opened": "2025-02-01",
        "town": "Graz",
        "size": "large",
    }
    assert list(project.score(nodes=[{"id": "newer", **row}]).labels) == ["robot"]
    project.rebuild()
    assert project.predict(["new"]).labels[0] == "shop"
