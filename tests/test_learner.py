import subprocess
import sys
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from tests.graphs import awkward, from_edges, planted, ring
from whichnode import Graph, InputError, Learner
from whichnode.graph.storage import load_graph, save_graph
from whichnode.models import Table
from whichnode.strategies import STRATEGIES, Pool

GRAPH, TRUTH = planted()


def triangles(**options):
    edges = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)]
    return from_edges(6, edges, **{"ids": "abcdef"} | options)


class Fixed:
    """A model that likes earlier classes better, and keeps what it was shown."""

    def __init__(self):
        self.shown = []

    def fit(self, graph, labels, seed):
        self.shown.append(labels)
        odds = 0.5 ** np.arange(labels.n_classes)
        return Table(np.tile(odds / odds.sum(), (graph.n_nodes, 1)))


class Returns:
    def __init__(self, choose):
        self.select = choose


@pytest.fixture(params=["doctor-plus", "doctor"])
def strategy(request):
    return request.param


@pytest.mark.parametrize("name", awkward())
def test_the_whole_job_on_awkward_graphs(name, strategy):
    learner = Learner(graph := awkward()[name], strategy)
    assert set(learner.predict().sources) == {"none"}
    for label in "aab":
        learner.tell(dict.fromkeys(learner.ask(1), label))
        prediction = learner.predict()
        assert prediction.probabilities.shape == (graph.n_nodes, len(prediction.classes))
        assert_allclose(prediction.probabilities.sum(axis=1), 1, atol=1e-5)
        assert set(prediction.labels) <= set(prediction.classes)
        assert {
            node: prediction.labels[node] for node in np.flatnonzero(prediction.sources == "human")
        } == learner.answers


@pytest.mark.parametrize(
    "ids", [["007", "7", "NA", "", "1e3", "é"], [5, -1, 10**20, 2, 3, 0], [(0, n) for n in range(6)]]
)
@pytest.mark.parametrize(
    "classes", [("1", "01"), (7, 3), (True, False), (1, "1"), (("a", 1), ("b", 2)), (0.5, 2.0)]
)
def test_ids_and_classes_come_back_in_their_type(ids, classes):
    learner = Learner(triangles(ids=ids))
    learner.tell({ids[0]: classes[0], ids[5]: classes[1]})
    batch, prediction = learner.ask(9), learner.predict()
    assert sorted(map(repr, batch)) == sorted(map(repr, ids[1:5]))
    assert list(prediction.ids) == ids
    assert repr(prediction.classes) == repr(list(classes))
    assert repr(list(prediction.labels)) == repr([classes[0]] * 3 + [classes[1]] * 3)


def test_numpy_scalars_become_plain_values():
    learner = Learner(GRAPH, candidates=np.arange(10))
    learner.tell(dict(zip(np.arange(3), TRUTH, strict=False)))
    assert {type(each) for each in [*learner.ask(2), *learner.answers, *learner.classes]} == {int}


def test_a_component_with_no_label_is_marked(strategy):
    learner = Learner(from_edges(6, [(0, 1), (2, 3), (4, 5)], ids="abcdef"), strategy)
    learner.tell({"a": "shop", "c": "bot"})
    prediction = learner.predict()
    assert prediction.sources.tolist() == ["human", "model", "human", "model", "none", "none"]
    assert prediction.labels[:4].tolist() == ["shop", "shop", "bot", "bot"]
    assert_allclose(prediction.probabilities.sum(axis=1), 1, atol=1e-6)


def test_an_isolated_node_is_judged_by_its_features(strategy):
    x = [[1, 0], [0.9, 0.1], [0, 1], [0.1, 0.9], [0.05, 1]]
    learner = Learner(from_edges(5, [(0, 1), (2, 3)], features=x), strategy)
    learner.tell({0: "shop", 2: "bot"})
    assert (learner.predict().labels[4], learner.predict().sources[4]) == ("bot", "model")


def test_edge_weights_count(strategy):
    for weights, expected in ((9, 1), "shop"), ((1, 9), "bot"):
        learner = Learner(Graph(np.diag([5, *weights, 5], 1)), strategy)
        learner.tell({0: "shop", 4: "bot"})
        assert learner.guess(2) == expected


def test_no_labels_and_then_one_class():
    learner = Learner(triangles(), classes=["shop", "bot"])
    assert {node in "abc" for node in learner.ask(2)} == {True, False}
    assert learner.predict().labels.tolist() == [None] * 6
    learner.tell({"a": "shop", "b": "shop"})
    assert learner.ask(1)[0] in "def"
    prediction = learner.predict()
    assert "one class" in prediction.warning
    assert prediction.classes == ["shop", "bot"]
    assert prediction.confidence[2:].max() < 0.9


def test_a_class_first_seen_midway_gets_a_column_and_old_answers_keep_their_meaning(strategy):
    learner = Learner(triangles(), strategy, classes=["bot"])
    learner.tell({"a": "shop", "f": "bot"})
    learner.predict()
    learner.tell({"c": "agency", "d": "shops"})
    assert learner.predict().classes == ["bot", "shop", "agency", "shops"]
    learner.tell({"d": "shop"})
    prediction = learner.predict(["a", "c", "d", "f"])
    assert prediction.labels.tolist() == ["shop", "agency", "shop", "bot"]
    assert prediction.probabilities.tolist() == np.eye(3)[[1, 2, 1, 0]].tolist()


def test_the_pool_runs_out(strategy):
    learner = Learner(ring(4), strategy)
    learner.tell({0: "a", 1: "b"})
    assert sorted(learner.ask(10)) == [2, 3]
    learner.tell({2: "a", 3: "b"})
    assert learner.ask(10) == Learner(GRAPH, candidates=[]).ask(3) == Learner(GRAPH).ask(0) == []


def test_a_skipped_node_stays_out_until_restored_and_is_still_predicted():
    learner = Learner(GRAPH)
    learner.tell({0: "a", 1: "b"})
    learner.skip(top := learner.ask(1))
    assert top[0] not in learner.ask(200)
    assert learner.classes == ["a", "b"]
    assert learner.predict(top).sources.tolist() == ["model"]
    learner.forget(top)
    assert learner.ask(1) == top


def test_telling_again_changes_nothing_and_trains_nothing():
    learner = Learner(GRAPH, "margin", model := Fixed(), candidates=range(50))
    learner.tell({100: "a", 101: "b"})
    batch = learner.ask(5)
    learner.tell({101: "b", 100: "a"})
    assert learner.ask(5) == batch
    assert [labels.nodes.tolist() for labels in model.shown] == [[100, 101]]


@pytest.mark.parametrize("bad", [{999: "a"}, {"1": "a"}, {2: None}, {2: float("nan")}, {2: ["a"]}])
def test_a_bad_answer_changes_nothing(bad):
    learner = Learner(GRAPH)
    for method in learner.tell, learner.rule_out:
        with pytest.raises(InputError):
            method({0: "a"} | bad)
    assert learner.answers == {}
    learner.tell({5: "a"})
    assert learner.guess(0) == "a"


def test_a_no_moves_the_guess_on_and_keeps_the_node_in_the_pool():
    learner = Learner(GRAPH, "random", Fixed(), classes=["z"])
    assert learner.guess(9) == "z"
    learner.tell(dict(enumerate("abcabc")))
    guesses = []
    while (guess := learner.guess(9)) is not None:
        assert learner.predict([9]).labels[0] == guess
        learner.rule_out({9: guess})
        guesses.append(guess)
    assert guesses == ["a", "b", "c", "z"]
    assert 9 in learner.ask(200)
    assert_allclose(learner.predict().probabilities.sum(axis=1), 1, atol=1e-6)
    learner.tell({9: "b"})
    assert learner.guess(9) == learner.predict().labels[9] == "b"
    learner.forget([9])
    assert learner.guess(9) == "a"


def test_a_strategy_sees_what_is_ruled_out_and_draws_afresh():
    rounds = []
    learner = Learner(
        GRAPH, Returns(lambda round, size: rounds.append(round) or round.pool.sample(size, round.rng))
    )
    learner.tell({0: "a", 1: "b"})
    before = learner.ask(5)
    learner.rule_out({7: "b", 0: "b"})
    assert learner.ask(5) != before
    assert rounds[-1].ruled_out == {7: [1]}


def test_igp_learns_from_yes_and_no_alone():
    learner = Learner(GRAPH, "igp", classes=range(3))
    for _ in range(10):
        guesses = {node: learner.guess(node) for node in learner.ask(4)}
        learner.tell({node: guess for node, guess in guesses.items() if guess == TRUTH[node]})
        learner.rule_out({node: guess for node, guess in guesses.items() if guess != TRUTH[node]})
    assert 10 < len(learner.answers) < 40
    assert (learner.predict().labels == TRUTH).mean() > 0.85


def test_rims_reliabilities_reach_the_model():
    learner = Learner(GRAPH, STRATEGIES.create("rim", accuracy=0.7), model := Fixed())
    learner.tell(dict(enumerate(TRUTH[:18])) | {4: 0})
    learner.predict()
    assert model.shown[0].weights.argmin() == 4


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        ([5], "shape"),
        (None, "shape"),
        ([5, 5], "a node twice"),
        ([5.0, 6.0], "type float64"),
        ([5, 0], "position 0, which is not in the pool"),
        ([5, -1], "position -1"),
        ([5, 120], "position 120"),
    ],
)
def test_a_bad_batch_is_named(batch, message):
    learner = Learner(GRAPH, Returns(lambda round, size: batch))
    learner.tell({0: "a"})
    with pytest.raises(InputError, match=f"Returns.select returned .*{message}"):
        learner.ask(2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategy": object()}, "is no strategy"),
        ({"seed": -1}, "seed"),
        ({"task": "ranking"}, "task"),
        ({"candidates": [500]}, "no node 500"),
        ({"task": "regression", "model": Fixed()}, "Fixed cannot do regression"),
        (
            {"task": "regression", "strategy": Returns(lambda round, _: round.probabilities([0]))},
            "by classes",
        ),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        Learner(GRAPH, **options).ask()


def test_regression_gives_a_mean_and_a_spread(strategy):
    learner, values = Learner(GRAPH, strategy, task="regression"), 1000 + 50.0 * TRUTH
    learner.tell({node: values[node] for node in learner.ask(30)})
    prediction = learner.predict()
    assert np.abs(prediction.labels - values).mean() < 15
    assert ((prediction.spread == 0) == (prediction.sources == "human")).all()
    with pytest.raises(InputError, match="finite number"):
        learner.tell({0: "high"})


def test_a_default_round_on_a_stored_graph_needs_no_heavy_library_and_gives_the_same_batch(tmp_path):
    save_graph(GRAPH, tmp_path / "graph")
    learner = Learner(load_graph(tmp_path / "graph", tmp_path / "cache"))
    learner.tell({"0": "a", "1": "b"})
    batch = learner.ask(3)
    script = """
import sys
from pathlib import Path
from whichnode import Learner
from whichnode.graph.storage import load_graph
learner = Learner(load_graph(Path("graph"), Path("cache")))
learner.tell({"0": "a", "1": "b"})
print(learner.ask(3), {"sklearn", "torch"} & set(sys.modules))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert done.stdout == f"{batch} set()\n"


def test_the_learners_own_work_in_a_round_does_not_grow_with_the_graph():
    learner = Learner(from_edges(500_000, []), "random", candidates=range(0, 500_000, 2))
    learner.ask(5)
    tracemalloc.start()
    learner.tell(dict.fromkeys(learner.ask(5), "a"))
    learner.ask(5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000


@given(st.none() | st.sets(st.integers(0, 19)), st.sets(st.integers(0, 19)), st.integers(0, 25))
def test_a_pool_is_a_set(candidates, closed, size):
    expected = (set(range(20)) if candidates is None else candidates) - closed
    pool = Pool(
        20, None if candidates is None else np.array(sorted(candidates), int), np.array(sorted(closed), int)
    )
    assert (len(pool), pool.nodes.tolist()) == (len(expected), sorted(expected))
    assert pool.holds(np.arange(-2, 22)).tolist() == [node in expected for node in range(-2, 22)]
    sample = pool.sample(size, np.random.default_rng(0)).tolist()
    assert len(sample) == len(set(sample) & expected) == min(size, len(expected))


@pytest.mark.parametrize("form", [list, np.array, pd.Series])
def test_a_mask_stands_for_the_nodes_that_it_marks(form):
    learner = Learner(ring(6), candidates=form([False, False, True, False, True, True]))
    assert sorted(learner.ask(6)) == [2, 4, 5]
    with pytest.raises(InputError, match="2 values for 6 nodes"):
        learner.skip(form([True, False]))


@pytest.mark.parametrize("ids", [["a", "b", "ab"], [10, 20, 30], [0, 1, (0, 1)]])
def test_one_id_stands_for_a_list_of_one(ids):
    learner = Learner(Graph(np.ones((3, 3)), ids=ids))
    learner.skip(ids[2])
    assert sorted(learner.ask(3)) == ids[:2]
    assert learner.predict(ids[2]).ids == [ids[2]]


@pytest.mark.parametrize("dtype", [object, "category", "string"])
def test_a_partly_filled_pandas_column_gives_the_classes_and_the_answers(dtype):
    column = pd.Series(["shop", None, None, "bot", None, None], dtype=dtype)
    learner = Learner(ring(6), classes=column.unique())
    with pytest.raises(InputError, match="no class"):
        learner.tell(column)
    learner.tell(column.dropna())
    assert learner.answers == {0: "shop", 3: "bot"}
    assert learner.predict().classes == ["shop", "bot"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Learner(np.ones((3, 3))), "needs a whichnode.Graph, not ndarray"),
        (lambda: Learner(ring(6), classes="shop,bot"), "as a list"),
        (lambda: Learner(ring(6), classes=2), "as a list"),
        (lambda: Learner(ring(6)).tell(pd.DataFrame({"id": [0], "label": ["shop"]})), "mapping"),
        (lambda: Learner(ring(6)).tell({0: ""}), "no class"),
    ],
)
def test_a_newcomers_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_the_labels_follow_the_answers_and_no_plug_in_can_change_them():
    learner = Learner(ring(6))
    learner.tell({0: "a", 1: "b"})
    with pytest.raises(ValueError, match="read-only"):
        learner.labels.values[0] = 1
    learner.forget([0])
    assert (learner.labels.nodes.tolist(), learner.seen_classes) == ([1], ["b"])


def test_a_quantity_may_be_a_decimal():
    learner = Learner(ring(6), task="regression")
    learner.tell({0: Decimal("1.5"), 3: np.float32(4)})
    assert learner.predict([0, 3]).labels.tolist() == [1.5, 4]


def test_a_copy_shares_the_fit_until_one_of_them_is_told_more():
    learner = Learner(GRAPH, "random", model := Fixed())
    learner.tell({0: "a", 1: "b"})
    learner.rule_out({5: "a"})
    twin = learner.copy()
    assert twin.predict().labels.tolist() == learner.predict().labels.tolist()
    assert len(model.shown) == 1
    twin.tell({2: "c"})
    twin.skip([3])
    twin.rule_out({5: "b"})
    assert twin.predict().classes == ["a", "b", "c"]
    assert (learner.answers, len(learner.pool()), learner.guess(5)) == ({0: "a", 1: "b"}, 118, "b")
    assert len(model.shown) == 2


def test_it_remembers_which_answers_were_its_own_picks():
    learner = Learner(GRAPH, candidates=range(10, 120))
    learner.tell({0: "a", 1: "b"}, picked=[1])
    learner.tell(dict.fromkeys([*learner.ask(2), 2], "a"))
    assert learner.labels.picked.tolist() == [False, True, True, True, False]
    learner.tell({}, picked=[0])
    assert learner.labels.picked[0]


@pytest.mark.parametrize("huge", [1e200, -1.1e30, 10**400, Decimal("1e31"), Decimal("NaN"), float("inf")])
def test_a_quantity_past_the_limit_is_refused(huge):
    learner = Learner(ring(6), task="regression")
    with pytest.raises(InputError, match="within ±1e\\+30"):
        learner.tell({0: 1e30, 1: huge})
    assert learner.answers == {}
