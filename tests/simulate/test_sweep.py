from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from tests.graphs import planted
from whichnode import Graph, InputError
from whichnode.simulate import Case, sweep, workers
from whichnode.simulate.job import Job


def case(name="planted", seed=0):
    graph, truth = planted(seed=seed)
    return Case.labelled(name, graph, dict(enumerate(truth)))


def untimed(table):
    return table.drop(columns=["seconds", "cpu_seconds"])


SMALL = {"seeds": 2, "checkpoints": ["2c", 12]}
WIDE = SMALL | {"strategies": ["doctor-plus", "margin", "featprop"], "oracles": ["exact", "noisy"]}


@pytest.fixture(scope="module")
def serial():
    return sweep([case("one"), case("two", 1)], jobs=1, **WIDE)


@pytest.fixture
def ran(monkeypatch):
    """The jobs that have been run in this process."""
    jobs, real = [], Job.run
    monkeypatch.setattr(Job, "run", lambda job, case: jobs.append(job) or real(job, case))
    return jobs


def test_the_table_has_one_row_for_each_run_and_checkpoint(serial):
    assert len(serial) == 2 * 3 * 2 * 2 * 2
    assert not serial.duplicated(["graph", "strategy", "oracle", "seed", "budget"]).any()
    assert set(serial["questions"]) == {6, 12}
    assert set(serial["oracle"]) == {"exact", "noisy:0.7"}
    assert set(serial.query("strategy == 'doctor-plus'")["model"]) == {"bayes"}


def test_two_processes_give_the_same_table(serial):
    table = sweep([case("one"), case("two", 1)], jobs=2, **WIDE)
    pd.testing.assert_frame_equal(untimed(table), untimed(serial), check_exact=True)


def test_a_dask_cluster_gives_the_same_table(serial, ran, tmp_path):
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None, local_directory=tmp_path
    ) as cluster:
        table = sweep([case("one"), case("two", 1)], scheduler=cluster.scheduler_address, **WIDE)
    assert not ran
    pd.testing.assert_frame_equal(untimed(table), untimed(serial), check_exact=True)


def test_an_address_that_is_none_is_refused():
    with pytest.raises(InputError, match="No Dask scheduler"):
        sweep(case(), scheduler="nothing://", **SMALL)


def test_a_worker_keeps_the_graph_in_hand(monkeypatch):
    seen = []
    monkeypatch.setattr(Job, "run", lambda job, case: seen.append(case))
    first, copy, other = case(), case(), case(seed=1)
    job = Job("random", None, None, 0, None, (5,))
    list(workers.locally([(first, job), (copy, job), (other, job)], 1))
    assert seen == [first, first, other]


def test_an_interrupted_sweep_resumes_where_it_stopped(tmp_path, ran, monkeypatch):
    whole, counted = sweep(case(), jobs=1, **SMALL), Job.run

    def interrupted(job, case):
        if job.strategy == "random" and job.seed == 1:
            raise KeyboardInterrupt
        return counted(job, case)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Job, "run", interrupted)
        sweep(case(), jobs=1, folder=tmp_path, **SMALL)
    next(tmp_path.iterdir()).write_text('[{"seed"')
    ran.clear()
    resumed = sweep(case(), jobs=1, folder=tmp_path, **SMALL)
    assert len(ran) == 2  # the interrupted run and the damaged one
    pd.testing.assert_frame_equal(untimed(resumed), untimed(whole), check_exact=True)


def test_nothing_is_reused_across_settings_or_data(tmp_path, ran):
    base = case()
    edges, truth = base.graph.adjacency.copy(), base.truth.copy()
    edges.data[0], truth[base.test[0]] = 2, (truth[base.test[0]] + 1) % 3
    settings = {"graphs": base, "strategies": "random", "seeds": [0], "checkpoints": [9], "jobs": 1}
    changes = [
        {},
        {"seeds": [1]},
        {"batch": 2},
        {"start": 0},
        {"start": "1c"},
        {"checkpoints": [8]},
        {"oracles": "noisy:0.9"},
        {"oracles": "noisy:0.8"},
        {"strategies": "margin"},
        {"models": "sgc"},
        {"models": LogisticRegression(C=1)},
        {"models": LogisticRegression(C=2)},
        {"graphs": replace(base, truth=truth)},
        {"graphs": replace(base, pool=base.pool[1:])},
        {"graphs": replace(base, graph=Graph(edges, base.graph.features))},
        {"graphs": replace(base, graph=Graph(base.graph.adjacency, base.graph.features + 1))},
        {"graphs": replace(base, graph=Graph(base.graph.adjacency, base.graph.features, scaled=True))},
    ]
    for change in 2 * [*changes, {"graphs": case("renamed")}]:
        assert len(sweep(**settings | change, folder=tmp_path)) == 1
    assert len(ran) == len(changes)


def test_each_run_gets_its_own_copy_of_an_object():
    class Once:
        used = False

        def select(self, round, size):
            assert not self.used
            self.used = True
            return round.pool.sample(size, round.rng)

    table = sweep(case(), {"mine": Once()}, seeds=3, checkpoints=[7], jobs=1)
    assert table["strategy"].tolist() == ["mine"] * 3


def test_the_default_curve_has_ten_points_and_stops_with_the_pool():
    assert sweep(case(), "random", seeds=1, jobs=1)["questions"].tolist() == list(range(6, 61, 6))
    assert sweep(case(), "random", seeds=1, budget=999, jobs=1)["questions"].max() == 84


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"strategies": ["random", "dokter"]}, "no strategy 'dokter'"),
        ({"strategies": ["random", "geem:50"]}, "name=value"),
        ({"strategies": ["random", "geem:colour=red"]}, "colour"),
        ({"strategies": []}, "at least one"),
        ({"models": ["bayes", "forest"]}, "no model 'forest'"),
        ({"models": [LogisticRegression(), LogisticRegression(C=2)]}, "title"),
        ({"budget": "lots"}, "20c"),
        ({"budget": 0}, "20c"),
        ({"seeds": 0}, "seeds"),
        ({"batch": 0}, "batch"),
        ({"graphs": "corra"}, "neither a file nor"),
        ({"graphs": [case(), case()]}, "Two graphs"),
        ({"graphs": replace(case(), task="regression"), "oracles": "noisy"}, "needs classes"),
    ],
)
def test_a_mistake_is_refused_before_any_run(change, message, ran, tmp_path):
    with pytest.raises(InputError, match=message):
        sweep(**{"graphs": case(), "jobs": 1, "folder": tmp_path / "runs"} | change)
    assert not ran
    assert not (tmp_path / "runs").exists()


def test_only_labelled_nodes_are_asked_or_scored():
    graph, truth = planted()
    split = Case.labelled("part", graph, {node: truth[node] for node in range(20, 120)})
    assert (len(split.pool), len(split.test)) == (70, 30)
    assert np.array_equal(np.union1d(split.pool, split.test), np.arange(20, 120))


@pytest.mark.parametrize(
    ("labels", "task", "message"),
    [
        ({0: "a", 1: "b"}, "classification", "at least 10"),
        (dict.fromkeys(range(20), "a"), "classification", "two classes"),
        ({node: node / 7 for node in range(20)}, "classification", "--task regression"),
        (dict.fromkeys(range(20), "shop"), "regression", "needs numbers"),
    ],
)
def test_labels_that_cannot_be_simulated_are_refused(labels, task, message):
    with pytest.raises(InputError, match=message):
        Case.labelled("mine", planted()[0], labels, task=task)
