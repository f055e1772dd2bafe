"""A grown graph against the same graph built whole."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components

from benchmarks import generated
from benchmarks.adding import held_back
from tests.graphs import awkward, planted, rare
from whichnode import Graph, Learner, read_graph
from whichnode.arrays import dense
from whichnode.graph.addition import Addition
from whichnode.graph.grown import grown
from whichnode.graph.newcomers import BUDGET, Newcomers
from whichnode.graph.stacking import Patched
from whichnode.sources.columns import RawColumns
from whichnode.views import default_basis, sketch
from whichnode.views.folding import fold
from whichnode.views.summaries import summaries, summaries_of

GRAPHS = {name: graph for name, graph in awkward().items() if graph.n_nodes > 2}


def last(graph, count):
    return held_back(graph, np.arange(graph.n_nodes - count, graph.n_nodes))


def told(graph, truth, count, **options):
    learner = Learner(graph, **options)
    learner.tell(dict(zip(graph.ids[:count], truth, strict=False)))
    return learner


@pytest.fixture(scope="module")
def market(split_market):
    return read_graph(schema=split_market.folder / "graph.toml")


@pytest.mark.parametrize("name", GRAPHS)
def test_a_grown_graph_is_the_whole_one(name):
    whole = GRAPHS[name]
    base, addition = last(whole, 2)
    graph = grown(base, addition)
    assert list(graph.ids) == list(whole.ids) and graph.ids.find(whole.ids[-1]) == whole.n_nodes - 1
    assert (graph.n_edges, graph.n_features) == (whole.n_edges, whole.n_features)
    assert (graph.described == whole.described).all()
    if whole.n_features:
        np.testing.assert_array_equal(dense(graph.features), dense(whole.features))
    if whole.is_plain:
        assert not (graph.adjacency != whole.adjacency).nnz
    pairs = np.unique([graph.components, connected_components(graph.adjacency)[1]], axis=1)
    assert pairs.shape[1] == graph.components.max() + 1 == pairs[1].max() + 1
    learner = told(graph, [0, 1], 1)
    learner.tell({whole.ids[-1]: 1})
    assert len(learner.ask(1)) == 1 and np.isfinite(learner.predict().probabilities).all()
    assert np.isfinite(told(base, [0, 1], 2).score(addition).probabilities).all()


def test_patched_rows_are_those_of_a_copy():
    rng = np.random.default_rng(0)
    old, nodes, rows = rng.random((9, 3)), np.array([2, 7, 9, 10]), rng.random((4, 3))
    whole = np.vstack([old, np.zeros((2, 3))])
    whole[nodes] = rows
    for at in (slice(None), slice(6, 99), rng.integers(11, size=30), np.empty(0, int)):
        np.testing.assert_array_equal(Patched(old, nodes, rows)[at], whole[at])
    twice = Patched(Patched(old, nodes[:3], rows[:3]), nodes[3:], rows[3:])
    np.testing.assert_array_equal(twice[:, 1], whole[:, 1])


def test_walks_summaries_and_raw_rows_are_those_of_the_whole_graph(market):
    base, addition = last(market, 20)
    new = Newcomers(base, addition, np.arange(base.n_nodes, market.n_nodes))
    for path, trail in zip(market.paths, new.ends, strict=True):
        reached = trail.matrix(20, np.arange(path.links.shape[1]))
        np.testing.assert_array_equal(reached.toarray() > 0, path.links[new.nodes].toarray() > 0)
    for path, trail in zip(market.paths, new.peers, strict=True):
        sharing = (path.links if path.direct else path.links @ path.links.T)[new.nodes].toarray() > 0
        sharing[np.arange(20), new.nodes] = False
        found = trail.matrix(20, np.arange(market.n_nodes)).toarray() > 0
        assert not (found & ~sharing).any() and found.sum() > 0.9 * sharing.sum()
    for number, relation in enumerate(market.relations):
        whole = summaries(relation, market.kind.name, market.n_nodes)
        np.testing.assert_allclose(summaries_of(new, number), whole[new.nodes])

    base, addition = last(whole := planted()[0], 20)
    rows = RawColumns(base, base.adjacency).rows(Newcomers(base, addition, np.arange(100, 120)))
    np.testing.assert_allclose(rows, RawColumns(whole, whole.adjacency).rows(np.arange(100, 120)), atol=1e-5)


def test_a_hub_costs_no_more_than_the_budget():
    graph = Graph(np.pad(np.ones((1, 500)), ((0, 499), (0, 0))))
    (trail,) = Newcomers(graph, Addition.empty(graph), np.array([0])).peers
    assert len(trail.nodes) == BUDGET and trail.weights.sum() == pytest.approx(499)


def test_own_blocks_come_out_of_the_saved_transforms_as_they_were_built(market):
    nodes = np.arange(50)
    codes, own = fold(market)(Newcomers(market, Addition.empty(market), nodes)), fold(market).own
    built = default_basis(market).codes[nodes].astype(int)
    assert own.any() and np.abs(codes - built)[:, :-1][:, own].max() <= 1
    assert np.corrcoef(codes[:, :-1][:, ~own].ravel(), built[:, :-1][:, ~own].ravel())[0, 1] > 0.7


def test_new_nodes_are_labelled_by_their_edges_even_through_each_other():
    whole, truth = planted(300, features=0)
    base, addition = last(whole, 30)
    edges = addition.relations[0]
    apart = (edges.ends != 299).all(axis=0)  # the last is linked to new nodes of its class alone
    ends = np.hstack([edges.ends[:, apart], [[299] * 3, [296, 293, 290]]])
    addition = replace(addition, relations=[replace(edges, ends=ends, weights=None)])
    scored = told(base, truth, 60).score(addition)
    assert np.mean(scored.labels == truth[270:]) > 0.8
    assert (scored.labels[-1], scored.sources[-1]) == (truth[-1], "model")


@pytest.mark.parametrize("task", ["classification", "multilabel", "regression"])
@pytest.mark.parametrize("hinted", [False, True])
def test_scoring_agrees_with_adding_and_old_nodes_stay(task, hinted):
    whole, classes = planted(500, classes=2, features=4)
    odd = (classes + (whole.features[:, 0] > 0) + (whole.features[:, 1] > 0)) % 2  # for trees to find
    truth = {
        "classification": odd.tolist(),
        "multilabel": [[f"t{c}"] for c in odd],
        "regression": odd + 0.1 * classes,
    }
    base, addition = last(whole, 10)
    before, after = (told(each, truth[task], 300, task=task) for each in (base, grown(base, addition)))
    for learner in (before, after) * hinted:
        learner.hint({node: truth[task][node] for node in range(0, 490, 2)})
    assert hinted or before.default_fit().blend.shares

    def values(prediction):
        return prediction.labels.astype(float) if task == "regression" else prediction.probabilities

    scored, added = before.score(addition), after.predict()
    assert list(scored.ids) == list(range(490, 500)) and {*scored.sources} == {"model"}
    np.testing.assert_allclose(values(scored), values(added)[490:], atol=0.05)
    np.testing.assert_allclose(values(before.predict()), values(added)[:490], atol=0.05)


def test_hints_alone_reach_a_new_node():
    whole, truth = planted(300)
    base, addition = last(whole, 30)
    learner = Learner(base)
    learner.hint(dict(enumerate(truth[:270].tolist())))
    scored = learner.score(addition)
    assert np.mean(scored.labels == truth[270:]) > 0.8 and {*scored.sources} == {"hint"}


def test_another_model_scores_on_the_grown_graph():
    whole, truth = planted(300)
    base, addition = last(whole, 30)
    scored = told(base, truth, 60, model="sgc", strategy="random").score(addition)
    assert (
        scored.labels == told(whole, truth, 60, model="sgc", strategy="random").predict().labels[270:]
    ).all()


def test_an_old_node_is_described_anew_once_its_edges_have_more_than_doubled():
    whole, truth = planted(300, features=0)
    links = whole.adjacency.toarray()
    links[-1] = links[:, -1] = 0
    base = Graph(links)
    nothing = Addition.empty(base)
    ends = np.array([[299] * 3, [2, 5, 8]])
    graph = grown(base, replace(nothing, relations=[replace(nothing.relations[0], ends=ends)]))
    assert graph.newcomers.nodes.tolist() == [299]
    alone, linked = (told(each, truth, 60).predict([299]).probabilities[0, 2] for each in (base, graph))
    assert linked > max(0.7, alone)
    first, second = (told(each, truth, 60) for each in (base, graph))
    for learner in (first, second):
        learner.tell({299: truth[299]})
    np.testing.assert_array_equal(first.default_fit().seen, second.default_fit().seen)
    vector = np.arange(default_basis(base).codes.shape[1], dtype=np.float32)
    np.testing.assert_allclose(
        sketch.times(graph, vector), default_basis(graph).codes[:] @ vector, rtol=1e-4, atol=1
    )


@pytest.mark.parametrize("with_edges", [True, False])
def test_the_order_of_the_rows_changes_no_prediction(shop, with_edges):
    home = shop.folder.parent

    def probabilities():
        graph = (
            read_graph(schema=home / "graph.toml")
            if with_edges
            else read_graph(nodes=home / "products.csv", link_columns=[])
        )
        learner = Learner(graph)
        learner.tell({node: shop.truth[node] for node in [*shop.truth][:110]})
        return learner.predict([*shop.truth][:570]).probabilities

    before = probabilities()
    for file in home.glob("*.csv"):
        pd.read_csv(file, dtype=str).sample(frac=1, random_state=0).to_csv(file, index=False)
    np.testing.assert_allclose(probabilities(), before, atol=0.005)


def test_a_class_is_sought_among_added_rows_with_fitted_sources():
    graph, truth = rare(distance=3)
    learner = told(grown(*last(graph, 100)), truth, 600)
    assert learner.default_fit().blend.shares
    assert truth[learner.ask(10, find=1)].mean() > 0.3 and len(learner.ranking(1)) == 1_400


def test_rows_without_their_edges_are_not_sure():
    adjacency, features, truth = generated.planted(3_000, 40_000, 8, 4, signal=0.4)
    base, addition = last(Graph(adjacency, features), 400)
    alone = replace(addition, relations=Addition.empty(base).relations)
    for rows in (addition, alone):
        found = told(base, truth, 100).score(rows)
        assert found.confidence.mean() < np.mean(found.labels == truth[-400:]) + 0.2
