"""Graphs and features that do not come as text tables."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp

from tests.io.reading import dense, links, roles
from whichnode import InputError
from whichnode.io import read_dataset, read_graph

EDGES = "source,target\na,b\nb,c\n"


def network():
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(
        [("007", {"size": 1.0, "kind": "shop"}), ("b", {"size": 3.0, "kind": "bot"}), "alone"]
    )
    graph.add_edges_from([("007", "b", {"weight": 2.0}), ("b", "007", {"weight": 5.0}), ("b", "c")])
    return graph


@pytest.mark.parametrize("name", ["g.graphml", "g.gexf", "g.graphml.gz", None])
def test_graphml_gexf_and_networkx(tmp_path, name):
    if name:
        (nx.write_gexf if "gexf" in name else nx.write_graphml)(network(), tmp_path / name)
    dataset = read_dataset(tmp_path / name if name else network(), label_column="kind")
    assert list(dataset.graph.ids) == ["007", "b", "alone", "c"]
    assert links(dataset.graph) == {("007", "b"): 5, ("b", "c"): 1}
    assert dataset.labels == {"007": "shop", "b": "bot"}
    assert dense(dataset.graph)[:, 0].tolist() == [-1, 1, 0, 0]


def test_gexf_as_gephi_writes_it(write):
    text = """<gexf xmlns="http://gexf.net/1.3" version="1.3" xmlns:viz="http://gexf.net/1.3/viz">
    <graph defaultedgetype="undirected"><nodes>
    <node id="a" label="a"><viz:color r="9" g="9" b="9"/></node><node id="b" label="b"/>
    </nodes><edges><edge id="0" source="a" target="b"/></edges></graph></gexf>"""
    graph = read_graph(write("g.gexf", text))
    assert (links(graph), graph.features) == ({("a", "b"): 1}, None)


def test_a_networkx_graph_keeps_its_own_ids():
    assert list(read_graph(nx.grid_2d_graph(1, 2)).ids) == [(0, 0), (0, 1)]


def test_broken_xml_is_refused(write):
    with pytest.raises(InputError, match=r"g\.graphml cannot be read.*line 1"):
        read_graph(write("g.graphml", "<graphml><graph"))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_keep_the_types_of_ids_and_labels(frame):
    nodes = frame({"id": [30, 10, 20], "size": [1.0, None, 3.0], "town": ["x", "x", None], "kind": [1, 0, 1]})
    dataset = read_dataset(frame({"source": [10, 20], "target": [20, 99]}), nodes, label_column="kind")
    assert (list(dataset.graph.ids), links(dataset.graph)) == ([30, 10, 20, 99], {(10, 20): 1, (20, 99): 1})
    assert dataset.labels == {30: 1, 10: 0, 20: 1}
    assert roles(dataset) == {"id": "id", "size": "numbers", "town": "categories", "kind": "label"}


def test_a_frames_index_gives_the_ids():
    assert list(read_graph(nodes=pd.DataFrame({"p": [1, 2]}, index=["a", "b"])).ids) == ["a", "b"]
    assert list(read_graph(nodes=pd.DataFrame({"p": [1, 2]})).ids) == [0, 1]


def test_an_npz_archive(tmp_path):
    adjacency, features = sp.csr_array(np.eye(3, k=1)), sp.csr_array(np.eye(3, 2))
    parts = {
        f"{prefix}_{part}": getattr(matrix, part)
        for prefix, matrix in {"adj": adjacency, "attr": features}.items()
        for part in ("data", "indices", "indptr", "shape")
    }
    np.savez(
        path := tmp_path / "g.npz",
        **parts,
        labels=[1, -1, 0],
        class_names=["bot", "shop"],
        idx_test=[2],
        node_text=["p", "q", "r"],
    )
    dataset = read_dataset(path)
    assert (dataset.labels, dataset.test) == ({"0": "shop", "2": "bot"}, ["2"])
    assert links(dataset.graph) == {("0", "1"): 1, ("1", "2"): 1}
    assert (dense(dataset.graph) == np.eye(3, 2)).all()
    assert list(dataset.graph.columns["text"]) == ["p", "q", "r"]
    np.savez(path, **parts | {"adj_indices": [1, 77]})
    with pytest.raises(InputError, match="cannot be read"):
        read_dataset(path)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "edge_index"])
def test_a_saved_matrix_takes_its_ids_from_the_node_table(tmp_path, write, form):
    if form == "edge_index":
        np.savez(tmp_path / "g.npz", edge_index=[[0, 1], [1, 2]])
    else:
        sp.save_npz(tmp_path / "g.npz", sp.csr_array(np.eye(3, k=1)).asformat(form))
    assert links(read_graph(tmp_path / "g.npz", write("n.csv", "id\na\nb\nc\n"))) == {
        ("a", "b"): 1,
        ("b", "c"): 1,
    }


def test_no_pickle_is_ever_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    np.save(tmp_path / "x.npy", np.array([Trap()]))
    np.savez(tmp_path / "g.npz", edge_index=[[0], [1]], labels=np.array([Trap(), Trap()]))
    with pytest.raises(InputError, match=r"x\.npy cannot be read"):
        read_graph(features=tmp_path / "x.npy")
    dataset = read_dataset(tmp_path / "g.npz")
    assert "'labels'" in str(dataset.summary)
    assert not (tmp_path / "ran").exists()


def test_npy_rows_follow_the_node_table_or_the_numbers_of_the_ids(tmp_path, write):
    np.save(path := tmp_path / "x.npy", np.array([[1, 2], [3, 4], [5, 6]]))
    graph = read_graph(write("e.csv", EDGES), write("n.csv", "id\nc\nb\na\n"), features=path)
    assert dense(graph)[graph.ids.find("a")].tolist() == [5, 6]
    graph = read_graph(write("e.csv", "2,1\n"), features=path)
    assert (list(graph.ids), dense(graph)[2].tolist()) == (["0", "1", "2"], [5, 6])
    with pytest.raises(InputError, match="3 rows for 2 nodes"):
        read_graph(nodes=write("n.csv", "id\na\nb\n"), features=path)


@pytest.mark.parametrize(
    ("lists", "expected"),
    [
        ({"c": [0], "a": [2, 1, 2]}, [[0, 1, 1], [0, 0, 0], [1, 0, 0]]),
        ({"a": [1, 10**12], "b": [3], "c": [1, 2, 3]}, [[1, 0, 0, 1], [0, 0, 1, 0], [1, 1, 1, 0]]),
        ({"c": [0.5, -1], "b": [1, 1], "a": [2, 3], "z": [9, 9]}, [[2, 3], [1, 1], [0.5, -1]]),
        ({"a": ["tea"], "b": ["rye", "tea"], "c": []}, [[0, 1], [1, 1], [0, 0]]),
        ({"a": {"p": 2}, "b": {"q": 3}}, [[2, 0], [0, 3], [0, 0]]),
    ],
)
def test_a_json_map_is_joined_by_id(write, lists, expected):
    graph = read_graph(
        write("e.csv", EDGES), write("n.csv", "id\na\nb\nc\n"), features=write("x.json", json.dumps(lists))
    )
    assert dense(graph).tolist() == expected


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ({"a": [0.5], "b": [1.5], "c": [1, 2.5]}, "'c' has 2 values"),
        ({"x": [1], "y": [2]}, "are no nodes"),
        ([1], "must map each id"),
        ({"a": 3}, "needs a list"),
    ],
)
def test_a_bad_json_map_is_refused(write, lists, message):
    with pytest.raises(InputError, match=message):
        read_graph(nodes=write("n.csv", "id\na\nb\nc\n"), features=write("x.json", json.dumps(lists)))


def test_with_no_edges_similar_nodes_are_linked(write):
    graph = read_graph(nodes=write("n.csv", "id,p\na,1\nb,50\nc,2\nd,52\n"), neighbours=1)
    assert links(graph) == {("a", "c"): 1, ("b", "d"): 1}


@pytest.mark.parametrize(
    ("edges", "nodes", "label", "sizes"),
    [
        (
            "airports_usa/usa-airports.edgelist",
            "airports_usa/labels-usa-airports.txt",
            "label",
            (1190, 13599, 0, 4),
        ),
        ("cora_linqs/cora.cites", "cora_linqs/cora.content.gz", "last", (2708, 5278, 1433, 7)),
        (
            "email_eu_core/email-Eu-core.txt",
            "email_eu_core/email-Eu-core-department-labels.txt",
            "2",
            (1005, 16064, 0, 42),
        ),
        ("lastfm_asia/edges.csv", "lastfm_asia/target.csv", "target", (7624, 27806, 0, 18)),
    ],
)
def test_public_graphs_as_their_publishers_ship_them(data_folder, edges, nodes, label, sizes):
    summary = read_dataset(
        data_folder / "raw" / edges, data_folder / "raw" / nodes, label_column=label
    ).summary
    assert (summary.nodes, summary.edges, summary.features, summary.classes) == sizes


def test_facebooks_raw_files_give_its_archive(data_folder):
    raw = data_folder / "raw/facebook"
    dataset = read_dataset(
        raw / "facebook_edges.csv",
        raw / "facebook_target.csv",
        features=raw / "facebook.json",
        label_column="page_type",
        ignore_columns=["page_name"],
    )
    archive = read_dataset(data_folder / "facebook.npz")
    assert (dataset.graph.adjacency != archive.graph.adjacency).nnz == 0
    assert (dataset.graph.features != archive.graph.features).nnz == 0
    assert dataset.labels == archive.labels


def test_a_spreadsheet_export_with_thousands_commas(data_folder):
    dataset = read_dataset(nodes=data_folder / "raw/us_counties/income.csv")
    assert (roles(dataset)["FIPS"], dataset.graph.n_features) == ("id", 8)
    written = [float(cell.replace(",", "") or "nan") for cell in dataset.graph.columns["MedianIncome2018"]]
    assert dense(dataset.graph)[:, 7].argmin() == np.nanargmin(written)
