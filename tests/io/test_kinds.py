"""Whether an edge table's two ends are one kind of node or two, and which table describes which."""

import pandas as pd
import pytest

from tests.io.reading import edges, pairs, sizes
from whichnode import InputError
from whichnode.io import read_dataset, read_graph

ROWS = "1,1\n1,2\n2,1\n3,2\n3,3\n"


@pytest.mark.parametrize(
    ("header", "kinds"),
    [
        ("user_id,item_id", "user item"),
        ("userId,movieId", "user movie"),
        ("userid,itemid", "user item"),
        ("Customer ID,Product ID", "customer product"),
        ("author,paper", "author paper"),
        ("student_id,course_id", "student course"),
        ("buyer_id,shop_id", "buyer shop"),
        ("paper,subject", "paper subject"),
        ("source_user,target_page", "user page"),
        ("sender_id,message_id", "sender message"),
        (":START_ID(Buyer),:END_ID(Shop)", "Buyer Shop"),
        ("a:START_ID(Foo),b:END_ID(Bar)", "Foo Bar"),
        ("Who,What\nuser_id,item_id", "user item"),
        ("# user_id,item_id", "user item"),
        ("% bip unweighted", "left right"),
    ],
)
def test_ends_of_two_kinds_keep_their_own_ids(write, header, kinds):
    graph = read_graph(write("e.csv", f"{header}\n{ROWS}"))
    assert (sizes(graph), graph.n_nodes, graph.n_edges) == (dict.fromkeys(kinds.split(), 3), 3, 5)


@pytest.mark.parametrize(
    "header",
    [
        *("from_account,to_account", "citing,cited", "user_id,friend_id", "follower_id,followee_id"),
        *("paper_id,cited_paper_id", "employee_id,manager_id", "sourceNodeId,targetNodeId", "user1,user2"),
        *("parent,child", "rater,ratee", "nameOrig,nameDest", "protein_a,protein_b", "buyer,seller", "u,v"),
        *("product_id,related_id", "V1,V2", "caller_id,callee_id", ":START_ID(Person),:END_ID(Person)"),
    ],
)
def test_ends_of_one_kind_just_work(write, header):
    graph = read_graph(write("e.csv", f"{header}\n{ROWS}"))
    assert (len(graph.kinds), pairs(graph) - {"1-1", "3-3"}) == (1, {"1-2", "2-3"})


def test_where_both_readings_fit_it_stops_with_the_flag_for_each(write):
    path = write("e.csv", f"kunde,ware\n{ROWS}")
    with pytest.raises(InputError, match=r"--kinds node\..*--kinds kunde,ware"):
        read_graph(path)
    assert read_graph(path, kinds="node").n_edges == 2
    assert sizes(read_graph(path, kinds=["kunde", "ware"], label_kind="ware")) == {"ware": 3, "kunde": 3}
    assert read_graph(f"kunde:ware={path}").n_edges == 5


def test_ids_saved_as_floats_are_still_two_kinds(write):
    assert read_graph(write("e.csv", "user_id,item_id\n1.0,2.0\n2.0,1.0\n")).n_edges == 2


def test_unlike_ranges_with_no_header_draw_a_notice(write):
    rows = "".join(f"{at % 50} {at} 0.5\n" for at in range(200))
    assert "--kinds user,item" in str(read_dataset(write("u.data", rows)).summary)


def test_names_in_common_show_one_kind_whatever_the_header(write):
    assert len(read_graph(write("e.csv", "customer,supplier\nacme,bolt\nbolt,cog\ncog,acme\n")).kinds) == 1


def test_one_node_table_that_holds_both_ends_makes_them_one_kind(write):
    graph = read_graph(write("e.csv", "user,item\nu1,i1\nu2,i1\n"), write("n.csv", "id\nu1\nu2\ni1\n"))
    assert (graph.is_plain, graph.n_nodes) == (True, 3)


RATINGS = (
    "userId,movieId,rating,timestamp\n1,1,4.5,100\n1,5,-1,200\n2,1,3,300\n2,3,2,400\n1,4,5,500\n1,2,1,600\n"
)


@pytest.mark.parametrize(
    ("name", "header", "ids", "kind"),
    [
        ("users.csv", "id", "12", "user"),
        ("movies.csv", "id", "12345", "movie"),
        ("nodes.csv", "movieId", "12345", "movie"),
        ("nodes.csv", "id", "12", "user"),
        ("nodes.csv", "id", "12345", "movie"),
    ],
)
def test_a_node_table_goes_to_the_kind_that_it_describes(write, name, header, ids, kind):
    nodes = write(name, f"{header},age\n" + "".join(f"{node},{node}0\n" for node in ids))
    graph = read_graph(write("ratings.csv", RATINGS), nodes)
    assert (graph.kind.name, sizes(graph), graph.n_features) == (kind, {"user": 2, "movie": 5}, 1)
    (relation,) = graph.relations
    assert (relation.values["rating"].tolist(), relation.times) == ([4.5, -1, 3, 2, 5, 1], ["timestamp"])


def test_a_node_table_that_fits_both_kinds_needs_a_name(write):
    ratings, nodes = write("e.csv", f"user_id,item_id\n{ROWS}"), write("n.csv", "id,p\n1,5\n2,6\n3,9\n")
    with pytest.raises(InputError, match="--nodes user=FILE or --nodes item=FILE"):
        read_graph(ratings, nodes)
    for given in (f"item={nodes}", {"item": nodes}):
        assert read_graph(ratings, given).kind.name == "item"


def test_several_tables_are_drafted_into_kinds_and_relations(write):
    nodes = [
        write("papers.csv", "id,year,venue_id\n1,2001,1\n2,2005,2\n3,2009,1\n4,2002,\n"),
        write("authors.csv", "id,age\n1,30\n2,50\n"),
        write("venues.csv", "id,rank\n1,3\n2,9\n"),
    ]
    relations = [
        write("cites.csv", "citing,cited\n2,1\n3,1\n4,3\n"),
        write("wrote.csv", "author_id,paper_id\n1,1\n1,2\n2,3\n"),
        write("knows.csv", "author1,author2\n1,2\n"),
    ]
    graph = read_graph(relations, nodes, directed=True)
    assert sizes(graph) == {"paper": 4, "author": 2, "venue": 2}
    assert {each.name: each.kinds for each in graph.relations} == {
        "cites": ("paper", "paper"),
        "wrote": ("author", "paper"),
        "knows": ("author", "author"),
        "venue_id": ("paper", "venue"),
    }
    assert edges(graph)["cites"] == [("2", "1"), ("3", "1"), ("4", "3")]
    assert read_graph(relations, nodes, label_kind="author").n_nodes == 2


def test_ends_that_fit_two_tables_alike_need_their_kinds(write):
    nodes = [write(name, "id\n1\n2\n3\n") for name in ("users.csv", "shops.csv")]
    path = write("e.csv", f"source,target\n{ROWS}")
    with pytest.raises(InputError, match=r"--edges user:shop="):
        read_graph(path, nodes)
    assert read_graph(f"user:shop={path}", nodes).n_edges == 5


def test_neo4js_id_spaces_and_relationship_types(write):
    nodes = [
        write("a.csv", "personId:ID(Person),born:int,:LABEL\n1,1964,Actor\n2,1961,Actor\n"),
        write("b.csv", "movieId:ID(Movie),year:int,:LABEL\n1,1999,Movie\n2,2003,Movie\n"),
    ]
    roles = ":START_ID(Person),fee:int,:END_ID(Movie),:TYPE\n1,5,1,ACTED_IN\n1,7,2,ACTED_IN\n2,,1,DIRECTED\n"
    graph = read_graph(write("roles.csv", roles), nodes)
    assert edges(graph) == {"ACTED_IN": [("1", "1"), ("1", "2")], "DIRECTED": [("2", "1")]}
    assert (sizes(graph), [[*each.values] for each in graph.relations]) == (
        {"Person": 2, "Movie": 2},
        [["fee:int"], []],
    )


def test_one_table_of_edges_between_several_kinds(write):
    nodes = [write("people.csv", "id\nann\nbob\n"), write("companies.csv", "id\nacme\nbolt\n")]
    rows = ":START_ID,:END_ID,:TYPE\nann,bob,KNOWS\nann,acme,OWNS\nacme,bolt,OWNS\n"
    graph = read_graph(write("e.csv", rows), nodes)
    assert sorted(each.kinds for each in graph.relations) == [
        ("company", "company"),
        ("people", "company"),
        ("people", "people"),
    ]
    assert (pairs(graph), sizes(graph)) == ({"ann-bob", "acme-ann", "acme-bolt"}, {"people": 2, "company": 2})


def test_link_columns_and_cells_that_list_several(write):
    rows = "id,director,actor_1,actor_2,tags,sequel_of\na,x,p,q,red|big,\nb,x,q,,big,a\nc,,r,p,old|red,a\n"
    links = ["director", "actor_1", "actor_2", "tags", "sequel_of=film"]
    graph = read_graph(nodes=write("films.csv", rows), link_columns=links)
    assert edges(graph) == {
        "director": [("a", "x"), ("b", "x")],
        "actor": [("a", "p"), ("a", "q"), ("b", "q"), ("c", "p"), ("c", "r")],
        "tags": [("a", "big"), ("a", "red"), ("b", "big"), ("c", "old"), ("c", "red")],
        "sequel_of": [("b", "a"), ("c", "a")],
    }
    assert (sizes(graph), graph.n_features) == ({"film": 3, "director": 1, "actor": 3, "tag": 3}, 0)


def test_frames_of_several_kinds_keep_their_ids_types():
    papers = pd.DataFrame({"id": [7, 8], "authors": [["ann", "bob"], ["bob"]]})
    graph = read_graph(nodes={"paper": papers}, link_columns={"authors": "author"})
    assert edges(graph) == {"authors": [(7, "ann"), (7, "bob"), (8, "bob")]}


def test_a_plain_list_is_undirected_and_its_numbers_are_used(write):
    path = write("e.csv", 'from,to,amount,day,memo\na,b,-3.5,2024-01-31,rent\nb,a,"1,200.5",2024-02-01,tea\n')
    (relation,) = read_graph(path).relations
    assert (relation.directed, relation.times) == (False, ["day"])
    assert {name: each.tolist() for name, each in relation.values.items()} == {
        "amount": [-3.5, 1200.5],
        "day": [19753, 19754],
    }
    assert list(relation.columns["memo"]) == ["rent", "tea"]
    assert read_graph(path, directed=True).relations[0].directed
    assert read_graph(path, ignore_columns=["amount", "day", "memo"]).is_plain


def test_a_type_column_splits_a_table_and_rare_types_share_a_relation(write):
    path = write("e.csv", "source,target,how\n" + "".join(f"a,n{at},t{at % 40}\n" for at in range(71)))
    dataset = read_dataset(path, type_column="how")
    assert [len(each) for each in dataset.graph.relations] == [9] + [2] * 31
    assert "other types: 9 edges between node and node" in str(dataset.summary)
