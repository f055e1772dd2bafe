"""The habits of igraph, Spark, Neo4j Browser, SQL shells and spreadsheets."""

import datetime

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp

from tests.io.reading import edges, links, pairs, roles
from tests.io.test_misreadings import MARKET, lines
from whichnode import InputError
from whichnode.io import read_dataset, read_graph

PATH = "source,target\n1,2\n2,3\n"


@pytest.mark.parametrize(
    ("nodes", "column", "has_rival"),
    [
        ("id,rank / 003,1 / 001,2 / 002,3", "id", False),
        ('"","account" / "1","003" / "2","001" / "3","002"', "account", True),
        ("No,customer / 1,3.0 / 2,1.0 / 3,2.0", "customer", True),
    ],
)
def test_the_id_column_is_found_in_any_spelling_and_a_rival_is_named(write, nodes, column, has_rival):
    dataset = read_dataset(write("e.csv", PATH), write("n.csv", lines(nodes)))
    assert roles(dataset)[column] == "id"
    assert dataset.graph.adjacency.sum(axis=1).tolist() == [1, 1, 2]
    assert ("--id-column" in str(dataset.summary)) == has_rival


def test_ends_that_differ_only_in_spelling_stay_apart_with_a_notice(write):
    dataset = read_dataset(write("e.csv", lines("from,to / ann,bob / BOB,cy")))
    assert dataset.graph.n_nodes == 4
    assert "'BOB', 'bob' are different nodes" in str(dataset.summary)


def test_a_column_that_fits_by_chance_is_not_blamed_for_the_id(write):
    with pytest.raises(InputError, match="whose ids look like 'a', 'b', 'c'"):
        read_graph(write("e.csv", PATH), write("n.csv", lines("id,age / a,1 / b, / c,50")))


def test_a_link_is_found_in_another_spelling_and_named_where_it_does_not_fit(write):
    claims = write("claims.csv", lines("id,garage_id,amount / 1,1,5 / 2,2,6 / 3,1,9"))
    graph = read_graph(nodes=[claims, write("garages.csv", lines("id,staff / 01,4 / 02,7"))])
    assert edges(graph) == {"garage_id": [("1", "01"), ("2", "02"), ("3", "01")]}
    dataset = read_dataset(nodes=[claims, write("garages.csv", lines("id,staff / G1,4 / G2,7"))])
    assert "It holds '1', '2', and ids of 'garages' look like 'G1', 'G2'" in str(dataset.summary)


IGRAPH = {
    "g.gml": 'Creator "igraph version 1.0.0"\ngraph [ node [ id 0 name "2" age Inf ] node [ id 1 name "1" '
    'age NaN ] node [ id 2 name "0" note "a 1e5 Inf" age -Inf ] edge [ source 0 target 1 weight 1e-05 ] '
    "edge [ source 1 target 2 weight 2e+20 ] ]",
    "g.graphml": '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    '<key id="n" for="node" attr.name="name" attr.type="string"/>'
    '<key id="t" for="node" attr.name="note" attr.type="string"/>'
    '<key id="w" for="edge" attr.name="weight" attr.type="double"/><graph edgedefault="undirected">'
    '<node id="n0"><data key="n">2</data></node><node id="n1"><data key="n">1</data></node>'
    '<node id="n2"><data key="n">0</data><data key="t">a 1e5 Inf</data></node>'
    '<edge source="n0" target="n1"><data key="w">1e-05</data></edge>'
    '<edge source="n1" target="n2"><data key="w">2e+20</data></edge></graph></graphml>',
}


@pytest.mark.parametrize("name", IGRAPH)
def test_igraphs_names_are_the_ids_and_its_numbers_are_whole(write, name):
    path, expected = write(name, IGRAPH[name]), pytest.approx({("1", "2"): 1e-5, ("0", "1"): 2e20})
    graph = read_graph(path, id_column="name")
    assert (links(graph), graph.columns["note"][2]) == (expected, "a 1e5 Inf")
    assert links(read_graph(path, write("n.csv", lines("name,group / 1,a / 0,b / 2,a")))) == expected


def test_a_folder_named_like_a_partition_gives_a_column(write, tmp_path):
    frame = pd.DataFrame({"id": [1, 2, 3], "country": ["DE", "a/b c", None]})
    frame.to_parquet(tmp_path / "run=1", partition_cols=["country"])
    dataset = read_dataset(write("e.csv", PATH), tmp_path / "run=1", label_column="country")
    assert (dataset.labels, [*roles(dataset)]) == ({"1": "DE", "2": "a/b c"}, ["id", "country"])
    write("e/type=paid/part-0.csv", "src,dst\na,b\n"), write("e/type=lent/part-0.csv", "src,dst\nb,c\n")
    assert edges(read_graph(tmp_path / "e")) == {"lent": [("b", "c")], "paid": [("a", "b")]}


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (r'"say \"hi\", ok"', 'say "hi", ok'),
        (r'"a 5\""', 'a 5"'),
        (r'"C:\\a \"b\""', r'C:\a "b"'),
        (r'"C:\a, b\"', "C:\\a, b\\"),
        (r'"a \""b\"" c"', r"a \"b\" c"),
        ('"""To be"" or ""not"""', '"To be" or "not"'),
    ],
)
def test_a_backslash_escapes_a_quote_only_where_doubling_does_not_fit(write, written, text):
    graph = read_graph(nodes=write("n.csv", f'id,text,n\n1,{written},3\n2,"plain, words",4\n'))
    assert list(graph.columns["text"]) == [text, "plain, words"]


@pytest.mark.parametrize(
    ("written", "day", "has_notice"),
    [
        ("Nov-23", "2023-11-01", False),
        ("31/01/65", "1965-01-31", True),
        ("31-JAN-65 00:00", "1965-01-31", True),
        ("1/31/35", "2035-01-31", True),
        ("Mon, 15 Jan 24", "2024-01-15", False),
        ("31JAN2024", "2024-01-31", False),
    ],
)
def test_years_of_two_digits(write, written, day, has_notice):
    dataset = read_dataset(write("e.csv", f"from;to;when\na;b;{written}\nb;c;2020-01-01\n"))
    days = (datetime.date.fromisoformat(day) - datetime.date(1970, 1, 1)).days
    assert dataset.graph.relations[0].values["when"][0] == days
    assert ("years in full" in str(dataset.summary)) == has_notice


def test_ids_one_off_from_a_matrixs_rows_must_be_sorted_or_explained(write):
    path = write("g.mtx", MARKET + "pattern general\n3 3 1\n1 2\n")
    assert pairs(read_graph(path, write("n.csv", lines("id / 0 / 1 / 2")))) == {"0-1"}
    with pytest.raises(InputError, match=r"sort the table.*rows_from = 1"):
        read_graph(path, write("n.csv", lines("id / 2 / 0 / 1")))
    schema = (
        '[nodes.n]\nfile = "n.csv"\n[edges.e]\nfile = "g.mtx"\nsource.rows_from = 1\ntarget.rows_from = 1'
    )
    assert pairs(read_graph(schema=write("g.toml", schema))) == {"0-2"}


EXPORTS = {
    "psql": " source | target | weight / --------+--------+--- /  1 | 2 | 1 /  2 | 3 | 1 / (2 rows) / ",
    "sqlcmd": "a,b / ------,------ / 1,2 / 2,3 /  / (2 rows affected)",
    "sqlcmd with spaces": "source target / ------ ------ /  1  2 /  2  3 /  / (2 rows affected)",
    "mysql": "+---+ / |src|dst| / +---+ / | 1 | 2 | / | 2 | 3 | / +---+ / 2 rows in set (0.1 sec)",
    "Markdown": "| from | to | / |---|---| / | 1 | 2 | / | 2 | 3 |",
    "a footer": "from,to,n / 1,2,5 / 2,3,6 / Source: the bank,,",
    "two, apart": "from,to,n / 1,2,5 / 2,3,6 / ,, / Printed on Monday,, / Confidential,,",
    "totals and a footer": "from;to;n / 1;2;5 / 2;3;6 / Total général;;11 /  / Source: the bank",
    "Neo4j Browser": 'a.name,b.name,r.since / """1""","""2""",null / """2""","""3""",1999',
}


@pytest.mark.parametrize("text", EXPORTS.values(), ids=EXPORTS)
def test_rules_counts_and_footers_are_no_nodes(write, text):
    graph = read_graph(write("e.txt", lines(text)))
    assert (list(graph.ids), pairs(graph)) == (["1", "2", "3"], {"1-2", "2-3"})


@pytest.mark.parametrize(
    ("last", "is_node"),
    [("Gesamtergebnis;9", False), ("Общий итог;9", False), ("Total SA;2", True), ("New York;", True)],
)
def test_a_last_row_is_a_node_unless_it_holds_the_sums(write, last, is_node):
    nodes = write("n.csv", lines(f"id;age / 1;2 / 2;3 / 3;4 / {last}"))
    assert read_graph(write("e.csv", PATH), nodes).n_nodes == 3 + is_node


def test_pajeks_matrix_of_two_modes(write):
    text = lines('*Vertices 5 2 / 1 "a" / 2 "b" / 3 "x" / 4 "y" / 5 "z" / *Matrix / 1 0 0 / 0 1 1')
    assert pairs(read_graph(write("g.net", text))) == {"a-x", "b-y", "b-z"}


def test_matlabs_labels_go_by_their_own_name(tmp_path):
    scipy.io.savemat(tmp_path / "g.mat", {"Network": sp.csc_array(np.eye(2, k=1)), "Label": [[1], [2]]})
    assert read_dataset(tmp_path / "g.mat", label_column="Label").labels == {"0": "1", "1": "2"}


def test_lgl_and_a_missing_database_get_their_own_messages(write, tmp_path):
    with pytest.raises(InputError, match="does not read"):
        read_graph(write("g.lgl", "# ann\nbob 1\n"))
    with pytest.raises(InputError, match=r"no database at .*nope\.db"):
        read_graph(database=str(tmp_path / "nope.db"))
