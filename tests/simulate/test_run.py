import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from tests.graphs import planted, ring
from whichnode import Graph, InputError
from whichnode.simulate import Noisy, run
from whichnode.simulate.oracles import oracle_named
from whichnode.strategies.featprop import FeatProp
from whichnode.strategies.rim import RIM
from whichnode.tasks.classification import calibration_error, macro_f1

GRAPH, TRUTH = planted()
POOL, TEST = np.arange(80), np.arange(80, 120)


class Spy:
    """Random picks, with a record of what each round showed."""

    def __init__(self):
        self.sizes, self.labels = [], []

    def select(self, round, size):
        self.sizes.append(size)
        self.labels.append(round.labels)
        return round.pool.sample(size, round.rng)


def untimed(rows):
    return [{key: value for key, value in row.items() if "seconds" not in key} for row in rows]


def test_the_protocol_starts_from_two_asks_five_and_hits_5c_10c_and_20c():
    spy = Spy()
    rows = run(GRAPH, TRUTH, POOL, TEST, spy)
    assert [(row["questions"], row["labels"]) for row in rows] == [(15, 15), (30, 30), (60, 60)]
    assert len(spy.labels[0]) == 2
    assert spy.sizes == [5] * 11 + [3]
    assert set(spy.labels[-1].nodes) <= set(POOL)
    assert rows[-1]["accuracy"] > 0.8
    assert rows[-1]["classes_found"] == 3


def test_twelve_classes_are_asked_fifteen_at_a_time():
    spy = Spy()
    run(GRAPH, np.arange(120) % 12, POOL, TEST, spy, checkpoints=[32])
    assert spy.sizes == [15, 15]


def test_a_checkpoint_changes_no_pick():
    few, many = (run(GRAPH, TRUTH, POOL, TEST, checkpoints=stops) for stops in ([30], [4, 9, 10, 30]))
    assert untimed(few) == untimed(many[-1:])


def test_a_seed_gives_all_strategies_the_same_start_and_mistakes():
    def start(seed, batch):
        spy = Spy()
        run(GRAPH, TRUTH, POOL, TEST, spy, seed=seed, oracle="noisy:0.5", start=20, batch=batch)
        return spy.labels[0].nodes.tolist(), spy.labels[0].values.tolist()

    assert start(0, 5) == start(0, 9) != start(1, 5)


def test_test_labels_change_the_score_and_no_pick():
    spies = Spy(), Spy()
    wrong = np.concatenate([TRUTH[POOL], (TRUTH[TEST] + 1) % 3])
    good, bad = (run(GRAPH, t, POOL, TEST, spy)[-1] for t, spy in zip((TRUTH, wrong), spies, strict=True))
    assert np.array_equal(spies[0].labels[-1].values, spies[1].labels[-1].values)
    assert bad["accuracy"] < 0.2 < 0.8 < good["accuracy"]


def test_text_ids_and_classes_give_the_same_rows():
    named = Graph(GRAPH.adjacency, GRAPH.features, [f"n{at}" for at in range(120)])
    words = np.array(["shop", "bot", "agency"])[TRUTH]
    assert untimed(run(named, words, POOL, TEST)) == untimed(run(GRAPH, TRUTH, POOL, TEST))


def test_a_pool_that_runs_out_reports_what_was_asked():
    rows = run(GRAPH, TRUTH, POOL[:9], TEST, checkpoints=[5, 50])
    assert [(row["budget"], row["questions"]) for row in rows] == [(5, 5), (50, 9)]


def test_without_test_nodes_the_unlabelled_pool_is_scored():
    # Each node is its own class, so only a labelled node could be right.
    assert run(ring(30), np.arange(30), np.arange(30), None, checkpoints=[10])[0]["accuracy"] == 0


def test_a_noisy_oracle_is_right_at_its_rate_and_uniform_when_wrong():
    truth = np.array(["a", "b", "c", "d"] * 5000, object)
    beliefs = Noisy(0.7).beliefs(truth, np.random.default_rng(0))
    shares = [np.mean(beliefs[truth == "b"] == label) for label in "abcd"]
    assert shares == pytest.approx([0.1, 0.7, 0.1, 0.1], abs=0.02)


@pytest.mark.parametrize("strategy", ["igp", "doctor-plus", "random", "featprop"])
def test_yes_no_answers_give_fewer_labels_than_questions_and_only_true_ones(strategy):
    unguessable = np.random.default_rng(0).permutation(TRUTH)
    exact, yes_no = (
        run(GRAPH, unguessable, POOL, POOL, strategy, oracle=oracle, checkpoints=[160])[0]
        for oracle in ("exact", "yes-no")
    )
    assert exact["questions"] == exact["labels"] == 80
    assert yes_no["questions"] > yes_no["labels"] == 80
    assert yes_no["accuracy"] == 1


def test_regression_is_scored_by_its_error_and_the_cover_of_its_spread():
    values = TRUTH + np.random.default_rng(0).normal(0, 0.1, 120)
    row = run(GRAPH, values, POOL, TEST, checkpoints=[40], task="regression")[0]
    assert row["r2"] == pytest.approx(1 - row["rmse"] ** 2 / values[TEST].var())
    assert row["r2"] > 0.5
    assert 0.7 < row["coverage"] <= 1


@pytest.mark.parametrize("name", ["human", "noisy:70", "noisy:0", "noisy:high"])
def test_a_wrong_oracle_is_refused(name):
    with pytest.raises(InputError, match="oracle"):
        oracle_named(name)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 3)), min_size=1))
def test_macro_f1_agrees_with_scikit_learn(pairs):
    guesses, truth = np.array(pairs).T
    expected = f1_score(truth, guesses, labels=np.unique(truth), average="macro")
    assert macro_f1(guesses, truth) == pytest.approx(expected)


def test_calibration_error_weighs_each_bin_by_its_nodes():
    confidence, right = np.array([0.9, 0.9, 0.5, 1.0]), np.array([True, False, True, True])
    assert calibration_error(confidence, right) == pytest.approx(0.5 * 0.4 + 0.25 * 0.5)


def test_a_one_shot_method_plans_for_each_checkpoint():
    together = run(GRAPH, TRUTH, POOL, TEST, "featprop", checkpoints=[9, 30])
    apart = [run(GRAPH, TRUTH, POOL, TEST, FeatProp(budget=n), checkpoints=[n])[0] for n in (9, 30)]
    assert untimed(together) == untimed(apart)


def test_rim_is_told_the_oracles_accuracy_unless_its_name_sets_one():
    def rows(strategy):
        return untimed(run(GRAPH, TRUTH, POOL, TEST, strategy, oracle="noisy:0.6"))

    assert rows("rim") == rows(RIM(accuracy=0.6)) != rows("rim:accuracy=1")
