"""Two workers on loopback must give what one machine gives."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.graphs import library
from whichnode import Graph, InputError, Project, on_cluster
from whichnode.graph import blocks, cluster, executors
from whichnode.graph.diffusion import Diffusion
from whichnode.io import limits, read_dataset
from whichnode.views import default_basis

N = 9_000  # three spans
TRUTH = np.arange(N) % 3


def edges(count=20_000):
    rng = np.random.default_rng(0)
    source = rng.integers(N, size=count)
    stray = rng.integers(3, size=count) * (rng.random(count) < 0.3)
    return pd.DataFrame(
        {"source": source, "target": 3 * rng.integers(N // 3, size=count) + (source + stray) % 3}
    )


def nodes():
    values = np.eye(3)[TRUTH] + np.random.default_rng(1).normal(size=(N, 3))
    return (
        pd.DataFrame(values, columns=[*"abc"]).rename_axis("id").reset_index().sample(frac=1, random_state=0)
    )


def parted(frame, folder, count=3):
    folder.mkdir()
    (folder / "_SUCCESS").touch()
    for number, rows in enumerate(np.array_split(np.arange(len(frame)), count)):
        frame.iloc[rows].to_parquet(folder / f"part-{number}.parquet", index=False, row_group_size=2_500)
    return folder


def both(address, tmp_path, *files, **options):
    """What the cluster read, once it is shown to be what one machine reads."""
    expected = read_dataset(*files, **options)
    with on_cluster(address, tmp_path):
        found = read_dataset(*files, **options)
    assert found.graph.ids == expected.graph.ids and found.schema == expected.schema
    assert (found.graph.adjacency != expected.graph.adjacency).nnz == 0
    assert [line for line in found.summary.lines() if "This machine" not in line] == expected.summary.lines()
    return str(found.summary)


MESSES = {
    "numbers": lambda frame: frame,
    "text": lambda frame: frame.astype(str).radd("ü/"),
    "weights": lambda frame: frame.assign(weight=frame.index % 4 / 2),
    "gaps, which make floats": lambda frame: frame.assign(
        target=frame.target.where(frame.index % 7_001 < 7_000)
    ),
    "other names, and a row number": lambda frame: frame.set_axis(["from", "to"], axis=1).assign(
        id=frame.index
    ),
    "both directions": lambda frame: pd.concat([frame, frame.set_axis(["target", "source"], axis=1)]),
}


@pytest.mark.parametrize("mess", MESSES)
def test_parts_are_read_as_on_one_machine(address, tmp_path, mess, monkeypatch):
    monkeypatch.setattr("whichnode.io.parted.files.SAMPLE", 900)
    assert "This machine" not in both(address, tmp_path, parted(MESSES[mess](edges()), tmp_path / "edges"))


def test_ids_are_matched_to_a_node_table_as_on_one_machine(address, tmp_path):
    table = nodes().iloc[50:].assign(id=lambda frame: "N" + frame.id.astype(str))
    files = sorted(parted(edges().astype(str).radd("n"), tmp_path / "edges").glob("part*"))
    summary = both(address, tmp_path, files, table)
    assert (
        "another spelling" in summary
        and "added without features" in summary
        and "This machine" not in summary
    )


def test_folders_by_a_column_need_only_that_it_is_ignored(address, tmp_path):
    edges().assign(day=np.arange(20_000) % 3).to_parquet(tmp_path / "edges", partition_cols=["day"])
    assert "described by 'day', which --ignore-columns" in both(address, tmp_path, tmp_path / "edges")
    assert "This machine" not in both(address, tmp_path, tmp_path / "edges", ignore_columns=["day"])


def test_other_edges_are_read_here_if_they_fit(address, tmp_path, monkeypatch):
    edges().to_csv(tmp_path / "edges.csv", index=False)
    assert "no one table of Parquet" in both(address, tmp_path, tmp_path / "edges.csv")
    folder = parted(edges().set_axis(["author_id", "paper_id"], axis=1), tmp_path / "wrote")
    assert "several kinds" in both(address, tmp_path, folder)
    monkeypatch.setattr(limits, "memory", lambda: 1_000)
    with (
        on_cluster(address, tmp_path),
        pytest.raises(InputError, match="cannot read the edges, as the graph"),
    ):
        read_dataset(folder)


def test_a_bad_row_is_named_wherever_it_is(address, tmp_path, monkeypatch):
    monkeypatch.setattr("whichnode.io.parted.files.SAMPLE", 900)
    folder = parted(
        edges().assign(weight=np.where(np.arange(20_000) == 15_999, -2, 1)), tmp_path / "edges", 2
    )
    with (
        on_cluster(address, tmp_path),
        pytest.raises(InputError, match=r"part-1.parquet, row 6000: the weig"),
    ):
        read_dataset(folder)
    assert [each.name for each in tmp_path.iterdir()] == ["edges"]


@pytest.mark.parametrize("large", [False, True])
def test_init_and_update_predict_as_on_one_machine(address, tmp_path, run, monkeypatch, large):
    monkeypatch.setattr(blocks, "LARGE", 0 if large else np.inf)
    parted(edges(), tmp_path / "edges")
    nodes().to_parquet(tmp_path / "nodes.parquet", index=False)
    pd.DataFrame({"id": range(30), "label": TRUTH[:30]}).to_csv(tmp_path / "labels.csv", index=False)
    run("init alone --edges edges --nodes nodes.parquet --labels labels.csv")
    told = run(f"init spread --edges edges --nodes nodes.parquet --labels labels.csv --cluster {address}").err
    assert "This machine" not in told and not [*tmp_path.glob("whichnode-work*")]
    with Project("alone") as alone, Project("spread") as spread:
        assert np.mean(alone.predict().labels == spread.predict().labels) > 0.99
        assert np.mean(spread.predict(range(N)).labels.astype(int) == TRUTH) > 0.7
    assert len(run("ask spread -n 5").ids) == 5
    if not large:
        assert "It changed 0 of" in run(f"update spread --cluster {address}").err


def test_relations_are_set_up_by_the_same_code(address, tmp_path):
    expected = default_basis(library()[0]).codes
    with on_cluster(address, tmp_path):
        np.testing.assert_array_equal(default_basis(library()[0]).codes, expected)


def test_a_killed_worker_costs_only_time(address, tmp_path):
    def fatal_once(block):
        image = times(block)
        if block.start == 6_144 and not mark.exists():  # the first block of its span is written by now
            mark.touch()
            os._exit(1)
        return image

    adjacency, mark, ones = read_dataset(edges()).graph.adjacency, tmp_path / "died", np.ones(N)
    rows = np.random.default_rng(0).random((adjacency.shape[0], 8), np.float32)
    with on_cluster(address, tmp_path), blocks.workers_for(len(rows)) as workers:
        times = Diffusion(workers, adjacency, ones[: len(rows)], ones[: len(rows)]).times(rows)
        np.testing.assert_allclose(workers.rows(8, fatal_once), adjacency @ rows, rtol=1e-5)
    assert mark.exists()


def test_working_files_go_when_their_arrays_do(address, tmp_path):
    with on_cluster(address, tmp_path):
        (scratch,), values = tmp_path.iterdir(), np.arange(100_000)
        first, second = executors.cluster.get().map(lambda step: values[::step] + 1, [1, 2])
        assert len([*scratch.iterdir()]) == 2
        del first
        assert len([*scratch.iterdir()]) == 1
        np.testing.assert_array_equal(second, values[::2] + 1)
    assert not [*tmp_path.iterdir()]


def test_a_worker_that_cannot_see_the_folder_is_named(address, tmp_path, monkeypatch):
    check = cluster._check_workers
    monkeypatch.setattr(
        cluster, "_check_workers", lambda client, _: check(client, str(Path("/no/such/place")))
    )
    with (
        pytest.raises(InputError, match=r"worker at tcp://127.* cannot write"),
        on_cluster(address, tmp_path),
    ):
        Graph(np.eye(2))


def test_an_address_that_is_none_leaves_nothing(run, tmp_path):
    pytest.importorskip("distributed")
    assert "No Dask scheduler" in run("init p --edges e --cluster nothing://", fails=True).err
    assert not [*tmp_path.iterdir()]


def test_an_empty_part_and_a_late_column_are_named(address, tmp_path):
    folder = parted(edges(), tmp_path / "edges")
    (folder / "part-8.parquet").touch()
    edges(50).assign(at="noon").to_parquet(folder / "part-9.parquet")
    summary = both(address, tmp_path, folder, ignore_columns=["at"])
    assert "0 bytes" in summary and "part-0.parquet lacks 'at'" in summary and "This machine" not in summary
    edges(50).assign(weight=2).to_parquet(folder / "part-9.parquet")
    with (
        on_cluster(address, tmp_path),
        pytest.raises(InputError, match=r"part-0.parquet, row 1: the weight is e"),
    ):
        read_dataset(folder)
