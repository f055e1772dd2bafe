"""Nothing is lost, shown with real processes."""

import random
import shutil
import signal
import sqlite3
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.graphs import ring
from tests.project import workers
from whichnode import InputError, Learner, Project


def test_every_acknowledged_answer_survives_100_kills_and_no_tell_is_half_saved(project):
    project.tell({"n1": "a", "n2": "b", "n3": "c"}, who="first")
    moments, acknowledged = random.Random(0), set()
    for kill in range(100):
        process, pipe = workers.start(workers.tell_for_ever, project.folder, str(kill))
        assert pipe.recv() == "ready"
        if kill % 2:
            pipe.poll(60)  # so that some tells get through, however busy the machine is
        time.sleep(moments.uniform(0, 0.025))
        process.kill()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        acknowledged.update(workers.reports(pipe))
        saved = Counter(answer.who for answer in project.answers())
        assert acknowledged <= saved.keys() and set(saved.values()) == {3}
    assert acknowledged
    assert Project(project.folder).answers() == project.answers()
    log = sqlite3.connect(project.folder / "project.sqlite")
    assert log.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_8_writers_get_disjoint_batches_and_lose_nothing(project):
    project.tell({"n0": "a"}, who="first")
    barrier = workers.context.Barrier(8)
    running = {f"w{n}": workers.start(workers.label, project.folder, f"w{n}", barrier, 4) for n in range(8)}
    told = [(node, who) for who, (_, pipe) in running.items() for b in workers.reports(pipe) for node in b]
    for process, _ in running.values():
        process.join()
        assert process.exitcode == 0
    assert len({node for node, _ in told}) == len(told) == 8 * 4 * 3
    assert {(a.node, a.who) for a in project.answers() if a.node != "n0"} == set(told)
    assert {node: len(answers) for node, answers in project.conflicts().items()} == {"n0": 9}


def test_threads_share_one_project(project, truth):
    def label(who):
        for _ in range(12):
            (node,) = project.ask(1, who=who)
            project.tell({node: truth[node]}, who=who)
            project.status()

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(label, "uvwxyz"))
    assert len(project.answers()) == len(project.labels()) == 72


@pytest.mark.parametrize("method", ["ask", "predict"])
def test_no_lock_is_held_while_fitting(project, monkeypatch, method):
    project.tell({"n0": "a", "n1": "b"})
    fit, fits = getattr(Learner, method), []

    def fit_while_another_writes(*arguments, **options):
        sqlite3.connect(project.folder / "project.sqlite", timeout=0).executescript("BEGIN EXCLUSIVE; COMMIT")
        with ThreadPoolExecutor(1) as thread:
            fits.append(thread.submit(project.labels).result(timeout=30))
        return fit(*arguments, **options)

    monkeypatch.setattr(Learner, method, fit_while_another_writes)
    project.ask(3), project.audit(3), project.tell({f"n{number}": "c" for number in range(2, 12)})
    assert fits


def test_a_batch_is_chosen_again_if_someone_takes_it_during_the_fit(project, monkeypatch):
    ask, bobs = Learner.ask, []

    def overtaken(*arguments, **options):
        monkeypatch.undo()
        bobs.extend(Project(project.folder).ask(5, who="bob"))
        return ask(*arguments, **options)

    monkeypatch.setattr(Learner, "ask", overtaken)
    assert project.ask(5, who="ann") == Learner(project.graph).ask(5, pending=bobs)


@pytest.mark.parametrize("job", ["init", "init in an empty folder", "update"])
def test_a_kill_at_any_step_of_a_build_leaves_the_old_state_or_the_new(tmp_path, job):
    folder, outcomes = tmp_path / "project", set()
    job, *inside = job.split(" in ")
    for step in range(0, 1000, 3):
        shutil.rmtree(folder, ignore_errors=True)
        if inside:
            folder.mkdir()
        if job == "update":
            workers.build(folder, "init")
        process, _ = workers.start(workers.die_at_step, folder, job, step)
        process.join()
        if job == "init" and not (folder / "project.sqlite").exists():
            outcomes.add("old")
            workers.build(folder, job)
        with Project(folder) as project:
            assert project.labels() == {"0": "a", "1": "b"} and len(project.ask(2)) == 2
            outcomes.add("old" if (job, project.graph.n_nodes) == ("update", 8) else "new")
        if process.exitcode == 0:
            break
        assert process.exitcode == -signal.SIGKILL
    assert process.exitcode == 0 and outcomes == {"old", "new"}
    assert [entry.name for entry in tmp_path.iterdir()] == ["project"]


@pytest.mark.parametrize(("job", "room"), [("tell", 0), ("tell", 12_000), ("update", 100), ("init", 100)])
def test_a_full_disk_gives_a_clear_error_and_leaves_the_project_whole(project, job, room):
    project.tell({"n0": "a", "n1": "b"})
    history, graphs = project.history(), list((project.folder / "graphs").iterdir())
    folder = project.folder.with_name("new") if job == "init" else project.folder
    (message,) = workers.reports(workers.start(workers.on_a_full_disk, folder, job, room)[1])
    assert "disk has room" in message and "Nothing was changed" in message
    assert Project(project.folder).history() == history
    assert list((project.folder / "graphs").iterdir()) == graphs
    assert list(project.folder.parent.iterdir()) == [project.folder]
    assert project.tell({"n2": "c"}).answered == 1


def test_a_project_can_be_read_on_a_full_disk(project):
    project.tell({"n0": "a"})
    (status,) = workers.reports(workers.start(workers.on_a_full_disk, project.folder, "status", 0)[1])
    assert status["labelled"] == 1


def test_two_updates_do_not_run_at_once(project, monkeypatch):
    def second_update(*_):
        with pytest.raises(InputError, match="Another init"):
            Project(project.folder).update(ring(3))

    monkeypatch.setattr("whichnode.project.updating.warm", second_update)
    project.update(ring(5))
    assert project.graph.n_nodes == 5
