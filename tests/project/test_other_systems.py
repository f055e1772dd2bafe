"""The rules that differ on Windows and macOS, as far as Linux can stand in for them."""

import mimetypes
import os
import sqlite3
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from fastapi.testclient import TestClient

from tests.graphs import ring
from whichnode import InputError, Project
from whichnode.graph import checksums
from whichnode.web.server import application


@pytest.fixture
def windows(monkeypatch):
    """No file that is open or mapped can be moved or deleted, and neither can a folder that holds one."""
    if not sys.platform.startswith("linux"):
        pytest.skip("reads this process's mapped files, as Linux lists them")
    monkeypatch.setattr(checksums, "SMALL_BYTES", 0)

    def refusing(operation):
        def guarded(*paths, dir_fd=None):
            process = psutil.Process()
            busy = [Path(file.path) for file in process.open_files() + process.memory_maps()]
            base = Path() if dir_fd is None else Path(f"/proc/self/fd/{dir_fd}")
            if any(file.is_relative_to((base / path).resolve()) for file in busy for path in paths):
                raise PermissionError(13, "The file is being used by another process")
            return operation(*paths) if dir_fd is None else operation(*paths, dir_fd=dir_fd)

        return guarded

    for name in ("rename", "replace", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))


def test_a_project_is_made_updated_and_undone_without_moving_an_open_file(windows, tmp_path):
    project = Project.create(tmp_path / "p", ring(30), labels={0: "a", 9: "b"})
    project.predict()
    project.update(ring(40)), project.predict(), project.undo()
    assert len(project.predict().ids) == 30


def test_what_a_refused_init_could_not_delete_does_not_block_the_next(windows, tmp_path):
    with pytest.raises(InputError, match="no node"):
        Project.create(tmp_path / "p", ring(30), labels={"stranger": "a"})
    assert Project.create(tmp_path / "p", ring(30)).graph.n_nodes == 30


@pytest.mark.parametrize("content", ["", "id,label\nn0,untold\n"])
def test_a_sheet_that_is_open_in_excel_is_left_alone(project, windows, tmp_path, content):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(content)
    with sheet.open(), pytest.raises(InputError, match="Close it if it is open"):
        project.write_batch(["n1"], sheet)
    assert sheet.read_text() == content and sorted(tmp_path.iterdir()) == [project.folder, sheet]


def test_the_log_is_opened_by_path_and_synced_as_macos_needs(project, monkeypatch):
    opened, connect = [], sqlite3.connect

    def watched(address, *arguments, **options):
        opened.append((address, connect(address, *arguments, **options)))
        return opened[-1][1]

    monkeypatch.setattr(sqlite3, "connect", watched)
    Project(project.folder)
    ((address, db),) = opened
    assert address == project.folder / "project.sqlite"  # SQLite refuses file://server/share
    assert db.execute("PRAGMA fullfsync").fetchone() == (1,)


def test_a_file_managers_litter_is_ignored(tmp_path):
    (tmp_path / ".DS_Store").touch()
    Project.create(tmp_path, ring(5))
    (next(tmp_path.glob("graphs/*")) / "._ids.utf8.npy").write_bytes(b"\0\5\26\7")
    assert len(Project(tmp_path).ask(2)) == 2


def test_scripts_are_served_as_scripts_whatever_the_registry_says(project):
    mimetypes.add_type("text/plain", ".js")
    response = TestClient(application(project, "token"), "http://localhost").get("/static/main.js")
    assert response.headers["content-type"].startswith("text/javascript")


def test_a_pipe_with_a_code_page_gets_utf_8(project):
    project.tell({"n0": "商店"})
    command = [
        sys.executable,
        "-X",
        "warn_default_encoding",
        "-W",
        "error::EncodingWarning",
        "-m",
        "whichnode",
    ]
    for name in ("status", "export", "predict"):
        output = subprocess.check_output(
            [*command, name, project.folder], env=os.environ | {"PYTHONIOENCODING": "cp1252"}
        )
        assert "商店" in output.decode()
