"""Ordinary files from other tools that are easy to read wrongly, and their close relatives."""

import gzip
import json
import zipfile

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp

from tests.io.reading import dense, edges, links, pairs, sizes
from whichnode import InputError
from whichnode.io import read_dataset, read_graph
from whichnode.io.answers import read_answers
from whichnode.io.sheets import write_sheet


def lines(text):
    return text.replace(" / ", "\n") + "\n"


READINGS = {
    "an adjacency list": ("a;b;c / b;c;d / c;d / d / e", "abcde", "a-b a-c b-c b-d c-d"),
    "with spaces and numbers": ("1 2 3 / 2 3 4 / 3 4 / 4", "1234", "1-2 1-3 2-3 2-4 3-4"),
    "with colons": ("a: b c / b: c / c:", "abc", "a-b a-c b-c"),
    "padded by a spreadsheet": ("a,b,c,d / b,c,, / c,d,,", "abcd", "a-b a-c a-d b-c c-d"),
    "a list of targets": ("Source,Target / a,b;c;d / b,c / c,d", "abcd", "a-b a-c a-d b-c c-d"),
    "with bars and spaces": ("Source,Target / a,b | c / b,c", "abc", "a-b a-c b-c"),
    "with spaces": ("node,neighbours / a,b c d / b,c / c,d / d,a", "abcd", "a-b a-c a-d b-c c-d"),
    "names with spaces": (
        "from,to / York,New York / New York,New",
        ["New", "York", "New York"],
        "New York-York; New-New York",
    ),
    "HTML's ampersand": ("from,to / AT&amp;T,b / b,c", ["AT&amp;T", "b", "c"], "AT&amp;T-b b-c"),
    "an accent stored two ways": ("from,to / Zoe\u0308,b / c,Zoë", ["Zoë", "b", "c"], "Zoë-b Zoë-c"),
    "ids beside the ends": ("payer,payee,bank_id,batch_id / a,b,1,2 / b,c,1,3", "abc", "a-b b-c"),
    "with commas": ('from,to / a,"b, c" / b,c', "abc", "a-b a-c b-c"),
    "as Python writes it": ("from,to / a,\"['b', 'c']\" / b,['c'] / d,[]", "abcd", "a-b a-c b-c"),
    "at both ends": ("from,to / a;b,c;d / a,b / c,d", "abcd", "a-b a-c a-d b-c b-d c-d"),
    "names with commas": (
        'from,to / "Li, A","Wu, B" / "Wu, B","Li, C"',
        ["Li, A", "Li, C", "Wu, B"],
        "Li, A-Wu, B; Li, C-Wu, B",
    ),
    "ids with bars": ("from,to / gi|1,gi|2 / gi|2,gi|3", ["gi|1", "gi|2", "gi|3"], "gi|1-gi|2 gi|2-gi|3"),
    "R's NA": ('"from","to" / "a","b" / "d",NA / "e",NA', "abde", "a-b"),
    "R's NA and Namibia": ('"","from","to" / "1","NA","b" / "2","d",NA', ["b", "d", "NA"], "NA-b"),
    "R's write.table": ('"from" "to" / "a" "b" / NA "d"', "abd", "a-b"),
    "NA among names": ("from,to / US,NA / DE,NA", ["DE", "NA", "US"], "DE-NA NA-US"),
    "NULL among numbers": ("from,to / 1,2 / 3,NULL / 4,NULL", "1234", "1-2"),
    "MySQL's gap": ("from,to / a,b / c,\\N", "abc", "a-b"),
    "a column of floats": ("from,to / 1,2.0 / 2,3.0 / 4,nan / 3,", "1234", "1-2 2-3"),
    "R's round numbers": ("from,to / 1e+05,2 / 3,100000", ["2", "3", "100000"], "100000-2 100000-3"),
    "types from 0": ("a b 0 / b c 1 / c d 2", "abcd", "a-b b-c c-d"),
    "MovieLens": ("1::7::5::978300760 / 2::7::3::978302109", "127", "1-7 2-7"),
    "signs": ("a,b,-1 / b,c,1", "abc", "a-b b-c"),
    "types last": ("a b knows / b c likes / c d knows", "abcd", "a-b b-c c-d"),
    "a percent sign": ("from,to / b,c / % fat,a", ["a", "b", "c", "% fat"], "% fat-a; b-c"),
    "one on the first line": ("% fat,a / a,c", ["a", "c", "% fat"], "% fat-a; a-c"),
    "a number sign": ("from,to / # 1,a / a,c", ["a", "c", "# 1"], "# 1-a; a-c"),
    "a comment with a comma": ("from,to / a,b / # well, yes / b,c", "abc", "a-b b-c"),
    "APOC's edges with a from": (
        "_start,_end,_type,from,to / 1,2,KNOWS,1999,2001 / 2,3,KNOWS,2000,2004",
        "123",
        "1-2 2-3",
    ),
    "an order's own id": ("order_id,user_id,friend_id / 1,a,b / 2,a,c", "abc", "a-b a-c"),
    "NetworkX with commas": ("a,b,{'weight': 2, 'x': 1} / b,c,{}", "abc", "a-b b-c"),
}


@pytest.mark.parametrize(("text", "ids", "expected"), READINGS.values(), ids=READINGS)
def test_an_edge_list_is_read_rightly(write, text, ids, expected):
    graph = read_graph(write("e.txt", lines(text)))
    assert sorted(graph.ids) == sorted(ids)
    assert pairs(graph) == set(expected.split("; " if "; " in expected else " "))


QUESTIONS = {
    "1;2;3 / 2;3;4 / 4;5;1": ("--edge-format adjacency", {"edge_format": "adjacency"}, 5, 6),
    "a;b;c / b;c;d / d;e;f": ("--edge-format adjacency", {"edge_format": "adjacency"}, 6, 6),
    "X1,70,AAA,1,BBB,2 / X1,70,BBB,2,CCC,3 / Y2,80,AAA,1,DDD,4": (
        "--source-column 3 --target-column 5",
        {"source_column": 3, "target_column": 5},
        4,
        3,
    ),
    "t1,ann,bob / t2,bob,cy": (
        "--source-column 2 --target-column 3",
        {"source_column": 2, "target_column": 3},
        3,
        2,
    ),
    "flug,abflug,ankunft / 1,A,B / 2,B,C": (
        "--source-column 2",
        {"source_column": 2, "target_column": 3},
        3,
        2,
    ),
    "user_id,shop_id,item_id / 1,1,2 / 1,2,3": (
        "--source-column 1 --target-column 2",
        {"source_column": 1, "target_column": 2},
        1,
        2,
    ),
    "from,to / a,b;c / d,e": ("--list-separator none", {"list_separator": ";"}, 5, 3),
}


@pytest.mark.parametrize("text", QUESTIONS)
def test_where_two_readings_fit_the_message_gives_the_flags(write, text):
    message, answer, n_nodes, n_edges = QUESTIONS[text]
    with pytest.raises(InputError, match=message):
        read_graph(write("e.txt", lines(text)))
    graph = read_graph(write("e.txt", lines(text)), **answer)
    assert (graph.n_nodes, graph.n_edges) == (n_nodes, n_edges)


def test_amounts_are_no_ends(write):
    with pytest.raises(InputError, match="'amount' holds amounts"):
        read_graph(write("e.csv", lines("to_account,amount / a,1.5 / b,2.25")))


def test_a_type_in_another_spelling_is_one_relation(write):
    graph = read_graph(write("e.csv", lines("from,to,type / a,b,paid / b,c,Paid / c,d,lent")))
    assert [(each.name, len(each)) for each in graph.relations] == [("lent", 1), ("paid", 2)]


def test_a_column_of_strengths_is_no_type(write):
    (relation,) = read_graph(write("e.csv", lines("from,to,interaction / a,b,0.5 / b,c,2"))).relations
    assert relation.values["interaction"].tolist() == [0.5, 2]


def test_minus_one_is_no_node_where_the_table_lacks_it(write):
    graph = read_graph(
        write("e.csv", lines("id,parent / 1,-1 / 2,1 / 3,-1")), write("n.csv", lines("id / 1 / 2 / 3"))
    )
    assert (graph.n_nodes, pairs(graph)) == (3, {"1-2"})


def test_the_node_table_decides_whether_na_is_a_node(write):
    path = write("e.csv", lines("from,to / a,b / b,NA / a,c"))
    assert pairs(read_graph(path, write("n.csv", lines("id / a / b / c / NA")))) == {"a-b", "NA-b", "a-c"}
    dataset = read_dataset(path, write("n.csv", lines("id / a / b / c")))
    assert (pairs(dataset.graph), dataset.graph.n_nodes) == ({"a-b", "a-c"}, 3)
    assert "line 3: the edge lacks" in str(dataset.summary)


@pytest.mark.parametrize(
    ("written", "node"),
    [("bo", "Bo"), ("1e+05", "100000"), ("100000", "1e+05"), ("7.0", "7"), ("42", "0042"), ("ÉA", "éa")],
)
def test_an_end_in_another_spelling_is_matched_where_only_one_id_fits(write, written, node):
    dataset = read_dataset(
        write("e.csv", f"from,to\nx,{written}\nx,y\n"), write("n.csv", f"id\nx\ny\n{node}\n")
    )
    assert (dataset.graph.n_nodes, dataset.graph.n_edges) == (3, 2)
    assert f"{written!r} to {node!r}" in str(dataset.summary)


def test_an_end_that_two_ids_fit_is_matched_to_neither(write):
    dataset = read_dataset(write("e.csv", "from,to\nBO,bo\nBO,Bo\n"), write("n.csv", "id\nBO\nBo\n"))
    assert list(dataset.graph.ids) == ["BO", "Bo", "bo"]


def labels_of(write, cells, **options):
    rows = "".join(f"n{at},{cell},{at}\n" for at, cell in enumerate(cells.split()))
    return list(
        read_dataset(nodes=write("n.csv", f"id,y,p\n{rows}"), label_column="y", **options).labels.values()
    )


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ("0 1 2 -1 -1", "0 1 2"),
        ("0.0 1.0 2.0 -1.0", "0 1 2"),
        ("cat dog -1 Unknown unlabeled NA ? null", "cat dog"),
        ("-1 1 -1", "-1 1 -1"),
        ("-2 -1 0 1 2", "-2 -1 0 1 2"),
        ("none some", "none some"),
    ],
)
def test_marks_for_no_label_are_no_class(write, cells, labels):
    assert labels_of(write, cells) == labels.split()


def test_minus_one_beside_zero_and_one_may_be_a_class_or_not(write):
    with pytest.raises(InputError, match=r"--classes=-1,0,1.*--unlabelled=-1"):
        labels_of(write, "0 1 -1 -1 -1 -1")
    assert (
        labels_of(write, "0 1 -1", unlabelled="-1")
        == labels_of(write, "0 1 -1", classes=["0", "1"])
        == ["0", "1"]
    )
    assert labels_of(write, "0 1 -1", classes=["-1", "0", "1"]) == ["0", "1", "-1"]
    assert labels_of(write, "5 -999 -1", regression=True, unlabelled="-999") == [5, -1]


def test_unknown_among_held_labels_is_no_class_unless_declared(write):
    path = write("l.csv", "id,label\na,cat\nb,unknown\n")
    assert [
        len(read_answers(path, **each))
        for each in ({"unlabelled": ()}, {"unlabelled": (), "classes": ["Unknown"]}, {})
    ] == [1, 2, 2]


PARTS = {
    "each with a header": ["source,target\na,b\n", "target,source\nc,b\n", "source,target\nc,d\n"],
    "one header": ["source,target\na,b\n", "b,c\n", "c,d\n"],
    "a header alone": ["source,target\n", "a,b\nb,c\n", "c,d\n"],
    "no header": ["a b\n", "b c\n", "c d\n"],
}


@pytest.mark.parametrize("parts", PARTS.values(), ids=PARTS)
def test_parts_are_all_read_from_flags_a_folder_or_a_zip_file(write, tmp_path, parts):
    paths = [write(f"parts/part-{at}.csv", text) for at, text in enumerate(parts[:2])]
    paths.append(write("parts/more/part-2.csv.gz", gzip.compress(parts[2].encode())))
    litter = [
        write(f"parts/{name}", "x") for name in ("_SUCCESS", ".part-0.csv.crc", "README.txt", "__MACOSX/._a")
    ]
    with zipfile.ZipFile(tmp_path / "parts.zip", "w") as archive:
        for path in paths + litter:
            archive.write(path, path.relative_to(tmp_path))
    for given in (paths, tmp_path / "parts", tmp_path / "parts.zip"):
        assert links(read_graph(given)).keys() == {("a", "b"), ("b", "c"), ("c", "d")}


def test_files_without_headers_are_parts_only_by_name(write, tmp_path):
    write("g/edges.txt", "1 2\n2 3\n"), write("g/nodes.txt", "1 7\n2 8\n3 9\n")
    assert pairs(read_graph(tmp_path / "g")) == {"1-2", "2-3"}
    write("h/citations.csv", "from,to\na,b\n")
    assert pairs(read_graph(tmp_path / "h")) == {"a-b"}


def test_many_comments_with_windows_line_ends_are_read_at_once(write):
    assert read_graph(write("e.txt", "% a remark \r\n" * 50 + "a b\r\n")).n_edges == 1


def test_a_mistake_in_a_part_names_that_part(write):
    paths = [write("n1.csv", "id,p\na,1\n"), write("n2.csv", "id,p\nb,2\na,3\n")]
    with pytest.raises(InputError, match=r"n2\.csv, line 3: the id 'a' is also in .*n1\.csv, line 2"):
        read_graph(nodes=paths)


def test_a_zip_file_of_nodes_and_edges_and_one_of_unlike_tables(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "g.zip", "w") as archive:
        archive.writestr("nodes.csv", "id,p\na,1\nb,2\nc,4\n")
        archive.writestr("edges.csv", "source,target\na,b\n")
        archive.writestr("notes.csv", "day,note,by\n1,x,y\n")
    dataset = read_dataset(path)
    assert (dataset.graph.n_nodes, dataset.graph.n_features) == (3, 1)
    assert "also holds 'notes'" in str(dataset.summary)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("wrote.csv", "author,paper\n1,2\n")
        archive.writestr("cites.csv", "paper,year,other\n1,1999,2\n")
    with pytest.raises(InputError, match="--edge-sheet"):
        read_graph(path)
    assert read_graph(path, edge_sheet="wrote").n_edges == 1


MARKET = "%%MatrixMarket matrix coordinate "
APOC = [
    {"type": "node", "id": "0", "labels": ["User"], "properties": {"age": 3}},
    {"type": "node", "id": "1", "labels": ["User"], "properties": {"age": 5}},
    {"type": "node", "id": "2", "labels": ["User"]},
    {
        "type": "relationship",
        "id": "0",
        "label": "KNOWS",
        "properties": {"from": 1993, "to": 1999},
        "start": {"id": "0"},
        "end": {"id": "1"},
    },
]
ELEMENTS = [{"data": {"id": node}, "position": {"x": 1, "y": 2}} for node in "012"] + [
    {"data": {"id": "e", "source": "0", "target": "1"}}
]
GEXF = '<gexf xmlns="%s"><graph><nodes><node id="0"/><node id="1"/><node id="2"/></nodes>'
GEXF += '<edges><edge source="0" target="1"/></edges></graph></gexf>'
FILES = {
    "g.gml": 'Creator "x"\ngraph [ node [ id 0 ] node [ id 1 ] node [ id 2 ] '
    "edge [ source 0 target 1 ] edge [ source 1 target 0 ] ]",
    "named.gml": 'graph [ node [ id 7 label "0" graphics [ x 1 ] ] node [ id 8 label "1" ] '
    'node [ id 9 label "2" ] edge [ source 7 target 8 ] ]',
    "gml.txt": "graph\n[\n node [ id 0 ] node [ id 1 ] node [ id 2 ] edge [ source 0 target 1 ] ]",
    "g.net": '*Network x\n% a remark\n*Vertices 3\n1 "0" 0.1 0.2 box\n2 "1"\n3 2\n'
    "*Arcs\n*Edges\n1 2 1.0 c Blue\n",
    "list.net": '*vertices 3\r\n1 "0"\r\n2 "1"\r\n3 "2"\r\n*Arcslist\r\n1 2\r\n3\r\n',
    "matrix.paj": '*Vertices 3\n1 "0"\n2 "1"\n3 "2"\n*Matrix\n0 1 0\n0 0 0\n0 0 0\n'
    "*Partition p\n*Vertices 3\n1\n1\n2\n",
    "g.sif": "0 pp 1\n2\n",
    "lines.json": "\n".join(map(json.dumps, APOC)),
    "array.json": json.dumps(APOC),
    "rels.json": json.dumps({"nodes": APOC[:3], "rels": APOC[3:]}),
    "keys.json": json.dumps({"nodes": {each["id"]: each for each in APOC[:3]}, "rels": {"0": APOC[3]}}),
    "apoc.csv": '"_id","_labels","age","_start","_end","_type","from"\n"0",":User","3",,,,\n'
    '"1",":User","5",,,,\n"2",":User","",,,,\n,,,"0","1","KNOWS","1993"\n',
    "g.cyjs": json.dumps(
        {"data": [], "directed": False, "elements": {"nodes": ELEMENTS[:3], "edges": ELEMENTS[3:]}}
    ),
    "flat.json": json.dumps({"elements": ELEMENTS, "zoom": 1}),
    "elements.json": json.dumps(ELEMENTS),
    "d3.json": json.dumps(
        {"nodes": [{"name": name, "size": 1} for name in "xyz"], "links": [{"source": 0, "target": 1}]}
    ),
    "jgf.json": json.dumps(
        {"graph": {"nodes": {node: {} for node in "012"}, "edges": [{"source": "0", "target": "1"}]}}
    ),
    "lists.json": json.dumps({"0": [1], "1": [0], "2": []}),
    "www.gexf": GEXF % "http://www.gexf.net/1.3",
    "bare.gexf": GEXF % "http://gexf.net/1.2",
    "gexf.xml": '<?xml version="1.0"?>\n' + GEXF % "http://www.gexf.net/1.1draft",
}


@pytest.mark.parametrize("name", FILES)
def test_a_graph_tools_file_gives_its_nodes_and_edges(write, name):
    graph = read_graph(write(name, FILES[name]))
    assert (list(graph.ids), pairs(graph)) == (["0", "1", "2"], {"0-1"})


@pytest.mark.parametrize(
    "text",
    [
        "[[0, 1], [1, 2]]",
        '{"source": [0, 1], "target": [1, 2]}',
        '{"from": {"0": 0, "1": 1}, "to": {"0": 1, "1": 2}}',
    ],
)
def test_json_pairs_and_columns(write, text):
    assert pairs(read_graph(write("e.json", text))) == {"0-1", "1-2"}


def test_pajeks_vertices_of_one_name_stay_apart_and_need_no_names(write):
    graph = read_graph(write("g.net", '*Vertices 3\n1 "Li"\n2 "Li"\n3 "Wu"\n*Edges\n1 3\n'))
    assert (list(graph.ids), pairs(graph)) == (["1", "2", "3"], {"1-3"})
    assert read_graph(write("g.net", "*Vertices 4\n*Edges\n1 2\n")).n_nodes == 4


def test_sifs_types_and_names_with_spaces(write):
    graph = read_graph(write("g.sif", "a b\tpp\tc\td\nc\tpd\td\n"))
    assert edges(graph) == {"pd": [("c", "d")], "pp": [("a b", "c"), ("a b", "d")]}


def test_matrix_market(write):
    graph = read_graph(write("g.mtx", MARKET + "pattern symmetric\n% a remark\n4 4 2\n2 1\n3 2\n"))
    assert (list(graph.ids), links(graph)) == ([*"1234"], {("1", "2"): 1, ("2", "3"): 1})
    graph = read_graph(write("g.txt", MARKET + "real general\n2 3 3\n1 1 0.5\n1 3 2\n2 1 1"))
    assert (sizes(graph), graph.n_edges) == ({"row": 2, "column": 2}, 3)
    graph = read_graph(
        write("g.mtx", MARKET[1:] + "integer general\n3 3 1\n1 3 -2\n"), write("n.csv", "id\na\nb\nc\n")
    )
    assert (pairs(graph), graph.relations[0].values["value"].tolist()) == ({"a-c"}, [-2])


def test_matlabs_files(tmp_path):
    ring, path = sp.csc_array(np.eye(3, k=1)), tmp_path / "g.mat"
    scipy.io.savemat(path, {"Network": ring, "Attributes": np.eye(3, 2), "Label": [[1], [2], [1]]})
    dataset = read_dataset(path)
    assert (pairs(dataset.graph), dataset.labels) == ({"0-1", "1-2"}, {"0": "1", "1": "2", "2": "1"})
    assert dense(dataset.graph).tolist() == np.eye(3, 2).tolist()
    scipy.io.savemat(path, {"Problem": {"A": ring, "name": "x"}})
    assert pairs(read_graph(path)) == {"0-1", "1-2"}
    scipy.io.savemat(path, {"net_one": ring, "net_two": sp.csc_array(np.eye(3, k=2))})
    assert edges(read_graph(path)) == {"net_one": [("0", "1"), ("1", "2")], "net_two": [("0", "2")]}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("g.dot", "graph { a -- b }", "does not read"),
        ("g.txt", "digraph G {\n a -> b\n}", "does not read"),
        ("g.sqlite", "SQLite format 3", "--database"),
        ("g.pkl", "x", "pickle"),
        ("g.tar.gz", gzip.compress(b"x", mtime=0), "Unpack it"),
        ("g.mat", "MATLAB 7.3 MAT-file", "-v7"),
        ("g.adjlist", "a 1\nb {}\n", "several lines a node"),
    ],
)
def test_a_format_that_is_not_read_is_named_as_such(write, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_graph(write(name, content))


def test_gephis_label_is_shown_and_is_no_feature(write, tmp_path):
    graph = read_graph(nodes=write("n.csv", "Id,Label\n1,Oak Street\n2,Elm Park\n"))
    assert (list(graph.columns["Label"]), graph.n_features) == (["Oak Street", "Elm Park"], 0)
    assert not read_graph(nodes=write("n.csv", "Id,Label\n1,shop\n2,bot\n3,shop\n")).columns
    streets = nx.Graph([(1, 2)])
    nx.set_node_attributes(streets, {1: "Oak", 2: "Elm"}, "label")
    nx.write_gexf(streets, tmp_path / "g.gexf")
    assert list(read_graph(tmp_path / "g.gexf").columns["label"]) == ["Oak", "Elm"]


@pytest.mark.parametrize(
    ("name", "form"), [("emb:float[]", "{};{}"), ("emb", "[{} {}]"), ("emb", "{} {}"), ("emb", '"{{{},{}}}"')]
)
def test_numbers_in_one_cell_are_a_vector(write, name, form):
    rows = f"id:ID,{name}\na,{form.format(0.1, 0.2)}\nb,{form.format(-1.5, 2.5)}\n"
    assert dense(read_graph(nodes=write("n.csv", rows))) == pytest.approx(np.array([[0.1, 0.2], [-1.5, 2.5]]))


def test_a_cell_too_long_for_a_workbook_is_marked(tmp_path):
    write_sheet(["text"], [["x" * 40_000]], tmp_path / "b.xlsx")
    assert "cut" in openpyxl.load_workbook(tmp_path / "b.xlsx").active["A2"].value[-50:]


def test_parquet_keeps_ids_as_text_and_numbers_as_numbers(tmp_path):
    write_sheet(["id", "confidence"], [["007", 0.5], ["=1", None]], tmp_path / "p.parquet")
    frame = pd.read_parquet(tmp_path / "p.parquet")
    assert (frame["id"].tolist(), frame["confidence"][0]) == (["007", "=1"], 0.5)
