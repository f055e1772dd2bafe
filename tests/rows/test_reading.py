"""New rows are read as the graph's own were."""

import numpy as np
import pandas as pd
import pytest

from whichnode import InputError, Project, read_graph
from whichnode.arrays import dense
from whichnode.io.new_rows import read_new_rows

RNG = np.random.default_rng(0)
NODES = pd.DataFrame(
    {
        "id": range(60),
        "price": RNG.random(60).round(2),
        "colour": RNG.choice(["red", "green", "blue"], 60),
        "about": [" ".join(RNG.choice(["tent", "lamp", "rope", "seed", "fork"], 5)) for _ in range(60)],
    }
)
EDGES = pd.DataFrame({"source": range(60), "target": (np.arange(60) * 7 + 1) % 60})
ROW = {"id": "new", "price": 0.5, "colour": "red", "about": "a tent"}


def pairs(relation):
    return relation.ends.T.tolist()


def test_rows_get_the_features_that_they_had_at_the_start():
    vectors = RNG.random((60, 5))
    graph = read_graph(EDGES, NODES, features=vectors)
    copies = NODES[:9].assign(id=range(100, 109))
    for given in (copies, copies[copies.columns[::-1]], copies.to_dict("records")):
        (kind,) = read_new_rows(graph, given, features=vectors[:9]).addition.kinds
        assert list(kind.ids) == [*map(str, range(100, 109))] and kind.columns["colour"] == [
            *copies["colour"]
        ]
        for name, group in graph.kind.features.items():
            np.testing.assert_allclose(dense(kind.features[name].matrix), dense(group.matrix[:9]), atol=1e-6)


def test_unknown_categories_words_and_columns_are_fine():
    graph = read_graph(EDGES, NODES)
    row = ROW | {"price": None, "colour": "mauve", "about": "zyzzyva", "more": 1}
    new = read_new_rows(graph, [row])
    assert not new.notices
    assert not any(dense(group.matrix).any() for group in new.addition.kinds[0].features.values())


@pytest.fixture
def plain(tmp_path):
    with Project.create(tmp_path / "plain", read_graph(EDGES, NODES)) as project:
        yield project


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"nodes": [{"id": "new", "about": ""}]}, "lacks 'price', 'colour'"),
        ({"nodes": [ROW], "edges": [{"source": "new", "to": 1}]}, "lacks 'target'"),
        ({"nodes": [ROW | {"id": 7}]}, "already has 1 id of these, such as '7'"),
        ({"nodes": [ROW, ROW | {"price": 1}]}, "the id 'new' is also on row 1"),
        ({"nodes": [ROW], "features": np.ones((1, 3))}, "with 0 feature files"),
        ({"nodes": {"tree": [ROW]}}, "has no 'tree'"),
        ({"edges": [{"source": "x", "target": "y"}]}, "Most edge ends"),
        ({}, "Give the new rows"),
    ],
)
def test_bad_rows_get_one_message_and_change_nothing(plain, rows, message):
    for method in (plain.score, plain.add):
        with pytest.raises(InputError, match=message):
            method(**rows)
    assert len(plain.history()) == len([*(plain.folder / "graphs").iterdir()]) == 1


def test_edges_find_old_nodes_new_nodes_and_strangers_however_many_they_are(plain):
    for count in (1, 400):
        nodes = [ROW | {"id": f"n{at}"} for at in range(count)]
        edges = [{"source": f"n{at}", "target": at % 60} for at in range(count)]
        edges += [{"source": "n0", "target": other} for other in ("12.0", "stranger", "")]
        new = read_new_rows(plain.graph, nodes, edges)
        expected = [[60 + at, at % 60] for at in range(count)] + [[60, 12], [60, 60 + count]]
        assert pairs(new.addition.relations[0]) == expected
        assert "'stranger'" in new.notices[0] and "lacks one of its two ends" in new.notices[1]
    assert plain.score(nodes=[ROW], edges=[{"source": "new", "target": "stranger"}]).ids == ["new"]


def test_columns_may_be_spelt_otherwise_and_keys_go_by_their_usual_names(plain, tmp_path):
    (tmp_path / "more.txt").write_text("new 3\nnew 4\n", "utf-8")
    row = {"Node": "new", "PRICE": 0.5, "Colour": "red", "about ": "a tent"}
    for edges in (tmp_path / "more.txt", [{"from": "new", "to": at} for at in (3, 4)]):
        new = read_new_rows(plain.graph, [row], edges).addition
        assert list(new.ids) == ["new"] and pairs(new.relations[0]) == [[60, 3], [60, 4]]
        assert new.kinds[0].columns["colour"] == ["red"]


def test_neither_the_label_nor_a_copy_of_it_is_needed_or_read(tmp_path):
    size = 300
    kinds = RNG.choice(["a", "b", "c"], size)
    nodes = pd.DataFrame(
        {"id": range(size), "x": RNG.random(size), "sort": kinds, "shelf": [k * 2 for k in kinds]}
    )
    project = Project.create(
        tmp_path / "p", read_graph(nodes=nodes, label_column="sort"), labels=dict(enumerate(kinds[:50]))
    )
    row = {"id": "new", "x": 0.3}
    rows = [row, row | {"sort": "a", "shelf": "aa"}, row | {"sort": "b", "shelf": "bb"}]
    first, *others = (project.score(nodes=[each]).probabilities for each in rows)
    assert all((first == each).all() for each in others)
    project.add(nodes=[rows[-1]], who="ann")
    assert project.labels()["new"] == "b" and [*project.graph.columns] == ["x"]
    project.undo(who="ann")
    assert "new" not in project.labels()


def test_types_weights_and_values_go_to_their_relations(tmp_path):
    edges = EDGES.assign(type=["likes", "blocks"] * 30, amount=RNG.random(60), weight=RNG.random(60))
    graph = Project.create(tmp_path / "p", read_graph(edges, NODES)).graph
    given = [
        {"source": "new", "target": at, "type": name, "amount": at, "weight": 2}
        for at, name in enumerate(["likes", "blocks", "likes", "reports"])
    ]
    new = read_new_rows(graph, [ROW], given)
    found = {each.name: each for each in new.addition.relations}
    assert pairs(found["likes"]) == [[60, 0], [60, 2]] and found["likes"].values["amount"].tolist() == [0, 2]
    assert found["blocks"].weights.tolist() == [2] and "no relation 'reports'" in new.notices[0]
    with pytest.raises(InputError, match="lacks 'amount'"):
        read_new_rows(graph, [ROW], pd.DataFrame(given).drop(columns="amount"))


def test_without_edges_a_new_row_is_linked_to_those_like_it(tmp_path):
    project = Project.create(tmp_path / "p", read_graph(nodes=NODES.drop(columns="id")))
    project.add(nodes=NODES.drop(columns="id")[:2].reset_index(drop=True))
    graph = project.graph
    assert graph.ids[60:] == ["60", "61"] and len(graph.neighbours(60)) == 10
    assert 0 in graph.neighbours(60) and 1 in graph.neighbours(61)


def test_a_longer_path_leads_through_new_nodes_of_another_kind(tmp_path):
    papers = pd.DataFrame(
        {"id": [f"p{at}" for at in range(200)], "venue": [f"v{at % 2}" for at in range(200)]}
    )
    papers.to_csv(tmp_path / "papers.csv", index=False)
    pd.DataFrame({"author": [f"a{at % 100}" for at in range(200)], "paper": papers["id"]}).to_csv(
        tmp_path / "wrote.csv", index=False
    )
    (tmp_path / "graph.toml").write_text(
        'label = "author"\n[nodes.paper]\nfile = "papers.csv"\nid = "id"\nlinks = { venue = "venue" }\n'
        '[edges.wrote]\nfile = "wrote.csv"\nsource = { column = "author", kind = "author" }\n'
        'target = { column = "paper", kind = "paper" }\n',
        "utf-8",
    )
    labels = {f"a{at}": f"field {at % 2}" for at in range(20)}
    project = Project.create(tmp_path / "p", read_graph(schema=tmp_path / "graph.toml"), labels=labels)
    rows = {
        "nodes": {
            "paper": [{"id": f"q{at}", "venue": f"v{at}"} for at in (0, 1)] + [{"id": "p0", "venue": "v1"}]
        },
        "edges": [{"author": f"b{at}", "paper": f"q{at}"} for at in (0, 1)],
    }
    assert project.score(**rows).labels.tolist() == ["field 0", "field 1"]
    assert "Those stay as they are" in project.add(**rows)[0] and project.graph.n_edges == 404
    assert project.predict(["b0", "b1"]).labels.tolist() == ["field 0", "field 1"]


def test_a_table_that_gave_nodes_and_edges_gives_both_again(tmp_path):
    NODES.assign(next=EDGES["target"]).to_csv(tmp_path / "all.csv", index=False)
    (tmp_path / "graph.toml").write_text(
        '[nodes.node]\nfile = "all.csv"\nid = "id"\ncolumns = { next = "ignore" }\n'
        '[edges.next]\nfile = "all.csv"\n'
        'columns = { price = "ignore", colour = "ignore", about = "ignore" }\n'
        'source = { column = "id", kind = "node" }\ntarget = { column = "next", kind = "node" }\n',
        "utf-8",
    )
    graph = Project.create(tmp_path / "p", read_graph(schema=tmp_path / "graph.toml")).graph
    assert pairs(read_new_rows(graph, [ROW | {"next": 5}]).addition.relations[0]) == [[60, 5]]
    assert not len(read_new_rows(graph, [ROW]).addition.relations[0])
