"""Columns become features by kind."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from tests.io.reading import dense, roles
from whichnode import InputError, Learner
from whichnode.graph.names import NODE_HEADER
from whichnode.io import Recipe, read_dataset, read_graph
from whichnode.io.columns.dates import read_dates
from whichnode.io.columns.text import terms
from whichnode.io.formats import read_table
from whichnode.io.numbers import read_numbers


@pytest.fixture
def column(write):
    """The dataset of a file with these cells in the column `value`."""

    def column(cells, separator=";", **options):
        rows = [f'n{at}{separator}"{cell}"' for at, cell in enumerate(cells)]
        return read_dataset(
            nodes=write("n.csv", "\n".join([f"id{separator}value", *rows])), neighbours=0, **options
        )

    return column


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize(
    "cells",
    [
        "1234.5|-20|3000",
        "1,234.5|-20|3,000",
        "1234,5|-20|3000",
        "1.234,5|−20|3.000",
        "1\u00a0234,5|-20|3\u202f000",
        "1'234.5|-20|3'000",
        "$1,234.50|($20.00)|$3,000",
        "1234,5 €|-20 €|3000 €",
        "1234.5 kg|-20 kg|3000",
        "1234.5|20-|3000",
        "1.2345E+03|-2e1|３０００",
    ],
)
def test_numbers_in_any_spelling(column, cells, separator):
    assert read_numbers(cells.split("|")).values == [1234.5, -20, 3000]
    values = np.array([1234.5, -20, 3000])
    assert dense(column(cells.split("|"), separator).graph)[:, 0] == pytest.approx(
        (values - values.mean()) / values.std()
    )


def test_a_mark_that_nothing_settles_follows_the_separator_and_is_noticed(column):
    assert dense(column(["1,200", "900", "5"], ",").graph).argmax() == 0
    assert dense(column(["1.200", "900", "5"], ",").graph).argmax() == 1
    dataset = column(["1.200", "900", "5"], ";")
    assert dense(dataset.graph).argmax() == 0
    assert "line 2: '1.200' in 'value' was read as 1200" in str(dataset.summary)


@pytest.mark.parametrize(
    ("odd", "noticed"),
    [("n/a", False), ("#DIV/0!", False), ("NaN", False), ("inf", True), ("about 3", True), ("3 km", True)],
)
def test_an_odd_cell_among_numbers_is_a_gap(column, odd, noticed):
    dataset = column(["1 m", odd, "3 m", "1 m", "3 m"] if odd == "3 km" else ["1", odd, "3", "1", "3"])
    assert dense(dataset.graph)[:, 0].tolist() == [-1, 0, 1, -1, 1]
    assert (f"line 3: {odd!r}" in str(dataset.summary)) == noticed


def test_a_long_tail_does_not_flatten_the_other_values(column):
    values = np.sort(np.random.default_rng(0).lognormal(0, 4, 300))
    feature = dense(column(values, ",").graph)[:, 0]
    assert (np.diff(feature[:-1]) > 0).all()
    assert feature[225] - feature[75] > 0.8


@pytest.mark.parametrize(
    "cells",
    [
        "2024-01-31|2024-02-01",
        "31/01/2024|01/02/2024",
        "1/31/24|2/1/24",
        "31.01.2024|1.2.2024",
        "2024/01/31|2024-02-01T01:00:00+01:00",
        "31 Jan 2024|February 1st, 2024",
        "2024年1月31日|Thu, 01 Feb 2024 00:00:00 GMT",
    ],
)
def test_dates_in_any_spelling(column, cells):
    days, guesses, _ = read_dates(cells.split("|"))
    assert (days.tolist(), guesses) == ([19753, 19754], [])
    assert roles(column(cells.split("|")))["value"] == "dates"


def test_dates_that_read_two_ways_are_noticed(column):
    cells = ["01/02/2024", "02/01/2024"]
    assert "'01/02/2024' in 'value' was read with the day first" in str(column(cells).summary)
    assert dense(column(cells).graph).argmax() == 0
    assert dense(column(cells, day_first=False).graph).argmax() == 1


def test_categories_ignore_case_and_spacing(column):
    dataset = column(["New York", "new  york", "Oslo", "OSLO", "", "oslo"])
    assert dense(dataset.graph).tolist() == [[1, 0], [1, 0], [0, 1], [0, 1], [0, 0], [0, 1]]


def test_codes_are_categories_and_options_override_kinds(column):
    assert roles(column(["00123", "90210", "00123", "90210"]))["value"] == "categories"
    assert roles(column([1, 2, 1, 2], category_columns=["value"]))["value"] == "categories"
    assert roles(column(["a", "b", "a", "b"], text_columns=["value"]))["value"] == "text"
    assert column([1, 2], ignore_columns=["value"]).graph.features is None


@pytest.mark.parametrize(
    "texts",
    [
        ("Green TEAS from Assam", "<b>green</b> tea in bags", "a bolt and two nuts"),
        ("зелёный чай из Индии", "чай с мятой и мёдом", "болт или две гайки"),
        ("中国绿茶很好喝也很便宜呢", "我们喜欢绿茶和红茶以及白茶", "螺栓与螺母工具箱组合套装"),
        ("ชาเขียวจากภูเขา", "ชาเขียวร้อน", "น็อตกับสกรู"),
        ("हरी चाय बहुत अच्छी", "गरम चाय और दूध", "नट बोल्ट की दुकान"),
    ],
)
def test_text_in_any_script_finds_its_like(column, texts):
    counts = dense(column(texts).graph)
    assert counts[0] @ counts[1] > counts[0] @ counts[2]


def test_words_keep_their_vowel_signs_and_ignore_how_accents_are_stored():
    assert terms("चाय") == ["चाय"]
    assert terms("Cafe\u0301") == terms("CAFÉ")


@pytest.mark.parametrize("name", ["label", "Class", "true_label", "target", ":LABEL", "y"])
def test_a_column_named_like_a_label_is_left_out_with_a_notice(write, name):
    dataset = read_dataset(nodes=write("n.csv", f"id,p,{name}\na,1,shop\nb,2,bot\n"))
    assert (dataset.graph.n_features, list(dataset.graph.columns), dataset.labels) == (1, ["p"], {})
    assert "--label-column" in str(dataset.summary)


def test_coordinates_are_not_labels(write):
    assert read_graph(nodes=write("n.csv", "id,x,y\na,1,2\nb,2,1\n")).n_features == 2


def test_the_label_column_gives_labels_and_nothing_else(write):
    nodes = write("n.csv", "id,p,kind\na,1,Big  Shop\nb,2,big shop\nc,3,\nd,4,big shop\ne,5,NA\nf,6,3.0\n")
    dataset = read_dataset(nodes=nodes, label_column="Kind")
    assert dataset.labels == {"a": "big shop", "b": "big shop", "d": "big shop", "f": "3"}
    assert (dataset.graph.n_features, list(dataset.graph.columns)) == (1, ["p"])
    assert "'NA' was read as no label" in str(dataset.summary)
    with pytest.raises(InputError, match="line 2: the label 'Big  Shop' is not a finite number"):
        read_dataset(nodes=nodes, label_column="kind", regression=True)
    assert read_dataset(nodes=nodes, label_column="p", regression=True).labels["f"] == 6.0


def test_a_wide_table_arrives_as_the_matrix_that_it_holds(tmp_path):
    rng = np.random.default_rng(0)
    for matrix, sparse in ((rng.poisson(0.05, (40, 200)), True), (rng.normal(size=(40, 100)), False)):
        pd.DataFrame(matrix).to_csv(tmp_path / "n.csv")
        graph = read_graph(nodes=tmp_path / "n.csv", neighbours=0)
        assert (sp.issparse(graph.features), graph.scaled, graph.columns) == (sparse, False, {})
        np.testing.assert_allclose(dense(graph), matrix, rtol=1e-6)


def test_dgls_node_table(write):
    nodes = write("n.csv", 'node_id,label,train_mask,feat\n0,1,True,"0.5,0.25"\n1,0,False,"-1.5, 2"\n')
    assert dense(read_graph(nodes=nodes)).tolist() == [[0.5, 0.25], [-1.5, 2]]


def test_a_column_of_lists_is_a_vector(tmp_path):
    frame = pd.DataFrame({"id": ["a", "b", "c"], "embedding": [[1.0, 2.0], None, [3.0, 6.0]]})
    frame.to_json(tmp_path / "n.jsonl", orient="records", lines=True)
    for nodes in (frame, tmp_path / "n.jsonl"):
        assert dense(read_graph(nodes=nodes)).tolist() == [[1, 2], [2, 4], [3, 6]]


@pytest.mark.parametrize("telling", ["price", "day", "colour", "text"])
def test_no_kind_drowns_the_one_that_tells_the_classes(telling):
    rng, size = np.random.default_rng(0), 400
    truth = np.arange(size) % 2
    side = {
        name: truth if name == telling else rng.integers(2, size=size)
        for name in ("price", "day", "colour", "text")
    }
    frame = pd.DataFrame(
        {
            "id": np.arange(size),
            "price": 1e6 * (side["price"] + rng.normal(0, 0.1, size)),
            "day": (18_262 + 300 * side["day"] + rng.integers(100, size=size)).astype("datetime64[D]"),
            "colour": np.array(["red", "blue"])[side["colour"]],
            "text": [
                " ".join(
                    f"w{n}"
                    for n in [*rng.integers(500, size=10), *(500 + 10 * each + rng.integers(10, size=4))]
                )
                for each in side["text"]
            ],
        }
    )
    learner = Learner(read_graph(nodes=frame, neighbours=0))
    learner.tell({node: truth[node] for node in range(60)})
    assert np.mean(learner.predict().labels == truth) > 0.9


def test_new_rows_are_read_as_the_first_ones_were(write):
    rows = (
        "id;price;day;town;tags\na;1,5;1/31/24;Oslo;[1,2]\nb;1,234;2/1/24;Rome;[3,5]\nc;7;3/1/24;Oslo;[0,1]\n"
    )
    graph = read_graph(nodes=write("n.csv", rows))
    featuriser = Recipe.of(graph).featurisers["node"]
    groups = featuriser(
        read_table(write("m.csv", 'tags,town,day,price\n[3;5],ROME,2/1/24,"1,234"\n,Bern,,\n'), NODE_HEADER)
    )
    for name, (matrix, _) in graph.kind.features.items():
        assert (sp.csr_array(groups[name].matrix)[[0]] != sp.csr_array(matrix)[[1]]).nnz == 0
    assert groups["categories"].matrix[[1]].nnz == 0
    with pytest.raises(InputError, match="'tags' must have 2 numbers"):
        featuriser(read_table(write("m.csv", "tags,town,day,price\n[1 2 3],,,\n"), NODE_HEADER))
