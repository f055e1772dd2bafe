"""What every strategy promises, on every awkward graph."""

import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp

from tests.graphs import awkward, planted, ring, star
from whichnode import InputError, Learner
from whichnode.graph.storage import load_graph, save_graph
from whichnode.strategies import STRATEGIES

VARIANTS = [
    ("doctor", {"probabilities": "spectral", "batch": "greedy", "components": "smallest"}),
    ("doctor", {"batch": "top", "sample": None}),
    ("featprop", {"budget": 7}),
    ("graphpart", {"budget": 7, "parts": 2, "far": True}),
    ("grain", {"diversity": "nearest"}),
    ("rim", {"accuracy": 0.7}),
    ("geem", {"sample": None, "risk_sample": None}),
]
CASES = [(name, {}) for name in STRATEGIES.names()] + VARIANTS
GRAPHS = awkward()
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(params=CASES, ids=lambda case: ":".join([case[0], *case[1]]))
def new(request):
    name, options = request.param
    return lambda graph, **settings: Learner(graph, STRATEGIES.create(name, **options), **settings)


def batches(learner, truth, rounds, size):
    asked = []
    for _ in range(rounds):
        asked.append(learner.ask(size))
        learner.tell({node: truth[node] for node in asked[-1]})
    return asked


@pytest.mark.parametrize("shape", GRAPHS)
def test_batches_are_distinct_unanswered_candidates_until_the_pool_runs_out(new, shape):
    graph = GRAPHS[shape]
    left = {node for node in range(graph.n_nodes) if node % 5 != 4}
    learner = new(graph, candidates=left)
    for size, classes in [(2, "a"), (3, "ab"), (3, "abc"), (1, "a"), (200, "ab"), (1, "a")]:
        batch = learner.ask(size)
        assert len(set(batch)) == len(batch) == min(size, len(left))
        assert set(batch) <= left
        left -= set(batch)
        learner.tell({node: classes[number % len(classes)] for number, node in enumerate(batch)})
    np.testing.assert_allclose(learner.predict().probabilities.sum(axis=1), 1, atol=1e-4)


def test_the_same_seed_gives_the_same_batches_and_asking_twice_changes_nothing(new):
    graph, truth = planted()
    expected, learner = batches(new(graph, seed=3), truth, 3, 4), new(planted()[0], seed=3)
    for batch in expected:
        learner.ask(2)
        learner.predict()
        assert learner.ask(4) == learner.ask(4) == batch
        learner.tell({node: truth[node] for node in batch})


def test_no_label_reaches_a_learner_through_the_graph_that_it_shares(new):
    shared, truth = planted()
    other = new(shared)
    other.tell(dict(enumerate(truth[:100][::-1])))
    other.ask(3)
    assert batches(new(shared), truth, 3, 4) == batches(new(planted()[0]), truth, 3, 4)


def test_pending_skipped_and_ruled_out_nodes(new):
    learner = new(GRAPHS["planted"])
    learner.tell({0: "a", 1: "b", 2: "c", 3: "a"})
    pending = learner.ask(4)
    learner.skip(skipped := learner.ask(3, pending=pending))
    for denied in "abc":
        learner.rule_out({50: denied, 51: "a", 52: "unseen"})
    batch = learner.ask(200, pending=pending)
    assert sorted(batch + pending + skipped) == list(range(4, 120))


@pytest.mark.parametrize("model", ["bayes", "sgc"])
def test_it_learns_a_planted_graph_with_either_model(new, model):
    graph, truth = GRAPHS["planted"], planted()[1]
    batches(learner := new(graph, model=model), truth, 4, 6)
    assert (learner.predict().labels == truth).mean() > 0.85


@pytest.mark.parametrize("name", STRATEGIES.names())
def test_regression_works_or_is_refused_at_once(name):
    graph, truth = GRAPHS["planted"], planted()[1]
    if name in {"entropy", "margin", "age", "anrmab", "alg", "igp", "geem", "model-change"}:
        with pytest.raises(InputError, match="cannot do regression"):
            Learner(graph, name, task="regression")
        return
    batches(learner := Learner(graph, name, task="regression"), 10.0 * truth, 3, 8)
    assert np.corrcoef(learner.predict().labels, truth)[0, 1] > 0.7


@pytest.fixture(scope="module", params=[ring, star])
def large(request):
    n = 20_000
    columns = np.random.default_rng(0).integers(40, size=n)
    return request.param(n, features=sp.csr_array((np.ones(n), (np.arange(n), columns))))


@pytest.mark.parametrize("name", STRATEGIES.names())
def test_nothing_is_n_by_n(name, large):
    options = {"eigenvectors": 8} if name in {"doctor", "vopt", "model-change"} else {}
    learner = Learner(large, STRATEGIES.create(name, **options))
    learner.tell({node: node % 3 for node in range(1, 10)})
    tracemalloc.start()
    batch = learner.ask(3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(batch) == 3
    assert peak < large.n_nodes**2 / 2  # half a byte an entry


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("doctor", {"batch": "best"}, "one of 'greedy', 'sample', 'top'"),
        ("doctor", {"eigenvectors": 2.5}, "whole number"),
        ("vopt", {"shift": 0}, "at least"),
        ("featprop", {"budget": 0}, "`budget`"),
        ("rim", {"accuracy": 70}, "from 0.01 to 1"),
        ("geem", {"candidates": 5}, "Its options: sample, risk_sample"),
        ("docter", {}, "Choose from: doctor-plus, doctor"),
    ],
)
def test_a_bad_option_names_the_remedy(name, options, message):
    with pytest.raises(InputError, match=message):
        STRATEGIES.create(name, **options)


def test_a_later_process_finds_the_slow_work_done_and_picks_the_same(new, tmp_path, monkeypatch):
    graph, truth = planted()
    save_graph(graph, tmp_path / "graph")

    def batch():
        learner = new(load_graph(tmp_path / "graph", tmp_path / "cache"))
        learner.tell({str(node): truth[node] for node in range(0, graph.n_nodes, 17)})
        return learner.ask(3)

    first = batch()
    for slow in ("strategies.grain._cells", "strategies.rim.product_rows", "graph.eigenbasis._smallest"):
        monkeypatch.setattr(f"whichnode.{slow}", None)
    assert batch() == first
