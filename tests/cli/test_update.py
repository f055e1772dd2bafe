import dataclasses
import json
import shutil
from itertools import pairwise
from pathlib import Path

import numpy as np

from whichnode import Graph, Project, read_graph
from whichnode.arrays import dense
from whichnode.cli.reading import OPTIONS
from whichnode.io.schema.options import Options


def edit(name, without=None, add=()):
    lines = [line for line in Path(name).read_text("utf-8").splitlines() if not (without and without in line)]
    Path(name).write_text("\n".join([*lines, *add]) + "\n", "utf-8")


def edges(graph):
    return {(graph.ids[a], graph.ids[b]) for a, b in zip(*graph.adjacency.nonzero(), strict=True)}


def test_new_files_replace_the_graph_and_every_answer_stays(run, shop):
    run("correct shop P0001 garden"), run("correct shop P0002 pets")
    (asked,) = run("ask shop -n 1").ids
    for node in ("P0001", asked):
        edit("nodes.csv", node), edit("edges.csv", node)
    edit("nodes.csv", add=["NEW,Large dog lead,9.00"]), edit("edges.csv", add=["NEW,P0002"])
    assert "1 new, 2 removed" in run("update shop --edges edges.csv --nodes nodes.csv").err
    Path("late.csv").write_text(f"id,label\n{asked},office\n")
    run("tell shop late.csv")
    facts = json.loads(run("status shop --json").out)
    assert (facts["nodes"], facts["labelled"], facts["removed"]) == (599, 1, 2)
    assert run("export shop").ids == ["P0001", "P0002", asked]
    assert run("predict shop").rows[-1]["id"] == "NEW"


def test_new_nodes_alone_keep_the_edges(run, shop):
    before = edges(Project("shop").graph)
    edit("nodes.csv", "P0001", ["NEW,Large dog lead,9.00"])
    run("update shop --nodes nodes.csv")
    graph = Project("shop").graph
    assert edges(graph) == {pair for pair in before if "P0001" not in pair}
    assert graph.columns["title"][graph.ids.find("NEW")] == "Large dog lead"


def test_new_edges_alone_keep_the_nodes(run, shop):
    before = read_graph("edges.csv", "nodes.csv").kind.features
    edit("edges.csv", "P0001", ["NEW,P0002"])
    run("update shop --edges edges.csv")
    graph, expected = Project("shop").graph, read_graph("edges.csv", "nodes.csv")
    assert graph.ids == expected.ids and edges(graph) == edges(expected)
    for name, (matrix, _) in graph.kind.features.items():
        assert (
            np.array_equal(dense(matrix)[:600], dense(before[name].matrix)) and not dense(matrix)[600].any()
        )
    assert list(graph.columns["title"]) == list(expected.columns["title"])


def test_features_from_a_file_are_not_dropped_unawares(run, shop):
    np.save("features.npy", np.random.default_rng(0).random((600, 4)))
    run("update shop --nodes nodes.csv --features features.npy")
    assert "--features too" in run("update shop --nodes nodes.csv", fails=True).err


def test_a_file_of_additions_is_not_taken_for_the_whole_graph(run, shop):
    Path("more.csv").write_text("id,title,price\nNEW,Large dog lead,9.00\nNEWER,Small tent,5.00\n")
    assert "600 of the project's 600 nodes" in run("update shop --nodes more.csv", fails=True).err
    assert Project("shop").graph.n_nodes == 600
    run("update shop --nodes more.csv --force")
    assert Project("shop").graph.n_nodes == 2


def test_options_are_remembered_and_held_labels_never_replace_answers(run):
    Path("nodes.csv").write_text("code,kind,secret,size\na,shop,1,1\nb,bot,5,2\nc,,3,4\n")
    run("init p --nodes nodes.csv --id-column code --label-column kind --ignore-columns secret")
    run("correct p a agency")
    edit("nodes.csv", add=["d,bot,7,3"])
    run("update p --nodes nodes.csv")
    project = Project("p")
    assert project.labels() == {"a": "agency", "b": "bot", "d": "bot"}
    assert list(project.graph.columns) == ["size"] and project.graph.degrees.min() > 0


def test_every_reading_option_is_on_the_command_line():
    assert {*OPTIONS, "leaks"} == {
        "schema",
        "database",
        *(field.name for field in dataclasses.fields(Options)),
    }


def test_declared_classes_stay_apart_in_a_label_column_and_other_merges_are_reported(run):
    Path("n.csv").write_text("id,type,size\na,AA,1\nb,Aa,5\nc,aa,3\nd,aa,4\ne,NA,2\n")
    run("init apart --nodes n.csv --label-column type --classes AA,Aa,aa,NA")
    edit("n.csv", add=["f,Aa,9"])
    run("update apart --nodes n.csv")
    assert Project("apart").class_counts() == {"AA": 1, "Aa": 2, "aa": 2, "NA": 1}
    assert "read 'AA' as" in run("init merged --nodes n.csv --label-column type").err
    assert (
        "could be any of" in run("init p --nodes n.csv --label-column type --classes AA,aa", fails=True).err
    )


def test_a_project_of_format_1_updates_by_its_old_options_and_gains_a_schema(run):
    shutil.copytree(Path(__file__).parents[1] / "project/stored/format1", "old")
    before = Project("old").graph
    Path("e.csv").write_text("from,to\n" + "".join(f"{a},{b}\n" for a, b in pairwise(before.ids)))
    run("update old --edges e.csv")
    graph = Project("old").graph
    assert (graph.ids, graph.n_features, graph.n_edges) == (before.ids, before.n_features, before.n_nodes - 1)
    assert 'file = "../e.csv"' in Path("old/schema.toml").read_text("utf-8")
    run("undo old")
    assert not Path("old/schema.toml").exists()

    Path("n.csv").write_text("code,kind,secret,size\na,shop,1,1\nb,bot,5,2\nc,,3,4\n")
    options = {"id_column": "code", "label_column": "kind", "ignore_columns": ["secret"], "files": ["nodes"]}
    project = Project.create("options", Graph(np.zeros((1, 1))), reading=options)
    run("update options --nodes n.csv")
    assert (project.labels(), list(project.graph.columns)) == ({"a": "shop", "b": "bot"}, ["size"])


def test_minus_one_in_a_file_of_labels_is_settled_by_a_flag_that_is_remembered(run):
    Path("e.csv").write_text("from,to\na,b\nb,c\nc,d\n")
    Path("l.csv").write_text("id,label\na,0\nb,1\nc,-1\nd,unknown\n")
    assert "--unlabelled=-1" in run("init p --edges e.csv --labels l.csv", fails=True).err
    assert (
        "'-1', 'unknown' was read as no label"
        in run("init p --edges e.csv --labels l.csv --unlabelled=-1").err
    )
    assert Project("p").labels() == {"a": "0", "b": "1"}
    assert 'unlabelled = "-1"' in Path("p/schema.toml").read_text("utf-8")
