"""Adding and scoring through Python, the commands and the server."""

import itertools
import json
import shutil
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.project import workers
from tests.web.test_api import Client
from whichnode import InputError, Project, read_graph
from whichnode.project import StorageError
from whichnode.web.guard import MAX_ROWS


def labels_of(prediction):
    return dict(zip(prediction.ids, prediction.labels, strict=True))


def test_score_stores_nothing_and_add_gives_the_same_until_it_is_undone(project, shop):
    before, history, ids = project.predict(), project.history(), [*shop.nodes["id"]]
    scored = project.score(**shop.rows)
    assert project.history() == history and scored.ids == ids
    assert np.mean([shop.truth[node] == label for node, label in labels_of(scored).items()]) > 0.8

    assert "Added 30 nodes" in project.add(**shop.rows, who="ann")[-1]
    with Project(shop.folder) as again:
        np.testing.assert_allclose(again.predict(ids).probabilities, scored.probabilities, atol=0.05)
        assert np.mean(again.predict(before.ids).labels != before.labels) < 0.02
        assert again.search(ids[0]).tolist() == [570] and again.explain(ids[:1])[0]["influences"]
        again.write_batch([ids[0], *again.ask(3, find=shop.truth[ids[0]])], shop.folder.parent / "batch.csv")
    assert shop.nodes["title"][0] in (shop.folder.parent / "batch.csv").read_text("utf-8")

    project.tell({ids[0]: "garden"}, who="bob")
    project.undo(who="ann")
    assert project.status()["added"] is None and project.status()["removed"] == 1
    np.testing.assert_array_equal(project.predict().probabilities, before.probabilities)


def test_adds_pile_up_and_a_rebuild_is_the_graph_of_all_the_rows(project, shop):
    edges = project.graph.n_edges
    project.add(nodes=shop.nodes[:10], who="ann")
    project.add(nodes=shop.nodes[10:], edges=shop.edges, who="ann")
    gained = project.status()["added"]
    whole = {
        name: pd.read_csv(shop.folder.parent / f"{name}.csv", dtype=str)
        for name in ("products", "purchases", "views")
    }
    for step in (project.rebuild, project.undo):
        step(who="ann")
        with pytest.raises(InputError, match="lack some of its rows"):
            project.update_from_files()
    for (name, old), new in zip(whole.items(), [shop.nodes, *shop.edges], strict=True):
        pd.concat([old, new]).to_csv(shop.folder.parent / f"{name}.csv", index=False)
    assert edges + gained["edges"] == read_graph(schema=shop.folder.parent / "graph.toml").n_edges

    predicted = project.predict().probabilities
    shutil.rmtree(shop.folder / "cache")
    with Project(shop.folder) as again:
        np.testing.assert_allclose(again.predict().probabilities, predicted, atol=1e-4)
    before, lines = project.predict(), project.rebuild(who="ann")
    moved = np.sum(before.labels != project.predict().labels)
    assert f"It changed {moved} of 500 predictions" in lines[-1] and project.status()["added"] is None
    assert (project.graph.n_nodes, project.graph.n_edges) == (600, edges + gained["edges"])
    project.undo(who="ann")
    assert project.status()["added"] == gained
    assert "of 500 predictions" in project.update_from_files()[-1]


def test_rows_are_not_added_twice_nor_redone_onto_another_graph(project, shop):
    again = [{"from_product": "P0001", "to_product": "P0002"}]
    project.add(edges=again, who="ann")
    with pytest.raises(InputError, match="added before"):
        project.add(edges=again)
    project.add(nodes=shop.nodes, who="ann")
    project.undo(who="ann")
    redo = project.history()[-1].change
    project.undo(who="ann")
    with pytest.raises(InputError, match="Bring that back first"):
        project.undo(change=redo)


def test_a_damaged_addition_is_named_and_can_be_undone(project, shop):
    project.add(**shop.rows, who="ann")
    (shop.folder / "graphs" / project.settings["graph"] / "ids.utf8.npy").write_bytes(b"")
    with Project(shop.folder) as again:
        with pytest.raises(StorageError, match=r"ids\.utf8"):
            again.predict()
        again.undo(who="ann")
        assert again.graph.n_nodes == 570


def test_an_audit_stands_only_for_the_nodes_that_it_could_have_drawn(project, shop):
    project.tell({node: shop.truth[node] for node in project.audit(40)})
    project.add(**shop.rows)
    status = project.status()
    assert status["left_out"] == 30 and not project.audit_chances()[570:].any()
    assert status["added"] | {"edges": 0} == {
        "nodes": 30,
        "edges": 0,
        "unlike": [],
        "rebuild_due": False,
        "audit_due": False,
        "notes": [],
    }
    odd = shop.nodes.assign(title="quantum flux", price="9999")
    lines = project.add(
        nodes=pd.concat([odd.assign(id=odd["id"] + mark) for mark in "abcd"], ignore_index=True)
    )
    added = project.status()["added"]
    assert {"numbers"} < {*added["unlike"]} and "look unlike the old" in lines[-1]
    assert (
        added["rebuild_due"]
        and added["audit_due"]
        and "none stands for 150 added nodes" in added["notes"][-1]
    )
    project.tell({node: shop.truth[node[:5]] for node in project.audit(60)})
    assert not project.status()["added"]["audit_due"] and project.status()["left_out"] == 0


def test_hints_and_limits_hold_across_an_add(project, shop):
    project.hint(dict([*shop.truth.items()][:570]), "rules")
    project.limit(
        where={"price": shop.nodes["price"][0:1].tolist() + project.graph.columns["price"][200:201]}
    )
    before = project.predict()
    project.add(**shop.rows)
    assert np.mean(project.predict(before.ids).labels != before.labels) < 0.02
    assert shop.nodes["id"][0] in project.ask(10)
    project.hint(shop.truth, "rules")
    assert np.mean(project.predict().labels == [*shop.truth.values()]) > 0.95


def test_a_format_1_project_is_asked_for_one_update(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "project/stored/format1", tmp_path / "old")
    with Project(folder) as project:
        rows = {"nodes": [{"id": "new", "size": 2}], "edges": [{"source": "new", "target": "007"}]}
        for method in (project.score, project.add):
            with pytest.raises(InputError, match="`whichnode update` once"):
                method(**rows)
        ids = [*project.graph.ids]
        edges = pd.DataFrame({"source": ids[1:], "target": ids[:-1]})
        project.update_from_files(edges, pd.DataFrame({"id": ids, "size": range(len(ids))}), force=True)
        assert project.score(**rows).ids == ["new"]


def test_a_kill_at_any_step_leaves_the_old_graph_or_the_new(tmp_path):
    edges = pd.DataFrame({"source": ["n0", "n1", "n2"], "target": ["n1", "n2", "n3"]})
    Project.create(first := tmp_path / "first", read_graph(edges), labels={"n0": "a", "n3": "b"}).close()
    sizes = set()
    for step in itertools.count(0, 17):
        folder = shutil.copytree(first, tmp_path / f"project{step}")
        process, _ = workers.start(workers.die_at_step, folder, "add", step)
        process.join()
        with Project(folder) as project:
            sizes.add(len(project.predict().ids))
            project.add(edges=[{"source": "n3", "target": "later"}])
            assert len([*(folder / "graphs").iterdir()]) == project.graph.n_nodes - 3
        if process.exitcode != -signal.SIGKILL:
            break
    assert process.exitcode == 0 and sizes == {4, 5}


def test_the_commands(run, shop):
    for name, table in zip(("today", "sales", "clicks"), [shop.nodes, *shop.edges], strict=True):
        table.to_csv(f"{name}.csv", index=False)
    rows = "project --nodes today.csv --edges sales.csv --edges viewed_next=clicks.csv"
    scored = run(f"score {rows} --probabilities")
    assert scored.ids == [*shop.nodes["id"]] and "p(garden)" in scored.rows[0]
    assert "Added 30 nodes" in run(f"add {rows}").err
    assert "Added      30 nodes and " in run("status project").out
    assert json.loads(run("status project --json").out)["nodes"] == 600
    assert "already has 30 ids" in run(f"add {rows}", fails=True).err
    assert "It changed" in run("rebuild project").err and "No rows were added" in run("rebuild project").err
    run("undo project")
    assert run("undo project").err.endswith(": add.\n")


def test_the_server_scores_rows_and_reads_no_file(project, shop):
    client = Client(project)
    rows = {
        "nodes": shop.nodes.to_dict("records"),
        "edges": {"viewed_next": shop.edges[1].to_dict("records")},
    }
    found, expected = client.post("/api/score", json=rows).json()["predictions"], project.score(**rows)
    assert {row["id"]: row["label"] for row in found} == labels_of(expected)
    assert found[0]["probabilities"][found[0]["label"]] == found[0]["confidence"]
    file = str(shop.folder.parent / "products.csv")
    for body in (
        {"nodes": file},
        {"nodes": [file]},
        {"nodes": {"product": file}},
        {"features": {"product": file}},
    ):
        assert client.post("/api/score", json=body).status_code == 422
    for body in (
        {"nodes": [{"id": "new"}]},
        {},
        {"nodes": []},
        {"nodes": {}},
        {"nodes": [{}]},
        {"features": []},
    ):
        assert client.post("/api/score", json=body).status_code == 400
    many = [rows["nodes"][0] | {"id": f"new {number}"} for number in range(2_000)]
    assert len(client.post("/api/score", json={"nodes": many}).json()["predictions"]) == 2_000
    assert client.post("/api/score", content=bytes(MAX_ROWS + 1)).status_code == 413
    project.add(**shop.rows)
    assert client.read("card", node=found[0]["id"]) and client.read("map")
    row = rows["nodes"][0] | {"id": "one more"}
    assert client.post("/api/score", json={"nodes": [row]}).json()["predictions"][0]["source"] == "model"


def test_edges_that_bring_nothing_change_nothing(tmp_path):
    edges = pd.DataFrame({"source": [*"abc"], "target": [*"bcd"]})
    with Project.create(tmp_path / "p", read_graph(edges), labels={"a": "x", "d": "y"}) as project:
        history = project.history()
        assert "nothing was added" in project.add(edges=[{"source": "b", "target": "a"}])[-1]
        assert project.history() == history
        found, notices = project.score_quietly(edges=[{"source": "e", "target": None}])
        assert found.ids == ["e"] and "lacks one of its two ends" in notices[0]
