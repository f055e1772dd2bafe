import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.graphs import from_edges
from whichnode.bayes.nearby import COMPONENT_DOUBT, Nearby

nodes = st.integers(0, 11)


def dense_map(graph, answered):
    shared = graph.components[:, None] == graph.components[answered]
    root = (graph.degrees + 1) ** -0.5
    links = (root[:, None] * graph.adjacency.toarray() * root)[:, answered]
    return 0.5 * (links + shared / (shared.sum(axis=1, keepdims=True) + COMPONENT_DOUBT))


@given(st.sets(st.tuples(nodes, nodes), max_size=15), st.lists(nodes, unique=True), st.lists(nodes))
def test_it_matches_the_dense_map(edges, answered, asked):
    graph, answered, asked = from_edges(12, list(edges)), np.array(answered, int), np.array(asked, int)
    values = np.random.default_rng(0).normal(size=(len(answered), 3))
    nearby, dense = Nearby(graph.links, graph.components, answered, 0.5), dense_map(graph, answered)
    np.testing.assert_allclose(nearby.times(values, asked), dense[asked] @ values, atol=1e-6)
    np.testing.assert_allclose(nearby.row(3), dense[3], atol=1e-6)
    for number, passed in enumerate(nearby.from_others(values)):
        without = dense_map(graph, np.delete(answered, number))[answered[number]]
        np.testing.assert_allclose(passed, without @ np.delete(values, number, axis=0), atol=1e-6)
    along = (nearby.from_others(values) * values[::-1]).sum(axis=1)
    np.testing.assert_allclose(nearby.from_others_along(values, values[::-1]), along, atol=1e-6)
