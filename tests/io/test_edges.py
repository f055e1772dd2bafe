from itertools import pairwise
from string import ascii_lowercase

import pandas as pd
import pytest

from tests.io.reading import links, roles
from whichnode import InputError
from whichnode.io import read_dataset, read_graph
from whichnode.io.formats import delimited

PATH = {("ann", "bob"): 1, ("bob", "cy"): 1}
LISTS = {
    "Gephi": "Id,Source,Target,Type,Weight\n0,ann,bob,Undirected,1\n1,bob,cy,Undirected,1.0\n",
    "Neo4j": ":START_ID(Person),since:int,:END_ID(Person),:TYPE\nann,3,bob,KNOWS\nbob,4,cy,KNOWS\n",
    "DGL": "label,SRC_ID,DST_ID\n0,ann,bob\n1,bob,cy\n",
    "NetworkX": "ann bob {}\nbob cy {'weight': 1, 'colour': 'red'}\n",
    "pandas with its index": ",who,whom\n0,ann,bob\n1,bob,cy\n",
    "SNAP": "# Directed graph\n# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\nann\tbob\nbob\tcy\n",
    "KONECT": "% sym unweighted\n% 2 3 3\nann bob\nbob cy\n",
    "times": "ann bob 1082040961\nbob cy 1082155839\n",
    "no header": "ann,bob\nbob,cy\n",
    "spaces and tabs": "#comment here\nann  bob \n\n bob\tcy\n",
    "an unusual header": "user,friend\nann,bob\nbob,cy\n",
    "a date first": "when,payer,payee,amount\n2024-01-05,ann,bob,3\n2024-01-06,bob,cy,4\n",
    "a kind first": "type,who,whom\nmail,ann,bob\nmail,bob,cy\n",
    "an edge's own id": "tx_id,sender_id,receiver_id\nt1,ann,bob\nt2,bob,cy\n",
    "longer names": "memo,from_account,bank,to_account\nrent,ann,x,bob\nfee,bob,y,cy\n",
    "a span of time": "user,friend,start,end\nann,bob,3,9\nbob,cy,4,7\n",
    "roles": "buyer,seller\nann,bob\nbob,cy\n",
    "triples": "ann,knows,bob\nbob,likes,cy\n",
    "arrows": "ann -> bob\nbob -> cy\n",
    "totals": "from;to;weight\nann;bob;1\nbob;cy;1,0\nTotal;;2\n",
}


@pytest.mark.parametrize("small", [0, 10**6])
@pytest.mark.parametrize("form", LISTS)
def test_the_usual_edge_lists_load_alone_and_with_nodes(write, monkeypatch, form, small):
    monkeypatch.setattr(delimited, "SMALL_BYTES", small)
    edges = write("e.txt", LISTS[form])
    for graph in (read_graph(edges), read_graph(edges, write("n.csv", "name\ncy\nbob\nann\n"))):
        assert (graph.n_nodes, links(graph)) == (3, PATH)


def test_a_first_row_of_words_is_an_edge_unless_it_reads_like_a_header(write):
    assert read_graph(write("e.csv", "ann,bob\ncy,di\n")).n_edges == 2
    assert read_graph(write("e.csv", "user1,user2\nuser3,user4\n")).n_edges == 2
    assert read_graph(write("e.csv", "gene_a,gene_b\ntp53,brca\n")).n_edges == 1
    assert read_graph(write("e.csv", "ann,bob\ncy,di\n"), edge_header=True).n_edges == 1
    assert read_graph(write("e.csv", "from,to\ncy,di\n"), edge_header=False).n_edges == 2


def test_a_header_of_unknown_words_is_told_by_the_ids_or_the_edges(write):
    assert read_graph(write("e.csv", "kunde,ware\nK-1,W-7\nK-2,W-7\n")).n_nodes == 3
    ring = "".join(f"{a},{b}\n" for a, b in pairwise(ascii_lowercase))
    dataset = read_dataset(write("e.csv", "kunde,ware\n" + ring))
    assert dataset.graph.n_nodes == 26
    assert "line 1: 'kunde', 'ware' was read as a header" in str(dataset.summary)


def test_a_single_edge_needs_no_header(write):
    assert links(read_graph(write("e.csv", "ann,bob\n"))) == {("ann", "bob"): 1}


def test_a_categorical_column_keeps_its_ids_type():
    assert list(read_graph(pd.DataFrame({"source": [1], "target": [2]}, dtype="category")).ids) == [1, 2]


def test_a_rating_is_no_end(write):
    assert links(read_graph(write("e.csv", "1,tea,2\n2,map,1\n"))) == {("1", "tea"): 2, ("2", "map"): 1}


@pytest.mark.parametrize("matrix", [",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n", "0,1,0,1\n1,0,1,0\n" * 2])
def test_an_adjacency_matrix_is_not_taken_for_edges(write, matrix):
    with pytest.raises(InputError, match="adjacency matrix"):
        read_graph(write("e.csv", matrix))


def test_ends_saved_as_floats_match_their_whole_ids(write):
    edges = write("e.csv", "source,target\n1,2.0\n2,3.0\n")
    assert links(read_graph(edges, write("n.csv", "id\n1\n2\n3\n"))) == {("1", "2"): 1, ("2", "3"): 1}
    assert ("1", "2.0") in links(read_graph(edges, write("n.csv", "id\n1\n2\n2.0\n3.0\n")))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("apoc.csv", "_id,age,_start,_end\nann,3,,\nbob,4,,\ncy,9,,\n,,ann,bob\n,,bob,cy\n"),
        (
            "node-link.json",
            """{"links": [{"id": 0, "source": "ann", "target": "bob"}, {"source": "bob", "target": "cy"}],
            "nodes": [{"id": "ann", "age": 3}, {"id": "bob", "age": 4}, {"id": "cy", "age": 9}]}""",
        ),
    ],
)
def test_one_file_may_hold_both_tables(write, name, content):
    graph = read_graph(path := write(name, content), path)
    assert (graph.n_nodes, graph.n_features, links(graph)) == (3, 1, PATH)


@pytest.mark.parametrize(
    "table",
    [
        ",sku,price\n0,101,3.5\n1,102,4\n2,107,9\n",
        "age,account\n31,101\n45,102\n22,107\n",
        "Who,,Money,\nkonto id,ort,preis,zahl\n101,Rom,3,1\n102,Oslo,4,2\n107,Rom,9,5\n",
        "account,weight\n,kg\n101,3\n102,4\n107,9\n",
    ],
)
def test_with_no_edges_a_name_shows_the_id(write, table):
    assert list(read_graph(nodes=write("n.csv", table)).ids) == ["101", "102", "107"]


def test_of_two_id_columns_the_edges_choose(write):
    nodes = write("n.csv", "id,node_id\n1,2\n2,3\n3,4\n")
    assert list(read_graph(write("e.csv", "from,to\n2,3\n3,4\n"), nodes).ids) == ["2", "3", "4"]


def test_a_first_node_that_may_be_a_header_gets_a_notice(write):
    assert "--no-node-header" in str(
        read_dataset(nodes=write("n.csv", "ann,red tea\nbob,old maps\n")).summary
    )
    assert read_graph(nodes=write("n.csv", "ann@x.org,red tea\nbob@y.org,old maps\n")).n_nodes == 2


def test_a_node_called_total_stays_unless_its_row_adds_up(write):
    assert read_graph(nodes=write("n.csv", "id,sales\nShell,1\nBP,2\nTotal,7\n")).n_nodes == 3


def test_words_above_numbers_are_a_header(write):
    assert list(read_graph(write("e.csv", "a,b\n1,2\n")).ids) == ["1", "2"]


def test_an_end_matches_its_node_however_its_accent_is_stored(write):
    graph = read_graph(write("e.csv", "source,target\nZoe\u0308,b\nb,Zoë\n"), write("n.csv", "id\nZoë\nb\n"))
    assert (graph.n_nodes, links(graph)) == (2, {("Zoë", "b"): 1})


def test_hashtags_are_ids(write):
    assert links(read_graph(write("e.csv", "#a,#b\n#b,c\n"))) == {("#a", "#b"): 1, ("#b", "c"): 1}


def test_options_override_the_usual_names(write):
    edges = write("e.csv", "source,target,p,q,weight,n\nweb,x,a,b,-1,3\n")
    assert links(read_graph(edges, source_column="P", target_column="q", weight_column="n")) == {
        ("a", "b"): 3
    }
    assert links(read_graph(edges, source_column="p", weight_column="none")) == {("a", "x"): 1}


def test_an_edge_with_a_missing_end_is_left_out_and_its_line_named(write):
    dataset = read_dataset(write("e.csv", "source,target\na,b\nc,\nd,e\n"))
    assert (list(dataset.graph.ids), dataset.graph.n_edges) == ([*"abcde"], 2)
    assert "line 3: the edge lacks" in str(dataset.summary)
    with pytest.raises(InputError, match=r"No edge in .* has two ends"):
        read_graph(write("e.csv", "source,target\na,\nc,\n"))


def test_a_weight_that_could_be_a_thousand_times_larger_is_refused(write):
    with pytest.raises(InputError, match=r"line 3.*'1\.200'"):
        read_graph(write("e.csv", "source;target;weight\na;b;3\nb;c;1.200\n"))


def test_unknown_ends_follow_the_node_table_in_their_natural_order(write):
    graph = read_graph(write("e.csv", "source,target\nz,10\ny,9\nz,y\n"), write("n.csv", "id\nz\ny\n"))
    assert list(graph.ids) == ["z", "y", "9", "10"]


def test_a_table_of_only_labels_may_cover_few_nodes(write):
    edges, nodes = write("e.csv", "a,b\nb,c\nc,d\nd,e\n"), write("n.csv", "id,label\na,shop\n")
    assert read_dataset(edges, nodes, label_column="label").labels == {"a": "shop"}


def test_the_edges_show_which_column_is_the_id(write):
    edges = write("e.csv", LISTS["no header"])
    dataset = read_dataset(edges, write("n.csv", "id,age,handle\n1,30,bob\n2,41,cy\n3,22,ann\n"))
    assert (roles(dataset)["handle"], roles(dataset)["id"]) == ("id", "left out, an identifier")
    dataset = read_dataset(edges, write("n.csv", "ann,shop\nbob,bot\ncy,bot\n"), label_column="2")
    assert dataset.labels == {"ann": "shop", "bob": "bot", "cy": "bot"}
    graph = read_graph(write("e.csv", "0,1\n1,2\n"), write("n.csv", "p,q\n0.5,1\n0.7,1\n0.1,3\n"))
    assert (list(graph.ids), graph.n_features) == (["0", "1", "2"], 2)


def test_a_node_table_without_a_header_keeps_its_first_row(write):
    assert read_graph(nodes=write("n.csv", "n1,green tea\nn2,old maps\n")).n_nodes == 2
    assert read_graph(nodes=write("n.csv", "ann,shop\nbob,bot\ncy,shop\n")).n_nodes == 3


def test_a_repeated_row_is_dropped_and_a_repeated_id_refused(write):
    assert list(read_graph(nodes=write("n.csv", "id,p\na,1\nb,2\na,1\n")).ids) == ["a", "b"]
    with pytest.raises(InputError, match="line 4: the id 'a' is also on line 2"):
        read_graph(nodes=write("n.csv", "id,p\na,1\nb,2\na,3\n"))


def test_a_row_of_totals_is_no_node_unless_it_is_linked(write):
    nodes = write("n.csv", "id,sales\nShell,1\nBP,2\nTotal,3\n")
    assert read_graph(write("e.csv", "from,to\nShell,BP\n"), nodes).n_nodes == 2
    assert read_graph(write("e.csv", "from,to\nShell,Total\n"), nodes).described.tolist()[2]


@pytest.mark.parametrize(
    "table",
    [
        "id,area,sales / a,N,1 / b,N,2 / Subtotal,,3 / c,S,4 / d,S,5 / Subtotal,,9 / Total,,12",
        "area,id,sales / N,a,1 / N,b,2 / Zürich Total,,3 / S,c,4 / S,d,5 / Genf Total,,9 / Grand Total,,12",
        "id,area,sales / a,Nord,1 / b,Nord,2 / Subtotal Nord,Nord,3 / c,Süd,4 / d,Süd,5 / Süd Total,Süd,9",
        "sales,id,area / $1,a,N / $2,b,N / $3,Subtotal, / $4,c,S / NA,d,S / $4,Subtotal,",
        "id,area,sales / a,N,1 / b,N,2 / ,Zwischensumme,3 / c,S,4 / d,S,5 / ,Zwischensumme,9",
    ],
)
def test_subtotals_are_no_nodes(write, table):
    data = read_dataset(nodes=write("n.csv", table.replace(" / ", "\n")))
    assert list(data.graph.ids) == [*"abcd"] and "of subtotals left out" in str(data.summary)


def test_subtotals_are_no_edges_and_a_node_called_total_is_no_subtotal(write):
    edges = write("e.csv", "from,to,weight\na,b,1\na,c,2\na Total,,3\nb,c,4\nb Total,,4\nGrand Total,,7\n")
    assert list(read_graph(edges).ids) == [*"abc"]
    assert read_graph(nodes=write("n.csv", "id,sales\nShell,1\nBP,2\nTotal,7\nEni,3\n")).n_nodes == 4
    assert read_graph(nodes=write("n.csv", "id,fines,sales\nBP,0,2\nTotal,0,7\nEni,1,3\n")).n_nodes == 3
