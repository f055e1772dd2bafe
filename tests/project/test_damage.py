"""A changed bit is noticed and named, or it changes nothing."""

import csv
import os
import random
import shutil
import sqlite3
import warnings
from contextlib import suppress

import numpy as np
import pytest

from tests.graphs import planted
from whichnode import InputError, Notice, Project
from whichnode.graph import checksums
from whichnode.project import StorageError


def flip(file, bit):
    """The file keeps its size and its time of modification."""
    data, status = bytearray(file.read_bytes()), file.stat()
    data[bit // 8] ^= 1 << bit % 8
    file.write_bytes(data)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.fixture(params=["read", "mapped"])
def any_size(request, monkeypatch):
    if request.param == "mapped":
        monkeypatch.setattr(checksums, "SMALL_BYTES", 0)


@pytest.fixture
def answered(any_size, project, truth):
    project.tell({node: truth[node] for node in project.ask(12)})
    return project


def test_a_flipped_bit_in_any_graph_file_is_named_and_an_update_fixes_it(answered, graph):
    labels, rng = answered.labels(), random.Random(0)
    for file in sorted(answered.folder.glob("graphs/*/*")):
        for bit in (90, rng.randrange(8 * file.stat().st_size)):
            flip(file, bit)
            with pytest.raises(StorageError, match=rf"{file.name} does not match.*whichnode update"):
                Project(answered.folder).status()
            flip(file, bit)
    flip(file, 0)
    reopened = Project(answered.folder)
    reopened.update(graph)
    assert reopened.labels() == labels and reopened.status()["labelled"] == 12


def test_fixing_a_graph_keeps_its_audit(answered, graph, truth):
    answered.tell({node: truth[node] for node in answered.audit(20)})
    accuracy = answered.status()["accuracy"]
    flip(next(answered.folder.glob("graphs/*/adjacency.indices.npy")), 2000)
    reopened = Project(answered.folder)
    reopened.update(graph)
    assert accuracy and reopened.status()["accuracy"] == accuracy


def test_a_large_file_is_read_through_only_when_touched_or_after_a_week(answered, monkeypatch):
    monkeypatch.setattr(checksums, "SMALL_BYTES", 0)
    Project(answered.folder).ask()
    read, checksum = [], checksums.checksum
    monkeypatch.setattr(checksums, "checksum", lambda file: read.append(file) or checksum(file))
    Project(answered.folder).ask(2)
    assert read == []
    monkeypatch.setattr(checksums, "TRUST_SECONDS", -1)
    Project(answered.folder).ask(3)
    assert set(answered.folder.glob("graphs/*/*")) <= set(read)


def test_the_cache_of_another_graph_is_rebuilt(answered, tmp_path, graph):
    expected = answered.predict().probabilities.copy()
    shuffled = np.random.default_rng(0).permutation(120)
    twin = type(graph)(graph.adjacency[shuffled][:, shuffled], graph.features[shuffled], graph.ids)
    other = Project.create(tmp_path / "other", twin)
    answered.close()
    (ours,), (theirs,) = (each.folder.glob("cache/*") for each in (answered, other))
    shutil.copytree(theirs, ours, dirs_exist_ok=True)
    assert np.allclose(Project(answered.folder).predict().probabilities, expected, atol=1e-4)


def test_a_flipped_bit_in_the_log_is_named_or_changes_nothing(project, truth):
    project.tell({node: truth[node] for node in project.ask(12)})
    project.rename_class("a", "shop"), project.undo()
    file, history, noticed = project.folder / "project.sqlite", project.history(questions=True), 0
    whole = file.read_bytes()
    warnings.simplefilter("always")  # or a repeated notice is dropped
    used = [at for at, byte in enumerate(whole) if byte or at % 4096 < 16]
    for at in random.Random(0).sample(used, 1500):
        file.write_bytes(whole)
        flip(file, 8 * at + at % 8)
        try:
            with Project(project.folder) as reopened:
                assert reopened.history(questions=True) == history
        except InputError as error:
            noticed += 1
            assert "damaged" in str(error) or "format" in str(error), str(error)
    assert noticed > 750


def test_the_loss_of_the_last_event_is_noticed(project):
    project.tell({"n0": "a"})
    log = sqlite3.connect(project.folder / "project.sqlite")
    log.executescript("DROP TRIGGER never_deleted; DELETE FROM events WHERE node = 'n0'")
    with pytest.raises(StorageError, match="last events are missing"):
        Project(project.folder).labels()


def test_the_whole_answers_of_a_damaged_log_are_rescued(project, tmp_path):
    project.audit(3)
    project.tell({"n0": "first", "n1": "second", "n2": "third"})
    project.rename_class("third", "last")
    file = project.folder / "project.sqlite"
    file.write_bytes(file.read_bytes().replace(b"second", b"sekond"))
    with pytest.raises(StorageError, match=r"event 10 does not match.*--rescue"):
        Project(project.folder).labels()
    with pytest.warns(Notice, match="1 event of 12 could not be read.*check 'n1'"):
        assert Project.rescue(project.folder, tmp_path / "saved.csv") == 2
    rows = csv.DictReader((tmp_path / "saved.csv").read_text("utf-8-sig").splitlines())
    assert {row["id"]: row["label"] for row in rows} == {"n0": "first", "n2": "last"}


def test_a_rescue_says_when_it_lacks_something_and_seldom_lacks_much(project, truth, tmp_path, recwarn):
    project.tell(truth, imported=True), project.correct({"n0": "last"})
    project.write_answers(saved := tmp_path / "saved.csv")
    file, expected, found = project.folder / "project.sqlite", saved.read_bytes(), []
    whole = file.read_bytes()
    warnings.simplefilter("always")  # or a repeated notice is dropped
    used = [at for at, byte in enumerate(whole) if byte or at % 4096 < 16]
    for at in [whole.index(b"last"), *random.Random(0).sample(used, 200)]:
        file.write_bytes(whole), flip(file, 8 * at + at % 8), saved.unlink(missing_ok=True), recwarn.clear()
        with suppress(StorageError):
            found.append(Project.rescue(project.folder, saved))
            assert saved.read_bytes() == expected or recwarn.pop(Notice)
    assert sum(count >= 118 for count in found) > 190


@pytest.mark.parametrize("content", [b"", b"not a database" * 100])
def test_a_file_that_is_no_log_is_named(project, content):
    (project.folder / "project.sqlite").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        Project(project.folder)


@pytest.mark.parametrize("lost", ["graph.json", "adjacency.data.npy", "features.npy"])
def test_a_missing_graph_file_keeps_the_answers(project, lost):
    project.tell({"n0": "a"})
    next(project.folder.glob(f"graphs/*/{lost}")).unlink()
    reopened = Project(project.folder)
    with pytest.raises(InputError, match="whichnode update"):
        reopened.ask()
    assert reopened.labels() == {"n0": "a"}


def test_a_pickle_in_the_graph_is_not_loaded(tmp_path):
    project = Project.create(tmp_path / "p", planted()[0])
    (file,) = project.folder.glob("graphs/*/features.npy")
    np.save(file, np.array([{}], object), allow_pickle=True)
    with pytest.raises(ValueError, match=r"(?i)pickle|object"):
        checksums.load(file)
    with pytest.raises(InputError, match="damaged"):
        Project(project.folder).ask()
