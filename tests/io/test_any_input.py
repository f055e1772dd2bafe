"""Whatever a file holds, it is read or refused, and never ends in a traceback."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.io.reading import dense
from whichnode import InputError
from whichnode.io import read_dataset
from whichnode.io.answers import read_answers

CELLS = [
    *(
        "id",
        "label",
        "source",
        "target",
        "weight",
        "a",
        "b",
        "c",
        "0",
        "1",
        "2",
        "007",
        "-1",
        "1,5",
        "1.200",
        "1e400",
    ),
    *("", " ", "NA", "#", "# x", '"', '"a"', "é b", "2024-13-45", "1/2/24", "[1]", "[]", "Total", "\0", "?"),
]
TEXTS = st.builds(
    lambda header, rows, separator: "\n".join(map(separator.join, [header, *rows])),
    st.sampled_from([[], ["id", "label", "p"], ["id", "p"], ["source", "target", "weight"]]),
    st.integers(1, 3).flatmap(
        lambda width: st.lists(st.lists(st.sampled_from(CELLS), min_size=width, max_size=3), max_size=5)
    ),
    st.sampled_from(",;\t "),
)


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(TEXTS)
def test_a_file_is_read_or_refused(write, text):
    path, edges = write("t.csv", text), write("e.csv", "source,target\na,b\n")
    for inputs in ((path,), (None, path), (edges, path), (path, path)):
        with suppress(InputError):
            graph = read_dataset(*inputs).graph
            assert len(set(graph.ids)) == graph.n_nodes
            assert graph.features is None or np.isfinite(dense(graph)).all()
    for regression in (False, True):
        with suppress(InputError):
            assert {answer.node for answer in read_answers(path, ["a", "007"], regression=regression)} <= {
                "a",
                "007",
            }


def test_a_tables_text_in_place_of_its_path_is_refused():
    with pytest.raises(InputError, match="Cannot open"):
        read_dataset("x=" + "a,b;" * 99)


def test_a_folded_sheet_may_have_line_ends_in_its_text(write):
    (answer,) = read_answers(write("a.csv", '"id,label,text";\n"a,,\rhi";shop\n'))
    assert (answer.node, answer.label) == ("a", "shop")


def test_konects_mark_for_two_kinds_adds_no_column(write):
    with pytest.raises(InputError, match="has one column"):
        read_dataset(write("out.k", "% bip unweighted\n1\n2\n"))


def test_a_file_of_one_comment_that_names_a_column_is_refused(write):
    with pytest.raises(InputError, match="has no rows"):
        read_dataset(nodes=write("n.txt", "# a list of each node\n"))


def test_a_header_of_three_ids_and_no_rows_gets_one_message(write):
    with pytest.raises(InputError, match="not clear which columns"):
        read_dataset(write("e.csv", "the order id,a user id,an item id\n"))


NAMES = st.text("abcé_-.#% 07", min_size=1, max_size=4).map("n{}x".format)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(NAMES, min_size=2, max_size=8, unique=True), st.sampled_from(",;\t"), st.data())
def test_every_row_of_a_sound_table_survives(write, names, separator, data):
    def table(name, *rows):
        return write(name, "\n".join(map(separator.join, rows)))

    pairs = data.draw(st.lists(st.permutations(names).map(lambda each: each[:2]), min_size=1, max_size=8))
    labels = {name: data.draw(st.sampled_from(["shop", "two words", "é"])) for name in names}
    nodes = table("n.csv", ["id", "label"], *labels.items())
    graph = read_dataset(table("e.csv", ["source", "target"], *pairs), nodes).graph
    edges = zip(*map(graph.ids.at, graph.adjacency.nonzero()), strict=True)
    assert list(graph.ids) == names and set(map(frozenset, edges)) == set(map(frozenset, pairs))
    assert {answer.node: answer.label for answer in read_answers(nodes, names)} == labels
