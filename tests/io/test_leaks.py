"""A label never reaches the features, through any reader, and honest columns stay."""

import json
import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from tests.io.reading import dense, roles
from whichnode import Graph, Project
from whichnode.graph.names import NODE_HEADER
from whichnode.io import Recipe, read_dataset, read_graph
from whichnode.io.formats import read_table
from whichnode.notices import Notice
from whichnode.simulate import Case

N = 1200
RNG = np.random.default_rng(0)
CLASSES = RNG.integers(4, size=N)
NAMES = np.array(["toys", "garden", "music", "tools"])[CLASSES]
AMOUNTS = RNG.lognormal(5, 1, N).round(2)
NOISE = RNG.normal(size=(N, 5)).astype(np.float32)
ONE_HOT = np.eye(4)[CLASSES]
THIRD, OTHER_THIRD = RNG.random((2, N)) < 1 / 3
STRONG = np.where(RNG.random(N) < 0.95, CLASSES, RNG.integers(4, size=N))
EVERY = np.ones(N, bool)


def on(rows, values, gap=""):
    return np.where(rows, np.asarray(values).astype(str), gap)


def known(rows, labels=NAMES):
    return {str(at): labels[at].item() for at in np.arange(N)[rows]}


@pytest.fixture
def table(tmp_path):
    """Write a node table of ids, a price and these columns, and return its path."""

    def table(**columns):
        path = tmp_path / "nodes.csv"
        pd.DataFrame({"id": range(N), "price": NOISE[:, 0]} | columns).to_csv(path, index=False)
        return path

    return table


def dummies(rows=EVERY, first=0, marks=("0", "1")):
    return {f"is_{at}": np.where(rows & (at == CLASSES), marks[1], marks[0]) for at in range(first, 4)}


LEAKS = {
    "names": {"copy": on(THIRD, NAMES)},
    "on every row": {"copy": np.char.upper(NAMES)},
    "on other rows": {"copy": on(OTHER_THIRD, NAMES, "NA")},
    "codes": {"copy": 10 * CLASSES + 7},
    "codes with -1": {"copy": on(OTHER_THIRD, CLASSES, "-1")},
    "named as codes": {"group_id": CLASSES + 100},
    "sentences": {"copy": np.char.add("It is sold in the department for ", NAMES)},
    "one-hot": dummies(),
    "one-hot where known": dummies(THIRD),
    "one-hot less the first": dummies(first=1, marks=("False", "True")),
    "crosses": dummies(marks=("", "x")),
    "a reviewer's note": {"note": on(THIRD, STRONG)},
    "a note on some": {"note": on(THIRD & OTHER_THIRD, NOISE[:, 1])},
    "a note or a filler": {"note": on(THIRD, STRONG, "TBD")},
}


@pytest.mark.parametrize("columns", LEAKS.values(), ids=LEAKS)
@pytest.mark.parametrize("source", ["column", "known"])
def test_a_leak_gives_the_graph_of_a_table_without_it(table, columns, source):
    own = {"dept": on(THIRD, NAMES)} if source == "column" else {}
    options = {"label_column": "dept"} if own else {"known": known(THIRD)}
    clean = read_dataset(nodes=table(**own, strong=STRONG), **options)
    dataset = read_dataset(nodes=table(**own, strong=STRONG, **columns), **options)
    assert (clean.summary.leaks, dataset.summary.leaks) == ([], list(columns))
    assert np.array_equal(dense(dataset.graph), dense(clean.graph))
    assert (dataset.graph.adjacency != clean.graph.adjacency).nnz == 0
    assert list(dataset.graph.columns) == ["price", "strong"]
    assert all(repr(name) in " ".join(dataset.summary.notices) for name in columns)


HONEST = {
    "strong": STRONG,
    "coarser": CLASSES // 2,
    "finer": 2 * CLASSES + THIRD[::-1],
    "one class's flag": CLASSES == 2,
    "two classes' own": on(CLASSES < 2, NAMES),
    "gaps elsewhere": on(OTHER_THIRD, STRONG),
    "rare": on(np.arange(N) == THIRD.argmax(), EVERY),
}


@pytest.mark.parametrize("cells", HONEST.values(), ids=HONEST)
def test_other_columns_stay(table, cells):
    dataset = read_dataset(nodes=table(dept=on(THIRD, NAMES), honest=cells), label_column="dept")
    assert (dataset.summary.leaks, list(dataset.graph.columns)) == ([], ["price", "honest"])


@pytest.mark.parametrize("count", [2, 4, 8, 12])
def test_a_few_labels_throw_out_nothing(table, count):
    flags = {f"flag {at}": np.random.default_rng(at).integers(2, size=N) for at in range(200)}
    path = table(dept=on(np.arange(N) < count, CLASSES % 2), perfect=CLASSES % 2, **flags)
    assert read_dataset(nodes=path, label_column="dept", neighbours=0).summary.leaks == []


def test_a_full_column_stays_beside_a_few_dozen_answers_and_goes_beside_many(table):
    path = table(aisle=CLASSES, seen_as=on(np.arange(N) < 40, NAMES))
    summary = read_dataset(nodes=path, known=known(slice(40))).summary
    assert summary.leaks == ["seen_as"]
    assert any(notice.startswith("Kept") and "'aisle'" in notice for notice in summary.notices)
    assert read_dataset(nodes=path, known=known(slice(100))).summary.leaks == ["aisle", "seen_as"]


def test_a_copy_of_the_label_column_goes_although_people_have_overruled_it(table):
    answers = known(slice(20), NAMES[::-1]) | {"no such node": "toys"}
    dataset = read_dataset(
        nodes=table(dept=on(THIRD, NAMES), copy=CLASSES), label_column="dept", known=answers
    )
    assert (dataset.summary.leaks, dataset.labels) == (["copy"], known(THIRD))


def test_a_few_bare_unlabelled_rows_take_no_column_along(table):
    most = np.arange(N) >= 20
    path = table(dept=on(most, NAMES), price=on(most, NOISE[:, 0]), strong=on(most, STRONG))
    assert read_dataset(nodes=path, label_column="dept").summary.leaks == []


def test_leaks_stay_out_by_name_unless_the_user_keeps_them(table):
    path = table(copy=CLASSES)
    later = read_dataset(nodes=path, leaks=["gone since", "copy"])
    assert (later.graph.n_features, later.summary.leaks) == (1, ["gone since", "copy"])
    assert read_graph(nodes=path, known=known(THIRD), leaks=["copy"], keep_columns="Copy").n_features == 2


@pytest.mark.parametrize(
    ("cells", "leaks"),
    [
        (AMOUNTS * 100, True),
        ((3 - AMOUNTS / 1000).round(3), True),
        (np.log(AMOUNTS), True),
        ([f"${amount:,.2f}" for amount in AMOUNTS], True),
        (on(OTHER_THIRD, AMOUNTS / 7), True),
        (AMOUNTS * np.exp(NOISE[:, 1] / 50), False),
        (np.digitize(AMOUNTS, [50, 100, 200, 400]), False),
    ],
)
def test_an_amount_on_another_scale_is_a_copy(table, cells, leaks):
    path = table(worth=on(THIRD, AMOUNTS), other=cells)
    assert read_dataset(nodes=path, label_column="worth", regression=True).summary.leaks == ["other"] * leaks


def test_a_copy_of_a_column_named_like_a_label_goes_unless_the_labels_are_elsewhere(table):
    path = table(label=NAMES, copy=CLASSES, sold=THIRD)
    assert read_dataset(nodes=path).summary.leaks == ["copy"]
    assert read_dataset(nodes=path, label_column="sold").summary.leaks == []


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("extra", [CLASSES[:, None], ONE_HOT, (THIRD * AMOUNTS)[:, None]])
def test_a_matrix_loses_the_columns_that_leak(table, form, extra):
    features = form(np.hstack([NOISE[:, :2], extra, NOISE[:, 2:]]))
    dataset = read_dataset(features=features, known=known(THIRD))
    assert np.array_equal(dense(dataset.graph), NOISE)
    assert dataset.summary.leaks[0] == f"feature 3 of {features.shape[1]}"
    assert np.array_equal(dense(read_graph(features=features, leaks=dataset.summary.leaks)), NOISE)
    assert np.array_equal(dense(read_graph(features=NOISE, leaks=dataset.summary.leaks)), NOISE)


def test_a_json_map_in_another_order_loses_its_class_words(write):
    lists = {str(at): [f"in {NAMES[at]}", *["red", "big"][: at % 3]] for at in reversed(range(N))}
    path = write("n.csv", pd.DataFrame({"id": range(N), "dept": on(THIRD, NAMES)}).to_csv(index=False))
    dataset = read_dataset(nodes=path, features=write("x.json", json.dumps(lists)), label_column="dept")
    assert dense(dataset.graph).tolist() == [[at % 3 > 1, at % 3 > 0] for at in range(N)]
    assert "feature in toys" in dataset.summary.leaks


def test_an_archive_loses_features_and_text_that_copy_its_labels(tmp_path, table):
    x = np.hstack([NOISE, ONE_HOT])
    np.savez(path := tmp_path / "g.npz", edge_index=[[0], [1]], x=x, labels=CLASSES, node_text=NAMES)
    graph = read_graph(path)
    assert np.array_equal(dense(graph), NOISE) and not graph.columns
    assert read_graph(path, table(copy=NAMES)).n_features == 6


def network(**attributes):
    graph = nx.path_graph(N)
    for name, values in attributes.items():
        nx.set_node_attributes(graph, dict(enumerate(np.asarray(values).tolist())), name)
    return graph


@pytest.mark.parametrize("form", ["graphml", "gexf"])
def test_graphml_and_gexf(tmp_path, form):
    path = tmp_path / f"g.{form}"
    getattr(nx, f"write_{form}")(network(dept=NAMES, code=CLASSES, price=NOISE[:, 0]), path)
    dataset = read_dataset(path, label_column="dept")
    assert (dataset.graph.n_features, roles(dataset)["code"]) == (1, "left out, a copy of the labels")


@pytest.mark.parametrize("read", [read_graph, Graph.from_networkx])
def test_y_beside_a_vector_x_is_a_label_and_so_are_its_copies(read):
    assert np.array_equal(read(network(x=NOISE, y=CLASSES)).features, NOISE)
    with pytest.warns(Notice) as caught:
        graph = read(network(x=np.hstack([NOISE, ONE_HOT]), y=CLASSES, code=-CLASSES, dept=NAMES))
    assert np.array_equal(graph.features, NOISE) and not graph.columns
    assert "'x 6 of 9'" in str(caught[-1].message)


@pytest.mark.parametrize("read", [read_graph, Graph.from_networkx])
@pytest.mark.parametrize(
    ("x", "y", "is_label"),
    [
        (NOISE[:, 0], NOISE[:, 1], False),
        (np.arange(N), CLASSES, False),
        (NOISE[:, 0], CLASSES, True),
        (np.arange(N), NAMES, True),
        (NAMES[::-1], AMOUNTS, True),
    ],
)
def test_y_is_a_coordinate_only_beside_an_x_like_it(read, x, y, is_label):
    assert read(network(x=x, y=y)).n_features - read(network(x=x)).n_features == (not is_label)


def test_pyg_loses_the_columns_that_copy_y():
    import torch
    from torch_geometric.data import Data

    x = torch.tensor(np.hstack([ONE_HOT, NOISE]))
    for y in (CLASSES, np.where(THIRD, CLASSES, -1)[:, None], ONE_HOT):
        with pytest.warns(Notice, match="'feature 4 of 9'"):
            assert np.array_equal(Graph.from_pyg(Data(x, y=torch.tensor(y))).features, NOISE)
    assert Graph.from_pyg(Data(x, y=torch.tensor([1]))).n_features == 9


def test_a_simulation_does_not_see_the_attribute_that_its_labels_come_from():
    club = nx.karate_club_graph()
    with pytest.warns(Notice, match="copy of the labels"):
        assert Case.labelled("club", read_graph(club), dict(club.nodes(data="club"))).graph.n_features == 0


YED = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">
<key id="d0" for="node" yfiles.type="nodegraphics"/>
<key id="d1" for="node" attr.name="age" attr.type="int"/>
<graph edgedefault="undirected">{}<edge source="0" target="1"/></graph></graphml>"""
YED_NODE = """<node id="{0}"><data key="d1">{0}</data><data key="d0"><y:{1}>
<y:Geometry x="{0}.5" y="-{0}.5"/>{2}</y:{1}></data></node>"""


@pytest.mark.parametrize(("kind", "shape"), [("ShapeNode", '<y:Shape type="star{}"/>'), ("ImageNode", "")])
def test_yeds_drawing_is_left_out(write, kind, shape):
    nodes = "".join(YED_NODE.format(at, kind, shape.format(at % 2)) for at in range(4))
    graph = read_graph(write("g.graphml", YED.format(nodes)))
    assert (graph.n_features, list(graph.columns)) == (1, ["age"])


def test_gephis_drawing_is_left_out_and_the_same_names_elsewhere_stay(tmp_path):
    place = {"x": NOISE[:, 1], "y": NOISE[:, 2], "size": AMOUNTS, "age": STRONG}
    drawn = network(r=60 * CLASSES, g=CLASSES % 2, b=255 - CLASSES, **place)
    nx.write_graphml(drawn, tmp_path / "g.graphml")
    dataset = read_dataset(tmp_path / "g.graphml")
    assert (dataset.graph.n_features, list(dataset.graph.columns)) == (1, ["age"])
    assert "part of the drawing: 'r', 'g', 'b', 'x', 'y', 'size'" in str(dataset.summary)
    assert Graph.from_networkx(drawn).n_features == 1
    assert read_graph(drawn, keep_columns=["x", "y"]).n_features == 3
    assert read_graph(network(**place)).n_features == 4


def test_read_graph_warns_of_each_notice_at_the_callers_line(table):
    path = table(label=NAMES, copy=CLASSES)
    with warnings.catch_warnings(record=True, action="always") as caught:
        notices = read_dataset(nodes=path).summary.notices
        assert not caught
        read_graph(nodes=path)
    assert len(notices) == 3
    assert [(each.category, str(each.message), each.filename) for each in caught] == [
        (Notice, notice, __file__) for notice in notices
    ]


SHOPS = 4 * RNG.integers(10, size=N) + CLASSES  # each sells one class
BUYERS = RNG.integers(50, size=N)
RELATED = {
    "a link column": ({"aisle": 7 + CLASSES}, {}, {}, "aisle"),
    "a table of one edge a node": ({}, {}, {"in.csv": {"item": range(N), "group": CLASSES}}, "in"),
    "another kind's column": ({}, {"sells": np.arange(40) % 4}, {}, "shop.sells"),
    "another kind's link": ({}, {"city_id": np.arange(40) % 4}, {"cities.csv": {"id": range(4)}}, "city_id"),
    "an edge's value": (
        {},
        {},
        {"sold.csv": {"buyer": BUYERS, "item": range(N), "code": CLASSES}},
        "sold.code",
    ),
    "an edge's text": ({}, {}, {"sold.csv": {"buyer": BUYERS, "item": range(N), "memo": NAMES}}, "sold.memo"),
    "an edge's type": ({}, {}, {"sold.csv": {"buyer": BUYERS, "item": range(N), "type": NAMES}}, "sold.type"),
    "a value within the kind": (
        {},
        {},
        {"near.csv": {"source": BUYERS, "target": range(N), "of": CLASSES}},
        "near.of",
    ),
    "edges of labelled nodes alone": (
        {},
        {},
        {"seen.csv": {"user": BUYERS[THIRD], "item": np.flatnonzero(THIRD)}},
        "seen",
    ),
}


@pytest.mark.parametrize(("own", "of_shops", "tables", "leak"), RELATED.values(), ids=RELATED)
def test_no_label_comes_in_through_a_relation(tmp_path, own, of_shops, tables, leak):
    items = {"id": range(N), "dept": on(THIRD, NAMES), "shop_id": SHOPS} | own
    tables = {"items.csv": items, "shops.csv": {"id": range(40), "area": NOISE[:40, 0]} | of_shops} | tables
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(tmp_path / name, index=False)
    nodes, edges = (
        [tmp_path / name for name in tables if ("id" in tables[name]) == each] for each in (True, False)
    )
    dataset = read_dataset(edges, nodes, label_column="dept", link_columns=list(own))
    graph = dataset.graph
    assert dataset.summary.leaks == [leak]
    assert [list(kind.columns) for kind in graph.kinds.values() if kind.n_features] == [["area"]]
    assert {each.name for each in graph.relations} - {"sold", "near"} == {"shop_id"}
    assert not any(each.values or each.columns for each in graph.relations)
    again = read_dataset(schema=dataset.schema.model_copy(update={"leaks": []}), keep_columns=leak)
    assert again.summary.leaks == []


def test_a_flag_on_any_edge_of_a_class_is_a_copy_and_label_columns_go_by_name():
    fraud = CLASSES == 0
    rows = {"source": np.tile(np.arange(N), 2), "target": np.tile(BUYERS, 2), "amount": np.tile(AMOUNTS, 2)}
    rows |= {"flag": np.append(fraud, 0 * fraud), "label": np.tile(STRONG, 2), "state": np.tile(STRONG, 2)}
    graph = read_graph(rows, {"id": range(N), "state": on(THIRD, fraud)}, label_column="state")
    assert list(graph.relations[0].values) == ["amount"]


@pytest.mark.parametrize("given", ["labels", "labels_file", "update"])
def test_a_project_screens_a_graph_that_was_read_without_its_labels(table, tmp_path, given):
    clean, leaky = read_graph(nodes=table()), read_graph(nodes=(path := table(copy=NAMES)))
    labels = (
        known(THIRD)
        if given != "labels_file"
        else pd.DataFrame(known(THIRD).items(), columns=["id", "label"])
    )
    with pytest.warns(Notice, match="copy of the labels"):
        if given == "update":
            (project := Project.create(tmp_path / "p", clean, labels=labels)).update(leaky)
        else:
            project = Project.create(tmp_path / "p", leaky, **{given: labels})
    graph = project.graph
    assert (list(graph.kind.features), list(graph.columns)) == (["numbers"], ["price"])
    assert (graph.adjacency != clean.adjacency).nnz == 0
    assert list(Recipe.of(graph).featurisers["node"](read_table(path, NODE_HEADER))) == ["numbers"]
