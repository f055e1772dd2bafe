"""Failures that users of other tools met while reading files."""

from itertools import permutations, product

import numpy as np
import pytest

from tests.io.reading import dense, links, roles
from whichnode import InputError, Learner
from whichnode.io import read_dataset, read_graph
from whichnode.io.answers import read_answers


def test_ids_that_look_like_numbers_or_gaps_stay_as_written(write):
    graph = read_graph(
        write("e.csv", "source,target\n007,7\nNA,1e3\n"), write("n.csv", "id\n007\n7\nNA\n1e3\n")
    )
    assert links(graph) == {("007", "7"): 1, ("1e3", "NA"): 1}
    assert Learner(graph).predict().to_frame()["id"].tolist() == ["007", "7", "NA", "1e3"]


def test_an_id_that_lost_its_zeros_is_refused_with_the_likely_one(write):
    with pytest.raises(InputError, match=r"a\.csv, line 3.*'42'.*'0042'"):
        read_answers(write("a.csv", "id,label\n0041,bot\n42,shop\n"), ["0041", "0042"])


def test_an_isolated_node_is_judged_by_its_features(write):
    nodes = write("n.csv", "id,p,q\na,0,9\nb,9,0\nc,8,1\n")
    learner = Learner(read_graph(write("e.csv", "source,target\na,b\n"), nodes))
    learner.tell({"a": "shop", "b": "bot"})
    assert learner.predict().labels.tolist() == ["shop", "bot", "bot"]


def test_an_edge_file_with_only_a_header_gives_a_notice(write):
    dataset = read_dataset(write("e.csv", "source,target\n"), write("n.csv", "id,p\na,1\nb,2\nc,4\n"))
    assert (dataset.graph.n_nodes, dataset.graph.n_edges) == (3, 0)
    assert "no edges" in str(dataset.summary)


def test_an_unknown_end_becomes_a_node_without_features(write):
    dataset = read_dataset(write("e.csv", "source,target\na,z\n"), write("n.csv", "id,p\na,1\nb,2\nc,4\n"))
    assert list(dataset.graph.ids) == ["a", "b", "c", "z"]
    assert dataset.graph.described.tolist() == [True, True, True, False]
    assert dataset.summary.unknown == 1
    assert "'z'" in str(dataset.summary)


def test_mostly_unknown_ends_are_refused(write):
    with pytest.raises(InputError, match="id columns probably do not match"):
        read_graph(write("e.csv", "source,target\na,x\ny,z\n"), write("n.csv", "id,p\na,1\nb,2\nc,4\n"))


def test_repeated_and_reversed_edges_merge(write):
    dataset = read_dataset(write("e.csv", "source,target\na,b\nb,a\na,b\nc,c\n"))
    assert links(dataset.graph) == {("a", "b"): 1}
    assert (dataset.summary.merged, dataset.summary.self_loops, dataset.summary.isolated) == (2, 1, 1)


def test_a_repeated_edge_takes_its_largest_weight_in_any_order(write):
    for rows in permutations(["a,b,1", "b,a,1", "a,b,4", "c,c,2"]):
        graph = read_graph(write("e.csv", "\n".join(["source,target,weight", *rows])))
        assert (list(graph.ids), links(graph)) == (["a", "b", "c"], {("a", "b"): 4})


@pytest.mark.parametrize(
    ("header", "weight"),
    [("source,target,weight", "-3"), *product(["source,target,weight", "# no header"], ["inf", "", "1e99"])],
)
def test_a_bad_weight_is_refused_by_file_line_and_value(write, header, weight):
    with pytest.raises(InputError, match=rf"e\.csv, line 2: the weight is {weight or 'empty'}\."):
        read_graph(write("e.csv", f"{header}\na,b,{weight}\nb,c,1\n"))


def test_a_weight_of_zero_is_no_edge(write):
    graph = read_graph(write("e.csv", "source,target,weight\na,b,0\nb,c,1\n"))
    assert (graph.n_nodes, links(graph)) == (3, {("b", "c"): 1})


def test_a_spreadsheets_csv_loads(write):
    graph = read_graph(nodes=write("n.csv", '\ufeffid;text\r\na;"tea; green"\r\nb;café\r\n'))
    assert (list(graph.ids), list(graph.columns["text"])) == (["a", "b"], ["tea; green", "café"])


@pytest.mark.parametrize("rest", ["c;milk\n", 'c;"milk"\nd;rice\n', ""])
def test_an_unclosed_quote_names_its_line(write, rest):
    with pytest.raises(InputError, match=r"n\.csv, line 3: a double quote"):
        read_graph(nodes=write("n.csv", f'id;text\na;rye\nb;"tea\n{rest}'))


def test_a_gap_is_filled_and_useless_columns_are_dropped(write):
    dataset = read_dataset(nodes=write("n.csv", "id,price,spare,flag\na,3,,1\nb,,,1\nc,9,,1\n"))
    assert dense(dataset.graph).tolist() == [[-1], [0], [1]]
    assert roles(dataset) == {
        "id": "id",
        "price": "numbers",
        "spare": "left out, empty",
        "flag": "left out, constant",
    }
    assert "Gaps in 'price'" in str(dataset.summary)
    learner = Learner(dataset.graph)
    learner.tell(dict(zip(learner.ask(2), "xy", strict=True)))
    assert np.isfinite(learner.predict().probabilities).all()
