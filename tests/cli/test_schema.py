"""Schema files: written by hand, drafted by init, edited in the project, and read again by update."""

import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.io.reading import edges, sizes
from whichnode import InputError, Project, read_graph
from whichnode.arrays import dense
from whichnode.cli import main
from whichnode.graph.names import NODE_HEADER
from whichnode.io import Recipe
from whichnode.io.formats import read_table


@pytest.fixture(scope="module")
def fresh_market(tmp_path_factory):
    home = tmp_path_factory.mktemp("market")
    for line in (f"example {home}/data --relational", f"init {home}/p --schema {home}/data/graph.toml"):
        with pytest.raises(SystemExit, match=r"^0$"):
            main(line.split())
    return home


@pytest.fixture
def market(fresh_market, tmp_path, run):
    """The relational example in "data", and its project "p". Gives that project's first graph."""
    shutil.copytree(fresh_market, tmp_path, dirs_exist_ok=True)
    return read_graph(schema="data/graph.toml")


def change(name, old, new):
    text = Path(name).read_text("utf-8")
    assert old in text
    Path(name).write_text(text.replace(old, new), "utf-8")


def drop(name, word):
    kept = [line for line in Path(name).read_text("utf-8").splitlines(keepends=True) if word not in line]
    Path(name).write_text("".join(kept), "utf-8")


def test_the_relational_example_from_schema_to_predictions(run, market):
    assert sizes(market).keys() == {"product", "brand", "customer"}
    for _ in range(4):
        run("ask p -n 10 -o batch.csv"), run("example data --answer batch.csv"), run("tell p batch.csv")
    run("predict p -o guesses.parquet")
    guesses = pd.read_parquet("guesses.parquet").merge(pd.read_csv("data/truth.csv"), on="id")
    assert len(guesses) == 600 and (guesses["label_x"] == guesses["label_y"]).mean() > 0.8
    assert json.loads(run("status p --json").out)["edges"] == market.n_edges


def test_flags_draft_a_schema_that_gives_the_same_graph(run, market):
    files = "--nodes data/products.csv --edges data/purchases.csv --edges data/views.csv"
    said = run(f"init q {files} --link-columns brand --directed").err
    assert "product: 600 nodes, which get the labels" in said and "from customer to product" in said
    drafted = tomllib.loads(Path("q/schema.toml").read_text("utf-8"))
    assert drafted["nodes"]["product"] == {
        "file": "../data/products.csv",
        "id": "id",
        "columns": {"price": "numbers", "title": "text"},
        "links": {"brand": "brand"},
    }
    assert drafted["edges"]["purchases"]["source"] == {"column": "customer_id", "kind": "customer"}
    for graph in (Project("q").graph, read_graph(schema="q/schema.toml")):
        assert sorted(edges(graph).values()) == sorted(edges(market).values())
        assert np.array_equal(dense(graph.features), dense(market.features))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("views.csv", "viewed.csv", "Cannot open data/viewed.csv"),
        ('"customer_id"', '"client"', "no column 'client'. Its columns are 'customer_id'"),
        ('{ brand = "brand" }', '{ maker = "brand" }', "no column 'maker'"),
        ('label = "product"', 'label = "item"', "no kind 'item' to label. Choose from 'product'"),
        ('"to_product", kind = "product"', '"to_product", kind = "products"', "Is it 'product'?"),
        (
            '"product_id", kind = "product"',
            '"product_id", kind = "item"',
            "Nothing links the kinds of [edges.bought]",
        ),
        ('"product_id"', '"quantity"', "id columns probably do not match"),
        ('id = "id"', 'ids = "id"', "no key 'ids' under [nodes.product]. Is it id?"),
        ('id = "id"', "id = id", "not valid TOML"),
        ('id = "id"', 'id = "id"\nheader = "perhaps"', "header under [nodes.product] is wrong"),
        ('{ column = "from_product", kind = "product" }', '"from_product"', "Write it like {"),
        ('file = "views.csv"', "", "[edges.viewed_next] in the schema has no table"),
    ],
)
def test_a_mistake_in_a_schema_gets_one_message_and_leaves_no_project(run, market, old, new, message):
    change("data/graph.toml", old, new)
    assert message in run("init q --schema data/graph.toml", fails=True).err
    assert not Path("q").exists()


def test_an_edited_schema_is_read_by_update_and_undo_takes_that_back(run, market):
    first = Path("p/schema.toml").read_text("utf-8")
    change("p/schema.toml", 'price = "numbers"', 'price = "ignore"  # not ours')
    with Path("p/schema.toml").open("a") as file:
        file.write('\n[edges.again]\nfile = "../data/views.csv"\n')
    run("update p")
    graph = Project("p").graph
    assert (list(graph.columns), edges(graph)["again"]) == (["title"], edges(market)["viewed_next"])
    assert "# not ours" in Path("p/schema.toml").read_text("utf-8")
    run("undo p")
    assert Path("p/schema.toml").read_text("utf-8") == first
    Path("p/schema.toml").unlink()
    run("update p")
    assert edges(Project("p").graph) == edges(market)


def test_new_nodes_alone_keep_every_relation_without_its_file(run, market):
    drop("data/products.csv", "P0001")
    Path("data/purchases.csv").unlink(), Path("data/views.csv").unlink()
    assert "1 removed" in run("update p --nodes data/products.csv").err
    graph = Project("p").graph
    assert edges(graph) == {
        name: [pair for pair in each if "P0001" not in pair] for name, each in edges(market).items()
    }
    old, new = (each.relations[0] for each in (market, graph))
    stays = old.ends[1] != 0
    assert np.array_equal(new.values["date"], old.values["date"][stays])
    assert list(new.columns["date"]) == list(np.array(old.columns["date"])[stays])


def test_new_edges_replace_their_own_relation_and_keep_the_rest(run, market):
    views = pd.read_csv("data/views.csv")
    pd.concat([views, views[:1].assign(to_product="NEW")]).to_csv("today.csv", index=False)
    shutil.rmtree("data")
    run("update p --edges today.csv")
    graph, expected = Project("p").graph, edges(market)
    expected["viewed_next"] = sorted([*expected["viewed_next"], (views["from_product"][0], "NEW")])
    assert (edges(graph), sizes(graph)) == (expected, sizes(market) | {"product": 601})
    assert list(graph.columns["title"]) == [*market.columns["title"], ""]
    assert "Cannot open" in run("update p", fails=True).err


def test_a_new_table_adds_a_relation_or_describes_a_kind(run, market):
    Path("customers.csv").write_text("id,age\n" + "".join(f"C{at:03},{at % 50}\n" for at in range(1, 401)))
    Path("returns.csv").write_text("user,product\nC001,P0002\nC002,P0003\n")
    run("update p --nodes customers.csv --edges returns.csv")
    graph = Project("p").graph
    assert (sizes(graph), graph.kinds["customer"].n_features) == (sizes(market), 1)
    assert edges(graph) == edges(market) | {"returns": [("C001", "P0002"), ("C002", "P0003")]}


def test_a_schema_that_would_remove_most_edges_needs_force(run, market):
    Path("data/few.toml").write_text(
        '[nodes.product]\nfile = "products.csv"\n[edges.next]\nfile = "views.csv"\n'
    )
    assert "--force" in run("update p --schema data/few.toml", fails=True).err
    run("update p --schema data/few.toml --force"), run("update p")
    assert list(edges(Project("p").graph)) == ["next"]


def test_a_project_from_python_updates_with_or_without_a_schema(market):
    Project.create("read", market).update_from_files()
    bare = type(market).from_relations(list(market.kinds.values()), market.relations)
    project = Project.create("bare", bare)
    with pytest.raises(InputError, match="does not know its files"):
        project.update_from_files()
    project.update_from_files(edges="data/views.csv", kinds="product", directed=True)
    assert edges(project.graph) == edges(market) | {"views": edges(market)["viewed_next"]}


def test_stored_featurisers_give_new_rows_the_features_of_the_old(market):
    graph = Project("p").graph
    featuriser = Recipe.of(graph).featurisers["product"]
    rows = pd.read_csv("data/products.csv", dtype=str).iloc[[5, 2], ::-1]
    rows.loc[9] = ["Brand 0", "", "unheard words", "NEW"]
    for name, (matrix, _) in featuriser(read_table(rows, NODE_HEADER)).items():
        assert np.array_equal(dense(matrix)[:2], dense(graph.kind.features[name].matrix)[[5, 2]])
        assert not dense(matrix)[2].any()
    with pytest.raises(InputError, match="lacks 'price'"):
        featuriser(read_table(rows.drop(columns="price"), NODE_HEADER))


@pytest.mark.parametrize(
    ("name", "kinds", "n_edges", "n_features"),
    [
        ("acm", {"paper": 4019, "author": 7167, "subject": 60}, 17_426, 1902),
        ("amazon_fraud", {"node": 10_224}, 175_608, 25),
        ("amlsim", {"account": 20_000}, 117_021, 1),
        ("blogcatalog3", {"node": 10_312}, 333_983, 0),
        ("freebase", {"movie": 3492, "actor": 33_401, "director": 2502, "writer": 4459}, 75_517, 0),
        ("humloc", {"node": 3106}, 15_978, 32),
        ("imdb", {"movie": 4919, "director": 2398, "actor": 6255}, 19_531, None),
        ("minesweeper", {"node": 10_000}, 39_402, 7),
        ("reddit_banned", {"node": 10_984}, 78_516, 64),
    ],
)
def test_public_tables(data_folder, name, kinds, n_edges, n_features):
    graph = read_graph(schema=data_folder / "tables" / name / "graph.toml")
    assert (sizes(graph), graph.n_edges) == (kinds, n_edges)
    assert graph.n_features == n_features or list(graph.kind.features) == ["numbers", "categories", "words"]


def test_an_update_that_guts_one_relation_needs_force_and_says_what_it_did(run, market):
    header, *rows = Path("data/views.csv").read_text("utf-8").splitlines()
    Path("data/views.csv").write_text("\n".join([header, *rows[:20]]), "utf-8")
    assert (
        f"remove {len(rows) - 20:,} of the project's {len(rows):,} edges of"
        in run("update p", fails=True).err
    )
    assert f": 20 edges ({len(rows):,} before)" in "".join(run("update p --force"))
