import numpy as np

from whichnode import Graph, Project
from whichnode.graph import Ids, Kind, Relation
from whichnode.graph.surroundings import edges_of


def bank():
    accounts = Kind("account", Ids(["a", "b", "c"]))
    devices = Kind("device", Ids(["1", "2"]), columns={"model": ["Phone X", ""]})
    paid = {"amount": np.array([5, 1200.5, 30, np.nan])}
    return Graph.from_relations(
        [accounts, devices],
        [
            Relation("paid", "account", "account", np.array([[0, 0, 0, 2], [1, 2, 1, 0]]), values=paid),
            Relation("knows", "account", "account", np.array([[0, 2], [1, 0]]), directed=False),
            Relation("used by", "device", "account", np.array([[0, 1, 0], [0, 0, 1]])),
        ],
    )


def test_a_nodes_edges_are_grouped_by_relation_and_direction():
    assert {edges.title: edges.in_words(2) for edges in edges_of(bank(), 0)} == {
        "paid (out)": "3, amount 1,235.50 in all: c (amount 1,200.50) | b (amount 30) | …",
        "paid (in)": "c",
        "knows (both ways)": "2: b | c",
        "used by (device)": "2: Phone X | 2",
    }


def test_a_sheet_has_a_column_for_each_and_is_told_back(tmp_path):
    project, sheet = Project.create(tmp_path / "p", bank()), tmp_path / "sheet.csv"
    project.write_batch(["b"], sheet)
    header, row = sheet.read_text("utf-8-sig").splitlines()
    assert header == "id,label,paid (out),paid (in),knows (both ways),used by (device)"
    sheet.write_text(f"{header}\n{row.replace('b,,', 'b,fraud,', 1)}\n")
    project.tell_file(sheet)
    assert project.labels() == {"b": "fraud"}
